package depthimage

import (
	"encoding/binary"
	"errors"
	"image"
	"image/png"
	"io"

	"github.com/pointglass/pointglass/format"
)

// EncodePNG writes depth, which must hold Uint16 values, as 16-bit grey.
func EncodePNG(w io.Writer, depth *format.Depth) error {
	if depth.Width <= 0 || depth.Height <= 0 || len(depth.Uint16) != depth.Width*depth.Height {
		return errors.New("a depth PNG needs one 16-bit value a pixel")
	}
	m := image.NewGray16(image.Rect(0, 0, depth.Width, depth.Height))
	for i, v := range depth.Uint16 {
		binary.BigEndian.PutUint16(m.Pix[2*i:], v)
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, m)
}
