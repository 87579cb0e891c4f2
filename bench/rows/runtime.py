"""Starting, compiling and calling."""

from dataclasses import dataclass

from bench.driver.machine import Machine
from bench.driver.probes import BundledRun, CachedRun, LargeLoop, Native, Python
from bench.driver.row import MIB, MS, NS, PER_CALL, TIMES, Goal, Measure, Row, Side
from bench.peers.harness import Samples


def _numba(arguments: str) -> Side:
    return Side(Python("numba", "numba_cpu", arguments), "time", "Numba")


@dataclass(frozen=True)
class Compiles:
    """Processes take turns, since a shared machine's speed drifts within seconds."""

    target: str

    def run(self, machine: Machine) -> Samples:
        probe = f"new-function {self.target}"
        samples: Samples = {"jitrun": [], "numba": []}
        for _ in range(5):
            samples["jitrun"] += Native(probe).run(machine)["time"]
            samples["numba"] += Python("numba", "numba_cpu", probe).run(machine)["time"]
        return samples


def _compile(target: str, times_faster: float) -> Row:
    return Row(
        name=f"compile-{target}",
        unit=MS,
        ours=Side(Compiles(target), "jitrun"),
        peer=Side(Compiles(target), "numba", "Numba"),
        goal=Goal(Measure.SPEED, times_faster),
        method="9 new sources in each of 5 processes, through the first call and our disk store",
    )


def _large_loop(target: str, peer: str) -> Row:
    return Row(
        name=f"loop-{target}",
        unit=MS,
        ours=Side(LargeLoop(target), "jitrun"),
        peer=Side(LargeLoop(target), "c++", peer),
        goal=Goal(Measure.SPEED, 0.95),
        method="Ten million doubles, the same vector, against `-O3 -march=native`",
    )


def _headers(kind: str) -> Row:
    probe = Native(f"headers {kind}")
    return Row(
        name=f"headers-{kind}",
        unit=MS,
        ours=Side(probe, "<*>"),
        peer=Side(probe, "none", "no header"),
        goal=Goal(Measure.COST, 2),
        method="A compile with the slowest of 24 standard headers",
        needs_gpu=kind != "cpu",
    )


def _auto(loop: str, body: str) -> Row:
    return Row(
        name=f"auto-{loop}",
        unit=TIMES,
        ours=Side(Native(f"choice {loop}"), "worst"),
        peer=None,
        goal=Goal(Measure.VALUE, 1.25),
        method=f"{body} on host floats: after 10 to 20 calls, auto's time over the best "
        "fixed target's, at the worst power of ten from 100 to 10^8 where it adds over 100 ns",
    )


ROWS = [
    Row(
        name="cached-run-time",
        unit=MS,
        ours=Side(CachedRun(), "jitrun time"),
        peer=Side(CachedRun(), "numba time", "Numba"),
        goal=Goal(Measure.SPEED, 200),
        method="A whole process on a disk hit; 5 of each, alternating",
    ),
    Row(
        name="cached-run-memory",
        unit=MIB,
        ours=Side(CachedRun(), "jitrun memory"),
        peer=Side(CachedRun(), "numba memory", "Numba"),
        goal=Goal(Measure.VALUE, 20),
        method="Peak resident size of a whole process on a disk hit",
    ),
    Row(
        name="bundled-run-time",
        unit=MS,
        ours=Side(BundledRun(), "bundle"),
        peer=Side(BundledRun(), "disk", "a disk hit"),
        goal=Goal(Measure.COST, 1),
        method="A whole process, with code for three processor levels; 200 of each, alternating",
    ),
    _compile("cpu", times_faster=2.5),
    _compile("parallel", times_faster=6),
    Row(
        name="call-time",
        unit=NS,
        ours=Side(Native("call-overhead"), "time"),
        peer=_numba("call-overhead"),
        goal=Goal(Measure.COST, 0.2),
        method="`a[0] += 1`, 15 x 200,000 calls; Python's empty loop is subtracted",
    ),
    Row(
        name="call-allocations",
        unit=PER_CALL,
        ours=Side(Native("call-overhead"), "allocations"),
        peer=None,
        goal=Goal(Measure.VALUE, 0),
        method="Calls of `operator new` in 200,000 calls",
    ),
    Row(
        name="small-parallel-loop",
        unit=NS,
        ours=Side(Native("small-loop"), "parallel"),
        peer=Side(Native("small-loop"), "cpu", "target cpu"),
        goal=Goal(Measure.COST, 2),
        method="1,000 doubles, 15 alternating batches",
    ),
    _large_loop("cpu", peer="g++"),
    _large_loop("parallel", peer="g++ with OpenMP"),
    _auto("light", "`a[i] += 1`"),
    _auto("heavy", "Ten cosines"),
    Row(
        name="auto-extra",
        unit=NS,
        ours=Side(Native("choice light"), "extra"),
        peer=None,
        goal=Goal(Measure.VALUE, 100),
        method="What auto adds to a call on 100 elements",
    ),
    _headers("cpu"),
    _headers("cuda"),
    _headers("global"),
]
