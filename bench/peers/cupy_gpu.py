"""CuPy's bandwidth over 2 GiB of device data, timed as probes/cuda/loops.cpp times ours."""

import cupy

from bench.peers.harness import Samples, repeat, require, run_probe, seconds

ARRAY_BYTES = 2 << 30
ROUNDS = 11
BATCH = 10


def increment_bandwidth(dtype: str) -> list[float]:
    """An ElementwiseKernel that adds 1 in place, reading each byte once and writing it once."""
    increment = cupy.ElementwiseKernel("T x", "T y", "y = x + 1", "increment")
    a = cupy.zeros(ARRAY_BYTES // cupy.dtype(dtype).itemsize, dtype)

    def run_batch() -> None:
        for _ in range(BATCH):
            increment(a, a)
        cupy.cuda.runtime.deviceSynchronize()

    rates = repeat(ROUNDS, lambda: 2 * ARRAY_BYTES * BATCH / seconds(run_batch))
    require(
        a.min().item() == a.max().item() == (1 + ROUNDS) * BATCH,
        "every element is incremented once by each call",
    )
    return rates


def sum_bandwidth() -> list[float]:
    """cupy.sum of doubles, to a scalar on the host."""
    count = ARRAY_BYTES // 8
    a = cupy.arange(count, dtype="float64") % 8

    def sum_once() -> None:
        require(cupy.sum(a).item() == 3.5 * count, "the sum is right")

    return repeat(ROUNDS, lambda: ARRAY_BYTES / seconds(sum_once, BATCH))


def bandwidths() -> Samples:
    increments = {dtype: increment_bandwidth(dtype) for dtype in ("float32", "float64")}
    return increments | {"sum": sum_bandwidth()}


if __name__ == "__main__":
    run_probe({"bandwidths": bandwidths})
