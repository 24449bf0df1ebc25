package render

import (
	"errors"
	"image"
	"time"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/pointglass/pointglass/internal/glutil"
)

// Target is a framebuffer, with the buffers that feed it. The zero value is
// ready to be drawn into. Release it before the device is closed.
type Target struct {
	// texture is the picture: sRGB, not premultiplied, with its top row first.
	texture
	framebuffer uint32

	pixels   pixelState
	vertices vertexState
	picking  picking
}

// Texture returns the GL name of the picture, which is the same for the
// target's life. Its top row is at a texture coordinate of 0.
func (t *Target) Texture() uint32 { return create(&t.name, gl.GenTextures) }

func (t *Target) resize(width, height int) error {
	if t.width == width && t.height == height {
		return nil
	}
	if err := t.texture.resize(width, height, gl.RGBA8); err != nil {
		return err
	}
	attach(&t.framebuffer, t.name, 0)
	return nil
}

// forget drops what a failed Draw may have left half filled.
func (t *Target) forget() {
	if t != nil {
		t.pixels.release()
		t.vertices.release()
		t.picking.release()
	}
}

func (t *Target) doneReading() {
	for _, s := range [...]stage{t.pixels.colors, t.pixels.depths, t.vertices.positions, t.vertices.colors} {
		if s != nil {
			s.DoneReading()
		}
	}
}

// Release frees the target. It is safe twice, and the target may be drawn into again.
func (t *Target) Release() {
	t.forget()
	drop(&t.framebuffer, gl.DeleteFramebuffers)
	t.release()
	*t = Target{}
}

// Readback is a target's picture on its way to the host.
type Readback struct {
	buffer  uint32
	fence   glutil.Fence
	picture image.Rectangle
}

// Read starts copying the picture, and does not wait. Call Image on the result.
func (t *Target) Read() (*Readback, error) {
	if t.framebuffer == 0 {
		return nil, errors.New("nothing has been drawn into the target")
	}
	r := &Readback{picture: image.Rect(0, 0, t.width, t.height)}
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, create(&r.buffer, gl.GenBuffers))
	gl.BufferData(gl.PIXEL_PACK_BUFFER, 4*t.width*t.height, nil, gl.STREAM_READ)
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, t.framebuffer)
	gl.ReadPixels(0, 0, int32(t.width), int32(t.height), gl.RGBA, gl.UNSIGNED_BYTE, nil)
	gl.BindFramebuffer(gl.READ_FRAMEBUFFER, 0)
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, 0)
	if err := glutil.Error("reading a picture"); err != nil {
		drop(&r.buffer, gl.DeleteBuffers)
		return nil, err
	}
	r.fence.Set()
	return r, nil
}

// Ready says whether Image would return without waiting for the GPU.
func (r *Readback) Ready() bool { return r.fence.Passed(time.Duration(0)) }

// Image waits for the picture, returns it and frees the readback.
func (r *Readback) Image() (*image.NRGBA, error) {
	if r.buffer == 0 {
		return nil, errors.New("the picture has been taken already")
	}
	defer drop(&r.buffer, gl.DeleteBuffers)
	defer r.fence.Release()
	picture := image.NewNRGBA(r.picture)
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, r.buffer)
	gl.GetBufferSubData(gl.PIXEL_PACK_BUFFER, 0, len(picture.Pix), unsafe.Pointer(&picture.Pix[0]))
	gl.BindBuffer(gl.PIXEL_PACK_BUFFER, 0)
	return picture, glutil.Error("reading a picture")
}

// Image is Read and then Image.
func (t *Target) Image() (*image.NRGBA, error) {
	r, err := t.Read()
	if err != nil {
		return nil, err
	}
	return r.Image()
}
