// Colours for OpenGL's points, and the 2D views.
#include "paint.h"

FUNC void paint_points_item(u64 i, const Paint *p, PAINT_BUFFERS, GLOBAL u32 *out) { out[i] = paint(p, PAINT_ARGS, i, UNKNOWN_COLOR); }
KERNEL(paint_points, Paint, 5)

// The picture's top left corner is at (left, top) in the grid, and one of its
// pixels spans step cells. shaders/image.frag samples in the same way.
typedef struct { double left, top, step; Paint paint; u32 width, taps, background; } Picture;

FUNC void paint_picture_item(u64 i, const Picture *p, PAINT_BUFFERS, GLOBAL u32 *out) {
  u32 row = (u32)i / p->width, column = (u32)i - row * p->width;
  Grid grid = p->paint.grid;
  double x = p->left + (column + 0.5) * p->step, y = p->top + (row + 0.5) * p->step;
  if (x < 0 || y < 0 || x >= grid.width || y >= grid.height) {
    out[i] = p->background;
    return;
  }
  double apart = p->step / p->taps, first = 0.5 * (apart - p->step);
  Vec sum = vec(0, 0, 0);
  for (u32 v = 0; v < p->taps; v++)
    for (u32 u = 0; u < p->taps; u++) {
      double tap_x = x + first + u * apart, tap_y = y + first + v * apart;
      u64 cell_x = tap_x < 0 ? 0 : tap_x < grid.width ? (u32)tap_x : grid.width - 1;
      u64 cell_y = tap_y < 0 ? 0 : tap_y < grid.height ? (u32)tap_y : grid.height - 1;
      sum = vec_add(sum, color_vec(paint(&p->paint, PAINT_ARGS, cell_y * grid.width + cell_x, OPAQUE)));
    }
  out[i] = vec_color(vec_scale(sum, 1.0f / (p->taps * p->taps)));
}
KERNEL(paint_picture, Picture, 5)
