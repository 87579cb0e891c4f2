"""The workloads of kernels/*.cu. Each docstring is its row's method in the manual."""

from dataclasses import replace

import numpy as np

from bench.workloads import Workload, loops

COUNT = 1 << 22


def tiled_matmul() -> Workload:
    """512 x 512 floats in tiles of 16 x 16"""
    n = 512
    a, b = np.random.default_rng(0).random((2, n, n), np.float32)
    arguments = [np.int32(n), a, b, np.zeros_like(a)]
    return Workload(arguments, a.astype(float) @ b, 1e-5, grid=(n // 16, n // 16), block=(16, 16))


def tree_sum() -> Workload:
    """4 Mi floats, halved eight times in blocks of 256"""
    values = np.random.default_rng(0).random((COUNT // 256, 256), np.float32)
    arguments = [values, np.zeros(len(values), np.float32)]
    return Workload(arguments, values.sum(1, float), 1e-6, grid=(len(values),), block=(256,))


def scan() -> Workload:
    """4 Mi integers, with 17 barriers in blocks of 256"""
    values = np.random.default_rng(0).integers(1000, size=(COUNT // 256, 256), dtype=np.int32)
    arguments = [values, np.zeros_like(values)]
    return Workload(arguments, values.cumsum(1), grid=(len(values),), block=(256,))


def transpose() -> Workload:
    """2048 x 2048 floats in tiles of 32 x 32"""
    n = 2048
    a = np.random.default_rng(0).random((n, n), np.float32)
    return Workload([np.int32(n), a, np.zeros_like(a)], a.T, grid=(n // 32, n // 32), block=(32, 8))


def tiled_nbody() -> Workload:
    """All pairs of 4,096 bodies in `float`, 128 at a time"""
    n = 4096
    bodies = np.random.default_rng(0).random((n, 4), np.float32)
    arguments = [np.int32(n), bodies, np.zeros((n, 3), np.float32)]
    expected = loops.accelerations(bodies[:, :3], bodies[:, 3])
    return Workload(arguments, expected, 1e-4, grid=(n // 128,), block=(128,))


def shared_histogram() -> Workload:
    """4 MiB of random bytes, with atomics on shared memory"""
    values = np.random.default_rng(0).integers(256, size=COUNT, dtype=np.uint8)
    arguments = [np.int32(COUNT), values, np.zeros(256, np.int32)]
    return Workload(arguments, np.bincount(values), grid=(256,), block=(256,))


def mandelbrot() -> Workload:
    """1536 x 1024 pixels in `float`, in blocks of 32 x 8"""
    workload = loops.mandelbrot()
    height, width = workload.arguments[-1].shape
    arguments = [np.int32(width), np.int32(height), *workload.arguments]
    return replace(workload, arguments=arguments, grid=(width // 32, height // 8), block=(32, 8))


def saxpy() -> Workload:
    """16 Mi floats in blocks of 256, with no barrier"""
    n, a = 4 * COUNT, np.float32(2.5)
    x, y = np.random.default_rng(0).random((2, n), np.float32)
    return Workload([np.int32(n), a, x, y], y + a * x, 1e-6, grid=(n // 256,), block=(256,))
