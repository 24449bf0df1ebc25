// Png captures a frame from the simulated camera and saves its image. It needs
// no display and links no OpenGL.
//
//	go run ./examples/png -o frame.png
package main

import (
	"context"
	"errors"
	"flag"
	"image/png"
	"log"
	"os"

	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/source/sim"
)

func main() {
	backend := flag.String("backend", "", "cuda, opencl or cpu (default: the best there is)")
	path := flag.String("o", "frame.png", "the file to write")
	flag.Parse()
	device, err := gpu.Open(gpu.Options{Backend: gpu.Backend(*backend)})
	if err == nil {
		err = errors.Join(save(device, *path), device.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func save(device *gpu.ComputeDevice, path string) error {
	camera, err := sim.Open(device, sim.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = camera.Close() }()
	frame, err := camera.Capture(context.Background())
	if err != nil {
		return err
	}
	defer frame.Release()

	// The camera's colour is linear. Image encodes it to sRGB on the device, and waits for the copy.
	picture, err := frame.Frame2D().Image()
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}
