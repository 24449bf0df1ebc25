package ui

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/AllenDang/cimgui-go/imgui"
)

// dragged is where ImGui reads and writes a number. It takes the address as an
// integer, so the variable must be one that cannot move.
var dragged float64

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// number edits a float64, which coordinates far from zero need, by dragging or
// typing. Dragging across the panel covers span.
func number(id string, value *float64, span float64, unit string) bool {
	format := fmt.Sprintf("%%.%df", decimals(span, 4, 9))
	if unit != "" {
		format += " " + unit
	}
	dragged = *value
	changed := imgui.DragScalarV(id, imgui.DataTypeDouble, uintptr(unsafe.Pointer(&dragged)), float32(span/panelWidth), 0, 0, format, 0)
	if changed = changed && isFinite(dragged); changed {
		*value = dragged
	}
	return changed
}

// limits edits a lower and an upper number on one row, and keeps them in order.
func (u *UI) limits(id string, low, high *float64, span float64, unit string) (changed bool) {
	width := u.share(2)
	imgui.PushIDStr(id)
	defer imgui.PopID()
	imgui.SetNextItemWidth(width)
	if number("##low", low, span, unit) {
		*low, changed = min(*low, *high), true
	}
	u.tip(numberTip)
	u.beside()
	imgui.SetNextItemWidth(width)
	if number("##high", high, span, unit) {
		*high, changed = max(*low, *high), true
	}
	u.tip(numberTip)
	return changed
}

const numberTip = "Drag, or double-click to type."
