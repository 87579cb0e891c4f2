"""jitrun's scan, select and sort beside NumPy's, or with `cuda` beside CuPy's.

Each side makes its result, and leaves its input as it was.
"""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

import jitrun
from bench.peers.harness import Samples, repeat, require, run_probe, seconds

BODIES = {
    "scan": "auto y = jitrun::empty<T>(x.size()); jitrun::inclusive_scan(x, y); return y;",
    "select": "return jitrun::select(x, [](T v) { return v > 0; });",
    "sort": "auto y = jitrun::copy(x); jitrun::sort(y); return y;",
}


def algorithms(target: str, dtype: str, size: str) -> Samples:
    xp: Any = importlib.import_module("cupy") if target == "cuda" else np
    wait: Callable[[], object] = xp.cuda.Device().synchronize if target == "cuda" else lambda: None
    x = xp.asarray(np.random.default_rng(0).normal(scale=1e8, size=int(size)).astype(dtype))
    peers: dict[str, Callable[[], Any]] = {
        "scan": lambda: xp.cumsum(x, dtype=dtype),
        "select": lambda: x[x > 0],
        "sort": lambda: xp.sort(x),
    }

    def times(work: Callable[..., object], *arguments: object) -> list[float]:
        return repeat(3, lambda: seconds(lambda: (work(*arguments), wait())))

    samples: Samples = {}
    for name, body in BODIES.items():
        ours = jitrun.jit(
            f"template <class T> auto f(ndarray<const T> x) {{ {body} }}", target=target
        )
        answer, expected = ours(x), peers[name]()
        allowed = 1e-9 * abs(expected).max() if name == "scan" and x.dtype.kind == "f" else 0
        require(abs(answer - expected).max() <= allowed, f"{name} agrees with the peer")
        samples |= {name: times(ours, x), f"{name}-peer": times(peers[name])}
    return samples


if __name__ == "__main__":
    run_probe({"algorithms": algorithms})
