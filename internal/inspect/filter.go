package inspect

import (
	"cmp"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/picture"
	"github.com/pointglass/pointglass/internal/sift"
)

// Filter is what the user has set to change a frame. Its zero value changes
// nothing, and a part that is switched off keeps its numbers.
type Filter struct {
	Transform Transform `json:"transform,omitzero"`
	ZRange    ZRange    `json:"z_range,omitzero"`
	Crop      Crop      `json:"crop,omitzero"`
	SNR       SNR       `json:"snr,omitzero"`
	// Downsample is 2, 3 or 4, or 0 or 1 for none. See [capture.PointCloud.Downsample].
	Downsample int `json:"downsample,omitzero"`
}

// Transform moves the cloud by a row-major affine matrix.
type Transform struct {
	On     bool        `json:"on"`
	Matrix [16]float64 `json:"matrix"`
}

// ZRange keeps the points whose z is from Min to Max.
type ZRange struct {
	On  bool    `json:"on"`
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Crop keeps the points in a box.
type Crop struct {
	On  bool       `json:"on"`
	Min [3]float64 `json:"min"`
	Max [3]float64 `json:"max"`
}

// SNR keeps the points whose ratio is at least Min, and all of a cloud without SNR.
type SNR struct {
	On  bool    `json:"on"`
	Min float64 `json:"min"`
}

// Active says whether any part is switched on.
func (f Filter) Active() bool {
	return f.Transform.On || f.ZRange.On || f.Crop.On || f.SNR.On || f.downsamples()
}

func (f Filter) downsamples() bool { return f.Downsample != 0 && f.Downsample != 1 }

// Apply enqueues the filter on s and returns a frame, which the caller releases.
// The transform comes first, so the limits are in its coordinates, and the
// downsampling last. An image that is the cloud's colours is downsampled with
// them; any other stays as it is.
func (f Filter) Apply(frame *capture.Frame, s gpu.StreamOrQueue) (*capture.Frame, error) {
	if frame.PointCloud() == nil || !f.Active() {
		return frame.Clone()
	}
	cloud, err := frame.PointCloud().Clone()
	step := func(on bool, change func(*capture.PointCloud) (*capture.PointCloud, error)) {
		if on && err == nil {
			defer cloud.Release()
			cloud, err = change(cloud)
		}
	}
	hasSNR := frame.PointCloud().Arrays().SNR != nil
	step(f.Transform.On, func(c *capture.PointCloud) (*capture.PointCloud, error) { return c.Transform(f.Transform.Matrix, s) })
	step(f.ZRange.On || f.Crop.On || f.SNR.On && hasSNR, func(c *capture.PointCloud) (*capture.PointCloud, error) { return f.sift(c, s) })
	step(f.downsamples(), func(c *capture.PointCloud) (*capture.PointCloud, error) { return c.Downsample(f.Downsample, s) })
	if err != nil {
		return nil, err
	}
	defer cloud.Release()
	return capture.NewFrame(cloud, picture.Own(frame), frame.Info())
}

func (f Filter) sift(c *capture.PointCloud, s gpu.StreamOrQueue) (*capture.PointCloud, error) {
	a, rules := c.Arrays(), sift.All()
	var err error
	if f.ZRange.On {
		err = rules.Narrow(2, f.ZRange.Min, f.ZRange.Max)
	}
	if f.Crop.On {
		for axis := range 3 {
			err = cmp.Or(err, rules.Narrow(axis, f.Crop.Min[axis], f.Crop.Max[axis]))
		}
	}
	if err != nil {
		return nil, err
	}
	if f.SNR.On {
		rules.SNR, rules.MinSNR = a.SNR, float32(f.SNR.Min)
	}
	if a.Points, err = rules.Apply(a.Points, a.Origin, s); err != nil {
		return nil, err
	}
	defer a.Points.Release()
	return capture.NewPointCloud(a)
}
