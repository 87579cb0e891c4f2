"""Calls. A Python function becomes one C++ function for each list of its arguments' types."""

from __future__ import annotations

import ast
import dataclasses
import inspect
import itertools
import sys
import types
from collections.abc import Mapping, Sequence
from typing import Any

from jitrun._translator import (
    arrays,
    expressions,
    functions,
    joins,
    library,
    liveness,
    refusals,
    source,
)
from jitrun._translator.frame import Environment, Frame, NotConstantError, RestartError
from jitrun._translator.scalars import Scalar
from jitrun._translator.source import Definition, Function
from jitrun._translator.values import (
    Constant,
    Method,
    Optional,
    Range,
    Tuple,
    Value,
    View,
    describe,
)


@dataclasses.dataclass(frozen=True)
class Inner:
    """A def or lambda within a function. With the values that it `captures`, it makes a Tuple."""

    definition: Definition
    outer: Function
    defaults: tuple[tuple[str, Constant], ...]
    captures: tuple[str, ...] = ()

    __name__ = "function"


def define_inner(f: Frame, node: Definition) -> Inner:
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    pairs = [
        *zip(positional[::-1], given.defaults[::-1], strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    defaults = [
        (each.arg, functions.pack_constants(expressions.evaluate(f, default)))
        for each, default in pairs
        if default
    ]
    if any(joins.leaves(value) for _, value in defaults):
        f.refuse("the defaults of an inner function must be constants")
    return Inner(node, f.function, tuple((name, Constant(value)) for name, value in defaults))


def capture(f: Frame, inner: Inner, within: tuple[Inner, ...] = ()) -> Value:
    if inner in within:
        return Constant(inner)
    names = sorted(liveness.free_names(inner.definition) & (f.local_names | f.names.keys()))

    def value_of(name: str) -> Value:
        value = f.names.get(name)
        if isinstance(value, Constant) and isinstance(value.value, Inner):
            return capture(f, value.value, (*within, inner))
        return expressions.lookup(f, name)

    return Tuple(tuple(map(value_of, names)), dataclasses.replace(inner, captures=tuple(names)))


def library_operand(f: Frame, node: ast.expr) -> Value:
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        with f.at(node):
            return expressions.comprehension(f, node)
    return expressions.evaluate(f, node)


def evaluate(f: Frame, node: ast.Call) -> Value:
    callee = expressions.evaluate(f, node.func)
    names = [each.arg for each in node.keywords if each.arg]
    if len(names) != len(node.keywords):
        f.refuse("** in a call cannot be compiled. Name the arguments")
    is_library = isinstance(callee, Constant) and library.find(callee.value)
    if isinstance(callee, Constant) and not is_library:
        function_of(f, callee.value, ast.unparse(node.func))  # Its refusal comes before theirs.
    nodes = [*node.args, *(each.value for each in node.keywords)]
    values = expressions.operands(f, nodes, library_operand if is_library else expressions.evaluate)
    if is_library:  # What gives its argument back must not pass for a literal.
        values = [v.knowing(is_static=False) if isinstance(v, Scalar) else v for v in values]
    count = len(values) - len(names)
    return call(f, callee, values[:count], dict(zip(names, values[count:], strict=True)))


def function_of(f: Frame, thing: Any, spelling: str = "") -> Function | None:
    """None for a named tuple's class."""
    if isinstance(function := getattr(thing, "_function", None), Function):
        return function
    if isinstance(thing, type) and issubclass(thing, tuple) and hasattr(thing, "_fields"):
        return None
    thing = getattr(thing, "py_func", thing)  # One that Numba has decorated.
    module = getattr(thing, "__module__", None) or type(thing).__module__
    if isinstance(thing, types.FunctionType) and not _is_library(module):
        return f.unit.helpers.setdefault(thing, Function(thing))
    name = spelling or getattr(thing, "__name__", type(thing).__name__)
    f.refuse(refusals.of_callee(thing, name, module, _is_library(module)))


def _is_library(module: str) -> bool:
    """Python's own modules and NumPy's are not read, though a user's file may have such a name."""
    package = module.partition(".")[0]
    path = getattr(sys.modules.get(module), "__file__", None) or sys.base_prefix
    is_standard = package in sys.stdlib_module_names and path.startswith(sys.base_prefix)
    return is_standard or package in ("numba", "numpy", "pandas", "scipy")


def call(f: Frame, callee: Value, positional: Sequence[Value], named: Mapping[str, Value]) -> Value:
    match callee:
        case Method(implementation, receiver):
            return library.apply(f, implementation, [receiver, *positional], named)
        case Constant(thing) if implementation := library.find(thing):
            return library.apply(f, implementation, positional, named)
        case Tuple(items, Inner() as inner):
            function = dataclasses.replace(inner.outer, signatures=(), locals={}, form="jit")
            defaults = {
                name: functions.unpack_constants(each.value) for name, each in inner.defaults
            }
            arguments = bind(f, inner.definition, defaults, positional, named)
            captured = dict(zip(inner.captures, items, strict=True))
            return invoke(f, function, inner.definition, arguments | captured)
        case Constant(thing):
            found = function_of(f, thing)
            if found is None:
                return _named_tuple(f, thing, positional, named)
            _adopt_options(f, found)
            if found.form in library.FORMS:
                return library.FORMS[found.form](f, found, positional, named)
            return call_function(f, found, positional, named)
    f.refuse(f"{describe(callee)} cannot be called")


def _named_tuple(
    f: Frame, kind: Any, positional: Sequence[Value], named: Mapping[str, Value]
) -> Value:
    defaults = {
        name: expressions.from_python(f, each)
        for name, each in kind._field_defaults.items()
        if name in kind._fields[len(positional) :]
    }
    try:
        return Tuple(tuple(kind(*positional, **defaults | dict(named))), kind)
    except TypeError as problem:
        f.refuse(str(problem))


def _adopt_options(f: Frame, function: Function) -> None:
    """A caller takes on its callee's checks and, if it names no target, a parallel one's target."""
    for check in ("boundscheck", "racecheck"):
        if (function.options or {}).get(check) and not f.unit.options.get(check):
            f.unit.options[check] = True
            raise RestartError
    wanted = (function.options or {}).get("target", "cpu")
    if (
        function.form == "device"
        or wanted in ("cpu", f.unit.target)
        or not f.unit.may_choose_target
    ):
        return
    if wanted == "cuda":
        name = function.py_func.__name__
        f.refuse(
            f"'{name}' is for the target cuda, but its caller names no target. Give the caller one"
        )
    f.unit.target = wanted
    raise RestartError


def definition_of(f: Frame, function: Function) -> Definition:
    if function.py_func not in f.unit.definitions:
        f.unit.definitions[function.py_func] = source.parse(function.py_func)
    return f.unit.definitions[function.py_func]


def call_function(
    f: Frame, function: Function, positional: Sequence[Value], named: Mapping[str, Value]
) -> Value:
    definition = definition_of(f, function)
    parameters = inspect.signature(function.py_func, follow_wrapped=False).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
    values = {name: expressions.from_python(f, each, name) for name, each in defaults.items()}
    return invoke(f, function, definition, bind(f, definition, values, positional, named))


def bind(
    f: Frame,
    definition: Definition,
    defaults: Environment,
    positional: Sequence[Value],
    named: Mapping[str, Value],
) -> Environment:
    given, name = definition.args, getattr(definition, "name", "lambda")
    ordered = [each.arg for each in (*given.posonlyargs, *given.args)]
    bound = dict(zip(ordered, positional, strict=False))
    if given.vararg:
        bound[given.vararg.arg] = Tuple(tuple(positional[len(ordered) :]))
    elif len(positional) > len(ordered):
        f.refuse(f"'{name}' takes {len(ordered)} arguments, but is given {len(positional)}")
    for keyword in named:
        if keyword in bound:
            f.refuse(f"'{name}' is given '{keyword}' twice")
        if keyword not in liveness.parameters(definition):
            f.refuse(f"'{name}' has no parameter '{keyword}'")
    bound = defaults | bound | dict(named)
    for parameter in liveness.parameters(definition):
        if parameter not in bound:
            f.refuse(f"'{name}' is given no '{parameter}'")
    return {parameter: bound[parameter] for parameter in liveness.parameters(definition)}


def invoke(f: Frame, function: Function, definition: Definition, arguments: Environment) -> Value:
    arguments = {
        name: each if isinstance(each, Scalar) else joins.settle(f, each, name)
        for name, each in arguments.items()
    }
    for name, value in arguments.items():
        if not isinstance(value, Scalar | View | Tuple | Constant | Optional | Range):
            f.refuse(f"{describe(value)} cannot be passed as '{name}'")
    views = [
        leaf
        for value in arguments.values()
        for leaf in joins.leaves(value)
        if isinstance(leaf, View)
    ]

    # The callee knows only which of its arrays may overlap.
    roots = {str(k): view.memory.roots for k, view in enumerate(views)}
    labels = [{str(k)} for k in range(len(views))]
    for (j, a), (k, b) in itertools.combinations(enumerate(views), 2):
        if f.may_alias(a.memory, b.memory):
            roots[f"{j}&{k}"] = a.memory.roots & b.memory.roots
            labels[j].add(f"{j}&{k}")
            labels[k].add(f"{j}&{k}")

    def specialize(keeps_owners: bool) -> functions.Specialization:
        own = iter(labels)

        def relabel(leaf: joins.Leaf) -> Value:
            if isinstance(leaf, Scalar):
                return leaf
            owner = leaf.memory.owner if keeps_owners else None
            return dataclasses.replace(
                leaf,
                memory=dataclasses.replace(leaf.memory, roots=frozenset(next(own)), owner=owner),
            )

        kinds = {
            name: joins.map_leaves(joins.type_of(f, value), relabel)
            for name, value in arguments.items()
        }
        return functions.specialize(f, function, definition, kinds)

    with_constants = {name: functions.pack_constants(value) for name, value in arguments.items()}
    if library.is_written_here(function):
        arguments = with_constants
    try:
        callee = specialize(keeps_owners=False)
    except NotConstantError:
        arguments = with_constants
        callee = specialize(keeps_owners=False)
    assert callee.result is not None
    shown = {
        root
        for leaf in joins.leaves(callee.result)
        if isinstance(leaf, View)
        for root in leaf.memory.roots
    }
    if any(str(k) in shown and view.memory.owner for k, view in enumerate(views)):
        callee = specialize(keeps_owners=True)
    return _emit_call(f, callee, arguments, roots)


def _emit_call(
    f: Frame,
    callee: functions.Specialization,
    arguments: Environment,
    roots: dict[str, frozenset[str]],
) -> Value:
    effects, result = callee.effects, callee.result
    assert result is not None
    passed = [
        code
        for name, value in arguments.items()
        for code in joins.codes(f, value, callee.parameters[name])
    ]
    code = f"py::{callee.name}({', '.join([*passed, *effects.implicit])})"
    written = {root for label in effects.written for root in roots.get(label, ())}
    for leaf in joins.leaves(Tuple(tuple(arguments.values()))):
        if isinstance(leaf, View) and leaf.memory.owner and leaf.memory.roots & written:
            arrays.check_writable(f, leaf)  # To the callee, an array with an owner never is const.
    f.effects.written |= written
    f.effects.implicit |= effects.implicit
    f.effects.stores += bool(written)
    f.effects.draws += bool(effects.draws)
    f.effects.allocations += bool(effects.allocations)

    leaves = joins.leaves(result)
    if not leaves:
        f.emit(f"{code};")
        return result
    name = f.fresh(f"{callee.python_name}_result")
    f.python_names[name] = f"{callee.python_name}(...)"
    f.emit(f"const auto {name} = {code};")
    names = [name]
    if leaves[1:]:
        names = [f.fresh("t") for _ in leaves]
        for k, each in enumerate(names):
            f.emit(f"const auto {each} = {name}.item{k};")

    def localize(leaf: joins.Leaf) -> Value:
        if isinstance(leaf, Scalar):
            return leaf
        made = {
            label: f"{name}/{label.replace('@', '/')}" for label in leaf.memory.roots - roots.keys()
        }
        f.allocated += made.values()
        own = frozenset(made.values()).union(*(roots.get(label, ()) for label in leaf.memory.roots))
        return dataclasses.replace(leaf, memory=dataclasses.replace(leaf.memory, roots=own))

    return joins.instantiate(joins.map_leaves(result, localize), iter(names))
