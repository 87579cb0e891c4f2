"""The functions, methods and properties that compiled code can use."""

from jitrun._translator.library import (  # noqa: F401 - each registers what it implements
    builtins,
    creation,
    cuda,
    forms,
    mathematics,
    random,
    reductions,
    shapes,
    sorting,
    written,
)
from jitrun._translator.library.registry import (
    FORMS,
    METHODS,
    PROPERTIES,
    apply,
    as_array,
    find,
    is_written_here,
)

__all__ = ["FORMS", "METHODS", "PROPERTIES", "apply", "as_array", "find", "is_written_here"]
