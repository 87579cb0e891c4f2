"""An implementation takes the Frame, and then a Value for each of the call's arguments."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from jitrun import types
from jitrun._errors import OptionError
from jitrun._markers import prange
from jitrun._translator import arrays, indexing, loops
from jitrun._translator.frame import Frame
from jitrun._translator.source import Function
from jitrun._translator.values import (
    NONE,
    Array,
    Constant,
    Iterable,
    Range,
    Shape,
    Tuple,
    Value,
    describe,
)

Implementation = Callable[..., Value]
T = TypeVar("T", bound=Implementation)

METHODS: dict[str, Implementation] = {}  # Of arrays and numbers.
PROPERTIES: dict[str, Implementation] = {}
FORMS: dict[str, Implementation] = {}  # For calls of a vectorize function and the like.
_BY_IDENTITY: dict[tuple[int, str], tuple[object, Implementation]] = {}


def implements(*things: Any, attribute: str = "") -> Callable[[T], T]:
    """A string among them names a method. With `attribute`, it gives that attribute of each."""

    def register(implementation: T) -> T:
        for thing in things:
            if isinstance(thing, str):
                METHODS[thing] = implementation
            else:
                _BY_IDENTITY[id(thing), attribute] = thing, implementation
        return implementation

    return register


def property_named(name: str) -> Callable[[T], T]:
    def register(implementation: T) -> T:
        PROPERTIES[name] = implementation
        return implementation

    return register


def find(thing: Any, attribute: str = "") -> Implementation | None:
    if found := _BY_IDENTITY.get((id(thing), attribute)):
        return found[1]
    if attribute:
        return None
    is_numbas = str(getattr(thing, "__module__", "")).startswith("numba.")
    if is_numbas and getattr(thing, "__name__", "") == "prange":
        return find(prange)
    is_numpys = isinstance(thing, type) and issubclass(thing, np.number | np.bool_)
    if (
        is_numpys
        or isinstance(thing, types.DType)
        or (is_numbas and hasattr(thing, "cast_python_value"))
    ):
        return functools.partial(_cast, thing)
    return None


def _cast(kind: Any, f: Frame, value: Value) -> Value:
    dtype = as_dtype(f, Constant(kind))
    return arrays.elementwise(
        f, lambda x: f.cast(x, dtype), as_array(f, value) if isinstance(value, Tuple) else value
    )


def apply(
    f: Frame,
    implementation: Implementation,
    positional: Sequence[Value],
    named: Mapping[str, Value],
) -> Value:
    try:
        return implementation(f, *positional, **named)
    except TypeError as problem:
        if problem.__traceback__ and problem.__traceback__.tb_next:
            raise
    signature = inspect.signature(implementation)
    taken = ", ".join(list(signature.parameters)[1:]) or "none"
    f.refuse(
        f"these arguments cannot be compiled. Those that this function takes here are: {taken}"
    )


def is_written_here(function: Function) -> bool:
    return function.py_func.__module__.startswith("jitrun.")


def as_dtype(f: Frame, value: Value, otherwise: types.DType = types.float64) -> types.DType:
    if value == NONE:
        return otherwise
    try:
        if isinstance(value, Constant):
            return types.as_dtype(
                np.dtype(value.value) if isinstance(value.value, str) else value.value
            )
    except (OptionError, TypeError):
        pass
    f.refuse(f"{describe(value)} is no type that an array can have")


def as_shape(f: Frame, value: Value) -> Shape:
    return tuple(
        f.freeze(f.integer(each), "n")
        for each in (value.items if isinstance(value, Tuple) else [value])
    )


def as_array(f: Frame, value: Value) -> Array:
    if isinstance(value, Range):
        value = loops.as_iterable(f, value)
    if isinstance(value, Iterable):
        item = value.item
        return arrays.lazy(f, (value.length,), lambda at: f.scalar(item(at[0])))
    return indexing.from_sequence(f, value) if isinstance(value, Tuple) else f.array(value)


def as_axis(f: Frame, value: Value, ndim: int) -> int:
    axis = f.known(value, "an axis")
    if not -ndim <= axis < ndim:
        f.refuse(f"there is no axis {axis} among {ndim}")
    return axis % ndim
