"""Numba's time to compile a function, and to call one."""

import itertools
import timeit
from typing import Any

import numba
import numpy as np

from bench.peers.harness import Samples, repeat, require, run_probe, seconds


def call_overhead() -> Samples:
    """A call with one small array and a trivial body."""
    rounds, batch = 15, 200_000

    def touch(a: Any) -> None:
        a[0] += 1

    a = np.zeros(8)
    call = timeit.Timer(
        "touch(a)", setup="touch, a = operands", globals={"operands": (numba.njit(touch), a)}
    )
    empty = timeit.Timer("pass")  # The interpreter's loop is not Numba's doing.
    times = repeat(rounds, lambda: (call.timeit(batch) - empty.timeit(batch)) / batch)
    require(a[0] == (1 + rounds) * batch, "every call ran")
    return {"time": times}


def new_function(target: str) -> Samples:
    """A function never seen before, from its decoration to the end of its first call."""
    constants = itertools.count(1)

    def sample() -> float:
        constant = next(constants)
        scope: dict[str, Any] = {"prange": numba.prange}
        exec(f"def add(a):\n  for i in prange(a.size): a[i] += {constant}", scope)
        a = np.zeros(256)
        time = seconds(lambda: numba.njit(parallel=target == "parallel")(scope["add"])(a))
        require((a == constant).all(), "the constant is added to every element")
        return time

    return {"time": repeat(9, sample)}


if __name__ == "__main__":
    run_probe({"call-overhead": call_overhead, "new-function": new_function})
