"""Runs the files of kernels/ on their workloads."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bench.driver.machine import FailedError, Machine
from bench.driver.probes import samples_of
from bench.peers.harness import Samples
from bench.workloads import ROUNDS, Workload


@dataclass(frozen=True)
class KernelFiles:
    """Gives a series for each file, under the file's name."""

    workload: Callable[[], Workload]
    files: tuple[str, ...]
    fastmath: bool = False

    def run(self, machine: Machine) -> Samples:
        workload, folder = self.workload(), machine.fresh_folder()
        for position, value in enumerate(workload.arguments):
            header = " ".join(map(str, (value.dtype, *value.shape)))
            (folder / str(position)).write_bytes(f"{header}\n".encode() + value.tobytes())
        launch = (*workload.grid, 1, 1)[:2] + (*workload.block, 1, 1)[:2]
        paths = [f"bench/kernels/{file}" for file in self.files]
        arguments = [folder, ROUNDS, *launch, int(self.fastmath), *paths]
        program = machine.program("jitrun-bench")
        samples = samples_of(machine, [program, "kernel-files", *map(str, arguments)])
        for file in self.files:
            try:
                workload.check(np.fromfile(folder / file, workload.arguments[-1].dtype))
            except RuntimeError as error:
                raise FailedError(f"{file}: {error}") from error
        shutil.rmtree(folder)
        return samples
