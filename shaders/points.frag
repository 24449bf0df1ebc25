flat in vec3 shown;
out vec4 result;

void main() { result = vec4(shown, 1); }
