"""The names that a kernel uses. Only the translator gives them a meaning."""

from types import SimpleNamespace
from typing import Any

from jitrun._errors import Error


class Intrinsic:
    def __init__(self, name: str) -> None:
        self.__name__ = f"cuda.{name}"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        raise Error(f"{self.__name__} has a meaning only in compiled code.")

    def __repr__(self) -> str:
        return self.__name__


def _named(names: str) -> list[Any]:
    return [Intrinsic(name) for name in names.split()]


def _group(group: str, names: str) -> Any:
    return SimpleNamespace(
        __name__=f"cuda.{group}", **{name: Intrinsic(f"{group}.{name}") for name in names.split()}
    )


threadIdx, blockIdx, blockDim, gridDim = _named("threadIdx blockIdx blockDim gridDim")  # noqa: N816
grid, gridsize, laneid, warpsize = _named("grid gridsize laneid warpsize")
shared, local, const = (
    _group("shared", "array"),
    _group("local", "array"),
    _group("const", "array_like"),
)
atomic = _group(
    "atomic", "add sub and_ or_ xor inc dec exch min max nanmin nanmax cas compare_and_swap"
)
syncthreads, syncthreads_count = _named("syncthreads syncthreads_count")
syncthreads_and, syncthreads_or = _named("syncthreads_and syncthreads_or")
threadfence, threadfence_block = _named("threadfence threadfence_block")
threadfence_system, nanosleep = _named("threadfence_system nanosleep")
syncwarp, activemask, lanemask_lt = _named("syncwarp activemask lanemask_lt")
all_sync, any_sync, eq_sync, ballot_sync = _named("all_sync any_sync eq_sync ballot_sync")
shfl_sync, shfl_up_sync = _named("shfl_sync shfl_up_sync")
shfl_down_sync, shfl_xor_sync = _named("shfl_down_sync shfl_xor_sync")
match_any_sync, match_all_sync = _named("match_any_sync match_all_sync")
popc, brev, clz, ffs, fma, selp, cbrt = _named("popc brev clz ffs fma selp cbrt")

__all__ = [
    name for name, each in globals().items() if isinstance(each, Intrinsic | SimpleNamespace)
]
