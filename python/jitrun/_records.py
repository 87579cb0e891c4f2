"""A kernel's struct in NumPy's terms: as nested named tuples, as a dtype, or beside a dtype."""

import collections
import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np

from jitrun._errors import ArgumentError

# Each is a number's path, such as "box.low[2]", its type and its offset.
Fields = tuple[tuple[str, str, int], ...]
Placed = tuple[np.dtype[Any], int]

_MOST_FIELDS = 4096  # The library lists no more.


def unpack(data: bytes, fields: Fields) -> object:
    return _freeze(_tree(fields, lambda dtype, at: np.frombuffer(data, dtype, 1, at).item()))


def unpack_with_arrays(
    data: bytes, fields: Fields, arrays: list[tuple[str, object, int]]
) -> object:
    """Each array comes with its path, and with the offset of the number that follows it."""
    numbers = [(path, np.frombuffer(data, dtype, 1, at).item(), at) for path, dtype, at in fields]
    members = sorted(arrays + numbers, key=lambda member: member[2])
    paths = tuple((path, "", k) for k, (path, _, _) in enumerate(members))
    return _freeze(_tree(paths, lambda _, k: members[k][1]))


def spread(function: str, path: str, value: object, paths: list[str]) -> list[object]:
    """The arrays and numbers of a tuple or dataclass, for those `paths` that lie below `path`.

    Members are matched by name where both sides have the same names, and otherwise in order.
    """
    steps = (re.match(re.escape(path) + r"(\.\w+|\[\d+\])", each) for each in paths)
    names = list(dict.fromkeys(step[1] for step in steps if step))
    if not names:
        return [value]
    if dataclasses.is_dataclass(value):
        members = {f".{each.name}": getattr(value, each.name) for each in dataclasses.fields(value)}
    elif isinstance(value, tuple | list):
        labels = getattr(value, "_fields", range(len(value)))
        members = {f".{label}": member for label, member in zip(labels, value, strict=True)}
    else:
        raise ArgumentError(f"{function}: argument '{path}' needs a tuple or a dataclass.")
    if len(members) != len(names):
        raise ArgumentError(
            f"{function}: argument '{path}' has {len(members)} members, but the parameter has "
            f"{len(names)}: {', '.join(path + name for name in names)}."
        )
    if set(members) != set(names):
        members = dict(zip(names, members.values(), strict=True))
    return [part for name in names for part in spread(function, path + name, members[name], paths)]


@functools.cache
def dtype_of(size: int, fields: Fields) -> np.dtype[Any]:
    if len(fields) >= _MOST_FIELDS:
        return np.dtype(f"V{size}")
    members = _tree(fields, lambda dtype, at: (np.dtype(dtype), at))
    return _struct_dtype({name: _place(node) for name, node in members.items()}, 0, size)


def mismatch(dtype: object, fields: Fields, struct: str) -> str:
    """Says how a structured dtype differs from the struct, or gives "" if it does not.

    Names need not agree, but one that both use must mean the same bytes. A field may lie where the
    struct has no number, as over a pointer, bit-fields or padding.
    """
    if not isinstance(dtype, np.dtype) or dtype.names is None:
        return ""
    members = [part for name, kind, at in fields for part in _numbers(np.dtype(kind), name, at)]
    offsets = {name: at for name, _, at in members}
    by_byte = collections.defaultdict(list)
    for member in members:
        for byte in range(member[2], member[2] + member[1].itemsize):
            by_byte[byte].append(member)

    for name, kind, at in _numbers(dtype, "", 0):
        met = [member for byte in range(at, at + kind.itemsize) for member in by_byte[byte]]
        if met and not any(_agree((kind, at), member[1:]) for member in met):
            theirs = met[0]
        elif offsets.get(name, at) != at:
            theirs = next(member for member in members if member[0] == name)
        else:
            continue
        return (
            f"a structured array whose '{name}' is {kind} at byte {at}, but in {struct}, "
            f"'{theirs[0]}' is {theirs[1]} at byte {theirs[2]}. Give the dtype the struct's types "
            "and order, with align=True."
        )
    return ""


def _agree(field: Placed, member: Placed) -> bool:
    kind = field[0]
    if kind.kind in "SU":  # Text may lie over characters of its width.
        return member[0].kind in "iu" and member[0].itemsize == np.dtype(f"{kind.kind}1").itemsize
    return member == field


def _numbers(dtype: np.dtype[Any], path: str, at: int) -> Iterator[tuple[str, np.dtype[Any], int]]:
    if dtype.subdtype is not None:
        element, shape = dtype.subdtype
        for k, index in enumerate(islice(np.ndindex(*shape), _MOST_FIELDS)):
            subscripts = "".join(f"[{i}]" for i in index)
            yield from _numbers(element, path + subscripts, at + k * element.itemsize)
    elif dtype.fields is not None:
        for name in dtype.names or ():
            member, offset = dtype.fields[name][:2]
            yield from _numbers(member, f"{path}.{name}" if path else name, at + offset)
    elif dtype.kind == "c":  # As good as a pair of reals.
        half = np.dtype(f"f{dtype.itemsize // 2}")
        yield from ((f"{path}.real", half, at), (f"{path}.imag", half, at + half.itemsize))
    elif dtype.kind != "V":  # Raw bytes may stand for anything.
        yield path, dtype, at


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
    return _struct(tuple(node), values)


@functools.cache
def _struct_type(names: tuple[str, ...]) -> Any:
    make: Callable[..., Any] = collections.namedtuple
    struct = make("Struct", names, rename=True)
    # No module has the type under its name, where pickle would look.
    struct.__reduce__ = lambda self: (_struct, (names, tuple(self)))
    return struct


def _struct(names: tuple[str, ...], values: Sequence[object]) -> object:
    return _struct_type(names)(*values)
