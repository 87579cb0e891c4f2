"""The plain values that the library returns."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from pathlib import Path

    import numpy as np

Target = Literal["cpu", "parallel", "cuda", "auto"]
Cache = Literal["miss", "disk", "memory", "off", "bundle"]
# What an argument is: its dtype's name, its dimensions (-1 for a scalar), whether it is read-only,
# a mask of its axes of extent 1, whether it is a negative integer, whether it is on a GPU, and
# whether it is contiguous.
Kind = tuple[str, int, bool, int, bool, bool, bool]


class _ReportFields(NamedTuple):
    target: Target
    device: str
    cache: Cache
    bytes_moved: int  # To and from the GPU.
    transfer_ms: float


class Report(_ReportFields):
    """Where a call really ran."""

    reason = ""  # Why target="auto" chose that. It is not one of the tuple's five items.


class Parameter(NamedTuple):
    """`dtype` and `ndim` are None where each call decides."""

    name: str
    type: str  # As C++ spells it.
    kind: Literal["value", "array", "pointer", "any"]
    dtype: "np.dtype[Any] | None"
    ndim: int | None
    read_only: bool
    has_default: bool


class Variable(NamedTuple):
    """A __constant__ or __device__ variable, of `size` elements."""

    name: str
    dtype: "np.dtype[Any]"
    size: int


class OptionInfo(NamedTuple):
    """One row of the option table, as text for people."""

    name: str
    values: str
    targets: str
    help: str


class CacheInfo(NamedTuple):
    """What the disk cache holds, and how this runtime's look-ups have fared."""

    folder: "Path | None"
    entries: int
    bytes: int
    max_bytes: int
    memory_hits: int
    disk_hits: int
    misses: int


class CacheEntry(NamedTuple):
    """One compiled kernel on disk."""

    id: str
    description: str
    bytes: int
    last_used: float  # As time.time() counts.
