"""What sets the entry apart from a helper: its further parameters, and its result."""

from __future__ import annotations

from typing import NamedTuple

from jitrun._translator import arrays, indexing, joins
from jitrun._translator.frame import GENERATOR, Edge, Frame, Unit
from jitrun._translator.scalars import ONE, ZERO, Scalar, expression
from jitrun._translator.values import Constant, Text, Tuple, Value, View
from jitrun.types import DType, int64

OVERLAPPING = "overlapping"  # A root of all the arrays among the arguments, if any two overlap.
FOREIGN = "foreign"  # A root of an argument that is not in the host's memory.


class Passed(NamedTuple):
    """In a result: the very array that was the entry's argument at this position."""

    position: int


class Borrowed(NamedTuple):
    """The kind of a Tuple that tells where a view lies in one of the arguments at these positions.

    Its items are the view's offset from each of those, its shape, and its strides, all in bytes.
    """

    positions: tuple[int, ...]
    dtype: DType


def is_embedded(unit: Unit, name: str) -> bool:
    """An array function's parameters are fixed, so its tables are in its text."""
    return name in unit.tables and unit.form not in ("jit", "kernel")


def implicit_parameters(f: Frame) -> list[str]:
    declarations = []
    for name, kind in f.effects.implicit.items():
        if is_embedded(f.unit, name):
            shape = ", ".join(map(str, f.unit.tables[name].shape))
            f.emit(f"const {kind} {name}({name}_elements, {shape});")
        elif name == GENERATOR and f.unit.target == "cuda":  # The state would travel for nothing.
            declarations.append("uint64_t JITRUN_seed, uint64_t JITRUN_call")
            f.emit(f"jitrun::rng {GENERATOR}(JITRUN_seed, JITRUN_call + 1);")
        elif name == GENERATOR:
            f.unit.cpu_only = "draws random numbers"
            declarations.append("uint64_t* JITRUN_state")
            f.emit(
                f"jitrun::rng {GENERATOR}(JITRUN_state[0], ::atomicAdd(JITRUN_state + 1, 1) + 1);"
            )
        else:
            declarations.append(f"{kind} {name}")
    return declarations


def hand_over(f: Frame, results: list[Value]) -> list[Value]:
    """Python gets back an argument as the object that it was, a view of one as a view, and
    any other array as its own.

    There is one result for each of the function's returns.
    """
    for path, result in zip(f.returns, results, strict=True):
        sequence = result.kind if isinstance(result, Tuple) else tuple
        if sequence is Text or (isinstance(result, Constant) and isinstance(result.value, str)):
            raise path.place.error("a string cannot be returned. Return a number for it")
        if not isinstance(sequence, type):
            raise path.place.error("a function cannot be returned")
    match results:
        case [View() as first, *others] if first.is_whole and all(each == first for each in others):
            for position, parameter in f.parameters.items():
                if parameter == first.memory:
                    return [Constant(Passed(position))] * len(results)
    views = [each for each in results if isinstance(each, View) and each.shape]
    if views == results and (kind := _borrowed(f, views)):
        return [_locate(f, path, view, kind) for path, view in zip(f.returns, views, strict=True)]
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


def _borrowed(f: Frame, views: list[View]) -> Borrowed | None:
    roots = {root for view in views for root in view.memory.roots} - {OVERLAPPING}
    if len({view.dtype for view in views}) != 1 or not all(map(str.isdigit, roots)):
        return None
    positions = tuple(sorted(map(int, roots)))
    if not all(f.parameters[k].is_packed for k in positions):  # A GPU's copy has no gaps.
        if f.unit.target == "cuda":
            return None
        f.unit.cpu_only = "returns a view of an array with gaps"
    return Borrowed(positions, views[0].dtype)


def _locate(f: Frame, path: Edge, view: View, kind: Borrowed) -> Value:
    with f.resuming(path):
        name = arrays.as_ndarray(f, view).name
    codes = [
        f"((char*){name}.data() - (char*){f.parameters[k].name}.data())" for k in kind.positions
    ]
    codes += [extent.code for extent in view.shape]
    codes += [f"jitrun::detail::Views::strides_of({name})[{k}]" for k in range(len(view.shape))]
    return Tuple(tuple(expression(int64, code) for code in codes), kind)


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
