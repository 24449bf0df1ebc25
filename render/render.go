// Package render draws frames into framebuffers of its own, the same for a
// window and for a file.
//
// All of it needs the thread on which an OpenGL 3.3 context is current. It
// changes GL's bindings and capabilities as it needs, and leaves framebuffer 0 bound.
package render

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/glutil"
	"github.com/pointglass/pointglass/interop"
	"github.com/pointglass/pointglass/render/scene"
)

// Transfer is how a frame gets to GL. None of it changes the picture by more
// than a format's quantisation, or the rasterisers' rounding.
type Transfer struct {
	Path   interop.Path
	Raster scene.Raster
	// Format is that of the colours: the vertices', the colour image's, or the
	// compute rasteriser's finished picture. Empty means scene.DefaultFormat.
	Format scene.ColorFormat
	// XYZW makes RasterGL's vertices 16 bytes instead of 12.
	XYZW   bool
	Stream gpu.StreamOrQueue
}

// Pane is one picture of a frame.
type Pane struct {
	Target        *Target
	Width, Height int
	Style         scene.Style
	// Flat shows the capture's grid as an image, through Window. Otherwise the
	// cloud is seen through Camera, with Lines.
	Flat   bool
	Window scene.Window
	Camera scene.Camera
	Lines  []scene.Line
}

// Renderer holds what all targets share.
type Renderer struct {
	device                        *gpu.ComputeDevice
	points, image, eyeDome, lines *program
	// noVertices is bound for draws that need no attributes.
	noVertices uint32
	colormaps  map[string]*gpu.DeviceArray[uint32]
	lineBatch  lineBatch
	clock      clock
	maxTexture int
	job        job
}

// New makes a renderer for frames on d. Release it before d is closed.
func New(d *gpu.ComputeDevice) (*Renderer, error) {
	if err := glutil.Init(); err != nil {
		return nil, err
	}
	r := &Renderer{device: d, colormaps: map[string]*gpu.DeviceArray[uint32]{}}
	r.maxTexture = min(glutil.Integer(gl.MAX_TEXTURE_SIZE), glutil.Integer(gl.MAX_VIEWPORT_DIMS))
	var errs [5]error
	r.points, errs[0] = newProgram("points.vert", "points.frag")
	r.image, errs[1] = newProgram("cover.vert", "image.frag")
	r.eyeDome, errs[2] = newProgram("cover.vert", "eye_dome.frag")
	r.lines, errs[3] = newProgram("lines.vert", "lines.frag")
	errs[4] = r.clock.open(d)
	create(&r.noVertices, gl.GenVertexArrays)
	if err := cmp.Or(errs[:]...); err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

// Release frees the renderer, but not its targets. It is safe twice.
func (r *Renderer) Release() {
	for _, p := range []*program{r.points, r.image, r.eyeDome, r.lines} {
		p.release()
	}
	for _, colormap := range r.colormaps {
		colormap.Release()
	}
	drop(&r.noVertices, gl.DeleteVertexArrays)
	r.lineBatch.release()
	r.clock.release()
}

// job is one call of Draw. The GPU takes a quarter of a millisecond to change
// between CUDA and GL, so all panes do their device work first and their GL
// work after, with one hand-over between.
type job struct {
	*Renderer
	Transfer
	frame *capture.Frame

	buffers []stage
	// projections and then fills run while the buffers are mapped, as mapping
	// between them would cost two more changes. uploads and then draws run after.
	projections, fills, uploads, draws []func() error
	// scratch is released after the fills.
	scratch []interface{ Release() }
}

// Draw draws a frame into each pane's target. It enqueues, and waits for the
// device only where the path demands it. What a target already has of the same
// *capture.Frame is not transferred again.
func (r *Renderer) Draw(frame *capture.Frame, t Transfer, panes ...Pane) error {
	t.Format = cmp.Or(t.Format, scene.DefaultFormat)
	if frame == nil || frame.Device() != r.device {
		return errors.New("the frame is not on the renderer's device")
	}
	if _, known := formats[t.Format]; !known {
		return fmt.Errorf("there is no colour format %q", t.Format)
	}
	if t.Raster != scene.RasterGL && t.Raster != scene.RasterCompute {
		return fmt.Errorf("there is no rasteriser %q", t.Raster)
	}
	j := &r.job
	*j = job{r, t, frame, j.buffers[:0], j.projections[:0], j.fills[:0], j.uploads[:0], j.draws[:0], j.scratch[:0]}
	err := j.run(panes)
	if err != nil {
		r.clock.abandon()
		for _, p := range panes {
			p.Target.forget()
		}
	}
	gl.BindFramebuffer(gl.FRAMEBUFFER, 0)
	return cmp.Or(err, glutil.Error("drawing"))
}

func (j *job) run(panes []Pane) error {
	j.clock.start(j.Stream)
	for i := range panes {
		if err := j.plan(&panes[i]); err != nil {
			return err
		}
	}
	if err := j.fill(); err != nil {
		return err
	}
	if err := j.clock.beginUpload(j.Path, j.buffers); err != nil {
		return err
	}
	for _, capability := range [...]uint32{gl.BLEND, gl.CULL_FACE, gl.DEPTH_TEST, gl.DITHER, gl.FRAMEBUFFER_SRGB, gl.SCISSOR_TEST, gl.STENCIL_TEST} {
		gl.Disable(capability)
	}
	if err := runAll(j.uploads); err != nil {
		return err
	}
	j.clock.beginDraw()
	err := runAll(j.draws)
	j.clock.stop()
	for i := range panes {
		panes[i].Target.doneReading()
	}
	return err
}

func (j *job) plan(p *Pane) error {
	if p.Target == nil {
		return errors.New("a pane needs a target")
	}
	if p.Width < 1 || p.Height < 1 || p.Width > j.maxTexture || p.Height > j.maxTexture || p.Width*p.Height > scene.MaxPixels {
		return fmt.Errorf("a picture of %dx%d is beyond the limits: %d pixels a side for OpenGL on %q, and %d in all",
			p.Width, p.Height, j.maxTexture, glutil.Renderer(), scene.MaxPixels)
	}
	if err := p.Target.resize(p.Width, p.Height); err != nil {
		return err
	}
	if p.Flat {
		return j.planImage(p)
	}
	switch {
	case j.frame.PointCloud() == nil:
		return fmt.Errorf("no point cloud: %w", capture.ErrNoChannel)
	case p.Style.PointSize < 1 || p.Style.PointSize > scene.MaxPointSize:
		return fmt.Errorf("a point's size is from 1 to %d pixels, not %d", scene.MaxPointSize, p.Style.PointSize)
	case !(p.Camera.Distance > 0 && p.Camera.FieldOfView > 0 && p.Camera.FieldOfView < 180):
		return errors.New("a camera needs a distance, and a field of view between 0 and 180 degrees")
	case j.Raster == scene.RasterCompute:
		return j.planCompute(p)
	case p.Style.Smooth || p.Style.Surface:
		return errors.New("smooth points and the surface need the compute rasteriser")
	}
	return j.planPoints(p)
}

func (j *job) fill() error {
	mappable := make([]interop.Mappable, len(j.buffers))
	for i, b := range j.buffers {
		mappable[i] = b
	}
	began := time.Now()
	if err := interop.Map(j.Stream, mappable...); err != nil {
		return err
	}
	j.clock.addMapping(began)
	err := j.enqueue()
	// Releasing records on the stream, which must not follow the hand-over.
	for _, each := range j.scratch {
		each.Release()
	}
	began = time.Now()
	err = cmp.Or(err, interop.Unmap(mappable...))
	j.clock.addMapping(began)
	return err
}

func (j *job) enqueue() error {
	if err := j.clock.beginProjection(j.frame); err != nil {
		return err
	}
	if err := runAll(j.projections); err != nil {
		return err
	}
	if err := j.clock.record(markMiddle); err != nil {
		return err
	}
	if err := runAll(j.fills); err != nil {
		return err
	}
	return j.clock.record(markEnd)
}

func runAll(steps []func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// temporary requests device memory until the fills have been enqueued.
func temporary[F gpu.Format](j *job, extent gpu.Extent) (*gpu.Output[F], error) {
	out, err := gpu.NewOutput[F](j.device, extent, j.Stream)
	j.scratch = append(j.scratch, out)
	return out, err
}
