"""Each of these registers C++ if it is given that, and otherwise decorates a Python function.

The translator and NumPy are imported only for the second.
"""

from typing import Any

from jitrun._core import default_runtime


def _is_cxx(first: object) -> bool:
    if not isinstance(first, str) or any(mark in first for mark in "{;#"):
        return isinstance(first, str)
    from jitrun.types import is_signature

    return not is_signature(first)


def decorate(form: str, first: Any, options: dict[str, Any], **details: Any) -> Any:
    from jitrun import _decorating

    return _decorating.decorate(form, first, options, **details)


def jit(first: Any = None, /, **options: Any) -> Any:
    """Takes C++ source, a Python function, or signatures for one.

    The options are checked now. The code is compiled on first use, for each list of types.
    """
    if _is_cxx(first):
        return default_runtime().jit(first, **options)
    return decorate("jit", first, options)


njit = cfunc = jit


def vectorize(first: Any = None, /, **options: Any) -> Any:
    """A function of scalars, applied to each element of broadcast arrays."""
    if _is_cxx(first):
        return default_runtime().vectorize(first, **options)
    return decorate("vectorize", first or None, options, identity=options.pop("identity", None))


def guvectorize(first: Any, layout: str | None = None, /, **options: Any) -> Any:
    """A function of arrays with a layout such as "(m,n),(n)->(m)", applied over leading axes."""
    if layout is None:
        first, layout = None, first
    if _is_cxx(first):
        return default_runtime().guvectorize(first, layout, **options)
    return decorate("guvectorize", first or None, options, layout=layout)


def stencil(first: Any = None, /, **options: Any) -> Any:
    """A function of a window, applied around each element."""
    if first == "constant":  # Numba's one mode.
        first = None
    if _is_cxx(first):
        return default_runtime().stencil(first, **options)
    return decorate("stencil", first, options)
