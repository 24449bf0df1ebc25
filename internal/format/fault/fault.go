// Package fault makes the decoders' errors: a plain sentence that also matches
// format.ErrBroken or format.ErrUnsupported.
package fault

import (
	"fmt"

	"github.com/pointglass/pointglass/format"
)

type fault struct{ kind, cause error }

func (f fault) Error() string   { return f.cause.Error() }
func (f fault) Unwrap() []error { return []error{f.kind, f.cause} }

// Broken reports damaged input. The message gives the place and the cause.
func Broken(message string, args ...any) error {
	return fault{format.ErrBroken, fmt.Errorf(message, args...)}
}

// Unsupported reports valid input that cannot be read.
func Unsupported(message string, args ...any) error {
	return fault{format.ErrUnsupported, fmt.Errorf(message, args...)}
}
