"""What one loop is given, and the ways in which its peer does the same work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch


@dataclass(frozen=True)
class Trial:
    inputs: list[Any]
    outputs: list[Any]  # The last arguments of jitrun's function, which the peers leave alone.
    peers: Sequence[Callable[[], Any]]  # The fastest counts.
    # What one call leaves in `outputs`. Unless given, it is what every peer returns.
    expected: list[Any] | None = None


def unwritten(*shape: int) -> Any:
    """An output in which an element that the loop misses shows."""
    return torch.full(shape, torch.nan)


def whole_numbers(limit: int, *shape: int) -> Any:
    """Floats from -limit to limit. Their sums are exact in any order, and ties occur."""
    return torch.randint(-limit, limit + 1, shape).float()
