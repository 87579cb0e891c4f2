"""Decorated Python functions."""

import json
from dataclasses import dataclass
from statistics import geometric_mean

from bench.driver.machine import Machine
from bench.driver.python_module import WithModule
from bench.driver.row import MS, NS, Goal, Measure, Row, Side, Summary
from bench.peers.harness import Samples
from bench.workloads import loops

_WITH_TWINS = ("mandelbrot", "black_scholes", "nbody", "stencil", "dot", "spmv", "matmul")
_METHODS = {name: getattr(loops, name).__doc__ for name in _WITH_TWINS} | {
    "slices": "The same stencil as one statement of slices",
    "expression": "A new array from `exp`, `sin` and `sqrt` of 2 Mi doubles",
    "softmax": "Array statements on each of 2,048 rows of 1,024 doubles, in a `prange`",
}


def _probe(arguments: str) -> WithModule:
    return WithModule("numba", "decorated", arguments)


@dataclass(frozen=True)
class FirstCalls:
    """Processes that compile new functions, each followed by one that finds them on disk."""

    def run(self, machine: Machine) -> Samples:
        samples: Samples = {}
        cache = machine.fresh_folder()
        for _ in range(3):
            for tool in ("jitrun", "numba"):
                command = _probe(f"first-call {tool} {machine.fresh_folder()} 6").command(machine)
                for state in ("new", "cached"):
                    for series, times in json.loads(machine.run(command, cache)[-1]).items():
                        samples.setdefault(f"{tool} {state} {series}", []).extend(times)
        return samples


def _steady(name: str, peer: str, label: str, suffix: str = "") -> Row:
    probe = _probe(f"steady {name}")
    return Row(
        name=f"decorated-{name.replace('_', '-')}{suffix}",
        unit=MS,
        ours=Side(probe, "jitrun"),
        peer=Side(probe, peer, label),
        goal=None,
        method=_METHODS[name],
    )


def _first_call(name: str, series: str, goal: float | None, method: str) -> Row:
    return Row(
        name=f"decorated-{name}",
        unit=MS,
        ours=Side(FirstCalls(), f"jitrun {series}"),
        peer=Side(FirstCalls(), f"numba {series}", "Numba"),
        goal=None if goal is None else Goal(Measure.SPEED, goal),
        method=method,
    )


_NUMBA = tuple(_steady(name, "numba", "Numba") for name in _METHODS)
_CXX = tuple(_steady(name, "c++", "C++", "-cxx") for name in _WITH_TWINS)

ROWS = [
    *_NUMBA,
    *_CXX,
    Summary(
        "decorated-mean", _NUMBA, geometric_mean, Goal(Measure.SPEED, 2), "Their geometric mean"
    ),
    Summary("decorated-floor", _NUMBA, min, Goal(Measure.SPEED, 0.9), "The lowest of them"),
    Summary(
        "decorated-cxx",
        _CXX,
        min,
        Goal(Measure.SPEED, 0.9),
        "The lowest of the seven loops, each beside its C++ with the same options",
    ),
    _first_call(
        "compile", "new later", 2, "The first call of a new function; 5 in each of 3 processes"
    ),
    _first_call("compile-first", "new first", 2, "The same, for a process's first function"),
    _first_call("cached-first", "cached first", 20, "The same, from the disk cache"),
    _first_call(
        "cached-start", "cached start", None, "The same, with the import and the decoration"
    ),
    _first_call(
        "cached-later", "cached later", None, "A later function's first call, from the disk cache"
    ),
    Row(
        name="decorated-call",
        unit=NS,
        ours=Side(_probe("warm-call"), "jitrun"),
        peer=Side(_probe("warm-call"), "numba", "Numba"),
        goal=Goal(Measure.SPEED, 1),
        method="A warm call on 10 elements; 101 alternating batches",
    ),
]
