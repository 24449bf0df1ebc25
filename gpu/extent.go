package gpu

import "fmt"

// Extent is the size of an array: a grid, which is organized, or a list.
// Elements are row-major and unpadded. The zero value is an empty list.
type Extent struct {
	width, height int
	organized     bool
}

// An array may be this large, which keeps every product of sizes from overflowing.
const (
	maxElements = 1 << 40
	maxBytes    = 16 * maxElements
)

// Grid returns the extent of an organized array.
func Grid(width, height int) Extent { return Extent{width, height, true} }

// List returns the extent of an unorganized array.
func List(length int) Extent { return Extent{width: length} }

// Width returns a grid's columns or a list's length.
func (e Extent) Width() int { return e.width }

// Height returns a grid's rows, and 1 for a list.
func (e Extent) Height() int {
	if !e.organized {
		return 1
	}
	return e.height
}

// Len returns the number of elements.
func (e Extent) Len() int { return e.width * e.Height() }

// Organized says whether the extent is a grid.
func (e Extent) Organized() bool { return e.organized }

// String gives "640x480" or "list of 1000".
func (e Extent) String() string {
	if e.organized {
		return fmt.Sprintf("%dx%d", e.width, e.height)
	}
	return fmt.Sprintf("list of %d", e.width)
}

func (e Extent) check() error {
	if e.width < 0 || e.height < 0 || e.height > maxElements || e.width > maxElements/max(1, e.height) {
		return fmt.Errorf("%v is not a possible size for an array", e)
	}
	return nil
}
