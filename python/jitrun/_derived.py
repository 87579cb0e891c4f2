"""Functions that jitrun writes around a user's, and compiles with its source and its options."""

import re
from typing import Any

import numpy as np

from jitrun._core import Function
from jitrun._introspection import form_of

_SPELLINGS = {
    "bool": "bool",
    "float16": "__half",
    "float32": "float",
    "float64": "double",
    "complex64": "std::complex<float>",
    "complex128": "std::complex<double>",
}


def spell(dtype: np.dtype[Any]) -> str:
    """The C++ type of a number."""
    return _SPELLINGS.get(dtype.name, f"{dtype.name}_t")


def derive(function: Function, entry: str, definition: str, layout: str | None = None) -> Function:
    """`definition` defines `entry`: a jit function or, with a layout, a guvectorize one."""
    options = re.sub(r'[\w.]*specialize\s*=\s*(\[.*?\]|".*?")\s*,?', "", form_of(function).options)
    arguments = ", ".join(filter(None, [layout and f'"{layout}"', options.strip(", ")]))
    decorator = ("guvectorize" if layout else "jit") + (f"({arguments})" if arguments else "")
    headers = ["type_traits", *(["complex"] if "std::complex" in definition else [])]
    code = "".join(f"#include <{header}>\n" for header in headers)
    origin = function._origin.extended(f"{code}[[{decorator}]] {definition}", entry)
    derived: Function = origin.register()
    derived._quiet()  # Its warnings are about the same source.
    return derived
