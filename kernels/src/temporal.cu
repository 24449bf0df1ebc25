// Compares each pixel's depth between frames.
#include "prelude.h"

// shift moves a depth from its cloud's origin to that of the others.
typedef struct { double shift; u64 first; } DepthShift;

FUNC void depth_record_item(u64 i, const DepthShift *p, GLOBAL const float *xyz, GLOBAL float *history) {
  history[p->first + i] = (float)(xyz[3 * i + 2] + p->shift);
}
KERNEL(depth_record, DepthShift, 2)

FUNC void depth_difference_item(u64 i, const DepthShift *p, GLOBAL const float *xyz, GLOBAL const float *reference, GLOBAL float *out) {
  out[i] = (float)((double)xyz[3 * i + 2] - reference[3 * i + 2] + p->shift);
}
KERNEL(depth_difference, DepthShift, 3)

typedef struct { u64 count, frames; } DepthNoise;

FUNC void depth_noise_item(u64 i, const DepthNoise *p, GLOBAL const float *history, GLOBAL float *deviation, GLOBAL float *dropout) {
  // Differences from one of the depths keep the digits that the deviation is made of.
  float base = 0, sum = 0, squares = 0, valid = 0;
  for (u64 frame = 0; frame < p->frames; frame += 8) {
    float z[8];
    UNROLL for (u32 k = 0; k < 8; k++) z[k] = frame + k < p->frames ? history[(frame + k) * p->count + i] : NOT_A_NUMBER;
    UNROLL for (u32 k = 0; k < 8; k++) {
      if (!is_finite(z[k])) continue;
      if (valid == 0) base = z[k];
      float d = z[k] - base;
      sum += d, squares += d * d, valid += 1;
    }
  }
  deviation[i] = valid < 2 ? NOT_A_NUMBER : sqrtf(fmaxf(squares - sum * sum / valid, 0) / (valid - 1));
  dropout[i] = (p->frames - valid) / p->frames;
}
KERNEL(depth_noise, DepthNoise, 3)
