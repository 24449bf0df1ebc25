package loop

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/device/compute"
	"github.com/pointglass/pointglass/internal/device/driver"
	"github.com/pointglass/pointglass/internal/testing/gltest"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

// level is how much the process has of something that could leak.
type level struct {
	name  string
	value int
}

// steadyAllocators stops what would raise the resident size though nothing leaks.
func steadyAllocators(t testing.TB) {
	// A test binary, unlike the viewer, profiles its memory, and keeps a record of each stack and size that it samples.
	rate := runtime.MemProfileRate
	runtime.MemProfileRate = 0
	t.Cleanup(func() { runtime.MemProfileRate = rate })

	// malloc_trim leaves the free end of a thread's arena. glibc gives that back itself if it has a fixed threshold and no fast bins.
	if mallopt, err := purego.Dlsym(purego.RTLD_DEFAULT, "mallopt"); err == nil {
		const trimThreshold, largestFast = ^uintptr(0), 1 // M_TRIM_THRESHOLD and M_MXFAST
		purego.SyscallN(mallopt, trimThreshold, 128<<10)
		purego.SyscallN(mallopt, largestFast, 0)
	}
}

// fillDrawQueue leaves llvmpipe's queue the same every time. It gains a place for each picture that waits, up to 64,
// never shrinks, and keeps each place's last work. So many tiny pictures are made to wait behind a slow one.
func fillDrawQueue() {
	if !strings.Contains(gl.GoStr(gl.GetString(gl.RENDERER)), "llvmpipe") {
		return
	}
	// The slow one may be done early, if this thread loses its core.
	for range 4 {
		clearPictures(1, 4096)
		clearPictures(128, 1)
		gl.Finish()
	}
}

func clearPictures(count int, side int32) {
	var framebuffer, colors uint32
	gl.GenRenderbuffers(1, &colors)
	defer gl.DeleteRenderbuffers(1, &colors)
	gl.BindRenderbuffer(gl.RENDERBUFFER, colors)
	gl.RenderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, side, side)
	gl.GenFramebuffers(1, &framebuffer)
	defer gl.DeleteFramebuffers(1, &framebuffer)
	gl.BindFramebuffer(gl.FRAMEBUFFER, framebuffer)
	gl.FramebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, colors)
	for range count {
		gl.Clear(gl.COLOR_BUFFER_BIT)
		gl.Flush()
	}
}

// residentBytes leaves out the pages of mapped files. Linux drops those on a busy machine, which would hide growth.
// A driver's page-locked memory and shared memory count, though they look like files.
func residentBytes() (total int) {
	counted := "Rss:"
	for line := range strings.Lines(string(gputest.Must(os.ReadFile("/proc/self/smaps")))) {
		fields := strings.Fields(line)
		switch startsMapping := !strings.HasSuffix(fields[0], ":"); {
		case startsMapping && isOrdinaryFile(strings.Join(fields[5:], " ")):
			counted = "Anonymous:"
		case startsMapping:
			counted = "Rss:"
		case fields[0] == counted:
			total += gputest.Must(strconv.Atoi(fields[1])) << 10
		}
	}
	return total
}

func isOrdinaryFile(name string) bool {
	return strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/memfd:")
}

// levels waits for the device, gives back all that is free, and measures the rest.
func levels(t testing.TB, d *gpu.ComputeDevice) []level {
	gl.Finish()
	fillDrawQueue()
	for _, s := range []gpu.StreamOrQueue{d.StreamOrQueue(), gputest.Must(d.Stream("pointglass/display"))} {
		gputest.Check(t, d.SynchronizeStream(s))
	}
	d.TrimPool()
	// The second collection empties what the first moved to sync.Pool's victim cache.
	runtime.GC()
	debug.FreeOSMemory()
	if trim, err := purego.Dlsym(purego.RTLD_DEFAULT, "malloc_trim"); err == nil {
		purego.SyscallN(trim, 0)
	}
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	pool := d.PoolStats()
	all := []level{
		{"bytes in Go's heap", int(heap.HeapAlloc)},
		{"bytes in the pool", pool.InUse + pool.Idle},
		{"GL objects", gltest.Objects()},
		{"file descriptors", len(gputest.Must(os.ReadDir("/proc/self/fd")))},
		{"goroutines", runtime.NumGoroutine()},
	}
	// The race detector's own records grow by a few per cent in a short run.
	if !testenv.HasRaceDetector() {
		all = append(all, level{"resident bytes", residentBytes()})
	}
	// Elsewhere the driver's figure is the whole host's, or unknown.
	if d.Info().Backend == gpu.CUDA {
		gputest.Check(t, compute.Driver(d, func(drv driver.Device) error {
			free, err := drv.FreeMemory()
			all = append(all, level{"bytes used on the GPU", d.Info().Memory - free})
			return err
		}))
	}
	return all
}

// growth is in per cent.
func growth(before, after level) float64 {
	return 100 * float64(after.value-before.value) / float64(max(before.value, 1))
}

// grown names the levels that have grown by more than 2%.
func grown(before, after []level) (complaints []string) {
	for i := range before {
		if by := growth(before[i], after[i]); by > 2 {
			complaints = append(complaints, fmt.Sprintf("the %s grew by %.1f%%", before[i].name, by))
		}
	}
	return complaints
}

// compareLevels logs them all, and then fails for each that has grown by more than 2%.
func compareLevels(t testing.TB, before, after []level) {
	t.Helper()
	for i := range before {
		t.Logf("%-22s %12d -> %12d  %+.2f%%", before[i].name, before[i].value, after[i].value, growth(before[i], after[i]))
	}
	for _, complaint := range grown(before, after) {
		t.Error(complaint)
	}
}
