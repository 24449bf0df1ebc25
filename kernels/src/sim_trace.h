// Rays against the solids of the simulated scene. source/sim builds the scene and describes the fields.
#ifndef SIM_TRACE_H
#define SIM_TRACE_H
#include "vec.h"

enum { SIM_BOX, SIM_TUBE, SIM_HEX, SIM_BALL };
#define SIM_FAR 1e9f
#define SIM_NONE 0xffffffffu
#define SIM_SIN60 0.8660254f

typedef struct { Vec x, y, z; } SimAxes;
typedef struct { Vec albedo; float gloss; u32 finish, print; } SimMaterial;
typedef struct { Vec centre; float bound; SimAxes axes; Vec size; float bore; u32 shape; SimMaterial material; } SimSolid;
typedef struct { Vec eye; SimAxes axes; float scale; u32 columns, rows, first; } SimView;
typedef struct { float y0, y1, z0, z1, pitch; u32 slots, first; } SimBelt;

// shift is what must be added to a point's x to reach the solid: belt parts are stored at rest.
typedef struct { float t, shift; u32 solid; } SimHit;
typedef struct { float enter, leave; } SimSpan;

// Unlike fminf and fmaxf, each of these is one instruction on the CPU too.
FUNC float sim_min(float a, float b) { return a < b ? a : b; }
FUNC float sim_max(float a, float b) { return a > b ? a : b; }

FUNC Vec sim_along(Vec from, Vec direction, float t) { return vec_add(from, vec_scale(direction, t)); }
FUNC Vec sim_to_local(SimAxes a, Vec v) { return vec(vec_dot(a.x, v), vec_dot(a.y, v), vec_dot(a.z, v)); }
FUNC Vec sim_to_world(SimAxes a, Vec v) { return sim_along(sim_along(vec_scale(a.x, v.x), a.y, v.y), a.z, v.z); }

// Narrows a span to where |o + t d| <= reach.
FUNC SimSpan sim_slab(SimSpan s, float o, float d, float reach) {
  float inverse = 1 / (fabsf(d) < 1e-9f ? 1e-9f : d), middle = -o * inverse, extent = reach * fabsf(inverse);
  s.enter = sim_max(s.enter, middle - extent), s.leave = sim_min(s.leave, middle + extent);
  return s;
}

// The span within radius of the z axis.
FUNC SimSpan sim_round(Vec o, Vec d, float radius) {
  float inverse = 1 / sim_max(d.x * d.x + d.y * d.y, 1e-12f), middle = -(o.x * d.x + o.y * d.y) * inverse;
  float x = o.x + middle * d.x, y = o.y + middle * d.y, room = radius * radius - x * x - y * y;
  float extent = room > 0 ? sqrtf(room * inverse) : -SIM_FAR;
  SimSpan s = {middle - extent, middle + extent};
  return s;
}

// The distance along the unit vector d at which a ray enters a solid, or SIM_FAR.
FUNC float sim_intersect(GLOBAL const SimSolid *solid, Vec o, Vec d) {
  // Starting at the ray's nearest approach keeps the numbers small, and so float32 exact enough.
  o = vec_sub(o, solid->centre);
  float start = -vec_dot(o, d);
  o = sim_along(o, d, start);
  float room = solid->bound * solid->bound - vec_dot(o, o);
  if (room <= 0) return SIM_FAR;
  if (solid->shape == SIM_BALL) return start - sqrtf(room);

  o = sim_to_local(solid->axes, o), d = sim_to_local(solid->axes, d);
  SimSpan s = {-SIM_FAR, SIM_FAR};
  if (solid->shape == SIM_TUBE) {
    s = sim_round(o, d, solid->size.x);
  } else if (solid->shape == SIM_BOX) {
    s = sim_slab(sim_slab(s, o.x, d.x, solid->size.x), o.y, d.y, solid->size.y);
  } else {
    s = sim_slab(s, o.y, d.y, solid->size.y);
    s = sim_slab(s, SIM_SIN60 * o.x + 0.5f * o.y, SIM_SIN60 * d.x + 0.5f * d.y, solid->size.y);
    s = sim_slab(s, SIM_SIN60 * o.x - 0.5f * o.y, SIM_SIN60 * d.x - 0.5f * d.y, solid->size.y);
  }
  s = sim_slab(s, o.z, d.z, solid->size.z);
  if (solid->bore > 0 && s.enter < s.leave) {
    SimSpan hole = sim_round(o, d, solid->bore);
    if (hole.enter < s.enter && s.enter < hole.leave) s.enter = hole.leave;
  }
  return s.enter < s.leave ? start + s.enter : SIM_FAR;
}

// The nearest hit closer than limit of a ray from a view's eye. The solid skip is left out.
FUNC SimHit sim_trace(const SimView *view, const SimBelt *belt, float travel, GLOBAL const SimSolid *solids,
                      GLOBAL const u32 *index, Vec d, float limit, u32 skip) {
  SimHit hit = {limit, 0, SIM_NONE};
  Vec o = view->eye, seen = sim_to_local(view->axes, d);
  float scale = view->scale / seen.z;
  u32 column = (u32)(i32)clampf(seen.x * scale + 0.5f * view->columns, 0, view->columns - 1);
  u32 row = (u32)(i32)clampf(seen.y * scale + 0.5f * view->rows, 0, view->rows - 1);
  GLOBAL const u32 *tile = index + view->first + row * view->columns + column;
  for (u32 k = tile[0]; k < tile[1] && (float)(i32)(index[k] >> 16) < hit.t; k++) {
    u32 number = index[k] & 0xffff;
    float t = number == skip ? SIM_FAR : sim_intersect(solids + number, o, d);
    if (t < hit.t) hit.t = t, hit.solid = number;
  }

  float y_top = o.y * d.z + (belt->z1 - o.z) * d.y, y_bottom = o.y * d.z + (belt->z0 - o.z) * d.y;
  // Most rays pass behind the belt. Both sides are scaled by d.z, which is below zero.
  if (sim_max(y_top, y_bottom) < belt->y1 * d.z) return hit;
  SimSpan s = {0, hit.t};
  s = sim_slab(s, o.y - 0.5f * (belt->y0 + belt->y1), d.y, 0.5f * (belt->y1 - belt->y0));
  s = sim_slab(s, o.z - 0.5f * (belt->z0 + belt->z1), d.z, 0.5f * (belt->z1 - belt->z0));
  if (s.enter >= s.leave) return hit;
  float a = (o.x + s.enter * d.x + travel) / belt->pitch, b = (o.x + s.leave * d.x + travel) / belt->pitch;
  for (i32 place = (i32)sim_min(a, b); place <= (i32)sim_max(a, b); place++) {
    u32 slot = (u32)place % belt->slots;
    float shift = travel - (place - (i32)slot) * belt->pitch;
    for (u32 k = index[belt->first + slot]; k < index[belt->first + slot + 1]; k++) {
      float t = sim_intersect(solids + k, vec(o.x + shift, o.y, o.z), d);
      if (t < hit.t) hit.t = t, hit.shift = shift, hit.solid = k;
    }
  }
  return hit;
}

// How far v lies inside the rounded rim of a face at reach, with the sign of v.
FUNC float sim_rim(float v, float reach, float bevel) {
  return v - sim_max(sim_min(v, reach - bevel), bevel - reach);
}

// The normal at q, both in the solid's own frame. It turns near an edge as if that were rounded.
FUNC Vec sim_normal(GLOBAL const SimSolid *solid, Vec q) {
  if (solid->shape == SIM_BALL) return vec_unit(q);
  const float bevel = 1.4f;
  Vec size = solid->size, n = vec(0, 0, sim_rim(q.z, size.z, bevel) + 1e-6f);
  if (solid->shape == SIM_BOX) {
    n.x = sim_rim(q.x, size.x, bevel), n.y = sim_rim(q.y, size.y, bevel);
    return n.x == 0 && n.y == 0 ? vec(0, 0, q.z < 0 ? -1 : 1) : vec_unit(n);
  }
  float radius = sqrtf(q.x * q.x + q.y * q.y) + 1e-6f;
  float outward = solid->bore > 0 ? -sim_max(solid->bore + bevel - radius, 0) : 0;
  if (solid->shape == SIM_TUBE) {
    outward += sim_rim(radius, size.x, bevel);
  } else {
    float a = sim_rim(SIM_SIN60 * q.x + 0.5f * q.y, size.y, bevel), b = sim_rim(SIM_SIN60 * q.x - 0.5f * q.y, size.y, bevel);
    n.x = SIM_SIN60 * (a + b), n.y = sim_rim(q.y, size.y, bevel) + 0.5f * (a - b);
  }
  return vec_unit(sim_along(n, vec(q.x, q.y, 0), outward / radius));
}

#endif
