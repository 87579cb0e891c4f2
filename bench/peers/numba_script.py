"""A whole script with a cached kernel. It reports as `jitrun run --json` does."""

import json
from typing import Any

import numba
import numpy as np


def increment(a: Any) -> None:
    for i in range(a.size):
        a[i] += 1


if __name__ == "__main__":
    compiled: Any = numba.njit(cache=True)(increment)
    a = np.ones(10)
    compiled(a)
    cache = "disk" if compiled.stats.cache_hits else "miss"
    print(json.dumps({"cache": cache, "arrays": {"a": {"sum": float(a.sum())}}}))
