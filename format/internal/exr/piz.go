package exr

import "math/bits"

// expandPIZ undoes, in turn, a Huffman code, a wavelet transform of each
// channel, and a renumbering of the 16-bit words that occur.
func expandPIZ(dst, src []byte, b block) bool {
	if len(src) < 4 {
		return false
	}
	first, last := int(le.Uint16(src)), int(le.Uint16(src[2:]))
	bitmapSize := max(0, last-first+1)
	if last >= 8192 || len(src) < 8+bitmapSize {
		return false
	}
	// Zero always counts as occurring.
	occurring := make([]uint16, 1, 1<<16)
	for i, flags := range src[4 : 4+bitmapSize] {
		for ; flags != 0; flags &= flags - 1 {
			if word := uint16(8*(first+i) + bits.TrailingZeros8(flags)); word != 0 {
				occurring = append(occurring, word)
			}
		}
	}
	words := make([]uint16, len(dst)/2)
	if !decodeHuffman(words, src[8+bitmapSize:]) {
		return false
	}
	rowBytes, offset := len(dst)/b.height, 0
	for _, c := range b.channels {
		each := c.kind.Size / 2
		row := each * b.width
		for i := range each {
			undoWavelet(words[i:], b.width, b.height, each, row, len(occurring) <= 1<<14)
		}
		for i, word := range words[:row*b.height] {
			if int(word) >= len(occurring) {
				return false
			}
			le.PutUint16(dst[i/row*rowBytes+offset+i%row*2:], occurring[word])
		}
		words, offset = words[row*b.height:], offset+2*row
	}
	return true
}

// undoWavelet inverts a Haar transform, from the coarsest level to the finest.
// Values under 14 bits use signed arithmetic, and others wrap around.
func undoWavelet(words []uint16, width, height, xStride, yStride int, narrow bool) {
	pair := func(i, j int) {
		mean, difference := int(words[i]), int(words[j])
		if narrow {
			mean, difference = int(int16(mean)), int(int16(difference))
			a := mean + difference&1 + difference>>1
			words[i], words[j] = uint16(a), uint16(a-difference)
		} else {
			b := mean - difference>>1
			words[i], words[j] = uint16(difference+b-1<<15), uint16(b)
		}
	}
	for step := 1 << bits.Len(uint(min(width, height))) >> 2; step >= 1; step >>= 1 {
		right, below := step*xStride, step*yStride
		y := 0
		for ; y+2*step <= height; y += 2 * step {
			x := 0
			for ; x+2*step <= width; x += 2 * step {
				i := y*yStride + x*xStride
				pair(i, i+below)
				pair(i+right, i+right+below)
				pair(i, i+right)
				pair(i+below, i+right+below)
			}
			if i := y*yStride + x*xStride; width&step != 0 {
				pair(i, i+below)
			}
		}
		for x := 0; height&step != 0 && x+2*step <= width; x += 2 * step {
			pair(y*yStride+x*xStride, y*yStride+x*xStride+right)
		}
	}
}

// bitReader gives the most significant bit first, and zeros past the end.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) read(n int) (value uint64) {
	for range n {
		value <<= 1
		if r.at < 8*len(r.data) {
			value |= uint64(r.data[r.at>>3] >> (7 - r.at&7) & 1)
		}
		r.at++
	}
	return value
}

const longestCode = 58

// decodeHuffman reads a canonical code in which longer codes have smaller
// values. The last symbol repeats the word before it.
func decodeHuffman(dst []uint16, src []byte) bool {
	if len(src) < 20 || le.Uint32(src) > 1<<16 || le.Uint32(src[4:]) > 1<<16 {
		return false
	}
	repeat, codedBits := int32At(src, 1), int(le.Uint32(src[12:]))
	in := bitReader{data: src[20:]}
	var symbols [longestCode + 1][]int
	for symbol := int32At(src, 0); symbol <= repeat; symbol++ {
		// Lengths above the longest stand for runs of unused symbols.
		switch length := int(in.read(6)); {
		case length == 63:
			symbol += int(in.read(8)) + 5
		case length > longestCode:
			symbol += length - longestCode
		case length > 0:
			symbols[length] = append(symbols[length], symbol)
		}
	}
	var firstCode [longestCode + 1]uint64
	for length := longestCode; length > 1; length-- {
		firstCode[length-1] = (firstCode[length] + uint64(len(symbols[length]))) >> 1
	}
	in.at = (in.at + 7) &^ 7
	end := in.at + codedBits
	if end > 8*len(in.data) {
		return false
	}
	var code uint64
	n := 0
	for length := 1; in.at < end && length <= longestCode; length++ {
		code = code<<1 | in.read(1)
		index := code - firstCode[length]
		if index >= uint64(len(symbols[length])) {
			continue
		}
		word, count := uint16(symbols[length][index]), 1
		if symbols[length][index] == repeat {
			if n == 0 {
				return false
			}
			word, count = dst[n-1], int(in.read(8))
		}
		if n+count > len(dst) {
			return false
		}
		for range count {
			dst[n] = word
			n++
		}
		code, length = 0, 0
	}
	return n == len(dst)
}
