package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/app/cli/doctor"
	"github.com/pointglass/pointglass/internal/app/route/bench"
	"github.com/pointglass/pointglass/internal/testing/gltest"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

// onMesa keeps EGL from any other vendor's driver.
func onMesa(t *testing.T) string {
	found := gputest.Must(filepath.Glob("/usr/share/glvnd/egl_vendor.d/*mesa.json"))
	if len(found) == 0 {
		t.Skip("Mesa's EGL is not installed")
	}
	return "__EGL_VENDOR_LIBRARY_FILENAMES=" + found[0]
}

// preferring returns the variable that has a library found before the system's.
func preferring(library string) string {
	return "LD_LIBRARY_PATH=" + strings.TrimSuffix(filepath.Dir(library)+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
}

func TestDriverTooOldForThePTX(t *testing.T) {
	t.Parallel()
	needGL(t)
	library := temporary(t, "libcuda.so.1")
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.NoTool(t, err)
	}
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", library, "testdata/old_cuda.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	old, path := preferring(library), temporary(t, "a.png")
	const why = "too old for the kernels: install a driver for CUDA 12.2 or later"
	prepare(t, "screenshot", small, "--view", "color", "-o", path).with(old, onMesa(t)).exits(0, why, "Using ", "(cpu)")
	if gltest.Differing(gltest.ReadPNG(t, path), shoot(t, small, "--view", "color", "--backend", "cpu"), 0) > 0 {
		t.Error("the fall-back draws another picture")
	}
	shooting(t, small, "--backend", "cuda").with(old).fails(1, why)
	report := decode[doctor.Report](prepare(t, "doctor", "--json").with(old, onMesa(t)).exits(0))
	if !strings.Contains(report.DeviceProblem, why) || !strings.Contains(report.Paths[0].Fix, "driver") {
		t.Errorf("the doctor says %+v", report)
	}
}

func TestMesaBesideCUDA(t *testing.T) {
	t.Parallel()
	gputest.Open(t, gpu.Options{Backend: gpu.CUDA})
	mesa, path := onMesa(t), temporary(t, "a.png")
	report := decode[doctor.Report](prepare(t, "doctor", "--json").with(mesa).exits(0))
	for _, p := range report.Paths {
		if report.SameGPU || p.Works != p.Name.ThroughHost() || !p.Works && !strings.Contains(p.Fix, "__NV_PRIME_RENDER_OFFLOAD") {
			t.Errorf("on %q the doctor says %+v", report.Headless.Renderer, p)
		}
	}
	prepare(t, "screenshot", small, "--size", "200x150", "-o", path).with(mesa).exits(0, "zero-copy is unavailable: OpenGL runs on", "Using host-copy", "viewer doctor")
	if gltest.Differing(gltest.ReadPNG(t, path), shoot(t, small, "--size", "200x150"), 0) > 0 {
		t.Error("the fall-back draws another picture")
	}
	shooting(t, small, "--path", "zero-copy").with(mesa).fails(1, "OpenGL runs on")
}

func TestBenchOfLayers(t *testing.T) {
	t.Parallel()
	needGL(t)
	p := prepare(t, "bench", "--work", "layers", "--json", "--backend", "cpu", "--grid", "32x24",
		"--path", "host-copy", "--raster", "compute")
	rows := decode[bench.Report](p.exits(0)).Rows
	if len(rows) != 2 {
		t.Fatalf("got %+v", rows)
	}
	for i, layers := range []int{4, 16} {
		row := rows[i]
		if row.Work != "layers-"+strconv.Itoa(layers) || row.Points != layers*32*24 || row.HostBytes != 1920*1080*4 {
			t.Errorf("got %+v", row)
		}
	}
	prepare(t, "bench", "--work", "everything").exits(2, "choose one of frame, layers")
}

func TestNoDisplay(t *testing.T) {
	t.Parallel()
	prepare(t, small).fails(1, "DISPLAY is not set", "viewer screenshot")
	prepare(t, small).with("DISPLAY=nonsense").fails(1, "the display nonsense", "viewer screenshot")
}

func TestNoEGL(t *testing.T) {
	t.Parallel()
	broken := temporary(t, "libEGL.so.1")
	gputest.Check(t, os.WriteFile(broken, nil, 0o666))
	for environment, words := range map[string]string{preferring(broken): "install libegl1", "__EGL_VENDOR_LIBRARY_FILENAMES=" + broken: "libegl"} {
		shooting(t, small).with(environment).fails(1, "cannot draw without a window", words)
		prepare(t, "bench", "--grid", "8x8").with(environment).fails(1, words)
		if p := prepare(t, "doctor").with(environment).exits(1, "nothing can be drawn"); !strings.Contains(p.stdout.String(), words) {
			t.Errorf("the doctor says %s", &p.stdout)
		}
		prepare(t, "convert", small, temporary(t, "a.png")).with(environment).exits(0)
	}
}

func TestTooOldAGL(t *testing.T) {
	t.Parallel()
	needGL(t)
	old := []string{onMesa(t), "__GLX_VENDOR_LIBRARY_NAME=mesa", "MESA_GL_VERSION_OVERRIDE=3.1"}
	shooting(t, small).with(old...).fails(1, "OpenGL 3.3", "driver")
	if _, err := exec.LookPath("xvfb-run"); err != nil {
		testenv.NoTool(t, err)
	}
	// xvfb-run of older systems joins the two outputs.
	if p := prepare(t, small).with(old...).under("xvfb-run", "-a").exits(1); !strings.Contains(p.stdout.String()+p.stderr.String(), "cannot open a window with OpenGL 3.3") {
		t.Errorf("the window says %s%s", &p.stdout, &p.stderr)
	}
}

func TestHugeSizesAreRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	needGL(t)
	if testenv.HasRaceDetector() {
		t.Skip("the race detector needs more address space than the cap")
	}
	// CUDA cannot start in so little address space.
	const limit, cpu = "-v 2097152", "--backend=cpu"
	// Go and glibc size themselves so on a machine with 64 cores.
	manyCores := []string{"GOMAXPROCS=64", "MALLOC_ARENA_MAX=512"}
	prepare(t, "info", "sim:612x512", cpu).with(manyCores...).limited(limit).exits(0)
	for line, words := range map[string]string{
		"info sim:100000x100000":                        "over the limit",
		"info sim:99999999999999999999x2":               "sim:",
		"info sim:40000x40000":                          "choose a smaller grid",
		"convert sim:12000x12000 a.ply":                 "choose a smaller grid",
		"record sim:12000x12000 -o a.mcap":              "choose a smaller grid",
		"bench --grid 100000x100000":                    "over the limit",
		"bench --grid 12000x12000":                      "choose a smaller grid",
		"screenshot -o a.png --size 16385x1":            "over the limit of 16384",
		"screenshot -o a.png --size 16384x16384 --ui":   "over the limit",
		"screenshot -o a.png --size 9999999999999999x9": "over the limit",
		"--size 100000x100000":                          "over the limit",
		"--screenshot-size 100000x100000":               "over the limit",
	} {
		p := prepare(t, append(strings.Fields(line), cpu)...).with(manyCores...).limited(limit)
		p.Dir = t.TempDir()
		if p.fails(1, words); len(gputest.Must(os.ReadDir(p.Dir))) > 0 {
			t.Errorf("%s left a file", line)
		}
	}
}

func TestFullAndReadOnlyDisks(t *testing.T) {
	t.Parallel()
	needGL(t)
	for name, command := range map[string]string{"a.png": "screenshot sim:200x150 --view color -o", "a.ply": "convert sim:200x150", "a.mcap": "record sim:200x150 --frames 50 -o"} {
		writing := func(path string) *process {
			return prepare(t, append(strings.Fields(command), path, "--backend=cpu")...)
		}
		full := temporary(t, name)
		gputest.Check(t, os.Symlink("/dev/full", full))
		writing(full).fails(1, full+": cannot", "no space left")
		// Not even root may make a file in /sys.
		writing("/sys/"+name).fails(1, "/sys/"+name+": cannot")

		// This disk fills in the middle of the file.
		path := temporary(t, name)
		gputest.Check(t, os.WriteFile(path, []byte("old"), 0o666))
		writing(path).with("MESA_SHADER_CACHE_DISABLE=true").limited("-f 16").fails(1, path+": cannot", "too large")
		if left := gputest.Must(os.ReadDir(filepath.Dir(path))); name != "a.mcap" && (len(left) != 1 || string(gputest.Must(os.ReadFile(path))) != "old") {
			t.Errorf("%s did not stay as it was: the folder has %v", name, left)
		}
	}
	p := prepare(t, "info", small, "--json")
	p.Stdout = gputest.Must(os.OpenFile("/dev/full", os.O_WRONLY, 0))
	p.exits(1, "no space left")
}
