package render_test

import (
	"context"
	"image"
	"log"

	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/interop"
	"github.com/pointglass/pointglass/render"
	"github.com/pointglass/pointglass/render/scene"
	"github.com/pointglass/pointglass/source/sim"
)

// This draws a capture, on the thread where the caller's OpenGL context is current.
func Example() {
	device, err := gpu.Open(gpu.Options{})
	if err != nil {
		log.Fatal(err)
	}
	picture, err := drawCapture(device)
	if _ = device.Close(); err != nil {
		log.Fatal(err)
	}
	log.Print(picture.Bounds())
}

func drawCapture(device *gpu.ComputeDevice) (*image.NRGBA, error) {
	camera, err := sim.Open(device, sim.Options{Width: 306, Height: 256})
	if err != nil {
		return nil, err
	}
	defer func() { _ = camera.Close() }()
	frame, err := camera.Capture(context.Background())
	if err != nil {
		return nil, err
	}
	defer frame.Release()

	renderer, err := render.New(device)
	if err != nil {
		return nil, err
	}
	defer renderer.Release()
	var target render.Target
	defer target.Release()
	transfer := render.Transfer{Path: interop.ZeroCopy, Raster: scene.RasterCompute, Stream: device.StreamOrQueue()}
	if interop.Check(device, transfer.Path) != nil {
		transfer.Path = interop.HostCopy
	}
	err = renderer.Draw(frame, transfer, render.Pane{
		Target: &target, Width: 320, Height: 240,
		Style:  scene.Style{ColorBy: scene.ByRGB, PointSize: 2},
		Camera: scene.Camera{Target: [3]float64{0, 0, 1200}, Distance: 1200, FieldOfView: 40},
	})
	if err != nil {
		return nil, err
	}
	// A program with a window would draw target.Texture() instead.
	return target.Image()
}
