"""The cost of racecheck."""

import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass

from bench.driver.machine import Machine, SkippedError
from bench.driver.probes import samples_of
from bench.driver.row import MS, Goal, Measure, Row, Side
from bench.peers.harness import Samples
from bench.workloads import Workload, grids, loops


@dataclass(frozen=True)
class Slowdown:
    file: str

    def run(self, machine: Machine) -> Samples:
        folder = machine.build / "python"
        if not (folder / "jitrun" / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}").exists():
            raise SkippedError("the Python module is not built: scripts/build --python")
        python = ["env", f"PYTHONPATH={folder.resolve()}", sys.executable]
        return samples_of(machine, [*python, "-m", "bench.peers.racecheck", "slowdown", self.file])


def _against_scalar(workload: Callable[[], Workload], kind: str) -> Row:
    probe = Slowdown(f"{workload.__name__}.{kind}")
    return Row(
        name=f"check-race-{workload.__name__.replace('_', '-')}",
        unit=MS,
        ours=Side(probe, "racecheck"),
        peer=Side(probe, "scalar", "unchecked, `opt=1`"),
        goal=Goal(Measure.COST, 50),
        method=f"{workload.__doc__}, on `cpu`",
    )


_LOOPS = (loops.stencil, loops.dot, loops.histogram, loops.spmv, loops.matmul)
_GRIDS = (grids.saxpy, grids.tiled_matmul, grids.tree_sum, grids.transpose, grids.shared_histogram)

ROWS = [
    *(_against_scalar(workload, "cpp") for workload in _LOOPS),
    *(_against_scalar(workload, "cu") for workload in _GRIDS),
]
