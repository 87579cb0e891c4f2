"""Functions that mean something only to the translator. In plain Python they do the least."""

from typing import TypeVar

T = TypeVar("T")


def prange(*bounds: int) -> range:
    """A range whose iterations are independent, but for reductions."""
    return range(*bounds)


def literal_unroll(items: T) -> T:
    return items


def literally(value: T) -> T:
    return value
