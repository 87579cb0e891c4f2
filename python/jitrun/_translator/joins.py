"""Where paths meet, each name gets one type and one C++ variable.

A *type* here is a value with its code left blank. Besides Numba's type, it tells what is known on
every path: that an integer is not negative, or which roots an array may show.
"""

from __future__ import annotations

import ast
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

from jitrun._translator import arrays, promotion
from jitrun._translator.bounds import Polynomial
from jitrun._translator.emitter import Block
from jitrun._translator.frame import Edge, Environment, Frame, RestartError
from jitrun._translator.scalars import ONE, ZERO, Scalar, literal
from jitrun._translator.source import Place
from jitrun._translator.values import (
    NONE,
    Constant,
    Lazy,
    Memory,
    Optional,
    Range,
    Subscript,
    Tuple,
    Value,
    View,
    describe,
)
from jitrun.types import DType, boolean, int64

Leaf = Scalar | View  # What one C++ variable holds.


def number_type(dtype: DType, natural: bool = False, small: bool = False) -> Scalar:
    return Scalar(
        dtype, "", polynomial=Polynomial.unknown(natural or dtype.kind in "bu", small, key=0)
    )


def array_type(memory: Memory, shape: Sequence[Scalar]) -> View:
    extents = tuple(
        ONE if each.constant == 1 else number_type(int64).knowing(at_most_one=each.at_most_one)
        for each in shape
    )
    blank = dataclasses.replace(
        memory,
        name="",
        shape=extents or (ONE,),
        owner=None if memory.owner is None else "",
        is_const=memory.is_const and memory.owner is None,
    )
    return _view(blank, len(shape))


def _view(memory: Memory, ndim: int) -> View:
    return View.of(memory) if ndim else View(memory, memory.dtype, (), (Subscript(ZERO),))


def map_leaves(value: Value, change: Callable[[Leaf], Value]) -> Value:
    match value:
        case Scalar() | View():
            return change(value)
        case Tuple(items, kind):
            return Tuple(tuple(map_leaves(item, change) for item in items), kind)
        case Optional(is_present, inner):
            flag = change(is_present)
            assert isinstance(flag, Scalar)
            return Optional(flag, map_leaves(inner, change))
        case Range(dtype, start, stop, step, is_parallel):
            first, end, stride = (change(each) for each in (start, stop, step))
            assert (
                isinstance(first, Scalar) and isinstance(end, Scalar) and isinstance(stride, Scalar)
            )
            return Range(dtype, first, end, stride, is_parallel)
    return value


def leaves(value: Value) -> list[Leaf]:
    found: list[Leaf] = []
    map_leaves(value, lambda leaf: (found.append(leaf), leaf)[1])  # type: ignore[func-returns-value]
    return found


def settle(f: Frame, value: Value, python_name: str = "t") -> Value:
    """Evaluates it here, so that it can outlive the statement."""
    match value:
        case Scalar():
            return f.freeze(value, python_name)
        case Lazy():
            return arrays.copy(f, value, python_name)
        case Tuple(items, kind):
            return Tuple(tuple(settle(f, item, python_name) for item in items), kind)
    return value


def type_of(f: Frame, value: Value) -> Value:
    def blank(leaf: Leaf) -> Value:
        if isinstance(leaf, Scalar):
            is_natural = promotion.is_integer(leaf.dtype) and f.is_nonnegative(leaf)
            kind = number_type(leaf.dtype, is_natural, is_natural and leaf.polynomial.is_small)
            return kind.knowing(at_most_one=leaf.at_most_one)
        memory = dataclasses.replace(
            leaf.memory, dtype=leaf.dtype, is_packed=arrays.is_contiguous(leaf)
        )
        return array_type(memory, leaf.shape)

    return map_leaves(value, blank)


def unify(f: Frame, a: Value, b: Value, what: str) -> Value:
    match a, b:
        case Scalar(), Scalar():
            (own,), (other,) = a.polynomial.atoms, b.polynomial.atoms
            dtype = promotion.unify(a.dtype, b.dtype)
            kind = number_type(dtype, own.natural and other.natural, own.small and other.small)
            return kind.knowing(at_most_one=a.at_most_one and b.at_most_one and dtype == int64)
        case View(), View() if a.dtype == b.dtype and len(a.shape) == len(b.shape):
            one, two = a.memory, b.memory
            memory = dataclasses.replace(
                one,
                roots=one.roots | two.roots,
                owner=two.owner if one.owner is None else "",
                is_const=one.is_const or two.is_const,
                stands_in=one.stands_in or two.stands_in,
                is_packed=one.is_packed and two.is_packed,
            )
            pairs = zip(a.shape, b.shape, strict=True)
            return array_type(
                memory,
                [
                    x if x == y else ZERO.knowing(at_most_one=x.at_most_one and y.at_most_one)
                    for x, y in pairs
                ],
            )
        case Tuple(), Tuple() if a.kind == b.kind and len(a.items) == len(b.items):
            pairs_of_items = zip(a.items, b.items, strict=True)
            return Tuple(tuple(unify(f, x, y, what) for x, y in pairs_of_items), a.kind)
        case Range(), Range():
            first, end, step = (
                f.scalar(unify(f, x, y, what)) for x, y in zip(leaves(a), leaves(b), strict=True)
            )
            return Range(
                promotion.arithmetic(a.dtype, b.dtype),
                first,
                end,
                step,
                a.is_parallel and b.is_parallel,
            )
        case Constant(), Constant() if a == b:
            return a
    if NONE in (a, b) or isinstance(a, Optional) or isinstance(b, Optional):
        present = [
            each.value if isinstance(each, Optional) else each for each in (a, b) if each != NONE
        ]
        return Optional(number_type(boolean), unify(f, present[0], present[-1], what))
    if describe(a) == describe(b):
        f.refuse(
            f"{what} is {describe(a)} that differs between paths, but only numbers and arrays can"
        )
    f.refuse(f"{what} is {describe(a)} on one path, and {describe(b)} on another")


def cxx_type(leaf: Leaf) -> str:
    if isinstance(leaf, Scalar):
        return leaf.dtype.cxx
    memory = leaf.memory
    return arrays.ndarray_type(
        memory.dtype, len(memory.shape), memory.is_const, memory.owner is not None
    )


def instantiate(kind: Value, names: Iterator[str]) -> Value:
    """The value that lives in these C++ variables, one for each leaf."""

    def fill(leaf: Leaf) -> Value:
        name = next(names)
        if isinstance(leaf, Scalar):
            (atom,) = leaf.polynomial.atoms
            return leaf.named(name).knowing(polynomial=Polynomial.unknown(atom.natural, atom.small))
        memory = leaf.memory
        owner = None if memory.owner is None else name
        shape = arrays.extents_of(name, memory.shape)
        return _view(
            dataclasses.replace(memory, name=name, shape=shape, owner=owner), len(leaf.shape)
        )

    return map_leaves(kind, fill)


def name_of(leaf: Leaf) -> str:
    return leaf.code if isinstance(leaf, Scalar) else leaf.memory.name


def codes(f: Frame, value: Value | None, kind: Value) -> list[str]:
    """C++ for each leaf of `kind`, from a value that converts to it. With none, they are zeros."""
    match kind:
        case _ if value is None:
            return ["{}"] * len(leaves(kind))
        case Optional(_, inner) if isinstance(value, Optional):
            return [value.is_present.code, *codes(f, value.value, inner)]
        case Optional(_, inner):
            return [literal(value != NONE).code, *codes(f, None if value == NONE else value, inner)]
        case Tuple(items) if isinstance(value, Tuple):
            pairs = zip(value.items, items, strict=True)
            return [code for item, own in pairs for code in codes(f, item, own)]
        case Range():
            return [leaf.typed for leaf in map(f.scalar, leaves(value))]
        case Scalar(dtype):
            return [f.cast(value, dtype).typed]
        case View(wanted) if isinstance(value, View):
            memory = arrays.as_ndarray(f, value)
            if wanted.owner is None or memory.owner == memory.name:
                return [memory.name]
            return [
                f"jitrun::detail::shared({', '.join(filter(None, [memory.name, memory.owner]))})"
            ]
    return []


def forbid_escape(f: Frame, value: Value, since: int = 0) -> None:
    """An array that leaves its block cannot be a local C array. It is made on the heap instead."""
    roots = {root for leaf in leaves(value) if isinstance(leaf, View) for root in leaf.memory.roots}
    escaping = [
        root for root in f.allocated[since:] if root in roots and root.startswith(arrays.STACK)
    ]
    if escaping:
        f.unit.heap_places |= {
            Place(*ast.literal_eval(root.removeprefix(arrays.STACK))) for root in escaping
        }
        raise RestartError


def edge(f: Frame, values: Environment) -> Edge:
    types = {name: type_of(f, value) for name, value in values.items()}
    return Edge(values, types, f.placeholder(), f.place)


def live_edge(f: Frame, names: Iterable[str]) -> Edge:
    return edge(f, {name: f.names[name] for name in sorted(names) if name in f.names})


def common_type(f: Frame, name: str, kinds: Iterable[Value]) -> Value:
    what = f"'{name}'" if name else "the result"
    return functools.reduce(lambda a, b: unify(f, a, b, what), kinds)


def declare(f: Frame, python_name: str, kind: Value, initial: Value | None = None) -> Value:
    names = []
    for leaf, code in zip(leaves(kind), codes(f, initial, kind), strict=True):
        names.append(f.fresh(python_name or "t"))
        f.emit(f"{cxx_type(leaf)} {names[-1]} = {code};")
    return instantiate(kind, iter(names))


def move(f: Frame, path: Edge, variables: Environment) -> None:
    """Gives the variables the path's values, all at once."""
    with f.resuming(path):
        moves = [
            (leaf, code)
            for name, variable in variables.items()
            if name in path.values
            for leaf, code in zip(
                leaves(variable), codes(f, path.values[name], variable), strict=True
            )
            if name_of(leaf) != code
        ]
        for k, (leaf, code) in enumerate(moves):
            if any(name_of(earlier) in code for earlier, _ in moves[:k]):
                moves[k] = leaf, f.fresh("t")
                f.emit(f"const {cxx_type(leaf)} {moves[k][1]} = {code};")
        for leaf, code in moves:
            f.emit(f"{name_of(leaf)} = {code};")


def join(
    f: Frame, paths: Sequence[Edge], before: Block, outer: Environment, since: int
) -> Environment:
    """The names after the paths meet. Any new variables are declared in `before`.

    `outer` has the values that are in scope there, and `since` counts the allocations until then.
    """
    joined: Environment = {}
    variables: Environment = {}
    for name in sorted({name for path in paths for name in path.values}):
        values = [path.values[name] for path in paths if name in path.values]
        if all(value is outer.get(name) for value in values):
            joined[name] = values[0]
            continue
        kind = common_type(f, name, (path.types[name] for path in paths if name in path.types))
        carried = f.carried.get(name)
        if carried and all(
            isinstance(each, Scalar) and each.code == carried.code for each in values
        ):
            joined[name] = in_variable(kind, carried)
            continue
        for value in values:
            forbid_escape(f, value, since)
        if not isinstance(kind, Scalar | View | Tuple | Optional | Constant | Range):
            f.refuse(f"'{name}' is {describe(kind)} that differs between paths")
        with f.into(before, is_earlier=True):
            joined[name] = variables[name] = declare(f, name, kind)
    for path in paths:
        move(f, path, variables)
    return joined


def in_variable(kind: Value, variable: Scalar) -> Scalar:
    """A number of this type, in a variable that a loop will change."""
    value = instantiate(kind, iter([variable.code]))
    assert isinstance(value, Scalar)
    return value.knowing(is_stable=False)
