package feed

import (
	"cmp"
	"math"
	"slices"
)

// chooseOrigin returns the sample's median on each axis where float32 would
// lose detail: far from zero, with the points close together. Zeros are gaps in
// the sample.
func chooseOrigin(sample [][3]float64) (origin [3]float64) {
	const far = 8192
	sample = slices.DeleteFunc(sample, func(p [3]float64) bool { return p == [3]float64{} })
	n := len(sample)
	for axis := 0; axis < 3 && n > 0; axis++ {
		slices.SortFunc(sample, func(a, b [3]float64) int { return cmp.Compare(a[axis], b[axis]) })
		middle, spread := sample[n/2][axis], sample[n-1-n/4][axis]-sample[n/4][axis]
		if math.Abs(middle) >= max(far, 4*spread) {
			origin[axis] = math.Round(middle)
		}
	}
	return origin
}
