"""The array forms' workloads as loops for `numba.njit`, which often beat Numba's own forms."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import float32, get_num_threads, prange


def gap(x: Any, y: Any, out: Any) -> None:
    for i in prange(out.size):
        out[i] = abs(x[i] - y[i])


def affine(x: Any, a: Any, b: Any, out: Any) -> None:
    for i in prange(x.shape[0]):
        offset = b[i, 0]
        for j in range(x.shape[1]):
            out[i, j] = x[i, j] * a[j] + offset


def matvec(a: Any, x: Any, out: Any) -> None:
    for k in prange(a.shape[0]):
        for i in range(a.shape[1]):
            total = float32(0)
            for j in range(a.shape[2]):
                total += a[k, i, j] * x[k, j]
            out[k, i] = total


def cross(a: Any, b: Any, out: Any) -> None:
    for k in prange(a.shape[0]):
        ax, ay, az, bx, by, bz = a[k, 0], a[k, 1], a[k, 2], b[k, 0], b[k, 1], b[k, 2]
        out[k, 0], out[k, 1], out[k, 2] = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def sum_of_all(x: Any, out: None) -> Any:
    total = float32(0)
    for i in prange(x.size):
        total += x[i]
    return total


def row_sums(x: Any, out: Any) -> None:
    for i in prange(x.shape[0]):
        total = float32(0)
        for j in range(x.shape[1]):
            total += x[i, j]
        out[i] = total


def column_sums(x: Any, out: Any) -> None:
    """Each thread sums a band of whole rows, so that it reads memory in order."""
    (rows, columns), bands = x.shape, get_num_threads()
    sums = np.empty((bands, columns), np.float32)
    for band in prange(bands):
        own = sums[band]
        own[:] = 0
        for i in range(rows * band // bands, rows * (band + 1) // bands):
            row = x[i]
            for j in range(columns):
                own[j] += row[j]
    for j in range(columns):
        out[j] = sums[0, j]
    for band in range(1, bands):
        for j in range(columns):
            out[j] += sums[band, j]


def blur(a: Any, out: Any) -> None:
    for i in prange(a.shape[0] - 2):
        above, row, below, result = a[i], a[i + 1], a[i + 2], out[i + 1]
        result[0] = result[-1] = 0
        for j in range(a.shape[1] - 2):
            result[j + 1] = (above[j + 1] + below[j + 1] + row[j] + row[j + 2]) * float32(0.25)
    for j in range(a.shape[1]):
        out[0, j] = out[-1, j] = 0


BY_CASE: dict[str, Callable[..., Any]] = {
    "vectorize": gap,
    "broadcast": affine,
    "matvec": matvec,
    "cross": cross,
    "sum": sum_of_all,
    "rows": row_sums,
    "columns": column_sums,
    "stencil": blur,
}
