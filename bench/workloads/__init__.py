"""The inputs and the right answers for the files of kernels/, which jitrun and its peers share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.peers.harness import require

ROUNDS = 15


@dataclass(frozen=True)
class Workload:
    """The answer is what the first call returns or, with no result, leaves in its last argument."""

    arguments: list[Any]  # NumPy arrays and scalars, of the parameters' own types.
    expected: Any  # By NumPy alone.
    tolerance: float = 0  # As a share of the largest expected value.
    strays: float = 0  # The share of elements that may be further off than that.
    grid: tuple[int, ...] = ()  # For a `__global__` kernel.
    block: tuple[int, ...] = ()

    def check(self, answer: Any) -> None:
        error = np.abs(np.ravel(answer) - np.ravel(self.expected))
        wrong = np.mean(~(error <= self.tolerance * np.abs(self.expected).max()))
        require(wrong <= self.strays, f"the answer is right, but {wrong:.3%} of it is not")
