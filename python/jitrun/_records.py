"""Describes a struct that a function returned: as nested named tuples, or as a NumPy dtype."""

import collections
import functools
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

# Each is a number's path, such as "box.low[2]", its type and its offset.
Fields = tuple[tuple[str, str, int], ...]
Placed = tuple[np.dtype[Any], int]

_MOST_FIELDS = 4096  # The library lists no more.


def unpack(data: bytes, fields: Fields) -> object:
    return _freeze(_tree(fields, lambda dtype, at: np.frombuffer(data, dtype, 1, at).item()))


@functools.cache
def dtype_of(size: int, fields: Fields) -> np.dtype[Any]:
    if len(fields) >= _MOST_FIELDS:
        return np.dtype(f"V{size}")
    members = _tree(fields, lambda dtype, at: (np.dtype(dtype), at))
    return _struct_dtype({name: _place(node) for name, node in members.items()}, 0, size)


def _tree(fields: Fields, number: Callable[[str, int], object]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for path, dtype, offset in fields:
        *parents, leaf = re.findall(r"\[\d+\]|[^.\[]+", path)
        node = tree
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = number(dtype, offset)
    return tree


def _place(node: Placed | dict[str, Any]) -> Placed:
    if not isinstance(node, dict):
        return node
    members = {name: _place(child) for name, child in node.items()}
    first, start = next(iter(members.values()))
    packed = {f"[{k}]": (first, start + k * first.itemsize) for k in range(len(members))}
    if members == packed:
        return np.dtype((first.base, (len(members), *first.shape))), start
    start = min(at for _, at in members.values())
    end = max(at + dtype.itemsize for dtype, at in members.values())
    return _struct_dtype(members, start, end - start), start


def _struct_dtype(members: dict[str, Placed], start: int, size: int) -> np.dtype[Any]:
    # NumPy can neither save nor lend fields that overlap or descend, as a union's and a tuple's do.
    if any(at + dtype.itemsize > then for (dtype, at), (_, then) in pairwise(members.values())):
        return np.dtype(f"V{size}")
    return np.dtype(
        {
            "names": [re.sub(r"\[(\d+)\]", r"f\1", name) for name in members],
            "formats": [dtype for dtype, _ in members.values()],
            "offsets": [at - start for _, at in members.values()],
            "itemsize": size,
        }
    )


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
