"""`for` and `while`. A body is translated until the types at the loop's head stop growing."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator

from jitrun._translator import arrays, expressions, joins, liveness, operators, statements
from jitrun._translator.bounds import Polynomial
from jitrun._translator.emitter import Block
from jitrun._translator.frame import Edge, Environment, Frame, Loop, RestartError
from jitrun._translator.scalars import ZERO, Scalar, call, convert, count, literal
from jitrun._translator.values import Iterable, Range, Tuple, Value, View
from jitrun.types import int64

# Emits a loop's head and its closing brace. It gives what emits the end of an iteration.
Opening = Callable[[Loop], contextlib.AbstractContextManager[Callable[[], None]]]


def as_iterable(f: Frame, steps: Range) -> Iterable:
    start, stop, step = (convert(each, int64) for each in (steps.start, steps.stop, steps.step))
    if step.constant in (1, -1):
        length = operators.extreme(
            f, "max", stop - start if step.constant == 1 else start - stop, ZERO
        )
    else:
        length = count(call(int64, "jitrun::range_size", start, stop, step).code)
    return Iterable(f.freeze(length, "n"), lambda k: convert(k * step + start, steps.dtype))


def execute(f: Frame, node: ast.For | ast.While) -> bool:
    if isinstance(node, ast.While):
        opening = _do_while if _surely_starts(f, node) else _while
        return _iterate(f, node, lambda loop: opening(f, node, loop), is_parallel=False)
    source = f.present(expressions.evaluate(f, node.iter))
    is_parallel = isinstance(source, Range) and source.is_parallel and _spreads(f, node)
    if not (isinstance(source, Range) and source.step.constant is not None):
        source = expressions.iterable(f, joins.settle(f, source))
    items = source

    def version() -> bool:
        return _iterate(f, node, lambda loop: _for(f, node, items, loop), is_parallel)

    if isinstance(items, Range) and _seldom_wraps(f, node, items):
        return statements.branch(
            f, node, operators.compare(f, ">=", items.start, ZERO), version, version
        )
    return version()


def _seldom_wraps(f: Frame, node: ast.For, steps: Range) -> bool:
    """Whether it is worth a second version, for a start that is not negative: a sparse row, say."""
    if (
        steps.step.constant != 1
        or steps.start.constant is not None
        or f.is_nonnegative(steps.start)
    ):
        return False
    nodes = [each for statement in node.body for each in ast.walk(statement)]
    subscripts = (ast.unparse(each.slice) for each in nodes if isinstance(each, ast.Subscript))
    is_innermost = not any(isinstance(each, ast.For | ast.While) for each in nodes)
    return is_innermost and ast.unparse(node.target) in subscripts


def _spreads(f: Frame, node: ast.For) -> bool:
    """As in Numba, a prange is a range unless it is the outermost in a parallel function."""
    target = (f.function.options or {}).get("target", f.unit.target)
    is_checked = f.unit.options.get("racecheck")
    if f.in_parallel or ("cpu" in (target, f.unit.target) and not is_checked):
        return False
    if _jumps(node.body) & {ast.Break, ast.Return}:
        f.unit.warnings[f.place] = "this prange runs in order, since a break or a return leaves it"
        return False
    return True


def _jumps(body: list[ast.stmt]) -> set[type[ast.stmt]]:
    """Which of `break`, `continue` and `return` may end this body of a loop early."""
    found: set[type[ast.stmt]] = set()
    for node in body:
        if isinstance(node, ast.Break | ast.Continue | ast.Return):
            found.add(type(node))
        elif isinstance(node, ast.If):
            found |= _jumps(node.body + node.orelse)
        elif isinstance(node, ast.For | ast.While):
            found |= (_jumps(node.body) & {ast.Return}) | _jumps(node.orelse)
    return found


@contextlib.contextmanager
def _for(
    f: Frame, node: ast.For, items: Range | Iterable, loop: Loop
) -> Iterator[Callable[[], None]]:
    has_name = isinstance(items, Range) and isinstance(node.target, ast.Name)
    name = f.fresh(ast.unparse(node.target) if has_name else "k")
    if isinstance(items, Range):
        start, stop, step = (
            convert(items.start, int64),
            convert(items.stop, int64),
            items.step.constant,
        )
    else:
        start, stop, step = ZERO, items.length, 1
    is_natural = f.is_nonnegative(start if step > 0 else stop + 1)
    is_small = start.polynomial.is_small and abs(step) < 2**16
    index = Scalar(int64, name, is_stable=True, polynomial=Polynomial.unknown(is_natural, is_small))
    allocations = f.effects.allocations

    def is_parallel() -> bool:
        if f.unit.target == "cuda" and f.effects.allocations != allocations:
            loop.why_serial = (
                "it makes arrays, which a GPU's threads cannot. The loops within it run on the GPU"
            )
        if loop.is_parallel and loop.why_serial:
            f.unit.warnings[f.place] = f"this prange runs in order, since {loop.why_serial}"
            f.unit.serial_places.add(f.place)
            raise RestartError
        return loop.is_parallel

    with arrays.counted_loop(f, index, start, stop, step, is_parallel):
        item = (
            convert(index, items.dtype).knowing(
                is_stable=True, polynomial=index.polynomial, wide=index
            )
            if isinstance(items, Range)
            else items.item(index)
        )
        statements.assign(f, node.target, item)
        yield lambda: None


@contextlib.contextmanager
def _while(f: Frame, node: ast.While, loop: Loop) -> Iterator[Callable[[], None]]:
    with f.into(Block()) as prelude:
        test = expressions.condition(f, node.test)
    loop.may_end = not (test.is_static and test.constant)
    if prelude.is_empty:
        with f.braces(f"while ({test})", *test.if_true):
            yield lambda: None
        return
    if node.orelse and liveness.rebound(node.test):
        f.refuse("a while with an else cannot have := in its test")
    with f.braces("while (true)"):
        f.block.append(prelude)
        _leave_unless(f, test, node)
        yield lambda: None


@contextlib.contextmanager
def _do_while(f: Frame, node: ast.While, loop: Loop) -> Iterator[Callable[[], None]]:
    with f.braces("while (true)"):
        loop.may_end = False
        yield lambda: _leave_unless(f, expressions.condition(f, node.test), node)


def _leave_unless(f: Frame, test: Scalar, node: ast.While) -> None:
    with f.braces(f"if ({operators.negation(test)})"):
        if node.orelse:
            f.emit("break;")
        else:  # As any break, it takes along the names that the test has bound.
            f.loops[-1].may_end = False
            leave(f, ast.Break())
    f.facts += test.if_true


def _surely_starts(f: Frame, node: ast.While) -> bool:
    """Numba sees that from a comparison of constants, and then the earlier types end there."""
    if (
        node.orelse
        or not isinstance(node.test, ast.Compare | ast.BoolOp)
        or liveness.rebound(node.test)
        or ast.Continue in _jumps(node.body)
    ):
        return False
    with f.into(Block()):
        test = expressions.condition(f, node.test)
    return test.is_static and test.constant is True


def leave(f: Frame, node: ast.Break | ast.Continue) -> None:
    loop = f.loops[-1]
    if isinstance(node, ast.Break):
        loop.breaks.append(joins.live_edge(f, f.liveness.after[loop.node]))
    else:
        loop.continues.append(joins.live_edge(f, loop.carried))
    f.emit(f"{ast.unparse(node)};")


def _iterate(f: Frame, node: ast.For | ast.While, opening: Opening, is_parallel: bool) -> bool:
    is_parallel &= f.place not in f.unit.serial_places
    parts = [node.target if isinstance(node, ast.For) else node.test, *node.body]
    updated = (
        name for name in liveness.augmented(*parts) if not isinstance(f.names.get(name), View)
    )
    changed = liveness.rebound(*parts).union(updated)
    carried = changed & f.liveness.at_head[node]
    if is_parallel:
        carried = carried.intersection(f.names)
    entry = joins.live_edge(f, carried)
    types = _widen(f, f.head_types.get(node, {}), [entry.types])
    apart = _pairs_apart(f, [entry], set(itertools.combinations(sorted(carried), 2)))
    unchanged = {name: value for name, value in f.names.items() if name not in changed}
    outer, since, rewind = f.carried, len(f.allocated), f.checkpoint()
    while True:
        loop = Loop(node, carried, is_parallel, frozenset(f.taken))
        f.carried = {name: each for name, each in outer.items() if name not in changed}
        with f.into(Block()) as block:
            variables = {name: _head_variable(f, name, types[name], entry, outer) for name in types}
            f.apart |= {_names_of(variables[a], variables[b]) for a, b in apart}
            before = f.placeholder()
            f.names = unchanged | variables
            _run_body(f, loop, opening)
        for path in loop.continues:
            joins.forbid_escape(f, Tuple(tuple(path.values.values())), since)
        wider = _widen(f, types, [_aged(f, path.types, since) for path in loop.continues])
        still_apart = _pairs_apart(f, loop.continues, apart)
        if (wider, still_apart) == (types, apart):
            break
        types, apart = wider, still_apart
        rewind()
    f.head_types[node] = types
    f.block.append(block)
    for path in loop.continues:
        joins.move(f, path, variables)
    goes_on = _exit(f, loop, before, unchanged | variables, since)
    for name, variable in f.carried.items():
        if variable is not outer.get(name) and _is_in(f.names.get(name), variable):
            f.names[name] = f.scalar(f.names[name]).knowing(is_stable=True)
    f.carried = outer
    return goes_on


def _run_body(f: Frame, loop: Loop, opening: Opening) -> None:
    was_parallel = f.in_parallel
    f.loops.append(loop)
    f.in_parallel |= loop.is_parallel
    with opening(loop) as finish_iteration:
        if statements.execute(f, loop.node.body):
            finish_iteration()
            loop.continues.append(joins.live_edge(f, loop.carried))
    f.in_parallel = was_parallel
    f.loops.pop()


def _is_in(value: Value | None, variable: Scalar) -> bool:
    return isinstance(value, Scalar) and value.code == variable.code


def _head_variable(
    f: Frame, name: str, kind: Value, entry: Edge, outer: dict[str, Scalar]
) -> Value:
    initial = entry.values.get(name)
    if not isinstance(kind, Scalar):
        return joins.declare(f, name, kind, initial)
    if name in outer and outer[name].dtype == kind.dtype and _is_in(initial, outer[name]):
        f.carried[name] = outer[name]
    else:
        f.carried[name] = Scalar(kind.dtype, f.scalar(joins.declare(f, name, kind, initial)).code)
    return joins.in_variable(kind, f.carried[name])


def _widen(f: Frame, types: Environment, paths: list[Environment]) -> Environment:
    def unbounded(leaf: joins.Leaf) -> Value:  # What a loop accumulates may overflow.
        if isinstance(leaf, View):
            return leaf
        return joins.number_type(leaf.dtype, all(atom.natural for atom in leaf.polynomial.atoms))

    paths = [types, *paths]
    return {
        name: joins.map_leaves(
            joins.common_type(f, name, (each[name] for each in paths if name in each)), unbounded
        )
        for name in sorted({name for each in paths for name in each})
    }


def _aged(f: Frame, types: Environment, since: int) -> Environment:
    """An array that an earlier iteration made is not the one that this iteration makes."""
    made = set(f.allocated[since:])

    def age(leaf: joins.Leaf) -> Value:
        if isinstance(leaf, Scalar):
            return leaf
        roots = (
            f"{site}@{len(f.loops)}" if (site := root.partition("@")[0]) in made else root
            for root in leaf.memory.roots
        )
        return dataclasses.replace(
            leaf, memory=dataclasses.replace(leaf.memory, roots=frozenset(roots))
        )

    return {name: joins.map_leaves(kind, age) for name, kind in types.items()}


def _pairs_apart(f: Frame, paths: list[Edge], pairs: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Arrays that a loop swaps may each be either, but are never the same."""

    def are_apart(a: Value | None, b: Value | None) -> bool:
        return isinstance(a, View) and isinstance(b, View) and not f.may_alias(a.memory, b.memory)

    return {
        (a, b)
        for a, b in pairs
        if all(are_apart(path.values.get(a), path.values.get(b)) for path in paths)
    }


def _names_of(*values: Value) -> frozenset[str]:
    return frozenset(joins.name_of(leaf) for value in values for leaf in joins.leaves(value))


def _exit(f: Frame, loop: Loop, before: Block, head: Environment, since: int) -> bool:
    f.names = dict(head)
    if not loop.breaks:
        return loop.may_end and statements.execute(f, loop.node.orelse)
    paths = list(loop.breaks)
    with f.into(Block()) as ended:
        if loop.may_end and statements.execute(f, loop.node.orelse):
            paths.append(joins.live_edge(f, f.liveness.after[loop.node]))
    f.names = joins.join(f, paths, before, head, since)
    if not ended.is_empty:
        with f.into(before, is_earlier=True):
            has_ended = f.variable(literal(True), "has_ended")
        for path in loop.breaks:
            path.block.append((f"{has_ended} = false;", f.place))
        statements.emit_if(f, has_ended, ended, Block())
    return True
