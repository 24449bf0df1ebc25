package gpu_test

import (
	"fmt"
	"log"

	"github.com/pointglass/pointglass/gpu"
)

// One stream writes an array and another reads it. The host waits only at the end.
func Example() {
	device, err := gpu.Open(gpu.Options{Backend: gpu.CPU})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()
	reader, err := device.Stream("reader")
	if err != nil {
		log.Fatal(err)
	}

	written, err := gpu.Upload(device, []gpu.PointXYZ{{X: 1}, {Y: 2}}, gpu.Grid(2, 1), device.StreamOrQueue())
	if err != nil {
		log.Fatal(err)
	}
	defer written.Release()
	points, err := written.Acquire(reader)
	if err != nil {
		log.Fatal(err)
	}
	defer points.Release()
	fmt.Println(points.Shape(), points.StridesInBytes())

	transfer, err := points.ToArray2D(reader)
	if err != nil {
		log.Fatal(err)
	}
	host, err := transfer.Wait()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(host.At(1, 0))
	// Output:
	// [1 2 3] [24 12 4]
	// {0 2 0}
}
