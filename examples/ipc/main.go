// Ipc passes a capture's depths to a second process through device memory. An
// event orders the reader after the writer, so the writer's host never waits
// for the device. It needs the cuda or cpu back end.
//
//	go run ./examples/ipc
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/source/sim"
)

// offerVariable carries the offer to the reader. Any channel for text would do.
const offerVariable = "DEPTH_OFFER"

type offer struct {
	Backend         gpu.Backend
	Width, Height   int
	Memory, Written gpu.IPCToken
}

func main() {
	backend := flag.String("backend", "", "cuda or cpu (default: the best there is)")
	flag.Parse()
	var err error
	if text := os.Getenv(offerVariable); text != "" {
		err = read(text)
	} else {
		err = write(gpu.Backend(*backend), os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func write(backend gpu.Backend, report io.Writer) error {
	device, err := gpu.Open(gpu.Options{Backend: backend})
	if err != nil {
		return err
	}
	// Close also frees the event and the memory, after the reader has ended.
	defer func() { _ = device.Close() }()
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

	o, err := share(frame.PointCloud(), device.StreamOrQueue())
	if err != nil {
		return err
	}
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	reader := exec.Command(program)
	reader.Env = append(os.Environ(), offerVariable+"="+string(text))
	reader.Stdout, reader.Stderr = report, os.Stderr
	return reader.Run()
}

// share enqueues the writing of a cloud's depths to shared memory.
func share(cloud *capture.PointCloud, stream gpu.StreamOrQueue) (offer, error) {
	device, extent := cloud.Device(), cloud.Extent()
	memory, err := device.NewSharedMemory(4 * extent.Len())
	if err != nil {
		return offer{}, err
	}
	depths, err := gpu.SharedView[gpu.PointZ](memory, 0, extent)
	if err != nil {
		return offer{}, err
	}
	written, err := device.NewEvent(gpu.EventInterprocess | gpu.EventDisableTiming)
	if err != nil {
		return offer{}, err
	}
	// Record before the reader can wait: a wait refers to the latest record.
	if err := errors.Join(capture.Fill(cloud, depths, stream), written.Record(stream, 0)); err != nil {
		return offer{}, err
	}
	o := offer{Backend: device.Info().Backend, Width: extent.Width(), Height: extent.Height()}
	if o.Memory, err = memory.Export(); err == nil {
		o.Written, err = written.Export()
	}
	return o, err
}

func read(text string) error {
	var o offer
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		return err
	}
	device, err := gpu.Open(gpu.Options{Backend: o.Backend})
	if err != nil {
		return err
	}
	defer func() { _ = device.Close() }()
	memory, err := device.ImportMemory(o.Memory)
	if err != nil {
		return err
	}
	depths, err := gpu.SharedView[gpu.PointZ](memory, 0, gpu.Grid(o.Width, o.Height))
	if err != nil {
		return err
	}
	written, err := device.ImportEvent(o.Written)
	if err != nil {
		return err
	}

	stream := device.StreamOrQueue()
	if err := written.StreamWait(stream); err != nil {
		return err
	}
	transfer, err := depths.ToArray2D(stream)
	if err != nil {
		return err
	}
	host, err := transfer.Wait()
	if err != nil {
		return err
	}
	valid := 0
	for _, z := range host.Data {
		if z > 0 {
			valid++
		}
	}
	fmt.Printf("%d depths arrived\n", valid)
	return nil
}
