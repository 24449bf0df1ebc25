package main

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/pointglass/pointglass/gpu"
)

// allocate stands for the library that owns the memory in a real program.
func allocate(device *gpu.ComputeDevice, size int) (memory gpu.Memory, free func(), err error) {
	info := device.Info()
	memory = gpu.Memory{Backend: info.Backend, Size: size}
	if info.Backend == gpu.CPU {
		var pinner runtime.Pinner
		first := &make([]byte, size)[0]
		pinner.Pin(first)
		memory.Pointer = uintptr(unsafe.Pointer(first))
		return memory, pinner.Unpin, nil
	}

	library, err := purego.Dlopen(info.Library, purego.RTLD_NOW)
	if err != nil {
		return memory, nil, err
	}
	var status int32
	if info.Backend == gpu.CUDA {
		memory.Pointer, free, status = allocateCUDA(library, device.NativeContext(), size)
	} else {
		memory.Pointer, free, status = allocateOpenCL(library, device.NativeContext(), size)
	}
	if status != 0 {
		return memory, nil, fmt.Errorf("%s refused %d bytes with error %d", info.Library, size, status)
	}
	return memory, free, nil
}

func allocateCUDA(library, context uintptr, size int) (pointer uintptr, free func(), status int32) {
	var push, pop, memFree func(uintptr) int32
	var memAlloc func(*uintptr, int) int32
	purego.RegisterLibFunc(&push, library, "cuCtxPushCurrent_v2")
	purego.RegisterLibFunc(&pop, library, "cuCtxPopCurrent_v2")
	purego.RegisterLibFunc(&memAlloc, library, "cuMemAlloc_v2")
	purego.RegisterLibFunc(&memFree, library, "cuMemFree_v2")
	// A context is current per thread, and goroutines move between threads.
	inContext := func(f func()) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		push(context)
		defer pop(0)
		f()
	}
	inContext(func() { status = memAlloc(&pointer, size) })
	return pointer, func() { inContext(func() { memFree(pointer) }) }, status
}

func allocateOpenCL(library, context uintptr, size int) (buffer uintptr, free func(), status int32) {
	const readWrite = 1
	var create func(context uintptr, flags uint64, size int, host uintptr, status *int32) uintptr
	var release func(uintptr) int32
	purego.RegisterLibFunc(&create, library, "clCreateBuffer")
	purego.RegisterLibFunc(&release, library, "clReleaseMemObject")
	buffer = create(context, readWrite, size, 0, &status)
	return buffer, func() { release(buffer) }, status
}
