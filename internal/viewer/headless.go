package viewer

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/internal/player"
	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/render/scene"
)

// FirstNeeded returns the first frame that goes into the picture of a frame: a
// noise map is of those before it too.
func FirstNeeded(s *state.Settings, frame int) int {
	if s.ColorBy == state.ByDeviation || s.ColorBy == state.ByDropout {
		return max(0, frame-s.NoiseFrames+1)
	}
	return frame
}

// RunTo takes over a source that was opened at FirstNeeded, and shows each of
// its frames up to the one given. A noise map goes on from there until it has its frames.
func (v *Viewer) RunTo(ctx context.Context, opened *player.Opened, frame int) error {
	if by := v.Settings.ColorBy; by == state.ByDeviation || by == state.ByDropout {
		frame = max(frame, v.Settings.NoiseFrames-1)
	}
	v.Status.Source.Name = opened.Name
	for opened.Position < frame {
		next, err := opened.Camera.Capture(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			v.Show(opened.First)
			opened.First, opened.Position = next, opened.Position+1
			err = v.derive()
		}
		if err != nil {
			opened.Close()
			return err
		}
	}
	if err := v.pinNumbered(ctx, opened); err != nil {
		opened.Close()
		return err
	}
	v.attach(opened)
	for v.frames.arriving = v.player.Take(); v.frames.arriving != nil; {
		if _, err := v.Update(); err != nil {
			return err
		}
	}
	return nil
}

// pinNumbered fetches the reference that the settings name, before the source starts to play.
func (v *Viewer) pinNumbered(ctx context.Context, opened *player.Opened) error {
	number := v.Settings.Reference
	if v.Settings.Reference = nil; number == nil {
		return nil
	}
	sequence, stored := opened.Camera.(capture.Sequence)
	if !stored {
		return fmt.Errorf("%s is live, so it has no frame %d to be the reference", opened.Name, *number)
	}
	if err := sequence.SeekFrame(*number); err != nil {
		return err
	}
	reference, err := sequence.Capture(ctx)
	if err != nil {
		return fmt.Errorf("the reference, frame %d: %w", *number, err)
	}
	defer reference.Release()
	return v.pin(reference)
}

// BenchStyle is how `viewer bench` draws: in colour, with what the settings name and nothing automatic.
func BenchStyle(s *state.Settings) scene.Style {
	return scene.Style{ColorBy: scene.ByRGB, Background: Background, PointSize: max(s.PointSize, 1), EyeDome: s.EyeDome == "on"}
}
