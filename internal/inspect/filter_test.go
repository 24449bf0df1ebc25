package inspect_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/cloudtest"
	"github.com/pointglass/pointglass/internal/gputest"
	"github.com/pointglass/pointglass/internal/inspect"
)

var everyPart = inspect.Filter{
	Transform:  inspect.Transform{On: true, Matrix: [16]float64{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 10, 0, 0, 0, 1}},
	ZRange:     inspect.ZRange{On: true, Min: 11.25, Max: 20},
	Crop:       inspect.Crop{On: true, Min: [3]float64{-0.5, -9, 0}, Max: [3]float64{9, 0.5, 11.75}},
	SNR:        inspect.SNR{On: true, Min: 30},
	Downsample: 2,
}

func TestFilterTransformsThenSiftsThenDownsamples(t *testing.T) {
	gputest.Each(t, func(t *testing.T, d *gpu.ComputeDevice) {
		s := d.StreamOrQueue()
		for _, height := range []int{21, 1} {
			host := cloudtest.Random(35, height, 0.1)
			frame := cloudtest.Keep(capture.NewFrame(cloudtest.Upload(t, d, host), nil, capture.FrameInfo{Number: 7}))(t)
			got := cloudtest.Keep(everyPart.Apply(frame, s))(t)

			for i, snr := range host.SNR {
				p := host.XYZ[3*i:][:3]
				if p[2] += 10; !(p[2] >= 11.25 && p[2] <= 11.75 && p[0] >= -0.5 && p[1] <= 0.5 && snr >= 30) {
					nan := float32(cloudtest.Hole[0])
					p[0], p[1], p[2] = nan, nan, nan
				}
			}
			want := cloudtest.Keep(cloudtest.Upload(t, d, host).Downsample(2, s))(t)
			expect(t, "cloud", cloudtest.Download(got.PointCloud()), cloudtest.Download(want), 1e-6)
			if got.Info().Number != 7 || height > 1 && got.Frame2D().Extent() != want.Extent() {
				t.Errorf("frame %d, whose image should be %v", got.Info().Number, want.Extent())
			}
		}
	})
}

func TestFilterLeavesAloneWhatItCannotChange(t *testing.T) {
	d := gputest.CPU(t)
	host, s := cloudtest.Random(8, 8, 0), d.StreamOrQueue()
	host.SNR = nil
	picture := cloudtest.Keep(capture.NewFrame2D(cloudtest.Upload(t, d, cloudtest.Random(16, 16, 0)).Arrays().Colors))(t)
	frame := cloudtest.Keep(capture.NewFrame(cloudtest.Upload(t, d, host), picture, capture.FrameInfo{}))(t)
	points := func(f *capture.Frame) uintptr { return gputest.Must(f.PointCloud().Arrays().Points.DevicePointer()) }
	for _, f := range []inspect.Filter{{}, {Downsample: 1, ZRange: inspect.ZRange{Min: 5}}, {SNR: everyPart.SNR}} {
		if points(cloudtest.Keep(f.Apply(frame, s))(t)) != points(frame) {
			t.Errorf("%+v copied the points", f)
		}
	}
	flat := cloudtest.Keep(capture.NewFrame(nil, picture, capture.FrameInfo{}))(t)
	for _, f := range []*capture.Frame{frame, flat} {
		if got := cloudtest.Keep(everyPart.Apply(f, s))(t).Frame2D().Extent(); got != picture.Extent() {
			t.Errorf("a separate image became %v", got)
		}
	}
	for _, f := range []inspect.Filter{{Transform: everyPart.Transform, Downsample: 9}, {ZRange: inspect.ZRange{On: true, Min: 1}}, {Transform: inspect.Transform{On: true}}} {
		if _, err := f.Apply(frame, s); err == nil {
			t.Errorf("%+v was accepted", f)
		}
	}
}

func TestFilterAsJSON(t *testing.T) {
	var back inspect.Filter
	gputest.Check(t, json.Unmarshal(gputest.Must(json.Marshal(everyPart)), &back))
	expect(t, "filter", back, everyPart, 0)
	expect(t, "text", string(gputest.Must(json.Marshal(inspect.Filter{ZRange: everyPart.ZRange}))), `{"z_range":{"on":true,"min":11.25,"max":20}}`, 0)
}

var matrixTexts = map[string]string{
	"plain":          "0 -1 0 10.5\n1 0 0 -20\n0 0 1 300\n0 0 0 1\n",
	"twelve":         "0,-1,0,10.5,1,0,0,-20,0,0,1,3e2",
	"Windows CSV":    "\ufeff0,-1,0,10.5\r\n1,0,0,-20\r\n0,0,1,300\r\n0,0,0,1\r\n",
	"decimal commas": "0;-1;0;10,5\n1;0;0;-20,0\n0;0;1;300\n0;0;0;1",
	"MATLAB":         "T1 = [0 −1 0 10.5; 1 0 0 −20; 0 0 1 300; 1e-17 0 0 1]; % 4 by 4",
	"NumPy":          "array([[ 0. , -1. , 0. , 10.5],\n [ 1., 0., 0., -20.],\n [0., 0., 1., 300.],\n [0., 0., 0., 1.]], dtype=float32)",
	"JSON":           `{"frame": "cam2", "version": 3, "T_base_cam2": [[0,-1,0,10.5],[1,0,0,-20],[0,0,1,300],[0,0,0,1]], "rms": 0.2}`,
	"KITTI":          "# 2011\nTr_velo_to_cam: 0.0e+00 -1.0e+00 0 1.05e+01 1 0 0 -2.0e+01 0 0 1 3.0e+02",
	"Zivid": `__version__:
  serializer: 1
  data: 1
FloatMatrix:
  Data: [
    [0, -1, 0, 10.5],
    [1, 0, 0, -20],
    [0, 0, 1, 300],
    [0, 0, 0, 1]]
`,
	"OpenCV YAML": `%YAML:1.0
---
PoseState: !!opencv-matrix
   rows: 4
   cols: 4
   dt: d
   data: [ 0., -1., 0., 1.05e+01, 1., 0., 0., -20., 0., 0.,
       1., 300., 0., 0., 0., 1. ]
`,
	"OpenCV XML": `<?xml version="1.0"?><opencv_storage><T type_id="opencv-matrix"><rows>3</rows><cols>4</cols><dt>d</dt>
<data>0. -1. 0. 10.5 1. 0. 0. -20. 0. 0. 1. 300.</data></T></opencv_storage>`,
	"YAML lists": "pose:\n- - 0\n  - -1\n  - 0\n  - 10.5\n- [1, 0, 0, -20]\n- [0, 0, 1, 300]\n",
}

func TestParseTransformAsPeopleWriteIt(t *testing.T) {
	want := [16]float64{0, -1, 0, 10.5, 1, 0, 0, -20, 0, 0, 1, 300, 0, 0, 0, 1}
	for name, text := range matrixTexts {
		if got, err := inspect.ParseTransform(text); got != want {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestParseTransformSaysWhatIsWrong(t *testing.T) {
	for text, mention := range map[string]string{
		"":                                      "there are 0",
		"1 0 0\n0 1 0\n0 0 1":                   "there are 9",
		"1 0 0 0 0 1 0 0 0 0 1 0 5 6 7 1":       "last column",
		"1 0 0 0 0 1 O 0 0 0 1 0 0 0 0 1":       `"O"`,
		"1 0 0 nan 0 1 0 0 0 0 1 0 0 0 0 1":     `"nan"`,
		"rows: 3\ndt: d\ndata: [1, 2, 3, 4, 5]": "there are 5",
		"a: " + matrixTexts["twelve"] + "\nb: " + matrixTexts["twelve"]: "more than one",
		"rows: 4\ncols: 3\ndata: [" + matrixTexts["twelve"] + "]":       "3 columns",
		"[[1, 0, 0], [0, 1, 0], [0, 0, 1], [5, 6, 7]]":                  "3 columns",
		"1 0 0\n0 1 0\n0 0 1\n5 6 7\n":                                  "3 columns",
	} {
		if _, err := inspect.ParseTransform(text); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%q: %v, want a mention of %s", text, err, mention)
		}
	}
}

func FuzzParseTransform(f *testing.F) {
	for _, text := range matrixTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := inspect.ParseTransform(text)
		if _, notFinite := json.Marshal(m); notFinite != nil || err == nil && !slices.Equal(m[12:], []float64{0, 0, 0, 1}) {
			t.Errorf("%v is not a transform", m)
		}
	})
}
