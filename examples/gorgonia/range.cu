// After a change, regenerate range.ptx: nvcc -ptx -arch=compute_60 range.cu

// Each point's distance from the camera. A hole stays NaN.
extern "C" __global__ void range(const float *xyz, float *ranges, unsigned long long count) {
  unsigned long long i = blockIdx.x * (unsigned long long)blockDim.x + threadIdx.x;
  if (i >= count) return;
  float x = xyz[3 * i], y = xyz[3 * i + 1], z = xyz[3 * i + 2];
  ranges[i] = sqrtf(x * x + y * y + z * z);
}
