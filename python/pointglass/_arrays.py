"""Finds where an array of any library lies, and on which stream it may be read."""

import ctypes
import functools
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from . import _cuda, _dlpack, _layout
from ._errors import FeedError

TYPESTRS = {"uint8": "|u1", "uint16": "<u2", "float16": "<f2", "float32": "<f4", "float64": "<f8"}
_DTYPES = {order + typestr[1:]: name for name, typestr in TYPESTRS.items() for order in "<|="} | {">u1": "uint8"}


class View(NamedTuple):
    """An array's memory, which is valid while `owner` lives."""

    address: int
    form: _layout.Form
    owner: object
    device: _cuda.Device | None = None
    stream: int = _cuda.LEGACY_STREAM
    # The array's library does not order its later writes or its frees on `stream`, so the copy must be waited for.
    unordered: bool = False
    # Returns a dense copy of the owner, made in the order of its library's current stream.
    compact: Callable[[Any], object] | None = None


def stream_handle(stream: Any) -> int | None:
    """Return the CUstream of a `stream` argument."""
    if stream is None:
        return None
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        stream = (protocol() if callable(protocol) else protocol)[1]
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or handle < 0:
        raise TypeError(f"stream: {stream!r} is not a PyTorch or CuPy stream, or a CUstream as an integer")
    return handle or _cuda.LEGACY_STREAM


def _torch_stream(ordinal: int) -> int:
    torch = sys.modules["torch"]
    # The public call builds a Stream object, which takes longer than enqueueing the copy.
    raw = getattr(torch._C, "_cuda_getCurrentRawStream", None)
    return (raw(ordinal) if raw else torch.cuda.current_stream(ordinal).cuda_stream) or _cuda.LEGACY_STREAM


def _cupy_stream(ordinal: int) -> int:
    return sys.modules["cupy"].cuda.get_current_stream(ordinal).ptr or _cuda.LEGACY_STREAM


def current_streams(ordinal: int) -> list[int]:
    """Return the streams on which the libraries in use would write to a GPU now."""
    streams = []
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        streams.append(_torch_stream(ordinal))
    if "cupy" in sys.modules:
        streams.append(_cupy_stream(ordinal))
    return streams or [_cuda.LEGACY_STREAM]


@functools.cache
def dtype_name(dtype: Any) -> str:
    """Return "float32" for that string, and for PyTorch's, NumPy's and JAX's names of that type."""
    return str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]


def _compact_torch(tensor: Any) -> object:
    return tensor.detach().contiguous()


def _compact(array: Any) -> object:
    return array.copy()


def _from_torch(tensor: Any, stream: int | None) -> View:
    # Its __cuda_array_interface__ is slow, names no stream, and refuses a tensor that requires a gradient.
    tensor = tensor.resolve_neg() if tensor.is_neg() else tensor
    size = tensor.element_size()
    form = (tensor.shape, tuple([step * size for step in tensor.stride()]), dtype_name(tensor.dtype))
    if tensor.is_cuda:
        ordinal = tensor.get_device()
        stream = stream or _torch_stream(ordinal)
        return View(tensor.data_ptr(), form, tensor, _cuda.primary(ordinal), stream, False, _compact_torch)
    if tensor.device.type != "cpu":
        raise BufferError(f"it is on {tensor.device}, and only the host and CUDA can be read")
    return View(tensor.data_ptr(), form, tensor, compact=_compact_torch)


def _from_cupy(array: Any, stream: int | None) -> View:
    # Its __cuda_array_interface__ names the stream of the current GPU, which need not be the array's.
    ordinal = array.data.device_id
    form = (array.shape, array.strides, dtype_name(array.dtype))
    return View(array.data.ptr, form, array, _cuda.primary(ordinal), stream or _cupy_stream(ordinal), False, _compact)


def _form(interface: Mapping[str, Any]) -> _layout.Form:
    if interface.get("mask") is not None:
        raise BufferError("it has a mask: write NaN to invalid points instead")
    strides, typestr = interface.get("strides"), interface["typestr"]
    return tuple(interface["shape"]), None if strides is None else tuple(strides), _DTYPES.get(typestr, typestr)


def _on_device(address: int, form: _layout.Form, owner: object, stream: int | None, unordered: bool) -> View:
    if 0 in form[0]:
        return View(address, form, owner)
    device = _cuda.owner(address)
    if device is None:
        raise BufferError(f"CUDA does not know its address, {address:#x}")
    return View(address, form, owner, device, stream or _cuda.LEGACY_STREAM, unordered)


def _from_host_interface(array: Any, interface: Mapping[str, Any]) -> View:
    form, data = _form(interface), interface.get("data")
    if isinstance(data, tuple):
        is_numpy = isinstance(array, getattr(sys.modules.get("numpy"), "ndarray", ()))
        return View(data[0], form, array, compact=_compact if is_numpy else None)
    content = data if isinstance(data, bytes) else bytes(memoryview(array if data is None else data))
    offset = interface.get("offset") or 0
    first, end = _layout.span(form) if form[2] in TYPESTRS else (0, 0)
    if offset + first < 0 or offset + end > len(content):
        raise BufferError(f"its shape and strides run past its {len(content)} bytes")
    return View((ctypes.cast(ctypes.c_char_p(content), ctypes.c_void_p).value or 0) + offset, form, content)


def _from_protocols(array: Any, stream: int | None) -> View:
    if interface := getattr(array, "__array_interface__", None):
        return _from_host_interface(array, interface)
    # Of the two device protocols, only DLPack makes JAX order its work before ours.
    if hasattr(array, "__dlpack__"):
        tensor = _dlpack.borrow(array, stream or _cuda.LEGACY_STREAM)
        form = (tensor.shape, tensor.strides, tensor.dtype)
        if tensor.on_device:
            return _on_device(tensor.address, form, tensor.capsule, stream, True)
        return View(tensor.address, form, tensor.capsule)
    if interface := getattr(array, "__cuda_array_interface__", None):
        stream = stream or interface.get("stream")
        return _on_device(interface["data"][0], _form(interface), array, stream, not stream)
    raise BufferError("it has none of __cuda_array_interface__, __dlpack__ and __array_interface__")


@functools.lru_cache(maxsize=64)
def _reader(kind: type) -> Callable[[Any, int | None], View]:
    if issubclass(kind, getattr(sys.modules.get("torch"), "Tensor", ())):
        return _from_torch
    if issubclass(kind, getattr(sys.modules.get("cupy"), "ndarray", ())):
        return _from_cupy
    return _from_protocols


def view(name: str, array: Any, stream: int | None) -> View:
    """Describe the argument `name`. A `stream` replaces the one that the array's library is on."""
    kind: type = type(array)
    try:
        return _reader(kind)(array, stream)
    except FeedError:
        raise
    except (AttributeError, BufferError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"{name}: this {kind.__name__} cannot be read: {error}. {_layout.advice(name)}") from error
