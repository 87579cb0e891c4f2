"""What DLPack leaves unsaid about an array's library: above all, which stream it is using."""

import operator
import sys
from collections.abc import Callable
from typing import Any, NamedTuple


class Library(NamedTuple):
    to_capsule: Callable[[Any], object]
    # With these, to_capsule orders no streams. Without, it readies the default stream.
    current_stream: Callable[[int], object] | None = None
    from_dlpack: Callable[[object], object] | None = None
    # Its arrays have CuPy's attributes, which are quicker to read than a capsule is to make.
    is_cupy: bool = False
    # It is one of NumPy's scalars, which lend their value as an array of no dimensions.
    is_scalar: bool = False


def library_of(array_type: type) -> Library:
    """Imports nothing: whoever has such an array has imported its library."""
    bases = {f"{base.__module__}.{base.__name__}" for base in array_type.__mro__}
    if bases & {"numpy.ma.MaskedArray", "numpy.ma.core.MaskedArray"}:
        raise BufferError("a kernel would not see its mask. Pass its data, or filled().")
    if "torch.Tensor" in bases:
        return _torch(sys.modules["torch"])
    if "cupy.ndarray" in bases:
        cupy = sys.modules["cupy"]
        to_capsule = operator.methodcaller("__dlpack__", stream=-1)
        return Library(to_capsule, cupy.cuda.get_current_stream, cupy.from_dlpack, is_cupy=True)
    if bases & {"numpy.datetime64", "numpy.timedelta64"}:  # Their buffers pose as eight uint8s.
        raise BufferError('kernels have no dates or times. Pass astype("int64").')
    return Library(_standard_capsule, is_scalar="numpy.generic" in bases)


def _standard_capsule(array: Any) -> object:
    try:
        return array.__dlpack__(max_version=(1, 0), copy=False)
    except TypeError:  # Before DLPack 1.0.
        return array.__dlpack__()


def _torch(torch: Any) -> Library:
    # Tensor.__dlpack__ and torch.cuda.current_stream each cost about as much as a launch.
    to_dlpack = torch.utils.dlpack.to_dlpack
    current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", torch.cuda.current_stream)

    def to_capsule(tensor: Any) -> object:
        if tensor.requires_grad:
            raise BufferError("it requires a gradient. Pass tensor.detach().")
        if tensor.is_conj() or tensor.is_neg():
            raise BufferError("it is a lazy view. Pass tensor.resolve_conj().resolve_neg().")
        return to_dlpack(tensor)

    return Library(to_capsule, current_stream, torch.from_dlpack)
