// The host has clipped and projected each line, and widened it to two triangles.
layout(location = 0) in vec2 pixel;
// Depth or its inverse, whichever is linear across the picture; the distance
// from the line's middle; and half its width.
layout(location = 1) in vec3 measures;
layout(location = 2) in vec4 color;
out vec3 measured;
flat out vec4 shown;

void main() {
  gl_Position = vec4(to_clip(pixel), 0, 1);
  measured = measures;
  shown = color;
}
