package loop

import (
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/app/model"
	"github.com/pointglass/pointglass/internal/app/model/filter"
	"github.com/pointglass/pointglass/internal/app/model/pose"
	"github.com/pointglass/pointglass/internal/app/world"
	"github.com/pointglass/pointglass/internal/cloud/marks"
	"github.com/pointglass/pointglass/internal/device/produce"
	"github.com/pointglass/pointglass/internal/testing/gltest"
	"github.com/pointglass/pointglass/internal/testing/gputest"
	"github.com/pointglass/pointglass/render"
	"github.com/pointglass/pointglass/render/scene"
)

const (
	// shortSoak is the most frames of a run that is too short to settle.
	shortSoak = 4000
	// longestWarmUp is past the frames in which NVIDIA's GL has been seen to do most of the enlarging of its page-locked pools.
	longestWarmUp = 70_000
	// soughtFrames is how far into an endless source the soak seeks. A map holds all the frames on the way.
	soughtFrames = 24
)

// soak is a viewer whose every setting is changed at random.
type soak struct {
	*rig
	random    *rand.Rand
	reference *render.Renderer
	plain     *plainProducer
	marked    *markedProducer
	audience  *audience
	dials     []dial
	// large is a source of a real camera's size, and largePane a real window's.
	large     string
	largePane image.Point

	size       image.Point
	thumbnails bool
	// every is how many turns share a capture, or zero to let the source play.
	every int
	// stretch is the fewest frames between two changes.
	stretch int

	// scrubs says that the user goes back and forth in the live sources' history.
	scrubs bool

	turns  int
	counts soakCounts
}

// soakCounts show that a run has done what it claims.
type soakCounts struct {
	// These are frames: with a new capture, with several layers, with marks, from the past, and so on.
	captures, layered, marked, scrubbed, mapped, compared, served int
	changes, added                                                int
	// These were checked: panes, browsers' canvases, and scenes in a new viewer.
	pictures, canvases, scenes int
}

// dial is one thing that a user can change. Position 0 is the cheapest.
type dial struct {
	name      string
	positions int
	set       func(int)
	// costly dials are at 0 for most of the time, which keeps a long soak short.
	costly bool
}

func choice[T any](name string, field *T, values ...T) dial {
	return dial{name: name, positions: len(values), set: func(i int) { *field = values[i] }}
}

// lookChoice is choice for a part of the layer's look, which moves with each edit.
func lookChoice[T any](s *soak, name string, field func(*model.Look) *T, values ...T) dial {
	return dial{name: name, positions: len(values), set: func(i int) { *field(s.look()) = values[i] }}
}

func costly(d dial) dial {
	d.costly = true
	return d
}

func fromEnvironment(t *testing.T, name string, otherwise int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	gputest.Check(t, err)
	return n
}

func TestSoak(t *testing.T) {
	frames, seed := fromEnvironment(t, "POINTGLASS_SOAK_FRAMES", 200), fromEnvironment(t, "POINTGLASS_SOAK_SEED", 1)
	ownFeeds(t)
	steadyAllocators(t)
	gltest.Each(t, func(t *testing.T, d *gpu.ComputeDevice) {
		start := time.Now()
		s := newSoak(t, d, seed)
		// A short soak changes as often as its length allows.
		s.stretch = min(max(frames/400, 4), 50)
		s.warmUp()
		if c := s.counts; min(c.layered, c.marked, c.scrubbed, c.mapped, c.compared, c.served, c.canvases, c.scenes) == 0 {
			t.Errorf("the warm-up has left something out: %+v", c)
		}
		if frames > shortSoak {
			// This walk is another, so that anything kept for each new state still shows.
			s.run(t, ^uint64(seed), min(frames, longestWarmUp))
		}
		// Drivers compile and keep a variant for each state that they meet, so
		// the warm-up ends with the start of the very walk that is measured.
		s.run(t, uint64(seed), min(frames, shortSoak))
		before := s.measure()
		t.Logf("%s, %s, seed %d: the warm-up drew %d frames in %.1f s", d, s.Renderer, seed, s.turns, time.Since(start).Seconds())

		// Which frames a playing source delivers depends on timing, so a short walk
		// may still meet a new state, or give the allocator a new arena. That
		// happens once, and a leak in every round.
		rounds := 1
		if frames <= shortSoak {
			rounds = 5
		}
		var after []level
		for round := range rounds {
			if round > 0 {
				t.Logf("round %d counts as warm-up: %q", round, grown(before, after))
				before = after
			}
			start = time.Now()
			s.turns = 0
			s.counts = soakCounts{}
			s.run(t, uint64(seed), frames)
			t.Logf("%d frames in %.1f s: %+v", s.turns, time.Since(start).Seconds(), s.counts)
			if after = s.measure(); len(grown(before, after)) == 0 {
				break
			}
		}
		compareLevels(t, before, after)
		if s.turns < frames {
			t.Errorf("only %d of %d frames were drawn", s.turns, frames)
		}
		if complaints := slices.DeleteFunc(s.logged, isFairComplaint); len(complaints) > 0 {
			t.Errorf("the viewer complained: %q", complaints)
		}
	})
}

// isFairComplaint finds what the viewer is right to say: its doubts on aligning layers that were chosen, filtered and
// posed at random, and that a live layer which was removed and brought back has lost its pinned frame.
func isFairComplaint(line string) bool {
	fair := []string{
		"The shape leaves the pose free",
		"the reference do not overlap",
		"Start from a closer pose",
		"and aligning needs",
		"is live, so it has no frame",
	}
	return slices.ContainsFunc(fair, func(words string) bool { return strings.Contains(line, words) })
}

func newSoak(t *testing.T, d *gpu.ComputeDevice, seed int) *soak {
	s := &soak{rig: newRig(t, d, true, nil), random: rand.New(rand.NewPCG(uint64(seed), 0)), large: "sim:160x128", largePane: image.Pt(200, 150), size: image.Pt(96, 64), every: 1}
	if d.Info().GPU && !testing.Short() {
		s.large, s.largePane = "sim:2448x2048", image.Pt(1920, 1080)
	}
	s.reference = gputest.Must(render.New(d))
	t.Cleanup(s.reference.Release)
	sims, folder := []string{"sim:48x40", "sim:48x40", "sim:48x40", "sim:56x31"}, t.TempDir()
	s.plain = newPlainProducer(t, sims)
	s.marked = newMarkedProducer(t)
	s.audience = newAudience(t, d)
	for i, sim := range sims {
		generate(t, d, filepath.Join(folder, fmt.Sprintf("%d.pcd", i)), sim, 7*i)
	}
	list := generate(t, d, "list.ply", "sim:40x30", 3)
	sources := []string{"sim:64x48", "sim:33x57", "sim:97x61", folder, list, plainFeed}
	set := s.Settings
	moved := filter.Transform{On: true, Matrix: pose.Identity()}
	moved.Matrix[3] = 25
	s.dials = []dial{
		choice("path", &set.Route.Path, s.available(model.Paths)...),
		choice("format", &set.Route.Format, scene.ColorFormats()...),
		choice("points", &set.Route.Points, model.Points...),
		choice("stream", &set.Route.Stream, s.available(model.Streams)...),
		choice("sync", &set.Route.Sync, model.Syncs...),
		choice("rasteriser", &set.Route.Raster, model.Rasters...),
		choice("view", &set.View, model.ViewKinds...),
		choice("pace", &s.every, 1, 1, 3, 0),
		lookChoice(s, "colour map", func(l *model.Look) *string { return &l.Colormap }, model.Colormaps...),
		lookChoice(s, "point size", func(l *model.Look) *int { return &l.PointSize }, 1, 0, 3),
		choice("eye-dome", &set.EyeDome, model.EyeDomes...),
		{name: "source", positions: len(sources), set: func(i int) { s.switchTo(sources[i]) }},
		{name: "pane size", positions: 3, set: func(int) { s.size = image.Pt(32+s.random.IntN(130), 24+s.random.IntN(100)) }},
		{name: "lines", positions: 2, costly: true, set: func(i int) { set.Axes, set.Ground = i > 0, i > 0 }},
		{name: "shading", positions: 3, costly: true, set: func(i int) { s.look().Smooth, s.look().Surface = i == 1, i == 2 }},
		{name: "tools", positions: 4, costly: true, set: s.useTool},
		costly(choice("layout", &s.thumbnails, false, true)),
		costly(lookChoice(s, "colouring", func(l *model.Look) *string { return &l.ColorBy },
			model.Auto, model.ByDepth, "snr", scene.ByNormals, scene.ByNothing, model.ByDeviation, model.ByDropout)),
		costly(lookChoice(s, "filter", func(l *model.Look) *filter.Filter { return &l.Filter },
			model.NoFilter(), filter.Filter{Downsample: 2}, filter.Filter{Transform: moved},
			filter.Filter{ZRange: filter.ZRange{On: true, Max: 1200}, SNR: filter.SNR{On: true, Min: 5}},
			filter.Filter{Radius: filter.Radius{On: true, Radius: 40, Neighbors: 4}, Normals: filter.Normals{On: true, Neighbors: 8}},
			filter.Filter{Voxels: filter.Voxels{On: true, Size: 30}, Statistical: filter.Statistical{On: true, Neighbors: 6, Deviations: 1}})),
	}
	s.dials = append(s.dials, s.sceneDials(folder, list)...)
	s.switchTo(sources[0])
	return s
}

func (s *soak) switchTo(source string) {
	look := *s.look()
	s.turn(model.Open{Name: source, Replace: true})
	s.until("opening "+source, func() bool { return len(s.Loading) == 0 })
	s.publish()
	s.until("the first frame of "+source, func() bool { return s.number() >= 0 && s.FittedCamera.Distance > 0 && !s.Working() })
	look.Pinned = false
	if look.ColorBy == model.ByDistance {
		look.ColorBy = model.Auto
	}
	*s.look() = look
}

func (s *soak) publish() {
	if s.shows(plainFeed) {
		s.plain.publish()
	}
	if s.shows(markedFeed) {
		s.marked.publish()
	}
}

func (s *soak) useTool(tool int) {
	s.input.Hover = model.Pointer{}
	middle := model.Pointer{View: s.View, At: s.size.Div(2)}
	switch tool {
	case 0:
		s.change(func(set *model.Settings) { set.Measurements = nil })
	case 1:
		s.input.Hover = middle
		s.turn(model.MarkEnd{Pointer: middle})
	case 2:
		s.change(func(set *model.Settings) { measureCells(set, s.layer().ID, image.Rect(2, 2, 15, 14)) })
	case 3:
		if world.IsGrid(s.layer().Cloud()) {
			s.turn(model.PinReference{Layer: s.layer().ID})
		}
	}
}

// draw draws some frames. The view moves in each, so each is drawn whether or not a capture has come.
func (s *soak) draw(frames int) {
	set := s.Settings
	for range frames {
		s.lay(s.size, s.View.Kind)
		for _, view := range model.ViewKinds {
			if s.thumbnails && view != s.View.Kind {
				s.input.Panes = append(s.input.Panes, model.Pane{View: model.View{Kind: view}, Rect: image.Rect(0, 0, 40, 30), Thumbnail: true})
			}
		}
		side := float64(s.turns%2*2 - 1)
		set.MoveCamera(&s.Status, func(c *scene.Camera) { c.Orbit(side, 0) })
		s.look().Window.X = side / 100
		if s.turns%cmp.Or(s.every, 8) == 0 {
			s.publish()
		}
		old := s.layer().Raw()
		s.turn(s.moveClock()...)
		s.count(old)
		if main := s.input.Panes[0].View.Kind; len(s.audience.browsers) > 0 && s.layer().Status.Views[main].Missing == "" {
			s.audience.show(s.picture(main))
			s.counts.served++
		}
		// A window's swap keeps the host from running far ahead.
		if s.turns++; s.turns%3 == 0 {
			gl.Finish()
		} else {
			gl.Flush()
		}
		s.notePresented()
	}
}

// moveClock plays or pauses, and returns this turn's seek or scrub.
func (s *soak) moveClock() []model.Command {
	if command := s.scrub(); command != nil {
		return []model.Command{command}
	}
	if s.scrubs && s.Timeline.History.Held {
		return nil
	}
	paused := s.every != 0 && !s.Timeline.HasLive
	s.Settings.Playback.Paused = paused
	if !paused || s.turns%s.every != 0 {
		return nil
	}
	return []model.Command{model.Seek{Frame: s.turns % cmp.Or(max(s.Timeline.Length, 0), soughtFrames)}}
}

// count takes the selected layer's frame of the turn before.
func (s *soak) count(old *capture.Frame) {
	l, c := s.layer(), &s.counts
	for counter, happened := range map[*int]bool{
		&c.captures: l.Raw() != old,
		&c.layered:  len(s.World.Layers) > 1,
		&c.marked:   slices.ContainsFunc(s.World.Layers, func(l *world.Layer) bool { return marks.Has3D(l.Shown()) }),
		&c.scrubbed: s.Timeline.History.Behind > 0,
		&c.mapped:   l.IsMap(),
		&c.compared: l.Status.Comparison.Measured,
	} {
		if happened {
			*counter++
		}
	}
}

// check makes the checks that wait, after which the panes are stale.
func (s *soak) check() {
	if s.audience.Picture != nil {
		s.checkBrowsers()
	}
	if s.isRepeatable() {
		s.checkAgainstNewViewer()
	}
}

// visitLarge spends a few frames at a real camera's and a real window's size.
func (s *soak) visitLarge(visit func()) {
	source, size := s.sourceName(), s.size
	s.switchTo(s.large)
	s.size = s.largePane
	visit()
	s.sample()
	s.size = size
	s.switchTo(source)
}

// warmUp goes through each dial's positions, and the combinations for which a driver keeps something.
func (s *soak) warmUp() {
	s.makeSourceStreams()
	set := s.Settings
	for _, set.Route.Raster = range model.Rasters[1:] {
		for _, dial := range s.dials {
			if dial.name == "rasteriser" {
				continue
			}
			for i := dial.positions - 1; i >= 0; i-- {
				dial.set(i)
				s.draw(2)
				s.sample()
			}
		}
		s.visitLarge(func() {
			for _, set.Route.Path = range s.available(model.Paths) {
				s.draw(2)
			}
		})
	}
	s.visitEverything()
}

// makeSourceStreams makes all that a device can have. It keeps as many as there were sources open at once, which
// depends on how soon the old ones close, and on the CPU back end each is a goroutine.
func (s *soak) makeSourceStreams() {
	for made := map[gpu.StreamOrQueue]bool{}; ; {
		lease := gputest.Must(produce.LeaseStream(s.device))
		defer lease.Release()
		if made[lease.Stream] {
			return
		}
		made[lease.Stream] = true
	}
}

// visitEverything has a map, a comparison and browsers at once, with stored sources and then with live ones.
func (s *soak) visitEverything() {
	s.compare(1)
	s.look().Map = model.Map{On: true, Voxel: 25}
	s.audience.keep(2)
	s.draw(4)
	s.check()
	s.add(markedFeed)
	s.scrubs = true
	for start := time.Now(); s.counts.scrubbed == 0 && time.Since(start) < patience; {
		s.draw(1)
		s.sample()
	}
}

func (s *soak) run(t *testing.T, seed uint64, frames int) {
	// The deadline leaves time to report what there is.
	deadline, limited := t.Deadline()
	s.random = rand.New(rand.NewPCG(seed, 1))
	for _, dial := range s.dials {
		dial.set(0)
	}
	const reportEvery = 10_000
	began, reported := time.Now(), s.turns
	for end := s.turns + frames; s.turns < end && !t.Failed() && (!limited || time.Until(deadline) > 5*time.Second); {
		for _, dial := range s.dials {
			position := s.random.IntN(dial.positions)
			if dial.costly && s.random.IntN(3) > 0 {
				position = 0
			}
			if s.random.IntN(5) == 0 {
				dial.set(position)
				s.counts.changes++
			}
		}
		s.draw(min(s.stretch+s.random.IntN(s.stretch), end-s.turns))
		if s.random.IntN(4) == 0 {
			s.sample()
		}
		if s.random.IntN(16) == 0 {
			s.check()
		}
		if s.random.IntN(100) == 0 {
			s.visitLarge(func() { s.draw(4) })
		}
		if s.turns >= reported+reportEvery {
			reported = s.turns
			t.Logf("%d frames are left after %.0f s", max(end-s.turns, 0), time.Since(began).Seconds())
		}
	}
}

// measure brings the viewer to the one state in which levels are compared.
func (s *soak) measure() []level {
	s.audience.keep(0)
	set, input := s.Settings, s.input
	*set, s.input = model.Defaults(), model.Input{}
	// A buffer keeps spare room unless it shrinks to less than half, so all are
	// made large first. Each rasteriser frees what the other kept.
	for i, size := range []image.Point{{120, 90}, {48, 36}} {
		set.Route.Path, set.Route.Raster = "host-copy", string([]scene.Raster{scene.RasterGL, scene.RasterCompute}[i])
		s.lay(size, model.ViewKinds...)
		s.load(fmt.Sprintf("sim:%dx%d", size.X, size.Y))
		s.look().ColorBy = model.ByDepth
		s.seek(0)
	}
	s.settle()
	// The steps to undo are many until they reach their limit.
	s.history = model.History{}
	// The feed keeps its slots, whose sizes depend on the last frames.
	s.plain.stop()
	all := levels(s.t, s.device)
	s.input = input
	s.plain.start()
	return all
}
