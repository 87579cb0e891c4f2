"""Shows outcomes: as a table for people, and as JSON."""

import json
import textwrap
from collections.abc import Iterable
from dataclasses import asdict

from bench.driver.judge import Outcome, Reading
from bench.driver.row import Measure, Row, Summary

_COLUMNS = "{:<35} {:<21} {:<36} {:<13} {:<14} {:>6}  {}"


def print_table(facts: dict[str, str], outcomes: Iterable[Outcome]) -> None:
    """Prints each row as it arrives, so that a run cut short still shows something."""
    for name, value in facts.items():
        print(f"{name:<11} {value}")
    print()
    print(_COLUMNS.format("row", "ours", "peer", "ratio", "goal", "took", "result"), flush=True)
    for outcome in outcomes:
        row = outcome.row
        line = _COLUMNS.format(
            row.name,
            _reading(outcome.ours, row),
            _reading(outcome.peer, row),
            "-" if outcome.ratio is None else f"{_ratio_name(row)} {number(outcome.ratio)}x",
            _goal(row),
            f"{outcome.seconds:.1f} s",
            outcome.verdict,
        )
        if outcome.verdict == "FAILED":
            line += "\n" + textwrap.indent(outcome.reason, "    ")
        elif outcome.reason:
            line += f": {outcome.reason}"
        print(line, flush=True)


def print_json(facts: dict[str, str], outcomes: Iterable[Outcome]) -> None:
    rows = [
        {
            "name": outcome.row.name,
            "unit": _unit(outcome.row),
            "ours": outcome.ours and asdict(outcome.ours),
            "peer": outcome.peer and asdict(outcome.peer),
            "ratio": outcome.ratio,
            "measure": _ratio_name(outcome.row),
            "method": outcome.row.method,
            "goal": outcome.row.goal and _goal(outcome.row),
            "result": outcome.verdict,
            "reason": outcome.reason,
            "seconds": outcome.seconds,
        }
        for outcome in outcomes
    ]
    print(json.dumps({"machine": facts, "rows": rows}))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _unit(row: Row | Summary) -> str:
    return row.unit.name if isinstance(row, Row) else ""


def _reading(reading: Reading | None, row: Row | Summary) -> str:
    return f"{number(reading.value)} {_unit(row)} {reading.label}" if reading else "-"


def _ratio_name(row: Row | Summary) -> str:
    return "speed" if row.shows_speed else "cost"


def _goal(row: Row | Summary) -> str:
    if row.goal is None:
        return "-"
    if row.goal.measure is Measure.VALUE:
        return f"<= {row.goal.bound:g} {_unit(row)}"
    return f"{_ratio_name(row)} {'>=' if row.shows_speed else '<='} {row.goal.bound:g}x"
