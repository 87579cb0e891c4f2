"""Statements, other than loops."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence

from jitrun._errors import CompileError
from jitrun._translator import (
    arrays,
    calls,
    expressions,
    indexing,
    joins,
    loops,
    operators,
    refusals,
)
from jitrun._translator.emitter import Block
from jitrun._translator.frame import UNNAMED, Frame, NotYetTypedError
from jitrun._translator.scalars import Scalar, expression
from jitrun._translator.values import (
    NONE,
    Constant,
    Iterable,
    Lazy,
    Text,
    Tuple,
    Value,
    View,
    describe,
)
from jitrun.types import boolean, int64


def execute(f: Frame, body: Sequence[ast.stmt]) -> bool:
    """Says whether any path reaches the end."""
    try:
        for node in body:
            with f.at(node):
                if not _execute(f, node):
                    return False
    except NotYetTypedError as pending:
        f.untyped.append(pending.error)
        return False
    return True


def _execute(f: Frame, node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name(name)], ast.Lambda() as inner) | (ast.FunctionDef(name) as inner):
            f.names[name] = Constant(calls.define_inner(f, inner))
        case ast.Assign([ast.Subscript(container, index)], source):
            value, *place = expressions.operands(f, [source, container, index])
            _store(f, place[0], place[1], value)
        case ast.Assign([ast.Name(name)], source):
            with _accumulating(f, name):
                bind(f, name, expressions.evaluate(f, source))
        case ast.Assign([target], source) | ast.AnnAssign(target, value=ast.expr() as source):
            assign(f, target, expressions.evaluate(f, source))
        case ast.Assign(targets, source):
            value = joins.settle(f, expressions.evaluate(f, source))
            for target in targets:
                assign(f, target, value)
        case ast.AugAssign(target, symbol, source):
            _update(f, target, expressions.SYMBOLS[type(symbol)], source)
        case ast.If():
            return _if(f, node)
        case ast.For() | ast.While():
            return loops.execute(f, node)
        case ast.Break() | ast.Continue():
            loops.leave(f, node)
            return False
        case ast.Return(result):
            give_back(f, NONE if result is None else expressions.evaluate(f, result))
            return False
        case ast.Raise(ast.Call(kind, arguments)):
            _raise(f, expressions.evaluate(f, kind), arguments)
            return False
        case ast.Raise(ast.expr() as kind):
            _raise(f, expressions.evaluate(f, kind), [])
            return False
        case ast.Assert(test, message):
            holds = expressions.condition(f, test)
            if holds.constant is not True and __debug__:
                shown = message or ast.copy_location(ast.Constant(ast.unparse(test)), test)
                with f.braces(f"if ({operators.negation(holds)})"):
                    _raise(f, Constant(AssertionError), [shown])
                f.facts += holds.if_true
        case ast.Import(names):
            for each in names:
                module = importlib.import_module(each.name)
                top = each.name.partition(".")[0]
                f.names[each.asname or top] = Constant(module if each.asname else sys.modules[top])
        case ast.ImportFrom(str() as name, names, 0):
            module = importlib.import_module(name)
            for each in names:
                f.names[each.asname or each.name] = expressions.attribute(
                    f, Constant(module), each.name
                )
        case ast.Expr(source):
            f.discard(expressions.evaluate(f, source))
        case ast.Delete(targets) if all(isinstance(each, ast.Name) for each in targets):
            pass
        case ast.Pass() | ast.AnnAssign():
            pass
        case _:
            f.refuse(refusals.of_syntax(node))
    return True


def give_back(f: Frame, value: Value) -> None:
    f.returns.append(
        joins.edge(f, {"": value if isinstance(value, Scalar) else joins.settle(f, value)})
    )
    f.returns[-1].block.append(("return;", f.place))  # Until the result's type is known.


def bind(f: Frame, name: str, value: Value) -> None:
    if name in f.function.locals and isinstance(value, Scalar):
        value = f.cast(value, f.function.locals[name])
    variable = f.carried.get(name)
    if variable and isinstance(value, Scalar) and value.dtype == variable.dtype:
        if variable.dtype == boolean and value.constant is not None:  # As a reduction.
            f.emit(f"{variable} {'|' if value.constant else '&'}= {value};")
        elif value.code != variable.code:
            f.emit(f"{variable} = {value};")
        f.names[name] = variable.knowing(polynomial=value.polynomial)
        return
    if (
        isinstance(value, View)
        and f.python_names.get(value.memory.name) == UNNAMED
        and value.is_whole
    ):
        f.python_names[value.memory.name] = name
    f.names[name] = joins.settle(f, value, name)


def assign(f: Frame, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            bind(f, name, value)
        case ast.Tuple(targets) | ast.List(targets):
            items = expressions.unpack(f, value, len(targets))
            names = [each.id if isinstance(each, ast.Name) else "t" for each in targets]
            items = [joins.settle(f, item, name) for item, name in zip(items, names, strict=True)]
            for each, item in zip(targets, items, strict=True):
                assign(f, each, item)
        case ast.Subscript() | ast.Attribute():
            _store(f, *_place(f, target), value)
        case _:
            f.refuse("a starred target cannot be compiled. Slice the tuple")


def _place(f: Frame, target: ast.Subscript | ast.Attribute) -> tuple[Value, Value]:
    if isinstance(target, ast.Attribute):
        return expressions.evaluate(f, target.value), Constant(target.attr)
    container, index = expressions.operands(f, [target.value, target.slice])
    return container, index


def _store(f: Frame, container: Value, index: Value, value: Value) -> None:
    container = f.present(container)
    if isinstance(container, Iterable) and container.place:
        container, index = container.place(indexing.wrapped(f, index, container.length))
    if (
        isinstance(index, Constant)
        and index.value in ("real", "imag")
        and isinstance(container, View)
        and container.dtype.kind == "c"
    ):
        container, index = expressions.attribute(f, container, index.value), Constant(...)
    if isinstance(container, Tuple) and container.kind is list:
        f.refuse("a list cannot be changed. Use an array, as np.array([...]) or np.zeros(n) makes")
    indexing.store(f, arrays.writable(f, container), index, value)


def _update(f: Frame, target: ast.expr, symbol: str, source: ast.expr) -> None:
    if isinstance(target, ast.Name):
        old, change = expressions.operands(f, [target, source])
        if isinstance(old, View):
            return _update_array(f, target, old, symbol, change)
        return _update_number(f, target.id, old, symbol, change)
    assert isinstance(target, ast.Subscript | ast.Attribute)
    container, index = _place(f, target)
    before, stores = f.placeholder(), f.effects.stores
    change = expressions.evaluate(f, source)
    calls_writer = stores != f.effects.stores  # Then the old value is read before that call.
    with f.into(before, is_earlier=True) if calls_writer else contextlib.nullcontext():
        index = joins.settle(f, index) if calls_writer else index
        if isinstance(container, Iterable) and container.place:
            container, index = container.place(indexing.wrapped(f, index, container.length))
        part = indexing.subscripted(f, container, index) if isinstance(container, View) else NONE
        old = indexing.loaded(f, part) if isinstance(part, View | Lazy) else NONE
        old = joins.settle(f, old) if calls_writer else old
    if isinstance(old, View):
        return _update_array(f, target, old, symbol, change)
    new = change if old == NONE else expressions.binary(f, symbol, old, change)
    if isinstance(part, View):
        return arrays.set_element(f, arrays.writable(f, part), [], f.scalar(new))
    return _store(f, container, index, new)


def _update_number(f: Frame, name: str, old: Value, symbol: str, change: Value) -> None:
    variable = f.carried.get(name)
    are_flags = all(isinstance(each, Scalar) and each.dtype == boolean for each in (old, change))
    if variable and are_flags and f.scalar(old).code == variable.code and symbol in ("&", "|"):
        f.emit(f"{variable} {symbol}= {change};")  # In this form it is a reduction.
        f.names[name] = expression(boolean, variable.code)
    else:
        with _accumulating(f, name):
            bind(f, name, expressions.binary(f, symbol, old, change))


@contextlib.contextmanager
def _accumulating(f: Frame, name: str) -> Iterator[None]:
    variable = f.carried.get(name)
    f.accumulator = (
        variable.code if variable and not any(loop.is_parallel for loop in f.loops[-1:]) else ""
    )
    yield
    f.accumulator = ""


def _update_array(f: Frame, target: ast.expr, view: View, symbol: str, change: Value) -> None:
    """If all the iterations of a prange update the same elements, that is a reduction."""
    view = arrays.writable(f, view)
    loop = next((each for each in f.loops if each.is_parallel), None)
    names = re.findall(
        r"\w+", " ".join([view.memory.name, *(each.start.code for each in view.subscripts)])
    )
    if loop and not (f.taken - loop.invariant).intersection(names):
        if symbol in ("+", "-") and view.dtype.kind in "iuf" and view.dtype.size >= 4:
            function = "atomicAdd" if symbol == "+" else "atomicSub"

            def add(f: Frame, view: View, at: Sequence[Scalar], value: Scalar) -> None:
                f.emit(f"::{function}(&{arrays.lvalue(f, view, at)}, {f.cast(value, view.dtype)});")

            return arrays.assign(f, view, change, add)
        loop.why_serial = f"each iteration updates all of '{ast.unparse(target)}'"
    result = expressions.binary(f, symbol, view, change)
    if isinstance(result, Lazy) and "biufc".index(result.dtype.kind) > max(
        2, "biufc".index(view.dtype.kind)
    ):
        f.refuse(
            f"an array of {view.dtype} cannot be updated with {result.dtype}. Assign to a new name"
        )
    return arrays.assign(f, view, result)


def _as_extremum(f: Frame, node: ast.If) -> bool:
    """`if x > m: m = x` is `m = max(m, x)`, which a parallel loop can reduce."""
    match node:
        case ast.If(
            ast.Compare(left, [ast.Gt() | ast.Lt() as order], [right]),
            [ast.Assign([ast.Name(name)], new)],
            [],
        ) if name in f.carried:
            sides = [ast.unparse(each) for each in (left, right)]
            if sorted(sides) != sorted([name, ast.unparse(new)]):
                return False
            with f.into(Block()) as block:
                stores = f.effects.stores + f.effects.draws
                old, value = f.names.get(name), expressions.evaluate(f, new)
            if not (
                isinstance(old, Scalar) and isinstance(value, Scalar) and old.dtype == value.dtype
            ):
                return False
            if stores != f.effects.stores + f.effects.draws:
                return False
            f.block.append(block)
            keeps_greater = isinstance(order, ast.Gt) == (sides[1] == name)
            bind(f, name, operators.extreme(f, "max" if keeps_greater else "min", old, value))
            return True
    return False


def _if(f: Frame, node: ast.If) -> bool:
    if _as_extremum(f, node):
        return True
    then, otherwise = (functools.partial(execute, f, each) for each in (node.body, node.orelse))
    return branch(f, node, expressions.condition(f, node.test), then, otherwise)


def branch(
    f: Frame, node: ast.stmt, test: Scalar, then: Callable[[], bool], otherwise: Callable[[], bool]
) -> bool:
    """Each arm emits its statements, and says whether a path reaches its end."""
    if test.is_static:
        return then() if test.constant else otherwise()
    before, outer, since = f.placeholder(), f.names, len(f.allocated)
    arms, ends, paths = [], [], []
    for emit_arm, facts in ((then, test.if_true), (otherwise, test.if_false)):
        f.names = dict(outer)
        with f.into(Block(), *facts) as arm:
            goes_on = emit_arm()
            ends.append((f.names, f.facts) if goes_on else None)
            if goes_on:
                paths.append(joins.live_edge(f, f.liveness.after[node]))
        arms.append(arm)
    if len(paths) == 1:  # The arm that goes on needs no braces, and so keeps its variables.
        k = int(ends[0] is None)
        emit_if(f, test if k else operators.negation(test), arms[1 - k], Block())
        f.block.append(arms[k])
        f.names, f.facts = next(filter(None, ends))
        return True
    f.names = joins.join(f, paths, before, outer, since)
    emit_if(f, test, *arms)
    return bool(paths)


def emit_if(f: Frame, test: Scalar, then: Block, otherwise: Block) -> None:
    f.emit(f"if ({test}) {{")
    f.block.append(then)
    if not otherwise.is_empty:
        f.emit("} else {")
        f.block.append(otherwise)
    f.emit("}")


def _raise(f: Frame, kind: Value, arguments: Sequence[ast.expr]) -> None:
    thing = kind.value if isinstance(kind, Constant) else None
    if not (isinstance(thing, type) and issubclass(thing, BaseException)):
        f.refuse(f"only a class of exceptions can be raised, not {describe(kind)}")
    f.unit.exceptions[thing.__name__] = thing
    parts: list[str | Scalar] = []
    for k, node in enumerate(arguments):
        parts += [", "] * bool(k)
        try:
            with f.into(Block()) as block:
                value = expressions.evaluate(f, node)
        except CompileError:  # The message is then shown as it is written.
            parts.append(ast.unparse(node))
            continue
        f.block.append(block)
        for item in value.items if isinstance(value, Tuple) and value.kind is Text else [value]:
            if isinstance(item, Scalar) and item.constant is None:
                parts.append(f.cast(item, int64) if item.dtype.kind in "iu" else f"<{item.dtype}>")
            elif isinstance(item, Scalar | Constant):
                parts.append(str(item.constant if isinstance(item, Scalar) else item.value))
            else:
                parts.append(f"<{describe(item)}>")
    f.fail(thing.__name__, *parts)
