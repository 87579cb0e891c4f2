"""Views of any library's arrays with their axes rearranged. None of them copies an element."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from jitrun._core import to_device
from jitrun._errors import ArgumentError

Axes = tuple[int, ...]


class AxisError(ArgumentError, np.exceptions.AxisError):
    """Also the one that NumPy raises."""


def checked_axes(caller: str, axis: Any, ndim: int) -> Axes:
    """From an integer, a tuple of them, or None for all. They come sorted, and not negative."""
    if axis is None:
        return tuple(range(ndim))
    try:
        given = [operator.index(each) for each in (axis if isinstance(axis, tuple) else [axis])]
    except TypeError:
        raise ArgumentError(f"{caller}: axis takes integers, not {axis!r}.") from None
    if not all(-ndim <= each < ndim for each in given):
        raise AxisError(f"{caller}: axis={axis} is out of range for a {ndim}-d array.")
    axes = tuple(sorted({each % ndim for each in given}))
    if len(axes) != len(given):
        raise ArgumentError(f"{caller}: axis={axis} names an axis twice.")
    return axes


def checked_axis(caller: str, axis: Any, ndim: int) -> int:
    axes = checked_axes(caller, axis, ndim)
    if len(axes) != 1:
        raise ArgumentError(f"{caller} works along one axis, and not along axis={axis}.")
    return axes[0]


def moved_last(array: Any, axes: Axes, keepdims: bool = False) -> Any:
    """With `keepdims`, each leaves an axis of one element in its place."""
    rest = [None if k in axes else k for k in range(len(array.shape))]
    return rearranged(array, [k for k in rest if keepdims or k is not None] + list(axes))


def moved_back(result: Any, axis: int) -> Any:
    """Undoes moved_last() for a new array. One whose type has no views is copied."""
    order = list(range(len(result.shape) - 1))
    order.insert(axis, len(order))
    moved = rearranged(result, order)
    return to_device(moved) if isinstance(moved, DeviceView) else moved


def rearranged(array: Any, axes: Sequence[int | None]) -> Any:
    """Axis k of the view is axes[k] of the array, or for None a new one of one element."""
    if list(axes) == list(range(len(array.shape))):
        return array
    order = [k for k in axes if k is not None]
    index = tuple(None if k is None else slice(None) for k in axes)
    if hasattr(array, "permute"):  # PyTorch.
        return array.permute(order)[index]
    if hasattr(array, "__array_function__"):  # NumPy and CuPy.
        return array.transpose(order)[index]
    if hasattr(array, "__cuda_array_interface__"):
        return DeviceView(array, axes)
    return np.asarray(array).transpose(order)[index]


class DeviceView:
    """For a GPU array that has no views of its own, such as a jitrun.Array."""

    def __init__(self, array: Any, axes: Sequence[int | None]) -> None:
        interface = array.__cuda_array_interface__
        shape, size = interface["shape"], np.dtype(interface["typestr"]).itemsize
        packed = [size * math.prod(shape[k + 1 :]) for k in range(len(shape))]
        strides = interface.get("strides") or packed
        self.base = array
        self.dtype = getattr(array, "dtype", None)
        self.shape = tuple(1 if k is None else shape[k] for k in axes)
        self.__cuda_array_interface__ = interface | {
            "shape": self.shape,
            "strides": tuple(size if k is None else strides[k] for k in axes),
        }
