"""The calls that a ufunc takes, and that come here because the library has refused them."""

import numbers
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from jitrun._array_likes import as_array, defer, defers, is_array_like, labeller
from jitrun._axes import checked_axes, checked_axis, moved_back, moved_last, rearranged
from jitrun._core import Function
from jitrun._errors import ArgumentError
from jitrun._introspection import form_of, keywords_of, once_each, overloads_of

_AXIS_KEYWORDS = {"guvectorize": ("axis",), "reduce": ("axis", "keepdims")}


def call(
    function: Function, args: tuple[Any, ...], keywords: dict[str, Any], refusal: ArgumentError
) -> Any:
    """Raises `refusal` if there is nothing in the call to adapt."""
    form = form_of(function)
    if form.name == "jit":
        raise refusal
    names = keywords_of(max(overloads_of(function), key=len))
    ranks, output_ranks = _core_ranks(form.layout) if form.layout else ([0] * len(names), [0])
    keywords = dict(keywords)
    # A parameter of that name takes the keyword, but a tuple is then all of a layout's outputs.
    takes_out = "out" not in names or (form.layout and isinstance(keywords.get("out"), tuple))
    out = keywords.pop("out", None) if takes_out else None
    given = list(args)
    while len(given) < len(names) and names[len(given)] in keywords:
        given.append(keywords.pop(names[len(given)]))
    inputs, outputs = given[: len(ranks)], given[len(ranks) :]
    if len(outputs) > len(output_ranks) or any(isinstance(y, numbers.Number) for y in outputs):
        raise refusal

    along = {
        name: keywords.pop(name)
        for name in _AXIS_KEYWORDS.get(form.name, ())
        if name in keywords and name not in names
    }
    if not (
        along
        or (outputs and not form.layout)
        or isinstance(out, tuple)
        or any(map(is_array_like, inputs))
        or (form.name == "vectorize" and defers(out))
    ):
        raise refusal
    if not form.layout:
        function._take_out_at(len(ranks))
    outputs = _outputs(function.entry, outputs, out, len(output_ranks))

    if form.name == "vectorize" and any(map(defers, inputs + outputs)):
        return defer(function, inputs, outputs[0], keywords)
    labelled = labeller(function.entry, inputs)
    inputs = [
        _converted(function, k, x, form.name != "vectorize") if is_array_like(x) else x
        for k, x in enumerate(inputs)
    ]
    if len(inputs) < len(ranks) and (form.layout or along):
        return function(*inputs, **keywords)  # The library says what is missing.
    if form.layout:
        results = _apply(function, inputs, outputs, ranks + output_ranks, along, keywords)
    elif along:
        results = [_reduce(function, inputs[0], outputs[0], keywords, **along)]
    else:
        results = [function(*inputs, **_as_keyword(outputs[0]), **keywords)]
    results = [labelled(new) if y is None else y for new, y in zip(results, outputs, strict=True)]
    return results[0] if len(results) == 1 else tuple(results) or None


def _core_ranks(layout: str) -> tuple[list[int], list[int]]:
    inputs, _, outputs = layout.partition("->")

    def ranks(cores: str) -> list[int]:
        return [len(re.findall(r"\w+", core)) for core in re.findall(r"\(.*?\)", cores)]

    return ranks(inputs), ranks(outputs)


def _outputs(caller: str, positional: list[Any], out: Any, count: int) -> list[Any]:
    """Each output, or None for one that is to be made."""
    if out is None:
        return positional + [None] * (count - len(positional))
    if positional:
        raise ArgumentError(f"{caller}: the output is given both by position and as out.")
    outputs = list(out) if isinstance(out, tuple) else [out]
    if len(outputs) != count:
        raise ArgumentError(f"{caller}: out needs an array for each output, so {count} in all.")
    return outputs


def _as_keyword(out: object) -> dict[str, object]:
    return {} if out is None else {"out": out}


def _converted(function: Function, position: int, value: object, casts: bool) -> Any:
    """If it `casts`, then to the first type that the parameter takes and that is safe."""
    array = as_array(function.entry, value)
    parameters = [each[position] for each in overloads_of(function) if position < len(each)]
    if not array.flags.writeable and not any(each.read_only for each in parameters):
        array = array.copy()  # As pandas lends its data.
    taken = [each.dtype for each in parameters]
    if not casts or any(dtype is None or dtype == array.dtype for dtype in taken):
        return array
    safe = [dtype for dtype in taken if dtype is not None and np.can_cast(array.dtype, dtype)]
    return array.astype(safe[0]) if safe else array


def _apply(
    function: Function,
    inputs: list[Any],
    outputs: list[Any],
    ranks: list[int],
    along: dict[str, Any],
    keywords: dict[str, Any],
) -> Sequence[Any]:
    """Calls a guvectorize function, whose cores may lie along an axis."""
    caller, operands = function.entry, inputs + outputs
    if along and max(ranks) != 1:
        raise ArgumentError(
            f"{caller}: axis needs cores of one dimension, but the layout is "
            f"{form_of(function).layout}."
        )
    if any(map(is_array_like, outputs)):
        raise ArgumentError(f"{caller}: an output must be an array that can be written in place.")

    def axis_of(array: Any) -> int:
        return checked_axis(caller, along["axis"], len(array.shape))

    for k, rank in enumerate(ranks):
        if along and rank == 1 and operands[k] is not None:
            array = as_array(caller, operands[k])
            operands[k] = moved_last(array, (axis_of(array),))
    value = function(*operands, **keywords)
    results = [value] if len(outputs) == 1 else value or []
    return [
        moved_back(result, axis_of(result)) if along and rank == 1 and y is None else result
        for result, y, rank in zip(results, outputs, ranks[len(inputs) :], strict=True)
    ]


def _reduce(function: Function, x: Any, out: Any, keywords: dict[str, Any], **along: Any) -> Any:
    """Calls a reduce function along other axes than those that it was registered for."""
    x = as_array(function.entry, x)
    ndim = len(x.shape)
    own = _own_axis(function)
    axes = checked_axes(function.entry, along.get("axis", own), ndim)
    keepdims = along.get("keepdims", False)
    if own is None and len(axes) == ndim and not keepdims:
        return function(x, out=out, **keywords)
    along_last = _along_last_axis(function)
    # The last axis goes first, so that only neighbours in C order are combined.
    x = moved_last(x, axes, keepdims) if axes else rearranged(x, [*range(ndim), None])
    for _ in axes[1:]:
        x = along_last(x, **keywords)
    return along_last(x, out=out, **keywords)


@once_each
def _along_last_axis(function: Function) -> Function:
    made = function._origin.with_options(entry=function.entry, axis=-1).register()
    variant: Function = made if isinstance(made, Function) else made.function()
    variant._quiet()  # Its warnings are about the same source.
    return variant


def _own_axis(function: Function) -> object:
    written = re.search(r"\baxis\s*=\s*(-?\d+)", form_of(function).options)
    return function._origin.options.get("axis", written and int(written[1]))
