package capture

import (
	"context"
	"time"
)

// Camera is a source of frames. Its methods, and those of the optional
// interfaces below, are safe from any goroutine.
type Camera interface {
	// Capture returns the next frame, which the caller releases. The frame's
	// data may still be on its way; the device orders that. A live camera
	// blocks until there is a frame that it has not returned yet, and returns
	// the newest. A stored one returns io.EOF after its last.
	Capture(ctx context.Context) (*Frame, error)
	// Close ends a Capture that is blocked. That and later ones return an error
	// that matches [io/fs.ErrClosed]. Frames stay valid. It is safe twice.
	Close() error
}

// Endless is the length of a [Sequence] that has no last frame.
const Endless = -1

// Sequence is a camera whose frames are stored or computed, and can be taken in
// any order. Capture returns them as fast as it can; pacing is the caller's.
type Sequence interface {
	Camera
	// Len returns the number of frames, or Endless.
	Len() int
	// SeekFrame makes frame i, from 0, the next one.
	SeekFrame(i int) error
	// FrameTime returns when frame i is due, counted from frame 0.
	FrameTime(i int) time.Duration
}

// Topic is one of several streams of frames that a camera offers.
type Topic struct {
	Name string
	// Type is the message's, such as "sensor_msgs/msg/PointCloud2".
	Type string
}

// TopicChooser is a camera with topics.
type TopicChooser interface {
	// Topics lists those that can be shown, and names the chosen one.
	Topics() (all []Topic, chosen string)
	// SetTopic switches topic. A Sequence then starts again from frame 0.
	SetTopic(name string) error
}

// Triggerer is a camera that captures when it is asked to.
type Triggerer interface {
	// CanTrigger says whether Trigger is on offer at present.
	CanTrigger() bool
	// Trigger asks for a frame, which arrives through Capture.
	Trigger(ctx context.Context) error
}

// Status is a camera's state. Trouble that a camera recovers from by itself is
// reported here, and not as an error of Capture.
type Status struct {
	// Waiting is set while the other end is absent.
	Waiting bool
	// Notice is a sentence for the user, or empty.
	Notice string
	// Dropped counts the frames that a newer one replaced before Capture took them.
	Dropped int
	// CaptureTime is what a recent frame took to make or unpack, or zero.
	CaptureTime time.Duration
}

// Reporter is a camera with a status.
type Reporter interface {
	// Status does not block.
	Status() Status
}
