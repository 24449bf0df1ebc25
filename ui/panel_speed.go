package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/internal/sourcename"
	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/render/scene"
)

var transferTips = map[string]string{
	state.Auto:  "Times the choices on this machine and takes the fastest.",
	"mapless":   "CUDA memory is exported once and imported by OpenGL. Events and fences order access.",
	"zero-copy": "OpenGL's buffer is registered with CUDA once, and mapped and filled for each frame.",
	"peer":      "Filled in device memory, then copied on the GPU, or from one GPU to another, into OpenGL's buffer.",
	"pinned":    "Kernels write page-locked host memory, which OpenGL uploads.",
	"host-copy": "Copied from the device to the host, then uploaded. It works on every back end.",
	"compute":   "Kernels draw the capture's own arrays, and only the finished picture goes to OpenGL.",
	"gl":        "Positions and colours go into vertex buffers, and OpenGL draws them as points.",
	"device":    "The compute device's own stream.",
	"own":       "A non-blocking stream that the display has to itself.",
	"default":   "CUDA's default stream.",
	"event":     "The GPU waits for the capture on an event. The host goes on.",
	"block":     "The host waits until the capture is finished.",
	"poll":      "The host asks whether the capture is finished, and shows the previous one until it is.",
}

// recent returns the median of one part of the last samples.
func recent(samples []state.Sample, part func(state.Sample) time.Duration) time.Duration {
	var last [9]time.Duration
	samples = samples[max(0, len(samples)-len(last)):]
	for i, sample := range samples {
		last[i] = part(sample)
	}
	slices.Sort(last[:len(samples)])
	return last[len(samples)/2]
}

func (u *UI) speedSection() {
	speed := u.status.Speed
	transfer := recent(speed.Samples, func(s state.Sample) time.Duration { return s.Transfer })
	c := inkGood
	if speed.HostBytes > 0 {
		c = inkWarning
	}
	half := imgui.CursorPosX() + imgui.ContentRegionAvail().X*0.46
	u.figure(c, milliseconds(transfer), "transfer to OpenGL", "From mapping the buffers until OpenGL has their contents, with the kernels that fill them.")
	imgui.SameLineV(half, 0)
	u.figure(c, byteSize(speed.HostBytes), "a frame through the host", "The frame data that passes through host memory on its way from the device to OpenGL.")
	u.plot(speed.Samples)
	withFont(u.regular, fontSmall, func() {
		if capture := recent(speed.Samples, func(s state.Sample) time.Duration { return s.Capture }); capture > 0 {
			u.swatch(inkDim, "capture", capture)
			imgui.SameLine()
		}
		u.swatch(c, "transfer", transfer)
		imgui.SameLine()
		u.swatch(inkAccent, "draw", recent(speed.Samples, func(s state.Sample) time.Duration { return s.Draw }))
	})
	var facts []fact
	if u.status.Source.Length != 1 {
		facts = append(facts, fact{"Frames", fmt.Sprintf("%.0f/s in, %.0f/s shown, %s dropped", speed.CaptureRate, speed.DisplayRate, count(speed.Dropped))})
		if speed.SourceBytes > 0 {
			facts = append(facts, fact{"Source", byteSize(speed.SourceBytes) + " a frame from the host"})
		}
	}
	if speed.Latency > 0 {
		facts = append(facts, fact{"Latency", milliseconds(speed.Latency) + " from publish"})
	}
	u.facts(facts)
	u.transferControls()
}

func (u *UI) figure(c ink, value, caption, tip string) {
	imgui.BeginGroup()
	imgui.PushStyleVarY(imgui.StyleVarItemSpacing, u.px(2))
	withFont(u.medium, fontFigure, func() { text(c, value) })
	imgui.PopStyleVar()
	withFont(u.regular, fontSmall, func() { text(inkDim, caption) })
	imgui.EndGroup()
	u.tip(tip)
}

func (u *UI) swatch(c ink, name string, d time.Duration) {
	at, side := imgui.CursorScreenPos(), u.px(7)
	corner := at.Add(vec(0, floor((imgui.TextLineHeight()-side)/2)))
	imgui.WindowDrawList().AddRectFilled(corner, corner.Add(vec(side, side)), c)
	imgui.SetCursorScreenPos(at.Add(vec(side+u.px(3), 0)))
	text(inkDim, name+" "+milliseconds(d))
}

// plot stacks each frame's draw on its transfer. The capture, which runs beside them, is a line.
func (u *UI) plot(samples []state.Sample) {
	imgui.Dummy(vec(imgui.ContentRegionAvail().X, u.px(48)))
	b, list := itemBox(), imgui.WindowDrawList()
	list.AddRectFilledV(b.min, b.max, inkStage, u.px(4), 0)
	bar := u.px(3)
	samples = samples[max(0, len(samples)-int(b.size().X/bar)):]
	if len(samples) == 0 {
		return
	}
	// The tallest few are cut off, so that one slow frame does not flatten the rest.
	heights := make([]time.Duration, 0, 128)
	for _, s := range samples {
		heights = append(heights, s.Transfer+s.Draw)
	}
	slices.Sort(heights)
	top := 2.5 * state.RoundStep(max(heights[(len(heights)-1)*19/20].Seconds(), 1e-5)*1.1)
	y := func(d time.Duration) float32 { return b.max.Y - b.size().Y*float32(min(d.Seconds()/top, 1)) }
	x := b.max.X - bar*float32(len(samples))
	for _, s := range samples {
		c := inkGood
		if s.ThroughHost {
			c = inkWarning
		}
		list.AddRectFilled(vec(x, y(s.Transfer)), vec(x+bar, b.max.Y), c)
		list.AddRectFilled(vec(x, y(s.Transfer+s.Draw)), vec(x+bar, y(s.Transfer)), inkAccent)
		if s.Capture > 0 && s.Capture.Seconds() < top {
			list.AddRectFilled(vec(x, y(s.Capture)), vec(x+bar, y(s.Capture)+u.px(1)), inkDim)
		}
		x += bar
	}
	withFont(u.regular, fontSmall, func() {
		list.AddTextVec2(b.min.Add(vec(u.px(5), u.px(3))), inkDim, fmt.Sprintf("%g ms", float32(top*1e3)))
	})
}

func (u *UI) transferControls() {
	s, status := u.s, u.status
	plain := options[string]{tips: transferTips, reasons: status.Unavailable}
	paths, rasters := plain, plain
	paths.preview = when(s.Path == state.Auto, "auto: "+status.Path)
	choiceRow(u, "Path", "How bytes reach OpenGL. Z flips zero-copy and host-copy.", &s.Path, state.Paths, paths)
	rasters.preview = when(s.Raster == state.Auto, "auto: "+status.Raster)
	if s.Smooth || s.Surface {
		rasters.reasons = map[string]string{string(scene.RasterGL): "Smooth points and the surface need the compute rasteriser."}
	}
	choiceRow(u, "Rasteriser", "What turns points into pixels.", &s.Raster, state.Rasters, rasters)
	// A file is opened for what is in it, so on a short screen its controls come first.
	u.fold("Format, stream, sync", u.regular, !u.sourceIs(sourcename.Path) || imgui.WindowHeight() > u.px(900), u.streamControls)
	u.fold("Compare paths, memory", u.regular, len(status.Speed.Comparison) > 0, u.comparison)
}

func (u *UI) streamControls() {
	s, plain := u.s, options[string]{tips: transferTips, reasons: u.status.Unavailable}
	u.label("Format", "The formats in which colours and positions reach OpenGL. Colours without -srgb are linear.")
	imgui.SetNextItemWidth(u.share(2) + u.px(24))
	choice(u, "format", &s.Format, scene.ColorFormats(), options[scene.ColorFormat]{})
	u.beside()
	u.unless(when(s.Raster == string(scene.RasterCompute) || s.Smooth || s.Surface, "The compute rasteriser reads the capture's own positions."), func() {
		imgui.SetNextItemWidth(-1)
		choice(u, "points", &s.Points, state.Points, options[string]{tips: map[string]string{"xyzw": "16 bytes a vertex. It needs the gl rasteriser, which auto then takes."}})
	})
	choiceRow(u, "Stream", "The stream that the display's kernels run on.", &s.Stream, state.Streams, plain)
	u.label("Sync", "How the display waits for a capture.")
	imgui.SetNextItemWidth(u.share(2) + u.px(24))
	choice(u, "sync", &s.Sync, state.Syncs, plain)
	u.beside()
	imgui.Checkbox("vsync", &s.VSync)
	u.tip("Wait for the monitor before each picture.")
}

func (u *UI) comparison() {
	speed := u.status.Speed
	u.unless(cmp.Or(when(speed.Comparing > 0, "The comparison is running."), u.status.Views[state.Cloud].Missing), func() {
		if imgui.ButtonV(cmp.Or(when(speed.Comparing > 0, fmt.Sprintf("%d to go…", speed.Comparing)), "Time every path on this frame")+"###compare", vec(-1, 0)) {
			u.do(state.Compare)
		}
	})
	if len(speed.Comparison) > 0 && imgui.BeginTableV("rows", 4, imgui.TableFlagsSizingStretchProp, vec(0, 0), 0) {
		for _, row := range speed.Comparison {
			c := either(row.Default, inkGood, inkText)
			for _, cell := range []string{row.Path, row.Raster, milliseconds(time.Duration(row.Median * 1e6)), byteSize(row.HostBytes)} {
				imgui.TableNextColumn()
				text(c, cell)
			}
		}
		imgui.EndTable()
		note(inkDim, "A whole frame's median time, and its bytes through the host. Green is auto's choice.")
	}
	pool := speed.Pool
	u.facts([]fact{
		{"Pool", fmt.Sprintf("%s in use, %s idle", byteSize(pool.InUse), byteSize(pool.Idle))},
		{"Peak", fmt.Sprintf("%s of %s", byteSize(pool.Peak), byteSize(pool.Limit))},
		{"Buffers", fmt.Sprintf("%s allocated, %s reused", count(pool.Allocations), count(pool.Reuses))},
	})
}
