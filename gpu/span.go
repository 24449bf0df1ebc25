package gpu

import (
	"fmt"
	"slices"
)

// span has the methods that arrays, outputs and views share.
type span[F Format] struct{ region }

// Extent returns the size in elements.
func (s span[F]) Extent() Extent { return s.extent }

// Len returns the number of elements: points or pixels, not components.
func (s span[F]) Len() int { return s.extent.Len() }

// SizeInBytes returns the size of the data.
func (s span[F]) SizeInBytes() int { return s.Len() * sizeOf[F]() }

// Empty says whether there are no elements.
func (s span[F]) Empty() bool { return s.Len() == 0 }

// Valid says whether the memory may be used: it has not been released and its
// device is open.
func (s span[F]) Valid() bool { return s.check() == nil }

// Device returns the device that holds the memory.
func (s span[F]) Device() *ComputeDevice { return s.device }

// Backend returns the back end that holds the memory.
func (s span[F]) Backend() Backend {
	if s.device == nil {
		return Auto
	}
	return s.device.backend
}

// Shape returns {height, width, components} for a grid and {length, components}
// for a list. A format of one component has no last entry.
func (s span[F]) Shape() []int {
	shape := []int{s.extent.Width()}
	if s.extent.Organized() {
		shape = slices.Insert(shape, 0, s.extent.Height())
	}
	if components := sizeOf[F]() / componentSize[F](); components > 1 {
		shape = append(shape, components)
	}
	return shape
}

// Strides returns the step along each axis of Shape, in components.
func (s span[F]) Strides() []int { return s.strides(1) }

// StridesInBytes returns the step along each axis of Shape, in bytes.
func (s span[F]) StridesInBytes() []int { return s.strides(componentSize[F]()) }

func (s span[F]) strides(step int) []int {
	axes := s.Shape()
	for i, length := range slices.Backward(axes) {
		axes[i] = step
		step *= length
	}
	return axes
}

// DevicePointer returns the CUDA pointer, the cl_mem, or on the CPU back end a
// host address. It orders nothing: use it on the stream that the array was
// acquired on, or the output requested on, and only until the release.
func (s span[F]) DevicePointer() (uintptr, error) {
	if err := s.check(); err != nil {
		return 0, err
	}
	return uintptr(s.mem), nil
}

func (s span[F]) fits(available int) error {
	if s.SizeInBytes() > available {
		return fmt.Errorf("%v of %T needs %d bytes, but the memory has %d", s.extent, *new(F), s.SizeInBytes(), available)
	}
	if s.device.backend != OpenCL && int(s.mem)%alignment[F]() != 0 {
		return fmt.Errorf("%T needs an address that is a multiple of %d, not %#x", *new(F), alignment[F](), s.mem)
	}
	return nil
}

func (r region) check() error {
	switch {
	case r.device == nil:
		return ErrReleased
	case r.ref != nil:
		return r.ref.check()
	}
	if err := r.device.enter(); err != nil {
		return err
	}
	r.device.leave()
	return nil
}
