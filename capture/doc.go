// Package capture holds a 3D camera's frames on a compute device, and operates
// on them there.
//
//	frame, err := camera.Capture(ctx)
//	defer frame.Release()
//
//	// Keep the points on the device, ordered on our stream. The host does not wait.
//	points, err := frame.PointCloud().DevicePointsXYZ(stream)
//	defer points.Release()
//
// Data leaves a [PointCloud] or [Frame2D] in three ways. The Device calls return
// an array, which is the capture's own where the format is the same. The Fill
// calls write to the caller's view. Both only enqueue. The Copy calls block and
// return host memory.
//
// Frames, clouds and images are immutable and safe from any goroutine. An
// operation returns a new one that shares the arrays it did not change. Each
// must be released; using one after that returns [gpu.ErrReleased].
package capture

import "errors"

// ErrNoChannel is returned when a capture lacks the data that was asked for.
var ErrNoChannel = errors.New("the capture has no such channel")

// MaxPoints is the most points or pixels that a capture may have. A point's
// index then fits 32 bits, with one to spare.
const MaxPoints = 1<<31 - 1
