"""Subscripts of arrays: numbers, slices, masks, arrays of indices, and the fields of records."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import Any

from jitrun._translator import arrays, operators, promotion
from jitrun._translator.arrays import Indices
from jitrun._translator.bounds import Polynomial
from jitrun._translator.emitter import cxx_name
from jitrun._translator.frame import Frame
from jitrun._translator.scalars import ONE, ZERO, Scalar, conditional, count, infix, literal
from jitrun._translator.values import (
    NONE,
    Array,
    Constant,
    Lazy,
    Memory,
    Shape,
    Slice,
    Subscript,
    Tuple,
    Value,
    View,
    describe,
)
from jitrun.types import DType, boolean, float64, from_dtype, int64


def wrapped(f: Frame, index: Value, extent: Scalar) -> Scalar:
    """A negative index counts from the end."""
    number = f.integer(index)
    if f.scalar(index).dtype.kind == "u" or f.is_nonnegative(number):
        return number
    checks = f.unit.options.get("boundscheck")
    if not checks and f.is_nonnegative(literal(-1) - number):
        return extent + number
    number = f.freeze(number, "index")
    wraps = infix(boolean, number, "<", ZERO)
    if checks:  # The error should show the index as it was written.
        wraps = infix(boolean, wraps, "&&", infix(boolean, number + extent, ">=", ZERO))
    return conditional(wraps, number + extent, number)


def at_least_zero(f: Frame, value: Scalar) -> Scalar:
    if f.is_nonnegative(value):
        return f.freeze(value, "n")
    clamped = operators.extreme(f, "max", value, ZERO)
    return f.once(("at least 0", value.polynomial), clamped)


def _resolve(f: Frame, given: Slice, extent: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """The first index, the count and the step. With a count of 0, the first may be anywhere."""
    start, stop, step = given.start, given.stop, given.step or ONE
    if start is stop is None and step.constant == -1:
        return f.freeze(extent - 1), extent, step
    if step.constant is None or step.constant <= 0:
        bounds = ", ".join("jitrun::none" if each is None else each.code for each in (start, stop))
        name = f.fresh("range")
        f.emit(f"const auto {name} = jitrun::slice::indices({bounds}, {step}, {extent});")
        return f.freeze(count(f"{name}.first")), f.freeze(count(f"{name}.count"), "n"), step

    def from_end(bound: Scalar) -> Scalar:
        if f.is_nonnegative(literal(-1) - bound):
            return extent + bound
        return f.once(
            ("wrap", bound.polynomial, extent.polynomial),
            conditional(infix(boolean, bound, "<", ZERO), extent + bound, bound),
        )

    first = start or ZERO
    if not f.is_nonnegative(first):
        first = at_least_zero(f, from_end(first))
    end = extent if stop is None else stop if f.is_nonnegative(stop) else from_end(stop)
    if not f.is_nonnegative(extent - end):
        end = f.once(
            ("min", end.polynomial, extent.polynomial), operators.extreme(f, "min", end, extent)
        )
    length = at_least_zero(f, end - first)
    if step.constant != 1:
        length = f.once(
            ("steps", length.polynomial, step.constant),
            operators.binary(f, "//", length + (step - 1), step),
        )
    at_most_one = extent.at_most_one or (stop is not None and (stop - (start or ZERO)).at_most_one)
    return first, length.knowing(at_most_one=at_most_one or length.at_most_one), step


def remap(f: Frame, array: Array, subscripts: Sequence[Subscript], shape: Shape) -> Array:
    """The array whose element at some indices is that of `array` at these subscripts of them."""
    if isinstance(array, Lazy):
        return Lazy(
            array.dtype, shape, lambda at: array.element([each.at(at) for each in subscripts])
        )

    def compose(own: Subscript) -> Subscript:
        if own.axis is None:
            return own
        outer = subscripts[own.axis]
        start = own.at([each.start for each in subscripts])
        return Subscript(
            f.freeze(start) if shape or array.dtype.kind == "V" else start,
            outer.axis,
            f.freeze(own.step * outer.step),
        )

    return dataclasses.replace(array, shape=shape, subscripts=tuple(map(compose, array.subscripts)))


def transposed(f: Frame, array: Array, order: Sequence[int]) -> Array:
    subscripts = [Subscript(ZERO, list(order).index(axis)) for axis in range(len(order))]
    return remap(f, array, subscripts, tuple(array.shape[axis] for axis in order))


def field(f: Frame, view: View, name: str) -> View:
    fields: Any = view.dtype.dtype.fields or {}
    if name not in fields:
        f.refuse(f"{describe(view)} has no field '{name}'")
    kind = fields[name][0]
    if kind.base.kind not in "biufcV":
        f.refuse(f"the field '{name}' is of {kind}, which is no number")
    inner = [Subscript(ZERO, len(view.shape) + axis) for axis in range(len(kind.shape))]
    return View(
        view.memory,
        from_dtype(kind.base),
        view.shape + tuple(map(literal, kind.shape)),
        (*view.subscripts, *inner),
        f"{view.member}.{cxx_name(name)}" + "[{}]" * len(inner),
    )


def loaded(f: Frame, array: Array) -> Value:
    """What has no dimensions left is a number, unless it is a record."""
    return array if array.shape or array.dtype.kind == "V" else arrays.element(f, array, [])


def _items(f: Frame, array: Array, index: Value) -> list[Value]:
    """One for each axis, with None between them. A mask has become arrays of indices."""
    items: list[Value] = []
    given = index.items if isinstance(index, Tuple) and index.kind is not list else [index]
    for item in map(f.present, given):
        if isinstance(item, Tuple):
            item = from_sequence(f, item)
        if isinstance(item, View | Lazy) and item.dtype == boolean:
            axis = sum(each != NONE for each in items)
            for own, extent in zip(item.shape, array.shape[axis:], strict=False):
                arrays.require_equal(f, own, extent, "the mask does not fit the array")
            items += nonzero(f, item)
        else:
            items.append(item)
    rest = Constant(...)
    missing = len(array.shape) - sum(each not in (NONE, rest) for each in items)
    if missing < 0 or items.count(rest) > 1:
        f.refuse(f"these are too many indices for {describe(array)}")
    at = items.index(rest) if rest in items else len(items)
    return [*items[:at], *[Slice()] * missing, *items[at + 1 :]]


def _basic(f: Frame, array: Array, items: Sequence[Value]) -> Array:
    subscripts: list[Subscript] = []
    shape: list[Scalar] = []
    for item in items:
        if item == NONE:
            shape.append(ONE)
        elif isinstance(item, Slice):
            first, length, step = _resolve(f, item, array.shape[len(subscripts)])
            subscripts.append(Subscript(first, len(shape), step))
            shape.append(length)
        else:
            index = wrapped(f, item, array.shape[len(subscripts)])
            subscripts.append(Subscript(f.freeze(index) if isinstance(array, Lazy) else index))
    return remap(f, array, subscripts, tuple(shape))


class _Gather:
    """Indexing by arrays. Their common shape takes the place of their axes, by NumPy's rule."""

    def __init__(self, f: Frame, array: Array, items: Sequence[Value]) -> None:
        self.f = f
        chosen = [k for k, item in enumerate(items) if isinstance(item, View | Lazy | Scalar)]
        self.indices = {
            k: f.freeze(each) if isinstance(each := items[k], Scalar) else each for k in chosen
        }
        self.array = _basic(
            f, array, [Slice() if k in chosen else item for k, item in enumerate(items)]
        )
        common = arrays.broadcast(
            f, *(each.shape for each in items if isinstance(each, View | Lazy))
        )
        others = tuple(extent for k, extent in enumerate(self.array.shape) if k not in chosen)
        self.start = chosen[0] if chosen[-1] - chosen[0] < len(chosen) else 0
        self.end = self.start + len(common)
        self.shape = others[: self.start] + common + others[self.start :]

    def source(self, at: Indices) -> list[Scalar]:
        others = iter([*at[: self.start], *at[self.end :]])
        return [
            wrapped(
                self.f, arrays.stretched(self.f, self.indices[k], at[self.start : self.end]), extent
            )
            if k in self.indices
            else next(others)
            for k, extent in enumerate(self.array.shape)
        ]


def _is_basic(items: Sequence[Value]) -> bool:
    return not any(isinstance(item, View | Lazy) for item in items)


def subscripted(f: Frame, array: Array, index: Value) -> Array:
    if isinstance(array, View) and isinstance(index, Constant) and isinstance(index.value, str):
        return field(f, array, index.value)
    items = _items(f, array, index)
    if _is_basic(items):
        return _basic(f, array, items)
    gather = _Gather(f, array, items)
    return Lazy(
        arrays.computed(array.dtype),
        gather.shape,
        lambda at: arrays.element(f, gather.array, gather.source(at)),
    )


def is_mask_of(array: Array, index: Value) -> bool:
    return (
        isinstance(index, View | Lazy)
        and index.dtype == boolean
        and len(index.shape) == len(array.shape)
    )


def store(f: Frame, view: View, index: Value, value: Value) -> None:
    if isinstance(value, Tuple):
        value = from_sequence(f, value)
    if isinstance(index, Constant) and isinstance(index.value, str):
        return arrays.assign(f, field(f, view, index.value), value)
    if is_mask_of(view, index) and isinstance(value, Scalar):
        return arrays.assign(
            f,
            view,
            arrays.elementwise(
                f, conditional, index, f.cast(value, arrays.computed(view.dtype)), view
            ),
        )
    items = _items(f, view, index)
    if _is_basic(items):
        part = _basic(f, view, items)
        assert isinstance(part, View)
        if not part.shape and isinstance(value, Scalar):
            return arrays.set_element(f, part, [], value)
        return arrays.assign(f, part, value)

    def detached(each: Value) -> Value:
        is_apart = isinstance(each, View) and not f.may_alias(each.memory, view.memory)
        return arrays.copy(f, each) if isinstance(each, View | Lazy) and not is_apart else each

    value = f.freeze(value) if isinstance(value, Scalar) else detached(value)
    gather = _Gather(f, view, list(map(detached, items)))
    assert isinstance(gather.array, View)
    if isinstance(value, View):
        arrays.broadcast(
            f, tuple(each.knowing(at_most_one=False) for each in gather.shape), value.shape
        )
    # Where an index comes twice, the last value stays.
    with arrays.nest(f, gather.shape, is_parallel=is_mask_of(view, index)) as at:
        arrays.set_element(f, gather.array, gather.source(at), arrays.stretched(f, value, at))
    return None


def result_of(f: Frame, code: str, dtype: DType) -> View:
    """A new array of one dimension that one of the library's algorithms gives."""
    name = f.fresh("t")
    f.emit(f"const auto {name} = {code};")
    f.effects.allocations += 1
    f.allocated.append(name)
    shape = arrays.extents_of(name, (ZERO,))
    return View.of(Memory(name, dtype, shape, frozenset([name]), name, is_packed=True))


def nonzero(f: Frame, array: Array) -> list[Array]:
    """For each axis, the indices of the elements that are not 0."""
    places = arrays.allocate(f, int64, (arrays.size_of(array.shape),))
    with arrays.nest(f, array.shape) as at:
        flat = f.freeze(arrays.ravel(at, array.shape))
        is_set = f.cast(arrays.element(f, array, at), boolean)
        arrays.set_element(f, places, [flat], conditional(is_set, flat, literal(-1)))
    kept = result_of(
        f, f"jitrun::select({places.memory.name}, [](int64_t k) {{ return k >= 0; }})", int64
    )

    def along(axis: int) -> Lazy:
        def index(at: Indices) -> Scalar:
            flat = arrays.element(f, kept, at).knowing(polynomial=Polynomial.unknown(natural=True))
            return arrays.unravel(f, flat, array.shape)[axis]

        return Lazy(int64, kept.shape, index)

    return [along(axis) for axis in range(len(array.shape))]


def from_sequence(f: Frame, sequence: Tuple, dtype: DType | None = None) -> View:
    """An array of the numbers in nested tuples or lists."""
    shape, level = [], [sequence]
    leaves: list[Value] = list(level)
    while leaves and all(isinstance(each, Tuple) for each in leaves):
        level = [each for each in leaves if isinstance(each, Tuple)]
        shape.append(len(level[0].items))
        if any(len(each.items) != shape[-1] for each in level):
            f.refuse("the rows of this array differ in length")
        leaves = [item for each in level for item in each.items]
    numbers = [f.freeze(f.scalar(each)) for each in leaves]
    dtype = dtype or functools.reduce(
        promotion.unify, (each.dtype for each in numbers), numbers[0].dtype if numbers else float64
    )
    made = arrays.allocate(f, dtype, tuple(map(literal, shape)))
    for at, number in zip(itertools.product(*map(range, shape)), numbers, strict=True):
        arrays.set_element(f, made, list(map(literal, at)), number)
    return made
