"""What a Python expression stands for, besides a Scalar."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from jitrun._translator.scalars import ONE, ZERO, Scalar
from jitrun.types import DType

Shape = tuple[Scalar, ...]


@dataclasses.dataclass(frozen=True)
class Constant:
    """A Python object that only the translation sees: None, a string, a function, a type."""

    value: Any

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Constant) or type(self.value) is not type(other.value):
            return False
        return self.value is other.value or (self.value == other.value) is True

    def __hash__(self) -> int:
        return hash(type(self.value))


NONE = Constant(None)


class Text:
    """The kind of a Tuple that holds the parts of an f-string."""


class Foreign(NamedTuple):
    """In a Constant, an argument of a class that compiled code cannot use."""

    kind: type


class Window(NamedTuple):
    """The kind of a Tuple that holds a stencil's array, and the indices of the current element."""

    function: Any
    border: str


@dataclasses.dataclass(frozen=True)
class Tuple:
    """Each item is a C++ variable of its own."""

    items: tuple[Value, ...]
    kind: Any = tuple  # Or a named tuple, a list that never changes, Text, or a closure.


@dataclasses.dataclass(frozen=True)
class Optional:
    """A value on some paths, and None on others."""

    is_present: Scalar
    value: Value


@dataclasses.dataclass(frozen=True)
class Memory:
    """An ndarray variable. Two may share elements only if they share one of their roots:

    "2"      the function's third array, or for the entry its third argument
    "0&2"    what the first and the third may have in common
    "t"      what the C++ variable `t` was given by an allocation, or is a table
    "t@1"    the same, in an earlier iteration of a loop at that depth
    "r/t"    what a helper allocated, and returned into `r`
    """

    name: str
    dtype: DType
    shape: Shape
    roots: frozenset[str]
    owner: str | None = None  # The jitrun::array that keeps it alive. In a type that is "".
    is_const: bool = False
    stands_in: bool = False  # It is a copy where NumPy may have a view, so a write would be lost.
    is_packed: bool = False  # In C order, with no gaps.


class Subscript(NamedTuple):
    """start + step * (a view's index along `axis`), or with no axis, `start` alone."""

    start: Scalar
    axis: int | None = None
    step: Scalar = ONE

    def at(self, indices: Sequence[Scalar]) -> Scalar:
        if self.axis is None:
            return self.start
        index = indices[self.axis]
        return self.start - index if self.step.constant == -1 else index * self.step + self.start


@dataclasses.dataclass(frozen=True)
class View:
    """Elements of a Memory.

    Slices and transposes only change the subscripts, so the compiler sees plain indexing of the
    original array. A record is a view with no dimensions.
    """

    memory: Memory
    dtype: DType
    shape: Shape
    subscripts: tuple[Subscript, ...]  # The memory's, and then those of arrays within a record.
    member: str = ""  # The path within a record, with {} for each such subscript.

    @staticmethod
    def of(memory: Memory) -> View:
        subscripts = tuple(Subscript(ZERO, axis) for axis in range(len(memory.shape)))
        return View(memory, memory.dtype, memory.shape, subscripts)

    @property
    def is_whole(self) -> bool:
        return self == View.of(self.memory)


@dataclasses.dataclass(frozen=True)
class Lazy:
    """An array expression, computed in the loop nest that uses it. It outlives no statement."""

    dtype: DType
    shape: Shape
    element: Callable[[Sequence[Scalar]], Scalar]


@dataclasses.dataclass(frozen=True)
class Slice:
    start: Scalar | None = None
    stop: Scalar | None = None
    step: Scalar | None = None


@dataclasses.dataclass(frozen=True)
class Range:
    dtype: DType
    start: Scalar
    stop: Scalar
    step: Scalar
    is_parallel: bool = False


@dataclasses.dataclass(frozen=True)
class Iterable:
    length: Scalar
    item: Callable[[Scalar], Value]
    place: Callable[[Scalar], tuple[View, Value]] | None = None  # To store an item: array, index.


@dataclasses.dataclass(frozen=True)
class Method:
    """A function of the library, with its first argument."""

    function: Any
    receiver: Value


Array: TypeAlias = View | Lazy
Value: TypeAlias = (
    Scalar | Constant | Tuple | Optional | View | Lazy | Slice | Range | Iterable | Method
)


def describe(value: Value) -> str:
    match value:
        case Scalar(dtype):
            return f"a number of type {dtype}"
        case View(shape=()) if value.dtype.kind == "V":
            return "a record"
        case View() | Lazy():
            return f"a {len(value.shape)}-dimensional array of {value.dtype}"
        case Tuple(items, kind):
            return f"a {getattr(kind, '__name__', 'window')} of {len(items)}"
        case Optional(_, inner):
            return f"{describe(inner)} or None"
        case Constant(None):
            return "None"
        case Constant(str()):
            return "a string"
        case Constant(Foreign(kind)):
            instead = (
                "an array"
                if kind in (list, dict, set, range) or hasattr(kind, "__array__")
                else "a named tuple of its numbers and arrays"
            )
            return f"an object of type {kind.__name__} (pass {instead} instead)"
        case Constant(thing):
            name = getattr(thing, "__name__", None)
            return f"'{name}'" if name else f"an object of type {type(thing).__name__}"
    return {Slice: "a slice", Range: "a range", Iterable: "an iterator"}.get(
        type(value), "a method"
    )
