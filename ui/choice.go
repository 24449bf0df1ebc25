package ui

import (
	"github.com/AllenDang/cimgui-go/imgui"
)

// entry is a line of a menu or list.
func entry(id int, name string, chosen bool) bool {
	at := imgui.CursorScreenPos()
	imgui.PushIDInt(int32(id))
	defer imgui.PopID()
	picked := imgui.SelectableBoolV("##entry", chosen, imgui.SelectableFlags(imgui.SelectableFlagsSpanAvailWidth), textSize(name))
	imgui.WindowDrawList().AddTextVec2(at, imgui.ColorU32Col(imgui.ColText), name)
	return picked
}

// closeOnEscape is for menus and lists, which ImGui closes only where it steers by keys.
func closeOnEscape() {
	if imgui.IsKeyPressedBoolV(imgui.KeyEscape, false) {
		imgui.CloseCurrentPopup()
	}
}

// options describe the names of a choice. Each may be nil.
type options[T ~string] struct {
	show func(T) string
	// tips explain, and reasons say why a name cannot be chosen.
	tips, reasons map[string]string
	// preview replaces the chosen name while the list is closed.
	preview string
}

// choice is a drop-down list, and says whether a name was picked.
func choice[T ~string](u *UI, id string, value *T, names []T, o options[T]) (picked bool) {
	if o.show == nil {
		o.show = func(name T) string { return string(name) }
	}
	if o.preview == "" {
		o.preview = o.show(*value)
	}
	list, frame := imgui.WindowDrawList(), boxAt(imgui.CursorScreenPos(), vec(imgui.CalcItemWidth(), imgui.FrameHeight()))
	if imgui.BeginComboV("##"+id, "", imgui.ComboFlagsNoArrowButton|imgui.ComboFlagsHeightLarge) {
		for i, name := range names {
			reason := o.reasons[string(name)]
			u.unless(reason, func() {
				if entry(i, o.show(name), name == *value) {
					*value, picked = name, true
				}
			})
			u.tip(when(reason == "", o.tips[string(name)]))
		}
		closeOnEscape()
		imgui.EndCombo()
	}
	c, arrow := imgui.ColorU32Col(imgui.ColText), vec(frame.max.X-u.px(13), frame.centre().Y)
	list.PushClipRectV(frame.min, vec(arrow.X-u.px(9), frame.max.Y), true)
	list.AddTextVec2(frame.min.Add(imgui.CurrentStyle().FramePadding()), c, tail(o.preview, frame.size().X-u.px(31), textWidth))
	list.PopClipRect()
	list.AddTriangleFilled(arrow.Add(vec(-u.px(4), -u.px(2))), arrow.Add(vec(u.px(4), -u.px(2))), arrow.Add(vec(0, u.px(3))), imgui.ColorU32Col(imgui.ColTextDisabled))
	return picked
}

// choiceRow is a choice after its label.
func choiceRow[T ~string](u *UI, name, tip string, value *T, names []T, o options[T]) bool {
	u.label(name, tip)
	return choice(u, name, value, names, o)
}
