// Package raster makes depth images and pictures from stored samples.
package raster

import (
	"image"
	"math"

	"github.com/pointglass/pointglass/format"
	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/format/internal/table"
)

// Depth reads samples that lie stride bytes apart. Integers stay integers if
// all fit 16 bits; a negative one is a hole.
func Depth(width, height int, t table.Type, data []byte, stride int) (*format.Depth, error) {
	if err := limit.Grid(int64(width), int64(height), 4); err != nil {
		return nil, err
	}
	d := &format.Depth{Width: width, Height: height}
	row := make([]float64, width)
	if t.Kind != table.Float {
		d.Uint16 = make([]uint16, width*height)
		top := 0.0
		for y := range height {
			t.Decode(row, data[y*width*stride:], stride)
			for x, v := range row {
				if v > 0 {
					d.Uint16[y*width+x], top = uint16(int64(v)), max(top, v)
				}
			}
		}
		if top <= math.MaxUint16 {
			return d, nil
		}
	}
	d.Uint16, d.Float32 = nil, make([]float32, width*height)
	for y := range height {
		t.Decode(row, data[y*width*stride:], stride)
		for x, v := range row {
			d.Float32[y*width+x] = float32(v)
		}
	}
	return d, nil
}

// Picture reads 8-bit grey, or red, green and blue followed by other channels.
func Picture(width, height, channels int, data []byte) (image.Image, error) {
	if err := limit.Grid(int64(width), int64(height), 4); err != nil {
		return nil, err
	}
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	step := min(channels/3, 1)
	for i := range width * height {
		src := data[i*channels:]
		copy(picture.Pix[4*i:], []uint8{src[0], src[step], src[2*step], 255})
	}
	return picture, nil
}

// UnitsPerMeter interprets a stored depth scale by its size, because tools use
// one name for three things: units a metre (Open3D's 1000), metres a unit
// (RealSense's 0.001) and millimetres a unit (BOP's 1 and 0.1).
func UnitsPerMeter(scale float64) float64 {
	switch {
	case !(scale > 1e-9 && scale < 1e9):
		return 0
	case scale >= 100:
		return scale
	case scale <= 0.01:
		// RealSense's scale has been through a float32.
		return math.Round(100/scale) / 100
	}
	return 1000 / scale
}
