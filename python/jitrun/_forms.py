"""Python functions under @vectorize, @guvectorize, @stencil and @cuda.reduce."""

from __future__ import annotations

import dataclasses
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jitrun import _arguments, _core, types
from jitrun._dispatcher import Compiled, Decorated, Dispatcher, Result
from jitrun._errors import ArgumentError, OptionError
from jitrun._translator import joins, promotion
from jitrun._translator.scalars import Scalar, dtype_of
from jitrun._translator.source import Function, keep_lines
from jitrun._translator.values import Value
from jitrun.cuda import _arrays as device_arrays

_PYTHON_NUMBERS = (bool, int, float, complex)


def _element_type(operand: Any) -> types.DType:
    if type(operand) in _PYTHON_NUMBERS:
        return dtype_of(operand)
    dtype = getattr(operand, "dtype", None)
    if dtype is None:
        dtype = np.asarray(operand).dtype
    try:
        is_numpys = isinstance(dtype, np.dtype)
        return (
            types.from_dtype(dtype) if is_numpys else types.NUMBERS[str(dtype).rpartition(".")[2]]
        )
    except (KeyError, TypeError):
        raise ArgumentError(f"An operand has elements of {dtype}, which are no numbers.") from None


def _element_of(declared: types.Type) -> types.DType:
    return declared.dtype if isinstance(declared, types.Array) else types.as_dtype(declared)


class _ArrayFunction(Decorated):
    """Picks the types as a ufunc picks its loop, and leaves the rest to the C++ array function."""

    nin: int

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._names = list(inspect.signature(function.py_func).parameters)
        self.nin = len(self._names)

    def _declared_for(self, operands: Sequence[Any]) -> types.Signature:
        """The first signature that they cast to safely. A Python number fits any of its kind."""
        if len(operands) < self.nin:
            raise ArgumentError(
                f"{self.__name__} takes {self.nin} inputs, but is given {len(operands)}."
            )
        given = [_element_type(each) for each in operands[: self.nin]]
        has_array = any(type(each) not in _PYTHON_NUMBERS for each in operands[: self.nin])

        def fits(operand: Any, dtype: types.DType, declared: types.Type, is_weak: bool) -> bool:
            wanted = _element_of(declared)
            if is_weak and type(operand) in _PYTHON_NUMBERS:
                return "biufc".find(dtype.kind) <= "biufc".find(wanted.kind)
            return promotion.is_safe(dtype, wanted)

        for is_weak in (has_array, True):
            fitting = [
                each
                for each in self._function.signatures
                if all(map(fits, operands, given, each.args, [is_weak] * self.nin))
            ]
            if fitting:
                return next(
                    (
                        each
                        for each in fitting
                        if list(map(_element_of, each.args[: self.nin])) == given
                    ),
                    fitting[0],
                )
        if self._function.signatures:
            declared = " or ".join(map(repr, self._function.signatures))
            raise ArgumentError(
                f"{self.__name__} is declared as {declared}, "
                f"and {tuple(given)} casts safely to none."
            )
        return types.Signature(tuple(given))

    def _compiled_for(
        self, signature: types.Signature, register: Callable[..., _core.Function]
    ) -> Compiled:
        def kind(position: int, declared: types.Type) -> Value:
            if isinstance(declared, types.Array):
                return _arguments.array_type(declared.dtype, declared.ndim, {str(position)})
            return joins.number_type(types.as_dtype(declared))

        if signature not in self._by_types:
            kinds = {
                name: kind(k, each)
                for k, (name, each) in enumerate(zip(self._names, signature.args, strict=True))
            }
            function = dataclasses.replace(self._function, signatures=(signature,))
            self._by_types[signature] = self._compiled(function, kinds, register)
        return self._by_types[signature]

    def _apply(
        self, compiled: Compiled, method: str, args: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        target = compiled.function.target
        if "stream" in keywords:
            keywords["stream"] = device_arrays.stream_for(keywords["stream"], target)
        with device_arrays.lent([*args, keywords.get("out")], target) as ((*given, out), wrap):
            keywords |= {} if out is None else {"out": out}
            result = compiled.guard(getattr(compiled.function, method), *given, **keywords)
            return Result(wrap(result.value), result) if method == "call" else wrap(result)

    def _select(
        self, args: Sequence[Any], keywords: dict[str, Any]
    ) -> tuple[Compiled, Sequence[Any]]:
        raise NotImplementedError

    def _resolve(
        self, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Compiled, list[Any]]:
        compiled, given = self._select(args, keywords)
        return compiled, list(map(device_arrays.unwrapped, given))

    def call(self, /, *args: Any, **keywords: Any) -> Result:
        compiled, given = self._select(args, keywords)
        result: Result = self._apply(compiled, "call", given, keywords)
        return result

    def _call(self, /, *args: Any, **keywords: Any) -> Any:
        compiled, given = self._select(args, keywords)
        value = self._apply(compiled, "__call__", given, keywords)
        if not keywords and all(
            type(a) is np.ndarray and a is b for a, b in zip(args, given, strict=False)
        ):
            self._remember(args, compiled.function)
        return value


class Vectorized(_ArrayFunction):
    """A function of numbers, under @vectorize."""

    nout = 1

    @property
    def identity(self) -> Any:
        return self._function.identity

    def _select(
        self, args: Sequence[Any], keywords: dict[str, Any]
    ) -> tuple[Compiled, Sequence[Any]]:
        return self._compiled_for(self._declared_for(args), _core.default_runtime().vectorize), args

    def _folding(self, array: Any, dtype: Any) -> Compiled:
        """The code whose result is of its operands' type, or as near to that as there is."""
        sample = np.empty(0, dtype or _element_type(array).dtype)
        compiled = self._select([sample] * 2, {})[0]
        result = compiled.program.result
        if self._function.signatures or not isinstance(result, Scalar):
            return compiled
        wider = np.empty(0, promotion.unify(result.dtype, types.from_dtype(sample.dtype)).dtype)
        return self._select([wider] * 2, {})[0]

    def reduce(self, array: Any, axis: Any = 0, dtype: Any = None, **keywords: Any) -> Any:
        if isinstance(self.identity, int | float) and 0 in np.shape(array):
            keywords.setdefault("initial", self.identity)
        return self._apply(
            self._folding(array, dtype),
            "reduce",
            [array],
            {"axis": axis, "dtype": dtype, **keywords},
        )

    def accumulate(self, array: Any, axis: int = 0, dtype: Any = None, **keywords: Any) -> Any:
        return self._apply(
            self._folding(array, dtype),
            "accumulate",
            [array],
            {"axis": axis, "dtype": dtype, **keywords},
        )

    def outer(self, a: Any, b: Any, **keywords: Any) -> Any:
        return self._apply(self._select([a, b], {})[0], "outer", [a, b], keywords)


class GUVectorized(_ArrayFunction):
    """A function of arrays, under @guvectorize."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.signature = function.layout
        inputs, _, outputs = function.layout.partition("->")
        self.nin, self.nout = inputs.count("("), outputs.count("(")
        self._ranks = [
            len(re.findall(r"\w+", core)) for core in re.findall(r"\((.*?)\)", function.layout)
        ]
        if len(self._ranks) != len(self._names):
            raise OptionError(
                f"The layout {function.layout} is for {len(self._ranks)} parameters, "
                f"but {self.__name__} has {len(self._names)}."
            )

    def _select(
        self, args: Sequence[Any], keywords: dict[str, Any]
    ) -> tuple[Compiled, Sequence[Any]]:
        signature = self._declared_for(args)
        if not self._function.signatures:
            out = keywords.get("out", ())
            operands = [*args, *(out if isinstance(out, tuple) else [out])]
            if len(operands) != len(self._ranks):
                raise ArgumentError(
                    f"{self.__name__} has no signature, so its outputs must be given."
                )
            declared = (
                types.Array(dtype, max(rank, 1)) if rank or k >= self.nin else dtype
                for k, (dtype, rank) in enumerate(
                    zip(map(_element_type, operands), self._ranks, strict=True)
                )
            )
            signature = types.Signature(tuple(declared))
        runtime = _core.default_runtime()
        compiled = self._compiled_for(
            signature, lambda text, **options: runtime.guvectorize(text, self.signature, **options)
        )

        def cast(operand: Any, declared: types.Type) -> Any:
            dtype = _element_of(declared)
            is_ready = type(operand) in _PYTHON_NUMBERS or _element_type(operand) == dtype
            return (
                operand
                if is_ready
                else np.asarray(operand, dtype.dtype)
                if isinstance(operand, list | tuple)
                else operand.astype(dtype.dtype)
                if hasattr(operand, "astype")
                else operand
            )

        return compiled, [*map(cast, args[: self.nin], signature.args), *args[self.nin :]]


class Stencil(Dispatcher):
    """A function of offsets, under @stencil. It runs as a jit function that only calls it."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        code, names = function.py_func.__code__, list(self._signature.parameters)
        passed = ", ".join(f"{name}={name}" for name in (*names, "out"))
        name = self.__name__ if self.__name__.isidentifier() else "stencil"
        line = f"def {name}({', '.join(names)}, out): return __stencil__({passed})\n"
        scope: dict[str, Any] = {"__stencil__": self}
        exec(compile("\n" * (code.co_firstlineno - 1) + line, code.co_filename, "exec"), scope)
        caller = scope[name]
        caller.__defaults__ = (*(function.py_func.__defaults__ or ()), None)
        caller.__module__ = function.py_func.__module__
        keep_lines(caller, [line], code.co_firstlineno)
        options = {
            key: value
            for key, value in (function.options or {}).items()
            if key not in STENCIL_OPTIONS
        }
        self._entry = Function(caller, options=options)
        self._signature = inspect.signature(caller)


STENCIL_OPTIONS = ("border", "cval", "neighborhood", "standard_indexing")


class Reducer(_ArrayFunction):
    """A function that combines two numbers, under @cuda.reduce."""

    def _select(
        self, args: Sequence[Any], keywords: dict[str, Any]
    ) -> tuple[Compiled, Sequence[Any]]:
        dtype = _element_type(args[0])
        return self._compiled_for(dtype(dtype, dtype), _core.default_runtime().reduce), args

    def _call(
        self, arr: Any, size: int | None = None, res: Any = None, init: Any = 0, stream: Any = None
    ) -> Any:
        """As Numba's, it combines `init` with the elements. With `res`, that gets the result."""
        arr = arr if size is None else arr[:size]
        number = _element_type(arr).dtype.type
        total = number(init)
        if 0 not in np.shape(arr):
            compiled = self._select([arr], {})[0]
            total = self._apply(compiled, "__call__", [arr], {"stream": stream} if stream else {})
            total = number(self._apply(compiled, "__call__", [np.array([init, total], number)], {}))
        if res is None:
            return total
        res[0] = total
        return None
