"""Lists, pandas and xarray objects and their like: as arrays on the way in, and labels after."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitrun._core import Function
from jitrun._errors import ArgumentError


def is_array_like(value: object) -> bool:
    """Whether NumPy can make an array of it, and it has no memory to lend as it is."""
    if isinstance(value, list | tuple | range):
        return True
    lends = (
        isinstance(value, np.generic)
        or hasattr(type(value), "__dlpack__")
        or hasattr(value, "__cuda_array_interface__")
    )
    return hasattr(type(value), "__array__") and not lends


def as_array(caller: str, value: Any) -> Any:
    """Something with a shape. An array of any library stays as it is."""
    if hasattr(value, "shape") and not is_array_like(value) and not isinstance(value, np.generic):
        return value
    try:
        return np.asarray(value)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"{caller}: the {type(value).__name__} is no array: {error}") from None


def defers(value: object) -> bool:
    """Whether a ufunc would leave the call to it."""
    return is_array_like(value) and getattr(type(value), "__array_ufunc__", None) is not None


class _AsUfunc:
    """What `__array_ufunc__` needs to know of a vectorize function."""

    nout = 1
    signature = None

    def __init__(self, function: Function, nin: int, keywords: dict[str, Any]) -> None:
        # With a name such as "add", pandas would use its own operator.
        self.__name__ = f"jitrun.{function.entry}"
        self.nin = nin
        self._function, self._keywords = function, keywords

    def __repr__(self) -> str:
        return repr(self._function)

    def __call__(self, *args: object, **keywords: object) -> object:
        return self._function(*args, **self._keywords, **keywords)


def defer(function: Function, inputs: Sequence[Any], out: Any, keywords: dict[str, Any]) -> Any:
    """Lets the arguments align themselves, call the function on their arrays, and label it."""
    ufunc = _AsUfunc(function, len(inputs), keywords)
    outputs = {} if out is None else {"out": (out,)}
    deferring = [each for each in (*inputs, out) if defers(each)]
    for each in deferring:
        result = each.__array_ufunc__(ufunc, "__call__", *inputs, **outputs)
        if result is not NotImplemented:
            return result
    names = " and ".join(dict.fromkeys(type(each).__name__ for each in deferring))
    raise ArgumentError(f"{function.entry}: no ufunc of this kind takes {names}. Pass arrays.")


def labeller(caller: str, inputs: Sequence[Any]) -> Callable[[Any], Any]:
    """What gives a result the labels of the first input that has labels and the result's shape."""
    models: dict[tuple[int, ...], Any] = {}
    for each in inputs:
        if _is_a(each, "pandas", "Series", "DataFrame") or _is_a(each, "xarray", "DataArray"):
            first = models.setdefault(each.shape, each)
            pairs = zip(getattr(first, "axes", ()), getattr(each, "axes", ()), strict=False)
            if not all(ours.equals(theirs) for ours, theirs in pairs):
                raise ArgumentError(f"{caller}: the arguments' labels differ. Align them first.")

    def labelled(result: Any) -> Any:
        model = models.get(result.shape) if isinstance(result, np.ndarray) else None
        if model is None:
            return result
        if _is_a(model, "xarray", "DataArray"):
            return model.copy(deep=False, data=result)
        names = {"name": model.name} if model.ndim == 1 else {"columns": model.columns}
        return type(model)(result, index=model.index, copy=False, **names)

    return labelled


def _is_a(value: object, library: str, *types: str) -> bool:
    """Imports nothing: whoever has such a value has imported its library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, each) for each in types))
