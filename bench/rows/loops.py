"""Parallel loops across SIMD lanes."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean

from bench.driver.conda import conda_program
from bench.driver.kernel_files import KernelFiles
from bench.driver.machine import Machine, SkippedError
from bench.driver.probes import Python, samples_of
from bench.driver.row import MS, Goal, Measure, Row, Side, Summary
from bench.peers.harness import Samples
from bench.workloads import Workload, loops

# By the processor's flag that they need, the newest first. The last number is the gang's size.
_ISPC_TARGETS = {
    "avx512vl": ["avx512skx-i32x16", "avx512skx-i16x32", "avx512skx-i8x64", "avx2-i32x16"],
    "avx2": ["avx2-i32x8", "avx2-i32x16", "avx2-i8x32"],
    "sse2": ["sse2-i32x4", "sse2-i32x8"],
}


@dataclass(frozen=True)
class IspcMandelbrot:
    def run(self, machine: Machine) -> Samples:
        if shutil.which("g++") is None:
            raise SkippedError("g++ is not installed")
        ispc = conda_program(machine, "ispc", ["ispc=1.17"])
        flags = Path("/proc/cpuinfo").read_text().split()
        libraries = []
        for target in next(targets for flag, targets in _ISPC_TARGETS.items() if flag in flags):
            code = machine.fresh_folder() / "mandelbrot.o"
            libraries.append(code.with_suffix(".so"))
            options = ["-O3", "--pic", f"--target={target}"]
            machine.run([ispc, *options, "bench/peers/mandelbrot.ispc", "-o", code])
            options = ["-O2", "-fopenmp", "-shared", "-fPIC", "bench/peers/mandelbrot_rows.cpp"]
            machine.run(["g++", *options, code, "-o", libraries[-1]])
        probe = [sys.executable, "-m", "bench.peers.ispc", "mandelbrot"]
        return samples_of(machine, [*probe, *libraries])


def _against_numba(
    workload: Callable[[], Workload], times_faster: float | None = None, fastmath: bool = False
) -> Row:
    name, math = workload.__name__, "fastmath" if fastmath else "default"
    return Row(
        name=f"{'fastmath-' if fastmath else ''}simd-{name.replace('_', '-')}",
        unit=MS,
        ours=Side(KernelFiles(workload, (f"{name}.cpp",), fastmath), f"{name}.cpp"),
        peer=Side(Python("numba", "numba_loops", f"{math} {name}"), "time", "Numba"),
        goal=Goal(Measure.SPEED, times_faster) if times_faster else None,
        method=str(workload.__doc__),
    )


_MANDELBROT = _against_numba(loops.mandelbrot, times_faster=4)
_ALL = (
    _MANDELBROT,
    _against_numba(loops.black_scholes, times_faster=1.7),
    *map(_against_numba, (loops.nbody, loops.stencil, loops.dot)),
    *map(_against_numba, (loops.histogram, loops.spmv, loops.matmul)),
)
_FASTMATH = tuple(
    _against_numba(workload, fastmath=True)
    for workload in (
        *(loops.mandelbrot, loops.black_scholes, loops.nbody, loops.stencil),
        *(loops.dot, loops.spmv, loops.matmul),
    )
)

ROWS = [
    *_ALL,
    Summary("simd-mean", _ALL, geometric_mean, Goal(Measure.SPEED, 2), "Their geometric mean"),
    Summary("simd-floor", _ALL, min, Goal(Measure.SPEED, 0.95), "The lowest of them"),
    replace(
        _MANDELBROT,
        name="simd-mandelbrot-ispc",
        peer=Side(IspcMandelbrot(), "time", "ISPC 1.17 (2022)"),
        goal=Goal(Measure.SPEED, 0.9),
        method="The same picture. ISPC's fastest gang size, up to 64; OpenMP shares the rows",
    ),
    *_FASTMATH,
    Summary("fastmath-simd-mean", _FASTMATH, geometric_mean, None, "Their geometric mean"),
]
