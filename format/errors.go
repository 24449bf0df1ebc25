package format

import "errors"

// Decoders return errors that match one of these with [errors.Is].
var (
	// ErrBroken marks input that is damaged or contradicts itself.
	ErrBroken = errors.New("broken input")
	// ErrUnsupported marks valid input that uses a feature which is not read,
	// or that is beyond a stated limit.
	ErrUnsupported = errors.New("unsupported input")
)
