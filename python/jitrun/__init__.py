"""Compiles C++ at run time, and runs it on one core, on all cores or on an NVIDIA GPU.

total = jitrun.jit('''
    double total(ndarray<const double> a) {
      double sum = 0;
      for (auto i : prange(a.size())) sum += a[i];
      return sum;
    }''', target="parallel")
total(numpy.ones(1000))
"""

import os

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
    to_device,
)
from jitrun._core import version as _version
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
    "default_runtime",
    "guvectorize",
    "jit",
    "known_options",
    "load",
    "load_file",
    "reduce",
    "stencil",
    "to_device",
    "vectorize",
]


def jit(source: str, /, **options: object) -> Function:
    """The one entry of `source`. The options are checked now; it is compiled on first use."""
    return default_runtime().jit(source, **options)


def vectorize(source: str, /, **options: object) -> Function:
    """A function of scalars, applied to each element of broadcast arrays."""
    return default_runtime().vectorize(source, **options)


def guvectorize(source: str, layout: str, /, **options: object) -> Function:
    """A function of arrays with a layout such as "(m,n),(n)->(m)", applied over leading axes."""
    return default_runtime().guvectorize(source, layout, **options)


def reduce(source: str, /, **options: object) -> Function:
    """A function that combines two values, applied to all the elements of an array or an axis."""
    return default_runtime().reduce(source, **options)


def stencil(source: str, /, **options: object) -> Function:
    """A function of a window, applied around each element."""
    return default_runtime().stencil(source, **options)


def load(source: str, /, **options: object) -> Module:
    """Source with several entries, or with __constant__ and __device__ variables."""
    return default_runtime().load(source, **options)


def load_file(path: str | os.PathLike[str], /, **options: object) -> Module:
    """As load(), for a .cpp or .cu file."""
    return default_runtime().load_file(path, **options)
