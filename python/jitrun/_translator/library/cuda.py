"""What `jitrun.cuda` offers to a kernel."""

from __future__ import annotations

import functools

from jitrun._translator import arrays, expressions, indexing, promotion
from jitrun._translator.frame import Frame
from jitrun._translator.library.registry import as_dtype, implements
from jitrun._translator.scalars import Scalar, call, convert, count, expression, literal
from jitrun._translator.values import NONE, Memory, Shape, Tuple, Value, View
from jitrun.cuda import _intrinsics as cuda
from jitrun.types import NUMBERS, DType, boolean, int32, int64, uint32, uint64


def _require_kernel(f: Frame) -> None:
    if f.unit.form != "kernel":
        f.refuse("this has a meaning only in a cuda.jit kernel, and in what that calls")


def _index(f: Frame, code: str) -> Scalar:
    """The same atom each time, so that a test of it tells of its later uses."""
    _require_kernel(f)
    return f.computed.setdefault(code, count(f"int32_t({code})", int32).knowing(is_stable=True))


def _coordinate(variable: str, axis: str, f: Frame) -> Scalar:
    return _index(f, f"{variable}.{axis}")


for _variable in ("threadIdx", "blockIdx", "blockDim", "gridDim"):
    for _axis in "xyz":
        implements(getattr(cuda, _variable), attribute=_axis)(
            functools.partial(_coordinate, _variable, _axis)
        )

_LANE = "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32"


def special_register(f: Frame, thing: object) -> Value | None:
    return (
        _index(f, _LANE)
        if thing is cuda.laneid
        else literal(32, int32)
        if thing is cuda.warpsize
        else None
    )


def _over_axes(is_size: bool, f: Frame, ndim: Value) -> Value:
    def along(axis: str) -> Scalar:
        thread, block, size, blocks = (
            convert(_coordinate(name, axis, f), int64)
            for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")
        )
        return size * blocks if is_size else block * size + thread

    found = tuple(map(along, "xyz"[: f.known(ndim, "the number of a grid's dimensions")]))
    return found[0] if len(found) == 1 else Tuple(found)


implements(cuda.grid)(functools.partial(_over_axes, False))
implements(cuda.gridsize)(functools.partial(_over_axes, True))


def _constant_shape(f: Frame, shape: Value) -> Shape:
    extents = shape.items if isinstance(shape, Tuple) else [shape]
    return tuple(literal(f.known(each, "the shape of a shared or local array")) for each in extents)


@implements(cuda.shared.array)
def _shared_array(f: Frame, shape: Value, dtype: Value) -> Value:
    _require_kernel(f)
    kind, extents = as_dtype(f, dtype), _constant_shape(f, shape)
    if extents[0].constant != 0:
        return arrays.local(f, kind, extents, "shared", "__shared__ ")
    name = f.fresh("shared")
    f.emit("extern __shared__ __align__(16) char JITRUN_dynamic[];")
    size = f"jitrun::dynamic_shared_bytes() / {kind.size}"
    f.emit(f"const ndarray<{kind.cxx}> {name}(({kind.cxx}*)JITRUN_dynamic, {size});")
    return View.of(
        Memory(
            name,
            kind,
            arrays.extents_of(name, extents),
            frozenset(["JITRUN_dynamic"]),
            is_packed=True,
        )
    )


@implements(cuda.local.array)
def _local_array(f: Frame, shape: Value, dtype: Value) -> Value:
    kind, extents = as_dtype(f, dtype), _constant_shape(f, shape)
    return (
        arrays.local(f, kind, extents, "local")
        if f.unit.form == "kernel"
        else arrays.allocate(f, kind, extents)
    )


implements(cuda.const.array_like)(lambda f, ary: f.array(ary))


def _atomic(name: str, f: Frame, ary: Value, idx: Value, *values: Value) -> Value:
    place = indexing.subscripted(f, arrays.writable(f, ary), idx)
    kinds = "iuf" if name in ("Add", "Sub", "Min", "Max", "Exch") else "iu"
    if not isinstance(place, View) or place.shape:
        f.refuse("an atomic operation needs one index for each dimension")
    if place.dtype.kind not in kinds or place.dtype.size < 4:
        f.refuse(f"there is no such atomic operation on {place.dtype}. It takes 32 or 64 bits")
    operands = ", ".join(f.cast(each, place.dtype).typed for each in values)
    return f.effect(
        expression(place.dtype, f"::atomic{name}(&{arrays.lvalue(f, place, [])}, {operands})")
    )


for _name, _spellings in {
    "Add": "add", "Sub": "sub", "And": "and_", "Or": "or_", "Xor": "xor", "Inc": "inc",
    "Dec": "dec", "Exch": "exch", "Min": "min nanmin", "Max": "max nanmax", "CAS": "cas",
}.items():  # fmt: skip
    implements(*(getattr(cuda.atomic, each) for each in _spellings.split()))(
        functools.partial(_atomic, _name)
    )
implements(cuda.atomic.compare_and_swap)(
    lambda f, ary, old, val: _atomic("CAS", f, ary, literal(0), old, val)
)


def _collective(
    name: str, result: DType | None, parameters: tuple[DType, ...], f: Frame, *values: Value
) -> Value:
    _require_kernel(f)
    if len(values) != len(parameters) and name != "__syncwarp":
        f.refuse(f"this takes {len(parameters)} arguments")
    given = [
        convert(f.cast(each, boolean), int32) if kind == boolean else f.cast(each, kind)
        for each, kind in zip(values, parameters, strict=False)
    ]
    code = call(result or int32, f"::{name}", *given)
    if result is None:
        f.emit(f"{code};")
        f.effects.stores += 1
        return NONE
    return f.effect(expression(result, f"{result.cxx}({code})"))


for _name, _result, _parameters in [
    ("syncthreads", None, ()),
    ("syncthreads_count", int32, (boolean,)),
    ("syncthreads_and", int32, (boolean,)),
    ("syncthreads_or", int32, (boolean,)),
    ("syncwarp", None, (uint32,)),
    ("threadfence", None, ()),
    ("threadfence_block", None, ()),
    ("threadfence_system", None, ()),
    ("nanosleep", None, (uint32,)),
    ("activemask", uint32, ()),
    ("all_sync", boolean, (uint32, boolean)),
    ("any_sync", boolean, (uint32, boolean)),
    ("ballot_sync", uint32, (uint32, boolean)),
]:
    implements(getattr(cuda, _name))(
        functools.partial(_collective, f"__{_name}", _result, _parameters)
    )
implements(cuda.eq_sync)(functools.partial(_collective, "__uni_sync", boolean, (uint32, boolean)))


def _shuffle(name: str, f: Frame, mask: Value, value: Value, lane: Value) -> Value:
    dtype = f.scalar(value).dtype
    carrier = dtype if dtype.size >= 4 else int32
    return f.cast(_collective(name, carrier, (uint32, carrier, int32), f, mask, value, lane), dtype)


for _name in ("shfl_sync", "shfl_up_sync", "shfl_down_sync", "shfl_xor_sync"):
    implements(getattr(cuda, _name))(functools.partial(_shuffle, f"__{_name}"))


@implements(cuda.match_any_sync)
def _match_any(f: Frame, mask: Value, value: Value) -> Value:
    return _collective("__match_any_sync", uint32, (uint32, f.scalar(value).dtype), f, mask, value)


@implements(cuda.match_all_sync)
def _match_all(f: Frame, mask: Value, value: Value) -> Value:
    _require_kernel(f)
    agree = f.variable(literal(0, int32), "t")
    lanes = f.effect(
        expression(
            uint32, f"::__match_all_sync({f.cast(mask, uint32)}, {f.scalar(value).typed}, &{agree})"
        )
    )
    return Tuple((lanes, convert(agree, boolean)))


implements(cuda.lanemask_lt)(lambda f: expression(uint32, f"((1U << {_index(f, _LANE)}) - 1)"))


def _bits(name: str, f: Frame, x: Value) -> Value:
    dtype = f.scalar(x).dtype
    word = uint64 if dtype.size == 8 else uint32
    bits = convert(convert(f.integer(x), NUMBERS[f"uint{8 * dtype.size}"]), word)
    code = call(word, f"::__{name}{'ll' * (word == uint64)}", bits).code
    if name == "clz" and dtype.size < 4:
        code += f" - {32 - 8 * dtype.size}"
    result = uint32 if name == "ffs" else dtype
    return expression(result, f"{result.cxx}({code})")


for _name in ("popc", "clz", "ffs", "brev"):
    implements(getattr(cuda, _name))(functools.partial(_bits, _name))


@implements(cuda.fma)
def _fma(f: Frame, *operands: Value) -> Value:
    dtype = promotion.inexact(
        functools.reduce(promotion.unify, (f.scalar(each).dtype for each in operands))
    )
    return call(dtype, "std::fma", *(f.cast(each, dtype) for each in operands))


@implements(cuda.selp)
def _selp(f: Frame, test: Value, a: Value, b: Value) -> Value:
    return expressions.choose(f, expressions.truth(f, test), lambda: a, lambda: b)


@implements(cuda.cbrt)
def _cbrt(f: Frame, x: Value) -> Value:
    dtype = promotion.inexact(f.scalar(x).dtype)
    return call(dtype, "std::cbrt", f.cast(x, dtype))
