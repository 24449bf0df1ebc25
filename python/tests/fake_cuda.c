// A stand-in for libcuda.so.1, with the calls that the package and its tests make.
//
// Memory and events are memory files in the form that Go's CPU back end imports.
// One thread runs the work of all streams, in order and late, so that a missing
// wait shows. Add `-include cuda.h` to check the signatures against the real ones.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef CUDA_VERSION
typedef int CUresult, CUdevice, CUpointer_attribute, CUstreamCaptureStatus, CUstreamCaptureMode;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUstream, *CUevent, CUuuid, CUipcMemHandle, CUipcEventHandle;
#endif

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, NOT_SUPPORTED = 801 };
enum { CAPTURING_STREAM = 0xca97, MOST_BYTES = 1 << 30 };

typedef struct File { struct File *next; char *bytes; size_t size; int fd; unsigned flags; } File;
typedef struct Job { struct Job *next; void *to; const void *from; size_t count; uint64_t value; } Job;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static File *files;
static Job *first, **last = &first;
static uint64_t queued, finished;
static __thread int depth;
static char log_text[1 << 12];

#define IN_CONTEXT if (!depth) return INVALID_CONTEXT

// fake_log returns the stream calls since it was last called, and fake_files what is still allocated.
const char *fake_log(void) {
  static char copy[sizeof log_text];
  strcpy(copy, log_text);
  log_text[0] = 0;
  return copy;
}

int fake_files(void) {
  int n = 0;
  pthread_mutex_lock(&lock);
  for (File *f = files; f; f = f->next) n++;
  pthread_mutex_unlock(&lock);
  return n;
}

static void note(const char *call, CUstream stream) {
  pthread_mutex_lock(&lock);
  size_t used = strlen(log_text);
  snprintf(log_text + used, sizeof log_text - used, "%s:%zu ", call, (size_t)stream);
  pthread_mutex_unlock(&lock);
}

static void *work(void *unused) {
  for (pthread_mutex_lock(&lock);; pthread_cond_broadcast(&changed)) {
    while (!first) pthread_cond_wait(&changed, &lock);
    Job *job = first;
    if (!(first = job->next)) last = &first;
    pthread_mutex_unlock(&lock);
    if (job->from) usleep(50), memcpy(job->to, job->from, job->count);
    else if (!job->count) __atomic_store_n((uint64_t *)job->to, job->value, __ATOMIC_SEQ_CST);
    else for (size_t i = 0; i < job->count; i++) ((uint32_t *)job->to)[i] = job->value;
    free(job);
    pthread_mutex_lock(&lock);
    finished++;
  }
  return unused;
}

static CUresult enqueue(const char *call, CUstream stream, Job job) {
  IN_CONTEXT;
  note(call, stream);
  pthread_mutex_lock(&lock);
  while (queued - finished > 64) pthread_cond_wait(&changed, &lock);
  *(*last = malloc(sizeof job)) = job;
  last = &(*last)->next;
  queued++;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  return 0;
}

static void drain(void) {
  pthread_mutex_lock(&lock);
  for (uint64_t until = queued; finished < until;) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}

static File *create(size_t size) {
  File *f = calloc(1, sizeof *f);
  f->size = size, f->fd = memfd_create("pointglass-shared", MFD_CLOEXEC);
  if (ftruncate(f->fd, size)) abort();
  f->bytes = mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, f->fd, 0);
  pthread_mutex_lock(&lock);
  f->next = files, files = f;
  pthread_mutex_unlock(&lock);
  return f;
}

static File *find(CUdeviceptr address, size_t size) {
  pthread_mutex_lock(&lock);
  File *f = files;
  while (f && !((uintptr_t)f->bytes <= address && address + size <= (uintptr_t)f->bytes + f->size)) f = f->next;
  pthread_mutex_unlock(&lock);
  return f;
}

static CUresult destroy(File *f) {
  IN_CONTEXT;
  if (!f) return INVALID_VALUE;
  drain();
  pthread_mutex_lock(&lock);
  File **link = &files;
  while (*link != f) link = &(*link)->next;
  *link = f->next;
  pthread_mutex_unlock(&lock);
  munmap(f->bytes, f->size), close(f->fd), free(f);
  return 0;
}

static CUresult export(void *handle, File *f) {
  struct stat info;
  if (getenv("FAKE_CUDA_NO_IPC")) return NOT_SUPPORTED;
  if (!f || fstat(f->fd, &info)) return INVALID_VALUE;
  struct { uint32_t pid, fd; uint64_t inode; char rest[48]; } id = {getpid(), f->fd, info.st_ino, {0}};
  memcpy(handle, &id, sizeof id);
  return 0;
}

static void start(void) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
}

CUresult cuInit(unsigned flags) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return flags ? INVALID_VALUE : pthread_once(&once, start);
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == (CUresult)OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_FAKE";
  return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, ordinal > 1 ? INVALID_VALUE : 0; }
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) { return memset(uuid, 0xf0 + device, 16), 0; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = (CUcontext)((1ul << 40) + device), 0; }
CUresult cuCtxGetCurrent(CUcontext *context) { return *context = 0, 0; }
CUresult cuCtxPushCurrent_v2(CUcontext context) { return (uintptr_t)context >> 40 == 1 ? depth++, 0 : INVALID_CONTEXT; }
CUresult cuCtxPopCurrent_v2(CUcontext *context) { IN_CONTEXT; return depth--, 0; }
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) { return *mode = 0; }

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data, CUdeviceptr address) {
  int known = find(address, 1) != 0;
  for (unsigned i = 0; i < count; i++) {
    if (attributes[i] == 1) *(uintptr_t *)data[i] = known ? 1ul << 40 : 0;
    else if (attributes[i] == 2) *(unsigned *)data[i] = known ? 2 : 0;
    else if (attributes[i] == 9) *(int *)data[i] = known ? 0 : -2;
    else return INVALID_VALUE;
  }
  return 0;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
  IN_CONTEXT;
  if (size == 0 || size > MOST_BYTES) return size ? OUT_OF_MEMORY : INVALID_VALUE;
  return *address = (uintptr_t)create(size)->bytes, 0;
}

CUresult cuMemFree_v2(CUdeviceptr address) { return destroy(find(address, 1)); }
CUresult cuMemHostRegister_v2(void *bytes, size_t size, unsigned flags) { IN_CONTEXT; return 0; }
CUresult cuMemHostUnregister(void *bytes) { IN_CONTEXT; return 0; }
CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) { IN_CONTEXT; return export(handle, find(address, 1)); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  if (!find(to, size) || !find(from, size)) return INVALID_VALUE;
  return enqueue("copy", stream, (Job){.to = (void *)to, .from = (void *)from, .count = size});
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
  if (!find(from, size)) return INVALID_VALUE;
  return enqueue("download", stream, (Job){.to = to, .from = (void *)from, .count = size});
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
  if (!find(to, size)) return INVALID_VALUE;
  return enqueue("upload", stream, (Job){.to = (void *)to, .from = from, .count = size});
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  if (!count || !find(to, 4 * count)) return INVALID_VALUE;
  return enqueue("fill", stream, (Job){.to = (void *)to, .count = count, .value = value});
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  IN_CONTEXT;
  if (flags & 4 && !(flags & 2)) return INVALID_VALUE;
  File *f = create(4096);
  return f->flags = flags, *event = (CUevent)f, 0;
}

CUresult cuEventDestroy_v2(CUevent event) { return destroy((File *)event); }

CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event) {
  IN_CONTEXT;
  return ((File *)event)->flags & 4 ? export(handle, (File *)event) : INVALID_VALUE;
}

// An event's page counts its records: issued, recorded and completed.
CUresult cuEventRecord(CUevent event, CUstream stream) {
  uint64_t *counters = (uint64_t *)((File *)event)->bytes, n = counters[1] = ++counters[0];
  return enqueue("record", stream, (Job){.to = counters + 2, .value = n});
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) { IN_CONTEXT; return *stream = malloc(1), 0; }
CUresult cuStreamDestroy_v2(CUstream stream) { IN_CONTEXT; return free(stream), 0; }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) { IN_CONTEXT; return *status = (uintptr_t)stream == CAPTURING_STREAM, 0; }
CUresult cuStreamSynchronize(CUstream stream) { IN_CONTEXT; return note("synchronize", stream), drain(), 0; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) { IN_CONTEXT; return note("wait", stream), 0; }
