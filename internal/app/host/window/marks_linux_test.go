package window_test

import (
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/internal/testing/testenv"
)

// openPicker shows the feed of testdata/picker.py. output waits for the script to end.
func openPicker(t *testing.T) (u *user, output func() string) {
	t.Helper()
	python := testenv.Python(t)
	// The window moves to another working folder, and chooses where feeds are.
	path, library := gputest.Must(filepath.Abs("testdata/picker.py")), filepath.Join(testenv.Root(t), "python")
	u = launch(t, device(t), "feed:picker", tall)

	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	script := exec.CommandContext(ctx, python, path)
	script.Env = append(os.Environ(), "PYTHONPATH="+library, "PYTHONDONTWRITEBYTECODE=1")
	var printed strings.Builder
	script.Stdout = &printed
	script.Stderr = os.Stderr
	output = sync.OnceValue(func() string {
		_ = script.Wait()
		return printed.String()
	})
	t.Cleanup(func() {
		cancel()
		output()
	})
	gputest.Check(t, script.Start())
	u.await("the feed's layers", func(s screen) bool {
		return len(s.Layers) == 2 && s.hasFrames() && s.Settled && s.camera().Distance > 0 && len(s.Panes) > 0
	})
	return u, output
}

func (u *user) awaitCount(points int) screen {
	u.t.Helper()
	return u.await(fmt.Sprint(points, " points"), func(s screen) bool { return s.shown().Count == points && s.Settled })
}

func TestAClassesTickBox(t *testing.T) {
	u, _ := openPicker(t)
	u.use("Appearance/Colour by", "list/label")
	u.find("stage/class legend")
	all := []model.Class{{ID: 40, Count: 300}, {ID: 44, Count: 600}, {ID: 48, Count: 300}}
	inMiddle := u.now().project([3]float64{0, -200, 0})
	if class := u.probe(inMiddle).Status.Tools.Probe.Class; class == nil || class.ID != 44 {
		t.Errorf("a point in the middle has the class %+v, want 44", class)
	}

	u.use("classes/44")
	if got := u.awaitCount(600).shown().Classes; !slices.Equal(got, all) {
		t.Errorf("with one hidden, the classes are %v, want %v", got, all)
	}
	u.move(inMiddle)
	u.await("nothing under the pointer", func(s screen) bool { return s.Settled && !s.Status.Tools.Hovering })
	u.use("Classes/None")
	u.awaitCount(0)
	u.use("classes/48")
	u.awaitCount(300)
	u.use("Classes/All")
	u.awaitCount(1200)

	u.use("fold/Classes", "fold/Appearance")
	u.await("room for the filter", func(s screen) bool { return s.Controls["Appearance/Colour by"].Rect.Empty() })
	u.use("fold/Filter", "Filter/channel low")
	u.enter("44")
	u.awaitCount(900)
}

func TestHoveringAndClickingABox(t *testing.T) {
	u, output := openPicker(t)
	s := u.now()
	// Neither a drag nor a tool's click is one for the producer, which reports only the first.
	floor := s.project([3]float64{0, -200, 0})
	u.drag(left, floor, floor.Add(image.Pt(12, 0)))
	u.press("m")
	u.click(u.now().project([3]float64{0, -200, 0}))
	u.awaitEnds(1)
	u.press("Escape")

	at := u.now().project([3]float64{200, 50, 150})
	if got := u.probe(at).Status.Tools.Probe; got.Item == nil || got.Layer != s.Layers[1].ID {
		t.Fatalf("the box is probed as %+v", got)
	}
	u.checkClipboard("Copied the item", "Layer\tfound", "Box\t1", "Text\t'=gear",
		"X\t200.00 mm", "Y\t50.00 mm", "Z\t150.00 mm", "Roll pitch yaw\t0°, 0°, 90°", "Size\t120 × 80 × 60 mm")
	u.click(at)
	if got := output(); got != "found 1 7\n" {
		t.Errorf("the producer heard of %q, want box 1 of the layer found in frame 7", got)
	}
}

const pointerRobot = `<robot name="pointer">
  <link name="base"><visual><geometry><box size="1.2 1.2 0.05"/></geometry></visual></link>
  <link name="tip"><visual><origin xyz="0.4 0 0"/><geometry><box size="0.15 0.15 0.15"/></geometry></visual></link>
  <joint name="turn" type="revolute">
    <parent link="base"/><child link="tip"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/><limit lower="-2" upper="2"/>
  </joint>
</robot>`

func TestAJointsSlider(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pointer.urdf")
	gputest.Check(t, os.WriteFile(path, []byte(pointerRobot), 0o666))
	u := open(t, path)
	checkTip := func(angle float64) {
		t.Helper()
		s := u.await("the joint's value", func(s screen) bool {
			return s.Settled && len(s.shown().Joints) == 1 && s.shown().Joints[0].Value == angle
		})
		want := mgl64.Vec3{0.4 * math.Cos(angle), 0.4 * math.Sin(angle), 0.2}.Mul(model.Meters.In(s.Status.Unit))
		item := u.probe(s.project(want)).Status.Tools.Probe.Item
		if item == nil || item.Name != "tip" || want.Sub(placed(item.Pose, [3]float64{})).Len() > 1e-4*want.Len() {
			t.Errorf("at %.2f radians the item at %v is %+v", angle, want, item)
		}
	}
	checkTip(0)
	from := u.find("Joints/turn")
	slider := u.now().Controls["Joints/turn"].Rect
	angle := u.drag(left, from, image.Pt(slider.Min.X+slider.Dx()*7/8, from.Y)).layer().Joints["turn"]
	near(t, "the angle three quarters of the way to the limit", angle, 1.5, 0.2)
	checkTip(angle)
	u.use("Joints/reset turn")
	checkTip(0)
}
