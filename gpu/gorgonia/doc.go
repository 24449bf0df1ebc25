// Package gorgonia converts pointers, streams and contexts between package gpu
// and gorgonia.org/cu. Nothing is copied, and nothing changes its owner.
//
// It needs the build tag "gorgonia", and CUDA 12's headers and libcuda.so to
// compile. A program that imports it does not start without NVIDIA's driver.
//
//	err = gorgonia.Do(device, func() error {
//		return kernel.Launch(blocks, 1, 1, 256, 1, 1, 0, stream, arguments)
//	})
package gorgonia
