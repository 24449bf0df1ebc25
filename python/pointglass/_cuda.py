"""The few calls of CUDA's driver API that a producer needs. The driver is loaded for the first device array."""

import ctypes
import functools
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from ._errors import FeedError

LEGACY_STREAM = 1
# The same handle is another stream on each thread.
PER_THREAD_STREAM = 2

_ATTRIBUTES = (c_int * 3)(1, 2, 9)  # CU_POINTER_ATTRIBUTE_CONTEXT, _MEMORY_TYPE and _DEVICE_ORDINAL

# Receives the contexts that are popped, and is never read.
_popped = byref(c_void_p())

_SIGNATURES: dict[str, list[Any]] = {
    "cuInit": [c_uint],
    "cuGetErrorName": [c_int, POINTER(c_char_p)],
    "cuDeviceGet": [POINTER(c_int), c_int],
    "cuDeviceGetUuid_v2": [c_void_p, c_int],
    "cuDevicePrimaryCtxRetain": [POINTER(c_void_p), c_int],
    "cuCtxGetCurrent": [POINTER(c_void_p)],
    "cuCtxPushCurrent_v2": [c_void_p],
    "cuCtxPopCurrent_v2": [POINTER(c_void_p)],
    "cuPointerGetAttributes": [c_uint, POINTER(c_int), POINTER(c_void_p), c_uint64],
    "cuMemAlloc_v2": [POINTER(c_uint64), c_size_t],
    "cuMemFree_v2": [c_uint64],
    "cuMemHostRegister_v2": [c_void_p, c_size_t, c_uint],
    "cuMemHostUnregister": [c_void_p],
    "cuMemcpyAsync": [c_uint64, c_uint64, c_size_t, c_void_p],
    "cuMemcpyDtoHAsync_v2": [c_void_p, c_uint64, c_size_t, c_void_p],
    "cuIpcGetMemHandle": [c_void_p, c_uint64],
    "cuIpcGetEventHandle": [c_void_p, c_void_p],
    "cuEventCreate": [POINTER(c_void_p), c_uint],
    "cuEventDestroy_v2": [c_void_p],
    "cuEventRecord": [c_void_p, c_void_p],
    "cuStreamCreate": [POINTER(c_void_p), c_uint],
    "cuStreamDestroy_v2": [c_void_p],
    "cuStreamIsCapturing": [c_void_p, POINTER(c_int)],
    "cuStreamSynchronize": [c_void_p],
    "cuStreamWaitEvent": [c_void_p, c_void_p, c_uint],
    "cuThreadExchangeStreamCaptureMode": [POINTER(c_int)],
}


@functools.cache
def _functions() -> dict[str, Any]:
    try:
        library = ctypes.CDLL("libcuda.so.1")
        functions = {name: library[name] for name in _SIGNATURES}
    except (OSError, AttributeError) as error:
        raise FeedError(f"device arrays need NVIDIA's driver for CUDA 11.4 or later: {error}") from None
    for name, function in functions.items():
        function.argtypes = _SIGNATURES[name]
    if result := functions["cuInit"](0):
        raise FeedError(f"CUDA does not start (cuInit gave error {result}): check that nvidia-smi lists a GPU")
    return functions


def attempt(name: str, *arguments: Any) -> bool:
    """Make a call whose failure the caller can do without, and say whether it worked."""
    return not _functions()[name](*arguments)


def call(name: str, *arguments: Any) -> None:
    """Make a call, and raise FeedError if it fails."""
    if result := _functions()[name](*arguments):
        text = c_char_p()
        attempt("cuGetErrorName", result, byref(text))
        raise FeedError(f"{name} failed with {(text.value or b'an unknown error').decode()} ({result})")


def create(name: str, flags: int) -> int:
    """Return the handle that a call writes to its first argument."""
    handle = c_void_p()
    call(name, byref(handle), flags)
    return handle.value or 0


def export(name: str, thing: int) -> str | None:
    """Return an IPC handle in hexadecimal, or None where IPC is unavailable."""
    handle = ctypes.create_string_buffer(64)
    return handle.raw.hex() if attempt(name, handle, thing) else None


def refuse_capture(stream: int) -> None:
    """Raise if work on the stream would go into a graph, whose replays no viewer would hear of."""
    status = c_int()
    call("cuStreamIsCapturing", stream, status)
    if status.value:
        raise FeedError("a CUDA graph is being captured on the stream: publish after the graph's replay instead")


def spare_captures() -> None:
    """Keep this thread's calls from invalidating a CUDA graph that another thread is capturing."""
    if _functions.cache_info().currsize:
        relaxed = c_int(2)
        attempt("cuThreadExchangeStreamCaptureMode", byref(relaxed))


class Device:
    """A CUDA context, which is current inside `with`. There is one object for each context."""

    def __init__(self, context: int, ordinal: int) -> None:
        self.context = context
        self.ordinal = ordinal
        uuid = ctypes.create_string_buffer(16)
        call("cuDeviceGetUuid_v2", uuid, _handle(ordinal))
        self.identity = "cuda:" + uuid.raw.hex()

    def is_current(self) -> bool:
        """Say whether `with` can be spared. Asking takes one call of the driver, and `with` two."""
        current = c_void_p()
        _functions()["cuCtxGetCurrent"](current)
        return current.value == self.context

    def __enter__(self) -> None:
        call("cuCtxPushCurrent_v2", self.context)

    def __exit__(self, *_: object) -> None:
        _functions()["cuCtxPopCurrent_v2"](_popped)


def _handle(ordinal: int) -> int:
    handle = c_int()
    call("cuDeviceGet", byref(handle), ordinal)
    return handle.value


_devices: dict[int, Device] = {}


def _device(context: int, ordinal: int) -> Device:
    return _devices.get(context) or _devices.setdefault(context, Device(context, ordinal))


@functools.cache
def primary(ordinal: int) -> Device:
    """Return the context that PyTorch, CuPy and JAX use on a GPU. It is retained for the life of the process."""
    return _device(create("cuDevicePrimaryCtxRetain", _handle(ordinal)), ordinal)


def owner(address: int) -> Device | None:
    """Return the context of a device pointer, or None if CUDA does not know it."""
    context, kind, ordinal = c_void_p(), c_uint(), c_int()
    values = (c_void_p * 3)(ctypes.addressof(context), ctypes.addressof(kind), ctypes.addressof(ordinal))
    call("cuPointerGetAttributes", 3, _ATTRIBUTES, values, address)
    if not kind.value:
        return None
    # Memory from a pool or from the virtual-memory calls belongs to no context.
    return _device(context.value, ordinal.value) if context.value else primary(ordinal.value)
