// Samples as paint_picture does: the mean of taps x taps cells, each as it is.
uniform sampler2D image;
// The corner is split, as a float cannot place a magnified pixel in a large image.
uniform ivec2 corner_cell;
uniform vec2 corner_rest;
uniform float span;
uniform int taps;
uniform vec4 background;
uniform bool keep_alpha;
out vec4 result;

void main() {
  ivec2 size = textureSize(image, 0);
  vec2 at = corner_rest + gl_FragCoord.xy * span;
  ivec2 cell = corner_cell + ivec2(floor(at));
  if (any(lessThan(cell, ivec2(0))) || any(greaterThanEqual(cell, size))) {
    result = background;
    return;
  }
  float apart = span / float(taps), first = 0.5 * (apart - span);
  vec3 sum = vec3(0);
  for (int v = 0; v < taps; v++)
    for (int u = 0; u < taps; u++) {
      ivec2 tap = corner_cell + ivec2(floor(at + first + vec2(u, v) * apart));
      sum += to_display(texelFetch(image, clamp(tap, ivec2(0), size - 1), 0).rgb);
    }
  result = vec4(sum / float(taps * taps), keep_alpha ? texelFetch(image, cell, 0).a : 1.0);
}
