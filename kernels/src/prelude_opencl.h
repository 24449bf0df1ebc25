// OpenCL's side of prelude.h; prelude_cuda.h has the comments.
#define ON_OPENCL
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
typedef ulong u64;
typedef long i64;

#define FUNC static inline
#define GLOBAL __global
#define CONSTANT __constant
#define UNROLL

#define BUFFER_PARAM(k) __global void *b##k
#define BUFFER_ARG(k) b##k
#define KERNEL(name, Params, buffers) \
  __kernel void name(u64 n, const Params p, EACH_##buffers(BUFFER_PARAM)) { \
    u64 i = get_global_id(0); \
    if (i < n) name##_item(i, &p, EACH_##buffers(BUFFER_ARG)); \
  }

#define FOR_SHARE(j, item, items, n) for (u64 j = (item); j < (n); j += (items))

#define atan2f atan2
#define ceilf ceil
#define cosf cos
#define exp2f exp2
#define expf exp
#define fabsf fabs
#define floorf floor
#define fmaxf fmax
#define fminf fmin
#define log2f log2
#define logf log
#define powf pow
#define sinf sin
#define sqrtf sqrt

FUNC u32 float_bits(float v) { return as_uint(v); }
FUNC float bits_float(u32 v) { return as_float(v); }
FUNC double bits_double(u64 v) { return as_double(v); }
FUNC u32 count_bits(u32 v) { return popcount(v); }

FUNC void load4(GLOBAL const float *from, float *to) { vstore4(*(GLOBAL const float4 *)from, 0, to); }
FUNC void store4(GLOBAL float *to, float x, float y, float z, float w) { *(GLOBAL float4 *)to = (float4)(x, y, z, w); }

FUNC u32 atomic_add_u32(GLOBAL u32 *p, u32 v) { return atomic_add(p, v); }
FUNC u32 atomic_min_u32(GLOBAL u32 *p, u32 v) { return atomic_min(p, v); }
FUNC u32 atomic_or_u32(GLOBAL u32 *p, u32 v) { return atomic_or(p, v); }
FUNC u64 atomic_add_u64(GLOBAL u64 *p, u64 v) { return atom_add(p, v); }
FUNC u64 atomic_min_u64(GLOBAL u64 *p, u64 v) { return atom_min(p, v); }
FUNC u64 atomic_cas_u64(GLOBAL u64 *p, u64 expected, u64 v) { return atom_cmpxchg(p, expected, v); }
