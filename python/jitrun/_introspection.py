"""What a Function says of itself: its form, its docstring and its signature."""

import contextlib
import functools
import inspect
import itertools
import keyword
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from jitrun._core import Function
from jitrun._errors import Error
from jitrun._types import Parameter

T = TypeVar("T")

_ARRAY_FORMS = ("vectorize", "guvectorize", "reduce", "stencil")
_COMMENT_OR_STRING = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_DECORATOR = re.compile(
    rf"""\[\[ \s* (?:jitrun::)? (?P<form> jit | {"|".join(_ARRAY_FORMS)} ) \s*
        (?: \( \s* (?: "(?P<layout>[^"]*)" \s* ,? )? (?P<options>.*?) \) \s* )?
    \]\] (?P<declaration>[^;{{]*)""",
    re.DOTALL | re.VERBOSE,
)
_ANY_ARGUMENTS = inspect.signature(lambda *args, **keywords: None)


class Form(NamedTuple):
    name: str = "jit"
    layout: str = ""
    options: str = ""  # Those in the source's decorator, as it spells them.


def once_each(compute: Callable[[Function], T]) -> Callable[[Function], T]:
    """Keeps the value in the Function itself, so that it lives exactly as long."""
    key = f"_{compute.__name__}"

    @functools.wraps(compute)
    def cached(function: Function) -> T:
        known: dict[str, T] = vars(function)
        # Threads that race here all get the first one's value.
        return known[key] if key in known else known.setdefault(key, compute(function))

    return cached


@once_each
def overloads_of(function: Function) -> list[list[Parameter]]:
    return function.signatures()


@once_each
def form_of(function: Function) -> Form:
    origin = function._origin
    form = _decorator_of(function.entry, origin.source)
    if origin.method in _ARRAY_FORMS:
        return Form(origin.method, origin.layout or "", form.options)
    return form


def _decorator_of(entry: str, source: str) -> Form:
    name = entry.partition("<")[0].rpartition("::")[2]
    code = _COMMENT_OR_STRING.sub(lambda match: match[1] or " ", source)
    for match in _DECORATOR.finditer(code):
        if re.search(rf"\b{re.escape(name)}\s*\(", match["declaration"]):
            return Form(match["form"], match["layout"] or "", (match["options"] or "").strip())
    return Form()


def keywords_of(overload: list[Parameter]) -> list[str]:
    """A struct of arrays has one, though each of its members is a Parameter."""
    return [name for name, _ in _arguments(overload)]


def _arguments(overload: list[Parameter]) -> list[tuple[str, list[Parameter]]]:
    names = [re.split(r"[.\[]", each.name)[0] or f"arg{k}" for k, each in enumerate(overload)]
    groups = itertools.groupby(zip(names, overload, strict=True), key=lambda pair: pair[0])
    return [(name, [member for _, member in members]) for name, members in groups]


def _overloads_if_any(function: Function) -> list[list[Parameter]]:
    # Tools read these attributes unasked, so a source that does not compile must not stop them.
    with contextlib.suppress(Error):
        return overloads_of(function)
    return []


def docstring(function: Function) -> str:
    def spell(parameter: Parameter) -> str:
        return f"{parameter.type} {parameter.name}" + (" = ..." if parameter.has_default else "")

    lists = [", ".join(map(spell, overload)) for overload in _overloads_if_any(function)] or ["..."]
    return "\n".join(f"{function.entry}({parameters})" for parameters in lists)


def signature(function: Function) -> inspect.Signature:
    """Overloads whose parameters have other names leave it open."""
    overloads = _overloads_if_any(function)
    if len({tuple(keywords_of(overload)) for overload in overloads}) != 1:
        return _ANY_ARGUMENTS
    arguments = _arguments(overloads[0])
    # A name that Python reserves can only be given by position, and so then can all before it.
    reserved = [k for k, (name, _) in enumerate(arguments) if keyword.iskeyword(name)]
    empty = inspect.Parameter.empty
    return inspect.Signature(
        [
            inspect.Parameter(
                f"{name}_" if k in reserved else name,
                inspect.Parameter.POSITIONAL_ONLY
                if k <= max(reserved, default=-1)
                else inspect.Parameter.POSITIONAL_OR_KEYWORD,
                default=... if first.has_default else empty,
                annotation=first.type if len(overloads) == 1 and not others else empty,
            )
            for k, (name, (first, *others)) in enumerate(arguments)
        ]
    )
