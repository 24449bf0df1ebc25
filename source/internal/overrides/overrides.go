// Package overrides reads the values with which a user overrides a source.
package overrides

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/pointglass/pointglass/format"
	"github.com/pointglass/pointglass/format/intrinsics"
)

var numberList = regexp.MustCompile(`^[-+\d.eE,\s]+$`)

// IsList says whether given is numbers rather than a file's name.
func IsList(given string) bool { return numberList.MatchString(given) }

// Intrinsics reads "fx,fy,cx,cy", or the depth camera of a file.
func Intrinsics(given string) (format.Intrinsics, error) {
	if !IsList(given) {
		return readIntrinsics(given)
	}
	var v []float64
	words := strings.Fields(strings.ReplaceAll(given, ",", " "))
	for _, word := range words {
		if n, err := strconv.ParseFloat(word, 64); err == nil {
			v = append(v, n)
		}
	}
	if len(words) != 4 || len(v) != 4 || v[0] == 0 || v[1] == 0 {
		return format.Intrinsics{}, fmt.Errorf("the intrinsics %q are not a file, nor the four numbers fx,fy,cx,cy with fx and fy not zero", given)
	}
	return format.Intrinsics{Fx: v[0], Fy: v[1], Cx: v[2], Cy: v[3]}, nil
}

func readIntrinsics(path string) (format.Intrinsics, error) {
	f, err := os.Open(path)
	if err != nil {
		return format.Intrinsics{}, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, intrinsics.MaxSize+1))
	if err != nil {
		return format.Intrinsics{}, err
	}
	cameras, err := intrinsics.Decode(data)
	if err != nil {
		return format.Intrinsics{}, fmt.Errorf("%s: %w", path, err)
	}
	return cameras.For(0, 0, 0).Intrinsics, nil
}
