// Package limit holds the sizes beyond which the decoders refuse a file.
// docs/formats.md states them for users.
package limit

import "github.com/pointglass/pointglass/internal/format/fault"

const (
	// Points bounds the points of a cloud and the pixels of an image.
	Points = 500_000_000
	// Bytes bounds what one file may decode or decompress to.
	Bytes = 16 << 30
	// Columns bounds the values of one point.
	Columns = 4096
	// Line bounds a header, and a line of text.
	Line = 1 << 20
	// DeflateRatio is the most that deflate can expand its input.
	DeflateRatio = 1032
)

// Grid checks the size of an image, or of a cloud, whose cells each take
// cellBytes once decoded.
func Grid(width, height, cellBytes int64) error {
	switch {
	case width <= 0 || height <= 0:
		return fault.Broken("the header gives the empty size %dx%d", width, height)
	case width > Points/height && height == 1:
		return fault.Unsupported("%d points are over the limit of %d", width, Points)
	case width > Points/height:
		return fault.Unsupported("%dx%d is over the limit of %d points", width, height, Points)
	case cellBytes > Bytes/(width*height):
		return fault.Unsupported("%d points of %d bytes are over the limit of %d GiB", width*height, cellBytes, Bytes>>30)
	}
	return nil
}
