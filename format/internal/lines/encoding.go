package lines

import (
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf8"

	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/internal/format/fault"
)

// UTF8 returns r without a byte-order mark. UTF-16, which is recognised
// without a mark too, is converted in memory.
func UTF8(r *io.SectionReader) (*io.SectionReader, error) {
	head, err := Head(r, 4)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return From(r, 3), nil
	case len(head) < 4:
		return r, nil
	case head[0] == 0xff && head[1] == 0xfe:
		return fromUTF16(From(r, 2), binary.LittleEndian)
	case head[0] == 0xfe && head[1] == 0xff:
		return fromUTF16(From(r, 2), binary.BigEndian)
	case head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
		return fromUTF16(r, binary.LittleEndian)
	case head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0:
		return fromUTF16(r, binary.BigEndian)
	}
	return r, nil
}

// fromUTF16 turns surrogates into U+FFFD, which can only affect a name.
func fromUTF16(r *io.SectionReader, order binary.ByteOrder) (*io.SectionReader, error) {
	if r.Size()/2 > limit.Bytes {
		return nil, fault.Unsupported("the UTF-16 text is over the limit of %d GiB; save it as UTF-8", limit.Bytes>>30)
	}
	text := make([]byte, 0, r.Size()/2)
	buffer := make([]byte, min(partBytes, r.Size()))
	for offset := int64(0); offset < r.Size(); offset += partBytes {
		data := buffer[:min(partBytes, r.Size()-offset)]
		if err := ReadAt(r, data, offset); err != nil {
			return nil, err
		}
		for ; len(data) >= 2; data = data[2:] {
			text = utf8.AppendRune(text, rune(order.Uint16(data)))
		}
	}
	return Of(text), nil
}

// withLineFeeds serves text whose lines end in a bare carriage return as if
// they ended in a line feed.
func withLineFeeds(text *io.SectionReader) (*io.SectionReader, error) {
	head, err := Head(text, 64<<10)
	if err != nil || !bareReturns(head) {
		return text, err
	}
	return io.NewSectionReader(returnsToFeeds{text}, 0, text.Size()), nil
}

func bareReturns(head []byte) bool {
	return bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n"))
}

type returnsToFeeds struct{ io.ReaderAt }

func (r returnsToFeeds) ReadAt(data []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(data, offset)
	for i, c := range data[:n] {
		if c == '\r' {
			data[i] = '\n'
		}
	}
	return n, err
}

// Header reads lines from the start of a file whose body may be binary.
type Header struct {
	// Number is that of the line last read, and Offset is where the next starts.
	Number int
	Offset int64

	rest        []byte
	partial     bool
	bareReturns bool
}

// NewHeader reads the start of r.
func NewHeader(r *io.SectionReader) (*Header, error) {
	head, err := Head(r, limit.Line)
	return &Header{rest: head, partial: int64(len(head)) < r.Size()}, err
}

// Next returns the next line, or false at the end of the file or the limit.
func (h *Header) Next() (string, bool) {
	end := bytes.IndexAny(h.rest, "\r\n")
	next := end + 1
	switch {
	case end < 0 && (h.partial || len(h.rest) == 0):
		return "", false
	case end < 0:
		end, next = len(h.rest), len(h.rest)
	case h.rest[end] == '\r' && !h.bareReturns:
		// The first line settles whether a line feed after a return belongs
		// to the header or to a binary body.
		after := bytes.TrimLeft(h.rest[end:], "\r")
		if len(after) > 0 && after[0] == '\n' {
			next = len(h.rest) - len(after) + 1
		} else if h.Number == 0 {
			h.bareReturns = true
		}
	}
	line := string(h.rest[:end])
	h.rest = h.rest[next:]
	h.Offset += int64(next)
	h.Number++
	return line, true
}
