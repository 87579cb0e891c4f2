"""Sums, extremes and products of arrays, as the loops that a person would write for them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from jitrun._translator import arrays, expressions, joins, operators, promotion
from jitrun._translator.frame import Frame
from jitrun._translator.library import creation, mathematics, shapes
from jitrun._translator.library.builtins import absolute
from jitrun._translator.library.registry import as_array, as_axis, as_dtype, implements
from jitrun._translator.scalars import ZERO, Scalar, call, convert, count, infix, literal
from jitrun._translator.values import NONE, Array, Constant, Lazy, Shape, Tuple, Value
from jitrun.types import DType, boolean, float64, int32, int64

# Emits the loops over the reduced axes. It is given their shape, and the element at indices of it.
Reducer = Callable[[Shape, Callable[[arrays.Indices], Scalar]], Scalar]


def _fold(
    f: Frame, start: Scalar, combine: Callable[[Scalar, Scalar], Scalar], is_parallel: bool = True
) -> Reducer:
    def loops(shape: Shape, element: Callable[[arrays.Indices], Scalar]) -> Scalar:
        total = f.variable(start, "total")
        with arrays.nest(f, shape, is_parallel) as at:
            f.emit(f"{total} = {combine(total, convert(element(at), start.dtype))};")
        return total.knowing(is_stable=True)

    return loops


def _adder(f: Frame, dtype: DType) -> Reducer:
    return _fold(f, literal(0, dtype), lambda a, b: infix(dtype, a, "+", b))


def _axes(f: Frame, array: Array, axis: Value) -> list[int]:
    ndim = len(array.shape)
    if axis == NONE:
        return list(range(ndim))
    return sorted(
        as_axis(f, each, ndim) for each in (axis.items if isinstance(axis, Tuple) else [axis])
    )


def _reduce(
    f: Frame, array: Array, axis: Value, keepdims: Value, dtype: DType, reducer: Reducer
) -> Value:
    axes = _axes(f, array, axis)
    kept = [k for k in range(len(array.shape)) if k not in axes]

    def at_outer(outer: arrays.Indices) -> Scalar:
        def element(inner: arrays.Indices) -> Scalar:
            index = dict(zip(kept + axes, [*outer, *inner], strict=True))
            return arrays.element(f, array, [index[k] for k in range(len(index))])

        return reducer(tuple(array.shape[k] for k in axes), element)

    keeps = f.known(keepdims, "keepdims")
    if not kept and not keeps:
        return at_outer([])
    made = arrays.allocate(
        f,
        dtype,
        tuple(
            literal(1) if k in axes else each
            for k, each in enumerate(array.shape)
            if keeps or k in kept
        ),
    )
    with arrays.nest(f, made.shape) as at:
        arrays.set_element(f, made, at, at_outer([at[k] for k in kept] if keeps else at))
    return made


def _count(f: Frame, array: Array, axis: Value) -> Scalar:
    return arrays.size_of(tuple(array.shape[k] for k in _axes(f, array, axis)))


def _total_type(f: Frame, array: Array, dtype: Value) -> DType:
    return as_dtype(f, dtype, promotion.widened(arrays.computed(array.dtype)))


@implements(np.sum, "sum")
def total(
    f: Frame, a: Value, axis: Value = NONE, dtype: Value = NONE, keepdims: Value = ZERO
) -> Value:
    if isinstance(a, Scalar):
        return a
    array = as_array(f, a)
    kind = _total_type(f, array, dtype)
    return _reduce(f, array, axis, keepdims, kind, _adder(f, kind))


@implements(np.prod, "prod")
def _prod(
    f: Frame, a: Value, axis: Value = NONE, dtype: Value = NONE, keepdims: Value = ZERO
) -> Value:
    array = as_array(f, a)
    kind = _total_type(f, array, dtype)
    return _reduce(
        f,
        array,
        axis,
        keepdims,
        kind,
        _fold(f, literal(1, kind), lambda x, y: infix(kind, x, "*", y)),
    )


def _divided(f: Frame, value: Value, number: Scalar) -> Value:
    return arrays.elementwise(
        f,
        lambda x, n: infix(x.dtype, x, "/", convert(n, promotion.real_of(x.dtype))),
        value,
        number,
    )


@implements(np.mean, "mean")
def _mean(f: Frame, a: Value, axis: Value = NONE, keepdims: Value = ZERO) -> Value:
    array = as_array(f, a)
    kind = Constant(promotion.inexact(arrays.computed(array.dtype)))
    return _divided(f, total(f, array, axis, kind, keepdims), _count(f, array, axis))


@implements(np.var, "var")
def _var(
    f: Frame, a: Value, axis: Value = NONE, ddof: Value = ZERO, keepdims: Value = ZERO
) -> Value:
    array = arrays.in_memory(f, as_array(f, a))
    mean = _mean(f, array, axis, literal(axis != NONE))
    gaps = expressions.binary(f, "-", array, joins.settle(f, mean))
    squares = arrays.elementwise(
        f, lambda x: operators.binary(f, "**", absolute(f, x), literal(2)), gaps
    )
    return _divided(
        f,
        total(f, squares, axis, Constant(float64), keepdims),
        _count(f, array, axis) - f.integer(ddof),
    )


@implements(np.std, "std")
def _std(
    f: Frame, a: Value, axis: Value = NONE, ddof: Value = ZERO, keepdims: Value = ZERO
) -> Value:
    return arrays.elementwise(
        f, lambda x: call(x.dtype, "std::sqrt", x), _var(f, a, axis, ddof, keepdims)
    )


def _require_elements(f: Frame, array: Array, axis: Value, what: str) -> None:
    size = _count(f, array, axis)
    if not f.is_nonnegative(size - 1):
        f.fail("ValueError", f"an empty array has no {what}", when=infix(boolean, size, "==", ZERO))


def _extreme(name: str, f: Frame, a: Value, axis: Value = NONE, keepdims: Value = ZERO) -> Value:
    if isinstance(a, Scalar):
        return a
    array = as_array(f, a)
    dtype, is_least = arrays.computed(array.dtype), "min" in name
    _require_elements(f, array, axis, "minimum" if is_least else "maximum")
    if dtype.kind in "iu":
        worst = literal(np.iinfo(dtype.dtype).max if is_least else np.iinfo(dtype.dtype).min, dtype)
    else:
        worst = literal(
            is_least if dtype == boolean else math.inf if is_least else -math.inf, dtype
        )
    return _reduce(
        f,
        array,
        axis,
        keepdims,
        dtype,
        _fold(f, worst, functools.partial(mathematics.extreme, name, f)),
    )


def _place_of_extreme(
    name: str, f: Frame, a: Value, axis: Value = NONE, keepdims: Value = ZERO
) -> Value:
    array = as_array(f, a)
    dtype = int32 if array.dtype == boolean else arrays.computed(array.dtype)
    _require_elements(f, array, axis, name)

    def loops(shape: Shape, element: Callable[[arrays.Indices], Scalar]) -> Scalar:
        best = f.fresh("best")
        f.emit(f"jitrun::{name}<{dtype.cxx}> {best};")
        with arrays.nest(f, shape) as at:
            value = f.cast(element(at), promotion.real_of(dtype))
            f.emit(f"{best}.update({value}, {arrays.ravel(at, shape)});")
        return f.freeze(count(f"{best}.index"))

    return _reduce(f, array, axis, keepdims, int64, loops)


def _quantify(symbol: str, f: Frame, a: Value, axis: Value = NONE, keepdims: Value = ZERO) -> Value:
    if isinstance(a, Scalar):
        return convert(a, boolean)
    flags = f.array(arrays.elementwise(f, lambda x: convert(x, boolean), as_array(f, a)))
    fold = _fold(f, literal(symbol == "&", int32), lambda x, y: infix(int32, x, symbol, y))
    return _reduce(f, flags, axis, keepdims, boolean, lambda *given: convert(fold(*given), boolean))


implements(np.min, np.amin, "min")(functools.partial(_extreme, "minimum"))
implements(np.max, np.amax, "max")(functools.partial(_extreme, "maximum"))
implements(np.nanmin)(functools.partial(_extreme, "fmin"))
implements(np.nanmax)(functools.partial(_extreme, "fmax"))
implements(np.argmin, "argmin")(functools.partial(_place_of_extreme, "argmin"))
implements(np.argmax, "argmax")(functools.partial(_place_of_extreme, "argmax"))
implements(np.any, any, "any")(functools.partial(_quantify, "|"))
implements(np.all, all, "all")(functools.partial(_quantify, "&"))


@implements(np.count_nonzero)
def _count_nonzero(f: Frame, a: Value, axis: Value = NONE) -> Value:
    return total(f, creation.astype(f, a, Constant(boolean)), axis)


@implements(np.trace, "trace")
def _trace(f: Frame, a: Value, offset: Value = ZERO) -> Value:
    return total(f, shapes.diagonal(f, a, offset))


@implements(np.matmul, np.dot, "dot")
def _dot(f: Frame, a: Value, b: Value, out: Value = NONE) -> Value:
    if isinstance(a, Scalar) or isinstance(b, Scalar):
        return expressions.binary(f, "*", a, b)
    left, right = f.array(a), f.array(b)
    if left.shape[2:] or right.shape[2:]:
        f.refuse("a matrix product takes arrays of one or two dimensions. Loop over the others")
    # An operand that is read again and again is computed once.
    left = arrays.in_memory(f, left) if right.shape[1:] else left
    right = arrays.in_memory(f, right) if left.shape[1:] else right
    arrays.require_equal(f, left.shape[-1], right.shape[0], "the arrays cannot be multiplied")
    dtype, rows = (
        promotion.unify(arrays.computed(left.dtype), arrays.computed(right.dtype)),
        len(left.shape) - 1,
    )

    def term(at: arrays.Indices) -> Scalar:
        x = arrays.element(f, left, [*at[:rows], at[-1]])
        y = arrays.element(f, right, [at[-1], *at[rows:-1]])
        return operators.elementwise(f, "*", convert(x, dtype), convert(y, dtype))

    terms = Lazy(dtype, left.shape[:-1] + right.shape[1:] + left.shape[-1:], term)
    product = _reduce(f, terms, literal(-1), ZERO, dtype, _adder(f, dtype))
    if out != NONE:
        arrays.assign(f, arrays.writable(f, out), product)
    return product if out == NONE else out


@implements(np.vdot)
def _vdot(f: Frame, a: Value, b: Value) -> Value:
    conjugates = arrays.elementwise(
        f, functools.partial(mathematics.conjugate, f), shapes.ravel(f, a)
    )
    return _dot(f, conjugates, shapes.ravel(f, b))
