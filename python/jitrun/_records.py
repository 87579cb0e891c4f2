"""Turns the bytes of a struct that a function returned into nested named tuples."""

import collections
import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np


def unpack(data: bytes, fields: list[tuple[str, str, int]]) -> object:
    """Each field is a number's path, such as "box.low[2]", its type and its offset."""
    tree: dict[str, Any] = {}
    for path, dtype, offset in fields:
        *parents, leaf = re.findall(r"\[\d+\]|[^.\[]+", path)
        node = tree
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = np.frombuffer(data, dtype, 1, offset).item()
    return _freeze(tree)


def _freeze(node: object) -> object:
    if not isinstance(node, dict):
        return node
    values = [_freeze(child) for child in node.values()]
    if all(name.startswith("[") for name in node):
        return tuple(values)
    return _struct_type(tuple(node))(*values)


@functools.cache
def _struct_type(names: tuple[str, ...]) -> Callable[..., object]:
    return collections.namedtuple("Struct", names, rename=True)
