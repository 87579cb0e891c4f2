"""Each of these registers C++ if it is given that, and otherwise decorates a Python function.

The translator and NumPy are imported only for the second.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, overload

from jitrun._core import Function, default_runtime

if TYPE_CHECKING:
    from jitrun._dispatcher import Dispatcher
    from jitrun._forms import GUVectorized, Stencil, Vectorized
    from jitrun.types import Signature

    PyFunc = Callable[..., Any]
    Signatures = Signature | tuple[Any, ...] | list[Any] | None


def _is_cxx(first: object) -> bool:
    if not isinstance(first, str) or any(mark in first for mark in "{;#"):
        return isinstance(first, str)
    from jitrun.types import is_signature

    return not is_signature(first)


def decorate(form: str, first: Any, options: dict[str, Any], **details: Any) -> Any:
    from jitrun import _decorating

    return _decorating.decorate(form, first, options, **details)


@overload
def jit(first: str, /, **options: Any) -> Function: ...
@overload
def jit(first: Signatures = None, /, **options: Any) -> Callable[[PyFunc], Dispatcher]: ...
@overload
def jit(first: PyFunc, /, **options: Any) -> Dispatcher: ...
def jit(first: Any = None, /, **options: Any) -> Any:
    """Takes C++ source, a Python function, or signatures for one.

    The options are checked now. The code is compiled on first use, for each list of types.
    """
    if _is_cxx(first):
        return default_runtime().jit(first, **options)
    return decorate("jit", first, options)


njit = cfunc = jit


@overload
def vectorize(first: str, /, **options: Any) -> Function: ...
@overload
def vectorize(first: Signatures = None, /, **options: Any) -> Callable[[PyFunc], Vectorized]: ...
@overload
def vectorize(first: PyFunc, /, **options: Any) -> Vectorized: ...
def vectorize(first: Any = None, /, **options: Any) -> Any:
    """A function of scalars, applied to each element of broadcast arrays."""
    if _is_cxx(first):
        return default_runtime().vectorize(first, **options)
    return decorate("vectorize", first or None, options, identity=options.pop("identity", None))


@overload
def guvectorize(first: str, layout: str, /, **options: Any) -> Function: ...
@overload
def guvectorize(
    first: Any, layout: str | None = None, /, **options: Any
) -> Callable[[PyFunc], GUVectorized]: ...
def guvectorize(first: Any = None, layout: str | None = None, /, **options: Any) -> Any:
    """A function of arrays with a layout such as "(m,n),(n)->(m)", applied over leading axes."""
    first, layout = (
        options.pop("ftylist", first),
        options.pop("signature", layout),
    )  # Numba's names.
    if layout is None:
        first, layout = None, first
    if _is_cxx(first):
        return default_runtime().guvectorize(first, layout, **options)
    return decorate("guvectorize", first or None, options, layout=layout)


@overload
def stencil(first: str, /, **options: Any) -> Function: ...
@overload
def stencil(first: Signatures = None, /, **options: Any) -> Callable[[PyFunc], Stencil]: ...
@overload
def stencil(first: PyFunc, /, **options: Any) -> Stencil: ...
def stencil(first: Any = None, /, **options: Any) -> Any:
    """A function of a window, applied around each element."""
    if first == "constant":  # Numba's one mode.
        first = None
    if _is_cxx(first):
        return default_runtime().stencil(first, **options)
    return decorate("stencil", first, options)
