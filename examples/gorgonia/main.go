//go:build gorgonia

// Gorgonia runs a kernel of its own on a capture's points, through
// gorgonia.org/cu, and checks the result. It needs an NVIDIA GPU.
//
//	go run -tags gorgonia ./examples/gorgonia
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"math"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/gpu/gorgonia"
	"github.com/pointglass/pointglass/source/sim"
)

//go:embed range.ptx
var ptx string

func main() {
	device, err := gpu.Open(gpu.Options{Backend: gpu.CUDA})
	if err == nil {
		err = errors.Join(run(device), device.Close())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(device *gpu.ComputeDevice) error {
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
	stream, err := device.Stream("ours")
	if err != nil {
		return err
	}

	return gorgonia.Do(device, func() error {
		module, err := cu.LoadData(ptx)
		if err != nil {
			return fmt.Errorf("range.ptx: %w", err)
		}
		defer func() { _ = module.Unload() }()
		kernel, err := module.Function("range")
		if err != nil {
			return err
		}
		ranges, err := launch(kernel, frame.PointCloud(), stream)
		if err != nil {
			return err
		}
		defer ranges.Release()
		return check(ranges, frame.PointCloud(), stream)
	})
}

// launch only enqueues: stream waits for the points, and the host for nothing.
func launch(kernel cu.Function, cloud *capture.PointCloud, stream gpu.StreamOrQueue) (*gpu.DeviceArray[float32], error) {
	points, err := cloud.DevicePointsXYZ(stream)
	if err != nil {
		return nil, err
	}
	defer points.Release()
	out, err := gpu.NewOutput[float32](cloud.Device(), cloud.Extent(), stream)
	if err != nil {
		return nil, err
	}
	defer out.Release()

	from, fromErr := gorgonia.Pointer(points)
	to, toErr := gorgonia.Pointer(out)
	cuStream, err := gorgonia.Stream(stream)
	if err := errors.Join(fromErr, toErr, err); err != nil {
		return nil, err
	}
	// cu reads eight bytes of each argument.
	count := uint64(points.Len())
	arguments := []unsafe.Pointer{unsafe.Pointer(&from), unsafe.Pointer(&to), unsafe.Pointer(&count)}
	const block = 256
	if err := kernel.Launch((points.Len()+block-1)/block, 1, 1, block, 1, 1, 0, cuStream, arguments); err != nil {
		return nil, err
	}
	return out.Finalize()
}

func check(ranges *gpu.DeviceArray[float32], cloud *capture.PointCloud, stream gpu.StreamOrQueue) error {
	transfer, err := ranges.ToArray2D(stream)
	if err != nil {
		return err
	}
	got, err := transfer.Wait()
	if err != nil {
		return err
	}
	points, err := cloud.CopyPointsXYZ()
	if err != nil {
		return err
	}
	for i, p := range points {
		have, want := float64(got.Data[i]), math.Hypot(math.Hypot(float64(p.X), float64(p.Y)), float64(p.Z))
		if math.IsNaN(have) != math.IsNaN(want) || math.Abs(have-want) > 1e-6*want {
			return fmt.Errorf("point %d, %v, has the range %v, not %v", i, p, have, want)
		}
	}
	fmt.Printf("%d ranges from our kernel match the host's\n", len(points))
	return nil
}
