package viewer

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/feed"
	"github.com/pointglass/pointglass/internal/player"
	"github.com/pointglass/pointglass/internal/sourcename"
	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/source"
)

const (
	mostRecent   = 10
	feedInterval = 2 * time.Second
	// A service that has not answered by now will not.
	triggerTimeout = 30 * time.Second
)

// loading is the opening of a source on another goroutine.
type loading struct {
	cancel context.CancelFunc
	// progress holds a float64's bits.
	progress *atomic.Uint64
	// failure ends the viewer.
	failure     error
	feedsListed time.Time
}

func (l *loading) stop() {
	if l.cancel != nil {
		l.cancel()
	}
	l.cancel, l.progress = nil, nil
}

// Start opens the first source in the background, at a frame. If that fails, so does Update.
func (v *Viewer) Start(name string, position int) {
	v.open(name, v.Settings.Source, position, func(opened *player.Opened, err error) {
		if v.loading.failure = err; err != nil {
			return
		}
		v.closeSource()
		v.loading.failure = v.pinNumbered(context.Background(), opened)
		v.attach(opened)
	})
}

// switchTo opens another source. The old one stays until the new one has a
// frame to give, and for good if it cannot be opened.
func (v *Viewer) switchTo(name string, options source.Options, afresh bool) {
	position := 0
	if !afresh && v.Status.Source.Seekable {
		position = v.Status.Source.Position
	}
	v.open(name, options, position, func(opened *player.Opened, err error) {
		if isFatal(err) {
			v.loading.failure = err
		} else if err != nil {
			v.Notify(state.Failure, err.Error())
		} else {
			v.Settings.Source = options
			v.forgetLook(afresh)
			v.stopRecording()
			v.closeSource()
			v.attach(opened)
		}
	})
}

// forgetLook drops the settings that were in the old source's coordinates.
func (v *Viewer) forgetLook(afresh bool) {
	s := v.Settings
	s.Camera.Distance, s.Ranges = 0, nil
	if afresh {
		defaults := state.Defaults()
		s.Window, s.Filter, s.ColorBy, s.Up, s.Playback.Paused = defaults.Window, defaults.Filter, defaults.ColorBy, defaults.Up, false
	}
}

func (v *Viewer) open(name string, options source.Options, position int, then func(*player.Opened, error)) {
	v.loading.stop()
	name = cmp.Or(name, "sim")
	ctx, cancel := context.WithCancel(context.Background())
	progress := new(atomic.Uint64)
	v.loading.cancel, v.loading.progress = cancel, progress
	v.Status.Loading, v.Status.Progress, v.changed = name, 0, true
	options.Progress = func(done, total int64) {
		progress.Store(math.Float64bits(float64(done) / float64(max(total, 1))))
		v.options.Wake()
	}
	v.background(func() func() {
		opened, err := player.Open(ctx, v.device, name, options, position)
		return func() {
			if ctx.Err() == nil {
				v.loading.stop()
				v.Status.Loading = ""
				then(opened, err)
			} else if err == nil {
				opened.Close()
			}
		}
	})
}

func (v *Viewer) watchLoading() {
	if v.loading.progress != nil {
		set(v, &v.Status.Progress, math.Float64frombits(v.loading.progress.Load()))
	}
	if v.options.Interactive && time.Since(v.loading.feedsListed) > feedInterval {
		v.loading.feedsListed = time.Now()
		// No folder for feeds is no feeds.
		if feeds, _ := feed.List(); !slices.Equal(feeds, v.Status.Feeds) {
			v.Status.Feeds, v.changed = feeds, true
		}
	}
}

// set changes a part of the status, and notes if that is news.
func set[T comparable](v *Viewer, field *T, value T) {
	if *field != value {
		*field, v.changed = value, true
	}
}

// attach starts to play an opened source, which it takes over.
func (v *Viewer) attach(opened *player.Opened) {
	v.player = player.Start(opened, v.Settings.Playback, v.options.Wake)
	v.Status.Source, v.changed = state.Source{Name: opened.Name}, true
	v.remember(opened.Name)
}

// remember puts a source first among the recent ones, by a name that holds in any folder.
func (v *Viewer) remember(name string) {
	if file := sourcename.File(name); file != "" {
		name = strings.TrimSuffix(name, file) + absolute(file)
	}
	others := slices.DeleteFunc(slices.Clone(v.Settings.Recent), func(other string) bool { return other == name })
	if name != "sim" {
		v.Settings.Recent = append([]string{name}, others[:min(len(others), mostRecent-1)]...)
	}
}

func (v *Viewer) closeSource() {
	if old := v.player; old != nil {
		v.player = nil
		v.background(func() func() {
			// Nothing is written to a camera, so nothing is lost if this fails.
			_ = old.Close()
			return nil
		})
	}
	v.dropFrames()
	v.meter.reset(&v.Status.Speed)
}

func (v *Viewer) watchSource() error {
	if v.player == nil {
		return nil
	}
	played, err := v.player.State()
	camera, s := v.player.Camera(), &v.Status.Source
	set(v, &s.Position, played.Position)
	set(v, &s.Ended, played.Ended)
	s.Length = capture.Endless
	if sequence, is := camera.(capture.Sequence); is {
		s.Seekable, s.Length = true, sequence.Len()
		if s.Length != capture.Endless {
			s.Duration = sequence.FrameTime(max(s.Length-1, 0))
			s.Position = max(0, min(s.Position, s.Length-1))
		}
		s.Time = sequence.FrameTime(s.Position)
	}
	if reporter, is := camera.(capture.Reporter); is {
		set(v, &s.Status, reporter.Status())
	}
	if triggerer, is := camera.(capture.Triggerer); is {
		set(v, &s.CanTrigger, triggerer.CanTrigger())
	}
	if chooser, is := camera.(capture.TopicChooser); is {
		if topics, chosen := chooser.Topics(); chosen != s.Topic || !slices.Equal(topics, s.Topics) {
			s.Topics, s.Topic, v.changed = topics, chosen, true
		}
	}
	v.meter.played = played
	return v.tolerate(err)
}

func (v *Viewer) setTopic(name string) error {
	chooser, can := v.player.Camera().(capture.TopicChooser)
	if !can {
		return nil
	}
	if err := chooser.SetTopic(name); err != nil {
		return err
	}
	v.stopRecording()
	v.player.Restart()
	v.Settings.Source.Topic = name
	v.dropFrames()
	v.forgetLook(true)
	return nil
}

func (v *Viewer) trigger() {
	triggerer, can := v.player.Camera().(capture.Triggerer)
	if !can {
		return
	}
	playing := v.player.Context()
	v.background(func() func() {
		ctx, cancel := context.WithTimeout(playing, triggerTimeout)
		defer cancel()
		if err := triggerer.Trigger(ctx); err != nil && playing.Err() == nil {
			return func() { v.Notify(state.Failure, err.Error()) }
		}
		return nil
	})
}
