package exr

import (
	"bytes"
	"encoding/binary"

	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/format/internal/table"
	"github.com/pointglass/pointglass/internal/format/fault"
)

var le = binary.LittleEndian

type header struct {
	channels []channel
	// top is the number of the first row.
	top, width, height int
	compression        compression
	// A block is a tile, or some whole rows.
	tiled                   bool
	blockWidth, blockHeight int
	pixelBytes              int
	size                    int
}

type channel struct {
	name string
	kind table.Type
}

func int32At(data []byte, i int) int { return int(int32(le.Uint32(data[4*i:]))) }

func parseHeader(data []byte) (*header, error) {
	if len(data) < 8 {
		return nil, fault.Broken("the file ends within the EXR header")
	}
	const tiled, deep, multipart = 0x200, 0x800, 0x1000
	flags := le.Uint32(data[4:])
	if flags&(deep|multipart) != 0 {
		return nil, fault.Unsupported("deep and multi-part EXR files are not read; save a single scanline image")
	}
	attributes := map[string][]byte{}
	rest := data[8:]
	for len(rest) == 0 || rest[0] != 0 {
		var name []byte
		name, rest, _ = bytes.Cut(rest, []byte{0})
		_, rest, _ = bytes.Cut(rest, []byte{0})
		if len(rest) < 4 || int(le.Uint32(rest)) > len(rest)-4 {
			return nil, fault.Broken("the file ends within the EXR header, at the attribute %.40q", name)
		}
		end := 4 + int(le.Uint32(rest))
		attributes[string(name)], rest = rest[4:end], rest[end:]
	}
	h := &header{tiled: flags&tiled != 0, size: len(data) - len(rest) + 1}
	window, method, tiles := attributes["dataWindow"], attributes["compression"], attributes["tiles"]
	if len(window) != 16 || len(method) != 1 || h.tiled && len(tiles) != 9 {
		return nil, fault.Broken("the EXR header lacks its data window, compression or tile size")
	}
	if int(method[0]) >= len(compressions) {
		return nil, fault.Unsupported("EXR compression %d (B44, DWA or newer) is not read; save the image with ZIP or PIZ", method[0])
	}
	h.compression = compressions[method[0]]
	h.top, h.width, h.height = int32At(window, 1), int32At(window, 2)-int32At(window, 0)+1, int32At(window, 3)-int32At(window, 1)+1
	h.blockWidth, h.blockHeight = h.width, h.compression.rows
	if h.tiled {
		h.blockWidth, h.blockHeight = max(1, int32At(tiles, 0)), max(1, int32At(tiles, 1))
	}
	if err := h.parseChannels(attributes["channels"]); err != nil {
		return nil, err
	}
	return h, limit.Grid(int64(h.width), int64(h.height), int64(2*h.pixelBytes))
}

func (h *header) parseChannels(list []byte) error {
	kinds := []table.Type{{Kind: table.Unsigned, Size: 4}, {Kind: table.Float, Size: 2}, table.Float32}
	for len(list) > 0 && list[0] != 0 {
		name, rest, _ := bytes.Cut(list, []byte{0})
		if len(rest) < 16 || le.Uint32(rest) > 2 {
			return fault.Broken("the EXR channel %.40q is malformed", name)
		}
		if int32At(rest, 2) != 1 || int32At(rest, 3) != 1 {
			return fault.Unsupported("the EXR channel %.40q is subsampled, as in a colour picture", name)
		}
		kind := kinds[le.Uint32(rest)]
		h.channels, h.pixelBytes, list = append(h.channels, channel{string(name), kind}), h.pixelBytes+kind.Size, rest[16:]
	}
	if h.channels == nil {
		return fault.Broken("the EXR header lists no channels")
	}
	return nil
}
