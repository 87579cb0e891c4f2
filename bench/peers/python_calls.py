"""What a call costs a Python program: with our module, and with Numba or CuPy."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.peers.harness import Samples, require, run_probe, seconds

INCREMENT = (
    "void increment(ndarray<double> a) { for (int64_t i = 0; i < a.size(); ++i) a[i] += 1; }"
)
AXPY = """
extern "C" __global__ void axpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}"""
THREADS = 32
ROUNDS = 101
LAUNCHES = 500  # Few enough to fit the driver's queue, so no launch waits.
CALLS = 5000


def increment(a: Any) -> None:
    for i in range(a.size):
        a[i] += 1


def first_call(tool: str) -> Samples:
    """From before the import to after the first call, and whether that hit the disk cache."""
    a = np.ones(10)
    start = time.perf_counter()
    if tool == "jitrun":
        import jitrun

        hit = jitrun.jit(INCREMENT).call(a).report.cache == "disk"
    else:
        import numba

        compiled: Any = numba.njit(cache=True)(increment)
        compiled(a)
        hit = bool(compiled.stats.cache_hits)
    elapsed = time.perf_counter() - start
    require(a.sum() == 20, "every element is incremented")
    return {"time": [elapsed], "hit": [hit]}


def alternate(
    sides: dict[str, Callable[[], object]], batch: int, rest: Callable[[], object]
) -> Samples:
    samples: Samples = {name: [] for name in sides}
    for _ in range(1 + ROUNDS):
        for name, work in sides.items():
            samples[name].append(seconds(work, batch))
            rest()
    return {name: times[1:] for name, times in samples.items()}


def warm_call() -> Samples:
    import numba

    import jitrun

    ours, theirs = jitrun.jit(INCREMENT), numba.njit(increment)
    a = np.zeros(10)
    samples = alternate(
        {"jitrun": lambda: ours(a), "numba": lambda: theirs(a)}, CALLS, lambda: None
    )
    require((a == 2 * (1 + ROUNDS) * CALLS).all(), "each call increments every element")
    return samples


def launch() -> Samples:
    """The host's time to queue one kernel, with each kind of array, beside CuPy's RawKernel."""
    import cupy

    import jitrun

    ours, raw = jitrun.jit(AXPY, target="cuda"), cupy.RawKernel(AXPY, "axpy")
    x, y = cupy.ones(THREADS, "f4"), cupy.zeros(THREADS, "f4")
    own_x, own_y = jitrun.to_device(x), jitrun.to_device(y)
    n, one = np.int32(THREADS), np.float32(1)  # RawKernel checks nothing, so these must be exact.
    sides: dict[str, Callable[[], object]] = {
        "RawKernel": lambda: raw((1,), (THREADS,), (n, one, x, y)),
        "cupy arrays": lambda: ours[1, THREADS](THREADS, 1.0, x, y),
        "own arrays": lambda: ours[1, THREADS](THREADS, 1.0, own_x, own_y),
    }
    samples = alternate(sides, LAUNCHES, cupy.cuda.runtime.deviceSynchronize)
    each = (1 + ROUNDS) * LAUNCHES
    require((y.get() == 2 * each).all() and (own_y.to_host() == each).all(), "each launch adds 1")
    return samples


if __name__ == "__main__":
    run_probe({"first-call": first_call, "warm-call": warm_call, "launch": launch})
