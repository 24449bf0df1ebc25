// The C side of prelude.h; prelude_cuda.h has the comments.
#define ON_CPU
#include <math.h>
#include <string.h>
#include "cpu_table.h"
typedef uint64_t u64;
typedef int64_t i64;

#define FUNC static inline
#define GLOBAL
#define CONSTANT static const
#define UNROLL

#define BUFFER_ARG(k) (void *)b[k]
#define KERNEL(name, Params, count) \
  static void name##_run(u64 begin, u64 end, const void *params, const uintptr_t *buffers) { \
    Params p; \
    uintptr_t b[count]; \
    memcpy(&p, params, sizeof p); \
    memcpy(b, buffers, sizeof b); \
    for (u64 i = begin; i < end; i++) name##_item(i, &p, EACH_##count(BUFFER_ARG)); \
  } \
  __attribute__((constructor)) static void name##_register(void) { \
    static pointglass_kernel entry = {#name, sizeof(Params), count, name##_run, 0}; \
    entry.next = pointglass_kernels; \
    pointglass_kernels = &entry; \
  }

#define FOR_SHARE(j, item, items, n) \
  for (u64 j = (u64)(n) * (item) / (items), j##_end = (u64)(n) * ((item) + 1) / (items); j < j##_end; j++)

// The C library's are calls. These keep their rule that a NaN loses.
FUNC float lesser(float a, float b) { return a < b || b != b ? a : b; }
FUNC float greater(float a, float b) { return a > b || b != b ? a : b; }
#define fminf lesser
#define fmaxf greater

FUNC u32 float_bits(float v) { u32 b; memcpy(&b, &v, 4); return b; }
FUNC float bits_float(u32 b) { float v; memcpy(&v, &b, 4); return v; }
FUNC double bits_double(u64 b) { double v; memcpy(&v, &b, 8); return v; }
FUNC u32 count_bits(u32 v) { return __builtin_popcount(v); }

FUNC void load4(const float *from, float *to) { memcpy(to, from, 16); }
FUNC void store4(float *to, float x, float y, float z, float w) { to[0] = x, to[1] = y, to[2] = z, to[3] = w; }

#define ATOMIC_MIN(T) \
  FUNC T atomic_min_##T(T *p, T v) { \
    T old = __atomic_load_n(p, __ATOMIC_RELAXED); \
    while (v < old && !__atomic_compare_exchange_n(p, &old, v, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} \
    return old; \
  }
ATOMIC_MIN(u32)
ATOMIC_MIN(u64)
FUNC u32 atomic_add_u32(u32 *p, u32 v) { return __atomic_fetch_add(p, v, __ATOMIC_RELAXED); }
FUNC u32 atomic_or_u32(u32 *p, u32 v) { return __atomic_fetch_or(p, v, __ATOMIC_RELAXED); }
FUNC u64 atomic_add_u64(u64 *p, u64 v) { return __atomic_fetch_add(p, v, __ATOMIC_RELAXED); }
FUNC u64 atomic_cas_u64(u64 *p, u64 expected, u64 v) {
  __atomic_compare_exchange_n(p, &expected, v, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
