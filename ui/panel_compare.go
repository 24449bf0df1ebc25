package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/app/model/pose"
)

// references returns the layers that the selected one can be compared with.
func (u *UI) references() []model.Layer {
	return slices.DeleteFunc(slices.Clone(u.s.Layers), func(l model.Layer) bool {
		frame := u.frameOf(l.ID)
		return l.ID == u.layer().ID || !frame.HasCloud && frame.Kind != "mesh"
	})
}

// compareSection is that of a cloud in a scene that has something to compare it with.
func (u *UI) compareSection() {
	c, distances := u.layer().Comparison, u.layerStatus().Comparison.Distances
	if c.To == 0 && u.tool == pairTool {
		u.tool = noTool
	}
	if c.To == 0 && (!u.frame().HasCloud || len(u.references()) == 0) {
		return
	}
	summary := when(distances.Points > 0, percent(distances.Within, distances.Points)+" in tolerance")
	u.section(fold{title: "Compare and align", summary: summary, active: true, open: c.To != 0}, u.compareRows)
}

// percent is never 0% or 100% by rounding.
func percent(part, whole int) string {
	if part == 0 || part == whole {
		return either(part == 0, "0%", "100%")
	}
	return fmt.Sprintf("%.1f%%", clamp(100*float64(part)/float64(whole), 0.1, 99.9))
}

func (u *UI) compareRows() {
	layer, status := u.layer(), u.layerStatus().Comparison
	u.referenceRow(layer)
	c := &layer.Comparison
	if c.To == 0 {
		return
	}
	u.label("Tolerance", "The points within this distance are green.")
	u.lengthField("tolerance", "", &c.Tolerance, model.MinTolerance, model.MaxTolerance)
	u.label("Cut-off", "A point with nothing of the reference this near has no match, and is grey. Aligning leaves it out.")
	u.lengthField("cut-off", "none", &c.MaxDistance, model.MinTolerance, model.MaxTolerance)
	if reference := u.s.Layer(c.To); reference != nil {
		shown := !reference.Hidden
		u.check("Show reference", &shown, "It covers the points that lie behind it.")
		reference.Hidden = !shown
	}
	if status.HasNormals {
		imgui.SameLine()
		u.check("To planes", &c.ToPlane, "Measures along the nearest point's normal, which takes out the points' spacing.")
	}
	if status.Problem != "" {
		u.smallNote(inkWarning, sentence(status.Problem))
	}
	if status.Distances.Counted {
		u.facts(u.deviationFacts(status))
		width := u.share(2)
		if u.sizedButton("Colour by it", width, layer.ColorBy == model.ByDistance, "Colours the points by their distance.") {
			layer.ColorBy = either(layer.ColorBy == model.ByDistance, model.Auto, model.ByDistance)
			layer.ColorFrom = 0
		}
		u.beside()
		if u.sizedButton("Copy", width, false, "Copies the numbers, in the scene's unit.") {
			u.copy("the distances", u.plainDistances(status.Distances))
		}
	}
	u.alignRows(layer, status)
}

func (u *UI) referenceRow(layer *model.Layer) {
	c := &layer.Comparison
	u.label("Reference", "The cloud or mesh that each point's distance is measured to.")
	u.dropDown("Reference", either(c.To == 0, "None", u.layerOf(c.To).Name), func() {
		if u.entry(0, "None", c.To == 0) {
			u.stopTracking(layer)
			*c = model.Comparison{Tolerance: c.Tolerance, MaxDistance: c.MaxDistance}
			layer.ColorBy = either(layer.ColorBy == model.ByDistance, model.Auto, layer.ColorBy)
		}
		for _, other := range u.references() {
			if !u.entry(int(other.ID), other.Name, c.To == other.ID) {
				continue
			}
			const tolerancesAcross = 500
			usual := model.RoundStep(max(u.extent()/tolerancesAcross, model.MinTolerance))
			u.stopTracking(layer)
			*c = model.Comparison{To: other.ID, Tolerance: cmp.Or(c.Tolerance, usual), MaxDistance: c.MaxDistance}
			layer.ColorBy = model.ByDistance
			layer.ColorFrom = 0
			layer.ClearRange(model.ByDistance)
		}
	})
}

// lengthField edits a length in the scene's unit, which changes once the user has finished typing. Another unit may follow the
// digits. Where none is not empty it stands for zero, which is then allowed.
func (u *UI) lengthField(id, none string, value *float64, least, most float64) (changed bool) {
	typed := when(*value != 0, withUnit(strconv.FormatFloat(*value, 'g', 9, 64), u.unit()))
	if !u.textField(id, none, &typed) {
		return false
	}
	length, err := model.ParseLength(typed, u.unit())
	switch {
	case none != "" && (typed == "" || strings.EqualFold(typed, none) || err == nil && length == 0):
		*value = 0
	case err != nil || length < least || length > most:
		example := either(u.unit() == "", "0.05", "5 cm")
		u.do(model.Notify{Level: model.Warning, Text: fmt.Sprintf("%s is no %s. Type a length, such as %s.", quoted(typed), id, example)})
		return false
	default:
		*value = length
	}
	return true
}

func (u *UI) deviationFacts(status model.ComparisonStatus) []fact {
	d := status.Distances
	if d.Points == 0 {
		return []fact{{"Points", "none"}}
	}
	share := func(n int) string { return count(n) + " (" + percent(n, d.Points) + ")" }
	length := func(v float64) string { return u.smallLength(v, u.unit()) }
	facts := []fact{{"In tolerance", share(d.Within)}, {"No match", share(d.Points - d.Matched)}}
	if d.Matched == 0 {
		return facts
	}
	facts = append(facts,
		fact{"Mean, RMS", length(d.Mean) + ", " + length(d.RMS)},
		fact{"Median, 95%", length(d.Median) + ", " + length(d.P95)})
	if !status.Signed {
		return append(facts, fact{"Largest", length(d.Max)})
	}
	return append(facts,
		fact{"Signed mean", length(d.SignedMean)},
		fact{"Range", length(d.SignedMin) + " to " + length(d.SignedMax)})
}

// plainDistances are for a spreadsheet, with the names that `viewer compare` gives them.
func (u *UI) plainDistances(d model.Distances) []fact {
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }
	facts := []fact{
		{"frame", strconv.Itoa(u.frame().Number)},
		{"unit", cmp.Or(string(u.unit()), "unknown")},
		{"tolerance", number(u.layer().Comparison.Tolerance)},
		{"points", strconv.Itoa(d.Points)},
		{"matched", strconv.Itoa(d.Matched)},
	}
	if d.Matched == 0 {
		return facts
	}
	return append(facts,
		fact{"within_tolerance", number(float64(d.Within) / float64(d.Points))},
		fact{"mean", number(d.Mean)},
		fact{"rms", number(d.RMS)},
		fact{"median", number(d.Median)},
		fact{"p95", number(d.P95)},
		fact{"max", number(d.Max)})
}

// stopTracking keeps the pose that tracking has come to.
func (u *UI) stopTracking(layer *model.Layer) {
	layer.Pose = layer.ShownPose(u.statusOf(layer.ID))
	layer.Comparison.Track = false
}

func (u *UI) alignRows(layer *model.Layer, status model.ComparisonStatus) {
	c := &layer.Comparison
	busy := cmp.Or(when(c.Track, "It is being tracked."), when(status.Aligning, "It is being aligned."), status.Problem)
	width := u.share(3)
	u.unless(busy, func() {
		// Once there is a result, the tip would cover it.
		tip := when(busy == "" && status.Alignment.Iterations == 0, "Moves this layer to the nearest fit with the reference (ICP).")
		if u.sizedButton("Align", width, false, tip) {
			u.do(model.Align{Layer: layer.ID})
		}
	})
	u.beside()
	if u.sizedButton("Pick pairs", width, u.tool == pairTool, "For a layer that starts far off: click the same places on both.") {
		u.pickTool(pairTool)
	}
	u.beside()
	u.unless(when(layer.Map.On && !c.Track, "A map cannot be tracked."), func() {
		if !u.sizedButton("Track", width, c.Track, "Aligns every new frame, from the last one's pose.") {
			return
		}
		if c.Track {
			u.stopTracking(layer)
		} else {
			c.Track = true
		}
	})
	if len(c.Picked)+len(c.Partners) > 0 {
		u.pairRow(layer, busy)
	}

	found := status.Alignment
	switch {
	case status.Aligning && !c.Track:
		u.smallNote(inkDim, "Aligning…")
	case found.Pose != layer.Pose && !c.Track:
		// The layer has been moved since.
	case found.Iterations > 0:
		outcome := either(found.Converged, "converged", "not converged")
		u.facts([]fact{
			{"Fitness", fmt.Sprintf("%.1f%% of the points", 100*found.Fitness)},
			{"RMS of fit", u.smallLength(found.RMS, u.unit())},
			{"Iterations", fmt.Sprintf("%d, %s", found.Iterations, outcome)},
		})
		fallthrough
	default:
		if found.Warning != "" {
			u.smallNote(inkWarning, found.Warning)
		}
	}
}

func (u *UI) pairRow(layer *model.Layer, busy string) {
	c := &layer.Comparison
	width := u.share(2)
	reason := cmp.Or(busy, when(c.Pairs() < model.FewestPairs, fmt.Sprintf("It needs %d pairs.", model.FewestPairs)))
	u.unless(reason, func() {
		if u.sizedButton("Align from pairs", width, false, "") {
			u.tool = noTool
			u.do(model.Align{Layer: layer.ID, FromPairs: true})
		}
	})
	u.beside()
	if u.sizedButton("Clear pairs", width, false, "") {
		c.Picked = nil
		c.Partners = nil
	}
}

func (u *UI) pickPair(pointer model.Pointer) {
	u.do(model.PickPair{Layer: u.layer().ID, Pointer: pointer})
}

func (u *UI) pairHint() string {
	layer := u.layer()
	c := layer.Comparison
	next := fmt.Sprintf("Click point %d on %s.", c.Pairs()+1, quoted(layer.Name))
	if len(c.Picked) > len(c.Partners) {
		next = fmt.Sprintf("Click the place of point %d on %s.", c.Pairs()+1, quoted(u.layerOf(c.To).Name))
	}
	return next + when(c.Pairs() >= model.FewestPairs, " Or press Align from pairs.") + " Esc leaves the tool."
}

// markPairs numbers the selected layer's picked points and their partners, while the tool is in hand.
func (u *UI) markPairs(p projection) {
	if u.tool != pairTool || p.view.Kind != model.Cloud {
		return
	}
	mark := func(points [][3]float64, on model.LayerID, c ink) {
		for i, point := range points {
			if at, inFront := p.ofPosition(pose.Point(u.statusOf(on).Placement, point)); inFront {
				u.ring(at, c)
				u.chip(at.Sub(vec(0, u.px(10))), vec(0.5, 1), c, strconv.Itoa(i+1), 0)
			}
		}
	}
	layer := u.layer()
	mark(layer.Comparison.Picked, layer.ID, inkWarning)
	mark(layer.Comparison.Partners, layer.Comparison.To, inkAccent)
}
