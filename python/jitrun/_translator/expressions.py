"""Expressions, other than calls."""

from __future__ import annotations

import ast
import builtins
import contextlib
import enum
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitrun._translator import (
    arrays,
    calls,
    indexing,
    joins,
    library,
    liveness,
    loops,
    operators,
    refusals,
    statements,
)
from jitrun._translator.bounds import Polynomial
from jitrun._translator.emitter import Block
from jitrun._translator.frame import Frame, NotYetTypedError
from jitrun._translator.operators import static
from jitrun._translator.scalars import Scalar, conditional, convert, expression, infix, literal
from jitrun._translator.values import (
    NONE,
    Constant,
    Foreign,
    Iterable,
    Lazy,
    Memory,
    Method,
    Optional,
    Range,
    Slice,
    Text,
    Tuple,
    Value,
    View,
    Window,
    describe,
)
from jitrun.types import DType, boolean, from_dtype

SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<",
    ast.RShift: ">>", ast.MatMult: "@", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.Eq: "==", ast.NotEq: "!=", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~",
}  # fmt: skip
_LITERAL_PARTS = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)


def evaluate(f: Frame, node: ast.expr) -> Value:
    with f.at(node):
        value = _evaluate(f, node)
    is_arithmetic = isinstance(node, ast.BinOp | ast.UnaryOp) and not isinstance(node.op, ast.Not)
    if not (is_arithmetic and isinstance(value, Scalar)):
        return value
    # Python itself folds arithmetic on literals. Numba folds no other.
    if value.constant is not None:
        has_names = any(isinstance(each, ast.Name) for each in ast.walk(node))
        return value.knowing(is_static=not has_names)
    if value.dtype.kind == "f" and all(isinstance(each, _LITERAL_PARTS) for each in ast.walk(node)):
        with contextlib.suppress(ArithmeticError):
            if isinstance(number := eval(compile(ast.Expression(node), "", "eval")), float):
                return static(number)
    return value


def _evaluate(f: Frame, node: ast.expr) -> Value:
    match node:
        case ast.Constant(value):
            return from_python(f, value)
        case ast.Name(name):
            return lookup(f, name)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() | complex() as value)):
            return from_python(f, -value)
        case ast.UnaryOp(ast.Not(), operand):
            return operators.negation(condition(f, operand))
        case ast.UnaryOp(symbol, operand):
            return unary(f, SYMBOLS[type(symbol)], evaluate(f, operand))
        case ast.BinOp(
            ast.Constant(int() as base),
            ast.Pow(),
            ast.UnaryOp(ast.USub(), ast.Constant(int() as n)),
        ) if base:
            return from_python(f, base**-n)  # Python folds this, to a float.
        case ast.BinOp(left, symbol, right):
            return binary(f, SYMBOLS[type(symbol)], *operands(f, [left, right]))
        case ast.BoolOp(kind, parts):
            return _short_circuit(f, isinstance(kind, ast.And), parts, evaluate)
        case ast.Compare(left, relations, rest):
            return _chain(f, left, relations, rest)
        case ast.IfExp(test, then, otherwise):
            return choose(
                f, condition(f, test), lambda: evaluate(f, then), lambda: evaluate(f, otherwise)
            )
        case ast.List([]):
            f.refuse(refusals.LIST)
        case ast.Tuple(items) | ast.List(items):
            return Tuple(tuple(operands(f, items)), tuple if isinstance(node, ast.Tuple) else list)
        case ast.JoinedStr(parts):
            fields = [
                each.value if isinstance(each, ast.FormattedValue) else each for each in parts
            ]
            if any(getattr(each, "format_spec", None) for each in parts):
                f.refuse("a format in an f-string cannot be compiled. Print the number as it is")
            return Tuple(tuple(operands(f, fields)), Text)
        case ast.Subscript(container, index):
            return subscript(f, *operands(f, [container, index]))
        case ast.Slice(start, stop, step):
            return as_slice(
                f, *(evaluate(f, each) if each else NONE for each in (start, stop, step))
            )
        case ast.Attribute(owner, name):
            return attribute(f, evaluate(f, owner), name)
        case ast.Call():
            return calls.evaluate(f, node)
        case ast.Lambda():
            return calls.capture(f, calls.define_inner(f, node))
        case ast.NamedExpr(ast.Name(name), source):
            statements.bind(f, name, evaluate(f, source))
            return joins.settle(f, f.names[name])
    f.refuse(refusals.of_syntax(node))


def operands(
    f: Frame, nodes: Sequence[ast.expr], read: Callable[[Frame, ast.expr], Value] = evaluate
) -> list[Value]:
    """In order: what an earlier one reads is read before a later one's call can change it."""
    found: list[tuple[Value, Block, int]] = []
    for node in nodes:
        values = (
            unpack(f, read(f, node.value)) if isinstance(node, ast.Starred) else [read(f, node)]
        )
        if f.liveness.has_walrus and liveness.rebound(*nodes):
            values = [joins.settle(f, each) for each in values]
        found += [(value, f.placeholder(), f.effects.stores) for value in values]
    result = []
    for value, after_it, stores in found:
        if stores != f.effects.stores and not (
            isinstance(value, Scalar) and value.code.isidentifier()
        ):
            with f.into(after_it, is_earlier=True):
                value = joins.settle(f, value)
        result.append(value)
    return result


# Names


def lookup(f: Frame, name: str) -> Value:
    if name in f.names:
        value = f.names[name]
        is_inner = isinstance(value, Constant) and isinstance(value.value, calls.Inner)
        return calls.capture(f, value.value) if isinstance(value, Constant) and is_inner else value
    if name in f.local_names:
        raise NotYetTypedError(f.place.error(f"'{name}' is read before it has a value"))
    function = f.function.py_func
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))

    def read() -> Any:
        if name in cells:
            return cells[name].cell_contents
        return (function.__globals__ if name in function.__globals__ else vars(builtins))[name]

    try:
        return _constant(f, function, name, read)
    except (KeyError, ValueError):
        f.refuse(f"the name '{name}' is not defined")


def _constant(f: Frame, owner: object, name: str, read: Callable[[], Any]) -> Value:
    if (id(owner), name) not in f.unit.constants:
        value = read()
        f.unit.constants[id(owner), name] = (
            owner,
            np.array(value, order="C") if isinstance(value, np.ndarray) else value,
        )
    return from_python(f, f.unit.constants[id(owner), name][1], name)


def from_python(f: Frame, thing: Any, name: str = "table") -> Value:
    match thing:
        case enum.Enum(value=int() | float() as number):
            return static(number)
        case int() if not -(2**63) <= thing < 2**64:
            f.refuse(f"the integer {thing} has more than 64 bits")
        case bool() | int() | float() | complex() | np.number() | np.bool_():
            return static(thing)
        case tuple() | list() if thing or isinstance(thing, tuple):
            return Tuple(tuple(from_python(f, item, name) for item in thing), type(thing))
        case np.ndarray():
            return _table(f, thing, name) if thing.ndim else from_python(f, thing[()])
    return library.cuda.special_register(f, thing) or Constant(thing)


def _table(f: Frame, array: np.ndarray[Any, Any], python_name: str) -> View:
    """A constant array, which the entry takes as an argument and hands down."""
    try:
        dtype = from_dtype(array.dtype)
    except TypeError as problem:
        f.refuse(f"'{python_name}' cannot be used: {problem}")
    known = (name for name, table in f.unit.tables.items() if table is array)
    name = next(known, f"JITRUN_table_{len(f.unit.tables)}")
    f.unit.tables[name], f.python_names[name] = array, python_name
    if dtype.kind == "V":
        f.unit.records[dtype.name] = dtype
    f.effects.implicit[name] = arrays.ndarray_type(dtype, array.ndim, is_const=True)
    shape = tuple(map(literal, array.shape))
    return View.of(Memory(name, dtype, shape, frozenset([name]), is_const=True, is_packed=True))


def attribute(f: Frame, owner: Value, name: str) -> Value:
    owner = f.present(owner)
    match owner:
        case Constant(str() | bytes()):
            f.refuse(refusals.STRING)
        case Constant(dict() | set()):
            f.refuse(refusals.DICT)
        case Constant(list()) | Tuple(kind=builtins.list):
            f.refuse(refusals.LIST)
        case Constant(Foreign()):
            f.refuse(f"'.{name}' cannot be compiled for {describe(owner)}")
        case Constant(thing) if getter := library.find(thing, name):
            return getter(f)
        case Constant(thing) if hasattr(thing, name):
            return _constant(f, thing, name, lambda: getattr(thing, name))
        case Tuple((view, *_), Window()):
            return attribute(f, view, name)
        case Tuple(items, kind) if name in getattr(kind, "_fields", ()):
            return items[int(kind._fields.index(name))]
        case View() if name in (owner.dtype.dtype.names or () if owner.dtype.kind == "V" else ()):
            return indexing.loaded(f, indexing.field(f, owner, name))
        case Scalar() | View() | Lazy() if name in library.PROPERTIES:
            return library.PROPERTIES[name](f, owner)
        case Scalar() | View() | Lazy() if name in library.METHODS:
            return Method(library.METHODS[name], owner)
    f.refuse(f"{describe(owner)} has no attribute '{name}' that can be compiled")


# Operators


def unary(f: Frame, symbol: str, value: Value) -> Value:
    def on_element(x: Scalar) -> Scalar:
        return convert(operators.unary(f, symbol, x), x.dtype)

    if isinstance(value, View | Lazy):
        return arrays.elementwise(f, on_element, value)
    return operators.unary(f, symbol, f.scalar(value))


def binary(f: Frame, symbol: str, a: Value, b: Value) -> Value:
    a, b = f.present(a), f.present(b)
    match symbol, a, b:
        case "@", _, _:
            return calls.call(f, Constant(np.matmul), [a, b], {})
        case _, Scalar(), Scalar():
            return operators.binary(f, symbol, a, b)
        case "+", Tuple(), Tuple() if Text not in (a.kind, b.kind):
            return Tuple(a.items + b.items, list if a.kind is list else tuple)
        case "*", Tuple(), Scalar() if b.constant is not None and b.constant <= 64:
            return Tuple(a.items * f.known(b, "a count"), a.kind)
        case "*", Tuple(), Scalar():
            f.refuse("a list of this length cannot be compiled. Use np.zeros(n) or np.full(n, x)")
        case "==" | "!=", Tuple(), Tuple():
            tests = (
                truth(f, binary(f, "==", x, y)) for x, y in zip(a.items, b.items, strict=False)
            )
            equal = functools.reduce(_both, tests, static(len(a.items) == len(b.items)))
            return equal if symbol == "==" else operators.negation(equal)
        case "==" | "!=", Constant(), Constant():
            return static((_comparable(a.value) == _comparable(b.value)) == (symbol == "=="))
        case ("==" | "!=", Constant(None), _) | ("==" | "!=", _, Constant(None)):
            return static(symbol == "!=")
        case (_, Constant(str()), _) | (_, _, Constant(str())):
            f.refuse(refusals.STRING)
    return arrays.elementwise(f, functools.partial(operators.elementwise, f, symbol), a, b)


def _comparable(thing: Any) -> Any:
    return thing.dtype if isinstance(thing, DType) else thing


def _both(a: Scalar, b: Scalar, is_and: bool = True) -> Scalar:
    if a.is_static:
        return b if a.constant == is_and else a
    result = infix(boolean, a, "&&" if is_and else "||", b)
    return (
        result.knowing(if_true=a.if_true + b.if_true)
        if is_and
        else result.knowing(if_false=a.if_false + b.if_false)
    )


def truth(f: Frame, value: Value) -> Scalar:
    match value:
        case Scalar() if value.is_static:
            return static(bool(value.constant))
        case Scalar():
            return (
                value
                if value.dtype == boolean
                else operators.compare(f, "!=", value, literal(0, value.dtype))
            )
        case Constant(thing) if not isinstance(thing, Foreign):
            return static(bool(thing))
        case Tuple(items):
            return static(bool(items))
        case Optional(is_present, inner):
            return _both(is_present, truth(f, inner))
        case View() | Lazy() if all(extent.at_most_one for extent in value.shape):
            return truth(f, arrays.stretched(f, value, []))
    f.refuse(f"{describe(value)} is neither true nor false. Use .any() or .all()")


def condition(f: Frame, node: ast.expr) -> Scalar:
    with f.at(node):
        if isinstance(node, ast.BoolOp):
            return f.scalar(_short_circuit(f, isinstance(node.op, ast.And), node.values, condition))
        return truth(f, evaluate(f, node))


def _short_circuit(
    f: Frame, is_and: bool, parts: Sequence[ast.expr], read: Callable[[Frame, ast.expr], Value]
) -> Value:
    first = read(f, parts[0])
    if not parts[1:]:
        return first
    if not (isinstance(first, Scalar) and first.dtype == boolean):
        first = joins.settle(f, first)
    return _then(f, is_and, first, lambda: _short_circuit(f, is_and, parts[1:], read))


def _then(f: Frame, is_and: bool, first: Value, rest: Callable[[], Value]) -> Value:
    test = truth(f, first)
    if first is test and not test.is_static:
        return choose(
            f, test, *((rest, lambda: literal(False)) if is_and else (lambda: literal(True), rest))
        )
    return choose(f, test, *((rest, lambda: first) if is_and else (lambda: first, rest)))


def _chain(
    f: Frame, left: ast.expr | Value, relations: Sequence[ast.cmpop], rest: Sequence[ast.expr]
) -> Value:
    a, b = (
        operands(f, [left, rest[0]]) if isinstance(left, ast.expr) else (left, evaluate(f, rest[0]))
    )
    if not rest[1:]:
        return _relate(f, relations[0], a, b)
    middle = joins.settle(f, b)
    return _then(
        f,
        True,
        _relate(f, relations[0], a, middle),
        lambda: _chain(f, middle, relations[1:], rest[1:]),
    )


def _relate(f: Frame, relation: ast.cmpop, a: Value, b: Value) -> Value:
    match relation:
        case ast.IsNot() | ast.NotIn():
            opposite = ast.Is() if isinstance(relation, ast.IsNot) else ast.In()
            return operators.negation(f.scalar(_relate(f, opposite, a, b)))
        case ast.Is() if NONE in (a, b):
            other = a if b == NONE else b
            return (
                operators.negation(other.is_present)
                if isinstance(other, Optional)
                else static(a == b)
            )
        case ast.Is() if not isinstance(a, Scalar | Constant):
            f.refuse(f"'is' cannot be compiled for {describe(a)}")
        case ast.Is():
            return binary(f, "==", a, b)
        case ast.In() if isinstance(b, Tuple):
            a = joins.settle(f, a)
            tests = (truth(f, binary(f, "==", a, item)) for item in b.items)
            return functools.reduce(lambda x, y: _both(x, y, is_and=False), tests, static(False))
        case ast.In():
            return calls.call(f, Constant(operator.contains), [library.as_array(f, b), a], {})
    return binary(f, SYMBOLS[type(relation)], a, b)


def _foregone(a: Value, b: Value) -> Scalar | None:
    """The truth value that both arms give, as those of `x and False` do."""
    if not (isinstance(a, Scalar) and isinstance(b, Scalar) and a.dtype == b.dtype == boolean):
        return None
    return static(a.constant) if (a.is_static or b.is_static) and a.constant == b.constant else None


def choose(
    f: Frame, test: Scalar, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    """Evaluates only the arm that the test picks."""
    if test.is_static:
        return then() if test.constant else otherwise()
    before, names, since = f.placeholder(), dict(f.names), len(f.allocated)
    arms, paths = [], []
    for arm, facts in ((then, test.if_true), (otherwise, test.if_false)):
        with f.into(Block(), *facts) as block:
            arms.append(block)
            try:
                value = arm()
            except NotYetTypedError as pending:
                f.untyped.append(pending.error)
                continue
            paths.append(
                joins.edge(f, {"": value if isinstance(value, Scalar) else joins.settle(f, value)})
            )
    if not paths:
        raise NotYetTypedError(f.untyped[-1])
    if any(value is not names.get(name) for name, value in f.names.items()):
        f.refuse(":= cannot be compiled where it may be skipped. Assign before the expression")
    a, b = paths[0].values[""], paths[-1].values[""]
    foregone = _foregone(a, b)
    if not (isinstance(a, Scalar) and isinstance(b, Scalar) and all(arm.is_empty for arm in arms)):
        joined = joins.join(f, paths, before, {}, since)[""]
        statements.emit_if(f, test, *arms)
        return foregone or joined
    if foregone:
        f.freeze(test)  # It may have effects.
        return foregone
    kind = f.scalar(joins.common_type(f, "", (path.types[""] for path in paths)))
    if kind.dtype == boolean and (a.constant is True or b.constant is False):
        return _both(test, a) if b.constant is False else _both(test, b, is_and=False)
    (atom,) = kind.polynomial.atoms
    result = conditional(test, convert(a, kind.dtype), convert(b, kind.dtype))
    return result.knowing(polynomial=Polynomial.unknown(atom.natural, atom.small))


# Sequences


def as_slice(f: Frame, *bounds: Value) -> Slice:
    return Slice(*(None if each == NONE else f.freeze(f.integer(each)) for each in bounds))


def subscript(f: Frame, container: Value, index: Value) -> Value:
    container = f.present(container)
    match container:
        case View() | Lazy():
            return indexing.loaded(f, indexing.subscripted(f, container, index))
        case Tuple(kind=Window()):
            return library.forms.read_window(f, container, index)
        case Tuple(items, kind) if isinstance(index, Slice):
            bounds = (
                None if each is None else f.known(each, "a bound of a tuple's slice")
                for each in (index.start, index.stop, index.step)
            )
            return Tuple(items[slice(*bounds)], list if kind is list else tuple)
        case Tuple():
            return _item_of_tuple(f, container, f.integer(index))
        case Iterable(length, item):
            return item(f.freeze(indexing.wrapped(f, index, length)))
        case Constant(str() | bytes()):
            f.refuse(refusals.STRING)
        case Constant(dict()):
            f.refuse(refusals.DICT)
    f.refuse(f"only an array or a tuple can be indexed, but this is {describe(container)}")


def _item_of_tuple(f: Frame, sequence: Tuple, index: Scalar) -> Value:
    size = len(sequence.items)
    if (index.constant is not None and not -size <= index.constant < size) or not size:
        f.refuse(f"{describe(sequence)} has no item {index}")
    if index.constant is not None:
        return sequence.items[int(index.constant)]
    index = f.freeze(indexing.wrapped(f, index, literal(size)))
    outside = expression(boolean, f"uint64_t({index}) >= {size}")
    if not (f.is_nonnegative(index) and f.is_nonnegative(literal(size - 1) - index)):
        f.fail("IndexError", "tuple index out of range", when=outside)

    def between(first: int, end: int) -> Value:
        if end - first == 1:
            return sequence.items[first]
        middle = (first + end) // 2
        is_early = infix(boolean, index, "<", literal(middle))
        return choose(f, is_early, lambda: between(first, middle), lambda: between(middle, end))

    return between(0, size)


def iterable(f: Frame, value: Value) -> Iterable:
    value = f.present(value)
    match value:
        case Iterable():
            return value
        case Range():
            return loops.as_iterable(f, value)
        case View(shape=(length, *_)) | Lazy(shape=(length, *_)):
            whole = joins.settle(f, value)
            return Iterable(length, lambda k: subscript(f, whole, k))
        case Tuple(items):
            fixed = joins.settle(f, value)
            return Iterable(literal(len(items)), lambda k: subscript(f, fixed, k))
        case Constant(str() | dict() | set() as thing):
            f.refuse(refusals.STRING if isinstance(thing, str) else refusals.DICT)
    f.refuse(f"a sequence is needed here, but this is {describe(value)}")


def unpack(f: Frame, value: Value, wanted: int | None = None) -> list[Value]:
    value = f.present(value)
    if isinstance(value, Tuple):
        if wanted not in (None, len(value.items)):
            f.refuse(f"{describe(value)} cannot be unpacked into {wanted} names")
        return list(value.items)
    items = iterable(f, value)
    if wanted is None:
        wanted = f.known(items.length, "the length of what * unpacks")
    arrays.require_equal(f, items.length, literal(wanted), "cannot unpack")
    return [items.item(literal(k)) for k in range(wanted)]


def comprehension(f: Frame, node: ast.ListComp | ast.GeneratorExp) -> View:
    """As an array, which only the library's functions are given."""
    (first, *others) = node.generators
    if others or first.ifs:
        f.refuse(refusals.LIST)
    items = iterable(f, evaluate(f, first.iter))
    outer = f.names, f.carried

    def item(k: Scalar) -> Value:
        f.names, f.carried = dict(outer[0]), {}
        statements.assign(f, first.target, items.item(k))
        found = calls.library_operand(f, node.elt)
        f.names, f.carried = outer
        return indexing.from_sequence(f, found) if isinstance(found, Tuple) else found

    with f.into(Block()):
        sample = item(literal(0))
    inner = sample.shape if isinstance(sample, View | Lazy) else ()
    if any(extent.constant is None for extent in inner):
        f.refuse("the rows of a comprehension must have a constant length. Fill an array in loops")
    made = arrays.allocate(
        f, (f.array(sample) if inner else f.scalar(sample)).dtype, (items.length, *inner)
    )
    with arrays.nest(f, (items.length,), is_parallel=False) as (k,):
        indexing.store(f, made, k, item(k))
    return made
