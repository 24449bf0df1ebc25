// Folds rows of partial results. Package internal/reduce describes the layout.
#include "prelude.h"

typedef struct { u32 from, to, sums, minima; } Reduce;

FUNC void reduce_rows_item(u64 i, const Reduce *p, GLOBAL const double *in, GLOBAL double *out) {
  u32 row = (u32)i / p->to, item = (u32)i % p->to;
  int sum = row < p->sums, least = !sum && row < p->sums + p->minima;
  GLOBAL const double *values = in + (u64)row * p->from;
  double result = sum ? 0 : values[item];
  FOR_SHARE(j, item, p->to, p->from) {
    double v = values[j];
    result = sum ? result + v : (least ? v < result : v > result) ? v : result;
  }
  out[i] = result;
}
KERNEL(reduce_rows, Reduce, 2)
