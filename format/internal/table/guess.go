package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Hint is what a file's kind says about columns that have no names.
type Hint int

// The hints.
const (
	NoHint Hint = iota
	// IntensityFirst says that an intensity comes before any colour.
	IntensityFirst
	// NormalsOnly and ColorOnly say what columns 4 to 6 are.
	NormalsOnly
	ColorOnly
)

// Guess names the columns from the one at first, of which there are at least
// three: positions, and then colour and normals where the values look like
// them. Other columns keep any name they have. It returns a note for the user
// if there was anything to guess.
func (t *Table) Guess(first int, hint Hint) (notes []string) {
	sample := t.Sample()[first:]
	names := make([]string, len(sample))
	copy(names, []string{"x", "y", "z"})
	// Holes have arbitrary colours and normals.
	valid := make([][]float64, len(sample))
	for i := range sample[0] {
		if !math.IsNaN(sample[0][i] + sample[1][i] + sample[2][i]) {
			for c := range sample {
				valid[c] = append(valid[c], sample[c][i])
			}
		}
	}
	free := func(i int) bool { return names[i]+names[i+1]+names[i+2] == "" }
	for i := 3; i+3 <= len(names) && hint != ColorOnly; i++ {
		if hint == NormalsOnly || areNormals(valid[i:i+3]) {
			copy(names[i:], []string{"nx", "ny", "nz"})
			break
		}
	}
	best, least := -1, math.Inf(1)
	for i := 3; i+3 <= len(names); i++ {
		difference, ok := colorDifference(valid[i : i+3])
		if hint == IntensityFirst && i == 4 || i+4 == len(names) && allEqual(valid[i+3], 255) {
			difference = -1
		}
		if (ok || hint == ColorOnly && i == 3) && free(i) && (best < 0 || difference < least) {
			best, least = i, difference
		}
	}
	if best >= 0 {
		copy(names[best:], []string{"red", "green", "blue"})
	}
	for i, name := range names {
		column := &t.Columns[first+i]
		if i == 3 && name == "" && column.Name == "" && (hint == IntensityFirst || best == 4) {
			name = "intensity"
		}
		column.Name = cmp.Or(name, column.Name, fmt.Sprintf("column_%d", first+i+1))
		names[i] = column.Name
	}
	if len(names) > 3 {
		notes = append(notes, fmt.Sprintf("The columns are not named x, y and z, and are taken as %.200s.", strings.Join(names, ", ")))
	}
	return notes
}

func allEqual(values []float64, want float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v != want })
}

func areNormals(c [][]float64) bool {
	units, others := 0, 0
	for i := range c[0] {
		switch length := math.Sqrt(c[0][i]*c[0][i] + c[1][i]*c[1][i] + c[2][i]*c[2][i]); {
		case math.Abs(length-1) < 0.01:
			units++
		case length > 0:
			others++
		}
	}
	return units > 20*others
}

// colorDifference reports whether three columns can be a colour, and how much
// they differ. A real colour's channels differ less from each other than from
// an intensity or a label beside them.
func colorDifference(c [][]float64) (difference float64, ok bool) {
	var top [3]float64
	whole := true
	for i := range c[0] {
		for a := range top {
			v := c[a][i]
			if v < 0 {
				return 0, false
			}
			if v > 0 {
				top[a], whole = max(top[a], v), whole && v == math.Trunc(v)
			}
		}
		if d := math.Abs(c[0][i]-c[1][i]) + math.Abs(c[1][i]-c[2][i]); !math.IsNaN(d) {
			difference += d
		}
	}
	high, low := slices.Max(top[:]), slices.Min(top[:])
	if high > 0 {
		difference /= high
	}
	alike := high < 2*low && (high <= 255 || whole && high <= 65535)
	return difference, high <= 1 || whole && high <= 255 || alike
}
