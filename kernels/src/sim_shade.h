// The simulated scene's surfaces, and the room's light on them.
#ifndef SIM_SHADE_H
#define SIM_SHADE_H
#include "sim_trace.h"

enum { SIM_PLAIN, SIM_METAL, SIM_THREAD, SIM_PROFILE, SIM_CARD, SIM_WOOD, SIM_RUBBER };
#define SIM_PRINT_WIDTH 128
#define SIM_PRINT_HEIGHT 96

typedef struct { Vec corner; float per_mm; u32 nx, ny, nz, first; } SimVolume;
typedef struct { float sky, lamp; } SimLight;

FUNC u32 sim_hash(u32 v) {
  v = (v ^ v >> 16) * 0x7feb352du;
  v = (v ^ v >> 15) * 0x846ca68bu;
  return v ^ v >> 16;
}

// Nearly normal, with mean 0 and deviation 1: the sum of four bytes.
FUNC float sim_gauss(u32 bits) {
  u32 pairs = (bits & 0xff00ff) + (bits >> 8 & 0xff00ff);
  return ((i32)((pairs & 0xffff) + (pairs >> 16)) - 510) * (1 / 147.8f);
}

FUNC float sim_lerp(float a, float b, float t) { return a + (b - a) * t; }
FUNC float sim_ease(float t) { return t * t * (3 - 2 * t); }
FUNC float sim_ramp(float v, float from, float to) { return sim_ease(clampf((v - from) * (1 / (to - from)), 0, 1)); }
FUNC float sim_lattice(u32 key) { return (i32)((key ^ key >> 15) * 0x846ca68bu) * (1 / 2147483648.0f); }

// Smooth noise from -1 to 1, with features of size 1.
FUNC float sim_noise(float x, float y) {
  const u32 across = 0x9e3779b1u, down = 0x85ebca77u;
  float column = floorf(x), row = floorf(y), u = sim_ease(x - column);
  u32 key = (u32)(i32)column * across + (u32)(i32)row * down;
  return sim_lerp(sim_lerp(sim_lattice(key), sim_lattice(key + across), u),
                  sim_lerp(sim_lattice(key + down), sim_lattice(key + down + across), u), sim_ease(y - row));
}

// A triangle wave from -1 to 1, with period 1.
FUNC float sim_wave(float v) { return 4 * fabsf(v - floorf(v) - 0.5f) - 1; }

// How much of a detail of that size survives in a pixel of that footprint.
FUNC float sim_resolved(float size, float footprint) { return clampf(1.5f - footprint * (2 / size), 0, 1); }

// The ink above and left of a place, from a print's summed-area table.
FUNC float sim_ink_before(GLOBAL const float *sums, float u, float v) {
  u = clampf(u, 0, SIM_PRINT_WIDTH - 0.001f), v = clampf(v, 0, SIM_PRINT_HEIGHT - 0.001f);
  i32 column = (i32)u, row = (i32)v;
  GLOBAL const float *above = sums + row * (SIM_PRINT_WIDTH + 1) + column, *below = above + SIM_PRINT_WIDTH + 1;
  return sim_lerp(sim_lerp(above[0], above[1], u - column), sim_lerp(below[0], below[1], u - column), v - row);
}

// Sticks a printed label, as large as fits, on the two z faces of a box.
FUNC Vec sim_label(GLOBAL const SimSolid *solid, GLOBAL const float *prints, Vec albedo, Vec q, float footprint) {
  float texels = sim_max(SIM_PRINT_WIDTH / solid->size.x, SIM_PRINT_HEIGHT / solid->size.y) * 0.6f;
  float u = (q.z > 0 ? q.x : -q.x) * texels, v = -q.y * texels, width = sim_max(footprint * texels, 1), r = 0.5f * width;
  float paper = clampf(sim_min(SIM_PRINT_WIDTH / 2 - fabsf(u), SIM_PRINT_HEIGHT / 2 - fabsf(v)) / width + 0.5f, 0, 1);
  if (paper == 0 || fabsf(q.z) < solid->size.z - 0.1f) return albedo;
  GLOBAL const float *sums = prints + (solid->material.print - 1) * (SIM_PRINT_WIDTH + 1) * (SIM_PRINT_HEIGHT + 1);
  u += SIM_PRINT_WIDTH / 2, v += SIM_PRINT_HEIGHT / 2;
  float ink = sim_ink_before(sums, u + r, v + r) - sim_ink_before(sums, u - r, v + r) -
              sim_ink_before(sums, u + r, v - r) + sim_ink_before(sums, u - r, v - r);
  return sim_along(vec_scale(albedo, 1 - paper), vec(1, 1, 0.97f), paper * sim_lerp(0.82f, 0.03f, ink / (width * width)));
}

// The albedo at q in the solid's own frame. lap is the same place along the belt's loop, of length loop.
FUNC Vec sim_albedo(GLOBAL const SimSolid *solid, GLOBAL const float *prints, Vec q, float lap, float loop, float footprint) {
  float tone = 1;
  switch (solid->material.finish) {
  case SIM_METAL:
    tone += 0.07f * sim_noise((q.x + q.z) * 0.14f, (q.y - q.z) * 0.14f);
    break;
  case SIM_THREAD:
    tone += 0.45f * sim_wave(q.z * (1 / 3.0f)) * sim_resolved(3, footprint) - 0.2f;
    break;
  case SIM_PROFILE:
    tone += 0.05f * sim_noise(q.x * 0.01f, (q.y + q.z) * 0.9f) * sim_resolved(3, footprint);
    break;
  case SIM_CARD:
    tone += 0.04f * sim_noise((q.x + q.z) * 0.08f, (q.y - q.z) * 0.3f) + 0.025f * sim_wave(q.x * 0.2f) * sim_resolved(5, footprint);
    break;
  case SIM_WOOD: {
    // Glued staves, each with a shade and a grain of its own.
    float stave = floorf(q.y * (1 / 56.0f) + 0.3f), shade = sim_lattice((u32)(i32)stave * 0x9e3779b1u);
    float x = q.x + 900 * shade, grain = q.y + 7 * sim_wave(x * 0.0021f) * sim_wave(x * 0.0013f + q.y * 0.011f);
    tone += 0.07f * shade + 0.06f * sim_noise(x * 0.005f, grain * 0.2f);
    if (footprint < 1.5f) tone += 0.07f * sim_noise(x * 0.04f, grain * 0.9f) * sim_resolved(2, footprint);
    Vec a = solid->material.albedo;
    return vec(a.x * tone, a.y * tone * (0.8f + 0.2f * tone), a.z * tone * (0.5f + 0.5f * tone));
  }
  case SIM_RUBBER: {
    // Scuffs that travel, and fade out at the splice so that the loop has no jump.
    float splice = sim_min(lap, loop - lap);
    tone += 0.12f * sim_noise(lap * 0.015f, q.y * 0.1f) * sim_ramp(splice, 0, 30) +
            0.1f * sim_wave(lap * (1 / 3.0f)) * sim_wave(q.y * (1 / 3.0f)) * sim_resolved(3, footprint) - 0.35f * (1 - sim_ramp(splice, 0.5f, 2.5f));
    break;
  }
  }
  Vec albedo = vec_scale(solid->material.albedo, tone);
  return solid->material.print ? sim_label(solid, prints, albedo, q, footprint) : albedo;
}

// Blends two cells of a volume, each spread so that one multiplication serves both its values.
FUNC u32 sim_blend(u32 a, u32 b, u32 weight) { return (a * (256 - weight) + b * weight + 0x800080) >> 8 & 0xff00ff; }

// What share of the sky and of the lamp reaches a place.
FUNC SimLight sim_light(const SimVolume *volume, GLOBAL const u32 *cells, Vec at) {
  Vec v = vec_scale(vec_sub(at, volume->corner), volume->per_mm * 256);
  u32 x = (u32)(i32)clampf(v.x, 0, (i32)volume->nx * 256 - 257), y = (u32)(i32)clampf(v.y, 0, (i32)volume->ny * 256 - 257);
  u32 z = (u32)(i32)clampf(v.z, 0, (i32)volume->nz * 256 - 257), row = volume->nx, layer = row * volume->ny;
  GLOBAL const u32 *low = cells + volume->first + (z >> 8) * layer + (y >> 8) * row + (x >> 8), *high = low + layer;
  x &= 255, y &= 255;
  u32 both = sim_blend(sim_blend(sim_blend(low[0], low[1], x), sim_blend(low[row], low[row + 1], x), y),
                       sim_blend(sim_blend(high[0], high[1], x), sim_blend(high[row], high[row + 1], x), y), z & 255);
  SimLight light = {(i32)(both & 255) * (1 / 255.0f), (i32)(both >> 16) * (1 / 255.0f)};
  return light;
}

// The linear colour of a surface with normal n, seen along d. glint is the camera's own flash in it.
FUNC Vec sim_shade(Vec albedo, float gloss, int metal, Vec n, Vec d, SimLight light, float glint) {
  const Vec lamp = vec(-0.408f, -0.408f, 0.816f);
  float facing = -vec_dot(n, d), open = 0.1f + 0.9f * light.sky * (0.45f + 0.55f * light.sky);
  Vec mirrored = sim_along(d, n, 2 * facing);
  float sky = open * (0.6f + 0.06f * n.z) + 0.06f * facing, direct = 0.66f * light.lamp * sim_max(vec_dot(n, lamp), 0);
  float shine = light.lamp * sim_ramp(vec_dot(mirrored, lamp), 0.86f, 1);
  shine = shine * shine + glint;
  Vec lit = sim_along(vec_scale(vec(0.96f, 1, 1.06f), sky), vec(1.05f, 1, 0.92f), direct);
  float rim = (1 - facing) * (1 - facing), sheen = gloss * (0.3f * shine + open * (0.012f + 0.25f * rim * rim));
  if (metal) {
    // The room as a metal mirrors it: a dim bench, and a ceiling with brighter bands.
    float room = 0.14f + sim_ramp(mirrored.z, -0.3f, 0.4f) * (0.62f + 0.4f * sim_wave(0.55f * mirrored.x + 0.45f * mirrored.y - 0.3f));
    lit = sim_along(vec_scale(lit, 1 - 0.85f * gloss), vec(1, 1, 1), gloss * (0.9f * room * (0.2f + 0.8f * open) + 0.9f * shine));
  }
  return vec(albedo.x * lit.x + sheen, albedo.y * lit.y + sheen, albedo.z * lit.z + sheen);
}

#endif
