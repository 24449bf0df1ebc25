package ui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/app/model/filter"
	"github.com/pointglass/pointglass/internal/app/model/measure"
)

// filterSummary names the parts that are on, so that a folded section hides none.
func filterSummary(f filter.Filter) string {
	var parts []string
	add := func(on bool, name string) {
		if on {
			parts = append(parts, name)
		}
	}
	add(f.ZRange.On, "Z range")
	add(f.Crop.On, "crop")
	add(f.Section.On, "section")
	add(f.SNR.On, "SNR")
	add(f.Channel.On, title(f.Channel.Name))
	add(f.Classes.On(), "classes")
	add(f.Cuts.Len() > 0, "cuts")
	add(f.Downsamples(), "downsample")
	add(f.Transform.On, "transform")
	return strings.Join(parts, ", ")
}

// filterSection has the same rows whichever parts are on, so that the crop tool shifts nothing.
func (u *UI) filterSection() {
	f := &u.layer().Filter
	const noBounds = "It starts from the cloud's bounds, which are not known yet."
	u.unless(when(f.ZRange == filter.ZRange{} && !u.hasBounds(), noBounds), func() { u.zRangeRow(&f.ZRange) })
	u.unless(when(u.cropAwaitsBounds(), noBounds), func() { u.cropRows(&f.Crop) })
	if u.frame().HasSNR || f.SNR.On {
		u.checkRow("SNR", &f.SNR.On, "Keeps the points whose signal-to-noise ratio is at least this.")
		if u.number("least SNR", &f.SNR.Min, 100, " or more") {
			f.SNR = filter.SNR{On: true, Min: max(f.SNR.Min, 0)}
		}
	}
	u.channelRows(&f.Channel)
	u.sectionRows()
	u.cutsRow(&f.Cuts)
	factor := fmt.Sprint(max(f.Downsample, 1))
	show := func(factor string) string { return either(factor == "1", "off", factor+" × "+factor) }
	const tip = "Merges blocks of cells, weighted by their SNR."
	if choiceRow(u, "Downsample", tip, &factor, []string{"1", "2", "3", "4"}, options[string]{show: show}) {
		f.Downsample = int(factor[0] - '0')
	}

	u.checkRow("Transform", &f.Transform.On, "Moves the points by a matrix in the source's own coordinates, before all else.")
	width := u.share(2)
	if u.sizedButton("Matrix…", width, false, "") {
		u.editMatrix(u.layer(), true)
	}
	u.beside()
	if u.sizedButton("Load…", width, false, "") {
		u.loadMatrix(u.layer().ID, true)
	}
	// The list of classes goes with the colours, and this filter does not.
	if f.Classes.On() {
		u.label("Classes", "")
		if u.wideButton("Show the "+count(f.Classes.Hidden.Len())+" hidden", "They are hidden by "+title(f.Classes.Name)+".") {
			f.Classes = filter.Classes{}
		}
	}
}

func (u *UI) zRangeRow(z *filter.ZRange) {
	low, high := z.Min, z.Max
	if low == 0 && high == 0 {
		low = u.layerStatus().Min[2]
		high = u.layerStatus().Max[2]
	}
	switched := u.checkRow("Z range", &z.On, "Keeps the points whose z in the scene is between the two.")
	edited := u.limits("Z range", &low, &high, u.extent(), unitSuffix(u.unit()))
	if edited || switched {
		*z = filter.ZRange{On: z.On || edited, Min: low, Max: high}
	}
}

func (u *UI) cropRows(crop *filter.Crop) {
	shown := u.placedCrop()
	changed := u.checkRow("Crop box", &shown.On, "Keeps the points in a box of the scene, whose handles you drag (C).")
	width := u.share(2)
	if u.sizedButton("Whole cloud", width, false, cropAroundTip) {
		shown = u.cropAround()
		shown.On = true
		changed = true
	}
	u.beside()
	if u.sizedButton("Keep outside", width, shown.Outside, "Remove the points in the box, and keep the others.") {
		shown.Outside = !shown.Outside
		shown.On = true
		changed = true
	}
	for k, name := range axisNames {
		u.subLabel(name, "")
		if u.limits("crop "+name, &shown.Min[k], &shown.Max[k], u.extent(), unitSuffix(u.unit())) {
			shown.On = true
			changed = true
		}
	}
	u.subLabel("Rotation", "Roll, pitch and yaw about the box's centre. The limits above are those before it is turned.")
	if u.triple([3]string{"crop roll", "crop pitch", "crop yaw"}, &shown.Rotation, 120, "°") {
		shown.On = true
		changed = true
	}
	if changed {
		*crop = shown
	}
}

// subLabel starts a row that belongs to the check box above it.
func (u *UI) subLabel(name, tip string) {
	indent := u.px(25)
	imgui.SetCursorPosX(imgui.CursorPosX() + indent)
	u.label(name, tip)
	imgui.SetCursorPosX(imgui.CursorPosX() - indent)
}

func (u *UI) cutsRow(cuts *filter.Outlines) {
	u.label("Cuts", "The selections that were kept or removed.")
	u.unless(when(cuts.Len() == 0, "Select points with a rectangle (B) or a lasso (K), and keep or remove them."), func() {
		n := cuts.Cuts()
		if u.wideButton(either(n == 0, "None", "Take back "+count(n)+either(n == 1, " cut", " cuts")), "") {
			*cuts = filter.Outlines{}
		}
	})
}

// noLimit is an open end of a channel's range. A saved scene cannot hold an infinity.
const noLimit = math.MaxFloat64

// channels returns the selected layer's fields that no other row filters by, with the cloud's own first.
func (u *UI) channels() []string {
	others := []string{model.ByDepth, "x", "y", "z", "range"}
	return append(slices.DeleteFunc(slices.Clone(u.frame().ColorChoices), func(name string) bool {
		return !model.IsField(name) || model.IsNoiseMap(name) || slices.Contains(others, name)
	}), "range")
}

// valuesOf returns where a field's values lie, which is known only while it colours the cloud.
func (u *UI) valuesOf(field string) measure.Range {
	if legend := u.selectedView(model.Cloud).Legend; legend != nil && legend.Field == field {
		return legend.Histogram.Range
	}
	return measure.Range{}
}

func (u *UI) channelRows(channel *filter.Channel) {
	shown, names := *channel, u.channels()
	if shown.Name == "" {
		colored := u.selectedView(model.Cloud).Style.ColorBy
		shown = filter.Channel{Name: either(slices.Contains(names, colored), colored, names[0]), Min: -noLimit, Max: noLimit}
	}
	changed := u.checkRow("Channel", &shown.On, "Keeps the points whose value in a channel is between the two.")
	if choice(u, "channel name", &shown.Name, names, options[string]{show: title}) {
		shown.Min = -noLimit
		shown.Max = noLimit
		changed = true
	}

	values := u.valuesOf(shown.Name)
	low := either(shown.Min == -noLimit, values.Low, shown.Min)
	high := either(shown.Max == noLimit, values.High, shown.Max)
	span := cmp.Or(values.Span(), max(math.Abs(low), math.Abs(high), 1))
	imgui.SetCursorPosX(imgui.CursorPosX() + u.px(labelWidth))
	width := u.share(2)
	imgui.SetNextItemWidth(width)
	lowEdited := u.numberOr(when(shown.Min == -noLimit, "no minimum"), "channel low", &low, span, "")
	u.beside()
	imgui.SetNextItemWidth(width)
	highEdited := u.numberOr(when(shown.Max == noLimit, "no maximum"), "channel high", &high, span, "")
	if lowEdited {
		shown.Min = min(low, shown.Max)
	}
	if highEdited {
		shown.Max = max(high, shown.Min)
	}
	if changed || lowEdited || highEdited {
		shown.On = shown.On || lowEdited || highEdited
		*channel = shown
	}
}
