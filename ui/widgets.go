package ui

// Text from outside goes through text, note, choice and entry alone. ImGui's
// other calls read % as a format and hide what follows ##.

import (
	"github.com/AllenDang/cimgui-go/imgui"
)

const labelWidth = 96

func text(c ink, s string) {
	imgui.PushStyleColorU32(imgui.ColText, c)
	imgui.TextUnformatted(s)
	imgui.PopStyleColor()
}

// note is text that wraps at the window's edge.
func note(c ink, s string) {
	imgui.PushTextWrapPos()
	text(c, s)
	imgui.PopTextWrapPos()
}

func textSize(s string) imgui.Vec2 { return imgui.CalcTextSizeV(s, false, -1) }

func textWidth(s string) float32 { return textSize(s).X }

func withFont(font *imgui.Font, size float32, content func()) {
	imgui.PushFont(font, size)
	content()
	imgui.PopFont()
}

// tip explains the last item, even a greyed one.
func (u *UI) tip(s string) {
	if s == "" || !imgui.IsItemHoveredV(imgui.HoveredFlagsForTooltip|imgui.HoveredFlagsAllowWhenDisabled) || !imgui.BeginTooltip() {
		return
	}
	imgui.PushTextWrapPosV(u.px(320))
	imgui.TextUnformatted(s)
	imgui.PopTextWrapPos()
	imgui.EndTooltip()
}

// unless greys content if there is a reason, and gives it as the tooltip.
func (u *UI) unless(reason string, content func()) {
	if reason == "" {
		content()
		return
	}
	imgui.BeginDisabled()
	imgui.BeginGroup()
	content()
	imgui.EndGroup()
	imgui.EndDisabled()
	u.tip(reason)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func when(condition bool, s string) string { return either(condition, s, "") }

func (u *UI) section(name string, open bool, content func()) {
	imgui.Dummy(vec(0, u.px(1)))
	imgui.Separator()
	u.fold(name, u.medium, open, content)
}

// fold is a heading that hides content. Until the user clicks it, open decides.
func (u *UI) fold(name string, font *imgui.Font, open bool, content func()) {
	var flags imgui.TreeNodeFlags
	if open {
		flags = imgui.TreeNodeFlagsDefaultOpen
	}
	imgui.PushStyleColorU32(imgui.ColHeader, 0)
	imgui.PushStyleVarVec2(imgui.StyleVarFramePadding, vec(u.px(4), u.px(3)))
	imgui.PushFont(font, 0)
	open = imgui.CollapsingHeaderTreeNodeFlagsV(name, flags)
	imgui.PopFont()
	imgui.PopStyleVar()
	imgui.PopStyleColor()
	if open {
		imgui.PushIDStr(name)
		content()
		imgui.PopID()
	}
}

// label starts a row. The next item fills the rest of it.
func (u *UI) label(name, tip string) {
	start := imgui.CursorPosX()
	imgui.AlignTextToFramePadding()
	text(inkDim, name)
	u.tip(tip)
	imgui.SameLineV(start+u.px(labelWidth), 0)
	imgui.SetNextItemWidth(-1)
}

// facts is a table of names and values.
func (u *UI) facts(facts []fact) {
	imgui.PushStyleVarY(imgui.StyleVarItemSpacing, u.px(3))
	start := imgui.CursorPosX()
	for _, f := range facts {
		text(inkDim, f.name)
		// SameLine's own offset would be from the start of a table's column.
		imgui.SameLine()
		imgui.SetCursorPosX(max(start+u.px(labelWidth), imgui.CursorPosX()))
		note(inkText, f.value)
	}
	imgui.PopStyleVar()
	imgui.Spacing()
}

// toggle is a button that shows whether it is the chosen one.
func (u *UI) toggle(name string, on bool, tip string) bool {
	if on {
		imgui.PushStyleColorU32(imgui.ColButton, inkChosen)
		imgui.PushStyleColorU32(imgui.ColButtonHovered, inkChosen)
		defer imgui.PopStyleColorV(2)
	}
	return u.button(name, tip)
}

func (u *UI) button(name, tip string) bool {
	pressed := imgui.Button(name)
	u.tip(tip)
	return pressed
}

func (u *UI) check(name string, value *bool, tip string) bool {
	imgui.PushStyleVarY(imgui.StyleVarFramePadding, u.px(2))
	changed := imgui.Checkbox(name, value)
	imgui.PopStyleVar()
	u.tip(tip)
	return changed
}

// slider edits a whole number.
func slider(id string, value *int, low, high int, format string) bool {
	v := int32(*value)
	changed := imgui.SliderIntV(id, &v, int32(low), int32(high), format, imgui.SliderFlagsAlwaysClamp)
	*value = int(v)
	return changed
}

// share returns the width of each of n items that fill the row.
func (u *UI) share(n int) float32 {
	return floor((imgui.ContentRegionAvail().X - float32(n-1)*u.px(4)) / float32(n))
}

func (u *UI) beside() { imgui.SameLineV(0, u.px(4)) }

const sheetFlags = imgui.WindowFlagsNoTitleBar | imgui.WindowFlagsNoResize | imgui.WindowFlagsNoMove | imgui.WindowFlagsNoSavedSettings

// sheet shows content over everything else while *open is set. A height of zero fits the content.
func (u *UI) sheet(name string, open *bool, size imgui.Vec2, content func()) {
	if *open && !imgui.IsPopupOpenStr(name) {
		imgui.OpenPopupStr(name)
	}
	screen := imgui.CurrentIO().DisplaySize()
	imgui.SetNextWindowPosV(screen.Mul(0.5), imgui.CondAlways, vec(0.5, 0.5))
	imgui.SetNextWindowSize(vec(min(u.px(size.X), screen.X), min(u.px(size.Y), screen.Y)))
	imgui.PushStyleVarVec2(imgui.StyleVarWindowPadding, vec(u.px(20), u.px(18)))
	showing := imgui.BeginPopupModalV(name, nil, sheetFlags)
	imgui.PopStyleVar()
	if !showing {
		return
	}
	if content(); !*open {
		imgui.CloseCurrentPopup()
	}
	imgui.EndPopup()
}

func (u *UI) heading(s string) {
	withFont(u.medium, fontTitle, func() { note(inkText, s) })
}

// checkRow is a row whose label switches it on.
func (u *UI) checkRow(name string, on *bool, tip string) (changed bool) {
	start := imgui.CursorPosX()
	changed = imgui.Checkbox(name, on)
	u.tip(tip)
	imgui.SameLineV(start+u.px(labelWidth), 0)
	imgui.SetNextItemWidth(-1)
	return changed
}
