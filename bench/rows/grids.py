"""CUDA kernels on the CPU."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean

from bench.driver.conda import conda_program
from bench.driver.kernel_files import KernelFiles
from bench.driver.machine import Machine
from bench.driver.probes import samples_of
from bench.driver.row import MS, Goal, Measure, Row, Side, Summary
from bench.peers.harness import Samples
from bench.workloads import Workload, grids


@dataclass(frozen=True)
class Pocl:
    kernel: str

    def run(self, machine: Machine) -> Samples:
        python = conda_program(machine, "python", ["pocl-cpu=7.1", "pyopencl"])
        return samples_of(machine, [python, "-m", "bench.peers.pocl", "launch", self.kernel])


def _against_pocl(workload: Callable[[], Workload], times_faster: float | None = None) -> Row:
    name = workload.__name__
    return Row(
        name=f"grid-{name.replace('_', '-')}",
        unit=MS,
        ours=Side(KernelFiles(workload, (f"{name}.cu",)), f"{name}.cu"),
        peer=Side(Pocl(name), "time", "PoCL 7.1"),
        goal=Goal(Measure.SPEED, times_faster) if times_faster else None,
        method=str(workload.__doc__),
    )


_ALL = (
    _against_pocl(grids.tiled_matmul, times_faster=2.5),
    *map(_against_pocl, (grids.tree_sum, grids.scan, grids.transpose, grids.tiled_nbody)),
    *map(_against_pocl, (grids.shared_histogram, grids.mandelbrot, grids.saxpy)),
)
_BOTH_FORMS = KernelFiles(grids.saxpy, ("saxpy.cu", "saxpy.cpp"))

ROWS = [
    *_ALL,
    Summary("grid-mean", _ALL, geometric_mean, Goal(Measure.SPEED, 1.5), "Their geometric mean"),
    Summary("grid-floor", _ALL, min, Goal(Measure.SPEED, 0.9), "The lowest of them"),
    Row(
        name="grid-saxpy-prange",
        unit=MS,
        ours=Side(_BOTH_FORMS, "saxpy.cu"),
        peer=Side(_BOTH_FORMS, "saxpy.cpp", "prange"),
        goal=Goal(Measure.SPEED, 0.9),
        method="The kernel and our own loop, taking turns on the same arrays",
    ),
]
