"""The loops of kernels/*.cpp as Python functions, as people first write them, and array statements.

`prange` is Numba's, which jitrun takes too, so both sides compile these very functions.
"""

import math
from typing import Any

import numpy as np
from numba import float32, prange

from bench.workloads import Workload, loops


def mandelbrot(limit: int, counts: Any) -> None:
    dx, dy = float32(3 / counts.shape[1]), float32(2 / counts.shape[0])
    for row in prange(counts.shape[0]):
        for column in range(counts.shape[1]):
            cx, cy = float32(-2) + float32(column) * dx, float32(-1) + float32(row) * dy
            x, y, steps = cx, cy, 0
            while steps < limit and x * x + y * y <= 4:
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


def slices(a: Any, mean: Any) -> None:
    mean[1:-1, 1:-1] = 0.2 * (
        a[1:-1, 1:-1] + a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]
    )


def expression(x: Any, y: Any) -> Any:
    return np.exp(-x * x) * np.sin(y) + np.sqrt(y)


def softmax(x: Any, out: Any) -> None:
    for i in prange(x.shape[0]):
        weights = np.exp(x[i] - x[i].max())
        out[i] = weights / weights.sum()


def workload(name: str) -> Workload:
    if name in ("expression", "softmax"):
        x, y = np.random.default_rng(0).random((2, 2048, 1024))
        weights = np.exp(x)
        expected = expression(x, y) if name == "expression" else weights / weights.sum(1)[:, None]
        return Workload([x, y], expected, 1e-13)
    found: Workload = getattr(loops, "stencil" if name == "slices" else name)()
    return found
