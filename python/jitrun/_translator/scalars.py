"""A number, as a type and the C++ expression that gives it."""

from __future__ import annotations

import dataclasses
import enum
import math
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from jitrun._translator.bounds import Polynomial
from jitrun._translator.promotion import is_integer, real_of, unify
from jitrun.types import (
    DType,
    boolean,
    complex128,
    float32,
    float64,
    from_dtype,
    int32,
    int64,
    uint64,
)


class Binds(enum.IntEnum):
    """How tightly an expression binds. Within LOOSE there are always parentheses."""

    LOOSE = 0
    RELATION = 1
    SUM = 2
    PRODUCT = 3
    UNARY = 4
    PRIMARY = 5


_BINDS = dict.fromkeys("+-", Binds.SUM) | dict.fromkeys("*/%", Binds.PRODUCT)
_BINDS |= dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], Binds.RELATION)
_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_OFFSET = re.compile(r"([\w.]+(?:\(\d\))?) ([-+]) (\d{1,9})")

Facts = tuple[Polynomial, ...]


@dataclasses.dataclass(frozen=True)
class Scalar:
    dtype: DType
    code: str  # It has no side effects.
    binds: Binds = Binds.PRIMARY
    constant: Any = None
    is_stable: bool = False  # The code is cheap, and keeps its value whatever runs next.
    is_static: bool = False  # Numba knows it too, and so drops the branches that it rules out.
    at_most_one: bool = False  # It is 0 or 1, so as an extent it broadcasts.
    polynomial: Polynomial = dataclasses.field(default_factory=Polynomial.unknown)
    if_true: Facts = ()
    if_false: Facts = ()
    wide: Scalar | None = None  # An int64 variable that has the same value.

    def __str__(self) -> str:
        return self.code

    def within(self, binds: int) -> str:
        return self.code if self.binds >= binds else f"({self.code})"

    @property
    def typed(self) -> str:
        """For where C++ would take a small literal as an int."""
        return (
            self.code + "L"
            if self.dtype == int64 and self.code.lstrip("-").isdigit()
            else self.code
        )

    def named(self, name: str, is_stable: bool = True) -> Scalar:
        return dataclasses.replace(
            self, code=name, binds=Binds.PRIMARY, is_stable=is_stable, wide=None
        )

    def knowing(self, **facts: Any) -> Scalar:
        return dataclasses.replace(self, **facts)

    # Arithmetic on int64.

    def __add__(self, other: Scalar | int) -> Scalar:
        return _integer_operation("+", self, _lift(other))

    def __sub__(self, other: Scalar | int) -> Scalar:
        return _integer_operation("-", self, _lift(other))

    def __mul__(self, other: Scalar | int) -> Scalar:
        return _integer_operation("*", self, _lift(other))


def expression(dtype: DType, code: str, binds: Binds = Binds.PRIMARY) -> Scalar:
    narrow = is_integer(dtype) and dtype.size < 4
    return Scalar(dtype, code, binds, polynomial=Polynomial.unknown(dtype.kind in "bu", narrow))


def count(code: str, dtype: DType = int64, binds: Binds = Binds.PRIMARY) -> Scalar:
    """A number of elements or threads, or an index of one."""
    return Scalar(dtype, code, binds, polynomial=Polynomial.unknown(natural=True, small=True))


def call(dtype: DType, function: str, *arguments: Scalar) -> Scalar:
    return expression(dtype, f"{function}({', '.join(each.typed for each in arguments)})")


def infix(dtype: DType, a: Scalar, symbol: str, b: Scalar) -> Scalar:
    binds = _BINDS.get(symbol, Binds.LOOSE)
    if binds == Binds.LOOSE:
        least = Binds.RELATION if symbol in ("&&", "||") else Binds.UNARY
        left, right = a.within(least), b.within(least)
    else:
        left, right = a.within(max(binds, Binds.SUM)), b.within(binds + 1)
    return expression(dtype, f"{left} {symbol} {right}", binds)


def conditional(test: Scalar, a: Scalar, b: Scalar) -> Scalar:
    a, b = (each.knowing(code=each.typed) for each in (a, b))
    code = "{} ? {} : {}".format(*(each.within(Binds.RELATION) for each in (test, a, b)))
    return expression(a.dtype, code, Binds.LOOSE)


def _floating_code(value: float, dtype: DType) -> str:
    if math.isfinite(value):
        return f"{np.float32(value)!s}f" if dtype == float32 else repr(value)
    return f"{dtype.cxx}({'NAN' if value != value else 'INFINITY' if value > 0 else '-INFINITY'})"


def literal(value: Any, dtype: DType | None = None) -> Scalar:
    """Of a Python or NumPy number. An integer wraps to fit."""
    dtype = dtype or dtype_of(value)
    if dtype.kind == "b":
        value = bool(value)
        code = str(value).lower()
    elif is_integer(dtype):
        least = -(1 << 8 * dtype.size - 1) if dtype.kind == "i" else 0
        value = (int(value) - least) % (1 << 8 * dtype.size) + least
        digits = "INT64_MIN" if value == -(2**63) else str(value)
        code = {int64: digits, uint64: f"{digits}UL"}.get(dtype, f"{dtype.cxx}({digits})")
    elif dtype.size == 2:
        return convert(literal(value, float32), dtype)
    else:
        with np.errstate(over="ignore"):
            value = dtype.dtype.type(value).item()
        parts = [_floating_code(part, real_of(dtype)) for part in (value.real, value.imag)]
        code = parts[0] if dtype.kind == "f" else f"{dtype.cxx}({', '.join(parts)})"
    made = Scalar(dtype, code, Binds.UNARY if code[0] == "-" else Binds.PRIMARY, value, True)
    if is_integer(dtype):
        return made.knowing(polynomial=Polynomial.of(int(value)), at_most_one=value == 1)
    return made


def dtype_of(number: Any) -> DType:
    if isinstance(number, np.generic):
        return from_dtype(number.dtype)
    if isinstance(number, int):
        return boolean if isinstance(number, bool) else uint64 if number >= 2**63 else int64
    return float64 if isinstance(number, float) else complex128


def convert(value: Scalar, dtype: DType) -> Scalar:
    """As a cast in C. A complex number converts only to another, or to bool."""
    if value.dtype == dtype:
        return value
    if value.wide and dtype == int64:
        return value.wide
    is_foldable = (value.constant is not None and dtype.size > 2) or is_integer(dtype)
    if is_foldable and value.constant is not None and np.isfinite(complex(value.constant)):
        return literal(value.constant, dtype)
    if dtype == boolean:
        return infix(boolean, value, "!=", literal(0, value.dtype))
    if dtype.kind == "c" and value.dtype.kind != "c":
        value = convert(value, real_of(dtype))
    elif dtype.kind == "f" and dtype.size == 2 and value.dtype.kind != "f":
        value = convert(value, float32)
    elif value.dtype.kind == "f" and is_integer(dtype) and dtype not in (int32, int64, uint64):
        # So that -9.0 wraps as in NumPy. C leaves a float outside the type's range undefined.
        value = convert(value, int32 if dtype.size < 4 else int64)
    converted = expression(dtype, f"{dtype.cxx}({value})")
    keeps_value = is_integer(value.dtype) and (dtype == int64 or unify(value.dtype, dtype) == dtype)
    if is_integer(dtype) and keeps_value:
        return converted.knowing(
            polynomial=value.polynomial, is_stable=value.is_stable, at_most_one=value.at_most_one
        )
    return converted


def _lift(value: Scalar | int) -> Scalar:
    return literal(value) if isinstance(value, int) else value


def _integer_operation(symbol: str, a: Scalar, b: Scalar) -> Scalar:
    polynomial: Polynomial = _FOLDS[symbol](a.polynomial, b.polynomial)
    if polynomial.constant is not None:
        return literal(polynomial.constant, int64)
    identity = int(symbol == "*")
    if b.constant == identity or (a.constant == identity and symbol != "-"):
        return (a if b.constant == identity else b).knowing(is_static=False)
    if symbol != "*" and b.constant is not None and (found := _OFFSET.fullmatch(a.code)):
        base, offset = found[1], int(found[2] + found[3])
        base_value = a.knowing(code=base, binds=Binds.PRIMARY, polynomial=a.polynomial - offset)
        return base_value + int(_FOLDS[symbol](offset, b.constant))
    if symbol == "+" and b.constant is not None and -(2**63) < b.constant < 0:
        return a - int(-b.constant)
    return infix(int64, a, symbol, b).knowing(polynomial=polynomial.or_unknown())


ZERO, ONE = literal(0), literal(1)
