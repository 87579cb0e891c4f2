"""What sets the entry apart from a helper: its further parameters, and its result."""

from __future__ import annotations

from typing import NamedTuple

from jitrun._translator import arrays, indexing, joins
from jitrun._translator.frame import GENERATOR, Frame, Unit
from jitrun._translator.scalars import ONE, ZERO, Scalar
from jitrun._translator.values import Constant, Text, Tuple, Value, View


class Passed(NamedTuple):
    """In a result: the very array that was the entry's argument at this position."""

    position: int


def is_embedded(unit: Unit, name: str) -> bool:
    """An array function's parameters are fixed, so its tables are in its text."""
    return name in unit.tables and unit.form not in ("jit", "kernel")


def implicit_parameters(f: Frame) -> list[str]:
    declarations = []
    for name, kind in f.effects.implicit.items():
        if is_embedded(f.unit, name):
            shape = ", ".join(map(str, f.unit.tables[name].shape))
            f.emit(f"const {kind} {name}({name}_elements, {shape});")
        elif name == GENERATOR:
            declarations.append("uint64_t JITRUN_seed")
            f.emit(f"jitrun::rng {GENERATOR}(JITRUN_seed);")
        else:
            declarations.append(f"{kind} {name}")
    return declarations


def hand_over(f: Frame, results: list[Value]) -> list[Value]:
    """Python gets back an argument as the object that it was, and any other array as its own.

    There is one result for each of the function's returns.
    """
    for path, result in zip(f.returns, results, strict=True):
        kind = result.kind if isinstance(result, Tuple) else tuple
        if kind is Text or (isinstance(result, Constant) and isinstance(result.value, str)):
            raise path.place.error("a string cannot be returned. Return a number for it")
        if not isinstance(kind, type):
            raise path.place.error("a function cannot be returned")
    match results:
        case [View() as first, *others] if (
            first.is_whole
            and first.memory.name in f.parameter_names
            and all(each == first for each in others)
        ):
            return [Constant(Passed(f.parameter_names.index(first.memory.name)))] * len(results)
    tuples = [each for each in results if isinstance(each, Tuple) and each.items]
    if tuples == results and len({len(each.items) for each in tuples}) == 1:
        columns = zip(*(each.items for each in tuples), strict=True)
        rows = zip(*(hand_over(f, list(column)) for column in columns), strict=True)
        return [Tuple(items, each.kind) for items, each in zip(rows, tuples, strict=True)]
    handed = []
    for path, result in zip(f.returns, results, strict=True):
        with f.resuming(path):
            handed.append(joins.map_leaves(result, lambda leaf: _owned(f, leaf)))
    return handed


def _owned(f: Frame, leaf: joins.Leaf) -> Value:
    if isinstance(leaf, Scalar):
        return leaf
    if not leaf.shape:
        record = indexing.subscripted(f, arrays.allocate(f, leaf.dtype, (ONE,)), ZERO)
        assert isinstance(record, View)
        arrays.assign(f, record, leaf)
        return record
    is_borrowed = any(root.isdigit() or root in f.unit.tables for root in leaf.memory.roots)
    is_own = leaf.memory.owner and not is_borrowed and arrays.is_contiguous(leaf)
    return leaf if is_own else arrays.copy(f, leaf)
