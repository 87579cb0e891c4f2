"""Device arrays and streams, with the methods of Numba's.

An array lives on the GPU if there is one, and otherwise in the host's memory. So a program whose
kernels ask for a CPU target runs with no GPU, while one that asks for cuda is told why it cannot.
"""

from __future__ import annotations

import contextlib
import functools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from jitrun import _core
from jitrun._errors import ArgumentError

_GPU_TARGETS = ("cuda", "auto")  # Those that take its arrays and streams.


@functools.cache
def is_available() -> bool:
    return _core.available("cuda")


@functools.cache
def _marker() -> _core.Array:
    return _core.Array.empty(1)


def synchronize() -> None:
    """Waits for all the work that is queued on the GPU."""
    if is_available():
        _marker().to_host()


class Stream:
    def __init__(self, is_default: bool = False) -> None:
        make = _core.Stream.default if is_default else _core.Stream
        self._stream = make() if is_available() else None

    def synchronize(self) -> None:
        if self._stream:
            self._stream.wait()

    @contextlib.contextmanager
    def auto_synchronize(self) -> Iterator[Stream]:
        yield self
        self.synchronize()


def stream_for(stream: Any, target: str) -> Any:
    """What a Function takes for it. A CPU target runs once the stream is idle."""
    if not isinstance(stream, Stream):
        return stream or None
    if target in _GPU_TARGETS:
        return stream._stream
    stream.synchronize()
    return None


class Event:
    def __init__(self, timing: bool = True) -> None:
        self._event: _core.Event | None = None
        self._time = 0.0

    def record(self, stream: Any = 0) -> None:
        self._time = time.perf_counter()
        self._event = (
            (stream_for(stream, "cuda") or _core.Stream.default()).record()
            if is_available()
            else None
        )

    def synchronize(self) -> None:
        if self._event:
            self._event.wait()

    def wait(self, stream: Any = 0) -> None:
        if self._event:
            (stream_for(stream, "cuda") or _core.Stream.default()).after(self._event)

    def elapsed_time(self, end: Event) -> float:
        """In milliseconds."""
        if self._event and end._event:
            return end._event.milliseconds_since(self._event)
        return 1e3 * (end._time - self._time)


class _Described:
    """Lets NumPy lay an array over an address, which it must never read."""

    def __init__(self, interface: dict[str, Any], dtype: np.dtype[Any]) -> None:
        self.__array_interface__ = interface | {
            "typestr": dtype.str,
            "descr": [("", dtype.str)],
            "version": 3,
        }


def _unordered_interface(array: Any) -> Any:
    """For jitrun's own use, an array of its own need not wait for the work on other streams."""
    return getattr(array, "_unordered_interface", None) or array.__cuda_array_interface__


class DeviceNDArray:
    def __init__(
        self, owner: Any, layout: NDArray[Any] | None = None, dtype: DTypeLike | None = None
    ) -> None:
        """`owner` is a NumPy array or a GPU's. For a view, `layout` has its address and strides."""
        self._owner = owner
        self._is_on_gpu = not isinstance(owner, np.ndarray)
        self._is_whole = layout is None
        if layout is None and self._is_on_gpu:
            interface = dict(_unordered_interface(owner))
            interface["data"] = interface["data"][0] or 8, False  # NumPy takes no null address.
            kind = np.dtype(dtype or interface["typestr"])
            layout = np.asarray(_Described(interface, kind)).view(kind)
        self._layout: NDArray[Any] = owner if layout is None else layout

    shape = property(lambda self: self._layout.shape)
    strides = property(lambda self: self._layout.strides)
    dtype = property(lambda self: self._layout.dtype)
    size = property(lambda self: self._layout.size)
    ndim = property(lambda self: self._layout.ndim)
    nbytes = property(lambda self: self._layout.nbytes)

    def __len__(self) -> int:
        return len(self._layout)

    def __repr__(self) -> str:
        return f"<jitrun.cuda.DeviceNDArray {self.dtype}{list(self.shape)}>"

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self._interface(lambda owner: owner.__cuda_array_interface__)

    @property
    def _unordered_interface(self) -> dict[str, Any]:
        return self._interface(_unordered_interface)

    def _interface(self, of_owner: Callable[[Any], Any]) -> dict[str, Any]:
        if not self._is_on_gpu:
            raise AttributeError("there is no GPU, so this array is in the host's memory")
        own = self._layout.__array_interface__ | ({} if self.size else {"data": (0, False)})
        return dict(of_owner(self._owner)) | {
            name: own[name] for name in ("shape", "strides", "typestr", "descr", "data")
        }

    def _lend(self) -> Any:
        """What the library takes for it, as cheaply as can be."""
        return (
            self._layout
            if not self._is_on_gpu
            else self._owner
            if self._is_whole and not self.dtype.names
            else self
        )

    def _view(self, layout: NDArray[Any]) -> DeviceNDArray:
        return DeviceNDArray(self._owner, layout)

    def __getitem__(self, index: Any) -> Any:
        items = index if isinstance(index, tuple) else (index,)
        if not all(
            each is None or each is ... or isinstance(each, slice | int | np.integer | str)
            for each in items
        ):
            raise ArgumentError("A device array takes only numbers and slices as indices.")
        is_field = isinstance(index, str)
        part = self._layout[index if is_field or ... in items else (*items, ...)]
        return self._view(part) if part.ndim else self._view(part[None]).copy_to_host()[0]

    def __setitem__(self, index: Any, value: Any) -> None:
        part = self._layout[(*index, ...) if isinstance(index, tuple) else (index, ...)]
        if not isinstance(value, DeviceNDArray):
            value = np.broadcast_to(np.asarray(value, self.dtype), part.shape or 1)
        self._view(part if part.ndim else part[None]).copy_to_device(value)

    def reshape(self, *shape: Any) -> DeviceNDArray:
        if not self._layout.flags.c_contiguous:
            raise ArgumentError("A device array with gaps cannot be reshaped.")
        return self._view(self._layout.reshape(*shape))

    def ravel(self) -> DeviceNDArray:
        return self.reshape(-1)

    def transpose(self, *axes: Any) -> DeviceNDArray:
        return self._view(self._layout.transpose(*axes))

    T = property(transpose)

    def view(self, dtype: DTypeLike) -> DeviceNDArray:
        return self._view(self._layout.view(dtype))

    def is_c_contiguous(self) -> bool:
        return self._layout.flags.c_contiguous

    def is_f_contiguous(self) -> bool:
        return self._layout.flags.f_contiguous

    def copy_to_host(self, ary: NDArray[Any] | None = None, stream: Any = 0) -> NDArray[Any]:
        host = np.empty(self.shape, self.dtype) if ary is None else ary
        _copy(host, self, stream)
        return host

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        _copy(self, ary, stream)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.copy_to_host(), dtype)


def _copy(to: Any, source: Any, stream: Any) -> None:
    if (to.shape, to.dtype) != (source.shape, source.dtype):
        raise ArgumentError(
            f"{source.dtype}{list(source.shape)} cannot be copied to {to.dtype}{list(to.shape)}."
        )
    to, source, queue = unwrapped(to), unwrapped(source), stream_for(stream, "cuda")
    if not is_available():
        to[...] = source
    elif isinstance(to, _core.Array):
        to.copy_from(source, queue)
    elif isinstance(source, _core.Array):
        source.copy_to(to, queue)
    elif math.prod(to.shape):
        between = _core.Array.empty(to.shape, to.dtype)
        between.copy_from(source, queue)
        between.copy_to(to, queue)
    if queue and isinstance(to, np.ndarray):
        queue.wait()


def device_array(
    shape: Any, dtype: DTypeLike = np.float64, order: str = "C", stream: Any = 0
) -> DeviceNDArray:
    if order == "F" and np.ndim(shape):
        return device_array(tuple(shape)[::-1], dtype).transpose()
    kind = np.dtype(dtype)
    return DeviceNDArray(
        _core.Array.empty(shape, kind) if is_available() else np.empty(shape, kind), dtype=kind
    )


def device_array_like(ary: Any, stream: Any = 0) -> DeviceNDArray:
    return device_array(ary.shape, ary.dtype)


def to_device(
    obj: Any, stream: Any = 0, copy: bool = True, to: DeviceNDArray | None = None
) -> DeviceNDArray:
    source = obj if isinstance(obj, DeviceNDArray) else np.atleast_1d(obj)
    made = device_array_like(source) if to is None else to
    if copy:
        made.copy_to_device(source, stream)
    return made


def pinned_array(shape: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    return np.asarray(_core.Array.empty(shape, dtype, place="pinned" if is_available() else "host"))


def as_cuda_array(obj: Any) -> DeviceNDArray:
    if not hasattr(obj, "__cuda_array_interface__"):
        raise ArgumentError(
            f"An object of type {type(obj).__name__} has no __cuda_array_interface__."
        )
    return DeviceNDArray(obj)


def is_own(value: object) -> bool:
    return isinstance(value, DeviceNDArray)


def unwrapped(value: Any) -> Any:
    return value._lend() if isinstance(value, DeviceNDArray) else value


@contextlib.contextmanager
def lent(values: Sequence[Any], target: str) -> Iterator[tuple[list[Any], Callable[[Any], Any]]]:
    """Gives the values for a call on this target, and what makes device arrays of its results.

    For a CPU target, those on the GPU are copied to the host and back.
    """
    own = {id(each): each for each in values if isinstance(each, DeviceNDArray)}
    if not own:
        yield list(values), lambda result: result
        return
    moved = {
        key: each.copy_to_host()
        for key, each in own.items()
        if each._is_on_gpu and target not in _GPU_TARGETS
    }
    given = [moved[id(each)] if id(each) in moved else unwrapped(each) for each in values]

    def wrap(result: Any) -> Any:
        if isinstance(result, tuple):
            return tuple(map(wrap, result))
        for value, loan in zip(values, given, strict=True):
            if result is loan:
                return value
        return (
            DeviceNDArray(result)
            if isinstance(result, _core.Array)
            else to_device(result)
            if isinstance(result, np.ndarray)
            else result
        )

    before = {key: host.tobytes() for key, host in moved.items()}
    yield given, wrap
    for key, host in moved.items():
        if host.tobytes() != before[key]:  # An input must not undo the writes to a view of it.
            own[key].copy_to_device(host)
