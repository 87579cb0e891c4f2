"""`math`, `cmath`, and NumPy's ufuncs."""

from __future__ import annotations

import cmath
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from jitrun._translator import arrays, indexing, operators, promotion
from jitrun._translator.frame import Frame
from jitrun._translator.library.builtins import absolute
from jitrun._translator.library.registry import as_array, implements
from jitrun._translator.promotion import is_integer, real_of
from jitrun._translator.scalars import (
    ZERO,
    Scalar,
    call,
    conditional,
    convert,
    expression,
    infix,
    literal,
)
from jitrun._translator.values import NONE, Tuple, Value
from jitrun.types import DType, boolean, complex128, float64, int8, int32, int64

Operation = Callable[..., Scalar]  # It takes the Frame, and numbers.

_REAL = "cbrt erf erfc exp2 expm1 fabs lgamma log1p log2 atan2 copysign fmod hypot nextafter"
_COMPLEX_TOO = "acos acosh asin asinh atan atanh cos cosh exp log log10 pow sin sinh sqrt tan tanh"


def ufunc(*things: Any) -> Callable[[Operation], Operation]:
    """Registers an operation on numbers as a ufunc, which takes arrays and an `out`."""

    def register(operation: Operation) -> Operation:
        def implementation(f: Frame, *operands: Value, out: Value = NONE) -> Value:
            if len(operands) == getattr(things[0], "nin", len(operands)) + 1:
                operands, out = operands[:-1], operands[-1]
            if len(operands) != getattr(things[0], "nin", len(operands)):
                f.refuse(f"{things[0].__name__} takes {things[0].nin} operands")
            given = [as_array(f, each) if isinstance(each, Tuple) else each for each in operands]
            result = arrays.elementwise(f, functools.partial(operation, f), *given)
            if out == NONE:
                return result
            arrays.assign(f, arrays.writable(f, out), result)
            return out

        implements(*things)(implementation)
        return operation

    return register


def _on_numbers(*things: Any) -> Callable[[Operation], Operation]:
    def register(operation: Operation) -> Operation:
        implements(*things)(lambda f, *numbers: operation(f, *map(f.scalar, numbers)))
        return operation

    return register


def _call_in(f: Frame, dtype: DType, name: str, *numbers: Scalar) -> Scalar:
    if dtype.kind == "c" and name not in _COMPLEX_TOO.split():
        f.refuse(f"there is no {name} of a complex number")
    return call(dtype, f"std::{name}", *(f.cast(each, dtype) for each in numbers))


def _common(rule: Callable[[DType, DType], DType], *numbers: Scalar) -> DType:
    return functools.reduce(rule, (each.dtype for each in numbers))


def _math(name: str, f: Frame, *numbers: Scalar) -> Scalar:
    return _call_in(
        f, real_of(promotion.inexact(_common(promotion.arithmetic, *numbers))), name, *numbers
    )


def _cmath(name: str, f: Frame, z: Scalar) -> Scalar:
    return _call_in(f, promotion.complex_of(promotion.inexact(z.dtype)), name, z)


def _numpy(name: str, f: Frame, *numbers: Scalar) -> Scalar:
    return _call_in(f, promotion.ufunc_inexact(_common(promotion.ufunc, *numbers)), name, *numbers)


for _name in (_REAL + " " + _COMPLEX_TOO).split():
    for _module, _operation in ((math, _math), (cmath, _cmath)):
        if hasattr(_module, _name):
            _on_numbers(getattr(_module, _name))(functools.partial(_operation, _name))
    _spelling = "arc" + _name[1:] if _name[0] == "a" else _name
    if hasattr(np, _spelling) and _name != "pow":
        ufunc(getattr(np, _spelling))(functools.partial(_numpy, _name))
_on_numbers(math.gamma)(functools.partial(_math, "tgamma"))
ufunc(np.rint)(functools.partial(_numpy, "rint"))


def _operator(symbol: str, f: Frame, a: Scalar, b: Scalar | None = None) -> Scalar:
    if b is None:
        return convert(operators.unary(f, symbol, a), a.dtype)
    return operators.elementwise(f, symbol, a, b)


def _logical(symbol: str, f: Frame, a: Scalar, b: Scalar) -> Scalar:
    return infix(boolean, convert(a, boolean), symbol, convert(b, boolean))


for _name, _symbol in {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "floor_divide": "//",
    "remainder": "%", "power": "**", "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^",
    "left_shift": "<<", "right_shift": ">>", "less": "<", "less_equal": "<=", "greater": ">",
    "greater_equal": ">=", "equal": "==", "not_equal": "!=", "negative": "-", "positive": "+",
    "invert": "~",
}.items():  # fmt: skip
    ufunc(getattr(np, _name))(functools.partial(_operator, _symbol))
for _name, _symbol in {"logical_and": "&&", "logical_or": "||", "logical_xor": "!="}.items():
    ufunc(getattr(np, _name))(functools.partial(_logical, _symbol))
ufunc(np.logical_not)(lambda f, x: operators.negation(convert(x, boolean)))
ufunc(np.absolute)(absolute)
ufunc(np.float_power)(
    lambda f, a, b: _call_in(
        f, promotion.unify(float64, _common(promotion.unify, a, b)), "pow", a, b
    )
)


@_on_numbers(math.log)
def _log(f: Frame, x: Scalar, base: Scalar | None = None) -> Scalar:
    return (
        _math("log", f, x) if base is None else operators.binary(f, "/", _log(f, x), _log(f, base))
    )


def _to_integer(name: str, f: Frame, x: Scalar) -> Scalar:
    return (
        convert(x, promotion.widened(x.dtype))
        if is_integer(x.dtype)
        else convert(_math(name, f, x), int64)
    )


def _to_whole(name: str, f: Frame, x: Scalar) -> Scalar:
    return x if is_integer(x.dtype) else _numpy(name, f, x)


def _classify(name: str, f: Frame, x: Scalar) -> Scalar:
    if is_integer(x.dtype):
        return (
            literal(name == "isfinite")
            if name != "signbit"
            else operators.compare(f, "<", x, literal(0))
        )
    if x.dtype.kind == "f":
        return call(boolean, f"std::{name}", x)
    x = f.freeze(x)
    real, imag = (
        call(boolean, f"std::{name}", expression(real_of(x.dtype), f"{x}.{part}()"))
        for part in ("real", "imag")
    )
    return infix(boolean, real, "&&" if name == "isfinite" else "||", imag)


def _scaled(factor: float, inexact: Callable[[DType], DType], f: Frame, x: Scalar) -> Scalar:
    dtype = inexact(x.dtype)
    return infix(dtype, convert(x, dtype), "*", literal(factor, dtype))


for _name in ("floor", "ceil", "trunc"):
    _on_numbers(getattr(math, _name))(functools.partial(_to_integer, _name))
    ufunc(getattr(np, _name))(functools.partial(_to_whole, _name))
ufunc(np.fix)(functools.partial(_to_whole, "trunc"))
for _name in ("isnan", "isinf", "isfinite"):
    ufunc(getattr(np, _name), getattr(math, _name), getattr(cmath, _name))(
        functools.partial(_classify, _name)
    )
ufunc(np.signbit)(functools.partial(_classify, "signbit"))
for _factor, _function, _ufuncs in (
    (180 / math.pi, math.degrees, (np.degrees, np.rad2deg)),
    (math.pi / 180, math.radians, (np.radians, np.deg2rad)),
):
    _on_numbers(_function)(functools.partial(_scaled, _factor, promotion.inexact))
    ufunc(*_ufuncs)(functools.partial(_scaled, _factor, promotion.ufunc_inexact))


def extreme(name: str, f: Frame, a: Scalar, b: Scalar) -> Scalar:
    """ "minimum" and "maximum" keep a NaN, and "fmin" and "fmax" pass over it."""
    dtype = promotion.ufunc(a.dtype, b.dtype)
    a, b = convert(a, dtype), convert(b, dtype)
    if dtype.kind != "f":
        return operators.extreme(f, "min" if "min" in name else "max", a, b)
    return call(dtype, f"std::{name}" if name[0] == "f" else f"jitrun::{name}", a, b)


for _name in ("minimum", "maximum", "fmin", "fmax"):
    ufunc(getattr(np, _name))(functools.partial(extreme, _name))


@ufunc(np.fmod)
def _fmod(f: Frame, a: Scalar, b: Scalar) -> Scalar:
    dtype = promotion.ufunc(a.dtype, b.dtype)
    return (
        convert(infix(int64, f.integer(a), "%", f.integer(b)), dtype)
        if is_integer(dtype)
        else _numpy("fmod", f, a, b)
    )


@ufunc(np.square)
def _square(f: Frame, x: Scalar) -> Scalar:
    x = f.freeze(convert(x, int8) if x.dtype == boolean else x)
    return operators.elementwise(f, "*", x, x)


@ufunc(np.reciprocal)
def _reciprocal(f: Frame, x: Scalar) -> Scalar:
    return convert(operators.elementwise(f, "/", literal(1, x.dtype), x), x.dtype)


@ufunc(np.sign)
def _sign(f: Frame, x: Scalar) -> Scalar:
    x = f.freeze(convert(x, int8) if x.dtype == boolean else x)
    zero, one, minus_one = (literal(each, x.dtype) for each in (0, 1, -1))
    rest = conditional(
        operators.compare(f, "<", x, zero),
        minus_one,
        conditional(infix(boolean, x, "==", zero), zero, x),
    )
    return conditional(operators.compare(f, ">", x, zero), one, rest)


@ufunc(np.conjugate, "conj", "conjugate")
def conjugate(f: Frame, z: Scalar) -> Scalar:
    return call(z.dtype, "std::conj", z) if z.dtype.kind == "c" else z


@ufunc(np.angle, cmath.phase)
def _angle(f: Frame, z: Scalar) -> Scalar:
    z = convert(z, promotion.complex_of(promotion.inexact(z.dtype)))
    return call(real_of(z.dtype), "std::arg", z)


@_on_numbers(cmath.rect)
def _rect(f: Frame, r: Scalar, phi: Scalar) -> Scalar:
    return call(complex128, "std::polar", f.cast(r, float64), f.cast(phi, float64))


@ufunc(np.gcd, math.gcd)
def _gcd(f: Frame, a: Scalar, b: Scalar) -> Scalar:
    return convert(
        call(int64, "jitrun::gcd", f.integer(a), f.integer(b)), promotion.ufunc(a.dtype, b.dtype)
    )


@ufunc(np.ldexp, math.ldexp)
def _ldexp(f: Frame, x: Scalar, exponent: Scalar) -> Scalar:
    dtype = promotion.inexact(x.dtype)
    return call(dtype, "std::ldexp", f.cast(x, dtype), convert(f.integer(exponent), int32))


def _split(name: str, part: DType | None, f: Frame, x: Value) -> Value:
    number = f.cast(x, promotion.inexact(f.scalar(x).dtype))
    second = f.variable(literal(0, part or number.dtype), "t")
    first = f.freeze(expression(number.dtype, f"std::{name}({number}, &{second})"))
    return Tuple((first, second))


implements(math.frexp, np.frexp)(functools.partial(_split, "frexp", int32))
implements(math.modf, np.modf)(functools.partial(_split, "modf", None))


@implements(np.round, np.around, "round")
def _round(f: Frame, a: Value, decimals: Value = ZERO, out: Value = NONE) -> Value:
    def rounded(x: Scalar, digits: Scalar) -> Scalar:
        if is_integer(x.dtype) and f.is_nonnegative(digits):
            return x
        if digits.constant == 0:
            return _call_in(f, x.dtype, "rint", x)
        return convert(call(float64, "jitrun::round_to", f.cast(x, float64), digits), x.dtype)

    result = arrays.elementwise(f, rounded, a, f.integer(decimals))
    if out != NONE:
        arrays.assign(f, arrays.writable(f, out), result)
    return result if out == NONE else out


@implements(np.clip, "clip")
def _clip(f: Frame, a: Value, a_min: Value = NONE, a_max: Value = NONE) -> Value:
    clipped = a
    for name, bound in (("maximum", a_min), ("minimum", a_max)):
        if bound != NONE:
            clipped = arrays.elementwise(f, functools.partial(extreme, name, f), clipped, bound)
    if isinstance(a, Scalar):
        return clipped
    dtype = f.array(a).dtype  # Numba keeps an array's type, whatever the bounds'.
    return arrays.elementwise(f, lambda x: f.cast(x, dtype), clipped)


@implements(np.where)
def _where(f: Frame, condition: Value, x: Value = NONE, y: Value = NONE) -> Value:
    if x == NONE:
        return Tuple(tuple(indexing.nonzero(f, f.array(condition))))

    def pick(test: Scalar, a: Scalar, b: Scalar) -> Scalar:
        dtype = promotion.unify(a.dtype, b.dtype)
        return conditional(convert(test, boolean), convert(a, dtype), convert(b, dtype))

    return arrays.elementwise(f, pick, condition, x, y)
