// Gathers a feed's strided arrays into a capture's formats, one element an
// item. The host has checked that every value lies within the data.
#include "color.h"
#include "vec.h"

enum { FEED_UINT8, FEED_UINT16, FEED_FLOAT16, FEED_FLOAT32, FEED_FLOAT64 };

typedef struct {
  double origin[3];
  i64 offset, row_stride, column_stride, component_stride;
  u32 width, count, type, components;
  u32 swap, encode, normalize, samples;
} Feed;

FUNC i64 feed_start(const Feed *p, u64 i) {
  u32 row = (u32)i / p->width;
  return p->offset + (i64)row * p->row_stride + (i64)((u32)i - row * p->width) * p->column_stride;
}

// Values need not be aligned: a field of a packed record is a valid array.
FUNC u32 feed_short(GLOBAL const u8 *data, i64 at) { return data[at] | (u32)data[at + 1] << 8; }

FUNC u32 feed_word(GLOBAL const u8 *data, i64 at) {
  return (at & 3) == 0 ? *(GLOBAL const u32 *)(data + at) : feed_short(data, at) | feed_short(data, at + 2) << 16;
}

FUNC double feed_double(GLOBAL const u8 *data, i64 at) { return bits_double(feed_word(data, at) | (u64)feed_word(data, at + 4) << 32); }

FUNC float feed_widen(u32 bits) {
  u32 sign = (bits & 0x8000) << 16, exponent = bits >> 10 & 31, fraction = bits & 1023;
  if (exponent == 0) return bits_float(sign | float_bits(fraction * (1.0f / 16777216)));
  return bits_float(sign | (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
}

FUNC float feed_value(const Feed *p, GLOBAL const u8 *data, i64 start, int k) {
  i64 at = start + k * p->component_stride;
  if (p->type == FEED_FLOAT32) return bits_float(feed_word(data, at));
  if (p->type == FEED_UINT8) return data[at];
  if (p->type == FEED_UINT16) return feed_short(data, at);
  return p->type == FEED_FLOAT16 ? feed_widen(feed_short(data, at)) : (float)feed_double(data, at);
}

FUNC float feed_axis(const Feed *p, GLOBAL const u8 *data, i64 start, int k) {
  if (p->type != FEED_FLOAT64) return feed_value(p, data, start, k);
  return (float)(feed_double(data, start + k * p->component_stride) - p->origin[k]);
}

FUNC Vec feed_vec(const Feed *p, GLOBAL const u8 *data, i64 start) {
  return vec(feed_axis(p, data, start, 0), feed_axis(p, data, start, 1), feed_axis(p, data, start, 2));
}

FUNC void feed_vectors_item(u64 i, const Feed *p, GLOBAL const u8 *data, GLOBAL float *xyz) {
  Vec v = feed_vec(p, data, feed_start(p, i));
  if (p->normalize && fabsf(vec_dot(v, v) - 1) > 1e-4f) v = vec_unit(v);
  vec_store(xyz, i, vec_finite(v) ? v : vec_invalid());
}
KERNEL(feed_vectors, Feed, 2)

FUNC void feed_floats_item(u64 i, const Feed *p, GLOBAL const u8 *data, GLOBAL float *out) {
  out[i] = feed_value(p, data, feed_start(p, i), 0);
}
KERNEL(feed_floats, Feed, 2)

FUNC u32 feed_part(const Feed *p, GLOBAL const u8 *data, i64 start, int k) {
  if (p->type == FEED_UINT8) return data[start + k * p->component_stride];
  float v = feed_value(p, data, start, k) * (p->type == FEED_UINT16 ? 1.0f / 65535 : 1);
  return unit_byte(p->encode && k < 3 ? srgb_encode(v) : v);
}

FUNC void feed_colors_item(u64 i, const Feed *p, GLOBAL const u8 *data, GLOBAL u32 *rgba) {
  i64 start = feed_start(p, i);
  u32 first = feed_part(p, data, start, 0), second = first, third = first;
  if (p->components >= 3) second = feed_part(p, data, start, 1), third = feed_part(p, data, start, 2);
  u32 alpha = p->components == 4 ? feed_part(p, data, start, 3) : 255;
  rgba[i] = p->swap ? pack_rgba(third, second, first, alpha) : pack_rgba(first, second, third, alpha);
}
KERNEL(feed_colors, Feed, 2)

// Each item finds the first usable float64 point of its part of the cloud, or
// writes zeros. Lidars write a missing return as (0, 0, 0).
FUNC void feed_sample_item(u64 i, const Feed *p, GLOBAL const u8 *data, GLOBAL double *xyz) {
  for (int k = 0; k < 3; k++) xyz[3 * i + k] = 0;
  for (u64 j = i * p->count / p->samples; j < (i + 1) * p->count / p->samples; j++) {
    i64 start = feed_start(p, j);
    Vec v = feed_vec(p, data, start);
    if (!vec_finite(v) || (v.x == 0 && v.y == 0 && v.z == 0)) continue;
    for (int k = 0; k < 3; k++) xyz[3 * i + k] = feed_double(data, start + k * p->component_stride);
    return;
  }
}
KERNEL(feed_sample, Feed, 2)
