package loop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/app/world"
	"github.com/pointglass/pointglass/internal/testing/gltest"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

// benchDevice opens CUDA for a camera's grid, or without it the CPU for a small one.
func benchDevice(b *testing.B) (*gpu.ComputeDevice, image.Point) {
	if _, err := gpu.Devices(gpu.CUDA); err != nil && os.Getenv("POINTGLASS_REQUIRE_GPU") != "1" {
		return gputest.CPU(b), image.Pt(612, 512)
	}
	return gputest.Open(b, gpu.Options{Backend: gpu.CUDA}), image.Pt(2448, 2048)
}

func reportTimes(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, "p99-ms")
}

// BenchmarkInspect times whole frames to glFinish, each of a new capture that is ready on the device.
func BenchmarkInspect(b *testing.B) {
	d, grid := benchDevice(b)
	var frames []*capture.Frame
	for i := range 3 {
		frames = append(frames, captureOf(b, d, fmt.Sprintf("sim:%dx%d", grid.X, grid.Y), 10*i))
		defer frames[i].Release()
	}
	for _, path := range []string{model.Auto, "zero-copy"} {
		for _, view := range []model.ViewKind{model.Cloud, model.Depth} {
			for _, tools := range []bool{false, true} {
				if path != model.Auto && d.Info().Backend != gpu.CUDA || view != model.Cloud && !tools {
					continue
				}
				b.Run(fmt.Sprintf("%s/%dx%d/%s/%s/tools=%t", d.Info().Backend, grid.X, grid.Y, path, view, tools), func(b *testing.B) {
					gltest.Context(b)
					r := newRig(b, d, false, func(s *model.Settings) { s.Route.Path, s.View = path, view })
					r.lay(image.Pt(1920, 1080), view)
					r.load("sim:8x6")
					if tools {
						r.look().ColorBy = model.ByDepth
						r.input.Hover = model.Pointer{View: model.View{Kind: view}, At: image.Pt(960, 540)}
						measureCells(r.Settings, r.layer().ID, image.Rectangle{grid.Div(4), grid.Mul(3).Div(4)})
					}
					gputest.Check(b, r.World.Show(r.layer(), gputest.Must(frames[0].Clone())))
					r.settle()
					r.inspect(b, frames, tools)
				})
			}
		}
	}
}

func (r *rig) inspect(b *testing.B, frames []*capture.Frame, tools bool) {
	answers := &r.Tools
	frame := func(i int) time.Duration {
		answers.Probe = nil
		start := time.Now()
		gputest.Check(b, r.World.Show(r.layer(), gputest.Must(frames[i%len(frames)].Clone())))
		r.turn()
		gputest.Check(b, r.views.Collect(true))
		gputest.Check(b, r.gauge.Settle(&r.Settings.Document))
		gl.Finish()
		took := time.Since(start)
		if tools && (answers.Probe == nil || answers.Measured[0].Fit == nil || r.layer().Status.Views[r.View.Kind].Legend == nil) {
			b.Fatalf("a tool has no answer: %+v", *answers)
		}
		return took
	}
	for i := range 6 {
		frame(i)
	}
	times, read := make([]time.Duration, 0, 1<<14), r.views.ReadBack
	b.ReportAllocs()
	for b.Loop() {
		times = append(times, frame(len(times)))
	}
	reportTimes(b, times)
	b.ReportMetric(float64(r.views.ReadBack-read)/float64(len(times)), "B-read-back/op")
}

// BenchmarkFeedLatency times a Python producer's frames from publish to glFinish.
func BenchmarkFeedLatency(b *testing.B) {
	d, grid := benchDevice(b)
	libraries := []string{"numpy"}
	if d.Info().Backend == gpu.CUDA {
		libraries = []string{"torch", "cupy"}
	}
	for _, library := range libraries {
		b.Run(fmt.Sprintf("%s/%dx%d/%s", d.Info().Backend, grid.X, grid.Y, library), func(b *testing.B) {
			interpreter, err := testenv.FindPython(library)
			if err != nil {
				b.Skip(err)
			}
			ownFeeds(b)
			gltest.Context(b)
			r := newRig(b, d, false, func(s *model.Settings) { s.Playback.Paused = false })
			r.lay(image.Pt(1920, 1080), model.Cloud)
			r.Start(world.Start{Names: []string{"feed:bench"}})
			python := filepath.Join(testenv.Root(b), "python")
			producer := exec.CommandContext(b.Context(), interpreter, filepath.Join(python, "benchmarks", "publish.py"), library,
				"--name", "bench", "--seconds", "2.5", "--grid", fmt.Sprintf("%dx%d", grid.X, grid.Y))
			producer.Env = append(os.Environ(), "PYTHONPATH="+python, "PYTHONDONTWRITEBYTECODE=1")
			r.follow(b, producer)
		})
	}
}

func (r *rig) follow(b *testing.B, producer *exec.Cmd) {
	var results, messages bytes.Buffer
	producer.Stdout, producer.Stderr = &results, &messages
	ended := make(chan error, 1)
	go func() { ended <- producer.Run() }()
	var times []time.Duration
	hostBytes := 0
	for running := true; running; {
		select {
		case <-r.Woken():
		case err := <-ended:
			if running = false; err != nil {
				b.Fatalf("the producer failed: %v\n%s", err, &messages)
			}
		}
		old := r.World.Flow().Shown
		r.turn()
		if gl.Finish(); r.World.Flow().Shown != old {
			times = append(times, time.Since(r.World.Flow().Published))
			hostBytes = max(hostBytes, r.Speed.HostBytes+r.Speed.SourceBytes)
		}
	}
	// The first frames load kernels and make buffers.
	const warm = 5
	var printed struct {
		With    map[string]float64 `json:"with_viewer"`
		Without map[string]float64 `json:"without_viewer"`
	}
	if err := json.Unmarshal(results.Bytes(), &printed); err != nil || len(times) <= warm {
		b.Fatalf("%d frames arrived (%+v), and the producer printed:\n%s%s", len(times), *r.layer().Status, &results, &messages)
	}
	b.Logf("%d frames by %s; the producer printed %s", len(times), r.Path, &results)
	reportTimes(b, times[warm:])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(hostBytes), "host-B/frame")
	b.ReportMetric(printed.With["median_ms"], "publish-ms")
	b.ReportMetric(printed.Without["median_ms"], "unwatched-publish-ms")
}
