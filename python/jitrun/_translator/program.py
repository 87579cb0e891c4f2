"""The whole text: the entry, what it calls, and the structs and tables that they need."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from jitrun._errors import CompileError
from jitrun._translator import functions, joins, source
from jitrun._translator.emitter import cxx_name
from jitrun._translator.entry import is_embedded
from jitrun._translator.frame import Environment, Frame, NotYetTypedError, RestartError, Unit
from jitrun._translator.functions import Specialization
from jitrun._translator.scalars import Scalar, literal
from jitrun._translator.source import Function, Place
from jitrun._translator.values import NONE, Value
from jitrun.types import from_dtype


@dataclasses.dataclass
class Program:
    text: str
    entry: str
    options: dict[str, Any]
    result: Value  # Its type.
    implicit: list[str | np.ndarray[Any, Any]]  # Further arguments: GENERATOR, STATE, or a table.
    python_names: dict[str, str]
    exceptions: dict[str, type[BaseException]]
    warnings: dict[Place, str]
    broadcasts: bool


def translate_generally(function: Function, kinds: Environment, exact: Environment) -> Program:
    """`exact` also tells which extents are 1. A text that can do without that serves every size."""
    if exact == kinds:
        return translate(function, kinds)
    with contextlib.suppress(CompileError):
        if not (general := translate(function, kinds)).broadcasts:
            return general
    return translate(function, exact)


def translate(function: Function, kinds: Environment) -> Program:
    """Each array among the parameters' types has its position as a root."""
    options = dict(function.options or {})
    target = options.get("target", "cpu")
    may_choose = "target" not in options and function.form == "jit"
    unit = Unit(target, function.form, options, may_choose, function.constants)
    unit.definitions[function.py_func] = source.parse(function.py_func)
    are_final = False
    while True:
        unit.specializations, unit.tables = {}, {}
        try:
            entry = _write_entry(unit, function, kinds)
        except RestartError:
            continue
        except NotYetTypedError as pending:
            raise pending.error from None
        # An array that is only read is const: it may be read-only, and is not copied from a GPU.
        with_consts = {
            name: _with_consts(kind, entry.effects.written) for name, kind in kinds.items()
        }
        if are_final or with_consts == kinds:
            break
        kinds, are_final = with_consts, True
    assert entry.result is not None
    implicit = [
        unit.tables.get(name, name)
        for name in entry.effects.implicit
        if not is_embedded(unit, name)
    ]
    return Program(
        _assemble(unit, entry),
        f"py::{entry.name}",
        {**unit.options, "target": unit.target},
        entry.result,
        implicit,
        unit.python_names,
        unit.exceptions,
        unit.warnings,
        unit.broadcasts,
    )


def _with_consts(kind: Value, written: set[str]) -> Value:
    def mark(leaf: joins.Leaf) -> Value:
        if isinstance(leaf, Scalar) or any(root.isdigit() for root in leaf.memory.roots & written):
            return leaf
        return dataclasses.replace(leaf, memory=dataclasses.replace(leaf.memory, is_const=True))

    return joins.map_leaves(kind, mark)


def _write_entry(unit: Unit, function: Function, kinds: Environment) -> Specialization:
    definition = unit.definitions[function.py_func]
    python_name = getattr(definition, "name", "lambda")
    name = re.sub(r"_\d+$", r"\g<0>_", cxx_name(python_name))  # Helpers' names end in a number.
    entry = Specialization(name, python_name, kinds)
    unit.python_names[name] = python_name
    place = functions.place_of(function, definition)
    f = Frame(unit, function, definition, place, in_parallel=unit.form != "jit")
    functions.write(f, entry, definition, is_entry=True)
    if f.untyped:
        raise f.untyped[0]
    for path in f.returns:
        if unit.form in ("kernel", "guvectorize") and path.values[""] != NONE:
            raise path.place.error("this function can return nothing. Write to an array")
    return entry


def _struct(dtype: np.dtype[Any]) -> Iterator[str]:
    """With the dtype's own offsets, whatever they are."""
    members, end, is_aligned = [], 0, True
    for name, (kind, offset, *_) in sorted(
        (dtype.fields or {}).items(), key=lambda field: field[1][1]
    ):
        if kind.base.names:
            yield from _struct(kind.base)
        if kind.base.kind in "biufc" or kind.base.names:
            members += [f"char JITRUN_gap_{end}[{offset - end}];"] * (offset > end)
            extents = "".join(f"[{n}]" for n in kind.shape)
            members.append(f"{from_dtype(kind.base).cxx} {cxx_name(name)}{extents};")
            is_aligned &= not (
                offset % kind.alignment or dtype.itemsize % kind.alignment or kind.base.names
            )
            end = offset + kind.itemsize
    members += [f"char JITRUN_gap_{end}[{dtype.itemsize - end}];"] * (dtype.itemsize > end)
    text = f"struct {from_dtype(dtype).cxx} {{ {' '.join(members)} }};"
    yield text if is_aligned else f"#pragma pack(push, 1)\n{text}\n#pragma pack(pop)"


def _assemble(unit: Unit, entry: Specialization) -> str:
    helpers = {each.name: each for each in unit.specializations.values()}
    ordered: dict[str, Specialization] = {}
    seen = set()

    def visit(function: Specialization) -> None:
        seen.add(function.name)
        for name in re.findall(r"\bpy::(\w+)", function.definition):
            if name in helpers and name not in seen:
                visit(helpers[name])
        ordered[function.name] = function

    visit(entry)
    parts = list(
        dict.fromkeys(text for each in unit.records.values() for text in _struct(each.dtype))
    )
    for name, table in unit.tables.items():
        if is_embedded(unit, name):
            elements = ", ".join(literal(each).code for each in table.flat)
            parts.append(
                f"constexpr {from_dtype(table.dtype).cxx} {name}_elements[] = {{{elements}}};"
            )
    parts += [each.declarations.rstrip() for each in ordered.values() if each.declarations]
    parts += [each.definition for each in ordered.values()]
    text = "namespace py {\n" + "\n".join(parts) + "\n}\n"
    if unit.target == "auto" and unit.cpu_only:
        refusal = f'it {unit.cpu_only}, so for a GPU it needs target="cuda"'
        text += f"#ifndef __JITRUN_CPU__\n#error {refusal}\n#endif\n"
    return (
        "".join(
            f"#include <{header}>\n" for header, uses in _HEADERS.items() if re.search(uses, text)
        )
        + text
    )


_HEADERS = {
    "complex": r"std::complex",
    "jitrun/stencil.h": r"bring_inside",
    "jitrun/views.h": r"(?s)^(?!.*ndarray).*fail_with",
    "jitrun/python.h": r"jitrun::(floor_|power|range_|round_|gcd|run_|permuted|strided|multi|dyn)",
    "jitrun/array.h": r"jitrun::detail::shared",
}
