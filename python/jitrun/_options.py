"""Turns keyword options into the library's: flags, numbers, strings and lists of those."""

import numbers
import os
from collections.abc import Mapping

from jitrun._core import known_options
from jitrun._errors import OptionError

Value = bool | int | float | str | list["Value"]


def flatten(options: Mapping[str, object], scope: str = "") -> list[tuple[str, Value]]:
    """`cuda={"opt": 2}` becomes `cuda.opt`, and `defines={"N": 4}` becomes `N=4`."""
    if isinstance(options.get("parallel"), Mapping) and options.get("target") is None:
        # In Numba, such a dict also turns the parallel target on.
        raise OptionError(
            'parallel={...} only holds options for that target. Add target="parallel", or to leave '
            'the target as it is, spell each as "parallel.NAME".'
        )
    flat: list[tuple[str, Value]] = []
    for key, value in options.items():
        name = f"{scope}{key}"
        option = name.rpartition(".")[2]
        if value is None and any(option == known.name for known in known_options()):
            continue
        if isinstance(value, Mapping) and name in ("cpu", "parallel", "cuda"):
            flat += flatten(value, f"{name}.")
        elif isinstance(value, Mapping) and option == "defines":
            flat.append((name, [_define(macro, text) for macro, text in value.items()]))
        else:
            flat.append((name, _plain(name, value)))
    return flat


def _define(macro: str, value: object) -> str:
    if value is None:
        return macro
    return f"{macro}={int(value) if isinstance(value, bool) else value}"


def _plain(name: str, value: object) -> Value:
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays.
        value = value.tolist()
    if isinstance(value, bool | float | str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value) if -(2**63) <= int(value) < 2**63 else str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list | tuple):
        return [_plain(name, item) for item in value]
    if isinstance(value, set | frozenset):
        return [_plain(name, item) for item in sorted(value, key=str)]
    if any(name.rpartition(".")[2] == known.name for known in known_options()):
        raise OptionError(f"Option {name} takes a flag, number, string or list, not {value!r}.")
    return repr(value)  # The library has more to say of an unknown name.
