"""Collects the statements of one C++ function, each with the Python line that it comes from."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Hashable, Iterator
from typing import NoReturn

from jitrun._translator.bounds import Polynomial, is_nonnegative
from jitrun._translator.scalars import Scalar
from jitrun._translator.source import Place

_RESERVED_NAMES = r"""
    alignas alignof all and_eq asm auto bitand bitor bool case catch char char\d+_t co_\w+ compl
    concept const const_cast consteval constexpr constinit decltype default delete do double
    dynamic_cast enum explicit export extern false float friend goto inline int long main mutable
    namespace new noexcept not_eq nullptr operator or_eq private protected public register
    reinterpret_cast requires short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true typedef typeid typename typeof union unsigned using
    virtual void volatile wchar_t xor xor_eq

    u?int\d+_t ndarray prange jitrun std py random threadIdx blockIdx blockDim gridDim warpSize

    offsetof linux unix errno std(in|out|err) NULL NAN INFINITY EOF CHAR_BIT NDEBUG HUGE_VALF?
    M_[A-Z0-9_]+ [A-Z0-9_]+_M(IN|AX) (JITRUN|CUDA|CU|NV|cuda)\w* __\w*
"""
_RESERVED = re.compile("|".join(_RESERVED_NAMES.split()))


def cxx_name(name: str) -> str:
    """One that is no keyword, macro or name that the generated code relies on."""
    plain = re.sub(r"[^A-Za-z0-9_]", lambda letter: f"u{ord(letter[0]):x}", name)
    return f"_{plain.strip('_')}_" if _RESERVED.fullmatch(plain) else plain


def quoted(text: str) -> str:
    return re.sub(
        r"\\u00(..)", lambda code: f"\\{int(code[1], 16):03o}", json.dumps(text, ensure_ascii=False)
    )


class Block(list["tuple[str, Place] | Block"]):
    """An empty one holds a place for statements that are known only later."""

    def lines(self) -> Iterator[tuple[str, Place]]:
        for item in self:
            yield from item.lines() if isinstance(item, Block) else [item]

    @property
    def is_empty(self) -> bool:
        return next(self.lines(), None) is None

    def render(self) -> str:
        rendered: list[str] = []
        depth, file, line = 0, "", 0
        for text, place in self.lines():
            if text[0] != "}" and (place.file, place.line) != (file, line):
                rendered.append(
                    f"#line {place.line}" + f" {quoted(place.file)}" * (place.file != file)
                )
                file, line = place.file, place.line
            depth -= text[0] == "}"
            rendered.append("  " * depth + text)
            depth += text[-1] == "{"
            line += 1
        return "\n".join(rendered)


class Emitter:
    def __init__(self, place: Place, python_names: dict[str, str]) -> None:
        self.place = place
        self.block = Block()
        self.taken: set[str] = set()
        self.python_names = python_names  # For each C++ name, to reword the compiler's messages.
        # These two hold until the end of the C++ block that they were learnt in.
        self.facts: list[Polynomial] = []
        self.computed: dict[Hashable, Scalar] = {}

    def refuse(self, message: str) -> NoReturn:
        raise self.place.error(message)

    def emit(self, text: str) -> None:
        self.block.append((text, self.place))

    def placeholder(self) -> Block:
        self.block.append(held := Block())
        return held

    @contextlib.contextmanager
    def into(self, block: Block, *facts: Polynomial, is_earlier: bool = False) -> Iterator[Block]:
        """With `is_earlier`, the block may lie before what is known here."""
        outer = self.block, self.facts, self.computed
        self.block = block
        self.facts = [] if is_earlier else [*self.facts, *facts]
        self.computed = {} if is_earlier else dict(self.computed)
        try:
            yield block
        finally:
            self.block, self.facts, self.computed = outer

    @contextlib.contextmanager
    def braces(self, opening: str, *facts: Polynomial) -> Iterator[None]:
        self.emit(f"{opening} {{")
        with self.into(self.placeholder(), *facts):
            yield
        self.emit("}")

    def fresh(self, python_name: str) -> str:
        name = stem = cxx_name(python_name)
        number = 0
        while name in self.taken:
            name = f"{stem}_{(number := number + 1)}"
        self.taken.add(name)
        self.python_names[name] = python_name
        return name

    def variable(self, value: Scalar, python_name: str) -> Scalar:
        name = self.fresh(python_name)
        self.emit(f"{value.dtype.cxx} {name} = {value};")
        return Scalar(value.dtype, name)

    def freeze(self, value: Scalar, python_name: str = "t") -> Scalar:
        """Evaluates it here, once."""
        if value.is_stable:
            return value
        name = self.fresh(python_name)
        self.emit(f"const {value.dtype.cxx} {name} = {value};")
        return value.named(name)

    def once(self, key: Hashable, value: Scalar, python_name: str = "n") -> Scalar:
        """The same variable for the same key, so that equal extents are seen to be equal."""
        if key not in self.computed:
            self.computed[key] = self.freeze(value, python_name)
        return self.computed[key]

    def is_nonnegative(self, value: Scalar) -> bool:
        return is_nonnegative(value.polynomial, self.facts)

    def fail(self, exception: str, *parts: str | Scalar, when: Scalar | None = None) -> None:
        """Raises a Python exception, as a KernelError whose message starts with its name."""
        if when is not None and when.constant is False:
            return
        first, *rest = parts if parts and isinstance(parts[0], str) else ("", *parts)
        listed = [quoted(f"{exception}: {first}")]
        listed += [quoted(part) if isinstance(part, str) else part.typed for part in rest]
        call = (
            f"fail_with({{}}, {', '.join(listed)})"
            if listed[1:]
            else f"fail({listed[0]}, __FILE__, __LINE__)"
        )
        self.emit(f"{'' if when is None else f'if ({when}) '}jitrun::detail::{call};")
