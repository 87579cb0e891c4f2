"""What the prelude's whole-array algorithms do: sorts, scans and selections."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from jitrun._translator import arrays, indexing, promotion
from jitrun._translator.frame import Frame
from jitrun._translator.library import shapes
from jitrun._translator.library.registry import as_array, as_axis, as_dtype, implements
from jitrun._translator.scalars import literal
from jitrun._translator.values import NONE, Slice, Tuple, Value, View
from jitrun.types import int64


def _require_algorithms(f: Frame) -> None:
    if f.unit.form == "kernel":
        f.refuse(
            "a CUDA kernel cannot sort or scan an array. Write the loop, or use a jit function"
        )


def _rows(f: Frame, view: View, axis: int, statement: str) -> None:
    """Runs a statement on each row along an axis, which it names by {0}."""
    _require_algorithms(f)
    with arrays.nest(f, view.shape[:axis] + view.shape[axis + 1 :]) as at:
        row = indexing.subscripted(f, view, Tuple((*at[:axis], Slice(), *at[axis:])))
        assert isinstance(row, View)
        f.emit(statement.format(arrays.as_ndarray(f, row).name))


@implements("sort")
def _sort_in_place(f: Frame, a: Value, axis: Value = literal(-1), kind: Value = NONE) -> Value:
    view = arrays.writable(f, a)
    _rows(f, view, as_axis(f, axis, len(view.shape)), "jitrun::sort({0});")
    return NONE


@implements(np.sort)
def _sort(f: Frame, a: Value, axis: Value = literal(-1), kind: Value = NONE) -> Value:
    made = arrays.copy(f, as_array(f, a))
    _sort_in_place(f, made, axis)
    return made


@implements(np.argsort, "argsort")
def _argsort(f: Frame, a: Value, kind: Value = NONE) -> Value:
    keys = arrays.in_memory(f, f.array(a))
    if keys.shape[1:]:
        f.refuse("argsort takes one dimension. Loop over the others")
    _require_algorithms(f)
    order = indexing.result_of(f, f"jitrun::argsort({arrays.as_ndarray(f, keys).name})", int64)
    return View.of(dataclasses.replace(order.memory, shape=keys.shape))


def _scan(function: str, f: Frame, a: Value, axis: Value = NONE, dtype: Value = NONE) -> Value:
    array = shapes.ravel(f, a) if axis == NONE else f.array(a)
    kind = as_dtype(f, dtype, promotion.widened(array.dtype))
    made = arrays.copy(f, f.array(arrays.elementwise(f, lambda x: f.cast(x, kind), array)))
    position = 0 if axis == NONE else as_axis(f, axis, len(made.shape))
    _rows(f, made, position, f"jitrun::inclusive_scan({{0}}, {{0}}{function});")
    return made


implements(np.cumsum, "cumsum")(functools.partial(_scan, ""))
implements(np.cumprod, "cumprod")(functools.partial(_scan, ", jitrun::multiplies()"))


@implements(np.nonzero, "nonzero")
def _nonzero(f: Frame, a: Value) -> Value:
    return Tuple(tuple(indexing.nonzero(f, f.array(a))))


@implements(np.flatnonzero)
def _flatnonzero(f: Frame, a: Value) -> Value:
    return indexing.nonzero(f, shapes.ravel(f, a))[0]
