"""The kernel files in samples/, as a numba-cuda user would write them."""

import importlib
import math
from typing import Any

import numpy as np

from bench.peers import numba_samples as cpu
from bench.peers.harness import Samples, run_probe
from bench.peers.numba_gpu import cuda
from bench.peers.numba_samples import DATES, DRIFT, PATHS, SIDE, SPOT, SPREAD, STRIKE

TILE = 16


def _times_on_device(launch: Any, *arguments: Any) -> list[float]:
    return cpu.times(lambda: (launch(*arguments), cuda.synchronize()))


def mandelbrot() -> list[float]:
    paint = cuda.jit(cpu.paint, device=True)

    def draw(image: Any) -> None:
        column, row = cuda.grid(2)
        paint(image, row, column)

    image = cuda.device_array((cpu.ROWS, cpu.COLUMNS, 3), np.uint8)
    samples = _times_on_device(cuda.jit(draw)[(cpu.COLUMNS // 32, cpu.ROWS // 8), (32, 8)], image)
    cpu.check_image(image.copy_to_host())
    return samples


def option_price() -> list[float]:
    """The generators' states are made beforehand, outside the time."""
    random: Any = importlib.import_module("numba.cuda.random")
    normal, blocks, block = random.xoroshiro128p_normal_float64, 1024, 256

    def payoffs(states: Any, sums: Any) -> None:
        thread = cuda.grid(1)
        total = squares = 0.0
        for _ in range(thread, PATHS, cuda.gridsize(1)):
            growth = total_growth = 0.0
            for _date in range(DATES):
                growth += DRIFT + SPREAD * normal(states, thread)
                total_growth += growth
            payoff = max(SPOT * math.exp(total_growth / DATES) - STRIKE, 0.0)
            total += payoff
            squares += payoff * payoff
        cuda.atomic.add(sums, (0, thread % block), total)
        cuda.atomic.add(sums, (1, thread % block), squares)

    states = random.create_xoroshiro128p_states(blocks * block, seed=0)
    launch = cuda.jit(payoffs)[blocks, block]

    def price() -> Any:
        sums = cuda.to_device(np.zeros((2, block)))
        launch(states, sums)
        return sums.copy_to_host().sum(1)

    samples = cpu.times(price)
    cpu.check_payoffs(*price())
    return samples


def jacobi() -> list[float]:
    def sweep(a: Any, b: Any) -> None:
        j, i = cuda.grid(2)
        if 0 < i < SIDE - 1 and 0 < j < SIDE - 1:
            b[i, j] = (a[i - 1, j] + a[i + 1, j] + a[i, j - 1] + a[i, j + 1]) / 4

    def differ(a: Any, b: Any, largest: Any) -> None:
        j, i = cuda.grid(2)
        cuda.atomic.max(largest, j, abs(a[i, j] - b[i, j]))

    config = (SIDE // 32, SIDE // 8), (32, 8)
    launch_sweep, launch_differ = cuda.jit(sweep)[config], cuda.jit(differ)[config]

    def solve() -> None:
        plate = cuda.to_device(cpu.hot_plate())
        spare = cuda.device_array_like(plate)
        spare.copy_to_device(plate)

        def fifty_sweeps() -> float:
            for _ in range(25):
                launch_sweep(plate, spare)
                launch_sweep(spare, plate)
            largest = cuda.to_device(np.zeros(SIDE))
            launch_differ(plate, spare, largest)
            return float(largest.copy_to_host().max())

        cpu.converge(fifty_sweeps)
        plate.copy_to_host()

    return cpu.times(solve)


def matmul(size: int) -> list[float]:
    def multiply(a: Any, b: Any, c: Any) -> None:
        a_tile = cuda.shared.array((TILE, TILE), np.float32)
        b_tile = cuda.shared.array((TILE, TILE), np.float32)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        column, row = cuda.grid(2)
        (m, n), k = c.shape, a.shape[1]
        total = zero = np.float32(0)
        for start in range(0, k, TILE):
            a_tile[y, x] = a[row, start + x] if row < m and start + x < k else zero
            b_tile[y, x] = b[start + y, column] if start + y < k and column < n else zero
            cuda.syncthreads()
            for i in range(TILE):
                total += a_tile[y, i] * b_tile[i, x]
            cuda.syncthreads()
        if row < m and column < n:
            c[row, column] = total

    host, tiles = cpu.matrix(size), size // TILE
    a, c = cuda.to_device(host), cuda.device_array_like(host)
    samples = _times_on_device(cuda.jit(multiply)[(tiles, tiles), (TILE, TILE)], a, a, c)
    cpu.check_square(host, c.copy_to_host())
    return samples


def every_sample(matrix_size: str) -> Samples:
    return {
        "mandelbrot": mandelbrot(),
        "option-price": option_price(),
        "jacobi": jacobi(),
        "matmul": matmul(int(matrix_size)),
    }


if __name__ == "__main__":
    run_probe({"samples": every_sample})
