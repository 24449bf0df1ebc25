package ui

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/assets"
	"github.com/pointglass/pointglass/internal/inspect"
	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/render/scene"
)

func (u *UI) lookSection() {
	s, frame := u.s, u.status.Frame
	cloud, main := u.status.Views[state.Cloud], u.status.Views[u.status.View]
	preview := when(s.ColorBy == state.Auto || !slices.Contains(frame.ColorChoices, s.ColorBy), title(cloud.Style.ColorBy))
	choiceRow(u, either(u.status.View == state.Cloud || u.status.View == state.Channel, "Colour by", "Cloud colour"), "What the cloud's colours stand for.", &s.ColorBy, frame.ColorChoices, options[string]{show: title[string], preview: preview})
	if main.Legend != nil {
		choiceRow(u, "Colour map", "", &s.Colormap, state.Colormaps, options[string]{show: sentence})
		u.histogram(main)
	}
	if u.status.View != state.Cloud && s.Layout != state.Split {
		return
	}
	u.label("Point size", "In pixels. At the far left it follows the cloud's density and the zoom.")
	slider("##size", &s.PointSize, 0, scene.MaxPointSize, cmp.Or(when(s.PointSize == 0, fmt.Sprintf("auto: %d px", cloud.Style.PointSize)), "%d px"))
	if lit := cloud.Style.EyeDome; u.check("Eye-dome", &lit, "Shades the steps in depth, which brings out the shape of a cloud without colour.") {
		s.EyeDome = cmp.Or(when(lit, "on"), "off")
	}
	needsCompute := when(s.Raster == string(scene.RasterGL), "This needs the compute rasteriser.")
	imgui.SameLineV(0, u.px(14))
	u.unless(needsCompute, func() {
		u.check("Smooth", &s.Smooth, when(needsCompute == "", "Blends the points near the front of each pixel, so that a dense cloud does not shimmer."))
	})
	imgui.SameLineV(0, u.px(14))
	reason := cmp.Or(needsCompute, u.status.Views[state.Depth].Missing)
	u.unless(reason, func() {
		u.check("Surface", &s.Surface, when(reason == "", "Draws a lit mesh that breaks at holes and at jumps in depth."))
	})
}

// histogram shows a view's field, with limits to drag.
func (u *UI) histogram(view *state.ViewStatus) {
	legend, low, high := view.Legend, view.Style.Low, view.Style.High
	counts := &legend.Histogram
	imgui.InvisibleButton("histogram", vec(max(1, imgui.ContentRegionAvail().X), u.px(58)))
	u.tip(when(!imgui.IsItemActive(), "How the values are spread. Drag the limits of the colours."))
	b, span := itemBox(), counts.High-counts.Low
	imgui.WindowDrawList().AddRectFilledV(b.min, b.max, inkStage, u.px(4), 0)
	changed := false
	if span > 0 {
		mouse := counts.Low + span*float64(clamp((imgui.CurrentIO().MousePos().X-b.min.X)/b.size().X, 0, 1))
		if imgui.IsItemActivated() {
			u.editors.draggingHigh = math.Abs(mouse-high) < math.Abs(mouse-low)
		}
		if changed = imgui.IsItemActive(); changed && u.editors.draggingHigh {
			high = max(mouse, low+span/inspect.Bins)
		} else if changed {
			low = min(mouse, high-span/inspect.Bins)
		}
		u.histogramBars(b, counts, low, high)
	}

	_, manual := u.s.Ranges[legend.Field]
	if u.toggle("Auto", !manual, "Leaves out the outliers, and holds still until the data really move.") {
		delete(u.s.Ranges, legend.Field)
		changed = !manual
	}
	u.beside()
	if u.limits("range", &low, &high, cmp.Or(span, high-low), when(legend.Length, string(u.unit()))) && low < high || changed {
		u.s.SetRange(legend.Field, low, high)
	}
}

func (u *UI) histogramBars(b box, counts *inspect.Counts, low, high float64) {
	const merge = 2
	var bars [inspect.Bins / merge]float64
	for i, n := range counts.Bins {
		bars[i/merge] += float64(n)
	}
	list, tallest, span := imgui.WindowDrawList(), max(slices.Max(bars[:]), 1), counts.High-counts.Low
	width := b.size().X / float32(len(bars))
	for i, n := range bars {
		if n == 0 {
			continue
		}
		t := (counts.Low + span*(float64(i)+0.5)/float64(len(bars)) - low) / (high - low)
		c := inkOf(assets.Colormap(u.s.Colormap, t))
		if t < 0 || t > 1 {
			c = inkHovered
		}
		// The root keeps a small peak visible beside a wall or a table.
		x, height := b.min.X+width*float32(i), (b.size().Y-u.px(4))*float32(math.Sqrt(n/tallest))
		list.AddRectFilled(vec(x, b.max.Y-max(height, 1)), vec(x+width, b.max.Y), c)
	}
	for _, limit := range [...]float64{low, high} {
		x := floor(b.min.X + b.size().X*float32(clamp((limit-counts.Low)/span, 0.01, 0.99)))
		list.AddLineV(vec(x, b.min.Y), vec(x, b.max.Y), inkText, u.scale)
		list.AddRectFilledV(vec(x-u.px(3), b.centre().Y-u.px(8)), vec(x+u.px(4), b.centre().Y+u.px(8)), inkText, u.px(2), 0)
	}
}

var shotSizes = []string{"0x0", "1280x720", "1920x1080", "3840x2160", "7680x4320"}

func (u *UI) shotSection() {
	shot := &u.s.Shot
	size := fmt.Sprintf("%dx%d", shot.Width, shot.Height)
	show := func(size string) string { return cmp.Or(when(size == shotSizes[0], "the view's own"), size) }
	if choiceRow(u, "Size", "An image view's own size is the image's, pixel for pixel.", &size, shotSizes, options[string]{show: show}) {
		_, _ = fmt.Sscanf(size, "%dx%d", &shot.Width, &shot.Height)
	}
	if sides := [2]int32{int32(shot.Width), int32(shot.Height)}; shot.Width > 0 {
		u.label("Pixels", "The width and height, up to 8192 × 8192 pixels in all.")
		// The side that is being typed is kept.
		if typed := imgui.InputInt2("##pixels", &sides); typed && int(sides[0]) != shot.Width {
			shot.Width, shot.Height = state.LimitSize(int(sides[0]), int(sides[1]))
		} else if typed {
			shot.Height, shot.Width = state.LimitSize(int(sides[1]), int(sides[0]))
		}
	}
	u.label("Folder", "Where F12 saves. It never replaces a file.")
	imgui.InputTextWithHint("##folder", "the current one", &shot.Folder, 0, nil)
	u.check("Transparent background", &shot.Transparent, "")
	if imgui.ButtonV("Save a screenshot (F12)", vec(-1, 0)) {
		u.do(state.Screenshot)
	}
}
