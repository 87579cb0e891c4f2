"""Numba's time for the loops of kernels/*.cpp, with `parallel=True`."""

import math
from typing import Any

import numba
import numpy as np
from numba import float32, prange

from bench.peers.harness import Samples, repeat, run_probe, seconds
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
    for i in prange(mass.size):
        ax = ay = az = 0.0
        for j in range(mass.size):
            dx = position[j, 0] - position[i, 0]
            dy = position[j, 1] - position[i, 1]
            dz = position[j, 2] - position[i, 2]
            squared = dx * dx + dy * dy + dz * dz + 1e-3
            pull = mass[j] / (squared * math.sqrt(squared))
            ax += pull * dx
            ay += pull * dy
            az += pull * dz
        following[i, 0] = velocity[i, 0] + dt * ax
        following[i, 1] = velocity[i, 1] + dt * ay
        following[i, 2] = velocity[i, 2] + dt * az


def stencil(a: Any, mean: Any) -> None:
    for i in prange(1, a.shape[0] - 1):
        for j in range(1, a.shape[1] - 1):
            mean[i, j] = 0.2 * (a[i, j] + a[i - 1, j] + a[i + 1, j] + a[i, j - 1] + a[i, j + 1])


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
        for k in range(starts[row], starts[row + 1]):
            total += values[k] * x[columns[k]]
        y[row] = total


def matmul(a: Any, b: Any, c: Any) -> None:
    for i in prange(c.shape[0]):
        for j in range(c.shape[1]):
            total = 0.0
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            c[i, j] = total


def call(name: str) -> Samples:
    workload = getattr(loops, name)()
    function = numba.njit(parallel=True, error_model="numpy")(globals()[name])
    result = function(*workload.arguments)
    workload.check(workload.arguments[-1] if result is None else result)
    return {"time": repeat(ROUNDS, lambda: seconds(lambda: function(*workload.arguments)))}


if __name__ == "__main__":
    run_probe({"call": call})
