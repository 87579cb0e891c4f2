"""Writes one C++ function."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple

from jitrun._errors import CompileError
from jitrun._translator import entry, joins, library, liveness, signatures, statements
from jitrun._translator.emitter import cxx_name
from jitrun._translator.frame import Effects, Environment, Frame, NotYetTypedError
from jitrun._translator.scalars import Scalar, literal
from jitrun._translator.source import Definition, Function, Place
from jitrun._translator.values import NONE, Constant, Optional, Tuple, Value, View, describe
from jitrun.types import DType, Type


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
            write(f, made, definition)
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


def write(f: Frame, made: Specialization, definition: Definition, is_entry: bool = False) -> None:
    if definition.args.kwarg:
        f.refuse("**kwargs cannot be compiled. Name the parameters")
    head, opening = f.placeholder(), f.placeholder()
    parameters, result_type = _bind_parameters(f, made, definition)
    falls_off = statements.execute(f, f.body)
    if falls_off:
        statements.give_back(f, NONE)
    _emit_returns(f, made, result_type, is_entry)
    if falls_off and not joins.leaves(made.result or NONE):
        f.returns[-1].block.clear()
    f.emit("}")

    members = list(map(joins.cxx_type, joins.leaves(made.result or NONE)))
    result, struct = (members or ["void"])[0], ""
    if members[1:]:
        result = f"{made.name}_result"
        listed = "".join(f"{kind} item{k}; " for k, kind in enumerate(members))
        struct = f"struct {result} {{ {listed}}};\n"
    with f.into(opening):
        implicit = [f"{kind} {name}" for name, kind in f.effects.implicit.items()]
        parameters += entry.implicit_parameters(f) if is_entry else implicit
    qualifier = ("__global__ " if is_entry else "__device__ ") * (f.unit.form == "kernel")
    prototype = f"{qualifier}{result} {made.name}({', '.join(parameters)})"
    head.append((f"{prototype} {{", f.place))
    made.effects = f.effects
    made.declarations = struct + f"{prototype};\n" * made.is_recursive
    made.definition = f.block.render()


def _bind_parameters(
    f: Frame, made: Specialization, definition: Definition
) -> tuple[list[str], Type | None]:
    """Gives their C++ declarations, and the result's type if a signature declares it."""
    declarations = []
    values: Environment = {}
    for python_name, kind in made.parameters.items():
        names = []
        for leaf in joins.leaves(kind):
            names.append(f.fresh(python_name))
            declarations.append(f"{joins.cxx_type(leaf)} {names[-1]}")
            if leaf.dtype.kind == "V":
                f.unit.records[leaf.dtype.name] = leaf.dtype
        values[python_name] = unpack_constants(joins.instantiate(kind, iter(names)))
    leaves = enumerate(joins.leaves(Tuple(tuple(values.values()))))
    f.parameters = {k: leaf.memory for k, leaf in leaves if isinstance(leaf, View)}
    signature = None
    if declared := f.function.signatures:
        given = [values[name] for name in liveness.parameters(definition)]
        signature = signatures.choose(declared, given)
        if signature is None:
            f.refuse(signatures.mismatch(made.python_name, declared, given))
        for name, wanted in zip(liveness.parameters(definition), signature.args, strict=True):
            values[name] = signatures.convert(f, values[name], wanted)
    for name, value in values.items():
        statements.bind(f, name, value)
    return declarations, signature.return_type if signature else None


def _emit_returns(f: Frame, made: Specialization, declared: Type | None, is_entry: bool) -> None:
    if not f.returns and f.untyped:
        raise NotYetTypedError(f.untyped[0])
    results = []
    for path in f.returns:
        path.block.clear()
        with f.resuming(path):
            result = path.values[""]
            results.append(signatures.convert(f, result, declared) if declared else result)
    if is_entry:
        results = entry.hand_over(f, results)
    for path, result in zip(f.returns, results, strict=True):
        with f.resuming(path):
            joins.forbid_escape(f, result)
            if not isinstance(result, Scalar | View | Tuple | Optional | Constant):
                f.refuse(f"{describe(result)} cannot be returned")
            kind = path.types[""] if result is path.values[""] else joins.type_of(f, result)
            made.result = joins.common_type(f, "", [made.result or kind, kind])
    made.result = made.result or NONE
    for path, result in zip(f.returns, results, strict=True):
        with f.resuming(path):
            parts = joins.codes(f, result, made.result)
            listed = f"{{{', '.join(parts)}}}" if parts[1:] else "".join(parts)
            f.emit(f"return {listed}".strip() + ";")
