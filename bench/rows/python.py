"""The Python module."""

import json
from dataclasses import dataclass

from bench.driver.machine import FailedError, Machine
from bench.driver.python_module import WithModule
from bench.driver.row import MS, NS, US, Goal, Measure, Row, Side
from bench.peers.harness import Samples


def _probe(peer: str, arguments: str) -> WithModule:
    return WithModule(peer, "python_calls", arguments)


@dataclass(frozen=True)
class FirstCall:
    """New processes whose kernel is in the disk cache, taking turns."""

    rounds: int = 3

    def run(self, machine: Machine) -> Samples:
        cache = machine.fresh_folder()
        samples: Samples = {"jitrun": [], "numba": []}
        for tool in samples:
            machine.run(_probe("numba", f"first-call {tool}").command(machine), cache)
        for _ in range(self.rounds):
            for tool, times in samples.items():
                command = _probe("numba", f"first-call {tool}").command(machine)
                found = json.loads(machine.run(command, cache)[-1])
                if found["hit"] != [True]:
                    raise FailedError(f"expected a disk hit from {tool}")
                times += found["time"]
        return samples


def _launch(name: str, arrays: str, whose: str) -> Row:
    probe = _probe("cupy", "launch")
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
        ours=Side(_probe("numba", "warm-call"), "jitrun"),
        peer=Side(_probe("numba", "warm-call"), "numba", "Numba"),
        goal=Goal(Measure.SPEED, 1),
        method="A warm call of C++ source on 10 elements; 101 alternating batches",
    ),
    _launch("python-launch", "cupy arrays", "CuPy's"),
    _launch("python-launch-own", "own arrays", "jitrun's"),
]
