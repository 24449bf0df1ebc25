package ply

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/pointglass/pointglass/format/internal/limit"
	"github.com/pointglass/pointglass/format/internal/lines"
	"github.com/pointglass/pointglass/format/internal/table"
	"github.com/pointglass/pointglass/internal/format/fault"
)

type binaryBody struct {
	ctx    context.Context
	data   *io.SectionReader
	offset int64
	// exact says that the writer is known to add no padding.
	exact bool
}

// end allows only padding. Other spare bytes mean that the records are longer
// than declared, or that a transfer as text added returns, and all that was
// read is then garbage.
func (b *binaryBody) end() error {
	rest := lines.From(b.data, b.offset)
	spare, err := lines.Head(rest, 64<<10)
	if err == nil && len(spare) > 0 && (b.exact || len(bytes.Trim(spare, "\x00\r\n \x1a")) > 0) {
		return fault.Broken("the body has %d bytes more than the %d that the header declares, so the header is wrong or the file was altered", rest.Size(), b.offset)
	}
	return err
}

// layout returns the element's single values as if it had no lists.
func (e *element) layout() (records table.Records, hasLists bool) {
	for _, c := range e.columns() {
		records.Fields = append(records.Fields, table.Field{Column: c, Offset: records.Stride})
		records.Stride += c.Type.Size
	}
	return records, len(records.Fields) < len(e.properties)
}

func (b *binaryBody) skip(e *element) error {
	records, hasLists := e.layout()
	if hasLists {
		return b.walk(e, func(*property, []byte) {})
	}
	if held := (b.data.Size() - b.offset) / int64(records.Stride); held < e.count {
		return e.endsAfter(held)
	}
	b.offset += e.count * int64(records.Stride)
	return nil
}

func (b *binaryBody) table(e *element) (*table.Table, error) {
	records, hasLists := e.layout()
	records.Data, records.Offset = b.data, b.offset
	if err := b.skip(e); err != nil {
		return nil, err
	}
	if hasLists && e.count > 0 {
		if err := limit.Grid(e.count, 1, int64(records.Stride)); err != nil {
			return nil, err
		}
		packed := make([]byte, 0, e.count*int64(records.Stride))
		b.offset = records.Offset
		err := b.walk(e, func(p *property, data []byte) {
			if !p.isList() {
				packed = append(packed, data...)
			}
		})
		if err != nil {
			return nil, err
		}
		records.Data, records.Offset = bytes.NewReader(packed), 0
	}
	return table.Binary(int(e.count), records), nil
}

func (b *binaryBody) visit(e *element, record func(values, items []float64)) error {
	var values, items []float64
	return b.walk(e, func(p *property, data []byte) {
		for value := range slices.Chunk(data, p.Type.Size) {
			if p.isList() {
				items = append(items, p.Type.Value(value))
			} else {
				values = append(values, p.Type.Value(value))
			}
		}
		if p == &e.properties[len(e.properties)-1] {
			record(values, items)
			values, items = values[:0], items[:0]
		}
	})
}

// walk passes the bytes of each property of each record. Of a list that is
// longer than the buffer it passes only the start.
func (b *binaryBody) walk(e *element, visit func(p *property, data []byte)) error {
	const bufferSize = 64 << 10
	in := bufio.NewReaderSize(lines.From(b.data, b.offset), bufferSize)
	next := func(size int) ([]byte, error) {
		data, err := in.Peek(min(size, bufferSize))
		if err != nil {
			return nil, err
		}
		if size > bufferSize {
			data = slices.Clone(data)
		}
		b.offset += int64(size)
		_, err = in.Discard(size)
		return data, err
	}
	for record := range e.count {
		if record%65536 == 0 && b.ctx.Err() != nil {
			return b.ctx.Err()
		}
		for i := range e.properties {
			p, items := &e.properties[i], 1.0
			data, err := next(p.length.Size)
			if err == nil && p.isList() {
				if items = p.length.Value(data); !(items >= 0 && items <= 1<<32) {
					return fault.Broken("%s %d: the list %.40q has the length %v", e.name, record, p.Name, items)
				}
			}
			if err == nil {
				data, err = next(int(items) * p.Type.Size)
			}
			if errors.Is(err, io.EOF) {
				return e.endsAfter(record)
			} else if err != nil {
				return err
			}
			visit(p, data)
		}
	}
	return nil
}
