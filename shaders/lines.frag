// A line tests itself against the cloud's depth, so only its own pixels pay:
// the compute rasteriser's depth never has to be copied into a depth buffer.
uniform bool depth_in_buffer;
uniform samplerBuffer depth_buffer;
uniform sampler2D depths;
in vec3 measured;
flat in vec4 shown;
out vec4 result;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  float depth = lens_orthographic ? measured.x : 1.0 / measured.x, cloud;
  bool covered;
  if (depth_in_buffer) {
    cloud = texelFetch(depth_buffer, pixel.y * int(viewport.x) + pixel.x).r;
    covered = !isnan(cloud);
  } else {
    float stored = texelFetch(depths, pixel, 0).r;
    cloud = from_depth_buffer(stored);
    covered = stored < 1.0;
  }
  if (covered && depth > cloud + pixel_size(depth)) discard;
  result = vec4(shown.rgb, shown.a * clamp(measured.z + 0.5 - abs(measured.y), 0.0, 1.0));
}
