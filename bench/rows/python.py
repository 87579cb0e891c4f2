"""The Python module."""

import json
import sys
import sysconfig
from dataclasses import dataclass

from bench.driver.machine import Command, FailedError, Machine, SkippedError, package_version
from bench.driver.probes import samples_of
from bench.driver.row import MS, NS, US, Goal, Measure, Row, Side
from bench.peers.harness import Samples


def _command(machine: Machine, peer: str, *arguments: str) -> Command:
    folder = machine.build / "python"
    if not (folder / "jitrun" / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}").exists():
        raise SkippedError("the Python module is not built: scripts/build --python")
    if package_version(peer) is None:
        raise SkippedError(f"{peer} is not installed")
    path = f"PYTHONPATH={folder.resolve()}"
    return ["env", path, sys.executable, "-m", "bench.peers.python_calls", *arguments]


@dataclass(frozen=True)
class SideBySide:
    """A probe that times our module and `peer` in one process."""

    peer: str
    name: str

    def run(self, machine: Machine) -> Samples:
        return samples_of(machine, _command(machine, self.peer, self.name))


@dataclass(frozen=True)
class FirstCall:
    """New processes whose kernel is in the disk cache, taking turns."""

    rounds: int = 3

    def run(self, machine: Machine) -> Samples:
        cache = machine.fresh_folder()
        samples: Samples = {"jitrun": [], "numba": []}
        for tool in samples:
            machine.run(_command(machine, "numba", "first-call", tool), cache)
        for _ in range(self.rounds):
            for tool, times in samples.items():
                command = _command(machine, "numba", "first-call", tool)
                found = json.loads(machine.run(command, cache)[-1])
                if found["hit"] != [True]:
                    raise FailedError(f"expected a disk hit from {tool}")
                times += found["time"]
        return samples


def _launch(name: str, arrays: str, whose: str) -> Row:
    probe = SideBySide("cupy", "launch")
    return Row(
        name=name,
        unit=US,
        ours=Side(probe, arrays),
        peer=Side(probe, "RawKernel", "CuPy's `RawKernel`"),
        goal=Goal(Measure.SPEED, 1),
        method=f"Host time of `kernel[1, 32](...)` on {whose} arrays; 101 alternating batches",
        needs_gpu=True,
    )


ROWS = [
    Row(
        name="python-first-call",
        unit=MS,
        ours=Side(FirstCall(), "jitrun"),
        peer=Side(FirstCall(), "numba", "Numba"),
        goal=Goal(Measure.SPEED, 10),
        method="The import and a first call on a disk hit, after NumPy's import; 3 of each",
    ),
    Row(
        name="python-call",
        unit=NS,
        ours=Side(SideBySide("numba", "warm-call"), "jitrun"),
        peer=Side(SideBySide("numba", "warm-call"), "numba", "Numba"),
        goal=None,
        method="A warm call on 10 elements, releasing the GIL; 101 alternating batches",
    ),
    _launch("python-launch", "cupy arrays", "CuPy's"),
    _launch("python-launch-own", "own arrays", "jitrun's"),
]
