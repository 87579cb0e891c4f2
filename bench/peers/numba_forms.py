"""The array forms' workloads in Numba, in several variants.

Each is called as jitrun's is: `f(*inputs, out=out)`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np

from bench.peers import numba_form_loops

Peers = dict[str, Callable[..., Any]]
Variants = dict[str, list[Callable[..., Any]]]

FASTMATH = {"contract", "reassoc"}  # jitrun fuses and reorders by default.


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


def ufuncs(target: str) -> Peers:
    vectorize = partial(numba.vectorize, target=target)
    guvectorize = partial(numba.guvectorize, target=target)
    return {
        "vectorize": vectorize(["f4(f4, f4)"])(gap),
        "broadcast": vectorize(["f4(f4, f4, f4)"])(affine),
        "matvec": guvectorize(["void(f4[:, :], f4[:], f4[:])"], "(m,n),(n)->(m)")(matvec),
        "cross": guvectorize(["void(f4[:], f4[:], f4[:])"], "(n),(n)->(n)")(cross),
    }


def on_cpu(target: str) -> Variants:
    """Numba's own forms, and loops. On `parallel` the serial ones compete too."""
    stencil = numba.stencil(mean_of_four, cval=0.0)
    loops = [*numba_form_loops.BY_CASE.items(), ("stencil", lambda a, out: stencil(a, out=out))]
    variants: Variants = {name: [] for name, _ in loops}
    for each in ("cpu", "parallel") if target == "parallel" else ("cpu",):
        for name, ufunc in ufuncs(each).items():
            variants[name].append(ufunc)
        for name, loop in loops:
            variants[name].append(numba.njit(loop, parallel=each == "parallel", fastmath=FASTMATH))
    return variants


def on_gpu() -> Variants:
    """Numba has no stencil there, reduces along no axis, and broadcasts GPU arrays wrongly."""
    from bench.peers.numba_gpu import cuda

    blocks, block = 2048, 256

    def add_to_lanes(x: Any, sums: Any) -> None:
        total = np.float32(0)
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            total += x[i]
        cuda.atomic.add(sums, cuda.threadIdx.x, total)

    launch, reduce = cuda.jit(add_to_lanes)[blocks, block], cuda.reduce(add)

    def sum_by_kernel(x: Any, out: None) -> Any:
        sums = cuda.to_device(np.zeros(block, np.float32))
        launch(x, sums)
        return sums.copy_to_host().sum()

    variants = {name: [ufunc] for name, ufunc in ufuncs("cuda").items() if name != "broadcast"}
    return variants | {"sum": [lambda x, out: reduce(x), sum_by_kernel]}
