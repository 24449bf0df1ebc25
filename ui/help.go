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
