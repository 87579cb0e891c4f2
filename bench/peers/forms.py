"""Times the array forms beside their peers, in one process and on the same arrays."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import jitrun
from bench.peers import numba_forms
from bench.peers.harness import Samples, fastest, require, run_probe, seconds
from bench.workloads.forms import CASES, GAP, Case

Sides = dict[str, Callable[[], object]]


class Trial:
    """One case's arrays, as `xp` makes them: NumPy or CuPy."""

    def __init__(self, case: Case, target: str, xp: Any, n: int) -> None:
        random = xp.random.default_rng(1)
        self.name = case.name
        self.inputs = [random.integers(-1, 2, s, dtype="i1").astype("f4") for s in case.shapes(n)]
        self.expected = case.expected(*self.inputs)
        self.out = xp.empty(self.expected.shape, "f4") if self.expected.ndim else None
        outputs = [] if self.out is None else [self.out]
        self.sides: Sides = {}
        self.add("form", jitrun.jit(case.form, target=target))
        self.add_call(
            "prange", partial(jitrun.jit(case.by_hand, target=target), *self.inputs, *outputs)
        )

    def add(
        self, side: str, *variants: Callable[..., Any], wrap: Callable[[Any], Any] | None = None
    ) -> None:
        *inputs, out = (
            a if wrap is None or a is None else wrap(a) for a in [*self.inputs, self.out]
        )
        self.add_call(side, *(partial(f, *inputs, out=out) for f in variants))

    def add_call(self, side: str, *calls: Callable[[], object]) -> None:
        """Checks all, and keeps the fastest. If there are several, each must wait for its end."""
        for call in calls:
            if self.out is not None:
                self.out[...] = 0
            returned = call()
            result = returned if self.out is None else self.out
            require((self.expected == result).all(), f"{self.name} is right with {side}")
        self.sides[f"{self.name} {side}"] = fastest(calls) if len(calls) > 1 else calls[0]


def take_turns(
    sides: Sides, rounds: int, batch: int, wait: Callable[[], object] = lambda: None
) -> Samples:
    """Before each batch comes a call that is not timed."""
    samples: Samples = {name: [] for name in sides}
    for _ in range(rounds):
        for name, call in sides.items():
            call()
            wait()
            start = time.perf_counter()
            seconds(call, batch)
            wait()
            samples[name].append((time.perf_counter() - start) / batch)
    return samples


def on_cpu(target: str) -> Samples:
    peers = numba_forms.on_cpu(target)
    samples: Samples = {}
    for case in CASES:
        trial = Trial(case, target, np, 4096)
        samples |= take_turns(trial.sides, rounds=11, batch=2)
        # Numba goes alone, as either side's idle threads would spin into the other's time.
        trial.sides.clear()
        trial.add("numba", *peers[case.name])
        samples |= take_turns(trial.sides, rounds=11, batch=2)
        time.sleep(0.2)
    return samples


def small_call() -> Samples:
    trial = Trial(GAP, "cpu", np, 4)
    trial.add("numba", numba_forms.ufuncs("cpu")[GAP.name])
    return take_turns(trial.sides, rounds=51, batch=2000)


def on_gpu() -> Samples:
    import cupy

    from bench.peers.numba_gpu import cuda

    warnings.simplefilter("ignore")  # Numba's, of its own small grids.
    add = cupy.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", "add")
    gap = cupy.ElementwiseKernel("T x, T y", "T z", "z = fabsf(x - y)", "gap")
    affine = cupy.ElementwiseKernel("T x, T a, T b", "T z", "z = x * a + b", "affine")
    cupy_peers: dict[str, Callable[..., Any]] = {
        "vectorize": lambda *inputs, out: gap(*inputs, out),
        "broadcast": lambda *inputs, out: affine(*inputs, out),
        "sum": lambda x, out: add(x).item(),
        "rows": partial(add, axis=1),
        "columns": partial(add, axis=0),
    }
    numba_peers = numba_forms.on_gpu()
    samples: Samples = {}
    for case in CASES:
        trial = Trial(case, "cuda", cupy, 16384)
        if case.name in cupy_peers:
            trial.add("cupy", cupy_peers[case.name])
        if case.name in numba_peers:
            wrap = partial(cuda.as_cuda_array, sync=False)
            trial.add("numba", *numba_peers[case.name], wrap=wrap)
        if case is GAP:
            trial.sides["copy"] = partial(cupy.copyto, trial.out, trial.inputs[0])
        samples |= take_turns(trial.sides, 5, 5, cupy.cuda.runtime.deviceSynchronize)
    array_bytes = 4 * 16384**2
    samples["form bandwidth"] = [3 * array_bytes / t for t in samples[f"{GAP.name} form"]]
    samples["copy bandwidth"] = [2 * array_bytes / t for t in samples["copy"]]
    return samples


if __name__ == "__main__":
    run_probe({"cpu": on_cpu, "small-call": small_call, "gpu": on_gpu})
