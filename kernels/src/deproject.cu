// A depth image to points, through a pinhole camera.
#include "vec.h"

typedef struct { u32 width, is_float; float fx, fy, cx, cy, units_per_meter; } Deproject;

FUNC void deproject_item(u64 i, const Deproject *p, GLOBAL const u16 *depth, GLOBAL float *xyz) {
  u32 row = (u32)i / p->width, column = (u32)i - row * p->width;
  float z = (p->is_float ? ((GLOBAL const float *)depth)[i] : depth[i]) / p->units_per_meter;
  Vec v = vec((column - p->cx) * z / p->fx, (row - p->cy) * z / p->fy, z);
  vec_store(xyz, i, z > 0 && vec_finite(v) ? v : vec_invalid());
}
KERNEL(deproject, Deproject, 2)
