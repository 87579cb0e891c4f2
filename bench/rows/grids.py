"""CUDA kernels on the CPU."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean, median

from bench.driver.conda import conda_program
from bench.driver.kernel_files import KernelFiles
from bench.driver.machine import Command, Machine
from bench.driver.probes import samples_of
from bench.driver.row import MS, Goal, Measure, Row, Side, Summary
from bench.peers.harness import Samples
from bench.workloads import Workload, grids

_POCL_METHODS = ("loopvec", "loops", "cbs")  # Its ways of running a work-group's items.


@dataclass(frozen=True)
class Pocl:
    """The fastest method. PoCL reads the choice from the environment, so each gets a process."""

    kernel: str
    fastmath: bool

    def run(self, machine: Machine) -> Samples:
        python = conda_program(machine, "python", ["pocl-cpu=7.1", "pyopencl"])
        probe: Command = [python, "-m", "bench.peers.pocl", "launch", self.kernel]
        probe += ["-cl-fast-relaxed-math"] if self.fastmath else []
        runs = [
            samples_of(machine, ["env", f"POCL_WORK_GROUP_METHOD={method}", *probe])
            for method in _POCL_METHODS
        ]
        return min(runs, key=lambda samples: median(samples["time"]))


def _against_pocl(
    workload: Callable[[], Workload], times_faster: float | None = None, fastmath: bool = False
) -> Row:
    name = workload.__name__
    return Row(
        name=f"{'fastmath-' if fastmath else ''}grid-{name.replace('_', '-')}",
        unit=MS,
        ours=Side(KernelFiles(workload, (f"{name}.cu",), fastmath), f"{name}.cu"),
        peer=Side(Pocl(name, fastmath), "time", "PoCL 7.1"),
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
    *(
        _against_pocl(workload, fastmath=True)
        for workload in (grids.tiled_matmul, grids.tiled_nbody, grids.mandelbrot)
    ),
]
