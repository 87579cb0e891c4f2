"""The state of a translation: that of the whole, and that of the function being written."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from jitrun._errors import CompileError
from jitrun._translator import liveness
from jitrun._translator.bounds import Polynomial
from jitrun._translator.emitter import Block, Emitter
from jitrun._translator.scalars import Scalar, convert
from jitrun._translator.source import Definition, Function, Place, body_of
from jitrun._translator.values import Array, Lazy, Memory, Optional, Value, View, describe
from jitrun.types import DType, int64

Environment = dict[str, Value]
GENERATOR = "random"  # The C++ variable that random numbers come from.
UNNAMED = "temporary"  # What messages call an array that has no name in Python.
_OWN_EXCEPTIONS: dict[str, type[BaseException]] = {
    each.__name__: each for each in (IndexError, TypeError, ValueError, ZeroDivisionError)
}


class NotYetTypedError(Exception):
    """A path needs a type that only a later pass over a loop, or a recursion, can give."""

    def __init__(self, error: CompileError) -> None:
        self.error = error  # In case none does.


class NotConstantError(CompileError):
    """A helper gets another try, with its constant arguments compiled in."""


class RestartError(Exception):
    """The Unit has learnt something that changes code which is already written."""


@dataclasses.dataclass
class Unit:
    target: str
    form: str
    options: dict[str, Any]
    may_choose_target: bool
    constants: dict[tuple[int, str], tuple[object, Any]]  # See Function.
    heap_places: set[Place] = dataclasses.field(default_factory=set)  # See arrays.allocate.
    serial_places: set[Place] = dataclasses.field(
        default_factory=set
    )  # Pranges that cannot spread.

    specializations: dict[Hashable, Any] = dataclasses.field(default_factory=dict)
    definitions: dict[object, Definition] = dataclasses.field(default_factory=dict)
    helpers: dict[object, Function] = dataclasses.field(default_factory=dict)
    reaches: dict[Function, list[list[int]]] = dataclasses.field(default_factory=dict)  # Stencils'.
    python_names: dict[str, str] = dataclasses.field(default_factory=dict)
    numbers: dict[Definition, int] = dataclasses.field(default_factory=dict)  # See Frame.fresh.
    records: dict[str, DType] = dataclasses.field(default_factory=dict)
    tables: dict[str, np.ndarray[Any, Any]] = dataclasses.field(default_factory=dict)
    broadcasts: bool = False  # Whether an extent of 1 might stretch.
    cpu_only: str = ""  # What the code does in a way that would be wrong on a GPU.
    exceptions: dict[str, type[BaseException]] = dataclasses.field(
        default_factory=_OWN_EXCEPTIONS.copy
    )
    warnings: dict[Place, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Effects:
    """What a function does, as far as its callers care."""

    written: set[str] = dataclasses.field(default_factory=set)  # Roots.
    implicit: dict[str, str] = dataclasses.field(default_factory=dict)  # Parameters, with types.
    # Each of these only grows, so a change shows that the code in between does it.
    stores: int = 0
    draws: int = 0
    allocations: int = 0


class Edge(NamedTuple):
    """A path into a join, which will be given the assignments that the join needs."""

    values: Environment
    types: Environment
    block: Block
    place: Place


@dataclasses.dataclass
class Loop:
    node: ast.For | ast.While
    carried: frozenset[str]  # The names that one iteration leaves to the next.
    is_parallel: bool
    invariant: frozenset[str]  # The C++ names from before it.
    why_serial: str = ""
    may_end: bool = True  # Other than by a break.
    continues: list[Edge] = dataclasses.field(default_factory=list)
    breaks: list[Edge] = dataclasses.field(default_factory=list)


class Frame(Emitter):
    def __init__(
        self,
        unit: Unit,
        function: Function,
        definition: Definition,
        place: Place,
        in_parallel: bool,
    ) -> None:
        super().__init__(place, unit.python_names)
        self.unit = unit
        self.function = function
        self.number = unit.numbers.setdefault(definition, len(unit.numbers))
        self.is_library = False  # Its statements then all count as its caller's line.
        self.in_parallel = in_parallel
        self.body = body_of(definition)
        self.local_names = liveness.local_names(definition)
        self.parameters: dict[int, Memory] = {}  # The arrays, by their places among all the leaves.
        self.depth = 0  # Of the calls that led here.
        self.liveness = liveness.Liveness(self.body)

        self.names: Environment = {}
        self.carried: dict[str, Scalar] = {}  # The numbers that the loops around here update.
        self.accumulator = ""  # The one of them that this statement assigns to.
        self.loops: list[Loop] = []
        self.head_types: dict[ast.stmt, Environment] = {}
        self.apart: set[frozenset[str]] = (
            set()
        )  # Pairs of ndarrays that share roots, but no element.
        self.returns: list[Edge] = []
        self.untyped: list[CompileError] = []
        self.effects = Effects()
        self.reads: list[tuple[Memory, list[Polynomial]]] = []
        self.allocated: list[str] = []

    @contextlib.contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        outer = self.place
        if not self.is_library:
            self.place = Place(outer.file, node.lineno, node.col_offset + 1)
        try:
            yield
        finally:
            self.place = outer

    @contextlib.contextmanager
    def resuming(self, path: Edge) -> Iterator[None]:
        """Goes back to the end of a path, to add to it."""
        outer, self.place = self.place, path.place
        with self.into(path.block, is_earlier=True):
            yield
        self.place = outer

    def fresh(self, python_name: str) -> str:
        """A temporary may get a Python name later, so no two functions may share its C++ name."""
        if python_name != UNNAMED or self.number == 0:
            return super().fresh(python_name)
        name = super().fresh(f"{UNNAMED}{self.number}")
        self.python_names[name] = UNNAMED
        return name

    def checkpoint(self) -> Callable[[], None]:
        """Gives what forgets all that a pass over a loop has added since."""
        taken, apart = set(self.taken), set(self.apart)
        lists: list[list[Any]] = [self.allocated, self.returns, self.untyped]
        lengths = list(map(len, lists))

        def rewind() -> None:
            self.taken, self.apart = set(taken), set(apart)
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]

        return rewind

    def effect(self, value: Scalar) -> Scalar:
        """Evaluates code that writes to memory, or waits for other threads."""
        self.effects.stores += 1
        return self.freeze(value)

    def discard(self, value: Value) -> None:
        """Drops an unused result's variable, so that the compiler may gather an atomic update."""
        if isinstance(value, Scalar) and self.block and isinstance(last := self.block[-1], tuple):
            self.block[-1] = last[0].removeprefix(f"const {value.dtype.cxx} {value} = "), last[1]

    def may_alias(self, a: Memory, b: Memory) -> bool:
        return bool(a.roots & b.roots) and frozenset([a.name, b.name]) not in self.apart

    # Each of these takes a value for what a construct needs, or says what it got instead.

    def present(self, value: Value) -> Value:
        if not isinstance(value, Optional):
            return value
        absent = value.is_present.knowing(code=f"!{value.is_present}")
        self.fail("TypeError", f"expected {describe(value.value)}, got None", when=absent)
        return value.value

    def scalar(self, value: Value) -> Scalar:
        value = self.present(value)
        if not isinstance(value, Scalar):
            self.refuse(f"a number is needed here, but this is {describe(value)}")
        return value

    def integer(self, value: Value) -> Scalar:
        number = self.scalar(value)
        if number.dtype.kind not in "biu":
            self.refuse(f"an integer is needed here, but this is {describe(number)}")
        return convert(number, int64)

    def known(self, value: Value, what: str) -> int:
        constant = self.integer(value).constant
        if constant is None:
            raise NotConstantError(*self.place.error(f"{what} must be a constant").args)
        return int(constant)

    def array(self, value: Value) -> Array:
        value = self.present(value)
        if not isinstance(value, View | Lazy):
            self.refuse(f"an array is needed here, but this is {describe(value)}")
        return value

    def cast(self, value: Value, dtype: DType) -> Scalar:
        number = self.scalar(value)
        if dtype.kind == "V" or (number.dtype.kind == "c" and dtype.kind not in "bc"):
            self.refuse(f"{describe(number)} does not convert to {dtype}")
        return convert(number, dtype)
