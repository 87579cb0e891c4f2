"""A C function pointer to a Function.

Compiled code fails by throwing, which a C caller would not survive. So the pointer leads to a small
function that packs its arguments into a frame, and hands that to a Guard. The guard catches what
the function that unpacks the frame throws.
"""

import ctypes
from typing import Any

import numpy as np

from jitrun._core import Function, Guard, default_runtime
from jitrun._derived import derive, spell
from jitrun._errors import ArgumentError
from jitrun._introspection import form_of, once_each
from jitrun._types import Parameter


class NoPointerError(ArgumentError, AttributeError):
    """Also an AttributeError, so that hasattr(f, "ctypes") has an answer."""


@once_each
def pointer_to(function: Function) -> Any:
    parameters = _parameters(function)
    arguments = ", ".join(
        f"*static_cast<std::remove_cvref_t<{each.type}>*>(jitrun_slots[{k}])"
        for k, each in enumerate(parameters, 1)
    )
    call = f"::{function.entry}({arguments})"
    result = _result_type(function, call)
    store = "" if result is None else f"*static_cast<{spell(result)}*>(jitrun_slots[0]) = "
    unpack = derive(
        function,
        "jitrun_callback",
        f"""void jitrun_callback(void* jitrun_frame) {{
              void** jitrun_slots = static_cast<void**>(jitrun_frame);
              {store}static_cast<{"void" if result is None else spell(result)}>({call});
            }}""",
    )
    guard = Guard(unpack, function.entry)
    pack = default_runtime().jit(_packing_source(parameters, result), target="cpu", entry="bind")
    prototype = ctypes.CFUNCTYPE(
        None if result is None else np.ctypeslib.as_ctypes_type(result), *map(_ctype, parameters)
    )
    pointer: Any = prototype(pack(*guard.addresses()))
    pointer._owners = function, guard, pack
    return pointer


def address_of(function: Function) -> int | None:
    return ctypes.cast(pointer_to(function), ctypes.c_void_p).value


def _refusal(function: Function, problem: str) -> NoPointerError:
    return NoPointerError(f"{function.entry} has no C function pointer: {problem}.")


def _is_c_number(dtype: np.dtype[Any] | None) -> bool:
    return dtype is not None and dtype.kind in "biuf" and dtype != np.float16


def _parameters(function: Function) -> list[Parameter]:
    if function.is_global or form_of(function).name not in ("jit", "vectorize"):
        raise _refusal(function, "only a jit function or a vectorize function has one")
    if function.target == "cuda":
        raise _refusal(function, 'it needs the target "cpu" or "parallel"')
    parameters, *others = function.signatures()
    if others:
        raise _refusal(function, "it has overloads")
    for each in parameters:
        if each.kind == "any" and each.dtype is None:
            remedy = f'Give it a type, or name the instantiation: entry="{function.entry}<double>"'
            raise _refusal(function, f"each call decides the type of '{each.name}'. {remedy}")
        if each.kind == "array" or not (each.kind == "pointer" or _is_c_number(each.dtype)):
            problem = f"'{each.name}' is {each.type}, and C callers pass real numbers and pointers"
            raise _refusal(function, problem)
    return parameters


def _result_type(function: Function, call: str) -> np.dtype[Any] | None:
    # The compiler tells the types of parameters without compiling any code.
    probe = derive(
        function,
        "jitrun_result",
        f"""void jitrun_result(void* jitrun_frame, std::remove_cvref_t<decltype(
              {call.replace("jitrun_slots", "static_cast<void**>(jitrun_frame)")})>*) {{}}""",
    )
    result = probe.signatures()[0][1].dtype
    if result is not None and not _is_c_number(result):
        raise _refusal(function, "it returns neither a real number nor void")
    return result


def _ctype(parameter: Parameter) -> Any:
    if parameter.dtype is None or not _is_c_number(parameter.dtype):
        return ctypes.c_void_p
    number = np.ctypeslib.as_ctypes_type(parameter.dtype)
    return ctypes.POINTER(number) if parameter.kind == "pointer" else number


def _packing_source(parameters: list[Parameter], result: np.dtype[Any] | None) -> str:
    types = [
        "void*" if each.kind == "pointer" or each.dtype is None else spell(each.dtype)
        for each in parameters
    ]
    returned = "int" if result is None else spell(result)  # A caller of void ignores it.
    on_failure = "NAN" if result is not None and result.kind == "f" else "0"
    return f"""
        void (*guarded)(void* guard, void* frame);
        void* guard;
        {returned} callback({", ".join(f"{type} a{k}" for k, type in enumerate(types))}) {{
          {returned} result = {on_failure};
          void* frame[] = {{&result, {", ".join(f"&a{k}" for k in range(len(types)))}}};
          guarded(guard, frame);
          return result;
        }}
        uint64_t bind(uint64_t function, uint64_t argument) {{
          guarded = reinterpret_cast<decltype(guarded)>(function);
          guard = reinterpret_cast<void*>(argument);
          return reinterpret_cast<uint64_t>(callback);
        }}"""
