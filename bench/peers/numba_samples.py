"""The kernel files in samples/, as a Numba user would write them.

The sizes and the checks are those of probes/samples.cpp. numba_gpu_samples.py shares them.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from bench.peers.harness import Samples, repeat, require, run_probe, seconds

ROWS, COLUMNS, LIMIT = 1024, 1536, 256
PIXEL, CENTRE = np.float32(3.6 / COLUMNS), np.float32(-0.7)

PATHS, DATES, SPOT, STRIKE = 2_000_000, 12, 100.0, 100.0
DRIFT, SPREAD = (0.05 - 0.2**2 / 2) / DATES, 0.2 / math.sqrt(DATES)

SIDE, TOLERANCE = 512, 1e-4


def times(work: Callable[[], object]) -> list[float]:
    return repeat(3, lambda: seconds(work))


def paint(image: Any, row: int, column: int) -> None:
    c_real = CENTRE + np.float32(column - COLUMNS // 2) * PIXEL
    c_imaginary = np.float32(ROWS // 2 - row) * PIXEL
    real = imaginary = np.float32(0)
    steps = 0
    while steps < LIMIT and real * real + imaginary * imaginary <= np.float32(4):
        real, imaginary = (
            real * real - imaginary * imaginary + c_real,
            np.float32(2) * real * imaginary + c_imaginary,
        )
        steps += 1
    glow = steps if steps < LIMIT else 0
    image[row, column, 0] = min(4 * glow, 255)
    image[row, column, 1] = min(8 * glow, 255)
    image[row, column, 2] = min(20 * glow, 255)


def check_image(image: Any) -> None:
    area = (image == 0).sum() / 3 * PIXEL**2
    require(1.5 < area < 1.55, "the black pixels cover about the set's area")


def check_payoffs(total: float, squares: float) -> None:
    mean, expected = total / PATHS, 5.940200221633544 * math.exp(0.05)
    error = math.sqrt((squares / PATHS - mean**2) / PATHS)
    require(abs(mean - expected) < 4 * error, "the price is near the closed form")


def hot_plate() -> Any:
    plate = np.zeros((SIDE, SIDE))
    plate[0] = 1
    return plate


def converge(fifty_sweeps: Callable[[], float]) -> None:
    """`fifty_sweeps` returns the most that a cell moved in the last of them."""
    sweeps = 50
    while fifty_sweeps() > TOLERANCE:
        sweeps += 50
    require(sweeps == 2450, "it converges in 2,450 sweeps")


def matrix(n: int) -> Any:
    return (np.arange(n * n) % 7 - 3).astype(np.float32).reshape(n, n)


def check_square(a: Any, product: Any) -> None:
    require((product.diagonal() == (a * a.T).sum(1)).all(), "the product's diagonal is right")


def _compiled(function: Callable[..., Any], target: str) -> Any:
    # jitrun fuses a multiply and an add by default, and Numba only with this flag.
    return numba.njit(function, parallel=target == "parallel", fastmath={"contract"})


def mandelbrot(target: str) -> list[float]:
    paint_pixel = _compiled(paint, "cpu")

    def draw(image: Any) -> None:
        for row in numba.prange(ROWS):
            for column in range(COLUMNS):
                paint_pixel(image, np.int64(row), column)

    image, compiled = np.zeros((ROWS, COLUMNS, 3), np.uint8), _compiled(draw, target)
    with numba.parallel_chunksize(4):  # Otherwise the threads that get the middle rows end last.
        samples = times(lambda: compiled(image))
    check_image(image)
    return samples


def option_price(target: str) -> list[float]:
    def payoffs() -> tuple[float, float]:
        total = squares = 0.0
        for _ in numba.prange(PATHS):
            growth = total_growth = 0.0
            for _date in range(DATES):
                growth += DRIFT + SPREAD * np.random.standard_normal()
                total_growth += growth
            payoff = max(SPOT * math.exp(total_growth / DATES) - STRIKE, 0.0)
            total += payoff
            squares += payoff * payoff
        return total, squares

    compiled = _compiled(payoffs, target)
    samples = times(compiled)
    check_payoffs(*compiled())
    return samples


def jacobi(target: str) -> list[float]:
    def sweep(a: Any, b: Any) -> None:
        for i in numba.prange(SIDE - 2):
            for j in range(SIDE - 2):
                b[i + 1, j + 1] = (
                    a[i, j + 1] + a[i + 2, j + 1] + a[i + 1, j] + a[i + 1, j + 2]
                ) / 4

    compiled_sweep = _compiled(sweep, target)

    def fifty_sweeps(plate: Any, spare: Any) -> Any:
        for _ in range(25):
            compiled_sweep(plate, spare)
            compiled_sweep(spare, plate)
        return np.abs(plate - spare).max()

    compiled = _compiled(fifty_sweeps, target)

    def solve() -> None:
        plate, spare = hot_plate(), hot_plate()
        converge(lambda: compiled(plate, spare))

    return times(solve)


def matmul(target: str, size: int) -> list[float]:
    """Numba has no barriers on a CPU, so this is the loop order that suits one."""

    def multiply(a: Any, b: Any, c: Any) -> None:
        for i in numba.prange(a.shape[0]):
            c[i] = 0
            for k in range(a.shape[1]):
                for j in range(b.shape[1]):
                    c[i, j] += a[i, k] * b[k, j]

    a, c, compiled = matrix(size), matrix(size), _compiled(multiply, target)
    samples = times(lambda: compiled(a, a, c))
    check_square(a, c)
    return samples


def every_sample(target: str, matrix_size: str) -> Samples:
    return {
        "mandelbrot": mandelbrot(target),
        "option-price": option_price(target),
        "jacobi": jacobi(target),
        "matmul": matmul(target, int(matrix_size)),
    }


if __name__ == "__main__":
    run_probe({"samples": every_sample})
