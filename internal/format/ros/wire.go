package ros

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/pointglass/pointglass/internal/format/fault"
)

// encapsulation is the length of the prefix that gives CDR's byte order.
// Alignment counts from its end.
const encapsulation = 4

// decoder takes fields from a message. After an error it gives zeros.
type decoder struct {
	data  []byte
	at    int
	order binary.ByteOrder
	cdr   bool
	what  string
	err   error
}

func newDecoder(encoding Encoding, data []byte, what string) *decoder {
	d := &decoder{data: data, order: binary.LittleEndian, cdr: encoding == CDR, what: what}
	switch encoding {
	case ROS1:
	case CDR:
		switch prefix := d.take("CDR prefix", encapsulation); {
		case d.err != nil:
		case prefix[0] != 0 || prefix[1] > 1:
			d.err = fault.Unsupported("the %s starts with %x, and only plain CDR (0000 or 0001) is read", what, prefix[:2])
		case prefix[1] == 0:
			d.order = binary.BigEndian
		}
	default:
		d.err = fault.Unsupported("the %s is encoded as %.40q, and only cdr and ros1 are read", what, encoding)
	}
	return d
}

func (d *decoder) take(field string, n uint64) []byte {
	if d.err == nil && n > uint64(len(d.data)-d.at) {
		d.err = fault.Broken("the %s ends after %d bytes, but its %s needs %d from byte %d", d.what, len(d.data), field, n, d.at)
	}
	if d.err != nil {
		return nil
	}
	d.at += int(n)
	return d.data[d.at-int(n) : d.at : d.at]
}

func (d *decoder) aligned(field string, size int) []byte {
	if d.cdr {
		d.take(field, uint64((encapsulation-d.at)&(size-1)))
	}
	if b := d.take(field, uint64(size)); b != nil {
		return b
	}
	return make([]byte, size)
}

func (d *decoder) u8(field string) uint8     { return d.aligned(field, 1)[0] }
func (d *decoder) u32(field string) uint32   { return d.order.Uint32(d.aligned(field, 4)) }
func (d *decoder) bytes(field string) []byte { return d.take(field, uint64(d.u32(field))) }

func (d *decoder) text(field string) string {
	s := string(d.bytes(field))
	if d.cdr {
		return strings.TrimSuffix(s, "\x00")
	}
	return s
}

// count reads the length of a sequence, which must not exceed limit.
func (d *decoder) count(field string, limit uint32) int {
	n := d.u32(field)
	if n > limit {
		d.err = fault.Broken("the %s claims %d %s, and the limit is %d", d.what, n, field, limit)
		return 0
	}
	return int(n)
}

func (d *decoder) floats(field string, dst []float64) {
	for i := range dst {
		dst[i] = math.Float64frombits(d.order.Uint64(d.aligned(field, 8)))
	}
}

// encoder appends little-endian CDR.
type encoder struct {
	out  []byte
	base int
}

func newEncoder(dst []byte) *encoder {
	return &encoder{append(dst, 0, 1, 0, 0), len(dst) + encapsulation}
}

func (e *encoder) align(size int) {
	e.out = append(e.out, make([]byte, (e.base-len(e.out))&(size-1))...)
}

func (e *encoder) flag(v bool) {
	if e.out = append(e.out, 0); v {
		e.out[len(e.out)-1] = 1
	}
}

func (e *encoder) u32(v uint32) {
	e.align(4)
	e.out = binary.LittleEndian.AppendUint32(e.out, v)
}

func (e *encoder) bytes(v []byte) {
	e.u32(uint32(len(v)))
	e.out = append(e.out, v...)
}

func (e *encoder) text(v string) { e.bytes(append([]byte(v), 0)) }

func (e *encoder) floats(values []float64) {
	for _, v := range values {
		e.align(8)
		e.out = binary.LittleEndian.AppendUint64(e.out, math.Float64bits(v))
	}
}
