"""One Python function under jitrun's decorator and under Numba's, and the same loop in C++."""

import importlib
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.peers.harness import Samples, require, run_probe, seconds
from bench.peers.python_calls import CALLS, alternate, increment
from bench.workloads import ROUNDS

SCRIPT = """
def squares(a):
    total = 0.0
    for i in range(a.size):
        total += a[i] * a[i] + {}
    return total
"""


def steady(name: str) -> Samples:
    import numba

    import jitrun
    from bench.workloads import decorated

    function, workload = getattr(decorated, name), decorated.workload(name)
    sides: dict[str, Any] = {
        "jitrun": jitrun.njit(function, parallel=True),
        "numba": numba.njit(function, parallel=True),
    }
    twin = Path(__file__).parents[1] / "kernels" / f"{name}.cpp"
    if twin.exists():
        sides["c++"] = jitrun.jit(twin.read_text(), parallel=True, fma=False, reorder=True)
    for side in sides.values():
        *inputs, last = workload.arguments
        result = side(*inputs, fresh := last.copy())
        workload.check(fresh if result is None else result)
    samples: Samples = {label: [] for label in sides}
    for _ in range(ROUNDS):
        for label, side in sides.items():
            call = partial(side, *workload.arguments)
            time.sleep(0.02)  # The other side's threads stop spinning.
            call()
            samples[label].append(seconds(call))
    return samples


def first_call(tool: str, folder: str, count: str) -> Samples:
    """Of each of some functions, and of the first with the import and its decoration too."""
    sys.path.insert(0, folder)
    paths = [Path(folder) / f"script_{k}.py" for k in range(int(count))]
    for k, path in enumerate(paths):
        if not path.exists():
            path.write_text(SCRIPT.format(k))
    calls, totals = [], []
    for k, path in enumerate(paths):
        function = importlib.import_module(path.stem).squares
        start = time.perf_counter()
        decorated = importlib.import_module(tool).njit(function, cache=True)
        ready = time.perf_counter()
        total = decorated(np.ones(10))
        calls.append(time.perf_counter() - ready)
        totals.append(time.perf_counter() - start)
        require(total == 10 + 10 * k, "the sum is right")
    return {"first": calls[:1], "later": calls[1:], "start": totals[:1]}


def warm_call() -> Samples:
    import numba

    import jitrun

    ours, theirs = jitrun.njit(increment), numba.njit(increment)
    a = np.zeros(10)
    return alternate({"jitrun": lambda: ours(a), "numba": lambda: theirs(a)}, CALLS, lambda: None)


if __name__ == "__main__":
    run_probe({"steady": steady, "first-call": first_call, "warm-call": warm_call})
