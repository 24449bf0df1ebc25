package ros

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/pointglass/pointglass/format"
	ft "github.com/pointglass/pointglass/format/internal/formattest"
	"github.com/pointglass/pointglass/internal/format/ros"
)

func TestCloudWithAWrongRowStep(t *testing.T) {
	xyz := []float32{1, 2, 3}
	m := ros.PointCloud2{Width: 1, Height: 1, PointStep: 12, Data: []byte(ft.Pack(binary.LittleEndian, xyz))}
	for i, name := range []string{"x", "y", "z"} {
		m.Fields = append(m.Fields, ros.PointField{Name: name, Offset: uint32(4 * i), Datatype: ros.Float32, Count: 1})
	}
	got, err := DecodeCloud("cdr", m.Append(nil))
	if err != nil || len(got.Notes) != 1 {
		t.Fatalf("got %+v: %v", got, err)
	}
	ft.Same(t, got, &format.Cloud{Width: 1, Height: 1, XYZ: xyz, Unit: format.Meters})
}

func TestImages(t *testing.T) {
	raw := ros.Image{Width: 1, Height: 1, Encoding: "16UC1", Step: 2, Data: []byte{1, 2}}.Append(nil)
	if depth, picture, err := DecodeImage("sensor_msgs/msg/Image", "cdr", raw); err != nil || picture != nil || !slices.Equal(depth.Uint16, []uint16{0x201}) {
		t.Errorf("got %v and %v: %v", depth, picture, err)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 3, 2))); err != nil {
		t.Fatal(err)
	}
	compressed := ros.CompressedImage{Format: "png", Data: file.Bytes()}.Append(nil)
	if depth, picture, err := DecodeImage("sensor_msgs/CompressedImage", "cdr", compressed); err != nil || depth != nil || picture.Bounds().Dx() != 3 {
		t.Errorf("got %v and %v: %v", depth, picture, err)
	}
	_, _, err := DecodeImage("std_msgs/String", "cdr", raw)
	ft.Refused(t, err, "not sensor_msgs/Image")
}

func TestIntrinsics(t *testing.T) {
	data := ros.CameraInfo{Width: 64, Height: 48, K: [9]float64{60, 0, 30, 0, 61, 20, 0, 0, 1}}.Append(nil)
	want := format.Intrinsics{Fx: 60, Fy: 61, Cx: 30, Cy: 20, Width: 64, Height: 48}
	if got, err := DecodeIntrinsics("cdr", data, false); err != nil || got != want {
		t.Errorf("got %+v: %v", got, err)
	}
}
