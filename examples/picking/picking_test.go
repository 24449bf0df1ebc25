package picking

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/cloud/marks"
	"github.com/pointglass/pointglass/internal/cloud/rig"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
	"github.com/pointglass/pointglass/source"
)

func TestShowsItsLayersAndHearsAClick(t *testing.T) {
	if lines := bytes.Count(gputest.Must(os.ReadFile("picking.py")), []byte("\n")); lines >= 30 {
		t.Errorf("the script has %d lines", lines)
	}
	python := testenv.Python(t)
	// A socket's path must be short.
	runtime := gputest.Must(os.MkdirTemp("/tmp", "picking"))
	defer func() { _ = os.RemoveAll(runtime) }()
	t.Setenv("XDG_RUNTIME_DIR", runtime)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	var output bytes.Buffer
	script := exec.CommandContext(ctx, python, "picking.py")
	script.Env = append(os.Environ(), "PYTHONPATH=../../python", "PYTHONDONTWRITEBYTECODE=1")
	script.Stdout = &output
	script.Stderr = os.Stderr
	gputest.Check(t, script.Start())

	// Turning zeros into holes wraps the subscriber, which must not lose its layers or its picks.
	options := source.Options{Zeros: capture.ZerosHoles}
	camera := gputest.Must(source.Open(ctx, gputest.Open(t, gpu.Options{Backend: gpu.CPU}), "feed:picker", options))
	defer func() { _ = camera.Close() }()
	frame := gputest.Must(camera.Capture(ctx))
	defer frame.Release()
	var got []string
	for _, layer := range marks.Of(frame).Layers {
		kind, count := marks.Describe(layer.Frame)
		got = append(got, fmt.Sprint(layer.Name, " ", kind, " ", count, marks.Of(layer.Frame).Problem))
	}
	want := []string{"scan cloud -1", "instances image 1", "found boxes 12", "grasps poses 5", "model mesh 384"}
	if !slices.Equal(got, want) {
		t.Errorf("the layers are %q, want %q", got, want)
	}

	camera.(rig.Listener).SendPick(rig.Pick{Layer: "found", Index: 3})
	gputest.Check(t, script.Wait())
	if !strings.Contains(output.String(), "number 3 of found") {
		t.Errorf("the script printed %q", output.String())
	}
}
