package ui

import (
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"
)

const labelWidth = 92

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func when(condition bool, s string) string { return either(condition, s, "") }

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

// label starts a row. The next item fills the rest of it.
func (u *UI) label(name, tip string) {
	start := imgui.CursorPosX()
	imgui.AlignTextToFramePadding()
	text(inkDim, name)
	u.tip(tip)
	// SameLine's own offset would be from the start of a group.
	imgui.SameLine()
	imgui.SetCursorPosX(start + u.px(labelWidth))
	imgui.SetNextItemWidth(-1)
}

// checkRow is a row whose label switches it on.
func (u *UI) checkRow(name string, on *bool, tip string) (changed bool) {
	start := imgui.CursorPos()
	imgui.SetCursorPosY(start.Y + u.px(3))
	changed = u.check(name, on, tip)
	imgui.SetCursorPos(vec(start.X+u.px(labelWidth), start.Y))
	imgui.SetNextItemWidth(-1)
	return changed
}

// facts is a table of names and values.
func (u *UI) facts(facts []fact) { u.factsAt(labelWidth, facts) }

// factsAt has the values begin so far from the left, at scale 1.
func (u *UI) factsAt(indent float32, facts []fact) {
	imgui.PushStyleVarY(imgui.StyleVarItemSpacing, u.px(3))
	start := imgui.CursorPosX()
	for _, f := range facts {
		text(inkDim, f.name)
		// SameLine's own offset would be from the start of a table's column.
		imgui.SameLine()
		imgui.SetCursorPosX(max(start+u.px(indent), imgui.CursorPosX()))
		note(inkText, f.value)
	}
	imgui.PopStyleVar()
	imgui.Spacing()
}

// sizedButton fits its name where the width is zero, and fills the row where it is -1.
func (u *UI) sizedButton(name string, width float32, on bool, tip string) bool {
	if on {
		imgui.PushStyleColorU32(imgui.ColButton, inkChosen)
		imgui.PushStyleColorU32(imgui.ColButtonHovered, inkChosen)
		defer imgui.PopStyleColorV(2)
	}
	if width != 0 {
		// The padding would only push a name that nearly fills the button off its middle.
		imgui.PushStyleVarX(imgui.StyleVarFramePadding, 0)
		defer imgui.PopStyleVar()
	}
	pressed := imgui.ButtonV(name, vec(width, 0))
	u.trace(name)
	u.tip(tip)
	return pressed
}

func (u *UI) button(name, tip string) bool { return u.sizedButton(name, 0, false, tip) }

func (u *UI) wideButton(name, tip string) bool { return u.sizedButton(name, -1, false, tip) }

// toggle is a button that shows whether it is the chosen one.
func (u *UI) toggle(name string, on bool, tip string) bool { return u.sizedButton(name, 0, on, tip) }

func (u *UI) check(name string, value *bool, tip string) bool {
	imgui.PushStyleVarY(imgui.StyleVarFramePadding, u.px(2))
	changed := imgui.Checkbox(name, value)
	imgui.PopStyleVar()
	u.trace(name)
	u.tip(tip)
	return changed
}

// slider edits a whole number.
func (u *UI) slider(id string, value *int, low, high int, format string) bool {
	v := int32(*value)
	changed := imgui.SliderIntV("##"+id, &v, int32(low), int32(high), format, imgui.SliderFlagsAlwaysClamp)
	u.trace(id)
	if changed {
		*value = int(v)
	}
	return changed
}

// textField changes its value only once the user has finished typing.
func (u *UI) textField(id, hint string, value *string) (changed bool) {
	key := imgui.IDStr("##" + id)
	draft, typing := u.drafts[key]
	if !typing {
		draft = *value
	}
	imgui.InputTextWithHint("##"+id, hint, &draft, imgui.InputTextFlagsAutoSelectAll, nil)
	u.trace(id)
	if imgui.IsItemActive() {
		u.drafts[key] = draft
		return false
	}
	delete(u.drafts, key)
	if !imgui.IsItemDeactivatedAfterEdit() {
		return false
	}
	*value = strings.TrimSpace(draft)
	return true
}

// share returns the width of each of n items that fill the row.
func (u *UI) share(n int) float32 {
	return floor((imgui.ContentRegionAvail().X - 1 - float32(n-1)*u.px(4)) / float32(n))
}

func (u *UI) beside() { imgui.SameLineV(0, u.px(4)) }

// alignRight moves the cursor to where something so wide ends the row.
func alignRight(width float32) {
	imgui.SetCursorPosX(imgui.CursorPosX() + max(0, imgui.ContentRegionAvail().X-width))
}
