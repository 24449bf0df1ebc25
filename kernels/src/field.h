// One number a point, to colour by or to count.
#ifndef FIELD_H
#define FIELD_H
#include "vec.h"

enum { FIELD_X, FIELD_Y, FIELD_Z, FIELD_RANGE, FIELD_VALUES };

typedef struct { u32 kind; Vec viewpoint; } Field;

// Coordinates are offsets from the cloud's origin. A hole gives NaN, except in
// FIELD_VALUES, where a channel may have something to say about it.
FUNC float field_value(Field field, GLOBAL const float *xyz, GLOBAL const float *values, u64 i) {
  if (field.kind == FIELD_VALUES) return values[i];
  if (field.kind != FIELD_RANGE) return xyz[3 * i + field.kind];
  Vec ray = vec_sub(vec_load(xyz, i), field.viewpoint);
  return sqrtf(vec_dot(ray, ray));
}

#endif
