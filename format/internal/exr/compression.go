package exr

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/format/internal/table"
)

// block is the shape of what is compressed together. Expanded, it holds row
// after row, and within a row channel after channel.
type block struct {
	channels      []channel
	width, height int
}

type compression struct {
	rows int
	// ratio is the most that it expands.
	ratio  int64
	expand func(dst, src []byte, b block) (ok bool)
}

// compressions are NONE, RLE, ZIPS, ZIP, PIZ and PXR24, by their numbers.
var compressions = []compression{
	{1, 1, func([]byte, []byte, block) bool { return false }},
	{1, 64, expandRLE},
	{1, limit.DeflateRatio, expandZIP},
	{16, limit.DeflateRatio, expandZIP},
	{32, 512, expandPIZ},
	{16, 2 * limit.DeflateRatio, expandPXR24},
}

func expandRLE(dst, src []byte, _ block) bool {
	plain := make([]byte, 0, len(dst))
	for len(src) >= 2 && len(plain) < len(dst) {
		if n := int(int8(src[0])); n >= 0 {
			plain, src = append(plain, bytes.Repeat(src[1:2], n+1)...), src[2:]
		} else {
			end := min(1-n, len(src))
			plain, src = append(plain, src[1:end]...), src[end:]
		}
	}
	return len(plain) == len(dst) && interleave(dst, plain)
}

func expandZIP(dst, src []byte, _ block) bool {
	plain := make([]byte, len(dst))
	return inflate(plain, src) && interleave(dst, plain)
}

func inflate(dst, src []byte) bool {
	in, err := zlib.NewReader(bytes.NewReader(src))
	if err != nil {
		return false
	}
	if _, err := io.ReadFull(in, dst); err != nil {
		return false
	}
	// The end of the stream has the checksum.
	n, err := io.Copy(io.Discard, io.LimitReader(in, 1))
	return n == 0 && err == nil
}

// interleave sums the differences in src, whose first half is the even bytes.
func interleave(dst, src []byte) bool {
	half, value := (len(src)+1)/2, byte(128)
	for i, difference := range src {
		if value += difference - 128; i < half {
			dst[2*i] = value
		} else {
			dst[2*(i-half)+1] = value
		}
	}
	return true
}

// expandPXR24 reads differences that are split into planes of bytes, the most
// significant first. A float has lost its last byte.
func expandPXR24(dst, src []byte, b block) bool {
	stored := func(c channel) int {
		if c.kind == table.Float32 {
			return 3
		}
		return c.kind.Size
	}
	size := 0
	for _, c := range b.channels {
		size += stored(c) * b.width * b.height
	}
	plain := make([]byte, size)
	if !inflate(plain, src) {
		return false
	}
	for range b.height {
		for _, c := range b.channels {
			var value uint32
			for x := range b.width {
				for plane := range stored(c) {
					value += uint32(plain[plane*b.width+x]) << (8 * (c.kind.Size - 1 - plane))
				}
				for i := range c.kind.Size {
					dst[i] = byte(value >> (8 * i))
				}
				dst = dst[c.kind.Size:]
			}
			plain = plain[stored(c)*b.width:]
		}
	}
	return true
}
