package loop

// The soak's live sources: a feed of plain frames from this process, and one of clouds and marks from Python.

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/feed"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/app/world"
	"github.com/pointglass/pointglass/internal/cloud/marks"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

const plainFeed, markedFeed = "feed:soak", "feed:soak-marks"

// plainProducer repeats some frames.
type plainProducer struct {
	t testing.TB
	// device is the CPU: a process cannot share a GPU's memory with itself.
	device    *gpu.ComputeDevice
	publisher *feed.Publisher
	frames    []*capture.Frame
	published int
}

func newPlainProducer(t testing.TB, sims []string) *plainProducer {
	p := &plainProducer{t: t, device: gputest.Must(gpu.Open(gpu.Options{Backend: gpu.CPU}))}
	for i, sim := range sims {
		p.frames = append(p.frames, captureOf(t, p.device, sim, 5*i))
	}
	p.start()
	t.Cleanup(func() {
		p.stop()
		for _, frame := range p.frames {
			frame.Release()
		}
		gputest.Check(t, p.device.Close())
	})
	return p
}

func (p *plainProducer) start() {
	name := strings.TrimPrefix(plainFeed, "feed:")
	p.publisher = gputest.Must(feed.NewPublisher(p.device, name, feed.Options{Keep: true}))
	p.published = 0
}

// stop frees the idle buffers too, which would otherwise go at some moment between two levels.
func (p *plainProducer) stop() {
	gputest.Check(p.t, p.publisher.Close())
	gputest.Check(p.t, p.device.SynchronizeStream(p.device.StreamOrQueue()))
	p.device.TrimPool()
}

func (p *plainProducer) frame(number int) *capture.Frame { return p.frames[number%len(p.frames)] }

func (p *plainProducer) publish() {
	gputest.Check(p.t, p.publisher.Publish(p.frame(p.published), p.device.StreamOrQueue()))
	p.published++
}

// check fails unless a layer has the points that were published under its frame's number.
func (p *plainProducer) check(l *world.Layer) {
	number := l.Raw().Info().Number
	got, want := gputest.Must(l.Raw().PointCloud().CopyPointsXYZ()), gputest.Must(p.frame(number).PointCloud().CopyPointsXYZ())
	// Holes are NaN, so the points are compared as text.
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.t.Errorf("frame %d of %s has other points than were published", number, l.Name)
	}
}

// markedProducer is testdata/soak_producer.py.
type markedProducer struct {
	t       testing.TB
	input   io.Writer
	answers *bufio.Scanner
}

func newMarkedProducer(t testing.TB) *markedProducer {
	command := exec.Command(testenv.Python(t), "-B", "testdata/soak_producer.py", strings.TrimPrefix(markedFeed, "feed:"))
	command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(testenv.Root(t), "python"), "OPENBLAS_NUM_THREADS=1")
	command.Stderr = os.Stderr
	input, output := gputest.Must(command.StdinPipe()), gputest.Must(command.StdoutPipe())
	gputest.Check(t, command.Start())
	t.Cleanup(func() { gputest.Check(t, cmp.Or(input.Close(), command.Wait())) })
	p := &markedProducer{t: t, input: input, answers: bufio.NewScanner(output)}
	p.publish()
	return p
}

func (p *markedProducer) publish() {
	if _, err := fmt.Fprintln(p.input); err != nil || !p.answers.Scan() {
		p.t.Fatalf("the Python producer has ended: %v", cmp.Or(err, p.answers.Err()))
	}
}

// check fails unless a layer has what the script gives for its frame's number, and came with the other layers.
func (p *markedProducer) check(l *world.Layer, all []*world.Layer) {
	number := l.Raw().Info().Number
	switch l.Member {
	case "scan":
		if z := gputest.Must(l.Raw().PointCloud().CopyPointsXYZ())[0].Z; z != float32(1000+number%64) {
			p.t.Errorf("the scan of frame %d begins at z = %v", number, z)
		}
	case "boxes":
		boxes := marks.Of(l.Raw()).Parts[0]
		if boxes.Count != 1+number%5 || boxes.Texts[0] != fmt.Sprint(number, ".0") {
			p.t.Errorf("frame %d has %d boxes called %q", number, boxes.Count, boxes.Texts)
		}
		isApart := func(other *world.Layer) bool {
			isPartner := other.Source == l.Source && other.Member == "path" && other.Raw() != nil
			return isPartner && other.Raw().Info().Number != number
		}
		if slices.ContainsFunc(all, isApart) {
			p.t.Errorf("the boxes of frame %d are shown with the path of another", number)
		}
	}
}
