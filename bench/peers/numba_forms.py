"""The array forms' workloads in Numba. Each is called as jitrun's is: `f(*inputs, out=out)`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

Peers = dict[str, Callable[..., Any]]


def gap(x: Any, y: Any) -> Any:
    return abs(x - y)


def affine(x: Any, a: Any, b: Any) -> Any:
    return x * a + b


def add(a: Any, b: Any) -> Any:
    return a + b


def matvec(a: Any, x: Any, out: Any) -> None:
    for i in range(a.shape[0]):
        total = numba.float32(0)
        for j in range(a.shape[1]):
            total += a[i, j] * x[j]
        out[i] = total


def cross(a: Any, b: Any, out: Any) -> None:
    out[0] = a[1] * b[2] - a[2] * b[1]
    out[1] = a[2] * b[0] - a[0] * b[2]
    out[2] = a[0] * b[1] - a[1] * b[0]


def mean_of_four(a: Any) -> Any:
    return (a[-1, 0] + a[1, 0] + a[0, -1] + a[0, 1]) * numba.float32(0.25)


def total(x: Any, out: None) -> Any:
    return x.sum()


def row_sums(x: Any, out: Any) -> None:
    for i in numba.prange(x.shape[0]):
        out[i] = x[i].sum()


def column_sums(x: Any, out: Any) -> None:
    for tile in numba.prange(x.shape[1] // 256):
        columns = x[:, 256 * tile : 256 * (tile + 1)]
        sums = out[256 * tile : 256 * (tile + 1)]
        sums[:] = 0
        for i in range(x.shape[0]):
            for j in range(256):
                sums[j] += columns[i, j]


def ufuncs(target: str) -> Peers:
    vectorize = partial(numba.vectorize, target=target)
    guvectorize = partial(numba.guvectorize, target=target)
    return {
        "vectorize": vectorize(["f4(f4, f4)"])(gap),
        "broadcast": vectorize(["f4(f4, f4, f4)"])(affine),
        "matvec": guvectorize(["void(f4[:, :], f4[:], f4[:])"], "(m,n),(n)->(m)")(matvec),
        "cross": guvectorize(["void(f4[:], f4[:], f4[:])"], "(n),(n)->(n)")(cross),
    }


def on_cpu(target: str) -> Peers:
    njit = numba.njit(parallel=target == "parallel")
    kernel = numba.stencil(mean_of_four, cval=0.0)
    peers = ufuncs(target) | {"stencil": njit(lambda a, out: kernel(a, out=out))}
    if target == "parallel":  # A parallel ufunc's reduce() races, so these are Numba's loops.
        return peers | {"sum": njit(total), "rows": njit(row_sums), "columns": njit(column_sums)}
    reduce = numba.vectorize(["f4(f4, f4)"], identity=0)(add).reduce
    return peers | {"sum": reduce, "rows": partial(reduce, axis=1), "columns": reduce}


def on_gpu() -> Peers:
    """Numba has no stencil there, reduces along no axis, and broadcasts GPU arrays wrongly."""
    from bench.peers.numba_gpu import cuda

    reduce = cuda.reduce(add)
    peers = ufuncs("cuda") | {"sum": lambda x, out: reduce(x)}
    del peers["broadcast"]
    return peers
