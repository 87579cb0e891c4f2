"""The workloads of kernels/*.cpp. Each docstring is its row's method in the manual."""

import math
from typing import Any

import numpy as np

from bench.workloads import Workload


def mandelbrot() -> Workload:
    """1536 x 1024 pixels in `float`, up to 256 steps"""
    height, width, limit = 1024, 1536, 256
    cx = np.tile(-2 + np.arange(width, dtype=np.float32) * np.float32(3 / width), height)
    cy = np.repeat(-1 + np.arange(height, dtype=np.float32) * np.float32(2 / height), width)
    x, y, pixel = cx, cy, np.arange(cx.size)
    counts = np.full(cx.size, limit)
    for step in range(limit):
        inside = x * x + y * y <= 4
        counts[pixel[~inside]] = step
        x, y, cx, cy, pixel = x[inside], y[inside], cx[inside], cy[inside], pixel[inside]
        x, y = x * x - y * y + cx, 2 * x * y + cy
    # Near the set's edge, a fused multiply-add changes the count.
    return Workload([np.int32(limit), np.zeros((height, width), np.int32)], counts, strays=0.01)


def black_scholes() -> Workload:
    """4 million options in `double`, with `log`, `exp`, `sqrt` and two `erfc`"""
    count, rate, volatility = 4_000_000, np.float64(0.02), np.float64(0.3)
    random = np.random.default_rng(0)
    spot, strike = random.uniform(5, 100, (2, count))
    years = random.uniform(0.25, 10, count)

    def normal_cdf(x: Any) -> Any:
        return 0.5 * np.fromiter(map(math.erfc, -x / math.sqrt(2)), float, count)

    d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * years) / (volatility * years**0.5)
    d2 = d1 - volatility * years**0.5
    price = spot * normal_cdf(d1) - strike * np.exp(-rate * years) * normal_cdf(d2)
    return Workload([spot, strike, years, rate, volatility, np.zeros(count)], price, 1e-12)


def accelerations(position: Any, mass: Any) -> Any:
    def of(own: Any) -> Any:
        offset = position - own
        return (mass / (np.einsum("ij,ij->i", offset, offset) + 1e-3) ** 1.5) @ offset

    return np.array([of(own) for own in position.astype(np.float64)])


def nbody() -> Workload:
    """All pairs of 4,096 bodies in `double`"""
    random, dt = np.random.default_rng(0), np.float64(0.01)
    position, velocity = random.random((2, 4096, 3))
    mass = random.random(4096)
    following = velocity + dt * accelerations(position, mass)
    return Workload([position, mass, velocity, dt, np.zeros_like(velocity)], following, 1e-12)


def stencil() -> Workload:
    """Five points over 2048 x 2048 doubles"""
    a = np.random.default_rng(0).random((2048, 2048))
    mean = (a[1:-1, 1:-1] + a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) / 5
    return Workload([a, np.zeros_like(a)], np.pad(mean, 1), 1e-14)


def dot() -> Workload:
    """4 million doubles"""
    x, y = np.random.default_rng(0).random((2, 4_000_000))
    return Workload([x, y], np.sum(x * y), 1e-11)


def histogram() -> Workload:
    """16 MiB of random bytes into 256 bins"""
    values = np.random.default_rng(0).integers(256, size=16 << 20, dtype=np.uint8)
    return Workload([values, np.zeros(256, np.int32)], np.bincount(values))


def spmv() -> Workload:
    """250,000 sparse rows of 1 to 32 doubles, at random columns"""
    rows, random = 250_000, np.random.default_rng(0)
    starts = np.cumsum(np.append(0, random.integers(1, 33, rows)), dtype=np.int32)
    columns = random.integers(rows, size=starts[-1], dtype=np.int32)
    values, x = random.random(starts[-1]), random.random(rows)
    y = np.add.reduceat(values * x[columns], starts[:-1])
    return Workload([starts, columns, values, x, np.zeros(rows)], y, 1e-13)


def matmul() -> Workload:
    """500 x 500 doubles, in three plain loops"""
    a, b = np.random.default_rng(0).random((2, 500, 500))
    return Workload([a, b, np.zeros_like(a)], a @ b, 1e-13)
