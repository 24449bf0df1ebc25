// The first and second moments of some of a cloud's points, as rows for reduce.cu.
#include "lens.h"
#include "quad.h"

// The sums are of differences from base, the first point, so that a long share loses no digits.
typedef struct { u32 count; Vec base; float nearest, farthest; double sum[3], product[6]; } Moments;

FUNC Moments moments_none(void) {
  Moments m = {0, {0, 0, 0}, bits_float(0x7f800000u), bits_float(0xff800000u), {0, 0, 0}, {0, 0, 0, 0, 0, 0}};
  return m;
}

FUNC void moments_add(Moments *m, Vec v) {
  if (m->count++ == 0) m->base = v;
  double x = (double)v.x - m->base.x, y = (double)v.y - m->base.y, z = (double)v.z - m->base.z;
  m->sum[0] += x, m->sum[1] += y, m->sum[2] += z;
  m->product[0] += x * x, m->product[1] += x * y, m->product[2] += x * z;
  m->product[3] += y * y, m->product[4] += y * z, m->product[5] += z * z;
  m->nearest = fminf(m->nearest, v.z), m->farthest = fmaxf(m->farthest, v.z);
}

// The rows are about the cloud's origin: the count; x, y, z; xx, xy, xz, yy, yz, zz; the least and the greatest z.
FUNC void moments_store(const Moments *m, GLOBAL double *column, u64 items) {
  double base[3] = {m->base.x, m->base.y, m->base.z};
  column[0] = m->count;
  UNROLL for (int a = 0; a < 3; a++) {
    column[(1 + a) * items] = m->sum[a] + base[a] * m->count;
    UNROLL for (int b = a; b < 3; b++) {
      int k = a * (5 - a) / 2 + b;
      column[(4 + k) * items] = m->product[k] + base[a] * m->sum[b] + base[b] * m->sum[a] + base[a] * base[b] * m->count;
    }
  }
  column[10 * items] = m->nearest, column[11 * items] = m->farthest;
}

typedef struct { u32 items, first, columns, rows, width; } RegionCells;

FUNC void region_cells_item(u64 item, const RegionCells *p, GLOBAL const float *xyz, GLOBAL double *table) {
  Moments m = moments_none();
  u32 quads = (p->columns + 3) / 4;
  FOR_SHARE(j, item, p->items, (u64)quads * p->rows) {
    u32 row = (u32)j / quads, quad = (u32)j - row * quads;
    Vec v[4];
    quad_load_vecs(xyz + 3 * (p->first + (u64)row * p->width + 4 * quad), quad_length(quad, p->columns), v);
    UNROLL for (int k = 0; k < 4; k++)
      if (vec_finite(v[k])) moments_add(&m, v[k]);
  }
  moments_store(&m, table + item, p->items);
}
KERNEL(region_cells, RegionCells, 2)

typedef struct { u32 items, count; float left, top, right, bottom; Lens lens; } RegionScreen;

FUNC void region_screen_item(u64 item, const RegionScreen *p, GLOBAL const float *xyz, GLOBAL double *table) {
  Moments m = moments_none();
  FOR_SHARE(quad, item, p->items, (p->count + 3) / 4) {
    Vec v[4];
    quad_load_vecs(xyz + 12 * quad, quad_length(quad, p->count), v);
    UNROLL for (int k = 0; k < 4; k++) {
      Vec at = lens_project(&p->lens, v[k]);
      if (at.x >= p->left && at.x < p->right && at.y >= p->top && at.y < p->bottom) moments_add(&m, v[k]);
    }
  }
  moments_store(&m, table + item, p->items);
}
KERNEL(region_screen, RegionScreen, 2)
