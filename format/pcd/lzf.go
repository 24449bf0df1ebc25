package pcd

import (
	"context"
	"io"

	"github.com/pointglass/pointglass/format/internal/lines"
	"github.com/pointglass/pointglass/internal/format/fault"
)

const (
	// lzfRatio is the most that LZF expands: three bytes to 264.
	lzfRatio = 88
	// longestToken is a control byte and 32 literals.
	longestToken = 33
)

// decompress fills dst from the LZF stream src, which it reads in pieces so
// that the compressed and the plain data are never both in memory.
func decompress(ctx context.Context, dst []byte, src *io.SectionReader, progress func(done, total int64)) error {
	buffer := make([]byte, min(256<<10, src.Size()))
	written := 0
	for offset := int64(0); offset < src.Size(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		piece := buffer[:min(int64(len(buffer)), src.Size()-offset)]
		if err := lines.ReadAt(src, piece, offset); err != nil {
			return err
		}
		stop := len(piece)
		if offset+int64(len(piece)) < src.Size() {
			stop -= longestToken
		}
		var read int
		read, written = expand(dst, written, piece, stop)
		if offset += int64(read); read < stop {
			return fault.Broken("the compressed data is damaged at byte %d of %d", offset, src.Size())
		}
		if progress != nil {
			progress(offset, src.Size())
		}
	}
	if written != len(dst) {
		return fault.Broken("the compressed data ends after %d of %d bytes", written, len(dst))
	}
	return nil
}

// expand decodes the tokens that start before stop into dst from out. It
// returns early at a token that does not fit. Where there is room it copies a
// fixed amount, which beats a call, and lets later tokens overwrite the excess.
func expand(dst []byte, out int, src []byte, stop int) (read, written int) {
	in := 0
	for in < stop {
		control := int(src[in])
		if control < 32 {
			n := control + 1
			switch {
			case in+33 <= len(src) && out+32 <= len(dst):
				*(*[16]byte)(dst[out:]) = [16]byte(src[in+1:])
				*(*[16]byte)(dst[out+16:]) = [16]byte(src[in+17:])
			case in+1+n <= len(src) && out+n <= len(dst):
				copy(dst[out:], src[in+1:in+1+n])
			default:
				return in, out
			}
			in, out = in+1+n, out+n
			continue
		}
		n, next := control>>5+2, in+1
		if n == 9 && next < len(src) {
			n += int(src[next])
			next++
		}
		if next >= len(src) {
			return in, out
		}
		from := out - (control&31)<<8 - int(src[next]) - 1
		switch {
		case from < 0 || out+n > len(dst):
			return in, out
		case n <= 8 && from+n <= out && out+8 <= len(dst):
			*(*[8]byte)(dst[out:]) = [8]byte(dst[from:])
		default:
			// A match that overlaps its own output repeats.
			for done := 0; done < n; {
				done += copy(dst[out+done:out+n], dst[from:out+done])
			}
		}
		in, out = next+1, out+n
	}
	return in, out
}
