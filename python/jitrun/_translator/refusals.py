"""What is said of the constructs that cannot be compiled, with the alternative to each."""

import ast
import types
from typing import Any

LIST = "a list that grows cannot be compiled. Fill an array from np.empty(n), and slice it"
STRING = "a string can only be printed, raised or compared. Pass its bytes as an array of uint8"
DICT = (
    "a dict or set cannot be compiled. Use an array that the keys index, or sorted keys and "
    "np.searchsorted"
)
_FOR_A_CLASS = "Use a named tuple, or a structured array"
_OF_SYNTAX: dict[type[ast.AST], str] = {
    ast.ClassDef: f"a class cannot be compiled. {_FOR_A_CLASS}",
    ast.Global: "a global is a constant. Return the value, or keep it in an array argument",
    ast.Nonlocal: "'nonlocal' cannot be compiled. Return the value, or keep it in an array",
    ast.Try: "'try' cannot be compiled. Test the condition first, or catch the error in Python",
    ast.With: "'with' cannot be compiled",
    ast.Match: "'match' cannot be compiled. Write if and elif",
    **dict.fromkeys([ast.Dict, ast.DictComp, ast.Set, ast.SetComp], DICT),
    **dict.fromkeys([ast.Yield, ast.YieldFrom], "a generator cannot be compiled. Return an array"),
    **dict.fromkeys(
        [ast.ListComp, ast.GeneratorExp],
        "a list comprehension can only be an argument of a function such as np.array or sum",
    ),
}


def of_syntax(node: ast.AST) -> str:
    return _OF_SYNTAX.get(type(node), f"'{ast.unparse(node).splitlines()[0]}' cannot be compiled")


def of_callee(thing: Any, name: str, module: str, is_library: bool) -> str:
    if "linalg" in module:
        is_norm = name.endswith("norm")
        advice = "Write np.sqrt(np.sum(x * x))" if is_norm else "Call it from Python"
        return f"'{name}' cannot be compiled, nor can the rest of linalg. {advice}"
    if thing in (list, sorted) or "typedlist" in module:
        return LIST
    if thing in (dict, set, frozenset) or "typeddict" in module:
        return DICT
    if thing in (str, repr, format):
        return STRING
    if isinstance(thing, type) and not is_library:
        return f"the class '{name}' cannot be compiled. {_FOR_A_CLASS}"
    if isinstance(thing, types.MethodType) and not is_library:
        return f"'{name}' is a method of a class, which cannot be compiled. Make it a function"
    return f"'{name}' is not among the functions that can be compiled"
