package inspect

import (
	"fmt"
	"math"

	"github.com/pointglass/pointglass/capture"
	"github.com/pointglass/pointglass/gpu"
	"github.com/pointglass/pointglass/internal/compute"
	"github.com/pointglass/pointglass/internal/field"
)

// Bins is how many a histogram has.
const Bins = 256

// Counts is a histogram of the finite values of a cloud's valid points.
type Counts struct {
	Field string
	// Range is divided evenly among the bins. A value at its top is in the last.
	Range
	Bins [Bins]uint32
	// Below and Above count the values outside the range, and Total all.
	Below, Above, Total int
}

// Histogram counts a field's values from low to high.
func Histogram(c *capture.PointCloud, name string, low, high float64, s gpu.StreamOrQueue) (*Pending[Counts], error) {
	f, err := fieldOf(c, name)
	if err != nil {
		return nil, err
	}
	if !(low < high) || math.IsInf(high-low, 0) {
		return nil, fmt.Errorf("a histogram from %g to %g is impossible: the limits must be finite, the lower first", low, high)
	}
	d, n := c.Device(), c.Extent().Len()
	return ask(d, s, Bins+2, func(out *gpu.Output[uint32]) error {
		if err := compute.Fill(d, s, out, 0); err != nil {
			return err
		}
		items := tallyItems(d, n)
		params := struct {
			Items, Count     uint32
			Low, High, Scale float32
			Field            field.Params
		}{uint32(items), uint32(n), float32(low - f.Offset), float32(high - f.Offset), float32(Bins / (high - low)), f.Params}
		return compute.Run(d, s, "histogram", items, params, c.Arrays().Points, f.Values, out)
	}, func(words []uint32) Counts {
		h := Counts{Field: name, Range: Range{low, high}, Bins: [Bins]uint32(words), Below: int(words[Bins]), Above: int(words[Bins+1])}
		for _, count := range words {
			h.Total += int(count)
		}
		return h
	})
}

// tallyItems returns how many items share n values in histogram.cu. On CUDA a
// block shares its bins; elsewhere each item has its own, and needs more values to pay for them.
func tallyItems(d *gpu.ComputeDevice, n int) int {
	if d.Info().Backend == gpu.CUDA {
		const block = 256
		return block * max(1, min(1024, n/(16*block)))
	}
	most := 64
	if d.Info().GPU {
		most = 1 << 14
	}
	return max(1, min(most, n/512))
}

// quantile returns the middle of the bin below which a share of the values
// lies, or an infinity where that is outside the histogram.
func (h *Counts) quantile(share float64) float64 {
	left := share*float64(h.Total) - float64(h.Below)
	if left < 0 {
		return math.Inf(-1)
	}
	for i, count := range h.Bins {
		if left -= float64(count); left < 0 {
			return h.Low + (float64(i)+0.5)*h.span()/Bins
		}
	}
	return math.Inf(1)
}
