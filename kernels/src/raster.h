// What the point and surface rasterisers share. A pixel holds a key: the depth's
// bits above an index, so that the least key is the nearest, and of two equally
// near the first (Schütz, Kerbl and Wimmer, 2021).
#ifndef RASTER_H
#define RASTER_H
#include "lens.h"
#include "paint.h"

#define NO_KEY (~(u64)0)

typedef struct {
  u64 count;
  Lens lens;
  Paint paint;
  u32 width, height, background;
  // The distance in pixels of the eye-dome lighting's neighbours, or zero.
  u32 eye_dome;
  // Set where the keys hold colours in place of indices.
  u32 blended;
} Raster;

FUNC u64 make_key(float depth, u32 index) { return (u64)float_bits(depth) << 32 | index; }
// NO_KEY gives NaN.
FUNC float key_depth(u64 key) { return bits_float((u32)(key >> 32)); }

// Most points are hidden, and reading is far cheaper than an atomic. A stale
// read is only ever too large, so it loses nothing.
FUNC void offer_key(GLOBAL u64 *keys, u32 pixel, u64 key) {
  if (key < keys[pixel]) atomic_min_u64(keys + pixel, key);
}

FUNC float pixel_size(const Lens *lens, float depth) { return (lens->orthographic ? 1 : depth) / lens->focal; }

FUNC float eye_dome_rise(const Raster *p, GLOBAL const u64 *keys, i32 x, i32 y, float depth) {
  if (x < 0 || y < 0 || x >= (i32)p->width || y >= (i32)p->height) return 0;
  float rise = depth - key_depth(keys[y * p->width + x]);
  return rise > 0 ? rise : 0;
}

// Eye-dome lighting (Boucheny, 2009) darkens a pixel by how far its neighbours
// rise towards the eye. shaders/eye_dome.frag is the same for OpenGL.
FUNC float eye_dome(const Raster *p, GLOBAL const u64 *keys, u32 pixel, float depth) {
  i32 y = pixel / p->width, x = pixel - y * p->width, r = p->eye_dome;
  float rise = eye_dome_rise(p, keys, x - r, y, depth) + eye_dome_rise(p, keys, x + r, y, depth) +
               eye_dome_rise(p, keys, x, y - r, depth) + eye_dome_rise(p, keys, x, y + r, depth);
  return 0.3f + 0.7f / (1 + 0.25f * rise / (r * pixel_size(&p->lens, depth)));
}

// depths may be null.
FUNC void finish_pixel(const Raster *p, GLOBAL const u64 *keys, u32 pixel, u64 key, u32 color, GLOBAL u32 *out, GLOBAL float *depths) {
  if (key != NO_KEY && p->eye_dome) color = vec_color(vec_scale(color_vec(color), eye_dome(p, keys, pixel, key_depth(key))));
  out[pixel] = color;
  if (depths) depths[pixel] = key_depth(key);
}

#endif
