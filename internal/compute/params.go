package compute

import "github.com/pointglass/pointglass/gpu"

// None is the parameter block of a kernel that has no parameters.
type None struct{ _ uint32 }

// Flag is a bool as a kernel takes it.
func Flag(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// Vec mirrors Vec in vec.h.
type Vec [3]float32

// Offset returns a point in source coordinates as an offset from a cloud's origin.
func Offset(point, origin [3]float64) Vec {
	return Vec{float32(point[0] - origin[0]), float32(point[1] - origin[1]), float32(point[2] - origin[2])}
}

// Grid mirrors Grid in normals.h.
type Grid struct {
	Width, Height uint32
	Viewpoint     Vec
}

// GridOf describes a cloud to grid_normal.
func GridOf(e gpu.Extent, viewpoint, origin [3]float64) Grid {
	return Grid{uint32(e.Width()), uint32(e.Height()), Offset(viewpoint, origin)}
}
