// Copies what is known of a few points into a small buffer for the host.
#include "field.h"
#include "normals.h"

// A grid of width zero is an unorganized cloud.
typedef struct { u32 index; Grid grid; } ProbePoint;

// The words are the position, the normal, the colour and the SNR.
FUNC void probe_point_item(u64 item, const ProbePoint *p, GLOBAL const float *xyz, GLOBAL const float *normals, GLOBAL const u32 *colors,
                           GLOBAL const float *snr, GLOBAL float *out) {
  vec_store(out, 0, vec_load(xyz, p->index));
  vec_store(out, 1, normals ? vec_load(normals, p->index) : p->grid.width ? grid_normal(p->grid, xyz, p->index) : vec_invalid());
  ((GLOBAL u32 *)out)[6] = colors ? colors[p->index] : 0;
  out[7] = snr ? snr[p->index] : NOT_A_NUMBER;
}
KERNEL(probe_point, ProbePoint, 5)

typedef struct { u32 index, first; } ProbeScalars;

FUNC void probe_scalars_item(u64 item, const ProbeScalars *p, GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, GLOBAL const float *c,
                             GLOBAL const float *d, GLOBAL const float *e, GLOBAL const float *f, GLOBAL const float *g) {
  GLOBAL const float *channels[7] = {a, b, c, d, e, f, g};
  UNROLL for (u32 k = 0; k < 7; k++)
    if (channels[k]) out[p->first + k] = channels[k][p->index];
}
KERNEL(probe_scalars, ProbeScalars, 8)

typedef struct { u32 first, columns, width; Field field; } ProbePatch;

// Stored values go as words, so that colours pass unchanged.
FUNC void probe_patch_item(u64 item, const ProbePatch *p, GLOBAL const float *xyz, GLOBAL const u32 *values, GLOBAL u32 *out) {
  u64 i = p->first + item / p->columns * p->width + item % p->columns;
  out[item] = values ? values[i] : float_bits(field_value(p->field, xyz, 0, i));
}
KERNEL(probe_patch, ProbePatch, 3)
