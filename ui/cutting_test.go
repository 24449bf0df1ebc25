package ui

import (
	"testing"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/app/model/filter"
)

func TestEscapeLeavesEveryTool(t *testing.T) {
	r := newRig(t, 1600, 900, 1)
	for _, name := range []string{"Measure", "Region", "Crop", "Section", "Select", "Level", "Move"} {
		r.click("toolbar/" + name)
		equal(t, name+" is in hand", r.ui.tool != noTool, true)
		r.press(imgui.KeyEscape)
		equal(t, "the tool after "+name, r.ui.tool, noTool)
	}
	equal(t, "the box stays on", r.s.Layers[0].Filter.Crop.On, true)
	r.press(imgui.KeyC)
	r.press(imgui.KeyC)
	equal(t, "the box after two more presses", r.s.Layers[0].Filter.Crop.On, false)
}

func TestTheCropBoxWaitsForTheCloudsBounds(t *testing.T) {
	r := newRig(t, 1600, 900, 1)
	known := *r.status.Layers[0]
	r.status.Layers[0].Min = [3]float64{}
	r.status.Layers[0].Max = [3]float64{}
	r.press(imgui.KeyC)
	equal(t, "the box without bounds", r.s.Layers[0].Filter.Crop, filter.Crop{})

	*r.status.Layers[0] = known
	r.press(imgui.KeyC)
	crop := r.s.Layers[0].Filter.Crop
	equal(t, "the box is around the cloud", crop.On && crop.Min[0] < known.Min[0] && crop.Max[0] > known.Max[0], true)
}

func TestThePanelsLimitsWaitForTheCloudsBounds(t *testing.T) {
	r := newRig(t, 1600, 1400, 1)
	r.click("fold/Filter")
	known, place := *r.status.Layers[0], r.find("Filter/crop yaw")
	r.status.Layers[0].Min = [3]float64{}
	r.status.Layers[0].Max = [3]float64{}
	r.click("Filter/Z range", "Filter/Crop box", "Filter/Whole cloud", "Filter/Keep outside")
	f := r.s.Layers[0].Filter
	equal(t, "the range without bounds", f.ZRange, filter.ZRange{})
	equal(t, "the box without bounds", f.Crop, filter.Crop{})
	equal(t, "the place of a greyed field", r.find("Filter/crop yaw"), place)

	*r.status.Layers[0] = known
	r.click("Filter/Z range", "Filter/Crop box")
	f = r.s.Layers[0].Filter
	equal(t, "the range", f.ZRange, filter.ZRange{On: true, Min: known.Min[2], Max: known.Max[2]})
	equal(t, "the box is around the cloud", f.Crop.On && f.Crop.Min[0] < known.Min[0] && f.Crop.Max[0] > known.Max[0], true)
}

func TestANarrowToolbarListsTheCuttingTools(t *testing.T) {
	r := newRig(t, 940, 520, 1)
	r.click("toolbar/Cut…", "cut/Level")
	equal(t, "the tool", r.ui.tool, levelTool)
}

func (r *rig) dragThrough(path ...imgui.Vec2) {
	r.move(path[0])
	r.button(true)
	for _, at := range path[1:] {
		r.move(at)
	}
}

func TestSelectingAndDeleting(t *testing.T) {
	r := newRig(t, 1600, 900, 1)
	r.status.Layers[0].Sensor = r.status.Layers[0].Placement
	r.press(imgui.KeyK)
	r.dragThrough(vec(500, 400), vec(700, 400), vec(700, 600))
	r.press(imgui.KeyEscape)
	r.button(false)
	equal(t, "a cancelled lasso", r.s.Selection, model.Selection{})
	r.press(imgui.KeyDelete)
	equal(t, "the layers after Delete with nothing selected", len(r.s.Layers), 3)

	r.dragThrough(vec(500, 400), vec(700, 400), vec(700, 600))
	r.button(false)
	imgui.CurrentIO().AddKeyEvent(imgui.ModAlt, true)
	r.dragThrough(vec(600, 450), vec(800, 450), vec(800, 500))
	r.button(false)
	imgui.CurrentIO().AddKeyEvent(imgui.ModAlt, false)
	if all := r.s.Selection.Outlines.All(); len(all) != 2 || all[0].Subtract || !all[1].Subtract {
		t.Fatalf("the selection is %+v", all)
	}
	r.press(imgui.KeyEscape)
	r.press(imgui.KeyDelete)
	r.press(imgui.KeyEnter)
	r.expect(model.CutSelection{Action: filter.Remove}, model.CutSelection{Action: filter.Keep})
	r.press(imgui.KeyEscape)
	equal(t, "the selection after a second Esc", r.s.Selection, model.Selection{})
}

func TestARectangleEndsWhereTheButtonComesUp(t *testing.T) {
	r := newRig(t, 1600, 900, 1)
	r.status.Layers[0].Sensor = r.status.Layers[0].Placement
	r.press(imgui.KeyB)
	r.dragThrough(vec(500, 400))
	// No pass comes between the move and the release.
	imgui.CurrentIO().AddMousePosEvent(700, 550)
	r.button(false)
	all := r.s.Selection.Outlines.All()
	if len(all) != 1 {
		t.Fatalf("the selection is %+v", all)
	}
	low, high := all[0].Polygon.Bounds()
	equal(t, "its size", [2]float64{high[0] - low[0], high[1] - low[1]}, [2]float64{200, 150})
}

func TestASharedSectionStepsInEveryLayerAndCanBeFaced(t *testing.T) {
	r := newRig(t, 1600, 900, 1)
	section := filter.Section{On: true, Plane: filter.Plane{Normal: [3]float64{2, -1, 2}}, Thickness: 30}
	r.s.Layers[0].Filter.Section = section
	r.s.Layers[2].Filter.Section = section
	r.press(imgui.KeyPageDown)
	equal(t, "the lidar's", r.s.Layers[2].Filter.Section, section.Stepped(-1))
	equal(t, "that of the layer without one", r.s.Layers[1].Filter.Section, filter.Section{})

	r.click("toolbar/Section", "tool/Face it")
	if _, _, forward := r.s.Camera.Basis(); section.UnitNormal().Cross(forward).Len() > 1e-9 || !r.s.Camera.Orthographic {
		t.Errorf("the camera %+v looks along %v", r.s.Camera, forward)
	}
}

func TestCleaningStartsWithUsableNumbers(t *testing.T) {
	r := newRig(t, 1600, 1400, 1)
	r.click("fold/Clean", "Clean/Voxels", "Clean/Statistical", "Clean/Radius", "Clean/Normals", "Clean/radius")
	r.enter("-4")
	f := r.s.Layers[0].Filter
	equal(t, "the voxels", f.Voxels, filter.Voxels{On: true, Size: 5})
	equal(t, "the statistical outliers", f.Statistical, filter.Statistical{On: true, Neighbors: 20, Deviations: 2})
	equal(t, "the radius outliers", f.Radius, filter.Radius{On: true, Radius: 10, Neighbors: 5})
	equal(t, "the normals", f.Normals, filter.Normals{On: true, Neighbors: 30})
}
