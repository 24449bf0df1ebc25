// The point rasteriser. Each point goes to one pixel; larger points are made
// afterwards by spreading keys, at a cost that does not depend on their number.
#include "raster.h"

#define NO_PIXEL 0xffffffffu

FUNC u32 land(const Raster *p, Vec point, float *depth) {
  Vec v = lens_project(&p->lens, point);
  *depth = v.z;
  if (!(v.x >= 0 && v.y >= 0 && v.x < p->width && v.y < p->height && v.z < 3e38f)) return NO_PIXEL;
  return (u32)(i32)v.y * p->width + (u32)(i32)v.x;
}

#ifdef ON_CUDA
// Atomics on one address queue up. Where a warp's lanes crowd into few pixels,
// as in a far-away view, a lane gives way to any other with a better key there.
FUNC int gives_way(u32 pixel, u64 key) {
  int beaten = 0;
  UNROLL for (int apart = 1; apart < 32; apart *= 2) {
    u32 other_pixel = __shfl_xor_sync(~0u, pixel, apart);
    u64 other_key = __shfl_xor_sync(~0u, key, apart);
    if (other_pixel == pixel && other_key < key) key = other_key, beaten = 1;
  }
  return beaten;
}
#endif

// An item takes four points: three aligned 16-byte loads, and neighbours that
// share a pixel make one offer.
FUNC void splat_item(u64 item, const Raster *p, GLOBAL const float *xyz, GLOBAL u64 *keys) {
  u64 first = 4 * item;
  float v[12];
  if (first + 4 <= p->count) {
    UNROLL for (int k = 0; k < 3; k++) load4(xyz + 3 * first + 4 * k, v + 4 * k);
  } else {
    UNROLL for (int k = 0; k < 12; k++) v[k] = first + k / 3 < p->count ? xyz[3 * first + k] : NOT_A_NUMBER;
  }
  u32 pixel[4];
  u64 key[4];
  UNROLL for (int k = 0; k < 4; k++) {
    float depth;
    pixel[k] = land(p, vec(v[3 * k], v[3 * k + 1], v[3 * k + 2]), &depth);
    key[k] = make_key(depth, (u32)first + k);
    if (k > 0 && (pixel[k] == pixel[k - 1] || pixel[k] == NO_PIXEL)) {
      if (pixel[k] == NO_PIXEL || key[k - 1] < key[k]) key[k] = key[k - 1];
      pixel[k] = pixel[k - 1];
      pixel[k - 1] = NO_PIXEL;
    }
  }
  // All the reads come before any atomic, so that they are in flight together.
  UNROLL for (int k = 0; k < 4; k++)
    if (pixel[k] != NO_PIXEL && key[k] >= keys[pixel[k]]) pixel[k] = NO_PIXEL;
#ifdef ON_CUDA
  int whole_warp = 4 * (item | 31) < p->count;
  if (whole_warp && __any_sync(~0u, (pixel[3] == __shfl_xor_sync(~0u, pixel[3], 1)) & (pixel[3] != NO_PIXEL)) && gives_way(pixel[3], key[3]))
    pixel[3] = NO_PIXEL;
#endif
  UNROLL for (int k = 0; k < 4; k++)
    if (pixel[k] != NO_PIXEL) atomic_min_u64(keys + pixel[k], key[k]);
}
KERNEL(splat, Raster, 2)

// One direction of making points size pixels wide. A point covers (size - 1) / 2
// pixels before its own and size / 2 after.
typedef struct { u32 width, height, size, vertical; } Spread;

FUNC void spread_item(u64 i, const Spread *p, GLOBAL const u64 *in, GLOBAL u64 *out) {
  i32 y = (u32)i / p->width, x = (u32)i - y * p->width;
  i32 at = p->vertical ? y : x, length = p->vertical ? p->height : p->width, stride = p->vertical ? p->width : 1;
  u64 best = NO_KEY;
  for (i32 d = -(i32)(p->size / 2); d <= (i32)(p->size - 1) / 2; d++) {
    u64 key = at + d >= 0 && at + d < length ? in[(i32)i + d * stride] : NO_KEY;
    best = key < best ? key : best;
  }
  out[i] = best;
}
KERNEL(spread, Spread, 2)

// The smooth mode averages the points that are within BLEND_DEPTH pixel sizes of
// the nearest. sums holds red and green, then blue and the count, 32 bits each;
// BLEND_LIMIT keeps them from overflowing.
#define BLEND_DEPTH 6
#define BLEND_LIMIT 65536

FUNC void blend_item(u64 i, const Raster *p, PAINT_BUFFERS, GLOBAL const u64 *keys, GLOBAL u64 *sums) {
  float depth;
  u32 pixel = land(p, vec_load(xyz, i), &depth);
  if (pixel == NO_PIXEL || !(depth <= key_depth(keys[pixel]) + BLEND_DEPTH * pixel_size(&p->lens, depth))) return;
  GLOBAL u64 *sum = sums + 2 * (u64)pixel;
  if ((u32)sum[1] >= BLEND_LIMIT) return;
  u32 c = paint(&p->paint, PAINT_ARGS, i, UNKNOWN_COLOR);
  atomic_add_u64(sum, (u64)color_part(c, 0) << 32 | color_part(c, 1));
  atomic_add_u64(sum + 1, (u64)color_part(c, 2) << 32 | 1);
}
KERNEL(blend, Raster, 6)

FUNC void average_item(u64 i, const Raster *p, PAINT_BUFFERS, GLOBAL const u64 *keys, GLOBAL const u64 *sums, GLOBAL u64 *out) {
  u64 key = keys[i], a = sums[2 * i], b = sums[2 * i + 1];
  if (key != NO_KEY) {
    // A point on a pixel's edge may round the other way in blend than it did in splat.
    u32 c = (u32)b == 0 ? paint(&p->paint, PAINT_ARGS, (u32)key, UNKNOWN_COLOR)
                        : vec_color(vec_scale(vec((float)(u32)(a >> 32), (float)(u32)a, (float)(u32)(b >> 32)), 1.0f / (u32)b));
    key = make_key(key_depth(key), c);
  }
  out[i] = key;
}
KERNEL(average, Raster, 7)

FUNC void resolve_item(u64 i, const Raster *p, PAINT_BUFFERS, GLOBAL const u64 *keys, GLOBAL u32 *out, GLOBAL float *depths) {
  u64 key = keys[i];
  u32 color = key == NO_KEY ? p->background : p->blended ? (u32)key : paint(&p->paint, PAINT_ARGS, (u32)key, UNKNOWN_COLOR);
  finish_pixel(p, keys, (u32)i, key, color, out, depths);
}
KERNEL(resolve, Raster, 7)
