"""Elements, loop nests over them, and new arrays."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence

from jitrun._translator.bounds import Polynomial, is_nonnegative
from jitrun._translator.emitter import Block
from jitrun._translator.frame import UNNAMED, Frame
from jitrun._translator.scalars import ONE, ZERO, Binds, Scalar, convert, count, expression, infix
from jitrun._translator.values import Array, Lazy, Memory, Shape, Value, View, describe
from jitrun.types import DType, boolean, float32

Indices = Sequence[Scalar]
STACK = "stack "  # Starts the root of a local C array.
PARTS = ("real()", "imag()")  # As members. With an argument, they set that part.
_MOST_ON_STACK = 1024


def size_of(shape: Shape) -> Scalar:
    return functools.reduce(Scalar.__mul__, shape, ONE)


def ndarray_type(dtype: DType, ndim: int, is_const: bool = False, owns: bool = False) -> str:
    arguments = "const " * is_const + dtype.cxx + f", {ndim}" * (ndim > 1)
    return f"{'jitrun::array' if owns else 'ndarray'}<{arguments}>"


def extents_of(name: str, like: Shape) -> Shape:
    """Those of an ndarray variable. Of `like`, only what it says of extents of 1 counts."""
    return tuple(
        ONE
        if extent.constant == 1
        else count(f"{name}.shape({axis})").knowing(is_stable=True, at_most_one=extent.at_most_one)
        for axis, extent in enumerate(like)
    )


# Elements


def lvalue(f: Frame, view: View, indices: Indices) -> str:
    subscripts = [each.at(indices) for each in view.subscripts]
    name, rank = view.memory.name, len(view.memory.shape)
    f.reads.append((view.memory, [each.polynomial for each in subscripts[:rank]]))
    listed = ", ".join(map(str, subscripts[:rank]))
    return (f"{name}[{listed}]" if rank == 1 else f"{name}({listed})") + view.member.format(
        *subscripts[rank:]
    )


def element(f: Frame, array: Array, indices: Indices) -> Scalar:
    if isinstance(array, Lazy):
        return array.element(indices)
    loaded = expression(array.dtype, lvalue(f, array, indices))
    return convert(loaded, float32) if array.dtype.kind == "f" and array.dtype.size == 2 else loaded


def check_writable(f: Frame, view: View) -> None:
    if view.memory.is_const or view.memory.stands_in:
        f.refuse(
            "this array is read-only, as a global array is, and the reshape of one with gaps. "
            "Write to an argument, or to a copy()"
        )


def writable(f: Frame, array: Value) -> View:
    if not isinstance(array, View):
        f.refuse(f"the elements of {describe(array)} cannot be assigned to here")
    check_writable(f, array)
    f.effects.written |= array.memory.roots
    f.effects.stores += 1
    return array


def set_element(f: Frame, view: View, indices: Indices, value: Scalar) -> None:
    stored = value if value.dtype == view.dtype else f.cast(value, view.dtype)
    place = lvalue(f, view, indices)
    f.emit(f"{place[:-1]}{stored});" if view.member.endswith(PARTS) else f"{place} = {stored};")


# Loops


@contextlib.contextmanager
def counted_loop(
    f: Frame, index: Scalar, start: Scalar, stop: Scalar, step: int, is_parallel: Callable[[], bool]
) -> Iterator[None]:
    """`is_parallel` is asked once the body is known. Each iteration has its own random numbers."""
    before, head = f.placeholder(), f.placeholder()
    draws = f.effects.draws
    sign = 1 if step > 0 else -1
    done, left = index.polynomial - start.polynomial, stop.polynomial - index.polynomial
    top = f.placeholder()
    with f.into(f.placeholder(), done * sign, left * sign - 1):
        yield
    f.emit("}")
    if f.effects.draws != draws:
        seed = f.fresh("seed")
        before.append((f"const uint64_t {seed} = random.bits64();", f.place))
        top.append((f"jitrun::rng random({seed}, {index});", f.place))
    if is_parallel():
        bounds = (
            [stop] if start.constant == 0 and step == 1 else [start, stop, step][: 2 + (step != 1)]
        )
        opening = f"auto {index} : prange({', '.join(map(str, bounds))})"
    else:
        advance = {1: f"++{index}", -1: f"--{index}"}.get(step, f"{index} += {step}")
        test = infix(boolean, index, "<" if step > 0 else ">", stop)
        opening = f"{index.dtype.cxx} {index} = {start}; {test}; {advance}"
    head.append((f"for ({opening}) {{", f.place))


@contextlib.contextmanager
def nest(f: Frame, shape: Shape, is_parallel: bool = True) -> Iterator[list[Scalar]]:
    """Loops over all the indices of a shape."""
    extents = [f.freeze(each, "n") for each in shape]
    total = size_of(shape).constant
    is_on_host = f.unit.target == "cuda" and not f.in_parallel
    is_parallel &= f.unit.form != "kernel" and (is_on_host or total is None or total > 64)
    allocations = f.effects.allocations

    def spreads() -> bool:  # A loop on a GPU can make no array.
        return is_parallel and (f.unit.target != "cuda" or f.effects.allocations == allocations)

    indices = []
    with contextlib.ExitStack() as loops:
        for extent in extents:
            if extent.constant == 1 and not (is_parallel and total == 1):
                indices.append(ZERO)
                continue
            indices.append(count(f.fresh("k")).knowing(is_stable=True))
            loops.enter_context(counted_loop(f, indices[-1], ZERO, extent, 1, spreads))
        yield indices


def unravel(f: Frame, flat: Scalar, shape: Shape) -> list[Scalar]:
    indices = []
    for extent in reversed(shape[1:]):
        flat = f.freeze(flat)
        parts = (infix(flat.dtype, flat, symbol, extent) for symbol in "%/")
        index, flat = (count(each.code, binds=each.binds) for each in parts)
        indices.append(index)
    return [flat, *reversed(indices)][: len(shape)]


def ravel(indices: Indices, shape: Shape) -> Scalar:
    flat = ZERO
    for index, extent in zip(indices, shape, strict=True):
        flat = flat * extent + index
    return flat


# Broadcasting


def require_equal(f: Frame, a: Scalar, b: Scalar, problem: str, unless: str = "") -> None:
    key = frozenset([a.polynomial, b.polynomial, unless])
    if a.polynomial != b.polynomial and key not in f.computed:
        f.computed[key] = a
        differ = expression(boolean, f"{infix(boolean, a, '!=', b)}{unless}")
        f.fail("ValueError", f"{problem}: an axis has the lengths ", a, " and ", b, when=differ)


def _stretches_to(f: Frame, extent: Scalar, wanted: Scalar) -> None:
    f.unit.broadcasts |= extent.polynomial != wanted.polynomial
    if extent.constant != 1:
        require_equal(
            f,
            extent,
            wanted,
            "the shapes do not broadcast",
            f" && {extent} != 1" * extent.at_most_one,
        )


def broadcast(f: Frame, *shapes: Shape) -> Shape:
    result = []
    for axis in range(-max(map(len, shapes)), 0):
        extents = [shape[axis] for shape in shapes if len(shape) >= -axis]
        result.append(min(extents, key=lambda each: (each.at_most_one, each.constant == 1)))
        for extent in extents:
            _stretches_to(f, extent, result[-1])
    return tuple(result)


def stretched(f: Frame, value: Value, indices: Indices) -> Scalar:
    """The element of an operand for these indices of the result."""
    if not isinstance(value, View | Lazy):
        return f.scalar(value)
    padded = [ZERO] * len(value.shape) + list(indices)
    own = zip(padded[len(indices) :], value.shape, strict=True)
    return element(f, value, [ZERO if extent.at_most_one else index for index, extent in own])


def lazy(f: Frame, shape: Shape, compute: Callable[[Indices], Scalar]) -> Lazy:
    with f.into(Block()):
        dtype = compute([count("k").knowing(is_stable=True) for _ in shape]).dtype
    return Lazy(dtype, shape, compute)


def elementwise(f: Frame, operation: Callable[..., Scalar], *operands: Value) -> Scalar | Lazy:
    """Applies an operation on numbers to any mixture of numbers and arrays."""
    operands = tuple(map(f.present, operands))
    shapes = [each.shape for each in operands if isinstance(each, View | Lazy)]
    if not any(shapes):
        return operation(*(stretched(f, each, []) for each in operands))
    fixed = [
        each if isinstance(each, View | Lazy) else f.freeze(f.scalar(each)) for each in operands
    ]
    if any(each.dtype.kind == "V" for each in fixed):
        f.refuse("records have no arithmetic. Name a field")
    with f.into(Block()):  # Only for the type. Its operands are not visited again and again.
        samples = (
            each if isinstance(each, Scalar) else expression(computed(each.dtype), "x")
            for each in fixed
        )
        dtype = operation(*samples).dtype
    shape = broadcast(f, *shapes)
    # What stretches would be computed again for each element. A loop on a GPU can make no array.
    if f.unit.form == "jit" and (f.unit.target != "cuda" or not (f.in_parallel or f.loops)):
        fixed = [
            copy(f, each)
            if isinstance(each, Lazy) and _varies(each.shape) < _varies(shape)
            else each
            for each in fixed
        ]
    return Lazy(
        dtype,
        shape,
        lambda indices: operation(*(stretched(f, each, indices) for each in fixed)),
    )


def _varies(shape: Shape) -> int:
    return sum(not extent.at_most_one for extent in shape)


def computed(dtype: DType) -> DType:
    """The type in which an element is read."""
    return float32 if dtype.kind == "f" and dtype.size == 2 else dtype


# New arrays


def allocate(f: Frame, dtype: DType, shape: Shape, python_name: str = UNNAMED) -> View:
    """In a parallel loop, a small array of constant shape is a C array, unless it escapes."""
    if not shape:
        f.refuse("an array needs at least one dimension")
    shape = tuple(f.freeze(each, "n") for each in shape)
    if dtype.kind == "V":
        f.unit.records[dtype.name] = dtype
    extents = [each.constant for each in shape]
    is_small = (
        all(each is not None and each > 0 for each in extents)
        and math.prod(extents) <= _MOST_ON_STACK
    )
    if f.in_parallel and is_small and f.place not in f.unit.heap_places:
        f.allocated.append(f"{STACK}{tuple(f.place)}")
        return local(f, dtype, shape, python_name, root=f.allocated[-1])
    if f.unit.form == "kernel" or (f.unit.form != "jit" and f.unit.target == "cuda"):
        f.refuse(
            "a GPU thread can make only a small array of constant shape, which it does not return. "
            "Pass an array in, or write a loop over the elements"
        )
    name = f.fresh(python_name)
    f.emit(f"const auto {name} = jitrun::empty<{dtype.cxx}>({', '.join(map(str, shape))});")
    f.effects.allocations += 1
    f.allocated.append(name)
    f.facts += [each.polynomial for each in shape if each.constant is None]
    return View.of(Memory(name, dtype, shape, frozenset([name]), owner=name, is_packed=True))


def local(
    f: Frame, dtype: DType, shape: Shape, python_name: str, qualifier: str = "", root: str = ""
) -> View:
    name, storage = f.fresh(python_name), f.fresh(python_name)
    f.emit(f"{qualifier}{dtype.cxx} {storage}[{size_of(shape)}];")
    f.emit(
        f"const {ndarray_type(dtype, len(shape))} {name}({storage}, {', '.join(map(str, shape))});"
    )
    return View.of(Memory(name, dtype, shape, frozenset([root or name]), is_packed=True))


def copy(f: Frame, array: Array, python_name: str = UNNAMED) -> View:
    made = allocate(f, array.dtype, array.shape, python_name)
    with nest(f, made.shape) as indices:
        set_element(f, made, indices, element(f, array, indices))
    return made


def in_memory(f: Frame, array: Array, python_name: str = "t") -> View:
    return array if isinstance(array, View) else copy(f, array, python_name)


# Assignment


def assign(
    f: Frame,
    view: View,
    value: Value,
    write: Callable[[Frame, View, Indices, Scalar], None] = set_element,
    is_parallel: bool = True,
) -> None:
    """`view[...] = value`, as if all of the value were read first."""
    value = f.present(value)
    if isinstance(value, View | Lazy):
        wanted = (ONE,) * len(value.shape) + view.shape
        for extent, own in zip(reversed(value.shape), reversed(wanted), strict=False):
            _stretches_to(f, extent, own)
    else:
        value = f.freeze(f.scalar(value))
    if view.dtype.kind == "V" and not (isinstance(value, View) and value.dtype == view.dtype):
        f.refuse(f"a record cannot be given {describe(value)}. Assign to its fields")

    def loops(source: Value) -> bool:
        with nest(f, view.shape, is_parallel) as indices:
            f.reads = []
            number = stretched(f, source, indices)
            reads = list(f.reads)
            write(f, view, indices, number)
        return not any(_reads_what_others_write(f, *read, view, indices) for read in reads)

    with f.into(Block()) as fused:
        is_safe = loops(value)
    if is_safe or isinstance(value, Scalar) or not value.shape:
        f.block.append(fused)
    else:
        loops(copy(f, value))


def _reads_what_others_write(
    f: Frame, memory: Memory, subscripts: list[Polynomial], view: View, indices: Indices
) -> bool:
    """Whether one iteration of an assignment to `view` may read an element that another writes.

    It cannot if each index has the same subscript in both, or if along some axis they never meet.
    """
    if memory.name != view.memory.name:
        return f.may_alias(memory, view.memory)
    pairs = [
        (own.at(indices).polynomial, read)
        for own, read in zip(view.subscripts, subscripts, strict=False)
    ]
    atoms = {atom for index in indices for atom in index.polynomial.atoms}
    varying = (
        index for index, extent in zip(indices, view.shape, strict=True) if not extent.at_most_one
    )
    if all(
        any(own == read and index.polynomial.atoms <= own.atoms for own, read in pairs)
        for index in varying
    ):
        return False
    gaps = (own - read.renamed(atoms) for own, read in pairs)
    return not any(is_nonnegative(gap * sign - 1, f.facts) for gap in gaps for sign in (1, -1))


# Views as ndarrays


def as_ndarray(f: Frame, view: View, python_name: str = "t") -> Memory:
    """For where a view crosses a call or a join. One with no dimensions gets an axis of 1."""
    whole = view.memory
    if view.is_whole:
        return whole
    if view.member:
        return _of_member(f, view, python_name)
    shape = view.shape or (ONE,)
    parts, axes = [], []
    for position, (start, axis, step) in enumerate(view.subscripts):
        if not view.shape and position == len(view.subscripts) - 1:
            axis = 0
        if axis is None:
            parts.append(str(start))
            continue
        axes.append(axis)
        if step.constant != 1:
            parts.append(f"jitrun::run_of({start}, {shape[axis]}, {step})")
        elif start.constant == 0 and shape[axis].polynomial == whole.shape[position].polynomial:
            parts.append("jitrun::all")
        else:
            parts.append(f"jitrun::slice({start}, {start + shape[axis]})")
    if not axes:
        parts[-1] = f"jitrun::slice({parts[-1]}, {parts[-1]} + 1)"
    is_packed = is_contiguous(view)
    while parts and parts[-1] == "jitrun::all":
        parts.pop()
    if parts[1:] and not any("jitrun::" in part for part in parts):
        parts.append("jitrun::all")  # Numbers alone would ask for an element.
    code = whole.name + f"({', '.join(parts)})" * bool(parts)
    if len(parts) == 1 and "jitrun::" not in parts[0]:
        code = f"{whole.name}[{parts[0]}]"
    if axes != sorted(axes):
        order = [str(axes.index(axis)) for axis in sorted(axes)]
        is_reversed = axes == sorted(axes, reverse=True)
        code = (
            f"{code}.transposed()"
            if is_reversed
            else f"jitrun::permuted<{', '.join(order)}>({code})"
        )
    if len(axes) != len(shape):
        code += f".reshaped({', '.join(map(str, shape))})"
    name = f.fresh(python_name)
    f.emit(f"const auto {name} = {code};")
    return dataclasses.replace(whole, name=name, shape=shape, is_packed=is_packed)


def _of_member(f: Frame, view: View, python_name: str) -> Memory:
    """For a field of records, or a part of complex numbers."""
    whole, shape = view.memory, view.shape or (ONE,)
    first = lvalue(f, view, [ZERO] * len(view.shape))
    strides = ["0"] * len(shape)
    for position, (_, axis, step) in enumerate(view.subscripts):
        if axis is None:
            continue
        if position < len(whole.shape):
            unit = f"jitrun::detail::Views::strides_of({whole.name})[{position}]"
        else:
            path = view.member.split("[{}]")[: position - len(whole.shape) + 1]
            unit = f"int64_t(sizeof {whole.name}.data()[0]{'[0]'.join(path)}[0])"
        strides[axis] = f"{step.within(Binds.UNARY)} * {unit}"
    owner, _, part = first.rpartition(".")
    element = "const " * whole.is_const + view.dtype.cxx
    address = f"({element}*)&{owner} + {PARTS.index(part)}" if part in PARTS else f"&{first}"
    name, extents = f.fresh(python_name), ", ".join(map(str, shape))
    if is_contiguous(view):
        kind = ndarray_type(view.dtype, len(shape), whole.is_const)
        f.emit(f"const {kind} {name}({address}, {extents});")
    else:
        steps = ", ".join(strides)
        f.emit(f"const auto {name} = jitrun::strided({address}, {{{extents}}}, {{{steps}}});")
    return dataclasses.replace(
        whole, name=name, dtype=view.dtype, shape=shape, is_packed=is_contiguous(view)
    )


def is_contiguous(view: View) -> bool:
    """Whether it is known to have no gaps, in C order."""
    free = [(k, each) for k, each in enumerate(view.subscripts) if each.axis is not None]
    if view.member:  # One row of a record's own array is.
        is_last = [k for k, _ in free] == [len(view.subscripts) - 1] and view.member.endswith("]")
        return is_last and free[0][1].step.constant == 1
    if not view.memory.is_packed or not free:
        return False
    axes = [each.axis or 0 for _, each in free]
    return (
        axes == sorted(axes)
        and len(free) == len(view.subscripts) - free[0][0]
        and all(each.step.constant == 1 for _, each in free)
        and all(
            view.shape[each.axis or 0].polynomial == view.memory.shape[k].polynomial
            for k, each in free[1:]
        )
    )
