"""Functions that the translator knows. In plain Python, they do what comes nearest."""

import os
from typing import TypeVar

T = TypeVar("T")


def prange(*bounds: int) -> range:
    """A range whose iterations are independent, but for reductions."""
    return range(*bounds)


def literal_unroll(items: T) -> T:
    return items


def literally(value: T) -> T:
    return value


def get_num_threads() -> int:
    """How many the target "parallel" uses by default. In compiled code it is a constant."""
    return int(os.environ.get("JITRUN_NUM_THREADS") or len(os.sched_getaffinity(0)))
