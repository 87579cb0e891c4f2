"""Measures a row, and holds the result against its goal."""

import time
from dataclasses import dataclass
from fnmatch import fnmatchcase
from statistics import median
from typing import Literal

from bench.driver.machine import FailedError, Machine, SkippedError
from bench.driver.probes import Probe
from bench.driver.row import Row, Side, Summary, Unit
from bench.peers.harness import Samples


@dataclass(frozen=True)
class Reading:
    value: float  # The median, in the row's unit.
    label: str
    samples: list[float]


@dataclass
class Outcome:
    row: Row | Summary
    verdict: Literal["met", "MISSED", "no goal", "skipped", "FAILED"] = "no goal"
    reason: str = ""
    ours: Reading | None = None
    peer: Reading | None = None
    ratio: float | None = None
    seconds: float = 0  # That measuring took. A shared probe counts in the first row to read it.


class Judge:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._finished: dict[Probe, Samples | SkippedError | FailedError] = {}

    def measure(self, row: Row | Summary) -> Outcome:
        """Whatever goes wrong stays within this row, which keeps what was measured before."""
        outcome, start = Outcome(row), time.monotonic()
        try:
            if isinstance(row, Summary):
                outcome.ratio = row.combine([self._ratio(part) for part in row.rows])
            else:
                self._compare(row, outcome)
            if row.goal:
                ours = outcome.ours.value if outcome.ours else None
                outcome.verdict = "met" if row.goal.is_met(ours, outcome.ratio) else "MISSED"
        except SkippedError as error:
            outcome.verdict, outcome.reason = "skipped", str(error)
        except (FailedError, ValueError, KeyError, ZeroDivisionError) as error:
            outcome.verdict, outcome.reason = "FAILED", str(error)
        outcome.seconds = time.monotonic() - start
        return outcome

    def _compare(self, row: Row, outcome: Outcome) -> None:
        if row.needs_gpu:
            self._machine.require_gpu()
        outcome.ours = self._read(row.ours, row.unit)
        if row.peer:
            outcome.peer = self._read(row.peer, row.unit)
            outcome.ratio = row.ratio(outcome.ours.value, outcome.peer.value)

    def _ratio(self, row: Row) -> float:
        outcome = Outcome(row)
        try:
            self._compare(row, outcome)
        except FailedError as error:
            raise FailedError(f"{row.name} failed: {str(error).splitlines()[-1]}") from error
        assert outcome.ratio is not None, "the rows of a summary need peers"
        return outcome.ratio

    def _read(self, side: Side, unit: Unit) -> Reading:
        samples = self._run_once(side.probe)
        matches = [name for name in samples if fnmatchcase(name, side.series)]
        if not matches:
            raise FailedError(f"{side.probe} has no series {side.series!r}")
        worst = max(matches, key=lambda name: median(samples[name]))
        values = [sample / unit.size for sample in samples[worst]]
        return Reading(median(values), side.label if len(matches) == 1 else worst, values)

    def _run_once(self, probe: Probe) -> Samples:
        if probe not in self._finished:
            try:
                self._finished[probe] = probe.run(self._machine)
            except (SkippedError, FailedError) as error:
                self._finished[probe] = error
        result = self._finished[probe]
        if isinstance(result, Exception):
            raise result
        return result
