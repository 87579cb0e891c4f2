"""A Python function's arguments, as types for the translator and a flat list for the C++ entry."""

from __future__ import annotations

import enum
import types as python_types
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from jitrun import _core, types
from jitrun._errors import ArgumentError
from jitrun._translator import joins
from jitrun._translator.entry import FOREIGN, OVERLAPPING, Borrowed, Passed
from jitrun._translator.scalars import ONE, ZERO, Scalar
from jitrun._translator.values import Constant, Foreign, Memory, Optional, Tuple, Value, View
from jitrun._types import Kind
from jitrun.cuda._arrays import unwrapped

_NUMBERS = (bool, int, float, complex, np.number, np.bool_)
_STATIC = (
    type(None),
    str,
    type,
    np.dtype,
    types.DType,
    python_types.FunctionType,
    python_types.BuiltinFunctionType,
    np.ufunc,
    _core.Dispatcher,
)
_PROTOCOLS = ("_lend", "__dlpack__", "__array_interface__", "__cuda_array_interface__")


class _Members(NamedTuple):
    kind: type
    items: tuple[Hashable, ...]


class _Leaf(NamedTuple):
    record: np.dtype[Any] | None = None
    has_no_axes: bool = False


_PLAIN = _Leaf()


def flatten(value: Any, flat: list[Any]) -> Hashable:
    """Appends the numbers and arrays in it, and gives the rest of what tells its type."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, _NUMBERS):
        flat.append(value)
        return _PLAIN
    if isinstance(value, np.ndarray | np.void):
        record = value.dtype if value.dtype.names else None
        if value.ndim == 0 and record is None:
            return flatten(np.asarray(value)[()], flat)
        flat.append(value if value.ndim else np.asarray(value).reshape(1))
        return _Leaf(record, not value.ndim)
    if isinstance(value, tuple):
        return _Members(type(value), tuple(flatten(item, flat) for item in value))
    if isinstance(value, _STATIC):
        return Constant(value)
    if any(
        hasattr(type(value), name) or hasattr(value, name) for name in _PROTOCOLS
    ) or _has_buffer(value):
        flat.append(value)
        dtype = getattr(value, "dtype", None)
        return _Leaf(dtype if getattr(dtype, "names", None) else None)
    return Constant(Foreign(type(value)))


def _has_buffer(value: Any) -> bool:
    try:
        return memoryview(value).ndim > 0
    except TypeError:
        return False


def array_type(
    dtype: types.DType, ndim: int, roots: set[str], unit_axes: int = 0, is_packed: bool = False
) -> View:
    shape = tuple(ONE if unit_axes >> axis & 1 else ZERO for axis in range(ndim))
    return joins.array_type(Memory("", dtype, shape, frozenset(roots), is_packed=is_packed), shape)


def type_of(outline: Hashable, kinds: Iterator[tuple[int, Kind]], may_overlap: bool) -> Value:
    """From what flatten() gave, and the description of each leaf with its position."""
    match outline:
        case _Members(kind, items):
            return Tuple(tuple(type_of(item, kinds, may_overlap) for item in items), kind)
        case _Leaf(record, has_no_axes):
            position, (name, ndim, _, unit_axes, is_negative, on_gpu, is_packed) = next(kinds)
            if name == "record" and record is None:
                raise ArgumentError(
                    "An array of structs needs a NumPy dtype that names its fields."
                )
            dtype = types.NUMBERS[name] if record is None else types.from_dtype(record)
            if ndim < 0:
                number = joins.number_type(dtype, dtype.kind == "i" and not is_negative)
                return number.knowing(at_most_one=bool(unit_axes))
            if ndim == 0:
                raise ArgumentError(
                    "A tensor with no dimensions cannot be passed. Pass its item()."
                )
            roots = {str(position), *[OVERLAPPING] * may_overlap, *[FOREIGN] * on_gpu}
            return array_type(dtype, 0 if has_no_axes else ndim, roots, unit_axes, is_packed)
    assert isinstance(outline, Constant)
    return outline


def is_plain(result: Value) -> bool:
    """Whether what the C++ returns needs no rebuilding."""
    if isinstance(result, View):
        return result.dtype.kind != "V"
    return isinstance(result, Scalar) or result == Constant(None)


def _view_of(given: tuple[Any, ...], kind: Borrowed, numbers: list[int]) -> Any:
    count = len(kind.positions)
    ndim = (len(numbers) - count) // 2
    shape, strides = tuple(numbers[count : count + ndim]), tuple(numbers[count + ndim :])
    for position, offset in zip(kind.positions, numbers, strict=False):
        whole = np.asarray(unwrapped(given[position]))
        if (offset, shape, strides, kind.dtype.dtype) == (
            0,
            whole.shape,
            whole.strides,
            whole.dtype,
        ):
            return given[position]
        reaches = [
            (extent - 1) * stride for extent, stride in zip(whole.shape, whole.strides, strict=True)
        ]
        if (
            sum(min(each, 0) for each in reaches)
            <= offset
            < sum(max(each, 0) for each in reaches) + whole.itemsize
        ):
            address, is_read_only = whole.__array_interface__["data"]
            layout = {"data": (address + offset, is_read_only), "shape": shape, "strides": strides}
            interface = layout | {"typestr": kind.dtype.dtype.str, "version": 3}
            lender = python_types.SimpleNamespace(__array_interface__=interface, owner=whole)
            return np.asarray(lender).view(kind.dtype.dtype)
    return np.empty(shape, kind.dtype.dtype)  # An empty view may lie beyond its array.


def rebuild(result: Value, given: tuple[Any, ...], returned: Any) -> Any:
    """The Python value of this type, from the entry's arguments and what it returned."""
    parts = iter(returned if len(joins.leaves(result)) > 1 else [returned])

    def build(kind: Value) -> Any:
        match kind:
            case Constant(Passed(position)):
                return given[position]
            case Constant(thing):
                return thing
            case Tuple(items, Borrowed() as borrowed):
                return _view_of(given, borrowed, [next(parts) for _ in items])
            case Tuple(items, sequence):
                built = [build(item) for item in items]
                return sequence._make(built) if hasattr(sequence, "_make") else sequence(built)
            case Optional(_, inner):
                is_present, value = next(parts), build(inner)
                return value if is_present else None
            case View(dtype=types.DType(record=np.dtype() as record)):
                array = next(parts)
                records = array.view(record) if isinstance(array, np.ndarray) else array
                return records if kind.shape or not len(records) else records[0]
        return next(parts)

    return build(result)
