"""Numba's time for the loops of kernels/*.cpp, each tuned for Numba and in its fastest variant."""

import math
from functools import partial
from itertools import product
from typing import Any

import numba
import numpy as np
from numba import float32, prange, uint32

from bench.peers.harness import Samples, fastest, repeat, run_probe, seconds
from bench.workloads import ROUNDS, loops


def mandelbrot(limit: int, counts: Any) -> None:
    # Every constant is cast, or Numba would compute in double precision.
    dx, dy = float32(3 / counts.shape[1]), float32(2 / counts.shape[0])
    with numba.parallel_chunksize(4):  # The rows are uneven.
        for row in prange(counts.shape[0]):
            for column in range(counts.shape[1]):
                cx, cy = float32(-2) + float32(column) * dx, float32(-1) + float32(row) * dy
                x, y, steps = cx, cy, 0
                while steps < limit and x * x + y * y <= float32(4):
                    x, y = x * x - y * y + cx, float32(2) * x * y + cy
                    steps += 1
                counts[row, column] = steps


def black_scholes(
    spot: Any, strike: Any, years: Any, rate: float, volatility: float, price: Any
) -> None:
    def normal_cdf(x: float) -> float:
        return 0.5 * math.erfc(-x * math.sqrt(0.5))

    for i in prange(price.size):
        spread = volatility * math.sqrt(years[i])
        d1 = (math.log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5 * spread
        discounted = strike[i] * math.exp(-rate * years[i])
        price[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)


def nbody(position: Any, mass: Any, velocity: Any, dt: float, following: Any) -> None:
    # An array for each coordinate lets the inner loop use vector lanes.
    x, y, z = position[:, 0].copy(), position[:, 1].copy(), position[:, 2].copy()
    for i in prange(mass.size):
        ax = ay = az = 0.0
        for j in range(mass.size):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            squared = dx * dx + dy * dy + dz * dz + 1e-3
            pull = mass[j] / (squared * math.sqrt(squared))
            ax += pull * dx
            ay += pull * dy
            az += pull * dz
        following[i, 0] = velocity[i, 0] + dt * ax
        following[i, 1] = velocity[i, 1] + dt * ay
        following[i, 2] = velocity[i, 2] + dt * az


def stencil(a: Any, mean: Any) -> None:
    # Indices that count up from 0 spare Numba its test for negative ones.
    for i in prange(a.shape[0] - 2):
        above, row, below, out = a[i], a[i + 1], a[i + 2], mean[i + 1]
        for j in range(a.shape[1] - 2):
            out[j + 1] = 0.2 * (row[j + 1] + above[j + 1] + below[j + 1] + row[j] + row[j + 2])


def dot(x: Any, y: Any) -> float:
    total = 0.0
    for i in prange(x.size):
        total += x[i] * y[i]
    return total


def histogram(values: Any, counts: Any) -> None:
    # Numba does not reduce into single elements, so each thread is given its bins by hand.
    threads = numba.get_num_threads()
    bins = np.zeros((threads, 256), np.int32)
    for thread in prange(threads):
        own = bins[thread]
        for value in values[
            values.size * thread // threads : values.size * (thread + 1) // threads
        ]:
            own[value] += 1
    for k in range(256):
        counts[k] = 0
        for thread in range(threads):
            counts[k] += bins[thread, k]


def spmv(starts: Any, columns: Any, values: Any, x: Any, y: Any) -> None:
    for row in prange(y.size):
        total = 0.0
        # Unsigned indices spare Numba its test for negative ones.
        for k in range(uint32(starts[row]), uint32(starts[row + 1])):
            total += values[k] * x[uint32(columns[k])]
        y[row] = total


def matmul(a: Any, b: Any, c: Any) -> None:
    # In i-k-j order, the inner loop runs along rows.
    for i in prange(c.shape[0]):
        row = c[i]
        row[:] = 0
        for k in range(a.shape[1]):
            factor, other = a[i, k], b[k]
            for j in range(row.size):
                row[j] += factor * other[j]


def _times(name: str, choices: list[set[str] | bool]) -> Samples:
    """The fastest of serial and parallel code, with each of the `choices` for `fastmath`."""
    workload, variants = getattr(loops, name)(), []
    for parallel, fastmath in product((False, True), choices):
        compiler = numba.njit(parallel=parallel, fastmath=fastmath, error_model="numpy")
        function = compiler(globals()[name])
        *inputs, last = workload.arguments
        fresh = last.copy()  # No variant may pass on what another one wrote.
        result = function(*inputs, fresh)
        workload.check(fresh if result is None else result)
        variants.append(partial(function, *workload.arguments))
    call = fastest(variants)
    return {"time": repeat(ROUNDS, lambda: seconds(call))}


def default_math(name: str) -> Samples:
    """Numba may do what jitrun does by default: fuse a multiply and an add, and reorder sums."""
    return _times(name, [{"contract"}, {"contract", "reassoc"}])


def fast_math(name: str) -> Samples:
    return _times(name, [True])


if __name__ == "__main__":
    run_probe({"default": default_math, "fastmath": fast_math})
