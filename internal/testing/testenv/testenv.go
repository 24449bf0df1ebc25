// Package testenv finds what tests need outside their own package: the
// repository, the sample captures, Python, and whether a GPU is demanded.
package testenv

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("the test must run inside the repository")
		}
		dir = filepath.Dir(dir)
	}
}

// Shared returns the path of a sample, such as "captures/pcd/bunny_v05.pcd",
// and skips the test where it is absent. Samples are in $POINTGLASS_SHARED, or
// in the folder "shared" beside the repository.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("POINTGLASS_SHARED")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared")
	}
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the sample is absent: %v", err)
	}
	return path
}

// NoGPU ends a test that needs a GPU and found none: a skip, or a failure when
// POINTGLASS_REQUIRE_GPU=1.
func NoGPU(t testing.TB, reason error) {
	t.Helper()
	if os.Getenv("POINTGLASS_REQUIRE_GPU") == "1" {
		t.Fatalf("POINTGLASS_REQUIRE_GPU=1, but: %v", reason)
	}
	t.Skipf("needs a GPU: %v", reason)
}

// NoTool ends a test that needs an outside program or library and found none:
// a skip, or a failure when POINTGLASS_REQUIRE_TOOLS=1.
func NoTool(t testing.TB, reason error) {
	t.Helper()
	if os.Getenv("POINTGLASS_REQUIRE_TOOLS") == "1" {
		t.Fatalf("POINTGLASS_REQUIRE_TOOLS=1, but: %v", reason)
	}
	t.Skipf("needs a tool that .ci/run installs: %v", reason)
}

// HasRaceDetector says whether the tests were built with -race.
func HasRaceDetector() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Must returns v, and panics if err is set, which fails the test with a trace to the line.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
