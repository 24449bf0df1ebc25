// Package tiff reads the samples of a TIFF image whatever their type, which
// golang.org/x/image/tiff does only for unsigned integers up to 16 bits.
package tiff

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/tiff/lzw"

	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/format/internal/table"
	"github.com/pointglass/pointglass/internal/format/fault"
)

// ErrPicture says that the image has a palette, packed bits or another colour
// space than grey or RGB, and so needs a general decoder.
var ErrPicture = errors.New("the TIFF is not plain grey or RGB")

// Image is a file's first image. Its samples are interleaved and little-endian.
type Image struct {
	Width, Height, Channels int
	Type                    table.Type
	Samples                 []byte
}

// ratios is the most that each kind of compression expands.
var ratios = map[int64]int64{1: 1, 5: 4096, 8: limit.DeflateRatio, 32946: limit.DeflateRatio, 32773: 128, 50000: 1 << 16}

// Decode reads strips or tiles, of interleaved or separate channels.
func Decode(ctx context.Context, r *io.SectionReader) (*Image, error) {
	d, err := readDirectory(r)
	if err != nil {
		return nil, err
	}
	width, height, channels, bits := d.get(tagWidth, 0), d.get(tagHeight, 0), d.get(tagChannels, 1), d.get(tagBits, 1)
	kinds := map[int64]table.Kind{1: table.Unsigned, 2: table.Signed, 3: table.Float, 4: table.Unsigned}
	t := table.Type{Kind: kinds[d.get(tagSampleFormat, 1)], Size: int(bits / 8)}
	compression, photometric := d.get(tagCompression, 1), d.get(tagPhotometric, 1)
	switch {
	case bits < 8 || bits == 8 && photometric != 1 && photometric != 2:
		return nil, ErrPicture
	case bits%8 != 0 || !t.Valid() || channels < 1 || channels > 4:
		return nil, fault.Unsupported("%d channels of %d bits in sample format %d are not read", channels, bits, d.get(tagSampleFormat, 1))
	case ratios[compression] == 0:
		return nil, fault.Unsupported("TIFF compression %d is not read; save the image uncompressed, or with LZW, Deflate, PackBits or Zstandard", compression)
	}
	if err := limit.Grid(width, height, channels*int64(t.Size)); err != nil {
		return nil, err
	}
	size := width * height * channels * int64(t.Size)
	if size > r.Size()*ratios[compression] {
		return nil, fault.Broken("the file is too short for %dx%d pixels", width, height)
	}
	m := &Image{Width: int(width), Height: int(height), Channels: int(channels), Type: t, Samples: make([]byte, size)}
	return m, m.readBlocks(ctx, r, d)
}

func (m *Image) readBlocks(ctx context.Context, r *io.SectionReader, d *directory) error {
	width, height := m.Width, int(min(d.get(tagStripRows, 1<<32), int64(m.Height)))
	offsets, sizes := d.tags[tagStripOffsets], d.tags[tagStripSizes]
	if d.tags[tagTileOffsets] != nil {
		width, height = int(d.get(tagTileWidth, 0)), int(d.get(tagTileHeight, 0))
		offsets, sizes = d.tags[tagTileOffsets], d.tags[tagTileSizes]
	}
	planes, channels := 1, m.Channels
	if d.get(tagPlanar, 1) == 2 {
		planes, channels = m.Channels, 1
	}
	pixel, compression := channels*m.Type.Size, d.get(tagCompression, 1)
	if err := limit.Grid(int64(width), int64(height), int64(pixel)); err != nil {
		return err
	}
	across, down := (m.Width+width-1)/width, (m.Height+height-1)/height
	blocks := planes * across * down
	if min(len(offsets), len(sizes)) < blocks {
		return fault.Broken("the image needs %d strips or tiles, but the file lists %d", blocks, min(len(offsets), len(sizes)))
	}
	var block []byte
	for i := range blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		plane, left, top := i/(across*down), i%across*width, i/across%down*height
		packed, err := readBytes(r, offsets[i], sizes[i])
		if err != nil {
			return err
		}
		rows := min(height, m.Height-top)
		size := rows * width * pixel
		if int64(size) > sizes[i]*ratios[compression] {
			return fault.Broken("strip or tile %d is too short for its pixels", i)
		}
		block = slices.Grow(block[:0], size)[:size]
		if err := decompress(block, packed, compression); err != nil {
			return fault.Broken("strip or tile %d is damaged: %w", i, err)
		}
		for y := range rows {
			row := block[y*width*pixel:][:width*pixel]
			if err := restore(row, d, channels, m.Type.Size); err != nil {
				return err
			}
			dst := m.Samples[((top+y)*m.Width+left)*planes*pixel+plane*pixel:]
			row = row[:min(width, m.Width-left)*pixel]
			if planes == 1 {
				copy(dst, row)
				continue
			}
			for x := 0; x < len(row); x += pixel {
				copy(dst[x*planes:], row[x:x+pixel])
			}
		}
	}
	return nil
}

func decompress(dst, src []byte, compression int64) (err error) {
	var in io.Reader = bytes.NewReader(src)
	switch compression {
	case 5:
		in = lzw.NewReader(in, lzw.MSB, 8)
	case 8, 32946:
		in, err = zlib.NewReader(in)
	case 32773:
		in = bytes.NewReader(unpackBits(src, len(dst)))
	case 50000:
		var z *zstd.Decoder
		if z, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err == nil {
			defer z.Close()
			in = z
		}
	}
	if err == nil {
		_, err = io.ReadFull(in, dst)
	}
	if err == nil && (compression == 8 || compression == 32946) {
		// Reading on compares the checksum, unless the strip has spare rows.
		if _, err = in.Read(make([]byte, 1)); !errors.Is(err, zlib.ErrChecksum) {
			err = nil
		}
	}
	return err
}

func unpackBits(src []byte, size int) []byte {
	dst := make([]byte, 0, size+128)
	for len(src) >= 2 && len(dst) < size {
		switch n := int(int8(src[0])); {
		case n >= 0:
			end := min(n+2, len(src))
			dst, src = append(dst, src[1:end]...), src[end:]
		case n == -128:
			src = src[1:]
		default:
			dst, src = append(dst, bytes.Repeat(src[1:2], 1-n)...), src[2:]
		}
	}
	return dst
}

// restore undoes the predictor of one row and makes its samples little-endian.
func restore(row []byte, d *directory, channels, size int) error {
	predictor := d.get(tagPredictor, 1)
	if c := d.get(tagCompression, 1); c == 1 || c == 32773 {
		predictor = 1
	}
	if d.bigEndian && predictor != 3 {
		for sample := range slices.Chunk(row, size) {
			slices.Reverse(sample)
		}
	}
	switch predictor {
	case 1:
	case 2:
		for i := channels * size; i < len(row); i += size {
			for b, sum := i, 0; b < i+size; b++ {
				sum = sum>>8 + int(row[b]) + int(row[b-channels*size])
				row[b] = byte(sum)
			}
		}
	case 3:
		// The row holds all most significant bytes first, as differences.
		for i := channels; i < len(row); i++ {
			row[i] += row[i-channels]
		}
		planes, n := slices.Clone(row), len(row)/size
		for i := range row {
			row[i] = planes[(size-1-i%size)*n+i/size]
		}
	default:
		return fault.Unsupported("TIFF predictor %d is not read", predictor)
	}
	return nil
}
