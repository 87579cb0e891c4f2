"""What every Python probe is made of. It follows probes/harness.h, so both sides time alike."""

import json
import sys
import time
from collections.abc import Callable

Samples = dict[str, list[float]]


def run_probe(probes: dict[str, Callable[..., Samples]]) -> None:
    """Runs the probe that the command line names, and prints its samples as one line of JSON."""
    name, *arguments = sys.argv[1:]
    print(json.dumps(probes[name](*arguments)))


def repeat(rounds: int, sample: Callable[[], float]) -> list[float]:
    """Takes `rounds` samples, after one that is dropped as a warm-up."""
    sample()
    return [sample() for _ in range(rounds)]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The wall time of `work`, averaged over `repeats` calls."""
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - start) / repeats


def require(holds: object, claim: str) -> None:
    """Fails the probe unless `holds`: the time of a wrong answer means nothing."""
    if not holds:
        raise RuntimeError(f"expected that {claim}")
