"""Calls of vectorize, guvectorize and stencil functions from compiled code."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping, Sequence

from jitrun._translator import (
    arrays,
    calls,
    expressions,
    indexing,
    joins,
    liveness,
    operators,
)
from jitrun._translator.frame import Frame
from jitrun._translator.library.registry import FORMS
from jitrun._translator.scalars import ZERO, Scalar, call, expression, literal
from jitrun._translator.source import Function
from jitrun._translator.values import NONE, Slice, Tuple, Value, View, Window
from jitrun.types import Array, int64


def _as_plain(function: Function) -> Function:
    return dataclasses.replace(function, form="jit")


def _vectorize(
    f: Frame, function: Function, positional: Sequence[Value], named: Mapping[str, Value]
) -> Value:
    count = function.py_func.__code__.co_argcount
    out = named.get("out", (*positional[count:], NONE)[0])
    result = arrays.elementwise(
        f,
        lambda *numbers: f.scalar(calls.call_function(f, _as_plain(function), numbers, {})),
        *positional[:count],
    )
    if out != NONE:
        arrays.assign(f, arrays.writable(f, out), result)
    return result if out == NONE else out


def _guvectorize(
    f: Frame, function: Function, positional: Sequence[Value], named: Mapping[str, Value]
) -> Value:
    """As in Numba, the outputs are given. A scalar output is an array of one element."""
    inputs, outputs = (
        re.findall(r"\((.*?)\)", side) for side in (function.layout + "->").split("->")[:2]
    )
    ranks = [len(re.findall(r"\w+", core)) for core in inputs + outputs]
    if len(positional) != len(ranks) or named:
        f.refuse(
            f"here a guvectorize function takes its outputs too: {len(ranks)} arguments in all"
        )
    given = [joins.settle(f, each) for each in positional]
    outer = [
        each.shape[: len(each.shape) - rank] if isinstance(each, View) else ()
        for each, rank in zip(given, ranks, strict=True)
    ]
    with arrays.nest(f, arrays.broadcast(f, *outer)) as at:
        cores = []
        for k, (value, shape) in enumerate(zip(given, outer, strict=True)):
            if isinstance(value, View):
                own = [
                    ZERO if extent.at_most_one else index
                    for index, extent in zip(at[len(at) - len(shape) :], shape, strict=True)
                ]
                as_array = not ranks[k] and (
                    k >= len(inputs)
                    or any(isinstance(each.args[k], Array) for each in function.signatures)
                )
                value = expressions.subscript(f, value, Tuple((*own, *[NONE] * as_array)))
            cores.append(value)
        calls.call_function(f, _as_plain(function), cores, {})
    return NONE


def _stencil(
    f: Frame, function: Function, positional: Sequence[Value], named: Mapping[str, Value]
) -> Value:
    options = function.options or {}
    names = liveness.parameters(calls.definition_of(f, function))
    given = dict(zip(names, positional, strict=False)) | {
        name: each for name, each in named.items() if name != "out"
    }
    given = {name: joins.settle(f, each, name) for name, each in given.items()}
    relative = {
        name: each
        for name, each in given.items()
        if isinstance(each, View) and name not in options.get("standard_indexing", ())
    }
    if not relative:
        f.refuse("a stencil needs an array that it reads by offsets")
    shape = next(iter(relative.values())).shape
    for view in relative.values():
        if len(view.shape) != len(shape):
            f.refuse("the arrays of a stencil differ in their dimensions")
        for own, extent in zip(view.shape, shape, strict=True):
            f.fail(
                "ValueError",
                "a stencil's array is smaller than the first",
                when=operators.compare(f, "<", own, extent),
            ) if own != extent else None
    border = options.get("border", "constant")
    reach = f.unit.reaches.setdefault(function, [[0, 0] for _ in shape])
    if "neighborhood" in options:
        reach = [list(map(int, bounds)) for bounds in options["neighborhood"]]
        if len(reach) != len(shape):
            f.refuse(f"the neighborhood has {len(reach)} axes, but the array has {len(shape)}")

    def at_point(at: arrays.Indices) -> Scalar:
        windows = {
            name: Tuple((view, *at), Window(function, border)) for name, view in relative.items()
        }
        return f.scalar(calls.call_function(f, _as_plain(function), [], given | windows))

    dtype = arrays.lazy(f, shape, at_point).dtype  # This also finds the reach.
    out = named.get("out", NONE)
    if out == NONE:
        made = arrays.allocate(f, dtype, shape)
    else:
        made = arrays.writable(f, out)
        for own, extent in zip(made.shape, shape, strict=True):
            arrays.require_equal(f, own, extent, "out does not fit the stencil's array")
        relative = {
            name: arrays.copy(f, view) if f.may_alias(view.memory, made.memory) else view
            for name, view in relative.items()
        }
    if border != "constant":
        reach = [[0, 0] for _ in shape]
    starts = [literal(max(0, -low)) for low, _ in reach]
    inner = tuple(
        indexing.at_least_zero(f, extent - start - max(0, high))
        for extent, start, (_, high) in zip(shape, starts, reach, strict=True)
    )
    if border == "constant" and (out == NONE or "cval" in options):
        cval = f.cast(literal(options.get("cval", 0)), made.dtype)
        for axis, (start, length) in enumerate(zip(starts, inner, strict=True)):
            for edge in (Slice(None, start), Slice(f.freeze(start + length))):
                indexing.store(f, made, Tuple((Slice(),) * axis + (edge,)), cval)
    with arrays.nest(f, inner) as at:
        point = [index + start for index, start in zip(at, starts, strict=True)]
        arrays.set_element(f, made, point, at_point(point))
    return made


def read_window(f: Frame, window: Tuple, index: Value) -> Value:
    """The Tuple holds the array and the current indices."""
    view, *at = window.items
    function, border = window.kind
    assert isinstance(view, View)
    offsets = index.items if isinstance(index, Tuple) else (index,)
    if len(offsets) != len(at):
        f.refuse(f"a stencil takes one offset for each of the array's {len(at)} dimensions")
    items: list[Value] = []
    for axis, (offset, centre) in enumerate(zip(offsets, map(f.integer, at), strict=True)):
        ends = (
            [offset.start, offset.stop and offset.stop - 1]
            if isinstance(offset, Slice)
            else [f.integer(offset)]
        )
        if None in ends or (isinstance(offset, Slice) and (offset.step or border != "constant")):
            f.refuse("a stencil's slice needs both its bounds, no step, and a constant border")
        bounds = [each for each in ends if each]
        if "neighborhood" not in (function.options or {}) and border == "constant":
            if any(each.constant is None for each in bounds):
                f.refuse("this offset is no constant, so the stencil needs a neighborhood")
            reach = f.unit.reaches[function][axis]
            reach[:] = min(reach[0], bounds[0].constant), max(reach[1], bounds[-1].constant)
        first = centre + bounds[0]
        if border != "constant":
            mode = expression(int64, f"jitrun::detail::Border::{border}")
            first = call(int64, "jitrun::detail::bring_inside", first, view.shape[axis], mode)
        first = f.freeze(first) if isinstance(offset, Slice) else first
        f.facts.append(first.polynomial)
        items.append(
            Slice(first, f.freeze(centre + bounds[1] + 1)) if isinstance(offset, Slice) else first
        )
    return expressions.subscript(f, view, Tuple(tuple(items)))


FORMS.update(vectorize=_vectorize, guvectorize=_guvectorize, stencil=_stencil)
