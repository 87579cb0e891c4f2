"""Types and signatures, in Numba's spellings: `float64(int32[:, ::1], boolean)`."""

from __future__ import annotations

import ast
import dataclasses
import hashlib
from typing import Any

import numpy as np

from jitrun._errors import OptionError


class Type:
    def __call__(self, *arguments: Any) -> Any:
        return Signature(tuple(map(as_type, arguments)), self)


@dataclasses.dataclass(frozen=True, repr=False)
class DType(Type):
    """A number or a record. Called on a number, it converts."""

    name: str
    kind: str  # As NumPy's: one of "biufc", or "V" for a record.
    size: int
    cxx: str
    record: np.dtype[Any] | None = None

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.name) if self.record is None else self.record

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) == 1 and isinstance(arguments[0], int | float | complex | np.generic):
            return self.dtype.type(arguments[0])
        return super().__call__(*arguments)

    def __getitem__(self, axes: slice | tuple[slice, ...]) -> Array:
        return Array(self, len(axes) if isinstance(axes, tuple) else 1)

    def __repr__(self) -> str:
        return self.name


@dataclasses.dataclass(frozen=True, repr=False)
class Array(Type):
    """An array of any layout serves for all three of Numba's."""

    dtype: DType
    ndim: int
    layout: str = dataclasses.field(default="A", compare=False)
    readonly: bool = dataclasses.field(default=False, compare=False)
    aligned: bool = dataclasses.field(default=True, compare=False)

    def __repr__(self) -> str:
        return f"{self.dtype}[{', '.join(':' * self.ndim)}]"


@dataclasses.dataclass(frozen=True)
class Tuple(Type):
    types: tuple[Type, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "types", tuple(map(as_type, self.types)))


def UniTuple(dtype: Type, count: int) -> Tuple:  # noqa: N802 - Numba's name
    return Tuple((dtype,) * count)


class Void(Type):
    def __repr__(self) -> str:
        return "void"

    def __reduce__(self) -> str:
        return "void"


@dataclasses.dataclass(frozen=True, repr=False)
class Signature:
    args: tuple[Type, ...]
    return_type: Type | None = None  # None leaves it to inference.

    def __repr__(self) -> str:
        return f"{self.return_type or ''}({', '.join(map(repr, self.args))})"


void = none = Void()
boolean = bool_ = b1 = DType("bool", "b", 1, "bool")
int8 = i1 = char = DType("int8", "i", 1, "int8_t")
int16 = i2 = short = DType("int16", "i", 2, "int16_t")
int32 = i4 = intc = DType("int32", "i", 4, "int32_t")
int64 = i8 = intp = int_ = long_ = longlong = ssize_t = DType("int64", "i", 8, "int64_t")
uint8 = u1 = byte = uchar = DType("uint8", "u", 1, "uint8_t")
uint16 = u2 = ushort = DType("uint16", "u", 2, "uint16_t")
uint32 = u4 = uintc = DType("uint32", "u", 4, "uint32_t")
uint64 = u8 = uintp = uint = ulong = ulonglong = size_t = DType("uint64", "u", 8, "uint64_t")
float16 = f2 = DType("float16", "f", 2, "__half")
bfloat16 = DType("bfloat16", "f", 2, "__nv_bfloat16")
float32 = f4 = DType("float32", "f", 4, "float")
float64 = f8 = double = DType("float64", "f", 8, "double")
complex64 = c8 = DType("complex64", "c", 8, "std::complex<float>")
complex128 = c16 = DType("complex128", "c", 16, "std::complex<double>")

NUMBERS = {each.name: each for each in globals().values() if isinstance(each, DType)}
_SPELLINGS = {name: each for name, each in globals().items() if isinstance(each, Type)}
__all__ = [*_SPELLINGS, "from_dtype", "typeof"]
_SPELLINGS |= NUMBERS | {"float": float64, "int": int64, "complex": complex128}
_CONSTRUCTORS = {"Array": Array, "Tuple": Tuple, "UniTuple": UniTuple}


def from_dtype(dtype: Any) -> DType:
    """Raises TypeError unless it is a number or a record of numbers, as NumPy would name one."""
    if isinstance(dtype, DType):
        return dtype
    dtype = np.dtype(dtype)
    if dtype.names is not None and not dtype.hasobject:
        name = "Record_" + hashlib.sha256(str(dtype).encode()).hexdigest()[:8]
        return DType(name, "V", dtype.itemsize, name, dtype)
    if dtype.name not in NUMBERS:
        raise TypeError(f"{dtype} is neither a number nor a record")
    return NUMBERS[dtype.name]


def as_type(given: Any) -> Type:
    """From one of ours, a string, one of Numba's own, or whatever NumPy takes for a dtype."""
    if isinstance(given, str):
        given = _parse(given)
    if isinstance(given, Type):
        return given
    if given is None:
        return void
    if isinstance(given, tuple):
        return Tuple(given)
    if type(given).__module__.startswith("numba."):
        if hasattr(given, "ndim"):
            return Array(as_dtype(given.dtype), given.ndim)
        return Tuple(given.types) if hasattr(given, "types") else as_type(given.name)
    try:
        return from_dtype(given)
    except TypeError:
        raise OptionError(f"{given!r} is no type that jitrun has.") from None


def typeof(value: Any) -> Type:
    """That of a number, an array or a tuple."""
    if isinstance(value, tuple):
        return Tuple(tuple(map(typeof, value)))
    dtype = from_dtype(np.asarray(value).dtype)
    return Array(dtype, value.ndim) if isinstance(value, np.ndarray) else dtype


def as_dtype(given: Any) -> DType:
    found = as_type(given)
    if not isinstance(found, DType):
        raise OptionError(f"{found} is no type of a number.")
    return found


def as_signatures(given: Any) -> tuple[Signature, ...]:
    """From a signature, a tuple of the arguments' types, a string of either, or a list of those."""
    if isinstance(given, list):
        return tuple(each for item in given for each in as_signatures(item))
    if isinstance(given, str):
        given = _parse(given)
    if hasattr(given, "return_type"):
        result = None if given.return_type is None else as_type(given.return_type)
        return (Signature(tuple(map(as_type, given.args)), result),)
    return (Signature(tuple(map(as_type, given if isinstance(given, tuple) else [given]))),)


def is_signature(text: str) -> bool:
    """Whether it has the form of one, and so is no C++. It may still name an unknown type."""
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    names = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    return text.strip() == "()" or any(name in _SPELLINGS for name in names)


def _parse(text: str) -> Any:
    def read(node: ast.expr) -> Any:
        match node:
            case ast.Name(name) | ast.Attribute(attr=name):
                if name in _SPELLINGS or name in _CONSTRUCTORS:
                    return (_SPELLINGS | _CONSTRUCTORS)[name]
            case ast.Constant(value):
                return value
            case ast.Slice():
                return slice(None)
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(read, items))
            case ast.Subscript(element, axes):
                return read(element)[read(axes)]
            case ast.Call(callee, arguments, keywords):
                named = {each.arg or "": read(each.value) for each in keywords}
                return read(callee)(*map(read, arguments), **named)
        raise OptionError(f"In {text!r}, {ast.unparse(node)} is no type that jitrun has.")

    try:
        return read(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError):
        raise OptionError(f"{text!r} is no type or signature, as 'f8(f8[:], i4)' is.") from None
