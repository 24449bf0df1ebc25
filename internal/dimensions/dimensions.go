// Package dimensions reads a size as users type it.
package dimensions

import (
	"strconv"
	"strings"
)

// Parse reads WIDTHxHEIGHT, both above zero. A number that is too large comes
// back as the largest, for the caller's limits to refuse.
func Parse(text string) (width, height int, ok bool) {
	first, second, _ := strings.Cut(strings.ToLower(text), "x")
	width, _ = strconv.Atoi(first)
	height, _ = strconv.Atoi(second)
	return width, height, width > 0 && height > 0
}
