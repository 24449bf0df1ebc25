package ui

import (
	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/app/model/filter"
	"github.com/pointglass/pointglass/internal/app/model/pose"
)

// handle is the middle of one face of the crop box.
type handle struct {
	axis int
	high bool
}

var handles = [...]handle{{0, false}, {0, true}, {1, false}, {1, true}, {2, false}, {2, true}}

func neverPlaced(crop filter.Crop) bool { return crop.Min == crop.Max && !crop.On }

// placedCrop returns the selected layer's box. One that was never placed is around the cloud.
func (u *UI) placedCrop() filter.Crop {
	crop := u.layer().Filter.Crop
	if neverPlaced(crop) {
		return u.cropAround()
	}
	return crop
}

const cropAroundTip = "Put the box around the cloud, along the axes. Points that lie far from the rest stay outside."

func (u *UI) cropAround() (crop filter.Crop) {
	status, margin := u.layerStatus(), u.extent()/500
	for k := range 3 {
		crop.Min[k] = status.Min[k] - margin
		crop.Max[k] = status.Max[k] + margin
	}
	return crop
}

// cropAwaitsBounds says whether a new box would be a speck at the origin, which hides every point.
func (u *UI) cropAwaitsBounds() bool { return neverPlaced(u.layer().Filter.Crop) && !u.hasBounds() }

// toggleCrop takes up the tool with the box switched on. With the tool in hand, it switches the box off.
func (u *UI) toggleCrop() {
	if !u.frame().HasCloud || u.cropAwaitsBounds() {
		return
	}
	u.pickTool(cropTool)
	crop := u.placedCrop()
	crop.On = u.tool == cropTool
	u.layer().Filter.Crop = crop
}

// isCropping says whether the box has its handles.
func (u *UI) isCropping() bool {
	return u.tool == cropTool && u.layer().Filter.Crop.On && !u.layer().Hidden && u.camera().Distance > 0
}

func (u *UI) cropCard() {
	note(inkText, "Drag a dot to resize the box, or a ring to turn it. Esc leaves the tool.")
	crop, width := &u.layer().Filter.Crop, u.share(4)
	if u.sizedButton("Keep inside", width, !crop.Outside, "") {
		crop.Outside = false
	}
	u.beside()
	if u.sizedButton("Keep outside", width, crop.Outside, "") {
		crop.Outside = true
	}
	u.beside()
	if u.sizedButton("Reset", width, false, cropAroundTip) {
		*crop = u.cropAround()
		crop.On = true
	}
	u.beside()
	if u.sizedButton("Turn off", width, false, "Show the points again (C).") {
		u.toggleCrop()
	}
}

// face returns the limit that a handle sets.
func face(crop *filter.Crop, h handle) *float64 {
	if h.high {
		return &crop.Max[h.axis]
	}
	return &crop.Min[h.axis]
}

func (u *UI) handlePosition(h handle) mgl64.Vec3 {
	crop := u.layer().Filter.Crop
	position := crop.Centre()
	position[h.axis] = *face(&crop, h)
	return pose.Point(crop.Turn(), position)
}

// handlePlace keeps a handle within the pane and clear of the tool's card, so that it can be reached without moving the camera.
func (u *UI) handlePlace(p projection, h handle) (at imgui.Vec2, shown bool) {
	if p.view.Kind != model.Cloud || !u.isCropping() {
		return at, false
	}
	at, inFront := p.ofPosition(u.handlePosition(h))
	at = p.inset(u.px(10)).nearest(at)
	if card := u.cutting.card.inset(-u.px(10)); card.contains(at) {
		at.Y = card.max.Y
	}
	return at, inFront
}

func (u *UI) handleAt(p projection, mouse imgui.Vec2) (nearest handle, found bool) {
	reach := u.px(12)
	for _, h := range handles {
		if at, shown := u.handlePlace(p, h); shown && length(at.Sub(mouse)) < reach {
			nearest = h
			found = true
			reach = length(at.Sub(mouse))
		}
	}
	return nearest, found
}

// moveHandle moves a face along its axis, as far as the pointer moved that way.
// Perspective changes the scale on the way, so it goes a pixel at a time.
func (u *UI) moveHandle(p projection, h handle, moved imgui.Vec2) {
	steps := int(length(moved)) + 1
	for range steps {
		u.nudgeHandle(p, h, moved.Mul(1/float32(steps)))
	}
}

func (u *UI) nudgeHandle(p projection, h handle, moved imgui.Vec2) {
	const probe = 2
	crop := u.layer().Filter.Crop
	axis := pose.Vector(crop.Turn(), axisVector(h.axis))
	position, pixel := u.handlePosition(h), u.camera().PixelSize(float64(p.size().Y))
	from, _ := p.ofPosition(position)
	to, _ := p.ofPosition(position.Add(axis.Mul(probe * pixel)))
	along := to.Sub(from).Mul(1.0 / probe)
	// An axis that points at the eye hardly moves on the screen, so there up is away.
	if length(along) < 0.2 {
		_, _, forward := u.camera().Basis()
		along = vec(0, -float32(axis.Dot(forward)))
	}
	resized := crop
	limit := face(&resized, h)
	*limit += pixel * float64(dot(moved, along)/max(dot(along, along), 0.04))
	if h.high {
		*limit = max(*limit, crop.Min[h.axis])
	} else {
		*limit = min(*limit, crop.Max[h.axis])
	}
	u.layer().Filter.Crop = crop.Resized(resized.Min, resized.Max)
}

func (u *UI) cropHandles(p projection) {
	active, isActive := u.handleAt(p, imgui.CurrentIO().MousePos())
	if u.dragging.kind != noDrag {
		active = u.dragging.handle
		isActive = u.dragging.becomes == handleDrag
	}
	for _, h := range handles {
		at, shown := u.handlePlace(p, h)
		if !shown {
			continue
		}
		lit := isActive && h == active
		if lit {
			u.chip(at.Add(vec(0, -u.px(14))), vec(0.5, 1), inkText, u.handleText(h), 0)
		}
		u.knob(at, either[float32](lit, 8, 6), axisInk(h.axis, false))
	}
}

// handleText gives a face's coordinate. A turned box's faces have none, so there it gives the box's size.
func (u *UI) handleText(h handle) string {
	crop := u.layer().Filter.Crop
	if crop.Rotation != [3]float64{} {
		return u.coordinate(crop.Max[h.axis]-crop.Min[h.axis]) + " across"
	}
	return axisNames[h.axis] + " " + u.coordinate(*face(&crop, h))
}
