package ros

import (
	"math"

	"github.com/pointglass/pointglass/format"
)

// Cloud unpacks the points on the host. ROS coordinates are in metres.
func (l *Layout) Cloud() *format.Cloud {
	count := l.Width * l.Height
	c := &format.Cloud{Width: l.Width, Height: l.Height, Origin: l.Origin, Unit: format.Meters, XYZ: make([]float32, 3*count)}
	nan := float32(math.NaN())
	for i := range count {
		p, valid := c.XYZ[3*i:3*i+3], true
		for axis, v := range l.Position {
			p[axis] = float32(l.at(i, v)*l.Scale - l.Origin[axis])
			valid = valid && finite(float64(p[axis]))
		}
		if !valid {
			p[0], p[1], p[2] = nan, nan, nan
		}
	}
	if l.Color != nil {
		c.RGBA = make([]uint8, 4*count)
		for i := range count {
			c.RGBA[4*i+3] = 255
			for j, v := range l.Color {
				c.RGBA[4*i+j] = toByte(l.at(i, v) * l.ColorScale)
			}
		}
	}
	c.Normals, c.SNR = l.floats(l.Normal...), l.floats(l.SNR...)
	for _, v := range l.Scalars {
		c.Scalars = append(c.Scalars, format.Scalar{Name: v.Name, Values: l.floats(v)})
	}
	return c
}

func (l *Layout) floats(values ...Value) []float32 {
	if len(values) == 0 {
		return nil
	}
	out := make([]float32, 0, l.Width*l.Height*len(values))
	for i := range l.Width * l.Height {
		for _, v := range values {
			out = append(out, float32(l.at(i, v)))
		}
	}
	return out
}

// toByte rounds and clamps; NaN gives zero.
func toByte(v float64) uint8 {
	if v > 0 {
		return uint8(min(v, 255) + 0.5)
	}
	return 0
}
