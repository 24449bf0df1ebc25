package ui

import "github.com/AllenDang/cimgui-go/imgui"

type shortcutGroup struct {
	name string
	keys []fact
}

var shortcuts = [2][]shortcutGroup{{
	{"Mouse", []fact{
		{"Drag", "Orbit the cloud, or pan an image"}, {"Right drag", "Pan (also Shift+drag)"}, {"Wheel", "Zoom to the pointer"},
		{"Double click", "Orbit about that point"}, {"Hover", "Probe a point"},
	}},
	{"View", []fact{
		{"1 to 6", "Cloud, colour, depth, SNR, normals, channel"}, {"7, 8, 9", "From the sensor, the top, the side"}, {"F", "Fit"},
		{"L, P", "Next layout, side panel"}, {"O", "Orthographic"}, {"A, G", "Axes, ground grid"}, {"+, -", "Point size"},
	}},
}, {
	{"Tools", []fact{
		{"M", "Measure a distance"}, {"R", "Measure a region"}, {"C", "Crop box"}, {"Esc", "Leave the tool, then clear it"}, {"Ctrl+C", "Copy the values"},
	}},
	{"Source", []fact{{"Space", "Play or pause"}, {"←, →, Home", "Step, or go to the start"}, {"Z", "Flip zero-copy and host-copy"}}},
	{"Files", []fact{{"Ctrl+O", "Open, or drop a file on the window"}, {"F12", "Save a screenshot"}, {"Ctrl+E, R, S", "Export, record, save the view"}, {"Ctrl+Q", "Quit"}}},
}}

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

func (u *UI) helpSheet() {
	u.sheet("help", &u.help, vec(800, 0), func() {
		u.heading("Shortcuts")
		if imgui.BeginTable("columns", int32(len(shortcuts))) {
			for _, column := range shortcuts {
				imgui.TableNextColumn()
				for _, group := range column {
					withFont(u.medium, 0, func() { text(inkAccent, group.name) })
					u.facts(group.keys)
				}
			}
			imgui.EndTable()
		}
		if imgui.Button("Close") {
			u.help = false
		}
	})
}
