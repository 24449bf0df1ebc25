// The list through which the CPU back end finds kernels.
#ifndef CPU_TABLE_H
#define CPU_TABLE_H
#include <stddef.h>
#include <stdint.h>

typedef struct pointglass_kernel {
  const char *name;
  size_t params_size;
  int buffers;
  void (*run)(uint64_t begin, uint64_t end, const void *params, const uintptr_t *buffers);
  struct pointglass_kernel *next;
} pointglass_kernel;

extern pointglass_kernel *pointglass_kernels;

#endif
