package capture

import (
	"slices"

	"github.com/pointglass/pointglass/gpu"
)

// PointCloud is a set of points on a device, with what else is known of each.
// It is organized if its extent is a grid. An invalid point keeps its cell.
type PointCloud struct{ arrays Arrays }

// NewPointCloud makes a cloud with references of its own; the caller still
// releases the arrays. The streams that they are ordered on must outlive the cloud.
func NewPointCloud(a Arrays) (*PointCloud, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	a, err := a.clone()
	if err != nil {
		return nil, err
	}
	return &PointCloud{a}, nil
}

// Arrays returns the cloud's own arrays, without ordering any stream. They are
// valid until the cloud's release: acquire them, and do not release them.
func (c *PointCloud) Arrays() Arrays {
	a := c.arrays
	a.Scalars = slices.Clone(a.Scalars)
	return a
}

// Device returns the device that holds the cloud.
func (c *PointCloud) Device() *gpu.ComputeDevice { return c.arrays.Points.Device() }

// Extent returns the grid, or the length of an unorganized cloud.
func (c *PointCloud) Extent() gpu.Extent { return c.arrays.Points.Extent() }

// Unit returns the unit of the coordinates.
func (c *PointCloud) Unit() Unit { return c.arrays.Unit }

// Origin returns what must be added to a point to give source coordinates.
func (c *PointCloud) Origin() [3]float64 { return c.arrays.Origin }

// Clone returns another reference to the cloud. No data is copied.
func (c *PointCloud) Clone() (*PointCloud, error) {
	if c == nil {
		return nil, errNoCloud
	}
	return NewPointCloud(c.arrays)
}

// Release gives the cloud's arrays up. It does not block, and is safe twice and on nil.
func (c *PointCloud) Release() {
	if c != nil {
		c.arrays.release()
	}
}
