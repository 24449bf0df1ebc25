package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Axis is the direction that points up: "x", "y" or "z", or one with a minus
// before it. Empty means "-y".
type Axis string

// Axes lists them.
func Axes() []Axis { return []Axis{"-y", "z", "y", "-z", "x", "-x"} }

// Camera orbits a target. Its lengths are the source's.
type Camera struct {
	Target   [3]float64 `json:"target"`
	Distance float64    `json:"distance"`
	// Yaw turns about the up axis and Pitch looks down from above, in degrees.
	// At zero the camera looks along z when -y is up, as a sensor does.
	Yaw   float64 `json:"yaw"`
	Pitch float64 `json:"pitch"`
	Up    Axis    `json:"up"`
	// FieldOfView is vertical, in degrees. An orthographic picture is as large
	// as the perspective one is at the target.
	FieldOfView  float64 `json:"field_of_view"`
	Orthographic bool    `json:"orthographic"`
}

// level returns up, and forward at a yaw and pitch of zero.
func (a Axis) level() (up, forward mgl64.Vec3) {
	switch a {
	case "y":
		return mgl64.Vec3{0, 1, 0}, mgl64.Vec3{0, 0, -1}
	case "z":
		return mgl64.Vec3{0, 0, 1}, mgl64.Vec3{0, 1, 0}
	case "-z":
		return mgl64.Vec3{0, 0, -1}, mgl64.Vec3{0, -1, 0}
	case "x":
		return mgl64.Vec3{1, 0, 0}, mgl64.Vec3{0, 0, 1}
	case "-x":
		return mgl64.Vec3{-1, 0, 0}, mgl64.Vec3{0, 0, 1}
	}
	return mgl64.Vec3{0, -1, 0}, mgl64.Vec3{0, 0, 1}
}

// Basis returns the picture's axes in source coordinates.
func (c Camera) Basis() (right, down, forward [3]float64) {
	up, ahead := c.Up.level()
	sinYaw, cosYaw := math.Sincos(mgl64.DegToRad(c.Yaw))
	sinPitch, cosPitch := math.Sincos(mgl64.DegToRad(c.Pitch))
	ahead = ahead.Mul(cosYaw).Add(ahead.Cross(up).Mul(sinYaw))
	f, r := ahead.Mul(cosPitch).Sub(up.Mul(sinPitch)), ahead.Cross(up)
	return r, f.Cross(r), f
}

func (c Camera) slope() float64 { return math.Tan(mgl64.DegToRad(c.FieldOfView) / 2) }

// PixelSize returns the length of a pixel at the target, in a picture of that height.
func (c Camera) PixelSize(height float64) float64 { return 2 * c.Distance * c.slope() / height }

// local returns a point relative to the target, along the picture's axes.
func (c Camera) local(point [3]float64) mgl64.Vec3 {
	right, down, forward := c.Basis()
	v := mgl64.Vec3(point).Sub(c.Target)
	return mgl64.Vec3{v.Dot(right), v.Dot(down), v.Dot(forward)}
}

func (c *Camera) move(by mgl64.Vec3) {
	right, down, forward := c.Basis()
	c.Target = mgl64.Vec3(c.Target).Add(mgl64.Mat3FromCols(right, down, forward).Mul3x1(by))
}

// Project returns where a point lands, in pixels from the picture's top left
// corner. inFront is false for a point behind the eye.
func (c Camera) Project(point [3]float64, width, height float64) (x, y float64, inFront bool) {
	v, scale := c.local(point), 1/c.PixelSize(height)
	if !c.Orthographic {
		scale *= c.Distance / (v[2] + c.Distance)
	}
	return v[0]*scale + width/2, v[1]*scale + height/2, scale > 0 && !math.IsInf(scale, 0)
}

// Orbit turns the camera about its target, by degrees.
func (c *Camera) Orbit(yaw, pitch float64) {
	c.Yaw = math.Remainder(c.Yaw+yaw, 360)
	c.Pitch = mgl64.Clamp(c.Pitch+pitch, -90, 90)
}

// Pan moves what is at the target's depth by pixels.
func (c *Camera) Pan(dx, dy, height float64) { c.move(mgl64.Vec3{dx, dy, 0}.Mul(-c.PixelSize(height))) }

// Zoom magnifies by factor, about the pixel that is (dx, dy) from the picture's centre.
func (c *Camera) Zoom(factor, dx, dy, height float64) {
	// Beyond these, float32 has nothing more to show.
	nearest := max(1e-9, 1e-12*mgl64.Vec3(c.Target).Len())
	factor = c.Distance / mgl64.Clamp(c.Distance/factor, nearest, 1e15)
	c.move(mgl64.Vec3{dx, dy, 0}.Mul(c.PixelSize(height) * (1 - 1/factor)))
	c.Distance /= factor
}

// Focus moves the target along the line of sight to the depth of a point. The
// picture stays as it is; orbiting, panning and zooming then suit that depth.
func (c *Camera) Focus(point [3]float64) {
	ahead := c.local(point)[2]
	if !c.Orthographic {
		if c.Distance+ahead <= 0 {
			return
		}
		c.Distance += ahead
	}
	c.move(mgl64.Vec3{0, 0, ahead})
}

// Fit moves the camera, without turning it, until the points fill a picture
// whose width is aspect times its height.
func (c *Camera) Fit(points [][3]float64, aspect float64) {
	if len(points) == 0 {
		return
	}
	const margin = 1.06
	c.Target = points[0]
	slopes := [2]float64{c.slope() * aspect / margin, c.slope() / margin}
	// For each axis, the two sides of the view are pushed in until they touch a point.
	low, high := [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), math.Inf(-1)}
	nearest, farthest, depths := 0.0, 0.0, 0.0
	for _, point := range points {
		v := c.local(point)
		for k, slope := range slopes {
			if c.Orthographic {
				slope = 0
			}
			low[k], high[k] = min(low[k], v[k]+slope*v[2]), max(high[k], v[k]-slope*v[2])
		}
		nearest, farthest, depths = min(nearest, v[2]), max(farthest, v[2]), depths+v[2]
	}
	depth := depths / float64(len(points))
	c.Distance = max((high[0]-low[0])/(2*slopes[0]), (high[1]-low[1])/(2*slopes[1]))
	if !c.Orthographic {
		c.Distance = max(c.Distance+depth, depth-nearest+(farthest-nearest)/10)
	}
	if !(c.Distance > 0) {
		c.Distance = 1
	}
	c.move(mgl64.Vec3{(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, depth})
}
