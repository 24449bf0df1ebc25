package gpu

// Output is a buffer from the pool that is being written. Nothing else can read
// or write it, and it starts with whatever its last user left.
type Output[F Format] struct{ span[F] }

// NewOutput requests a buffer to write on s, which must exist until the buffer
// and the array made from it are released. The library's calls may write it on
// any stream; they are ordered as they are made.
func NewOutput[F Format](d *ComputeDevice, extent Extent, s StreamOrQueue) (*Output[F], error) {
	stream, err := d.enterOn(s)
	if err != nil {
		return nil, err
	}
	defer d.leave()
	if err := extent.check(); err != nil {
		return nil, err
	}
	b, err := d.memory.get(extent.Len() * sizeOf[F]())
	if err != nil {
		return nil, err
	}
	r := &ref{device: d, block: b, stream: stream}
	return &Output[F]{span[F]{region{device: d, mem: b.mem, extent: extent, ref: r, writable: true}}}, nil
}

// View returns a writable view that is valid until Finalize or Release.
func (o *Output[F]) View() DeviceArrayView[F] {
	if o == nil {
		return DeviceArrayView[F]{}
	}
	return DeviceArrayView[F]{o.span}
}

// Finalize turns the buffer into an immutable array, which is ready when the
// work now enqueued on the output's stream has finished. It then releases the
// inputs, such as the arrays that this work reads, even if it fails. It does not block.
func (o *Output[F]) Finalize(inputs ...interface{ Release() }) (*DeviceArray[F], error) {
	defer func() {
		for _, input := range inputs {
			input.Release()
		}
	}()
	if o == nil || o.device == nil {
		return nil, ErrReleased
	}
	if err := o.device.enter(); err != nil {
		return nil, err
	}
	defer o.device.leave()
	if !o.ref.end() {
		return nil, ErrReleased
	}
	array := &DeviceArray[F]{o.span}
	array.writable = false
	array.ref = &ref{device: o.device, block: o.ref.block, stream: o.ref.stream}
	if err := array.ref.block.seal(o.ref.stream); err != nil {
		array.ref.drop()
		return nil, err
	}
	return array, nil
}

// Release returns the buffer to the pool once the work now enqueued on its
// stream has finished. It does not block, and does nothing after Finalize, a
// second time or on nil.
func (o *Output[F]) Release() {
	if o != nil {
		o.ref.release()
	}
}
