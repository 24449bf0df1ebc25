package ui

import (
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/render/scene"
)

func pressed(key imgui.Key) bool  { return imgui.IsKeyChordPressed(imgui.KeyChord(key)) }
func withCtrl(key imgui.Key) bool { return pressed(imgui.ModCtrl | key) }

func (u *UI) keys() {
	if u.dialog.open || imgui.CurrentIO().WantTextInput() {
		return
	}
	switch {
	case pressed(imgui.KeyF1):
		u.help = !u.help
	case pressed(imgui.KeyEscape) && u.help:
		u.help = false
	case withCtrl(imgui.KeyO):
		u.openDialog(state.Open)
	case withCtrl(imgui.KeyQ):
		u.do(state.Quit)
	}
	if u.status.Frame != nil && !u.help {
		u.fileKeys()
		u.viewKeys()
		u.toolKeys()
	}
}

func (u *UI) fileKeys() {
	switch {
	case pressed(imgui.KeyF12):
		u.do(state.Screenshot)
	case withCtrl(imgui.KeyE):
		u.openDialog(state.Export)
	case withCtrl(imgui.KeyS):
		u.openDialog(state.SaveView)
	case withCtrl(imgui.KeyR):
		u.toggleRecording()
	case pressed(imgui.KeyZ):
		u.do(state.FlipPath)
	case pressed(imgui.KeySpace):
		u.playOrPause()
	case imgui.IsKeyPressedBool(imgui.KeyRightArrow):
		u.ask(state.Action{Kind: state.Step, Number: 1})
	case imgui.IsKeyPressedBool(imgui.KeyLeftArrow):
		u.ask(state.Action{Kind: state.Step, Number: -1})
	case pressed(imgui.KeyHome):
		u.do(state.Seek)
	}
}

func (u *UI) viewKeys() {
	s := u.s
	for i, view := range state.Views {
		if !pressed(imgui.Key1+imgui.Key(i)) && !pressed(imgui.KeyKeypad1+imgui.Key(i)) {
			continue
		}
		if missing := u.status.Views[view].Missing; missing != "" {
			u.doWith(state.Notify, missing)
		} else {
			s.View = view
		}
	}
	for i, aim := range state.Aims {
		if pressed(imgui.Key7 + imgui.Key(i)) {
			u.doWith(state.Aim, aim)
		}
	}
	size := u.status.Views[state.Cloud].Style.PointSize
	switch {
	case pressed(imgui.KeyF):
		u.do(state.Fit)
	case pressed(imgui.KeyL):
		s.Layout = state.Layouts[(slices.Index(state.Layouts, s.Layout)+1)%len(state.Layouts)]
	case pressed(imgui.KeyO):
		s.Camera.Orthographic = !s.Camera.Orthographic
	case pressed(imgui.KeyA):
		s.Axes = !s.Axes
	case pressed(imgui.KeyG):
		s.Ground = !s.Ground
	case imgui.IsKeyPressedBoolV(imgui.KeyEqual, false) || pressed(imgui.KeyKeypadAdd):
		s.PointSize = min(size+1, scene.MaxPointSize)
	case pressed(imgui.KeyMinus) || pressed(imgui.KeyKeypadSubtract):
		s.PointSize = max(size-1, 1)
	}
}

func (u *UI) toolKeys() {
	switch {
	case pressed(imgui.KeyM):
		u.pickTool(measureTool)
	case pressed(imgui.KeyR):
		u.pickTool(regionTool)
	case pressed(imgui.KeyC) && u.status.Frame.HasCloud:
		u.s.Filter.Crop.On = !u.s.Filter.Crop.On
		u.startCrop()
	case pressed(imgui.KeyEscape) && u.tool != moveTool:
		u.tool = moveTool
	case pressed(imgui.KeyEscape):
		u.do(state.ClearTools)
	case withCtrl(imgui.KeyC) && u.status.Tools.Hovering:
		u.copy("the point", u.probeFacts())
	case withCtrl(imgui.KeyC):
		u.copy("the measurements", append(u.distanceFacts(), u.regionFacts()...))
	}
}

func (u *UI) copy(what string, facts []fact) {
	if len(facts) > 0 {
		imgui.SetClipboardText(factsText(facts))
		u.doWith(state.Notify, "Copied "+what)
	}
}
