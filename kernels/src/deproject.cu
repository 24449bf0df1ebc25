// A depth image to points, through a pinhole camera.
#include "quad.h"

typedef struct { u32 count, width, is_float; float fx, fy, cx, cy, units_per_meter; } Deproject;

FUNC void deproject_item(u64 item, const Deproject *p, GLOBAL const u16 *depth, GLOBAL float *xyz) {
  u32 first = 4 * (u32)item, n = quad_length(item, p->count);
  float raw[4];
  if (p->is_float) quad_load((GLOBAL const float *)depth + first, n, raw);
  else UNROLL for (u32 k = 0; k < 4; k++) raw[k] = k < n ? depth[first + k] : 0;
  u32 row = first / p->width, column = first - row * p->width;
  Vec points[4];
  UNROLL for (int k = 0; k < 4; k++) {
    // Dividing a zero or a NaN takes a GPU's slow path, so a hole divides a one.
    int measured = raw[k] > 0;
    float z = (measured ? raw[k] : 1) / p->units_per_meter;
    Vec v = vec((column - p->cx) * z / p->fx, (row - p->cy) * z / p->fy, z);
    points[k] = measured && z > 0 && vec_finite(v) ? v : vec_invalid();
    if (++column == p->width) column = 0, row++;
  }
  quad_store_vecs(xyz, item, p->count, points);
}
KERNEL(deproject, Deproject, 2)
