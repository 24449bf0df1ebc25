package intrinsics

import (
	"bytes"
	"strings"
	"testing"

	ft "github.com/pointglass/pointglass/format/internal/formattest"
)

const k = "[600.5, 0, 320, 0, 610, 240.5, 0, 0, 1]"

// files all give frame 7, of 640x480, the camera k and these units a metre.
var files = map[string]struct {
	text  string
	scale float64
}{
	"Open3D":      {"{\n\t\"width\": 640, \"height\": 480,\n\t\"intrinsic_matrix\": [600.5, 0, 0, 0, 610, 0, 320, 240.5, 1], \"depth_scale\": 1000}", 1000},
	"BOP scene":   {`{"0": {"cam_K": [9,0,9,0,9,9,0,0,1], "depth_scale": 1}, "7": {"cam_K": ` + k + `, "depth_scale": 0.1}}`, 10000},
	"BOP camera":  {`{"cx": 320, "cy": 240.5, "depth_scale": 1.0, "fx": 600.5, "fy": 610}`, 1000},
	"RealSense":   {`{"color": {"fx": 9, "fy": 9, "ppx": 9, "ppy": 9}, "depth": {"fx": "600.5", "fy": 610, "ppx": 320, "ppy": 240.5}, "depth_scale": 0.0010000000474974513}`, 1000},
	"by size":     {`[{"w": 64, "h": 48, "fl_x": 9, "fl_y": 9, "cx": 9, "cy": 9}, {"w": 640, "h": 480, "fl_x": 600.5, "fl_y": 610, "cx": 320, "cy": 240.5}]`, 0},
	"rows":        {`{'K': [[600.5, 0, 320], [0, 610, 240.5], [0, 0, 1]]}`, 0},
	"ROS file":    {"image_width: 640\ncamera_matrix:\n  rows: 3\n  data: " + k, 0},
	"ROS 2 echo":  {"k:\n- 600.5\n- 0.0\n- 320\n- 0\n- 610\n- 240.5\n- 0\n- 0\n- 1\n---\nk: []\n", 0},
	"Kalibr":      {"cam0:\n  intrinsics: [600.5, 610, 320, 240.5]\n  resolution: [640, 480]\n", 0},
	"ORB-SLAM":    {"%YAML:1.0\nCamera.fx: 600.5\nCamera.fy: 610\nCamera.cx: 320\nCamera.cy: 240.5\nDepthMapFactor: 5000.0\n", 5000},
	"OpenCV YAML": {"%YAML:1.0\n---\ncameraMatrix: !!opencv-matrix\n   dt: d\n   data: [ 6.005e+02, 0., 320., 0., 610.,\n     240.5, 0., 0., 1. ]\n", 0},
	"OpenCV XML":  {"<opencv_storage><camera_matrix type_id=\"opencv-matrix\"><dt>d</dt><data>\n600.5 0. 320. 0. 610. 240.5 0. 0. 1.</data></camera_matrix></opencv_storage>", 0},
	"PCL": {"<?xml version=\"1.0\"?><rgb><focal_length_x>9</focal_length_x><focal_length_y>9</focal_length_y><principal_point_x>9</principal_point_x><principal_point_y>9</principal_point_y></rgb>" +
		"<depth><focal_length_x>600.5</focal_length_x><focal_length_y>610</focal_length_y><principal_point_x>320</principal_point_x><principal_point_y>240.5</principal_point_y><z_multiplication_factor>0.001</z_multiplication_factor></depth>", 1000},
	"assignments":     {"\ufeff# D435\r\nfx = 600,5\r\nfy=610\r\ncx 320\r\ncy: 240.5 # pixels\r\n", 0},
	"one line":        {"fx=600.5, fy=610, cx=320, cy=240.5", 0},
	"sections":        {"[color]\nfx=9\nfy=9\ncx=9\ncy=9\n[depth]\nfx=600.5\nfy=610\ncx=320\ncy=240.5\n", 0},
	"table":           {"fx,fy,cx,cy\n600.5,610,320,240.5\n", 0},
	"four numbers":    {"600.5 610 320 240.5\n", 0},
	"matrix":          {"6.005e+02\t0\t320\n0\t610\t240.5\n0\t0\t1\n", 0},
	"printed matrix":  {"[[600.5   0.  320. ]\n [  0.  610.  240.5]\n [  0.    0.    1. ]]", 0},
	"NumPy's repr":    {"array([[600.5,   0. , 320. ],\n       [  0. , 610. , 240.5],\n       [  0. ,   0. ,   1. ]])", 0},
	"under a title":   {"Camera matrix\n600.5 0 320\n0 610 240.5\n0 0 1\n", 0},
	"decimal commas":  {"600,5;0;320\r\n0;610;240,5\r\n0;0;1\r\n", 0},
	"NYU":             {"fx_rgb = 9;\nfy_rgb = 9;\ncx_rgb = 9;\ncy_rgb = 9;\nfx_d = 6.005e+02;\nfy_d = 610;\ncx_d = 320;\ncy_d = 240.5;\n", 0},
	"ScanNet's scene": {"fx_color = 9\nfx_depth = 600.5\nfy_depth = 610\nmx_color = 9\nmx_depth = 320\nmy_depth = 240.5\n", 0},
	"named matrix":    {"cam0=[600.5 0 320; 0 610 240.5; 0 0 1]\nwidth=640\n", 0},
	"ScanNet":         {"600.5 0 320 0\n0 610 240.5 0\n0 0 1 0\n0 0 0 1\n", 0},
}

func TestFiles(t *testing.T) {
	for name, f := range files {
		cameras, err := Decode(strings.NewReader(f.text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if c := cameras.For(7, 640, 480); [5]float64{c.Fx, c.Fy, c.Cx, c.Cy, c.DepthScale} != [5]float64{600.5, 610, 320, 240.5, f.scale} {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for text, pattern := range map[string]string{
		"":                                    "no intrinsics",
		"fx: 500\nfy: 500\ncx: 320":           "no intrinsics",
		"K: [0, 0, 0, 0, 0, 0, 0, 0, 0]":      "above zero",
		"1 0 0 2\n0 1 0 3\n0 0 1 4\n0 0 0 1":  "no intrinsics",
		"{\n\"fx\": 500,\n\"fy\" 500 ]":       "line 3",
		"<depth>\n<focal_length_x></depth>\n": "line 2",
	} {
		_, err := Decode(strings.NewReader(text))
		ft.Refused(t, err, pattern)
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range files {
		f.Add([]byte(file.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if cameras, err := Decode(bytes.NewReader(data)); err != nil {
			ft.Refused(t, err, ".")
		} else if c := cameras.For(0, 640, 480); !(c.Fx > 0) {
			t.Fatalf("got %+v", c)
		}
	})
}
