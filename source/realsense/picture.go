package realsense

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/pointglass/pointglass/capture"
)

// intrinsics mirror rs2_intrinsics and the kernels' RsLens.
type intrinsics struct {
	Width, Height  int32
	Cx, Cy, Fx, Fy float32
	Model          int32
	K              [5]float32
}

// extrinsics mirror rs2_extrinsics and the kernels' RsPose. The rotation is by columns.
type extrinsics struct {
	Rotation    [9]float32
	Translation [3]float32
}

var bytesPerPixel = map[int32]int{formatZ16: 2, formatYUYV: 2, formatUYVY: 2, formatRGB8: 3, formatBGR8: 3, formatRGBA8: 4, formatBGRA8: 4, formatY8: 1}

// picture is a depth or colour image in host memory, as the camera sent it.
type picture struct {
	lens   intrinsics
	format int32
	stride int
	bytes  []byte
	// stamp is the time on the clock that domain names. period is the stream's, or zero.
	stamp, period time.Duration
	domain        int
	// metersPerUnit is for depth. fromDepth is for colour, and nil where the camera does not know it.
	metersPerUnit float32
	fromDepth     *extrinsics
}

func finite(values ...float32) bool {
	for _, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return false
		}
	}
	return true
}

func (k intrinsics) check() error {
	switch {
	case k.Model < 0 || k.Model > modelLastKnown:
		return fmt.Errorf("the distortion model %d is unknown", k.Model)
	case k.Fx == 0 || k.Fy == 0 || !finite(k.Fx, k.Fy, k.Cx, k.Cy) || !finite(k.K[:]...) || k.Model == modelFTheta && k.K[0] == 0:
		return fmt.Errorf("the intrinsics %+v are unusable", k)
	}
	return nil
}

// check makes sure that the kernels stay inside the bytes, whatever a recording claims.
func (p *picture) check() error {
	width, height := int(p.lens.Width), int(p.lens.Height)
	row := width * bytesPerPixel[p.format]
	switch {
	case row <= 0 || height <= 0 || width*height > capture.MaxPoints:
		return fmt.Errorf("an image of %dx%d pixels in format %d cannot be shown", width, height, p.format)
	case p.stride < row || len(p.bytes) < (height-1)*p.stride+row:
		return fmt.Errorf("an image of %dx%d pixels has only %d bytes, in rows of %d", width, height, len(p.bytes), p.stride)
	case (p.format == formatYUYV || p.format == formatUYVY) && width%2 != 0:
		return errors.New("a YUV image has an odd width")
	case p.format != formatZ16:
		return nil
	case p.metersPerUnit <= 0 || !finite(p.metersPerUnit):
		return fmt.Errorf("the depth unit is %g m", p.metersPerUnit)
	}
	return p.lens.check()
}
