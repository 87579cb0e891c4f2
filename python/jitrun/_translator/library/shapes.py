"""An array's shape, and the same elements in another."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from jitrun._translator import arrays, expressions, indexing, operators, promotion
from jitrun._translator.frame import Frame
from jitrun._translator.library.registry import (
    as_array,
    as_axis,
    as_shape,
    implements,
    property_named,
)
from jitrun._translator.operators import static
from jitrun._translator.scalars import ONE, ZERO, Scalar, literal
from jitrun._translator.values import NONE, Array, Constant, Iterable, Slice, Tuple, Value, View


def _shape_of(f: Frame, a: Value) -> tuple[Scalar, ...]:
    return () if isinstance(a, Scalar) else f.array(a).shape


@property_named("shape")
@implements(np.shape)
def _shape(f: Frame, a: Value) -> Value:
    return Tuple(tuple(each.knowing(is_static=False) for each in _shape_of(f, a)))


@property_named("size")
@implements(np.size)
def _size(f: Frame, a: Value) -> Value:
    return arrays.size_of(_shape_of(f, a))


@property_named("ndim")
@implements(np.ndim)
def _ndim(f: Frame, a: Value) -> Value:
    return static(len(_shape_of(f, a)))


property_named("dtype")(lambda f, a: Constant(a.dtype.dtype))
property_named("itemsize")(lambda f, a: static(a.dtype.size))
property_named("nbytes")(lambda f, a: arrays.size_of(_shape_of(f, a)) * a.dtype.size)


@implements("item")
def _item(f: Frame, a: Value) -> Value:
    arrays.require_equal(f, arrays.size_of(_shape_of(f, a)), ONE, "item() needs one element")
    return arrays.stretched(f, a, [])


@property_named("T")
@implements(np.transpose)
def _transpose(f: Frame, a: Value, axes: Value = NONE) -> Array:
    array = f.array(a)
    ndim = len(array.shape)
    order = (
        list(range(ndim))[::-1]
        if axes == NONE
        else [as_axis(f, each, ndim) for each in expressions.unpack(f, axes)]
    )
    if sorted(order) != list(range(ndim)):
        f.refuse(f"{order} is no order of {ndim} axes")
    return indexing.transposed(f, array, order)


@implements("transpose")
def _transpose_method(f: Frame, a: Value, *axes: Value) -> Value:
    return _transpose(
        f, a, Tuple(axes) if axes and isinstance(axes[0], Scalar) else (*axes, NONE)[0]
    )


@implements(np.swapaxes, "swapaxes")
def _swapaxes(f: Frame, a: Value, axis1: Value, axis2: Value) -> Value:
    array = f.array(a)
    order = list(range(len(array.shape)))
    j, k = (as_axis(f, each, len(order)) for each in (axis1, axis2))
    order[j], order[k] = k, j
    return indexing.transposed(f, array, order)


def along(f: Frame, array: Array, axis: int, item: Value) -> Array:
    return indexing.subscripted(f, array, Tuple((Slice(),) * axis + (item,)))


@implements(np.expand_dims)
def _expand_dims(f: Frame, a: Value, axis: Value) -> Array:
    array = f.array(a)
    return along(f, array, as_axis(f, axis, len(array.shape) + 1), NONE)


@implements(np.flip)
def _flip(f: Frame, m: Value, axis: Value = NONE) -> Value:
    array = f.array(m)
    for each in range(len(array.shape)) if axis == NONE else [as_axis(f, axis, len(array.shape))]:
        array = along(f, array, each, Slice(step=literal(-1)))
    return array


implements(np.flipud)(lambda f, m: _flip(f, m, ZERO))
implements(np.fliplr)(lambda f, m: _flip(f, m, ONE))


def reshape(f: Frame, a: Value, shape: Value) -> View:
    """A view if the array is known to be contiguous, and otherwise a copy."""
    array, extents = f.array(a), as_shape(f, shape)
    is_contiguous = isinstance(array, View) and arrays.is_contiguous(array)
    memory = arrays.as_ndarray(
        f, array if isinstance(array, View) and is_contiguous else arrays.copy(f, array)
    )
    name = f.fresh(f.python_names[memory.name])
    f.emit(f"const auto {name} = {memory.name}.reshaped({', '.join(map(str, extents))});")
    actual = arrays.extents_of(name, extents)
    kept = tuple(
        given if f.is_nonnegative(given) else own
        for given, own in zip(extents, actual, strict=True)
    )
    return View.of(dataclasses.replace(memory, name=name, shape=kept, is_packed=True))


@implements(np.reshape)
def _reshape(f: Frame, a: Value, shape: Value) -> View:
    """NumPy may make a view of an array with gaps. A write to our copy would be lost."""
    result = reshape(f, a, shape)
    if isinstance(a, View) and not arrays.is_contiguous(a):
        return View.of(dataclasses.replace(result.memory, stands_in=True))
    return result


@implements("reshape")
def _reshape_method(f: Frame, a: Value, *shape: Value) -> Value:
    return _reshape(f, a, shape[0] if len(shape) == 1 else Tuple(shape))


@property_named("flat")
def _flat(f: Frame, a: Value) -> Value:
    view = arrays.in_memory(f, f.array(a))
    if len(view.shape) == 1 or arrays.is_contiguous(view):
        return ravel(f, view)

    def place(k: Scalar) -> tuple[View, Value]:
        return view, Tuple(tuple(arrays.unravel(f, k, view.shape)))

    size = f.freeze(arrays.size_of(view.shape), "n")
    return Iterable(size, lambda k: expressions.subscript(f, *place(k)), place)


@implements(np.ravel, "ravel")
def ravel(f: Frame, a: Value) -> Array:
    if isinstance(a, Scalar):
        a = Tuple((a,))
    array = as_array(f, a)
    return array if len(array.shape) == 1 else reshape(f, array, arrays.size_of(array.shape))


@implements("flatten")
def _flatten(f: Frame, a: Value) -> Value:
    return ravel(f, arrays.copy(f, f.array(a)))


def _at_least(ndim: int, f: Frame, a: Value) -> Array:
    array = as_array(f, Tuple((a,)) if isinstance(a, Scalar) else a)
    return array if len(array.shape) >= ndim else along(f, array, 0, NONE)


implements(np.atleast_1d)(functools.partial(_at_least, 1))
implements(np.atleast_2d)(functools.partial(_at_least, 2))


@implements(np.broadcast_to)
def _broadcast_to(f: Frame, array: Value, shape: Value) -> Value:
    extents = as_shape(f, shape)
    arrays.broadcast(f, extents, _shape_of(f, array))
    source = f.freeze(array) if isinstance(array, Scalar) else array
    return arrays.lazy(f, extents, lambda at: arrays.stretched(f, source, at))


@implements(np.take, "take")
def _take(f: Frame, a: Value, indices: Value, axis: Value = NONE) -> Value:
    array = ravel(f, a) if axis == NONE else f.array(a)
    position = 0 if axis == NONE else as_axis(f, axis, len(array.shape))
    return indexing.loaded(f, along(f, array, position, indices))


@implements(np.diagonal, "diagonal")
def diagonal(f: Frame, a: Value, offset: Value = ZERO) -> Value:
    array, shift = f.array(a), f.freeze(f.integer(offset))
    if len(array.shape) != 2:
        f.refuse("a diagonal needs two dimensions")
    row, column = indexing.at_least_zero(f, ZERO - shift), indexing.at_least_zero(f, shift)
    length = indexing.at_least_zero(
        f, operators.extreme(f, "min", array.shape[0] - row, array.shape[1] - column)
    )
    return arrays.lazy(
        f, (length,), lambda at: arrays.element(f, array, [at[0] + row, at[0] + column])
    )


@implements(np.concatenate)
def concatenate(f: Frame, parts: Value, axis: Value = ZERO) -> Value:
    given = [as_array(f, each) for each in expressions.unpack(f, parts)]
    if len({len(each.shape) for each in given}) != 1:
        f.refuse("the arrays to be joined differ in their dimensions")
    position, shape = as_axis(f, axis, len(given[0].shape)), list(given[0].shape)
    for part in given:
        for k, extent in enumerate(part.shape):
            if k != position:
                arrays.require_equal(f, extent, shape[k], "the arrays cannot be joined")
    shape[position] = functools.reduce(Scalar.__add__, (part.shape[position] for part in given))
    made = arrays.allocate(
        f, functools.reduce(promotion.unify, (part.dtype for part in given)), tuple(shape)
    )
    offset = ZERO
    for part in given:
        with arrays.nest(f, part.shape) as at:
            moved = [index + offset if k == position else index for k, index in enumerate(at)]
            arrays.set_element(f, made, moved, arrays.element(f, part, at))
        offset = f.freeze(offset + part.shape[position])
    return made


@implements(np.stack)
def _stack(f: Frame, parts: Value, axis: Value = ZERO) -> Value:
    return concatenate(
        f, Tuple(tuple(_expand_dims(f, each, axis) for each in expressions.unpack(f, parts))), axis
    )


@implements(np.hstack)
def _hstack(f: Frame, tup: Value) -> Value:
    parts = tuple(_at_least(1, f, each) for each in expressions.unpack(f, tup))
    return concatenate(f, Tuple(parts), literal(int(len(parts[0].shape) > 1)))


@implements(np.vstack)
def _vstack(f: Frame, tup: Value) -> Value:
    return concatenate(
        f, Tuple(tuple(_at_least(2, f, each) for each in expressions.unpack(f, tup)))
    )


@implements(np.column_stack)
def _column_stack(f: Frame, tup: Value) -> Value:
    parts = [f.array(each) for each in expressions.unpack(f, tup)]
    return concatenate(
        f, Tuple(tuple(each if each.shape[1:] else along(f, each, 1, NONE) for each in parts)), ONE
    )


@implements(np.append)
def _append(f: Frame, arr: Value, values: Value, axis: Value = NONE) -> Value:
    if axis == NONE:
        return concatenate(f, Tuple((ravel(f, arr), ravel(f, values))))
    return concatenate(f, Tuple((arr, values)), axis)


@implements(np.outer)
def _outer(f: Frame, a: Value, b: Value) -> Value:
    return expressions.binary(f, "*", along(f, ravel(f, a), 1, NONE), ravel(f, b))


@implements(np.diff)
def _diff(f: Frame, a: Value, n: Value = ONE, axis: Value = literal(-1)) -> Value:
    array = f.array(a)
    position = as_axis(f, axis, len(array.shape))
    for _ in range(f.known(n, "the order of a diff")):
        later, earlier = (
            along(f, array, position, Slice(ONE)),
            along(f, array, position, Slice(None, literal(-1))),
        )
        array = f.array(
            expressions.binary(f, "!=" if array.dtype.kind == "b" else "-", later, earlier)
        )
    return array
