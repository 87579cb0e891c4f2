"""CUDA kernels in Python, with the names of `numba.cuda`."""

from typing import Any

from jitrun import types as types
from jitrun._decorators import decorate
from jitrun.cuda._arrays import DeviceNDArray as DeviceNDArray
from jitrun.cuda._arrays import (
    Event,
    Stream,
)
from jitrun.cuda._arrays import as_cuda_array as as_cuda_array
from jitrun.cuda._arrays import device_array as device_array
from jitrun.cuda._arrays import device_array_like as device_array_like
from jitrun.cuda._arrays import is_available as is_available
from jitrun.cuda._arrays import pinned_array as pinned_array
from jitrun.cuda._arrays import synchronize as synchronize
from jitrun.cuda._arrays import to_device as to_device
from jitrun.cuda._intrinsics import *  # noqa: F403
from jitrun.types import *  # noqa: F403

stream, event, event_elapsed_time = Stream, Event, Event.elapsed_time


def default_stream() -> Stream:
    return Stream(is_default=True)


def _for_cuda(options: dict[str, Any]) -> dict[str, Any]:
    """Numba's CUDA target takes flags for these two."""
    if isinstance(options.get("inline"), bool):
        options["inline"] = "always" if options["inline"] else None
    if isinstance(options.get("opt"), bool):
        options["opt"] = 3 * options["opt"]
    return {"target": "cuda", **options}


def jit(first: Any = None, /, device: bool | int = False, **options: Any) -> Any:
    """Decorates a kernel, or with `device=True` a function for kernels. A number picks a GPU."""
    if device is True:
        return decorate("device", first, _for_cuda(options))
    chosen = {} if device is False else {"device": device}
    return decorate("kernel", first, _for_cuda(options) | chosen)


def reduce(function: Any = None, /, **options: Any) -> Any:
    """Decorates a function that combines two numbers, to apply it to all of an array's elements."""
    return decorate("reduce", function, _for_cuda(options))


Reduce = reduce
