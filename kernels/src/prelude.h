// The macros that let one source compile as CUDA, as OpenCL C and as C.
#ifndef PRELUDE_H
#define PRELUDE_H

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef int i32;

#if defined(__CUDACC__)
#include "prelude_cuda.h"
#elif defined(__OPENCL_VERSION__)
#include "prelude_opencl.h"
#else
#include "prelude_cpu.h"
#endif

// EACH_n(F) is F(0), F(1), ... for n buffers.
#define EACH_1(F) F(0)
#define EACH_2(F) EACH_1(F), F(1)
#define EACH_3(F) EACH_2(F), F(2)
#define EACH_4(F) EACH_3(F), F(3)
#define EACH_5(F) EACH_4(F), F(4)
#define EACH_6(F) EACH_5(F), F(5)
#define EACH_7(F) EACH_6(F), F(6)
#define EACH_8(F) EACH_7(F), F(7)

typedef struct { u32 unused; } None;

#define NOT_A_NUMBER bits_float(0x7fc00000u)

FUNC int is_finite(float v) { return (float_bits(v) & 0x7f800000u) != 0x7f800000u; }
// A NaN becomes low.
FUNC float clampf(float v, float low, float high) { return v > low ? (v < high ? v : high) : low; }

#endif
