// Packed colours: red in the low byte, as RGBA lies in memory.
#ifndef COLOR_H
#define COLOR_H
#include "prelude.h"
#include "srgb.h"

FUNC u32 pack_rgba(u32 r, u32 g, u32 b, u32 a) { return r | g << 8 | b << 16 | a << 24; }
FUNC u32 color_part(u32 c, int k) { return c >> 8 * k & 255; }
FUNC u32 unit_byte(float v) { return (u32)(clampf(v, 0, 1) * 255 + 0.5f); }

FUNC u32 color_to_srgb(u32 c) {
  return pack_rgba(linear_to_srgb[c & 255], linear_to_srgb[c >> 8 & 255], linear_to_srgb[c >> 16 & 255], c >> 24);
}
FUNC u32 color_to_linear(u32 c) {
  return pack_rgba(srgb_to_linear[c & 255], srgb_to_linear[c >> 8 & 255], srgb_to_linear[c >> 16 & 255], c >> 24);
}

// These convert one component, from 0 to 1 where it is a float.
FUNC float color_light(u32 part, int is_linear) { return is_linear ? part * (1.0f / 255) : srgb_to_light[part]; }
FUNC float srgb_encode(float light) { return light <= 0.0031308f ? 12.92f * light : 1.055f * powf(light, 1 / 2.4f) - 0.055f; }

#endif
