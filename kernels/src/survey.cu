// A fixed sample of a cloud's points, for the host to frame.
#include "vec.h"

typedef struct { u64 count, samples; } Survey;

// Each item takes a point from a scattered place in its share, as
// an even stride would follow a grid's columns.
FUNC void survey_item(u64 i, const Survey *p, GLOBAL const float *xyz, GLOBAL float *out) {
  u64 begin = p->count * i / p->samples, length = p->count * (i + 1) / p->samples - begin;
  u64 start = (i * 0x9e3779b97f4a7c15ul) >> 32;
  vec_store(out, i, vec_load(xyz, begin + start % length));
}
KERNEL(survey, Survey, 2)
