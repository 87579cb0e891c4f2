"""numba-cuda's time for a loop over a host array."""

import importlib
import warnings
from typing import Any

import numpy as np

from bench.peers.harness import Samples, repeat, require, run_probe, seconds

# numba-cuda 0.30 reads this name on import, and NumPy 2.5 no longer has it.
vars(np).setdefault("row_stack", np.vstack)
cuda: Any = importlib.import_module("numba.cuda")


def increment(a: Any) -> None:
    i = cuda.grid(1)
    if i < a.size:
        a[i] += 1


def host_loop() -> Samples:
    """Ten million doubles in a NumPy array, with the copies there and back."""
    rounds, batch, block = 11, 3, 256
    warnings.simplefilter("ignore")  # It warns of the very copies that are being timed.
    a = np.zeros(10_000_000)
    launch = cuda.jit(increment)[(a.size + block - 1) // block, block]
    times = repeat(rounds, lambda: seconds(lambda: launch(a), batch))
    require((a == (1 + rounds) * batch).all(), "every element is incremented once by each call")
    return {"time": times}


if __name__ == "__main__":
    run_probe({"host-loop": host_loop})
