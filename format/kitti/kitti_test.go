package kitti

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/pointglass/pointglass/format"
	ft "github.com/pointglass/pointglass/format/internal/formattest"
	"github.com/pointglass/pointglass/format/internal/lines"
)

func repeat[T any](values ...T) []T { return slices.Repeat(values, 20) }

func file(values any) []byte { return []byte(ft.Pack(binary.LittleEndian, values)) }

// Twenty points of either kind are also a whole number of the other kind.
func TestKITTIAndNuScenes(t *testing.T) {
	for name, record := range map[string][]float32{"reflectance": {1.5, -2.5, 3.5, 0}, "intensity": {1.5, -2.5, 3.5, 0, 31}} {
		want := &format.Cloud{Width: 20, Height: 1, Unit: format.Meters, XYZ: repeat(record[:3]...), Scalars: []format.Scalar{{Name: name, Values: repeat(record[3])}}}
		if len(record) == 5 {
			want.Scalars = append(want.Scalars, format.Scalar{Name: "ring", Values: repeat(record[4])})
		}
		got, err := Decode(t.Context(), lines.Of(file(repeat(record...))), nil)
		if err != nil {
			t.Fatal(err)
		}
		ft.Same(t, got, want)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, data := range [][]byte{
		file(repeat[float32](1.5, 2.5, 3.5, 0.5))[2:],
		file(repeat[float32](1.5, -2.5, 3.5)),
		file(repeat(repeat[float32](1.5, 2.5, 3.5)...)),
		file(repeat[float32](1.5, 2.5, 3.5, 0.25, 0.5, 0.75)),
		file(repeat(1.1, 2.2, 3.3, 0.4)),
		repeat([]byte("some other bytes")...),
	} {
		_, err := Decode(t.Context(), lines.Of(data), nil)
		ft.Refused(t, err, "KITTI")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(file([]float32{1.5, 2, 3, 0.5}))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Decode(t.Context(), lines.Of(data), nil)
		ft.Sound(t, c, err)
	})
}
