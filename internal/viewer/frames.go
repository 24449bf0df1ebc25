package viewer

import (
	"errors"
	"fmt"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/inspect"
	"github.com/pointglass/pointglass/internal/state"
)

// frames are the stages from the source's frame to the one that is drawn.
type frames struct {
	// arriving waits to be ready, where the host polls.
	arriving *capture.Frame
	// raw is the source's; filtered, what an export has; shown adds the noise maps.
	raw, filtered, shown *capture.Frame
	// filtered and shown were made of raw with these. fresh says that raw is new.
	filter inspect.Filter
	extra  string
	fresh  bool
	// again asks for shown to be made anew, which is then transferred and drawn anew.
	again bool

	noise       *inspect.Noise
	noiseFrames int
	reference   *capture.Frame
	shape       shape
}

func replace(slot **capture.Frame, frame *capture.Frame) {
	(*slot).Release()
	*slot = frame
}

func (v *Viewer) dropFrames() {
	f := &v.frames
	for _, slot := range []**capture.Frame{&f.arriving, &f.raw, &f.filtered, &f.shown, &f.reference} {
		replace(slot, nil)
	}
	f.noise.Release()
	*f = frames{}
	v.tools, v.compare = tools{}, comparison{}
	v.Status.Frame, v.Status.Tools, v.Status.Speed.Comparing = nil, state.Tools{}, 0
	clear(v.ranges)
}

// takeFrame waits for a frame's data in the chosen way. With events there is
// nothing to do: each stream that reads the frame waits by itself.
func (v *Viewer) takeFrame() error {
	f := &v.frames
	if f.arriving == nil && v.player != nil {
		f.arriving = v.player.Take()
	}
	if f.arriving == nil {
		return nil
	}
	switch v.Settings.Sync {
	case "block":
		if err := f.arriving.Wait(); err != nil {
			return err
		}
	case "poll":
		if ready, err := f.arriving.Ready(); !ready {
			return err
		}
	}
	v.Show(f.arriving)
	f.arriving = nil
	return nil
}

// Show takes over a frame, as if the source had given it.
func (v *Viewer) Show(frame *capture.Frame) {
	replace(&v.frames.raw, frame)
	v.frames.fresh, v.changed = true, true
	v.meter.arrived(frame.Info())
}

// prepare brings the shown frame, the camera and the styles up to date with the settings.
func (v *Viewer) prepare() error {
	if v.frames.raw == nil {
		return nil
	}
	err := v.derive()
	if err != nil && v.options.Interactive && !isFatal(err) {
		// What is shown must be what the panel says.
		v.Notify(state.Failure, fmt.Sprintf("The filters and noise maps are switched off: %v", err))
		v.Settings.Filter, v.Settings.ColorBy = state.NoFilter(), state.Auto
		err = v.derive()
	}
	if err == nil {
		err = v.survey()
	}
	if err == nil {
		err = v.resolveViews()
	}
	return err
}

func (v *Viewer) derive() error {
	f, s := &v.frames, v.Settings
	v.dropUnfitReference()
	extra := ""
	if isGrid(f.raw.PointCloud()) && isNoiseMap(s.ColorBy) && (s.ColorBy != state.ByDifference || f.reference != nil) {
		extra = s.ColorBy
	}
	refilter := f.filter != s.Filter
	if !f.fresh && !f.again && !refilter && f.extra == extra && f.shown != nil {
		return nil
	}
	if f.fresh || refilter {
		filtered, err := s.Filter.Apply(f.raw, v.stream())
		if err != nil {
			return err
		}
		replace(&f.filtered, filtered)
	}
	if wanted := extra == state.ByDeviation || extra == state.ByDropout; !wanted || refilter || f.noiseFrames != s.NoiseFrames {
		f.noise.Release()
		f.noise, v.Status.Tools.NoiseFrames = nil, 0
	}
	shown, err := v.withNoiseMap(extra)
	if err != nil {
		return err
	}
	replace(&f.shown, shown)
	f.filter, f.extra, f.fresh, f.again, v.changed = s.Filter, extra, false, false, true
	v.describeFrame()
	return nil
}

// dropUnfitReference forgets a reference once the source's grid or unit is another.
func (v *Viewer) dropUnfitReference() {
	f := &v.frames
	if f.reference == nil {
		return
	}
	if pinned, now := f.reference.PointCloud(), f.raw.PointCloud(); now == nil || now.Extent() != pinned.Extent() || now.Unit() != pinned.Unit() {
		replace(&f.reference, nil)
		v.Status.Tools.Pinned = false
		v.Notify(state.Info, "The frames no longer match the reference. Pin a new one.")
	}
}

func isNoiseMap(name string) bool {
	return name == state.ByDeviation || name == state.ByDropout || name == state.ByDifference
}

// withNoiseMap returns the filtered frame, with one more channel if one is named.
func (v *Viewer) withNoiseMap(name string) (*capture.Frame, error) {
	filtered := v.frames.filtered
	if name == "" {
		return filtered.Clone()
	}
	values, err := v.noiseMap(name)
	if err != nil {
		return nil, err
	}
	defer values.Release()
	arrays := filtered.PointCloud().Arrays()
	arrays.Scalars = append([]capture.Scalar{{Name: name, Values: values}}, arrays.Scalars...)
	cloud, err := capture.NewPointCloud(arrays)
	if err != nil {
		return nil, err
	}
	defer cloud.Release()
	return capture.NewFrame(cloud, filtered.Frame2D(), filtered.Info())
}

func (v *Viewer) noiseMap(name string) (*gpu.DeviceArray[float32], error) {
	f, cloud := &v.frames, v.frames.filtered.PointCloud()
	if name == state.ByDifference {
		reference, err := v.Settings.Filter.Apply(f.reference, v.stream())
		if err != nil {
			return nil, err
		}
		defer reference.Release()
		return inspect.Difference(cloud, reference.PointCloud(), v.stream())
	}
	first := f.noise == nil
	if first {
		f.noise, f.noiseFrames = inspect.NewNoise(v.Settings.NoiseFrames), v.Settings.NoiseFrames
	}
	if first || f.fresh {
		if err := f.noise.Add(cloud, v.stream()); err != nil {
			return nil, err
		}
	}
	v.Status.Tools.NoiseFrames = f.noise.Frames()
	deviation, dropout, err := f.noise.Maps(v.stream())
	if name == state.ByDropout {
		deviation, dropout = dropout, deviation
	}
	dropout.Release()
	return deviation, err
}

// pin makes a frame of the source's the reference for the difference in depth.
func (v *Viewer) pin(frame *capture.Frame) error {
	f := &v.frames
	if frame == nil || !isGrid(frame.PointCloud()) {
		return errors.New("only an organized cloud can be a reference")
	}
	reference, err := frame.Clone()
	if err != nil {
		return err
	}
	replace(&f.reference, reference)
	f.again = true
	delete(v.ranges, state.ByDifference)
	v.Status.Tools.Pinned, v.Status.Tools.Reference = true, reference.Info().Number
	v.Settings.ColorBy = state.ByDifference
	return nil
}
