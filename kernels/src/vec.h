// Three-component vectors.
#ifndef VEC_H
#define VEC_H
#include "prelude.h"

typedef struct { float x, y, z; } Vec;

FUNC Vec vec(float x, float y, float z) { Vec v = {x, y, z}; return v; }
FUNC Vec vec_add(Vec a, Vec b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
FUNC Vec vec_sub(Vec a, Vec b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
FUNC Vec vec_scale(Vec a, float s) { return vec(a.x * s, a.y * s, a.z * s); }
FUNC float vec_dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FUNC Vec vec_cross(Vec a, Vec b) { return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x); }
FUNC Vec vec_unit(Vec a) { return vec_scale(a, 1.0f / sqrtf(vec_dot(a, a))); }

// A cloud's invalid points are NaN in all three, so one test does.
FUNC int vec_valid(Vec a) { return a.z == a.z; }
FUNC int vec_finite(Vec a) { return is_finite(a.x) && is_finite(a.y) && is_finite(a.z); }
FUNC Vec vec_invalid(void) { return vec(NOT_A_NUMBER, NOT_A_NUMBER, NOT_A_NUMBER); }

FUNC Vec vec_load(GLOBAL const float *xyz, u64 i) { return vec(xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]); }
FUNC void vec_store(GLOBAL float *xyz, u64 i, Vec v) { xyz[3 * i] = v.x, xyz[3 * i + 1] = v.y, xyz[3 * i + 2] = v.z; }

#endif
