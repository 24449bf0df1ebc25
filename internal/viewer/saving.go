package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/pointglass/pointglass/internal/atomicfile"
	"github.com/pointglass/pointglass/internal/export"
	"github.com/pointglass/pointglass/internal/record"
	"github.com/pointglass/pointglass/internal/state"
	"github.com/pointglass/pointglass/internal/store"
	"github.com/pointglass/pointglass/render"
)

// saving is the files that are being written.
type saving struct {
	shots    []*render.Readback
	recorder *record.Recorder
	// failure is the first since Close began.
	failure error
}

var errNoFrame = errors.New("there is no frame to save yet")

// saved reports on a file.
func (v *Viewer) saved(what string, err error) {
	if err != nil {
		v.saving.failure = cmp.Or(v.saving.failure, err)
		v.Notify(state.Failure, err.Error())
		return
	}
	v.Notify(state.Info, "Saved "+what)
}

// EncodePNG returns a writer of a picture. Noise does not compress, so it does not try hard.
func EncodePNG(picture image.Image) func(io.Writer) error {
	return func(w io.Writer) error { return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture) }
}

// screenshot starts reading the main view back. collectShots saves it once it is there.
func (v *Viewer) screenshot() error {
	if v.frames.shown == nil {
		return errNoFrame
	}
	shot, main := v.Settings.Shot, v.panes[v.Status.View]
	target := &main.target
	if shot.Width > 0 || shot.Transparent || v.Status.View != state.Cloud {
		target = new(render.Target)
		defer target.Release()
		p, err := v.composeShot(target, image.Pt(shot.Width, shot.Height), main.size)
		if err == nil {
			err = v.renderer.Draw(v.frames.shown, v.transfer(), p)
		}
		if err != nil {
			return err
		}
	}
	readback, err := target.Read()
	if err == nil {
		v.saving.shots = append(v.saving.shots, readback)
	}
	return err
}

func (v *Viewer) collectShots(wait bool) {
	v.saving.shots = slices.DeleteFunc(v.saving.shots, func(readback *render.Readback) bool {
		if !wait && !readback.Ready() {
			return false
		}
		picture, err := readback.Image()
		path := filepath.Join(v.Settings.Shot.Folder, time.Now().Format("pointglass-20060102-150405.png"))
		v.background(func() func() {
			if err == nil {
				path, err = atomicfile.WriteNew(path, EncodePNG(picture))
			}
			return func() { v.saved(absolute(path), err) }
		})
		return true
	})
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func (v *Viewer) export(path string) error {
	if v.frames.filtered == nil {
		return errNoFrame
	}
	frame, err := v.frames.filtered.Clone()
	if err != nil {
		return err
	}
	var options export.Options
	if v.Status.View == state.Depth {
		options.Image = export.Depth
	}
	v.background(func() func() {
		defer frame.Release()
		var warnings []string
		options.Warn = func(sentence string) { warnings = append(warnings, sentence) }
		err := export.Write(path, frame, options)
		return func() {
			v.saved(absolute(path), err)
			for _, warning := range warnings {
				v.Notify(state.Warning, warning)
			}
		}
	})
	return nil
}

// SavedView returns the main view with every automatic choice written out.
func (v *Viewer) SavedView() store.View {
	view, look := v.Status.View, v.Settings.Look
	style, size := v.Status.Views[view].Style, v.panes[view].size
	look.View, look.Ranges = view, nil
	if isField(style.ColorBy) {
		look.SetRange(style.ColorBy, style.Low, style.High)
	}
	if view == state.Cloud {
		look.PointSize, look.EyeDome = style.PointSize, "off"
		if style.EyeDome {
			look.EyeDome = "on"
		}
	}
	if look.ColorBy, look.Surface = v.Status.Views[state.Cloud].Style.ColorBy, style.Surface; look.ColorBy == "" {
		look.ColorBy = state.Auto
	}
	look.Filter.SNR.On = look.Filter.SNR.On && v.Status.Frame.HasSNR
	saved := store.View{Size: [2]int{size.X, size.Y}, Raster: v.Status.Raster, Format: v.Settings.Format, Reference: v.Status.Tools.Reference, Look: look}
	if v.Status.Source.Seekable {
		saved.Frame = v.Status.Frame.Number
	}
	return saved
}

func (v *Viewer) saveView(path string) error {
	if v.frames.shown == nil {
		return errNoFrame
	}
	view := v.SavedView()
	v.background(func() func() {
		err := store.SaveView(path, view)
		return func() { v.saved(absolute(path), err) }
	})
	return nil
}

func (v *Viewer) startRecording(path string) error {
	if v.player == nil || v.saving.recorder != nil {
		return nil
	}
	if err := record.CheckTarget(v.Status.Source.Name, path); err != nil {
		return err
	}
	recorder, err := record.Create(path)
	if err != nil {
		return err
	}
	// A source that stands still would otherwise leave the file empty.
	if v.frames.raw != nil {
		recorder.Offer(v.frames.raw)
	}
	v.player.Tap(recorder.Offer)
	v.saving.recorder, v.Status.Recording = recorder, &state.Recording{Path: absolute(path)}
	return nil
}

func (v *Viewer) watchRecording() {
	if v.saving.recorder == nil {
		return
	}
	stats, shown := v.saving.recorder.Stats(), v.Status.Recording
	set(v, shown, state.Recording{Path: shown.Path, Frames: stats.Frames, Dropped: stats.Dropped, Bytes: stats.Bytes})
	if stats.Err != nil {
		v.stopRecording()
	}
}

func (v *Viewer) stopRecording() {
	recorder := v.saving.recorder
	if recorder == nil {
		return
	}
	path := v.Status.Recording.Path
	v.player.Tap(nil)
	v.saving.recorder, v.Status.Recording, v.changed = nil, nil, true
	v.background(func() func() {
		err := recorder.Close()
		stats := recorder.Stats()
		return func() { v.saved(fmt.Sprintf("%s: %d frames, %d dropped", path, stats.Frames, stats.Dropped), err) }
	})
}
