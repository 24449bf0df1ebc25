package scene

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

const width, height = 800, 500

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// eachCamera gives cameras with every up axis and projection, near zero and far from it.
func eachCamera(t *testing.T, f func(t *testing.T, c Camera)) {
	for _, up := range Axes() {
		t.Run(string(up), func(t *testing.T) {
			for _, target := range [][3]float64{{1, -2, 3}, {500_000, 5_400_000, 300}} {
				for _, orthographic := range []bool{false, true} {
					f(t, Camera{Target: target, Distance: 20, Yaw: 33, Pitch: -21, Up: up, FieldOfView: 40, Orthographic: orthographic})
				}
			}
		})
	}
}

func TestTheUpAxisPointsUp(t *testing.T) {
	eachCamera(t, func(t *testing.T, c Camera) {
		right, down, forward := c.Basis()
		near(t, "the basis's handedness", mgl64.Vec3(right).Cross(down).Dot(forward), 1, 1e-12)
		above, step := c.Target, 1.0
		if c.Up[0] == '-' {
			step = -1
		}
		above[c.Up[len(c.Up)-1]-'x'] += step
		x, y, _ := c.Project(above, width, height)
		if near(t, "a vertical's x", x, width/2, 1e-6); y >= height/2 {
			t.Errorf("up is at row %v", y)
		}
	})
}

func TestALevelCameraIsASensor(t *testing.T) {
	c := Camera{Target: [3]float64{0, 0, 4}, Distance: 4, Up: "-y", FieldOfView: 90}
	x, y, inFront := c.Project([3]float64{1, 0.5, 2}, width, height)
	near(t, "x", x, 400+250*1.0/2, 1e-9)
	near(t, "y", y, 250+250*0.5/2, 1e-9)
	if _, _, behind := c.Project([3]float64{0, 0, -1}, width, height); !inFront || behind {
		t.Errorf("in front: %t for z = 2, and %t for z = -1", inFront, behind)
	}
}

func TestZoomKeepsThePointUnderTheCursor(t *testing.T) {
	eachCamera(t, func(t *testing.T, c Camera) {
		point := mgl64.Vec3(c.Target).Add(mgl64.Vec3{3, -2, 4})
		x, y, _ := c.Project(point, width, height)
		c.Focus(point)
		for _, factor := range []float64{1, 1.2, 50, 0.01} {
			pixel := c.PixelSize(height)
			c.Zoom(factor, x-width/2, y-height/2, height)
			nowX, nowY, _ := c.Project(point, width, height)
			near(t, "x", nowX, x, 1e-4)
			near(t, "y", nowY, y, 1e-4)
			near(t, "the magnification", pixel/c.PixelSize(height), factor, 1e-9)
		}
	})
}

func TestPanFollowsThePointer(t *testing.T) {
	eachCamera(t, func(t *testing.T, c Camera) {
		point := c.Target
		c.Pan(30, -12, height)
		x, y, _ := c.Project(point, width, height)
		near(t, "x", x, width/2+30, 1e-6)
		near(t, "y", y, height/2-12, 1e-6)
	})
}

func TestOrbitStopsAtThePoles(t *testing.T) {
	c := Camera{Yaw: 170, Pitch: 80}
	c.Orbit(20, 20)
	near(t, "the yaw", c.Yaw, -170, 1e-12)
	near(t, "the pitch", c.Pitch, 90, 0)
}

func TestFitFillsThePicture(t *testing.T) {
	eachCamera(t, func(t *testing.T, c Camera) {
		var points [][3]float64
		for _, offset := range []mgl64.Vec3{{90, 0, 0}, {-10, 40, 5}, {0, -30, 60}, {20, 20, -20}} {
			points = append(points, offset.Add(c.Target))
		}
		c.Fit(points, float64(width)/height)
		reach := 0.0
		for _, point := range points {
			x, y, inFront := c.Project(point, width, height)
			if reach = max(reach, math.Abs(2*x/width-1), math.Abs(2*y/height-1)); !inFront {
				t.Errorf("%v is behind the eye", point)
			}
		}
		near(t, "the farthest point's share of the way to the edge", reach, 0.95, 0.02)

		c.Fit(points[:1], 1)
		if c.Target != points[0] || !(c.Distance > 0) {
			t.Errorf("one point gives %+v", c)
		}
	})
}

func TestWindowPlacesAnImage(t *testing.T) {
	for w, want := range map[Window][3]float64{{}: {-30, 0, 0.2}, {Zoom: 4, X: 0.25, Y: -0.25}: {55, 12.5, 0.05}} {
		left, top, step := w.Place(100, 100, width, height)
		for k, got := range [...]float64{left, top, step} {
			near(t, [...]string{"left", "top", "step"}[k], got, want[k], 1e-12)
		}
	}
}
