"""Numba's rules for the type of a result."""

from jitrun.types import NUMBERS, DType, boolean, float32, float64, int16, int64, uint64


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "biu"


def real_of(dtype: DType) -> DType:
    return NUMBERS[f"float{4 * dtype.size}"] if dtype.kind == "c" else dtype


def complex_of(dtype: DType) -> DType:
    return NUMBERS[f"complex{16 * real_of(dtype).size}"]


def widened(dtype: DType) -> DType:
    """Arithmetic on single integers has 64 bits."""
    return uint64 if dtype.kind == "u" else int64 if is_integer(dtype) else dtype


def inexact(dtype: DType) -> DType:
    return float64 if is_integer(dtype) else dtype


def ufunc_inexact(dtype: DType) -> DType:
    return float32 if is_integer(dtype) and dtype.size <= 2 else inexact(dtype)


def _mixed(a: DType, b: DType, widest_in_single: int) -> DType:
    """For at least one that is no integer. Integers of up to so many bytes fit a float32."""
    limits = ((each, widest_in_single if is_integer(each) else 4) for each in (a, b))
    real = float32 if all(real_of(each).size <= limit for each, limit in limits) else float64
    return complex_of(real) if "c" in (a.kind, b.kind) else real


def unify(a: DType, b: DType) -> DType:
    """Where paths join."""
    if a == b or boolean in (a, b):
        return b if a == boolean else a
    if not (is_integer(a) and is_integer(b)):
        return _mixed(a, b, 2)
    if a.kind == b.kind:
        return a if a.size > b.size else b
    signed, unsigned = (a, b) if a.kind == "i" else (b, a)
    return NUMBERS.get(f"int{8 * max(signed.size, 2 * unsigned.size)}", float64)


def arithmetic(a: DType, b: DType) -> DType:
    """For an operator on two numbers."""
    if is_integer(a) and is_integer(b):
        return uint64 if a.kind == b.kind == "u" else int64
    return _mixed(a, b, 2 if int16 in (a, b) else 1)  # Numba widens a float32 for uint16 only.


def ufunc(a: DType, b: DType) -> DType:
    """For a ufunc, or an operator on an array. No integer widens a floating operand."""
    return unify(a, b) if is_integer(a) and is_integer(b) else _mixed(a, b, 8)


def is_safe(source: DType, target: DType) -> bool:
    return source == target or (
        "V" not in (source.kind, target.kind) and unify(source, target) == target
    )
