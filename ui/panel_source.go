package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/internal/sourcename"
	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/source"
)

// editors hold text that has been typed but not applied.
type editors struct {
	// source is for the source named sourceName.
	source     source.Options
	sourceName string

	transform, transformProblem string
	// transformOf is the matrix that the text was made from.
	transformOf [16]float64
	// draggingHigh says which of the histogram's limits is held.
	draggingHigh bool
	// measuring says that the last pass had measurements to show.
	measuring bool
}

// noteSource starts the editors afresh for another source.
func (u *UI) noteSource() {
	if e, name := &u.editors, u.status.Source.Name; e.sourceName != name {
		e.source, e.sourceName = u.s.Source, name
	}
}

func (u *UI) sourceIs(kind sourcename.Kind) bool {
	return u.status.Source.Name != "" && sourcename.KindOf(u.status.Source.Name) == kind
}

func (u *UI) sourceSection() {
	source, frame := u.status.Source, u.status.Frame
	name := cmp.Or(source.Name, "Pointglass")
	if u.sourceIs(sourcename.Sim) {
		name = "Simulated camera"
	} else if u.sourceIs(sourcename.Path) {
		name = filepath.Base(name)
	}
	u.heading(name)
	u.tip(source.Name)
	if frame != nil {
		note(inkDim, describe(frame))
	}
	if loading := u.status.Loading; loading != "" && frame != nil {
		note(inkAccent, "Opening "+filepath.Base(loading))
		imgui.ProgressBarV(float32(u.status.Progress), vec(-1, u.px(6)), " ")
	}
	if r := u.status.Recording; r != nil {
		note(inkFailure, fmt.Sprintf("Recording to %s: %s frames, %s, %s dropped", filepath.Base(r.Path), count(r.Frames), byteSize(r.Bytes), count(r.Dropped)))
	}
	u.topics()
	if len(u.status.Feeds) > 0 {
		feed := strings.TrimPrefix(source.Name, "feed:")
		preview := when(feed == source.Name, fmt.Sprintf("%d running", len(u.status.Feeds)))
		if choiceRow(u, "Feeds", "Programs on this machine that publish frames now.", &feed, u.status.Feeds, options[string]{preview: preview}) {
			u.doWith(state.Open, "feed:"+feed)
		}
	}
	if u.sourceIs(sourcename.Path) || u.sourceIs(sourcename.Server) {
		u.section("How it is read", frame != nil && len(frame.Warnings) > 0, u.overrides)
	} else {
		u.frameNotes()
	}
}

func (u *UI) frameNotes() {
	if u.status.Frame == nil {
		return
	}
	for _, line := range u.status.Frame.Notes {
		short := nearby(line, u.status.Source.Name)
		withFont(u.regular, fontSmall, func() { note(inkDim, short) })
		u.tip(when(short != line, line))
	}
}

func describe(f *state.Frame) string {
	if !f.HasCloud {
		return fmt.Sprintf("A picture of %d × %d", f.Extent.Width(), f.Extent.Height())
	}
	points := count(f.Extent.Len()) + " point" + when(f.Extent.Len() != 1, "s")
	if f.Extent.Organized() {
		points = fmt.Sprintf("%d × %d, %s", f.Extent.Width(), f.Extent.Height(), points)
	}
	return points + ", " + unitTitles[f.Unit]
}

var unitTitles = map[capture.Unit]string{"": "unit unknown", capture.Millimeters: "millimetres", capture.Meters: "metres"}

func (u *UI) topics() {
	source := u.status.Source
	if len(source.Topics) == 0 {
		return
	}
	var names []string
	types := map[string]string{}
	for _, topic := range source.Topics {
		names, types[topic.Name] = append(names, topic.Name), topic.Type
	}
	if choiceRow(u, "Topic", "The cloud or image to show.", &source.Topic, names, options[string]{tips: types}) {
		u.doWith(state.SetTopic, source.Topic)
	}
	u.tip(source.Topic)
}

func (u *UI) pathRow(name, hint, tip string, value *string) {
	u.label(name, tip)
	imgui.SetNextItemWidth(-u.px(34))
	imgui.InputTextWithHint("##"+name, hint, value, 0, nil)
	u.beside()
	if imgui.ButtonV("…##"+name, vec(-1, 0)) {
		u.pickFile(func(path string) { *value = path })
	}
	u.tip("Choose a file.")
}

var spaceTitles = map[capture.ColorSpace]string{"": "as found", capture.SRGB: "sRGB", capture.Linear: "linear"}

func (u *UI) overrides() {
	o := &u.editors.source
	u.frameNotes()
	if u.sourceIs(sourcename.Path) {
		choiceRow(u, "Unit", "Names the unit of a cloud file that does not say. It converts nothing.", &o.Unit, []capture.Unit{"", capture.Millimeters, capture.Meters},
			options[capture.Unit]{show: func(unit capture.Unit) string { return cmp.Or(when(unit == "", "as the file says"), unitTitles[unit]) }})
		u.pathRow("Colour image", "found beside it", "The picture that colours a depth image.", &o.ColorImage)
	}
	u.pathRow("Intrinsics", "fx,fy,cx,cy or a file", "The camera that took a depth image.", &o.Intrinsics)
	u.label("Depth scale", "A depth image's units in a metre: 1000 for millimetres. Zero leaves it to the source.")
	imgui.InputDoubleV("##scale", &o.DepthScale, 0, 0, cmp.Or(when(o.DepthScale == 0, "%g (as found)"), "%g a metre"), 0)
	o.DepthScale = either(isFinite(o.DepthScale), max(o.DepthScale, 0), 0)
	choiceRow(u, "Colour space", "Linear colour looks dark if it is taken for sRGB.", &o.ColorSpace, []capture.ColorSpace{"", capture.SRGB, capture.Linear},
		options[capture.ColorSpace]{show: func(space capture.ColorSpace) string { return spaceTitles[space] }})
	u.label("", "")
	if imgui.ButtonV("Read it again", vec(-1, 0)) {
		o.Topic = u.s.Source.Topic
		u.ask(state.Action{Kind: state.Reopen, Source: *o})
	}
}
