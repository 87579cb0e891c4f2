"""The table in docs/options.md is the library's own. Run this file as a script to rewrite it."""

import re
from pathlib import Path

import jitrun

PAGE = Path(__file__).resolve().parents[2] / "docs" / "options.md"
TABLE = re.compile(r"(?m)^\| Option \| Values .*\n(\|.*\n)*")


def prose(text):
    return re.sub(r"[<*[]", r"\\\g<0>", text)


def current_page():
    lines = ["| Option | Values (default first) | Targets | Meaning |", "| --- | --- | --- | --- |"]
    for name, values, targets, meaning in jitrun.known_options():
        where = "all" if targets == "cpu, parallel, cuda" else re.sub(r"\w+", r"`\g<0>`", targets)
        lines.append(f"| `{name}` | {prose(values)} | {where} | {prose(meaning)} |")
    page, count = TABLE.subn(lambda _: "\n".join(lines) + "\n", PAGE.read_text())
    assert count == 1
    return page


def test_the_table_of_options_is_current():
    assert PAGE.read_text() == current_page(), f"to update the page, run: python {__file__}"


if __name__ == "__main__":
    PAGE.write_text(current_page())
