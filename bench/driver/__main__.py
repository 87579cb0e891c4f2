"""Measures jitrun beside its peers. Every figure is a median of samples taken after a warm-up.

The exit status is 1 if a row could not run or gave a wrong result. A missed goal is no error.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.driver.areas import find_areas
from bench.driver.judge import Judge, Outcome
from bench.driver.machine import ROOT, Machine
from bench.driver.report import print_json, print_table

ROWS = [row for area in find_areas() for row in area.rows]


def _parse_arguments() -> argparse.Namespace:
    names = [row.name for row in ROWS]
    parser = argparse.ArgumentParser(
        prog="bench/run", description=__doc__, epilog=f"Rows: {', '.join(names)}."
    )
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="NAME", help="rows, or the starts of their names"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with every sample")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument(
        "--threads",
        type=int,
        default=len(os.sched_getaffinity(0)),
        help="for jitrun and its peers alike (default: %(default)s)",
    )
    arguments = parser.parse_args()
    for prefix in arguments.only:
        if not any(name.startswith(prefix) for name in names):
            parser.error(f"no row starts with {prefix!r}. The rows are: {', '.join(names)}")
    if arguments.threads < 1:
        parser.error("--threads must be at least 1")
    if not (arguments.build / "bin" / "jitrun").exists():
        parser.error(f"there is no bin/jitrun under {arguments.build}. Build the project first")
    return arguments


def main() -> int:
    arguments = _parse_arguments()
    verdicts = set()

    def outcomes(judge: Judge) -> Iterator[Outcome]:
        for row in ROWS:
            if row.name.startswith(tuple(arguments.only)):
                outcome = judge.measure(row)
                verdicts.add(outcome.verdict)
                yield outcome

    with tempfile.TemporaryDirectory(prefix="jitrun-bench-") as scratch:
        machine = Machine(arguments.build.resolve(), Path(scratch), arguments.threads)
        show = print_json if arguments.json else print_table
        show(machine.describe(), outcomes(Judge(machine)))
    return 1 if "FAILED" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
