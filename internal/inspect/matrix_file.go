package inspect

import (
	"fmt"
	"io"
	"os"
)

// ReadTransform is ParseTransform on a file. Errors name it.
func ReadTransform(path string) ([16]float64, error) {
	const largest = 1 << 20
	f, err := os.Open(path)
	if err != nil {
		return [16]float64{}, err
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(io.LimitReader(f, largest))
	if err != nil {
		return [16]float64{}, err
	}
	matrix, err := ParseTransform(string(text))
	if err != nil {
		return matrix, fmt.Errorf("%s: %w", path, err)
	}
	return matrix, nil
}
