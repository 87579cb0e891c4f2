"""ISPC's time for Mandelbrot, from libraries that the driver has built for this machine."""

import ctypes
from statistics import median

from bench.peers.harness import Samples, repeat, run_probe, seconds
from bench.workloads import ROUNDS, loops


def _times(library: str) -> list[float]:
    workload = loops.mandelbrot()
    limit, counts = workload.arguments
    height, width = counts.shape
    function = ctypes.CDLL(library).mandelbrot

    def run() -> None:
        function(width, height, int(limit), ctypes.c_void_p(counts.ctypes.data))

    run()
    workload.check(counts)
    return repeat(ROUNDS, lambda: seconds(run))


def mandelbrot(*libraries: str) -> Samples:
    """The fastest of the libraries, each of which has another number of lanes."""
    return {"time": min(map(_times, libraries), key=median)}


if __name__ == "__main__":
    run_probe({"mandelbrot": mandelbrot})
