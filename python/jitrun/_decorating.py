"""What all the decorators of Python functions do."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from typing import Any

from jitrun import _core, types
from jitrun._dispatcher import Decorated, DeviceFunction, Dispatcher, Kernel
from jitrun._errors import ArgumentError, OptionError
from jitrun._forms import GUVectorized, Reducer, Stencil, Vectorized
from jitrun._translator.source import Function, source_lines

_CLASSES: dict[str, type[Decorated]] = {
    "jit": Dispatcher,
    "kernel": Kernel,
    "device": DeviceFunction,
    "vectorize": Vectorized,
    "guvectorize": GUVectorized,
    "stencil": Stencil,
    "reduce": Reducer,
}
_valid_options: set[str] = set()


def _validate(options: dict[str, Any], form: str) -> None:
    """The library checks options when source is registered, so a stand-in is."""
    checked = {
        name: value
        for name, value in options.items()
        if name not in ("specialize", "standard_indexing")
    }
    if "entry" in options:
        raise OptionError("Option entry is for C++ source. A decorated function is the entry.")
    if checked and (key := f"{form} {checked}") not in _valid_options:
        stand_in = {
            "stencil": "[[stencil]] int f(auto a) { return 0; }",
            "kernel": "__global__ void f() {}",
        }
        _core.default_runtime().jit(stand_in.get(form, "void f() {}"), **checked)
        _valid_options.add(key)


def decorate(form: str, first: Any, options: dict[str, Any], **details: Any) -> Any:
    """`first` is the function itself, or its signatures, or None."""
    is_function = (
        callable(first) and not isinstance(first, types.Type) and not hasattr(first, "return_type")
    )
    if isinstance(first, os.PathLike | bytes):
        raise ArgumentError("C++ source is a str. For a file, use load_file(path).function().")
    signatures = () if first is None or is_function else types.as_signatures(first)
    declared = {
        name: types.as_type(each) for name, each in (options.pop("locals", None) or {}).items()
    }
    local_types = {name: each for name, each in declared.items() if isinstance(each, types.DType)}
    if form == "guvectorize":
        options.pop("writable_args", None)  # What a function writes is seen from its code.
    _validate(options, form)
    options = {name: value for name, value in options.items() if value is not None}
    if options.get("parallel") is True:
        options.setdefault("target", "parallel")

    def decorator(py_func: Callable[..., Any]) -> Decorated:
        py_func = getattr(py_func, "py_func", py_func)
        if not inspect.isfunction(py_func):
            raise ArgumentError(f"Only a Python function can be decorated, and not {py_func!r}.")
        count = len(inspect.signature(py_func, follow_wrapped=False).parameters)
        for signature in signatures:
            if len(signature.args) != count:
                raise OptionError(
                    f"The signature {signature} has {len(signature.args)} arguments, "
                    f"but {py_func.__name__} has {count}."
                )
        source_lines(py_func)
        return _CLASSES[form](Function(py_func, signatures, local_types, options, form, **details))

    return decorator(first) if is_function else decorator
