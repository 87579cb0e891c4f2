"""What a row of the table is: two measurements, and a goal that relates them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

from bench.driver.probes import Probe


@dataclass(frozen=True)
class Unit:
    name: str
    size: float  # In the probes' units: seconds, bytes, bytes a second or counts.
    is_rate: bool = False


NS = Unit("ns", 1e-9)
US = Unit("us", 1e-6)
MS = Unit("ms", 1e-3)
MIB = Unit("MiB", 1 << 20)
GB_PER_S = Unit("GB/s", 1e9, is_rate=True)
TIMES = Unit("times", 1)
PER_CALL = Unit("a call", 1)


class Measure(Enum):
    SPEED = auto()  # Our speed over the peer's, which must reach the bound.
    COST = auto()  # Our cost over the peer's, which must not pass it.
    VALUE = auto()  # Our own value, in the row's unit, which must not pass it.


@dataclass(frozen=True)
class Goal:
    measure: Measure
    bound: float

    def is_met(self, ours: float | None, ratio: float | None) -> bool:
        if self.measure is Measure.VALUE:
            assert ours is not None, "a summary has only a ratio"
            return ours <= self.bound
        assert ratio is not None, "a goal for a ratio needs a peer"
        return ratio >= self.bound if self.measure is Measure.SPEED else ratio <= self.bound


@dataclass(frozen=True)
class Side:
    """The median of one series. If `series` is a pattern, the largest of the medians it matches."""

    probe: Probe
    series: str
    label: str = ""


@dataclass(frozen=True)
class Row:
    name: str
    unit: Unit
    ours: Side
    peer: Side | None
    goal: Goal | None  # A row with none is there for comparison.
    method: str  # What is timed and how, in a sentence. The manual's tables show it.
    needs_gpu: bool = False

    @property
    def shows_speed(self) -> bool:
        return self.goal is None or self.goal.measure is Measure.SPEED

    def ratio(self, ours: float, peer: float) -> float:
        return peer / ours if self.shows_speed and not self.unit.is_rate else ours / peer


@dataclass(frozen=True)
class Summary:
    """One speed for several rows, from their ratios: `statistics.geometric_mean`, say, or `min`."""

    name: str
    rows: tuple[Row, ...]
    combine: Callable[[list[float]], float]
    goal: Goal | None
    method: str
    shows_speed: ClassVar[bool] = True
