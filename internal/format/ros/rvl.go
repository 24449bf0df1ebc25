package ros

import (
	"encoding/binary"

	"github.com/pointglass/pointglass/internal/format/fault"
)

// decodeRVL gives a big-endian mono16 image. RVL (Wilson, 2017) alternates runs
// of zeros with runs of zigzag differences between the other pixels. ROS puts the
// width and the height before it.
func (m CompressedImage) decodeRVL(data []byte) (Image, error) {
	if len(data) < 8 {
		return Image{}, fault.Broken("the RVL image ends within its size")
	}
	width, height := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:])
	if err := checkPixels(uint64(width), uint64(height)); err != nil {
		return Image{}, err
	}
	in := nibbles{rest: data[8:]}
	var pixels []byte
	var value uint16
	for left := uint64(width) * uint64(height); left > 0; {
		zeros, others := in.number(), in.number()
		if in.broken || zeros+others > left {
			in.broken = true
			break
		}
		left -= zeros + others
		pixels = append(pixels, make([]byte, 2*zeros)...)
		for ; others > 0 && !in.broken; others-- {
			zigzag := in.number()
			value += uint16(zigzag>>1 ^ -(zigzag & 1))
			pixels = binary.BigEndian.AppendUint16(pixels, value)
		}
	}
	if in.broken {
		return Image{}, fault.Broken("the %d x %d RVL image is damaged after pixel %d", width, height, len(pixels)/2)
	}
	return Image{m.Header, height, width, "mono16", true, 2 * width, pixels}, nil
}

// nibbles reads little-endian words from their top four bits down.
type nibbles struct {
	rest   []byte
	word   uint32
	left   int
	broken bool
}

// number reads three bits a nibble, lowest first, while the fourth bit is set.
func (n *nibbles) number() uint64 {
	var value uint64
	for shift := 0; shift < 32; shift += 3 {
		if n.left == 0 {
			if len(n.rest) < 4 {
				break
			}
			n.word, n.rest, n.left = binary.LittleEndian.Uint32(n.rest), n.rest[4:], 8
		}
		n.left--
		nibble := n.word >> (4 * n.left)
		if value |= uint64(nibble&7) << shift; nibble&8 == 0 {
			return value
		}
	}
	n.broken = true
	return 0
}
