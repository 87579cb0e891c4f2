"""Compiles Python or C++ at run time, and runs it on one core, on all cores or on an NVIDIA GPU.

@jitrun.jit(target="parallel")
def total(a):
    result = 0.0
    for i in range(a.size):
        result += a[i]
    return result

total(numpy.ones(1000))
"""

import importlib
import os
from types import SimpleNamespace
from typing import Any

from jitrun._core import (
    Array,
    Event,
    Function,
    Launch,
    Module,
    Result,
    Runtime,
    Stop,
    Stream,
    available,
    default_runtime,
    known_options,
    release_device_memory,
    to_device,
)
from jitrun._core import version as _version
from jitrun._decorators import cfunc, guvectorize, jit, njit, stencil, vectorize
from jitrun._errors import (
    ArgumentError,
    Cancelled,
    CompileError,
    CompileWarning,
    Error,
    KernelError,
    OptionError,
    TargetError,
)
from jitrun._markers import get_num_threads, literal_unroll, literally, prange
from jitrun._types import CacheEntry, CacheInfo, OptionInfo, Parameter, Report, Variable

__version__ = _version()

__all__ = [
    "ArgumentError",
    "Array",
    "CacheEntry",
    "CacheInfo",
    "Cancelled",
    "CompileError",
    "CompileWarning",
    "Error",
    "Event",
    "Function",
    "KernelError",
    "Launch",
    "Module",
    "OptionError",
    "OptionInfo",
    "Parameter",
    "Report",
    "Result",
    "Runtime",
    "Stop",
    "Stream",
    "TargetError",
    "Variable",
    "available",
    "cfunc",
    "default_runtime",
    "get_num_threads",
    "guvectorize",
    "jit",
    "known_options",
    "literal_unroll",
    "literally",
    "load",
    "load_file",
    "njit",
    "prange",
    "reduce",
    "release_device_memory",
    "stencil",
    "to_device",
    "vectorize",
]


def __getattr__(name: str) -> Any:
    """`cuda`, `types`, and each type, as `float64`. These need NumPy, so they load late."""
    if name in ("cuda", "types"):
        return importlib.import_module(f"jitrun.{name}")
    if not name.startswith("_") and name in (types := __getattr__("types")).__all__:
        return getattr(types, name)
    if name == "config":
        return SimpleNamespace(NUMBA_NUM_THREADS=get_num_threads())
    raise AttributeError(f"module 'jitrun' has no attribute '{name}'")


def reduce(source: str, /, **options: object) -> Function:
    """A function that combines two values, applied to all the elements of an array or an axis."""
    return default_runtime().reduce(source, **options)


def load(source: str, /, **options: object) -> Module:
    """Source with several entries, or with __constant__ and __device__ variables."""
    return default_runtime().load(source, **options)


def load_file(path: str | os.PathLike[str], /, **options: object) -> Module:
    """As load(), for a .cpp or .cu file."""
    return default_runtime().load_file(path, **options)
