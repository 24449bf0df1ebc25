// A capture's own arrays in the formats that callers ask for.
#include "color.h"
#include "normals.h"

typedef struct { u64 count; u32 from_linear, to_linear, swap, bytes; } ConvertColor;

FUNC u32 converted_color(const ConvertColor *p, u32 c) {
  if (p->from_linear != p->to_linear) c = p->to_linear ? color_to_linear(c) : color_to_srgb(c);
  return p->swap ? (c & 0xff00ff00u) | (c >> 16 & 255) | (c & 255) << 16 : c;
}

// An item takes four colours, so that a warp keeps enough loads in flight and
// three-byte colours go out as whole words.
FUNC void convert_color_item(u64 item, const ConvertColor *p, GLOBAL const u32 *in, GLOBAL u8 *out) {
  u64 first = 4 * item;
  if (first + 4 <= p->count && (size_t)out % 16 == 0) {
    float raw[4];
    u32 c[4];
    load4((GLOBAL const float *)in + first, raw);
    UNROLL for (int k = 0; k < 4; k++) c[k] = converted_color(p, float_bits(raw[k]));
    if (p->bytes == 4) {
      store4((GLOBAL float *)out + first, bits_float(c[0]), bits_float(c[1]), bits_float(c[2]), bits_float(c[3]));
      return;
    }
    GLOBAL u32 *words = (GLOBAL u32 *)out + 3 * item;
    words[0] = (c[0] & 0xffffff) | c[1] << 24;
    words[1] = (c[1] >> 8 & 0xffff) | c[2] << 16;
    words[2] = (c[2] >> 16 & 0xff) | c[3] << 8;
    return;
  }
  for (u64 i = first; i < first + 4 && i < p->count; i++) {
    u32 c = converted_color(p, in[i]);
    for (u32 k = 0; k < p->bytes; k++) out[i * p->bytes + k] = (u8)color_part(c, k);
  }
}
KERNEL(convert_color, ConvertColor, 2)

FUNC void convert_color_float_item(u64 i, const ConvertColor *p, GLOBAL const u32 *in, GLOBAL float *out) {
  u32 c = in[i];
  store4(out + 4 * i, color_light(color_part(c, 0), p->from_linear), color_light(color_part(c, 1), p->from_linear),
         color_light(color_part(c, 2), p->from_linear), color_light(color_part(c, 3), 1));
}
KERNEL(convert_color_float, ConvertColor, 2)

FUNC void convert_xyzw_item(u64 i, const None *p, GLOBAL const float *xyz, GLOBAL float *out) {
  Vec v = vec_load(xyz, i);
  store4(out + 4 * i, v.x, v.y, v.z, 1);
}
KERNEL(convert_xyzw, None, 2)

FUNC void convert_z_item(u64 i, const None *p, GLOBAL const float *xyz, GLOBAL float *out) { out[i] = xyz[3 * i + 2]; }
KERNEL(convert_z, None, 2)

FUNC void convert_normals_item(u64 i, const Grid *p, GLOBAL const float *xyz, GLOBAL float *out) {
  vec_store(out, i, grid_normal(*p, xyz, i));
}
KERNEL(convert_normals, Grid, 2)
