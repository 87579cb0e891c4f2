"""New arrays."""

from __future__ import annotations

import functools

import numpy as np

from jitrun._translator import arrays, indexing, operators, promotion
from jitrun._translator.frame import Frame
from jitrun._translator.library.registry import as_array, as_dtype, as_shape, implements
from jitrun._translator.scalars import (
    ONE,
    ZERO,
    Scalar,
    call,
    conditional,
    convert,
    expression,
    infix,
    literal,
)
from jitrun._translator.values import NONE, Array, Lazy, Shape, Tuple, Value, View
from jitrun.types import DType, boolean, float64, int64


def _new(f: Frame, shape: Shape, dtype: DType, fill: Value | None) -> View:
    made = arrays.allocate(f, dtype, shape)
    if fill is not None:
        with arrays.nest(f, made.shape) as at:
            zeros = expression(dtype, f"{dtype.cxx}{{}}")
            arrays.set_element(
                f, made, at, zeros if dtype.kind == "V" else arrays.stretched(f, fill, at)
            )
    return made


def _shaped(fill: Value | None, f: Frame, shape: Value, dtype: Value = NONE) -> Value:
    return _new(f, as_shape(f, shape), as_dtype(f, dtype), fill)


def _like(fill: Value | None, f: Frame, a: Value, dtype: Value = NONE) -> Value:
    array = f.array(a)
    return _new(f, array.shape, as_dtype(f, dtype, array.dtype), fill)


for _fill, _name in ((None, "empty"), (ZERO, "zeros"), (ONE, "ones")):
    implements(getattr(np, _name))(functools.partial(_shaped, _fill))
    implements(getattr(np, f"{_name}_like"))(functools.partial(_like, _fill))


@implements(np.full)
def _full(f: Frame, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    fill = f.freeze(f.scalar(fill_value))
    return _new(f, as_shape(f, shape), as_dtype(f, dtype, fill.dtype), fill)


@implements(np.full_like)
def _full_like(f: Frame, a: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    return _like(f.freeze(f.scalar(fill_value)), f, a, dtype)


@implements("astype")
def astype(f: Frame, a: Value, dtype: Value) -> Value:
    wanted = as_dtype(f, dtype)
    return arrays.elementwise(f, lambda x: f.cast(x, wanted), a)


@implements(np.copy, "copy")
def _copy(f: Frame, a: Value) -> Value:
    return a if isinstance(a, Scalar) else arrays.copy(f, f.array(a))


@implements(np.array)
def _array(f: Frame, object: Value, dtype: Value = NONE) -> Value:
    if isinstance(object, Tuple):
        return indexing.from_sequence(f, object, None if dtype == NONE else as_dtype(f, dtype))
    given = object if isinstance(object, Scalar) else as_array(f, object)
    return _copy(f, given if dtype == NONE else astype(f, given, dtype))


@implements(np.asarray, np.asanyarray, np.asfortranarray)
def _asarray(f: Frame, a: Value, dtype: Value = NONE) -> Value:
    is_ready = isinstance(a, View | Lazy) and as_dtype(f, dtype, a.dtype) == a.dtype
    return a if is_ready else _array(f, a, dtype)


@implements(np.ascontiguousarray)
def _ascontiguousarray(f: Frame, a: Value) -> Value:
    return a if isinstance(a, View) and arrays.is_contiguous(a) else _array(f, a)


@implements(np.arange)
def _arange(
    f: Frame, start: Value, stop: Value = NONE, step: Value = ONE, dtype: Value = NONE
) -> Value:
    bounds = [
        f.scalar(each) for each in ((ZERO, start, step) if stop == NONE else (start, stop, step))
    ]
    kind = float64 if any(each.dtype.kind == "f" for each in bounds) else int64
    first, end, stride = (f.freeze(f.cast(each, kind)) for each in bounds)
    if not stride.constant:
        f.fail("ValueError", "the step of arange is 0", when=infix(boolean, stride, "==", ZERO))
    if kind == float64:
        length = convert(
            call(kind, "std::ceil", infix(kind, infix(kind, end, "-", first), "/", stride)), int64
        )
    else:
        length = (
            end - first
            if stride.constant == 1
            else call(int64, "jitrun::range_size", first, end, stride)
        )

    def element(at: arrays.Indices) -> Scalar:
        value = operators.binary(f, "+", first, operators.binary(f, "*", at[0], stride))
        return convert(value, as_dtype(f, dtype, kind))

    return arrays.lazy(f, (indexing.at_least_zero(f, length),), element)


@implements(np.linspace)
def _linspace(
    f: Frame, start: Value, stop: Value, num: Value = literal(50), endpoint: Value = literal(True)
) -> Value:
    kind = promotion.unify(float64, promotion.unify(f.scalar(start).dtype, f.scalar(stop).dtype))
    first, last, length = (
        f.freeze(f.cast(start, kind)),
        f.freeze(f.cast(stop, kind)),
        f.freeze(f.integer(num)),
    )
    has_end = f.known(endpoint, "endpoint")
    gaps = operators.extreme(f, "max", length - has_end, ONE)
    step = f.freeze(infix(kind, infix(kind, last, "-", first), "/", convert(gaps, float64)))
    gaps = f.freeze(gaps)

    def element(at: arrays.Indices) -> Scalar:
        value = operators.binary(f, "+", first, operators.binary(f, "*", at[0], step))
        return conditional(infix(boolean, at[0], "==", gaps), last, value)

    return arrays.lazy(f, (indexing.at_least_zero(f, length),), element)


@implements(np.eye)
def _eye(f: Frame, N: Value, M: Value = NONE, k: Value = ZERO, dtype: Value = NONE) -> Array:  # noqa: N803
    shape, offset = as_shape(f, Tuple((N, N if M == NONE else M))), f.freeze(f.integer(k))
    return arrays.lazy(
        f,
        shape,
        lambda at: convert(infix(boolean, at[0] + offset, "==", at[1]), as_dtype(f, dtype)),
    )


@implements(np.identity)
def _identity(f: Frame, n: Value, dtype: Value = NONE) -> Value:
    return _eye(f, n, dtype=dtype)


def _triangle(relation: str, f: Frame, m: Value, k: Value = ZERO) -> Value:
    array, offset = f.array(m), f.freeze(f.integer(k))
    if len(array.shape) < 2:
        f.refuse("a triangle needs two dimensions")

    def element(at: arrays.Indices) -> Scalar:
        value = arrays.element(f, array, at)
        return conditional(
            infix(boolean, at[-1], relation, at[-2] + offset), value, literal(0, value.dtype)
        )

    return arrays.lazy(f, array.shape, element)


implements(np.triu)(functools.partial(_triangle, ">="))
implements(np.tril)(functools.partial(_triangle, "<="))


@implements("fill")
def _fill_in(f: Frame, a: Value, value: Value) -> Value:
    arrays.assign(f, arrays.writable(f, a), f.scalar(value))
    return NONE


@implements(np.copyto)
def _copyto(f: Frame, dst: Value, src: Value) -> Value:
    arrays.assign(f, arrays.writable(f, dst), src)
    return NONE
