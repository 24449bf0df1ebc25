package feed

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/device/compute"
	"github.com/pointglass/pointglass/internal/device/driver"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

// patience is how long a test waits before it calls something a hang.
const patience = 40 * time.Second

// fakeGPU is the first device of python/tests/fake_cuda.c, whose memory the CPU back end can import.
var fakeGPU = "cuda:" + strings.Repeat("f0", 16)

// TestMain also serves as the other process of a test: ROLE BACKEND FEED IDENTITY.
func TestMain(m *testing.M) {
	if role := strings.Fields(os.Getenv("FEED_TEST_ROLE")); len(role) > 0 {
		d := gputest.Must(gpu.Open(gpu.Options{Backend: gpu.Backend(role[1])}))
		if role[0] == "producer" {
			produceNumbered(d, role[2])
		} else {
			viewNumbered(d, role[2], role[3])
		}
		return
	}
	dir := gputest.Must(os.MkdirTemp("/tmp", "feed"))
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Setenv("XDG_RUNTIME_DIR", dir); err != nil {
		panic(err)
	}
	m.Run()
}

// lines delivers a process's input, and is closed at its end.
func lines(r io.Reader) <-chan string {
	c := make(chan string, 16)
	go func() {
		defer close(c)
		scanner := bufio.NewScanner(r)
		for scanner.Buffer(nil, 1<<20); scanner.Scan(); {
			c <- scanner.Text()
		}
	}()
	return c
}

func produceNumbered(d *gpu.ComputeDevice, name string) {
	p, input := gputest.Must(NewPublisher(d, name, Options{})), lines(os.Stdin)
	defer func() { _ = p.Close() }()
	for n := 0; ; n++ {
		extent := gpu.Grid(32+n%7, 24)
		if n%1000 == 20 {
			extent = gpu.Grid(900, 900)
		}
		s := gputest.Must(d.Stream(fmt.Sprint(n / 3 % 2)))
		if err := errors.Join(commitNumbered(p, n, extent, s), d.SynchronizeStream(s)); err != nil {
			panic(err)
		}
		select {
		case <-input:
			return
		case <-time.After(time.Duration(n%2) * time.Millisecond):
		}
	}
}

// viewNumbered checks frames, and answers each line of its input after the next one.
func viewNumbered(d *gpu.ComputeDevice, name, identity string) {
	camera, input := gputest.Must(subscribe(d, name, identity)), lines(os.Stdin)
	for {
		if err := checkNumbered(gputest.Must(camera.Capture(context.Background()))); err != nil {
			panic(err)
		}
		select {
		case _, more := <-input:
			if !more {
				return
			}
			fmt.Println("alive")
		default:
		}
	}
}

func fill[F gpu.Format](view gpu.DeviceArrayView[F], word uint32, s gpu.StreamOrQueue) error {
	return compute.Use(view.Device(), s, []compute.Operand{view}, func(drv driver.Device, stream driver.Stream, mems []driver.Mem) error {
		return drv.Fill(stream, mems[0], word, view.SizeInBytes()/4)
	})
}

func commitNumbered(p *Publisher, n int, extent gpu.Extent, s gpu.StreamOrQueue) error {
	slot, err := p.Reserve(Layout{Extent: extent, Colors: true}, s)
	if err != nil {
		return err
	}
	return errors.Join(fill(slot.Points, math.Float32bits(float32(n)), s), fill(slot.Colors, uint32(n%251)*0x01010101, s), slot.Commit())
}

// checkNumbered releases a frame, and says whether any of it is not its number.
func checkNumbered(frame *capture.Frame) error {
	defer frame.Release()
	n, cloud := frame.Info().Number, frame.PointCloud()
	points, err := cloud.CopyPointsXYZ()
	colors, other := capture.CopyColors[gpu.ColorRGBASRGB](cloud)
	if err = errors.Join(err, other); err != nil || len(points) == 0 {
		return errors.Join(err, fmt.Errorf("frame %d has no points", n))
	}
	f, b := float32(n), uint8(n%251)
	// Each is equal to the next, which is checked much faster than each by itself.
	if xyz, rgba := compute.Cast[byte](points), compute.Cast[byte](colors); bytes.HasPrefix(xyz, xyz[12:]) && bytes.HasPrefix(rgba, rgba[4:]) {
		points = points[:1]
	}
	for i, point := range points {
		if point != (gpu.PointXYZ{X: f, Y: f, Z: f}) || colors[i] != (gpu.ColorRGBASRGB{R: b, G: b, B: b, A: b}) {
			return fmt.Errorf("frame %d (%v) is torn: element %d is %v, %v", n, cloud.Extent(), i, point, colors[i])
		}
	}
	return checkNumberedLayers(frame)
}

var lastName atomic.Int32

func newName() string { return fmt.Sprint("test", lastName.Add(1)) }

// opening guards driver.Intercept.
var opening sync.Mutex

// open opens a device whose driver is wrapped, unless wrap is nil.
func open(t *testing.T, backend gpu.Backend, wrap func(driver.Device) driver.Device) *gpu.ComputeDevice {
	t.Helper()
	opening.Lock()
	defer opening.Unlock()
	defer func() { driver.Intercept = nil }()
	driver.Intercept = wrap
	return gputest.Open(t, gpu.Options{Backend: backend})
}

func closing[C io.Closer](t *testing.T, c C) C {
	t.Cleanup(func() { gputest.Check(t, c.Close()) })
	return c
}

func watch(t *testing.T, d *gpu.ComputeDevice, name string) capture.Camera {
	return closing(t, gputest.Must(Subscribe(d, name)))
}

func status(camera capture.Camera) capture.Status { return camera.(capture.Reporter).Status() }

func next(t *testing.T, camera capture.Camera) *capture.Frame {
	t.Helper()
	for start := time.Now(); ; {
		ctx, cancel := context.WithTimeout(t.Context(), patience/10)
		frame, err := camera.Capture(ctx)
		cancel()
		if err == nil {
			return frame
		}
		hopeless := strings.Contains(status(camera).Notice, "has ended") || !errors.Is(err, context.DeadlineExceeded)
		if hopeless || time.Since(start) > patience {
			t.Fatalf("no frame: %v, with the status %+v", err, status(camera))
		}
	}
}

// eventually waits until complaint returns nothing.
func eventually(t *testing.T, complaint func() string) {
	t.Helper()
	for start := time.Now(); complaint() != ""; time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience/4 {
			t.Fatal(complaint())
		}
	}
}

func differs[T comparable](what string, got, want T) string {
	if got == want {
		return ""
	}
	return fmt.Sprintf("%s: got %v, want %v", what, got, want)
}

func awaitViewers(t *testing.T, p *Publisher, n int) {
	t.Helper()
	eventually(t, func() string { return differs("viewers", p.Viewers(), n) })
}

func awaitNotice(t *testing.T, camera capture.Camera, text string) {
	t.Helper()
	eventually(t, func() string {
		notice := status(camera).Notice
		return differs(fmt.Sprintf("%q contains %q", notice, text), strings.Contains(notice, text), true)
	})
}

// process is a child that ends with the test. Its errors go to the test's.
type process struct {
	*exec.Cmd
	input  io.WriteCloser
	output <-chan string
}

func start(t *testing.T, cmd *exec.Cmd, env ...string) *process {
	t.Helper()
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), t.Output()
	p := &process{cmd, gputest.Must(cmd.StdinPipe()), lines(gputest.Must(cmd.StdoutPipe()))}
	gputest.Check(t, cmd.Start())
	t.Cleanup(func() { _ = p.kill() })
	return p
}

// kill returns an error if the process had ended by itself.
func (p *process) kill() error {
	_ = p.Process.Kill()
	if err := p.Wait(); p.ProcessState == nil || p.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		return fmt.Errorf("%v had ended already: %v", p.Args, err)
	}
	return nil
}

// line returns the next line of output, or false at the end.
func (p *process) line(t *testing.T) (string, bool) {
	t.Helper()
	select {
	case line, more := <-p.output:
		return line, more
	case <-time.After(patience):
		t.Fatalf("%v hangs", p.Args)
		return "", false
	}
}

// finish has the process end by itself, and checks that it does so cleanly.
func (p *process) finish(t *testing.T) {
	t.Helper()
	gputest.Check(t, p.input.Close())
	for more := true; more; {
		_, more = p.line(t)
	}
	gputest.Check(t, p.Wait())
}

func startGo(t *testing.T, role ...string) *process {
	return start(t, exec.Command(gputest.Must(os.Executable())), "FEED_TEST_ROLE="+strings.Join(role, " "))
}

// pythonFor returns an interpreter for a library of testdata/libraries.py, or skips the test.
func pythonFor(t *testing.T, library string) string {
	module, _, _ := strings.Cut(strings.Replace(library, "driver", "numpy", 1), "-")
	program, err := testenv.FindPython("numpy", module)
	switch {
	case err != nil && module == "numpy":
		testenv.NoTool(t, err)
	case err != nil:
		testenv.NoGPU(t, err)
	}
	return program
}

// setup is a producer and the kind of viewer that watches it.
type setup struct {
	// library is one of testdata/libraries.py, or "go".
	library string
	// command, for another language, returns the producer's program and first arguments, or skips the test. The library
	// is then only a name.
	command func(t *testing.T) []string
	// fake puts the producer on python/tests/fake_cuda.c.
	fake bool
	// producer and viewer are where each end works.
	producer, viewer gpu.Backend
	// direct says that no data may go through the host.
	direct bool
}

func (s setup) String() string {
	name := fmt.Sprintf("%s on %s to %s", s.library, s.producer, s.viewer)
	if s.fake {
		name = fmt.Sprintf("%s on a fake GPU, direct %v", s.library, s.direct)
	}
	return name
}

// prepare skips the test if need be, and returns the viewer's device and
// identity, and a function that starts the producer.
func (s setup) prepare(t *testing.T, wrap func(driver.Device) driver.Device) (d *gpu.ComputeDevice, identity string, produce func(mode, name string) *process) {
	if s.producer != s.viewer {
		open(t, s.producer, nil)
	}
	d = open(t, s.viewer, wrap)
	identity = gputest.Must(identify(d))
	if s.library == "go" {
		return d, identity, func(_, name string) *process { return startGo(t, "producer", string(s.producer), name) }
	}
	var command []string
	if s.command != nil {
		command = s.command(t)
	} else {
		command = []string{pythonFor(t, s.library), "testdata/producer.py", s.library}
	}
	root := filepath.Join(testenv.Root(t), "python")
	env := []string{"PYTHONPATH=" + root, "PYTHONDONTWRITEBYTECODE=1", "OPENBLAS_NUM_THREADS=1"}
	if s.fake {
		dir := t.TempDir()
		if out, err := exec.Command("cc", "-shared", "-fPIC", "-pthread", "-o", dir+"/libcuda.so.1", root+"/tests/fake_cuda.c").CombinedOutput(); err != nil {
			testenv.NoTool(t, fmt.Errorf("cc: %w: %s", err, out))
		}
		if env = append(env, "LD_LIBRARY_PATH="+dir); s.direct {
			identity = fakeGPU
		}
	}
	return d, identity, func(mode, name string) *process {
		return start(t, exec.Command(command[0], slices.Concat(command[1:], []string{mode, name})...), env...)
	}
}

func (s setup) checkTransport(t *testing.T, frame *capture.Frame) {
	t.Helper()
	if info := frame.Info(); (info.HostBytes == 0) != s.direct || len(info.Warnings) > 0 {
		t.Fatalf("%d bytes came through the host: %q %q", info.HostBytes, info.Notes, info.Warnings)
	}
}
