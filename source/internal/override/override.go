// Package override checks the options that several kinds of source take.
package override

import (
	"fmt"
	"math"

	"github.com/pointglass/pointglass/capture"
)

// Check refuses what no frame could be made with. Zero values override nothing.
func Check(depthScale float64, space capture.ColorSpace) error {
	if !(depthScale >= 0) || math.IsInf(depthScale, 0) {
		return fmt.Errorf("the depth scale must be a number of units a metre above zero, not %g", depthScale)
	}
	if space != "" && space != capture.SRGB && space != capture.Linear {
		return fmt.Errorf("the colour space must be %q or %q, not %q", capture.SRGB, capture.Linear, space)
	}
	return nil
}
