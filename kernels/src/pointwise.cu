// The operations that treat each point by itself, a quad an item.
#include "quad.h"

// Doubles leave one rounding, even where a large shift cancels a large coordinate.
typedef struct { double rows[3][4]; u32 count, normalize; } Affine;

FUNC void transform_item(u64 item, const Affine *p, GLOBAL const float *in, GLOBAL float *out) {
  Vec v[4];
  quad_load_vecs(in + 12 * item, quad_length(item, p->count), v);
  UNROLL for (int k = 0; k < 4; k++) {
    float f[3];
    UNROLL for (int r = 0; r < 3; r++) f[r] = (float)(p->rows[r][3] + p->rows[r][0] * v[k].x + p->rows[r][1] * v[k].y + p->rows[r][2] * v[k].z);
    Vec moved = vec(f[0], f[1], f[2]);
    if (p->normalize && vec_finite(moved)) moved = vec_unit(moved);
    v[k] = vec_finite(moved) ? moved : vec_invalid();
  }
  quad_store_vecs(out, item, p->count, v);
}
KERNEL(transform, Affine, 2)

typedef struct { u32 count; Vec low, high; float least_snr; } Sift;

FUNC void sift_item(u64 item, const Sift *p, GLOBAL const float *in, GLOBAL const u8 *mask, GLOBAL const float *snr, GLOBAL float *out) {
  u32 n = quad_length(item, p->count), masked[4];
  Vec v[4];
  float ratio[4] = {0, 0, 0, 0};
  UNROLL for (u32 k = 0; k < 4; k++) masked[k] = mask && k < n ? mask[4 * item + k] : 0;
  quad_load_vecs(in + 12 * item, n, v);
  if (snr) quad_load(snr + 4 * item, n, ratio);
  UNROLL for (int k = 0; k < 4; k++) {
    int inside = v[k].x >= p->low.x && v[k].x <= p->high.x && v[k].y >= p->low.y && v[k].y <= p->high.y && v[k].z >= p->low.z && v[k].z <= p->high.z;
    if (!inside || masked[k] || (snr && !(ratio[k] >= p->least_snr))) v[k] = vec_invalid();
  }
  quad_store_vecs(out, item, p->count, v);
}
KERNEL(sift, Sift, 4)
