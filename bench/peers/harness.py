"""What every Python probe is made of. It follows probes/harness.h, so both sides time alike."""

import json
import sys
import time
from collections.abc import Callable, Iterable

Samples = dict[str, list[float]]


class WrongAnswerError(RuntimeError):
    """Work was done, but its result is not the expected one."""


def run_probe(probes: dict[str, Callable[..., Samples]]) -> None:
    """Runs the probe that the command line names, and prints its samples as one line of JSON."""
    name, *arguments = sys.argv[1:]
    print(json.dumps(probes[name](*arguments)))


def serve(probe: Callable[..., Samples], harmless: tuple[type[Exception], ...]) -> None:
    """Runs `probe` for each line of input, which is a JSON list of its arguments.

    Each reply is a line of JSON: the samples, or a harmless error's text. Others end the process.
    """
    for line in sys.stdin:
        try:
            print(json.dumps(probe(*json.loads(line))), flush=True)
        except harmless as error:
            print(json.dumps(str(error)), flush=True)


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


def fastest(variants: Iterable[Callable[[], object]]) -> Callable[[], object]:
    """Chooses by a short trial. Time the winner afresh, as its trial was partly luck."""
    return min(variants, key=lambda call: min(repeat(3, lambda: seconds(call))))


def require(holds: object, claim: str) -> None:
    """Fails the probe unless `holds`: the time of a wrong answer means nothing."""
    if not holds:
        raise WrongAnswerError(f"expected that {claim}")
