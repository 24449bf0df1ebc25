package ui

import (
	"image"
	"math"

	"github.com/AllenDang/cimgui-go/imgui"
)

func vec(x, y float32) imgui.Vec2 { return imgui.Vec2{X: x, Y: y} }
func floor(v float32) float32     { return float32(math.Floor(float64(v))) }
func length(v imgui.Vec2) float32 { return float32(math.Hypot(float64(v.X), float64(v.Y))) }

func clamp[T int | float32 | float64](v, low, high T) T { return min(max(v, low), high) }

// box is a rectangle on the screen.
type box struct{ min, max imgui.Vec2 }

func boxAt(corner, size imgui.Vec2) box { return box{corner, corner.Add(size)} }
func itemBox() box                      { return box{imgui.ItemRectMin(), imgui.ItemRectMax()} }

func (b box) size() imgui.Vec2   { return b.max.Sub(b.min) }
func (b box) centre() imgui.Vec2 { return b.min.Add(b.max).Mul(0.5) }
func (b box) inset(by float32) box {
	return box{b.min.Add(vec(by, by)), b.max.Sub(vec(by, by))}
}

func (b box) contains(at imgui.Vec2) bool {
	return at.X >= b.min.X && at.Y >= b.min.Y && at.X < b.max.X && at.Y < b.max.Y
}

func pointOf(v imgui.Vec2) image.Point { return image.Pt(int(floor(v.X)), int(floor(v.Y))) }
func (b box) rect() image.Rectangle    { return image.Rectangle{pointOf(b.min), pointOf(b.max)} }
