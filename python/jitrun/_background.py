"""`compile_async`. Its threads are Python's, since a decorated function is translated there too."""

import functools
import os
import types
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from jitrun._core import Stop
from jitrun._errors import ArgumentError, Cancelled
from jitrun._types import Cache


@functools.cache
def _workers() -> ThreadPoolExecutor:
    # The rest of the cores are left to the program.
    count = min(max(len(os.sched_getaffinity(0)) // 2, 2), 8)
    return ThreadPoolExecutor(count, "jitrun-compile")


_unfinished: set[Future[Cache]] = set()


def _restart_in_child() -> None:
    _workers.cache_clear()
    for future in [each for each in _unfinished if not each.done()]:
        future.set_exception(Cancelled("A fork came before the compile had ended."))


os.register_at_fork(after_in_child=_restart_in_child)


def _without_data(argument: object) -> object:
    """An array's address and layout, which keep nothing alive. Compiling reads no element."""
    if type(argument) is not np.ndarray or argument.ndim == 0 or argument.dtype.hasobject:
        return argument
    layout = {name: argument.__array_interface__[name] for name in ("data", "shape", "strides")}
    described = {**layout, "typestr": f"|V{argument.itemsize}", "version": 3}
    return np.asarray(types.SimpleNamespace(__array_interface__=described)).view(argument.dtype)


def compile_async(
    function: Any, /, *args: object, stop: Stop | None = None, **keywords: object
) -> Future[Cache]:
    if not isinstance(stop, Stop | None):
        raise ArgumentError(f"{function.__name__}: stop is {stop!r}. Pass a jitrun.Stop.")
    args = tuple(map(_without_data, args))
    keywords = {name: _without_data(value) for name, value in keywords.items()}

    def work() -> Cache:
        if stop is not None and stop.requested:
            raise Cancelled(
                f"{function.__name__}: a stop request came before the compile had started."
            )
        cache: Cache = function.compile(*args, **keywords)
        return cache

    future = _workers().submit(work)
    _unfinished.add(future)
    future.add_done_callback(_unfinished.discard)
    return future
