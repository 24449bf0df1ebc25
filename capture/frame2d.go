package capture

import (
	"cmp"
	"errors"
	"image"

	"github.com/pointglass/pointglass/gpu"
)

// Frame2D is a colour image on a device.
type Frame2D struct{ colors Colors }

// NewFrame2D makes an image with a reference of its own; the caller still
// releases the array, which must be a grid.
func NewFrame2D(c Colors) (*Frame2D, error) {
	if !c.present() || !c.array().Extent().Organized() {
		return nil, errors.New("a 2D frame needs a grid of colours")
	}
	err := cmp.Or(c.check(), checkSize(c.array().Extent()))
	if err != nil {
		return nil, err
	}
	if c = c.clone(&err); err != nil {
		return nil, err
	}
	return &Frame2D{c}, nil
}

// Colors returns the image's own array, on the terms of [PointCloud.Arrays].
func (f *Frame2D) Colors() Colors {
	if f == nil {
		return Colors{}
	}
	return f.colors
}

// Device returns the device that holds the image.
func (f *Frame2D) Device() *gpu.ComputeDevice { return f.colors.array().Device() }

// Extent returns the image's size.
func (f *Frame2D) Extent() gpu.Extent { return f.colors.array().Extent() }

// Clone returns another reference to the image. No data is copied.
func (f *Frame2D) Clone() (*Frame2D, error) { return NewFrame2D(f.Colors()) }

// Release gives the image's array up. It does not block, and is safe twice and on nil.
func (f *Frame2D) Release() {
	f.Colors().SRGB.Release()
	f.Colors().Linear.Release()
}

// Image returns the image as an sRGB *image.NRGBA. It blocks.
func (f *Frame2D) Image() (image.Image, error) { return f.Colors().image() }

// DeviceImage returns an image in format F, ordered on s.
func DeviceImage[F gpu.Color](f *Frame2D, s gpu.StreamOrQueue) (*gpu.DeviceArray[F], error) {
	return deviceColors[F](f.Colors(), s)
}

// FillImage enqueues on s the writing of an image to dst, which must have its extent.
func FillImage[F gpu.Color](f *Frame2D, dst gpu.DeviceArrayView[F], s gpu.StreamOrQueue) error {
	return fillColors(f.Colors(), dst, s)
}

// CopyImage returns an image's pixels in host memory, row by row. It blocks.
func CopyImage[F gpu.Color](f *Frame2D) ([]F, error) { return copyColors[F](f.Colors()) }
