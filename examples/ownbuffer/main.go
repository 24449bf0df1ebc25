// Ownbuffer has a capture's points written straight into memory that the
// program allocated itself: a CUDA pointer, a cl_mem or a Go slice.
//
//	go run ./examples/ownbuffer
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/source/sim"
)

func main() {
	backend := flag.String("backend", "", "cuda, opencl or cpu (default: the best there is)")
	flag.Parse()
	device, err := gpu.Open(gpu.Options{Backend: gpu.Backend(*backend)})
	if err == nil {
		err = errors.Join(run(device), device.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(device *gpu.ComputeDevice) error {
	camera, err := sim.Open(device, sim.Options{Width: 612, Height: 512})
	if err != nil {
		return err
	}
	defer func() { _ = camera.Close() }()
	frame, err := camera.Capture(context.Background())
	if err != nil {
		return err
	}
	defer frame.Release()
	cloud := frame.PointCloud()
	stream, err := device.Stream("ours")
	if err != nil {
		return err
	}

	memory, free, err := allocate(device, 16*cloud.Extent().Len())
	if err != nil {
		return err
	}
	defer func() {
		// The memory must outlive the work that was enqueued on it.
		_ = device.SynchronizeStream(stream)
		free()
	}()
	view, err := gpu.NewView[gpu.PointXYZW](device, memory, cloud.Extent(), stream)
	if err != nil {
		return err
	}
	// This only enqueues. A kernel that is launched next on the stream sees the points.
	if err := capture.Fill(cloud, view, stream); err != nil {
		return err
	}
	return compare(view, cloud, stream)
}

// compare reads the buffer back, and counts its points against the cloud's own count.
func compare(view gpu.DeviceArrayView[gpu.PointXYZW], cloud *capture.PointCloud, stream gpu.StreamOrQueue) error {
	transfer, err := view.ToArray2D(stream)
	if err != nil {
		return err
	}
	points, err := transfer.Wait()
	if err != nil {
		return err
	}
	valid := 0
	for _, p := range points.Data {
		if p.W == 1 && !math.IsNaN(float64(p.Z)) {
			valid++
		}
	}
	stats, err := cloud.Stats(stream)
	if err != nil {
		return err
	}
	if valid == 0 || valid != stats.Valid {
		return fmt.Errorf("the buffer has %d valid points, and the cloud %d", valid, stats.Valid)
	}
	fmt.Printf("%d valid points are in our buffer on %v\n", valid, view.Device())
	return nil
}
