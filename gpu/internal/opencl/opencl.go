// Package opencl is the back end for OpenCL devices, loaded at run time.
package opencl

import "github.com/pointglass/pointglass/internal/driver"

const errAbsent = driver.Unsupported("this build has no OpenCL back end")

// Devices lists the devices of all platforms, GPUs first.
func Devices() ([]driver.Info, error) { return nil, errAbsent }

// Open opens a device.
func Open(driver.Options) (driver.Device, error) { return nil, errAbsent }
