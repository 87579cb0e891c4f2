"""Rewords what the compiler and the running code say of generated C++, in Python's terms."""

import functools
import re
from typing import Any

from jitrun._errors import CompileError, Error, KernelError
from jitrun._translator.program import Program
from jitrun._translator.source import Place

_DIAGNOSTIC = re.compile(r"(.+?):(\d+):\d+: (?:(error|warning|note): )?(.*)")
_EXCERPT = re.compile(r" *\d* \|")
_OF_PRINT = re.compile("conversion specifier 'R'|data argument not used|format specifies type")
_SPELLINGS = [
    (r"atomicAdd\(&([^,]*)\[([^,]*)\], ", r"cuda.atomic.add(\1, \2, "),
    (r"\batomic(Add|Sub|Min|Max)\b", lambda found: f"cuda.atomic.{found[1].lower()}"),
    (r"\b(?:std|jitrun|py)::(?:detail::)?|(?<![\w:])::(?=\w)", ""),
    (r"\b(\d+)U?L\b", r"\1"),
    (r"\b(?:u?int\d+_t|double|float)\(((?:[^()]|\([^()]*\))*)\)", r"\1"),
    (r"\b(\w+) < 0 (?:&& [^?]*)?\? [^:]* : \1\b", r"\1"),
    (r"\.shape\((\d)\)", r".shape[\1]"),
    (r"__global__", "cuda.jit"),
    (r"extern __shared__", "cuda.shared.array(0, ...)"),
    (r"__shared__ variables", "shared arrays"),
    (r"Declare it inside the loop", "Assign it at the start of each iteration"),
    (r"__(syncthreads|syncwarp|shfl\w*|ballot_sync)", r"cuda.\1"),
]


def _in_python(text: str, program: Program) -> str:
    def respell(found: re.Match[str]) -> str:
        code = found[0]
        for name in re.findall(r"\b(\w+)\(", code):
            if re.search(rf"(ndarray<[^>]*>+|auto) {name}\b", program.text):
                code = re.sub(rf"\b{name}\(((?:[^()]|\([^()]*\))*)\)", rf"{name}[\1]", code)
        return re.sub(r"\w+", lambda word: program.python_names.get(word[0], word[0]), code)

    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return re.sub(r"(?<!\w)'[^']*'", respell, text)


def diagnostics(text: str, program: Program) -> str:
    """The C++ columns mean nothing here, so they go."""
    lines = []
    for line in text.splitlines():
        if found := _DIAGNOSTIC.fullmatch(line):
            place, message = Place(found[1], int(found[2])), _in_python(found[4], program)
            lines.append(
                place.render(found[3], message) if found[3] else f"{found[1]}:{found[2]}: {message}"
            )
        elif not _EXCERPT.match(line):
            lines.append(_in_python(line, program))
    return "".join(f"{line}\n" for line in lines)


def warning(text: str, program: Program) -> str | None:
    """None for one that is about how the C++ was written."""
    is_ours = re.search("parallel|prange|serial|iteration|transfer|GPU", text.partition("\n")[0])
    return diagnostics(text, program).rstrip() if is_ours and not _OF_PRINT.search(text) else None


@functools.cache
def _also(kind: type[BaseException]) -> type[KernelError]:
    members = {
        "__module__": "jitrun",
        "__init__": Exception.__init__,
        "__reduce__": lambda self: (kernel_error, (kind, *self.args)),
    }
    return type(f"KernelError[{kind.__name__}]", (KernelError, kind), members)


def kernel_error(kind: Any, message: str) -> KernelError:
    """One that is also of this kind."""
    return _also(kind)(message)


def explain(error: Error, program: Program) -> Error:
    text = str(error)
    if isinstance(error, CompileError):
        return CompileError(diagnostics(text, program).rstrip(), error.file, error.line, 0)
    name = program.entry.removeprefix("py::")
    text = re.sub(rf"^(py::)?{name}\b", program.python_names[name], text)
    if not isinstance(error, KernelError):
        return type(error)(_in_python(text, program))
    raised = re.search(r":\d+: (\w+): ", text)
    if raised and raised[1] in program.exceptions:
        if re.search("do not broadcast: .* 1( and|$)", text):
            text += ". A length of 1 stretches only if it is a constant or comes from an argument"
        return kernel_error(
            program.exceptions[raised[1]], text[: raised.start(1)] + text[raised.end() :]
        )
    text = _in_python(text, program)
    for words, kind in _LIBRARY_FAILURES.items():
        if re.search(words, text):
            return kernel_error(kind, text)
    return KernelError(text)


_LIBRARY_FAILURES = {
    "out of bounds": IndexError,
    "no memory is left": MemoryError,
    "no array has the shape|cannot reshape|step is 0": ValueError,
}
