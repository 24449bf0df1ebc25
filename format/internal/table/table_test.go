package table

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"testing"

	"github.com/pointglass/pointglass/format"
	"github.com/pointglass/pointglass/format/internal/lines"
)

const rows = 100_000

// doubles returns a table of x, y, z, red, green and blue.
func doubles(row func(i int) [6]float64) *Table {
	var data []byte
	for i := range rows {
		for _, v := range row(i) {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
	}
	records := Records{Data: lines.Of(data), Stride: 48}
	for i, name := range []string{"x", "y", "z", "red", "green", "blue"} {
		records.Fields = append(records.Fields, Field{Column{name, Float64}, 8 * i})
	}
	return Binary(rows, records)
}

func decode(t *testing.T, table *Table) *format.Cloud {
	t.Helper()
	c, err := table.Cloud(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMillimetresSurviveFarFromZero(t *testing.T) {
	const north = 5_100_000.123
	for name, filler := range map[string]func(i int) float64{
		"all far":               func(i int) float64 { return north + float64(i)/1000 },
		"most missing as zeros": func(i int) float64 { return north * float64(i%10/9) },
		"sampled rows invalid":  func(int) float64 { return math.NaN() },
		"a few strays":          func(i int) float64 { return north - 1e9*float64(i%100/99) },
	} {
		c := decode(t, doubles(func(i int) [6]float64 {
			if i == 1 {
				return [6]float64{0, north}
			}
			return [6]float64{0, filler(i)}
		}))
		if got := float64(c.XYZ[4]) + c.Origin[1]; math.Abs(got-north) > 1e-4 {
			t.Errorf("%s: got %.4f", name, got)
		}
	}
}

func TestCameraMillimetresKeepNoOrigin(t *testing.T) {
	c := decode(t, doubles(func(i int) [6]float64 { return [6]float64{float64(i) - rows/2, 300, 5000} }))
	if c.Origin != [3]float64{} {
		t.Errorf("the origin is %v", c.Origin)
	}
}

func TestOneBrightRowSetsTheColourRange(t *testing.T) {
	for _, c := range []struct {
		usual, bright float64
		want          uint8
	}{{1, 1, 255}, {1, 200, 1}, {257, 65535, 1}, {100, 65535, 0}} {
		cloud := decode(t, doubles(func(i int) [6]float64 {
			if i == 1 {
				return [6]float64{1, 1, 1, c.bright}
			}
			return [6]float64{1, 1, 1, c.usual}
		}))
		if cloud.RGBA[0] != c.want {
			t.Errorf("%+v: got %d", c, cloud.RGBA[0])
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	table := doubles(func(int) [6]float64 { return [6]float64{1, 2, 3} })
	var left int64
	if _, err := table.Cloud(t.Context(), func(done, total int64) { left = total - done }); err != nil || left != 0 {
		t.Errorf("%d parts are left: %v", left, err)
	}
	table.parts *= 100
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table.Cloud(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint64]float64{0x3c00: 1, 0xc100: -2.5, 0x7bff: 65504, 1: 0x1p-24, 0x7c00: math.Inf(1)} {
		if got := half(bits); got != want {
			t.Errorf("%#x gives %v, want %v", bits, got, want)
		}
	}
}
