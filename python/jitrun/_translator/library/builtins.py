"""Python's built-in functions, and `operator`."""

from __future__ import annotations

import dataclasses
import functools
import operator
from typing import Any

import numpy as np

from jitrun import _markers
from jitrun._translator import arrays, calls, expressions, joins, operators, promotion
from jitrun._translator.bounds import Polynomial
from jitrun._translator.emitter import quoted
from jitrun._translator.frame import Frame
from jitrun._translator.library.registry import (
    as_array,
    as_dtype,
    as_shape,
    implements,
    property_named,
)
from jitrun._translator.operators import static
from jitrun._translator.scalars import (
    ONE,
    ZERO,
    Binds,
    Scalar,
    call,
    convert,
    expression,
    infix,
    literal,
)
from jitrun._translator.values import (
    NONE,
    Constant,
    Iterable,
    Lazy,
    Range,
    Text,
    Tuple,
    Value,
    View,
    describe,
)
from jitrun.types import (
    boolean,
    complex64,
    complex128,
    float32,
    float64,
    int8,
    int32,
    int64,
    uint64,
)


def _range(
    is_parallel: bool, f: Frame, first: Value, stop: Value = NONE, step: Value = NONE
) -> Value:
    given = [f.scalar(each) for each in (first, stop, step) if each != NONE]
    bounds = [f.freeze(f.integer(each), "n") for each in given]
    start, end, stride = ([ZERO] * (stop == NONE) + bounds + [ONE])[:3]
    if not stride.constant:
        f.fail(
            "ValueError", "range() arg 3 must not be zero", when=infix(boolean, stride, "==", ZERO)
        )
    kinds = {each.dtype.kind for each in given}
    is_narrow = all(promotion.is_safe(each.dtype, int32) for each in given)
    dtype = int64 if is_parallel else uint64 if kinds == {"u"} else int32 if is_narrow else int64
    return Range(dtype, start, end, stride, is_parallel)


implements(range)(functools.partial(_range, False))
implements(_markers.prange)(functools.partial(_range, True))
implements(_markers.literal_unroll, _markers.literally)(lambda f, value: value)


@implements(len)
def _len(f: Frame, sequence: Value) -> Value:
    if isinstance(sequence, Tuple):
        return static(len(sequence.items))
    return (
        sequence.shape[0]
        if isinstance(sequence, Lazy)
        else expressions.iterable(f, sequence).length
    )


@implements(enumerate)
def _enumerate(f: Frame, iterable: Value, start: Value = ZERO) -> Value:
    items, first = expressions.iterable(f, iterable), f.freeze(f.integer(start))
    return Iterable(items.length, lambda k: Tuple((k + first, items.item(k))))


@implements(zip)
def _zip(f: Frame, *iterables: Value) -> Value:
    each = [expressions.iterable(f, value) for value in iterables]
    length = functools.reduce(
        functools.partial(operators.extreme, f, "min"), (one.length for one in each)
    )
    return Iterable(f.freeze(length, "n"), lambda k: Tuple(tuple(one.item(k) for one in each)))


@implements(reversed)
def _reversed(f: Frame, sequence: Value) -> Value:
    if isinstance(sequence, Range) and sequence.step.constant == 1:
        return Range(
            sequence.dtype, f.freeze(sequence.stop - 1), f.freeze(sequence.start - 1), literal(-1)
        )
    items = expressions.iterable(f, sequence)
    return Iterable(items.length, lambda k: items.item(items.length - 1 - k))


@implements(np.ndindex)
def _ndindex(f: Frame, *shape: Value) -> Iterable:
    extents = as_shape(f, shape[0] if len(shape) == 1 else Tuple(shape))
    return Iterable(
        f.freeze(arrays.size_of(extents), "n"),
        lambda k: Tuple(tuple(arrays.unravel(f, k, extents))),
    )


@implements(np.ndenumerate)
def _ndenumerate(f: Frame, arr: Value) -> Value:
    array = arrays.in_memory(f, f.array(arr))
    indices = _ndindex(f, Tuple(array.shape))

    def item(k: Scalar) -> Value:
        index = joins.settle(f, indices.item(k))
        return Tuple((index, expressions.subscript(f, array, index)))

    return Iterable(indices.length, item)


@implements(slice)
def _slice(f: Frame, first: Value, *rest: Value) -> Value:
    return expressions.as_slice(f, *([first, *rest] if rest else [NONE, first]))


@implements(tuple)
def _tuple(f: Frame, items: Value) -> Value:
    return Tuple(tuple(expressions.unpack(f, items)))


@implements(isinstance)
def _isinstance(f: Frame, value: Value, kinds: Value) -> Value:
    classes = [
        each.value
        for each in (kinds.items if isinstance(kinds, Tuple) else [kinds])
        if isinstance(each, Constant)
    ]
    own: list[Any] = (
        [np.ndarray]
        if isinstance(value, View | Lazy)
        else [value.kind]
        if isinstance(value, Tuple)
        else []
    )
    if isinstance(value, Scalar):
        own = [value.dtype.dtype.type, type(value.dtype.dtype.type(0).item())]
    return static(
        any(issubclass(mine, each) for mine in own for each in classes if isinstance(each, type))
        or getattr(value, "dtype", 0) in classes
    )


@implements(bool)
def _bool(f: Frame, x: Value) -> Value:
    return expressions.truth(f, x)


@implements(int)
def _int(f: Frame, x: Value) -> Value:
    number = f.scalar(x)
    return number if number.dtype.kind in "iu" else f.cast(number, int64)


@implements(float)
def _float(f: Frame, x: Value) -> Value:
    if isinstance(x, Constant) and isinstance(x.value, str):
        return literal(float(x.value))
    return x if f.scalar(x).dtype == float32 else f.cast(x, float64)


@implements(complex)
def _complex(f: Frame, real: Value, imag: Value = NONE) -> Value:
    parts = [f.scalar(each) for each in (real, imag) if each != NONE]
    dtype = complex64 if all(each.dtype in (float32, complex64) for each in parts) else complex128
    if imag == NONE:
        return convert(parts[0], dtype)
    return call(dtype, dtype.cxx, *(f.cast(each, promotion.real_of(dtype)) for each in parts))


def absolute(f: Frame, x: Scalar) -> Scalar:
    if x.dtype.kind in "bu":
        return x
    if x.dtype.kind != "i":
        return call(promotion.real_of(x.dtype), "std::abs", x)
    wide = call(int64, "std::abs", convert(x, int64))
    return (
        wide.knowing(polynomial=Polynomial.unknown(natural=True))
        if x.dtype == int64
        else convert(wide, x.dtype)
    )


@implements(abs, operator.abs)
def _abs(f: Frame, x: Value) -> Value:
    if isinstance(x, Scalar) and x.dtype == boolean:
        return convert(x, int8)
    return arrays.elementwise(f, functools.partial(absolute, f), x)


def _extreme(name: str, f: Frame, *values: Value) -> Value:
    if len(values) == 1 and not isinstance(values[0], Tuple):
        return calls.call(
            f, Constant(np.min if name == "min" else np.max), [as_array(f, values[0])], {}
        )
    numbers = map(f.scalar, values if values[1:] else expressions.unpack(f, values[0]))
    return functools.reduce(functools.partial(operators.extreme, f, name), numbers)


implements(min)(functools.partial(_extreme, "min"))
implements(max)(functools.partial(_extreme, "max"))


@implements(round)
def _round(f: Frame, number: Value, ndigits: Value = NONE) -> Value:
    x = f.scalar(number)
    if ndigits != NONE:
        return convert(
            call(float64, "jitrun::round_to", f.cast(x, float64), f.integer(ndigits)),
            promotion.inexact(x.dtype),
        )
    return f.cast(x if promotion.is_integer(x.dtype) else call(x.dtype, "std::rint", x), int64)


@implements(divmod, np.divmod)
def _divmod(f: Frame, a: Value, b: Value) -> Value:
    a, b = joins.settle(f, a), joins.settle(f, b)
    return Tuple((expressions.binary(f, "//", a, b), expressions.binary(f, "%", a, b)))


@implements(sum)
def _sum(f: Frame, iterable: Value, start: Value = ZERO) -> Value:
    if isinstance(iterable, Tuple):
        return functools.reduce(
            functools.partial(expressions.binary, f, "+"), iterable.items, start
        )
    array = as_array(f, iterable)
    dtype = promotion.arithmetic(f.scalar(start).dtype, array.dtype)
    total = calls.call(f, Constant(np.sum), [array, ZERO, Constant(dtype)], {})
    return expressions.binary(f, "+", start, total)


def _operator(symbol: str, f: Frame, a: Value, b: Value) -> Value:
    return expressions.binary(f, symbol, a, b)


for _symbol, _function in (operators.ARITHMETIC | operators.RELATIONS).items():
    implements(_function)(functools.partial(_operator, _symbol))
implements(pow)(functools.partial(_operator, "**"))
implements(operator.neg)(lambda f, a: expressions.unary(f, "-", a))


def _part(name: str, f: Frame, val: Value) -> Value:
    def of_number(x: Scalar) -> Scalar:
        if x.dtype.kind == "c":
            return expression(promotion.real_of(x.dtype), f"{x.within(Binds.PRIMARY)}.{name}()")
        return x if name == "real" else literal(0, x.dtype)

    if isinstance(val, View) and val.dtype.kind == "c":
        real = promotion.real_of(val.dtype)
        return dataclasses.replace(val, dtype=real, member=f"{val.member}.{name}()")
    return (
        val if isinstance(val, View) and name == "real" else arrays.elementwise(f, of_number, val)
    )


for _name in ("real", "imag"):
    implements(getattr(np, _name))(property_named(_name)(functools.partial(_part, _name)))


@implements(_markers.get_num_threads)
def _get_num_threads(f: Frame) -> Value:
    return literal(f.unit.options.get("threads") or _markers.get_num_threads())


def _constant_function(function: Any, f: Frame, dtype: Value) -> Value:
    return Constant(function(as_dtype(f, dtype).dtype))


for _class in (np.finfo, np.iinfo, np.dtype):
    implements(_class)(functools.partial(_constant_function, _class))


def _format(f: Frame, value: Value, arguments: list[str]) -> str:
    """A format for printf, whose `%R` is Python's repr wherever the host does the printing."""
    real = "%f" if f.unit.target == "cuda" else "%R"
    f.unit.cpu_only = "prints"
    match value:
        case Constant(thing):
            return str(thing).replace("%", "%%")
        case Tuple(items, kind):
            parts = [_format(f, item, arguments) for item in items]
            return (
                "".join(parts) if kind is Text else f"({', '.join(parts)}{',' * (len(parts) == 1)})"
            )
        case Scalar(dtype) if dtype.kind == "b":
            arguments.append(f'{value.within(Binds.RELATION)} ? "True" : "False"')
            return "%s"
        case Scalar(dtype) if dtype.kind == "c":
            arguments += [
                f"double({value.within(Binds.PRIMARY)}.{part}())" for part in ("real", "imag")
            ]
            return "(%.16g%+.16gj)"
        case Scalar(dtype):
            arguments.append(
                convert(value, float64 if dtype.kind == "f" else promotion.widened(dtype)).typed
            )
            return {"f": real, "i": "%ld", "u": "%lu"}[dtype.kind]
    f.refuse(f"{describe(value)} cannot be printed. Print its elements in a loop")


@implements(print)
def _print(
    f: Frame,
    *values: Value,
    sep: Value = Constant(" "),
    end: Value = Constant("\n"),
    flush: Value = NONE,
) -> Value:
    arguments: list[str] = []
    text = _format(f, sep, []).join(_format(f, each, arguments) for each in values) + _format(
        f, end, []
    )
    f.emit(f"::printf({', '.join([quoted(text), *arguments])});")
    return NONE
