"""Everyday nested loops."""

from dataclasses import dataclass, replace
from statistics import geometric_mean

from bench.driver.machine import Machine
from bench.driver.python_module import WithModule
from bench.driver.row import MS, Goal, Measure, Row, Side, Summary
from bench.driver.worker import Worker
from bench.peers.harness import Samples
from bench.workloads.nests import NESTS, Nest, Sizes

_WORKERS = {target: Worker(WithModule("torch", "nests", target)) for target in ("cuda", "parallel")}
_BY_NAME = {nest.name: nest for nest in NESTS}
_SHARES_OF_PEER = {
    "nest-cuda-softmax": 0.9,
    "nest-cuda-softmax-long": 0.6,
    "nest-cuda-matvec": 1.0,
    "nest-cuda-column-sums": 1.5,
    "nest-cuda-matmul": 0.55,
    "nest-cuda-triangular": 0.5,
    "nest-cuda-histogram": 2.0,
    "nest-cuda-steps": 1.0,
    "nest-cuda-mean": 1.2,
    "nest-cuda-floor": 0.4,
    "nest-parallel-matmul": 0.5,
    "nest-parallel-matmul-openblas": 0.5,
}


@dataclass(frozen=True)
class Timing:
    """Gives the series "jitrun" and "peer"."""

    target: str
    file: str  # Under kernels/.
    trial: str
    sizes: Sizes

    def run(self, machine: Machine) -> Samples:
        return _WORKERS[self.target].ask(machine, self.file, self.trial, self.sizes)


def _goal(name: str) -> Goal | None:
    return Goal(Measure.SPEED, _SHARES_OF_PEER[name]) if name in _SHARES_OF_PEER else None


def _timing(target: str, nest: Nest) -> Timing:
    file = nest.file or nest.name.replace("-", "_")
    sizes = nest.on_gpu if target == "cuda" else nest.on_cpu
    return Timing(target, f"nests/{file}.cpp", nest.trial or file, sizes)


def _row(target: str, nest: Nest, peer: str = "PyTorch") -> Row:
    name, timing = f"nest-{target}-{nest.name}", _timing(target, nest)
    return Row(
        name=name,
        unit=MS,
        ours=Side(timing, "jitrun"),
        peer=Side(timing, "peer", peer),
        goal=_goal(name),
        method=nest.about.format(*(f"{size:,}" for size in timing.sizes)),
        needs_gpu=target == "cuda",
    )


def _against_pytorch(target: str) -> list[Row | Summary]:
    rows = tuple(_row(target, nest) for nest in NESTS)
    mean, floor = f"nest-{target}-mean", f"nest-{target}-floor"
    return [
        *rows,
        Summary(mean, rows, geometric_mean, _goal(mean), "Their geometric mean"),
        Summary(floor, rows, min, _goal(floor), "The lowest of them"),
    ]


def _against_local_bins(name: str, file: str) -> Row:
    row = _row("parallel", _BY_NAME[name])
    local = replace(_timing("parallel", _BY_NAME[name]), file=file)
    return replace(
        row,
        name=f"{row.name}-local",
        peer=Side(local, "jitrun", "a local array"),
        goal=Goal(Measure.COST, 1.5),
        method=f"{row.method}, against our own reduction",
    )


_OPENBLAS = replace(
    _BY_NAME["matmul-transposed"],
    name="matmul-openblas",
    on_cpu=(768,),
    file="matmul_transposed",
    trial="matmul_transposed_numpy",
)

ROWS = [
    *_against_pytorch("cuda"),
    *_against_pytorch("parallel"),
    _against_local_bins("histogram", "histogram.cpp"),
    _against_local_bins("histogram-float", "nests/histogram_float_local.cpp"),
    _row("parallel", _OPENBLAS, "NumPy"),
]
