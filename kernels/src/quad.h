// Four consecutive elements an item, moved 16 bytes at a time where the address allows.
#ifndef QUAD_H
#define QUAD_H
#include "vec.h"

// How many of an array's count elements belong to the item's quad.
FUNC u32 quad_length(u64 item, u64 count) { return count - 4 * item < 4 ? (u32)(count - 4 * item) : 4; }

// The loads take n elements, up to four, and make the rest NaN.
FUNC void quad_load(GLOBAL const float *from, u32 n, float *to) {
  if (n == 4 && (size_t)from % 16 == 0) {
    load4(from, to);
    return;
  }
  UNROLL for (u32 k = 0; k < 4; k++) to[k] = k < n ? from[k] : NOT_A_NUMBER;
}

FUNC void quad_load_vecs(GLOBAL const float *from, u32 n, Vec *to) {
  if (n == 4 && (size_t)from % 16 == 0) {
    float f[12];
    UNROLL for (int k = 0; k < 3; k++) load4(from + 4 * k, f + 4 * k);
    UNROLL for (int k = 0; k < 4; k++) to[k] = vec(f[3 * k], f[3 * k + 1], f[3 * k + 2]);
    return;
  }
  UNROLL for (u32 k = 0; k < 4; k++) to[k] = k < n ? vec_load(from, k) : vec_invalid();
}

FUNC void quad_put_vecs(GLOBAL float *to, const Vec *v) {
  store4(to, v[0].x, v[0].y, v[0].z, v[1].x);
  store4(to + 4, v[1].y, v[1].z, v[2].x, v[2].y);
  store4(to + 8, v[2].z, v[3].x, v[3].y, v[3].z);
}

// Every item of the kernel must call this, once, with its own number.
FUNC void quad_store_vecs(GLOBAL float *xyz, u64 item, u64 count, const Vec *v) {
  int aligned = (size_t)xyz % 16 == 0;
#ifdef ON_CUDA
  // A whole warp passes its points through shared memory, so that each store
  // fills whole sectors.
  __shared__ float4 staging[3 * 256];
  if (aligned && 4 * (item | 31) + 4 <= count) {
    u32 lane = threadIdx.x % 32;
    float4 *warp = staging + 3 * (threadIdx.x - lane);
    quad_put_vecs((float *)(warp + 3 * lane), v);
    __syncwarp();
    UNROLL for (u32 k = 0; k < 3; k++) ((float4 *)xyz)[3 * (item - lane) + 32 * k + lane] = warp[32 * k + lane];
    return;
  }
#endif
  u32 n = quad_length(item, count);
  if (aligned && n == 4) {
    quad_put_vecs(xyz + 12 * item, v);
    return;
  }
  UNROLL for (u32 k = 0; k < 4; k++)
    if (k < n) vec_store(xyz, 4 * item + k, v[k]);
}

#endif
