"""Chooses among a function's declared signatures, and converts values to what they declare."""

from __future__ import annotations

from collections.abc import Sequence

from jitrun import types
from jitrun._translator import promotion
from jitrun._translator.frame import Frame
from jitrun._translator.scalars import Scalar
from jitrun._translator.values import NONE, Tuple, Value, View, describe

_UNSAFE, _IMPOSSIBLE = 10**3, 10**6


def distance(source: types.DType, target: types.DType) -> int:
    if source == target or "V" in (source.kind, target.kind):
        return 0 if source == target else _IMPOSSIBLE
    if promotion.is_safe(source, target):
        return 1 if source.kind == target.kind else 30
    return (
        _IMPOSSIBLE
        if source.kind == "c" != target.kind
        else _UNSAFE + ("f" in source.kind != target.kind)
    )


def _cost(value: Value, wanted: types.Type) -> int:
    match value, wanted:
        case Scalar(), types.DType():
            return distance(value.dtype, wanted)
        case View(shape=()), types.DType() if value.dtype == wanted:
            return 0
        case View(), types.Array() if (value.dtype, len(value.shape)) == (
            wanted.dtype,
            wanted.ndim,
        ):
            return 0
        case Tuple(), types.Tuple() if len(value.items) == len(wanted.types):
            return sum(map(_cost, value.items, wanted.types))
    return 0 if value == NONE and wanted is types.void else _IMPOSSIBLE


def choose(
    signatures: Sequence[types.Signature], values: Sequence[Value]
) -> types.Signature | None:
    def cost(signature: types.Signature) -> int:
        return _cost(Tuple(tuple(values)), types.Tuple(signature.args))

    best = min(signatures, key=cost)
    return best if cost(best) < _IMPOSSIBLE else None


def mismatch(name: str, signatures: Sequence[types.Signature], values: Sequence[Value]) -> str:
    declared, given = " or ".join(map(repr, signatures)), ", and ".join(map(describe, values))
    return f"'{name}' is declared as {declared}, but is given {given}"


def convert(f: Frame, value: Value, wanted: types.Type) -> Value:
    value = f.present(value)
    if _cost(value, wanted) >= _IMPOSSIBLE:
        f.refuse(f"the signature declares {wanted}, but this is {describe(value)}")
    match value, wanted:
        case Scalar(), types.DType():
            return f.cast(value, wanted)
        case Tuple(), types.Tuple():
            return Tuple(
                tuple(convert(f, *pair) for pair in zip(value.items, wanted.types, strict=True)),
                value.kind,
            )
    return value
