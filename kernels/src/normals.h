// Normals of an organized cloud, from each point's four neighbours.
#ifndef NORMALS_H
#define NORMALS_H
#include "vec.h"

// Grid describes the cloud. Normals face the viewpoint.
typedef struct { u32 width, height; Vec viewpoint; } Grid;

// A missing neighbour makes the difference one-sided; two make it zero.
FUNC Vec grid_tangent(GLOBAL const float *xyz, u64 i, Vec centre, u64 stride, int has_before, int has_after) {
  Vec before = has_before ? vec_load(xyz, i - stride) : centre;
  Vec after = has_after ? vec_load(xyz, i + stride) : centre;
  return vec_sub(vec_valid(after) ? after : centre, vec_valid(before) ? before : centre);
}

// The result is NaN at a hole and where the neighbours span no plane.
FUNC Vec grid_normal(Grid grid, GLOBAL const float *xyz, u64 i) {
  u32 y = (u32)i / grid.width, x = (u32)i - y * grid.width;
  Vec centre = vec_load(xyz, i);
  Vec n = vec_unit(vec_cross(grid_tangent(xyz, i, centre, grid.width, y > 0, y + 1 < grid.height),
                             grid_tangent(xyz, i, centre, 1, x > 0, x + 1 < grid.width)));
  if (!vec_valid(centre) || !vec_finite(n)) return vec_invalid();
  return vec_dot(n, vec_sub(grid.viewpoint, centre)) < 0 ? vec_scale(n, -1) : n;
}

#endif
