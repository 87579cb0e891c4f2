"""Writes one C++ function."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

from jitrun._errors import CompileError
from jitrun._translator import joins, library, liveness, signatures, statements
from jitrun._translator.emitter import Block, cxx_name
from jitrun._translator.frame import Effects, Environment, Frame, NotYetTypedError
from jitrun._translator.scalars import Scalar, literal
from jitrun._translator.source import Definition, Function, Place
from jitrun._translator.values import NONE, Constant, Optional, Tuple, Value, View, describe
from jitrun.types import DType


@dataclasses.dataclass
class Specialization:
    name: str
    python_name: str
    parameters: Environment  # Their types.
    result: Value | None = None  # Its type. None until a pass has found one.
    effects: Effects = dataclasses.field(default_factory=Effects)
    declarations: str = ""
    definition: str = ""
    is_recursive: bool = False

    @property
    def interface(self) -> object:
        effects = self.effects
        return (
            self.result,
            effects.written,
            list(effects.implicit),
            bool(effects.draws),
            bool(effects.allocations),
        )


class _Number(NamedTuple):
    value: Any
    dtype: DType


def pack_constants(value: Value) -> Value:
    """Makes its constant numbers a part of its type."""

    def pack(leaf: joins.Leaf) -> Value:
        is_constant = isinstance(leaf, Scalar) and leaf.constant is not None
        return (
            Constant(_Number(leaf.constant, leaf.dtype))
            if isinstance(leaf, Scalar) and is_constant
            else leaf
        )

    return joins.map_leaves(value, pack) if isinstance(value, Scalar | Tuple) else value


def unpack_constants(value: Value) -> Value:
    match value:
        case Constant(_Number(number, dtype)):
            return literal(number, dtype).knowing(is_static=True)
        case Tuple(items, kind):
            return Tuple(tuple(map(unpack_constants, items)), kind)
    return value


def specialize(
    caller: Frame, function: Function, definition: Definition, kinds: Environment
) -> Specialization:
    unit, is_library = caller.unit, library.is_written_here(function)
    key = (
        definition,
        tuple(kinds.items()),
        caller.in_parallel,
        function.signatures,
        is_library and caller.place,
    )
    if known := unit.specializations.get(key):
        assert isinstance(known, Specialization)
        known.is_recursive |= not known.definition
        if known.result is None:
            raise NotYetTypedError(
                caller.place.error(f"'{known.python_name}' never returns without calling itself")
            )
        return known
    if len(unit.specializations) > 2000 or caller.depth > 40:
        caller.refuse("these calls nest too deeply, or their types never stop changing")
    python_name = getattr(definition, "name", "lambda")
    stem, taken = cxx_name(python_name), {each.name for each in unit.specializations.values()}
    name = next(
        each for each in (f"{stem}_{k}" for k in range(1, len(taken) + 2)) if each not in taken
    )
    unit.python_names[name] = python_name
    made = unit.specializations[key] = Specialization(name, python_name, kinds)
    place = caller.place if is_library else place_of(function, definition)
    earlier = dict(unit.specializations)
    try:
        while True:
            f = Frame(unit, function, definition, place, caller.in_parallel)
            f.is_library, f.depth = is_library, caller.depth + 1
            assumed, made.definition = made.interface, ""
            write(f, made, definition, lambda f, values: values)
            if not made.is_recursive or made.interface == assumed:
                break
            unit.specializations = dict(earlier)
        if f.untyped:
            raise NotYetTypedError(f.untyped[0])
    except (CompileError, NotYetTypedError) as error:
        unit.specializations = {each: value for each, value in earlier.items() if value is not made}
        if isinstance(error, CompileError) and not is_library:
            note = caller.place.render("note", f"in this call of '{python_name}'")
            error.args = (f"{error.args[0]}\n{note}", *error.args[1:])
        raise
    return made


def place_of(function: Function, definition: Definition) -> Place:
    return Place(
        function.py_func.__code__.co_filename, definition.lineno, definition.col_offset + 1
    )


def write(
    f: Frame,
    made: Specialization,
    definition: Definition,
    adapt_results: Callable[[Frame, list[Value]], list[Value]],
    adapt_implicit: Callable[[Frame], list[str]] = lambda f: [
        f"{kind} {name}" for name, kind in f.effects.implicit.items()
    ],
    qualifier: str = "",
) -> None:
    if definition.args.kwarg:
        f.refuse("**kwargs cannot be compiled. Name the parameters")
    head = f.placeholder()
    declared = []
    values: Environment = {}
    for python_name, kind in made.parameters.items():
        leaves = joins.leaves(kind)
        names = [f.fresh(python_name) for _ in leaves]
        f.parameter_names += names
        declared += [
            f"{joins.cxx_type(leaf)} {name}" for leaf, name in zip(leaves, names, strict=True)
        ]
        values[python_name] = unpack_constants(joins.instantiate(kind, iter(names)))
        f.unit.records |= {
            leaf.memory.dtype.name: leaf.memory.dtype
            for leaf in leaves
            if leaf.dtype.kind == "V" and not isinstance(leaf, Scalar)
        }
    opening = f.placeholder()

    signature = None
    if f.function.signatures:
        given = [values[name] for name in liveness.parameters(definition)]
        signature = signatures.choose(f.function.signatures, given)
        if signature is None:
            f.refuse(signatures.mismatch(made.python_name, f.function.signatures, given))
        for name, wanted in zip(liveness.parameters(definition), signature.args, strict=True):
            values[name] = signatures.convert(f, values[name], wanted)
    for name, value in values.items():
        statements.bind(f, name, value)
    last = None
    if statements.execute(f, f.body):
        statements.give_back(f, NONE)
        last = f.returns[-1]

    place = f.place
    for path in f.returns:
        path.block.clear()
    results = [path.values[""] for path in f.returns]
    if signature and signature.return_type:
        for k, f.place in enumerate(f.return_places):
            with f.into(f.returns[k].block, is_earlier=True):
                results[k] = signatures.convert(f, f.present(results[k]), signature.return_type)
    kinds = [made.result] if made.result else []
    for path, result, f.place in zip(
        f.returns, adapt_results(f, results), f.return_places, strict=True
    ):
        joins.forbid_escape(f, result)
        kinds.append(path.types[""] if result is path.values[""] else joins.type_of(f, result))
        kinds = [joins.common_type(f, "", kinds)]
        path.values[""] = result
    if not kinds and f.untyped:
        raise NotYetTypedError(f.untyped[0])
    made.result = kinds[0] if kinds else NONE
    if not isinstance(made.result, Scalar | View | Tuple | Optional | Constant):
        f.refuse(f"{describe(made.result)} cannot be returned")
    for path, f.place in zip(f.returns, f.return_places, strict=True):
        with f.into(path.block, is_earlier=True):
            parts = joins.codes(f, path.values[""], made.result)
            if parts or path is not last:
                f.emit(
                    f"return {{{', '.join(parts)}}};"
                    if parts[1:]
                    else " ".join(["return", *parts]) + ";"
                )
    f.place = place

    members = list(map(joins.cxx_type, joins.leaves(made.result)))
    result_type, struct = (members or ["void"])[0], ""
    if members[1:]:
        result_type = f"{made.name}_result"
        struct = f"struct {result_type} {{ {''.join(f'{kind} item{k}; ' for k, kind in enumerate(members))}}};\n"
    with f.into(opening):
        declared += adapt_implicit(f)
    qualifier = qualifier or "__device__ " * (f.unit.form == "kernel")
    prototype = f"{qualifier}{result_type} {made.name}({', '.join(declared)})"
    head.append((f"{prototype} {{", place))
    f.emit("}")
    made.effects = f.effects
    made.declarations = struct + f"{prototype};\n" * made.is_recursive
    made.definition = Block(f.block).render()
