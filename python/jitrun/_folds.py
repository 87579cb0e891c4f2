"""The methods of a vectorize function: reduce, accumulate and outer.

The function need not be associative, so a fold takes the elements in order. It is a guvectorize
function, written around the user's, that sees the folded axes as its core.
"""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from jitrun._array_likes import as_array, is_array_like, labeller
from jitrun._axes import checked_axes, checked_axis, moved_back, moved_last, rearranged
from jitrun._core import Function, describe
from jitrun._derived import derive, spell
from jitrun._errors import ArgumentError, Cancelled, KernelError
from jitrun._introspection import form_of, once_each, overloads_of

_ENTRY = "jitrun_fold"


class _Fold(NamedTuple):
    """All that a fold's code depends on."""

    element: np.dtype[Any]
    requested: np.dtype[Any] | None
    output: np.dtype[Any] | None
    rank: int = 1
    has_initial: bool = False
    accumulates: bool = False


def reduce(
    function: Function,
    /,
    array: Any,
    axis: Any = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    **settings: object,
) -> Any:
    caller = _checked_caller(function, "reduce", settings)
    array, out = as_array(caller, array), _sole(caller, out)
    shape = tuple(array.shape)
    axes = checked_axes(caller, None if not shape and axis in (0, -1) else axis, len(shape))
    if initial is None and any(shape[k] == 0 for k in axes):
        raise ArgumentError(f"{caller}: reducing no elements needs a value to give. Pass initial.")
    cores = moved_last(array, axes, keepdims)
    if not axes:
        cores = rearranged(array, [*range(len(shape)), None])
    rank = max(len(axes), 1)
    _check_shape(caller, out, tuple(cores.shape[:-rank]))

    fold = _Fold(*_types(caller, array, dtype, out), rank, has_initial=initial is not None)
    code, total = _compiled(function, caller, fold)
    start = () if initial is None else (_initial(caller, initial, total),)
    with _speaking_as(caller):
        result = code(cores, *start, out=out, **settings)
    if out is not None:
        return out
    return (
        total.type(result) if isinstance(result, int | float | complex) else _typed(result, total)
    )


def accumulate(
    function: Function,
    /,
    array: Any,
    axis: Any = 0,
    dtype: DTypeLike | None = None,
    out: Any = None,
    **settings: object,
) -> Any:
    caller = _checked_caller(function, "accumulate", settings)
    labelled = labeller(caller, [array])
    array, out = as_array(caller, array), _sole(caller, out)
    axis = checked_axis(caller, axis, len(array.shape))
    _check_shape(caller, out, tuple(array.shape))

    fold = _Fold(*_types(caller, array, dtype, out), accumulates=True)
    code, total = _compiled(function, caller, fold)
    written = None if out is None else moved_last(out, (axis,))
    with _speaking_as(caller):
        result = code(moved_last(array, (axis,)), out=written, **settings)
    return labelled(moved_back(_typed(result, total), axis)) if out is None else out


def outer(function: Function, a: Any, b: Any, /, out: Any = None, **settings: object) -> Any:
    caller = _checked_caller(function, "outer", settings)
    a, b = as_array(caller, a), as_array(caller, b)
    column = rearranged(a, [*range(len(a.shape)), *[None] * len(b.shape)])
    outputs = {} if out is None else {"out": _sole(caller, out)}
    return function(column, b, **outputs, **settings)


def _checked_caller(function: Function, method: str, settings: dict[str, object]) -> str:
    caller = f"{function.entry}.{method}"
    if form_of(function).name != "vectorize":
        raise ArgumentError(f"{caller}: only a vectorize function has this method.")
    if not any(
        len(each) >= 2 and all(parameter.has_default for parameter in each[2:])
        for each in overloads_of(function)
    ):
        raise ArgumentError(f"{caller}: this method is for a function of two arguments.")
    if unknown := settings.keys() - {"stream", "stop"}:
        raise ArgumentError(f"{caller}: there is no parameter '{min(unknown)}'.")
    return caller


def _sole(caller: str, out: Any) -> Any:
    if isinstance(out, tuple) and len(out) == 1:
        out = out[0]
    if out is not None and (is_array_like(out) or not hasattr(out, "shape")):
        raise ArgumentError(f"{caller}: out is a {type(out).__name__}. Pass an array.")
    return out


def _check_shape(caller: str, out: Any, shape: tuple[int, ...]) -> None:
    if out is not None and tuple(out.shape) != shape:
        raise ArgumentError(f"{caller}: out has shape {tuple(out.shape)}, but needs {shape}.")


def _initial(caller: str, value: Any, total: np.dtype[Any]) -> Any:
    try:
        return np.array(value, total).reshape(())[()]
    except (TypeError, ValueError, OverflowError):
        raise ArgumentError(f"{caller}: initial={value!r} is not one value of {total}.") from None


def _typed(result: Any, total: np.dtype[Any]) -> Any:
    """A guvectorize function's structs come as raw bytes."""
    return result.view(total) if total.names and isinstance(result, np.ndarray) else result


def _types(
    caller: str, array: Any, dtype: DTypeLike | None, out: Any
) -> tuple[np.dtype[Any], np.dtype[Any] | None, np.dtype[Any] | None]:
    def type_of(array: Any) -> np.dtype[Any]:
        name = describe(array)[0][0][0]
        if name == "bfloat16":
            raise TypeError("NumPy's rules have no bfloat16. Convert the array to float32.")
        return np.dtype(array.dtype if name == "record" else name)

    try:
        requested = None if dtype is None else np.dtype(dtype)
        return type_of(array), requested, None if out is None else type_of(out)
    except TypeError as error:
        raise ArgumentError(f"{caller}: {error}") from None


@once_each
def _folds_of(function: Function) -> dict[_Fold, tuple[Function, np.dtype[Any]]]:
    return {}


def _compiled(function: Function, caller: str, fold: _Fold) -> tuple[Function, np.dtype[Any]]:
    """The fold, and the type of its running value."""
    known = _folds_of(function)
    if fold not in known:
        total, operand = _resolve(function, caller, fold)
        known[fold] = _write(function, fold, total, operand), total
    return known[fold]


def _resolve(function: Function, caller: str, fold: _Fold) -> tuple[np.dtype[Any], np.dtype[Any]]:
    """The type of the running value, and that in which an element is passed beside it."""

    def result_of(left: np.dtype[Any], right: np.dtype[Any]) -> np.dtype[Any]:
        result: np.dtype[Any] = function(np.empty(0, left), np.empty(0, right)).dtype
        return result if result.kind == "V" else np.dtype(result.name)  # Not `long long`.

    element, total, output = fold.element, fold.requested, fold.output
    if total is None:
        total = result_of(element, element)
        if output is not None and np.can_cast(total, output):
            total = output
        if not np.can_cast(element, total):
            raise ArgumentError(
                f"{caller}: the function returns {total}, which cannot hold the {element} that a "
                "fold starts from. Pass dtype to cast the elements all the same."
            )
    for source, destination in (element, total), (total, total if output is None else output):
        if source != destination and (source.kind == "V" or source.kind == "c" != destination.kind):
            raise ArgumentError(f"{caller}: there is no cast from {source} to {destination}.")
    try:
        result_of(total, total)
    except ArgumentError:
        result_of(total, element)  # As for `double f(double total, int digit)`.
        return total, element
    return total, total


def _write(
    function: Function, fold: _Fold, total: np.dtype[Any], operand: np.dtype[Any]
) -> Function:
    def name(dtype: np.dtype[Any]) -> str:
        if dtype.kind != "V":
            return spell(dtype)
        structs = (each[0] for each in overloads_of(function) if each[0].dtype is not None)
        first = next(p for p in structs if p.dtype == np.dtype(f"V{dtype.itemsize}"))
        return f"std::remove_cvref_t<{first.type}>"

    def cast(value: str, dtype: np.dtype[Any]) -> str:
        return f"static_cast<{name(dtype)}>({value})"

    output = total if fold.output is None else fold.output
    indices = [f"jitrun_i{k}" for k in range(fold.rank)]
    element = cast(f"array({', '.join(indices)})", operand)
    step = f"jitrun_total = {cast(f'::{function.entry}(jitrun_total, {element})', total)};"
    first = cast(f"array({', '.join('0' * fold.rank)})", total)
    starts = ["0"] * fold.rank
    if not fold.has_initial:  # The first element is the start.
        starts[-1] = " && ".join(f"{index} == 0" for index in indices[:-1]) or "1"
    loops = "".join(
        f"for (int64_t {index} = {start}; {index} < array.shape({k}); ++{index}) "
        for k, (index, start) in enumerate(zip(indices, starts, strict=True))
    )
    core = f"({','.join(f'n{k}' for k in range(fold.rank))})"
    array = f"ndarray<const {name(fold.element)}, {fold.rank}> array"
    result = cast("jitrun_total", output)

    if fold.accumulates:
        definition = f"""void {_ENTRY}({array}, ndarray<{name(output)}> out) {{
              if (array.size() == 0) return;
              auto jitrun_total = {first};
              out[0] = {result};
              {loops}{{ {step} out[jitrun_i0] = {result}; }}
            }}"""
        return derive(function, _ENTRY, definition, f"{core}->{core}")
    initial = f"{name(total)} initial, " if fold.has_initial else ""
    definition = f"""void {_ENTRY}({array}, {initial}{name(output)}& out) {{
          auto jitrun_total = {"initial" if initial else first};
          {loops}{step}
          out = {result};
        }}"""
    return derive(function, _ENTRY, definition, f"{core}{',()' if initial else ''}->()")


@contextlib.contextmanager
def _speaking_as(caller: str) -> Iterator[None]:
    try:
        yield
    except (ArgumentError, Cancelled, KernelError) as error:
        error.args = (str(error).replace(_ENTRY, caller),)
        raise
