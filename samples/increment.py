"""A plain loop, as Numba's tutorials have it. It is spread over the GPU, or it says why not.

python samples/increment.py [cpu | parallel | cuda]
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

from jitrun import jit


@jit(target=sys.argv[1] if len(sys.argv) > 1 else "cuda")
def func2(a: NDArray[np.float64]) -> None:
    for i in range(10000000):
        a[i] += 1


a = np.ones(10000000)
func2(a)  # The first call compiles.
start = time.perf_counter()
report = func2.call(a).report
print(f"{report.device}: {time.perf_counter() - start:.4f} s, and the sum is {a.sum():.0f}")
