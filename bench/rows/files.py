"""Loading data."""

import json
import sys
from dataclasses import dataclass

from bench.driver.machine import Command, FailedError, Machine, SkippedError, package_version
from bench.driver.row import MIB, MS, Goal, Measure, Row, Side
from bench.peers.harness import Samples

COUNT = 125_000_000  # Doubles: 1 GB.

# The peer times itself, so that Python's start is not counted against it.
READ = """import sys, time, numpy
start = time.perf_counter()
numpy.fromfile(sys.argv[1], numpy.uint8)
print(time.perf_counter() - start)"""


@dataclass(frozen=True)
class LargeFile:
    """Whole runs of an empty kernel on a .npy in the page cache, beside plain reads of the file."""

    rounds: int = 5

    def run(self, machine: Machine) -> Samples:
        if package_version("numpy") is None:
            raise SkippedError("numpy is not installed")
        folder = machine.fresh_folder()
        kernel, data = folder / "k.cpp", folder / "a.npy"
        kernel.write_text("void f(ndarray<const double> a) {}")
        jitrun: Command = [machine.program("jitrun"), "run", kernel, "--json"]
        spawn = machine.program("jitrun-bench-spawn")
        samples: Samples = {"time": [], "memory": [], "read": []}
        try:
            machine.run([*jitrun, f"a=arange:{COUNT}", "--save", f"a={data}"], folder)
            for _ in range(self.rounds):
                report, usage = map(json.loads, machine.run([spawn, *jitrun, f"a={data}"], folder))
                if report["arrays"]["a"]["sum"] != COUNT * (COUNT - 1) // 2:
                    raise FailedError(f"expected the sum of 0 to {COUNT - 1}: {report}")
                samples["time"].append(usage["time"])
                samples["memory"].append(usage["memory"])
                samples["read"].append(float(machine.run([sys.executable, "-c", READ, data])[0]))
        finally:
            data.unlink(missing_ok=True)
        return samples


ROWS = [
    Row(
        name="load-npy-time",
        unit=MS,
        ours=Side(LargeFile(), "time"),
        peer=Side(LargeFile(), "read", "reading the bytes"),
        goal=Goal(Measure.COST, 1.25),
        method="A whole `jitrun run` on a 1 GB .npy in the page cache, against `numpy.fromfile`",
    ),
    Row(
        name="load-npy-memory",
        unit=MIB,
        ours=Side(LargeFile(), "memory"),
        peer=None,
        goal=Goal(Measure.VALUE, 1000),
        method="Peak resident size of that run; the array is 954 MiB",
    ),
]
