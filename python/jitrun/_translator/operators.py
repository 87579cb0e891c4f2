"""Python's operators on numbers."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from jitrun._translator import promotion
from jitrun._translator.bounds import Polynomial
from jitrun._translator.frame import Frame
from jitrun._translator.promotion import is_integer, real_of
from jitrun._translator.scalars import (
    ZERO,
    Binds,
    Scalar,
    call,
    convert,
    expression,
    infix,
    literal,
)
from jitrun.types import DType, boolean, float64, int8, int64, uint64

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow, "&": operator.and_,
    "|": operator.or_, "^": operator.xor, "<<": operator.lshift, ">>": operator.rshift,
}  # fmt: skip
_BITWISE = ("&", "|", "^", "<<", ">>")


def binary(f: Frame, symbol: str, a: Scalar, b: Scalar) -> Scalar:
    """With the types that Numba gives to single numbers."""
    if symbol in RELATIONS:
        return compare(f, symbol, a, b)
    dtype = promotion.arithmetic(a.dtype, b.dtype)
    if symbol == "/":
        dtype = promotion.inexact(dtype)
    elif symbol in ("<<", ">>") and is_integer(dtype):
        dtype = promotion.widened(a.dtype)
    elif symbol in _BITWISE and a.dtype == b.dtype == boolean:
        dtype = boolean
    elif symbol == "**" and a.dtype.kind == "f" and is_integer(b.dtype):
        dtype = a.dtype
    if (
        symbol in ("/", "//", "%")
        and {**f.unit.options, **(f.function.options or {})}.get("error_model") == "python"
    ):
        b = f.freeze(b)
        if not b.constant:
            is_zero = infix(boolean, b, "==", literal(0, b.dtype))
            f.fail("ZeroDivisionError", "division by zero", when=is_zero)
    return _compute(f, symbol, dtype, a, b)


def elementwise(f: Frame, symbol: str, a: Scalar, b: Scalar) -> Scalar:
    """With the types of a ufunc, which does not widen integers."""
    if symbol in RELATIONS:
        return compare(f, symbol, a, b, promotion.ufunc)
    dtype = promotion.ufunc(a.dtype, b.dtype)
    if symbol == "/":
        dtype = promotion.ufunc_inexact(dtype)
    elif dtype == boolean and symbol == "-":
        f.refuse("booleans cannot be subtracted. Use ^")
    elif dtype == boolean and symbol not in ("+", "*", "&", "|", "^"):
        dtype = int8
    return convert(_compute(f, symbol, promotion.widened(dtype), a, b), dtype)


def _compute(f: Frame, symbol: str, dtype: DType, a: Scalar, b: Scalar) -> Scalar:
    if (symbol in _BITWISE and not is_integer(dtype)) or (
        symbol in ("//", "%") and dtype.kind == "c"
    ):
        f.refuse(f"there is no {symbol} for {a.dtype} and {b.dtype}")
    if symbol == "**":
        return _power(f, convert(a, dtype), b)
    if dtype.kind == "c" and symbol in "*/" and b.dtype.kind != "c":
        return infix(dtype, convert(a, dtype), symbol, convert(b, real_of(dtype)))
    a, b = convert(a, dtype), convert(b, dtype)
    if dtype == int64 and symbol == "*" and f.accumulator in re.findall(r"\w+", f"{a} {b}"):
        # A factorial or a hash is expected to wrap, which signed arithmetic need not do.
        product = infix(uint64, convert(a, uint64), "*", convert(b, uint64))
        return expression(int64, f"int64_t({product})")
    if dtype == int64 and symbol in ("+", "-", "*"):
        result: Scalar = ARITHMETIC[symbol](a, b)
        return result
    if folded := _fold(symbol, a, b):
        return folded
    if symbol in ("//", "%"):
        return _floored(f, symbol, a, b)
    result = infix(dtype, a.knowing(code=a.typed), symbol, b)
    if dtype == boolean:
        return expression(boolean, f"bool({result})")
    if symbol == "&" and any(each.constant is not None and each.constant >= 0 for each in (a, b)):
        return result.knowing(polynomial=Polynomial.unknown(natural=True))
    if symbol in ("&", "|", "^", ">>") and f.is_nonnegative(a) and f.is_nonnegative(b):
        return result.knowing(polynomial=Polynomial.unknown(natural=True))
    return result


def _fold(symbol: str, a: Scalar, b: Scalar) -> Scalar | None:
    if a.constant is None or b.constant is None or a.dtype.kind == "c":
        return None
    if (symbol in ("/", "//", "%") and b.constant == 0) or (
        symbol in ("<<", ">>") and not 0 <= b.constant < 64
    ):
        return None
    return literal(ARITHMETIC[symbol](a.constant, b.constant), a.dtype)


def _floored(f: Frame, symbol: str, a: Scalar, b: Scalar) -> Scalar:
    name = "floor_divide" if symbol == "//" else "floor_mod"
    result = call(a.dtype, f"jitrun::{name}", a, b)
    if a.dtype != int64:
        return result
    is_natural = f.is_nonnegative(b) and (symbol == "%" or f.is_nonnegative(a))
    if a.polynomial.is_small and f.is_nonnegative(a) and f.is_nonnegative(b - 1):
        result = infix(int64, a, symbol[0], b)
    is_small = is_natural and (b if symbol == "%" else a).polynomial.is_small
    return result.knowing(polynomial=Polynomial.unknown(is_natural, is_small))


def _power(f: Frame, base: Scalar, exponent: Scalar) -> Scalar:
    dtype, n = base.dtype, exponent.constant
    if not is_integer(exponent.dtype):
        return call(
            dtype,
            "std::pow",
            base,
            convert(
                exponent,
                promotion.ufunc(dtype, exponent.dtype)
                if exponent.dtype.kind == "c"
                else real_of(dtype),
            ),
        )
    if n is not None and base.constant is not None and is_integer(dtype) and n >= 0:
        return literal(pow(base.constant, n, 2**64), dtype)
    if n not in range(1, 9) or dtype == int64:  # A signed product would not wrap.
        result = call(dtype, "jitrun::power", base, convert(exponent, int64))
        is_natural = base.constant is not None and is_integer(dtype) and base.constant > 0
        return result.knowing(polynomial=Polynomial.unknown(is_natural))
    product = None
    while n:
        base = f.freeze(base)
        if n & 1:
            product = base if product is None else infix(dtype, product, "*", base)
        base, n = infix(dtype, base, "*", base), n >> 1
    assert product is not None
    return product


def compare(
    f: Frame,
    symbol: str,
    a: Scalar,
    b: Scalar,
    promote: Callable[[DType, DType], DType] = promotion.arithmetic,
) -> Scalar:
    dtype = promote(a.dtype, b.dtype)
    if dtype.kind == "c" and symbol not in ("==", "!="):
        f.refuse("complex numbers have no order")
    if uint64 in (a.dtype, b.dtype) and dtype == int64:
        other = b if a.dtype == uint64 else a
        dtype = uint64 if other.constant is not None and other.constant >= 0 else float64
    is_static = a.is_static and b.is_static
    a, b = convert(a, dtype), convert(b, dtype)
    if is_static:
        return static(RELATIONS[symbol](a.constant, b.constant))
    result = infix(boolean, a, symbol, b)
    if dtype != int64:
        return result
    gap = a.polynomial - b.polynomial if ">" in symbol else b.polynomial - a.polynomial
    if symbol in ("==", "!="):
        unequal = [
            each - 1 for each in (gap, gap * -1) if f.is_nonnegative(ZERO.knowing(polynomial=each))
        ]
        result = result.knowing(if_true=(gap, gap * -1), if_false=tuple(unequal))
        return (
            result
            if symbol == "=="
            else result.knowing(if_true=result.if_false, if_false=result.if_true)
        )
    strict = int("=" not in symbol)
    return result.knowing(if_true=(gap - strict,), if_false=(gap * -1 - (1 - strict),))


def static(value: Any) -> Scalar:
    return literal(value).knowing(is_static=True)


def negation(test: Scalar) -> Scalar:
    if test.constant is not None:
        return literal(not test.constant).knowing(is_static=test.is_static)
    result = expression(boolean, f"!{test.within(Binds.UNARY)}", Binds.UNARY)
    return result.knowing(if_true=test.if_false, if_false=test.if_true)


def unary(f: Frame, symbol: str, a: Scalar) -> Scalar:
    if symbol == "~" and a.dtype == boolean:
        return negation(a)
    if symbol == "~" and not is_integer(a.dtype):
        f.refuse(f"there is no ~ for {a.dtype}")
    # Numba negates a narrow integer in its own width, and widens the result.
    dtype, own = promotion.widened(a.dtype), int64 if a.dtype == boolean else a.dtype
    if symbol == "+":
        return convert(a, dtype)
    a = convert(a, own)
    if a.constant is not None:
        return convert(literal(-a.constant if symbol == "-" else ~a.constant, own), dtype)
    result = expression(dtype, symbol + convert(a, dtype).within(Binds.PRIMARY), Binds.UNARY)
    if own == int64:
        return result.knowing(polynomial=a.polynomial * -1 - int(symbol == "~"))
    return convert(convert(result, own), dtype)


def extreme(f: Frame, name: str, a: Scalar, b: Scalar) -> Scalar:
    """Python's "min" or "max", which gives `a` unless `b` beats it."""
    dtype = promotion.unify(a.dtype, b.dtype)
    if dtype.kind == "c":
        f.refuse("complex numbers have no order")
    a, b = convert(a, dtype), convert(b, dtype)
    if a.constant is not None and b.constant is not None:
        return literal((max if name == "max" else min)(a.constant, b.constant), dtype)
    result = call(dtype, f"std::{name}", a, b)
    if dtype != int64:
        return result
    is_natural = (any if name == "max" else all)(map(f.is_nonnegative, (a, b)))
    own = Polynomial.unknown(is_natural, a.polynomial.is_small and b.polynomial.is_small)
    f.facts += [(own - each.polynomial) * (1 if name == "max" else -1) for each in (a, b)]
    return result.knowing(polynomial=own)
