"""A function's syntax tree, and errors that point into it."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import inspect
import linecache
import sys
import types
from collections.abc import Mapping
from typing import Any, NamedTuple

from jitrun._errors import CompileError
from jitrun.types import DType, Signature

Definition = ast.FunctionDef | ast.Lambda


class Place(NamedTuple):
    file: str
    line: int
    column: int = 0

    def render(self, severity: str, message: str) -> str:
        where = ":".join(str(part) for part in self if part)
        text = linecache.getline(self.file, self.line).rstrip()
        excerpt = f"\n{self.line:5} | {text}" if text else ""
        caret = f"\n      | {'^':>{self.column}}" if text and self.column else ""
        return f"{where}: {severity}: {message}{excerpt}{caret}"

    def error(self, message: str) -> CompileError:
        return CompileError(self.render("error", message), *self)


@dataclasses.dataclass(frozen=True, eq=False)
class Function:
    """A Python function, with what its decorator says of it."""

    py_func: types.FunctionType
    signatures: tuple[Signature, ...] = ()
    locals: Mapping[str, DType] = dataclasses.field(default_factory=dict)
    options: Mapping[str, Any] | None = None  # None for an undecorated helper.
    form: str = "jit"  # Or "kernel", "device", "vectorize", "guvectorize", "stencil" or "reduce".
    layout: str = ""  # Of a guvectorize function.
    identity: Any = None  # Of a vectorize function.
    # Each global and closure variable, with its owner, as the first translation read it.
    constants: dict[tuple[int, str], tuple[object, Any]] = dataclasses.field(default_factory=dict)


def keep_lines(function: types.FunctionType, lines: list[str], first: int) -> None:
    """On the function, since its file may change, or stay behind when it is pickled."""
    function.__dict__["_jitrun_lines"] = function.__code__.co_name, lines, first


def _file_of(function: types.FunctionType) -> list[str]:
    code = function.__code__
    if code.co_filename != "<string>" or sys.argv[:1] != ["-c"]:
        with contextlib.suppress(OSError):
            return inspect.findsource(code)[0]
        return []
    # The program of `python -c` is among the process's arguments. Code from exec() is not.
    command = sys.orig_argv[-len(sys.argv)]
    pending = [compile(command, "<string>", "exec", dont_inherit=True)]
    while pending and code not in pending:
        pending += [each for each in pending.pop().co_consts if isinstance(each, types.CodeType)]
    return command.splitlines(keepends=True) if pending else []


def source_lines(function: types.FunctionType) -> tuple[list[str], int] | None:
    """Its text, and the number of the first line. A lambda's is its whole file."""
    code = function.__code__
    # functools.wraps copies what is kept, so the name is checked.
    if function.__dict__.get("_jitrun_lines", [""])[0] != code.co_name:
        lines, first = _file_of(function), code.co_firstlineno
        if len(lines) < first:
            return None
        if code.co_name == "<lambda>":
            keep_lines(function, lines, 1)
        else:
            keep_lines(function, inspect.getblock(lines[first - 1 :]), first)
    _, lines, first = function.__dict__["_jitrun_lines"]
    return lines, first


def parse(function: types.FunctionType) -> Definition:
    code = function.__code__
    place = Place(code.co_filename, code.co_firstlineno)
    found = source_lines(function)
    if found is None:
        raise place.error(
            f"the source of '{code.co_name}' cannot be read. Define it in a file or a notebook"
        )
    lines, first = found
    is_indented = lines[0][0].isspace() and code.co_name != "<lambda>"
    # Blank lines and an `if` keep the lines and columns as they are in the file.
    opening = "\n" * (first - 2) + "if True:\n" if is_indented else "\n" * (first - 1)
    tree = ast.parse(opening + "".join(lines))
    if code.co_name == "<lambda>":
        return _find_lambda(tree, code, place)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            return node
    raise place.error(f"'{code.co_name}' is not a plain function that this line defines")


def _find_lambda(tree: ast.AST, code: types.CodeType, place: Place) -> ast.Lambda:
    starts = [(line, column) for line, _, column, end in code.co_positions() if end]

    def holds_code(node: ast.Lambda) -> bool:
        first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        return node.lineno == place.line and all(first <= each <= last for each in starts)

    found = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda) and holds_code(node)]
    if not found or (len(found) > 1 and not starts):
        raise place.error("this lambda cannot be found in its file. Write a def")
    return found[-1]


def body_of(definition: Definition) -> list[ast.stmt]:
    if isinstance(definition, ast.FunctionDef):
        return definition.body
    return [ast.copy_location(ast.Return(definition.body), definition.body)]
