package capture_test

import (
	"fmt"
	"log"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
)

// A depth image becomes a cloud on the device, and only its depths come back.
func Example() {
	device, err := gpu.Open(gpu.Options{Backend: gpu.CPU})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()
	stream := device.StreamOrQueue()

	depth, err := gpu.Upload(device, []uint16{500, 0, 1500, 2000}, gpu.Grid(2, 2), stream)
	if err != nil {
		log.Fatal(err)
	}
	defer depth.Release()
	points, err := capture.Deproject(depth.View(), capture.Intrinsics{Fx: 1, Fy: 1, Cx: 0.5, Cy: 0.5}, 1000, stream)
	if err != nil {
		log.Fatal(err)
	}
	defer points.Release()
	cloud, err := capture.NewPointCloud(capture.Arrays{Points: points, Unit: capture.Meters})
	if err != nil {
		log.Fatal(err)
	}
	defer cloud.Release()

	fmt.Println(cloud.CopyPointsZ())
	// Output: [0.5 NaN 1.5 2] <nil>
}
