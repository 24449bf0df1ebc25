package viewer

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pointglass/pointglass/internal/gputest"
	"github.com/pointglass/pointglass/internal/state"
)

func TestRecentSourcesHoldInAnyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	gputest.Check(t, os.Mkdir("feed", 0o777))
	here, v := gputest.Must(os.Getwd()), &Viewer{Settings: new(state.Settings)}
	for _, name := range []string{"feed", "simulated.ply", "sim", "realsense:a.bag", "realsense:8123", "feed"} {
		v.remember(name)
	}
	want := []string{"feed", "realsense:8123", "realsense:" + filepath.Join(here, "a.bag"), filepath.Join(here, "simulated.ply")}
	if !slices.Equal(v.Settings.Recent, want) {
		t.Errorf("got %q, want %q", v.Settings.Recent, want)
	}
}
