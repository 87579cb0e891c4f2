"""Writes the results of `bench/run --json` into the manual: its tables, and its chart.

A table in docs/performance.md stands between `<!-- RUN: PATTERN... -->` and `<!-- end -->`. It gets
the rows of that run whose names match a pattern, or stays as it is if that run is not given. The
chart is drawn from the tables.
"""

import argparse
import json
import math
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from bench.driver.machine import ROOT
from bench.driver.report import number

Result = dict[str, Any]

_TABLE = re.compile(r"(<!-- (\w+): (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
_SPEED = re.compile(r"^\| `(\S+)` \|[^|]*\| ([^|]+): [^|]*\| speed ([\d.]+)x", re.MULTILINE)
_CHARTED = {
    "cpu": ["cached-run-time", "compile-parallel", "compile-cpu", "simd-*", "grid-*"],
    "gpu": ["loop-cuda", "sum-cuda", "bandwidth-*-cupy", "sample-*-cuda"],
}
_COLOURS = {"cpu": "#3b6ea5", "gpu": "#4a8f3c"}


def _select(run: list[Result], patterns: list[str]) -> list[Result]:
    found = []
    for pattern in patterns:
        matches = [row for row in run if fnmatchcase(row["name"], pattern)]
        if not matches:
            raise SystemExit(f"no measured row matches {pattern!r}")
        found += [row for row in matches if row not in found]
    return found


def _line(row: Result, method_above: str | None) -> str:
    ours, peer, unit = row["ours"], row["peer"], row["unit"]
    cells = [
        f"`{row['name']}`",
        f"{number(ours['value'])} {unit}" if ours else "",
        f"{peer['label']}: {number(peer['value'])} {unit}" if peer else "",
        "" if row["ratio"] is None else f"{row['measure']} {number(row['ratio'])}x",
        (row["goal"] or "") + (", **missed**" if row["result"] == "MISSED" else ""),
        "The same" if row["method"] == method_above else row["method"].replace("|", r"\|"),
    ]
    return f"| {' | '.join(cells)} |\n"


def _table(rows: list[Result]) -> str:
    above = [None, *(row["method"] for row in rows)]
    heading = "| Row | jitrun | Peer | Ratio | Goal | Method |\n" + "| --- " * 6 + "|\n"
    return heading + "".join(map(_line, rows, above))


def _chart(page: str) -> str:
    """Bars from a ratio of 1, on a logarithmic scale."""
    bars = [
        (run, name, peer, float(ratio))
        for run, patterns in _CHARTED.items()
        for name, peer, ratio in _SPEED.findall(page)
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    ]
    step, top, one, decade = 18, 46, 380, 130
    bottom = top + step * len(bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{bottom + 10}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{one}" y="16" text-anchor="middle" font-weight="bold">'
        "jitrun's speed over its peer's (blue: CPU, green: GPU)</text>",
    ]
    for power in range(3):
        x = one + decade * power
        parts.append(f'<path d="M{x} {top - 6}V{bottom}" stroke="#bbb"/>')
        parts.append(f'<text x="{x}" y="{top - 10}" text-anchor="middle">{10**power}x</text>')
    for place, (run, name, peer, ratio) in enumerate(bars):
        y, end = top + step * place, one + decade * math.log10(ratio)
        parts += [
            f'<text x="8" y="{y + 11}">{name}</text>',
            f'<text x="200" y="{y + 11}" fill="#666">{peer}</text>',
            f'<path d="M{one} {y + 7}H{end:.1f}" stroke="{_COLOURS[run]}" stroke-width="13"/>',
            f'<text x="{max(one, end) + 4:.1f}" y="{y + 11}">{number(ratio)}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def _read(paths: list[Path]) -> list[Result]:
    rows = {row["name"]: row for path in paths for row in json.loads(path.read_text())["rows"]}
    return [row for row in rows.values() if row["result"] not in ("skipped", "FAILED")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.publish", description=__doc__)
    for run in _CHARTED:
        parser.add_argument(f"--{run}", type=Path, nargs="+", default=[], metavar="JSON")
    runs = {run: _read(paths) for run, paths in vars(parser.parse_args()).items()}

    def fill(table: re.Match[str]) -> str:
        if not runs[table[2]]:
            return table[0]
        return table[1] + _table(_select(runs[table[2]], table[3].split())) + table[4]

    page = ROOT / "docs" / "performance.md"
    page.write_text(_TABLE.sub(fill, page.read_text()))
    page.with_name("speed.svg").write_text(_chart(page.read_text()))


if __name__ == "__main__":
    main()
