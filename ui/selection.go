package ui

// The status may lag the document by a pass, and a layer may have no frame yet.
// These return an empty value in place of nil, so that the panels need not ask.

import (
	"cmp"
	"slices"

	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/numeric"
)

// layer returns the selected layer. Without one, edits go to a layer that is thrown away.
func (u *UI) layer() *model.Layer {
	if layer := u.s.SelectedLayer(); layer != nil {
		return layer
	}
	return &model.Layer{}
}

func (u *UI) layerOf(id model.LayerID) *model.Layer {
	if layer := u.s.Layer(id); layer != nil {
		return layer
	}
	return &model.Layer{}
}

func (u *UI) sourceOf(layer *model.Layer) *model.Source {
	if source := u.s.Source(layer.Source); source != nil {
		return source
	}
	return &model.Source{}
}

func (u *UI) statusOf(id model.LayerID) *model.LayerStatus {
	if status := u.status.Layer(id); status != nil {
		return status
	}
	return &model.LayerStatus{Count: -1}
}

func (u *UI) layerStatus() *model.LayerStatus { return u.statusOf(u.layer().ID) }

func (u *UI) frameOf(id model.LayerID) *model.Frame {
	if frame := u.statusOf(id).Frame; frame != nil {
		return frame
	}
	return &model.Frame{}
}

// frame returns the selected layer's.
func (u *UI) frame() *model.Frame { return u.frameOf(u.layer().ID) }

// hasFrame says whether any layer has something to show.
func (u *UI) hasFrame() bool {
	return slices.ContainsFunc(u.s.Layers, func(l model.Layer) bool { return u.statusOf(l.ID).Frame != nil })
}

// hasCloud says whether there is a 3D view.
func (u *UI) hasCloud() bool { return u.status.NoCloud == "" && u.hasFrame() }

// layerView says how a layer is drawn in a kind of view.
func (u *UI) layerView(id model.LayerID, kind model.ViewKind) *model.ViewStatus {
	if view := u.statusOf(id).Views[kind]; view != nil {
		return view
	}
	return &model.ViewStatus{Missing: "This layer has no frame yet."}
}

func (u *UI) selectedView(kind model.ViewKind) *model.ViewStatus {
	return u.layerView(u.layer().ID, kind)
}

// viewStatus describes what a pane shows. The 3D view's style is the selected layer's.
func (u *UI) viewStatus(view model.View) *model.ViewStatus {
	if view.Kind != model.Cloud {
		return u.layerView(view.Layer, view.Kind)
	}
	cloud := *u.selectedView(model.Cloud)
	cloud.Missing = u.status.NoCloud
	cloud.Texture = u.status.Texture
	return &cloud
}

// viewOf returns the selected layer's view of a kind.
func (u *UI) viewOf(kind model.ViewKind) model.View { return model.ViewOf(kind, u.layer().ID) }

// show makes a view the main one.
func (u *UI) show(view model.View) {
	u.s.View = view.Kind
	if view.Layer != 0 && view.Layer != u.layer().ID {
		u.s.Selected = view.Layer
	}
}

// longestSide is never zero.
func longestSide(low, high [3]float64) float64 {
	if side := max(high[0]-low[0], high[1]-low[1], high[2]-low[2]); side > 0 && numeric.Finite(side) {
		return side
	}
	return 1
}

// extent is the size of the selected layer's cloud.
func (u *UI) extent() float64 { return longestSide(u.layerStatus().Min, u.layerStatus().Max) }

// hasBounds is false until a moment after the selected layer's first frame that has points.
func (u *UI) hasBounds() bool {
	status := u.layerStatus()
	return status.Min != [3]float64{} || status.Max != [3]float64{}
}

// sceneExtent is the size of the largest cloud. Unlike the scene's bounds, it stays as layers move apart.
func (u *UI) sceneExtent() (extent float64) {
	for _, status := range u.status.Layers {
		if status.Min != status.Max {
			extent = max(extent, longestSide(status.Min, status.Max))
		}
	}
	return cmp.Or(extent, 1)
}

// regionLayer is the cloud that a rectangle in the 3D view measures: the selected one, or else the first in sight.
func (u *UI) regionLayer() model.LayerID {
	for _, layer := range append([]model.Layer{*u.layer()}, u.s.Layers...) {
		if !layer.Hidden && u.frameOf(layer.ID).HasCloud {
			return layer.ID
		}
	}
	return u.layer().ID
}
