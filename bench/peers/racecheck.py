"""What racecheck costs: one file of kernels/, with it and as plain scalar code."""

from collections.abc import Callable
from functools import partial

import numpy as np

import jitrun
from bench.peers.harness import Samples, run_probe, seconds
from bench.workloads import Workload, grids, loops

ROUNDS = 3
# Below opt=2 nothing is vectorised, and every thread or iteration runs on its own.
SIDES: dict[str, dict[str, object]] = {"racecheck": {"racecheck": True}, "scalar": {"opt": 1}}


def verified_call(
    file: str, workload: Workload, options: dict[str, object]
) -> Callable[[], object]:
    function = jitrun.load_file(f"bench/kernels/{file}", **options).function()
    run = function[workload.grid, workload.block] if workload.grid else function
    arguments = [a.copy() if isinstance(a, np.ndarray) else a for a in workload.arguments]
    result = run(*arguments)
    workload.check(arguments[-1] if result is None else result)
    return partial(run, *arguments)


def slowdown(file: str) -> Samples:
    name, kind = file.split(".")
    workload = getattr(grids if kind == "cu" else loops, name)()
    calls = {side: verified_call(file, workload, options) for side, options in SIDES.items()}
    samples: Samples = {side: [] for side in calls}
    for _ in range(ROUNDS):
        for side, call in calls.items():
            samples[side].append(seconds(call))
    return samples


if __name__ == "__main__":
    run_probe({"slowdown": slowdown})
