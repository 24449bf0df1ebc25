package opencl

const libraryName = "libOpenCL.so.1"
