"""A decorated Python function. Each list of argument types gets its own C++ and Function."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import operator
import os
import threading
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from jitrun import _arguments, _core, _messages, _pickling, types
from jitrun._errors import ArgumentError, CompileWarning, Error, TargetError
from jitrun._translator import joins, program, signatures
from jitrun._translator.frame import GENERATOR
from jitrun._translator.source import Function
from jitrun._translator.values import Value
from jitrun._types import Cache, Kind, Report, Target
from jitrun.cuda import _arrays as device_arrays

if TYPE_CHECKING:
    from concurrent.futures import Future

# The seed, and the number of calls since. Compiled code that calls seed() writes both.
_random_state = np.zeros(2, np.uint64)
_seeds = threading.Lock()


def _reseed() -> None:
    _random_state[:] = int.from_bytes(os.urandom(8)), 0


_reseed()
os.register_at_fork(after_in_child=_reseed)


def _next_stream() -> list[Any]:
    with _seeds:
        seed, calls = _random_state
        _random_state[1] += 1
    return [seed, calls]


class Result(NamedTuple):
    """As jitrun.Result, with the value that the Python function returns."""

    value: Any
    inner: _core.Result

    @property
    def report(self) -> Report:
        return self.inner.report

    def wait(self) -> None:
        self.inner.wait()


class Compiled:
    """One translation, and the Function that its text was registered as."""

    def __init__(self, translated: program.Program, function: _core.Function) -> None:
        self.program = translated
        self.function = function
        self.is_plain = _arguments.is_plain(translated.result)
        self.has_warned = False
        is_on_gpu = function.target == "cuda"
        self.needs_seed = is_on_gpu and GENERATOR in (
            each for each in translated.implicit if isinstance(each, str)
        )
        self._implicit: list[Any] = translated.implicit
        # A jit function's results would stay on the GPU with its tables. A kernel has none.
        if is_on_gpu and function.is_global and device_arrays.is_available():
            self._implicit = [device_arrays.to_device(each)._lend() for each in self._implicit]

    def implicit_arguments(self) -> list[Any]:
        arguments = []
        for each in self._implicit:
            if not isinstance(each, str):
                arguments.append(each)
            else:
                arguments += (
                    _next_stream() if each == GENERATOR and self.needs_seed else [_random_state]
                )
        return arguments

    def warnings(self) -> list[str]:
        own = [place.render("warning", text) for place, text in self.program.warnings.items()]
        reworded = (_messages.warning(text, self.program) for text in self.function.warnings())
        return own + [text for text in reworded if text]

    def guard(self, work: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        """Calls a method of the Function. Its errors and warnings then speak of Python."""
        try:
            return work(*args, **keywords)
        except Error as error:
            raise _messages.explain(error, self.program) from None
        finally:
            if not self.has_warned:
                self.has_warned = True
                for text in self.warnings():
                    warnings.warn(text, CompileWarning, stacklevel=4)


class Decorated(_core.Dispatcher):
    """What all the decorators' results share."""

    __name__: str

    def __init__(self, function: Function) -> None:
        super().__init__()
        self._function = function
        self._by_types: dict[Hashable, Compiled] = {}
        self._by_text: dict[tuple[str, str], Compiled] = {}  # With its target.
        functools.update_wrapper(self, function.py_func, updated=())

    @property
    def py_func(self) -> Callable[..., Any]:
        """The function as it was written."""
        return self._function.py_func

    @property
    def target(self) -> Target:
        found: Target = (self._function.options or {}).get("target", "cpu")
        targets = (each.function.target for each in self._by_text.values())
        return found if found == "auto" else next(targets, found)

    @property
    def is_global(self) -> bool:
        return self._function.form == "kernel"

    @property
    def signatures(self) -> tuple[types.Signature, ...]:
        """Those that it was declared with."""
        return self._function.signatures

    def warnings(self) -> list[str]:
        """The compiler's warnings so far."""
        return [text for each in self._by_text.values() for text in each.warnings()]

    def call(self, /, *args: Any, **keywords: Any) -> Result:
        """As a plain call, but gives a Result, with its report."""
        raise NotImplementedError

    def compile(self, /, *args: Any, **keywords: Any) -> Cache:
        """Compiles for these arguments, runs nothing, and says where the code came from."""
        compiled, given = self._resolve(args, keywords)
        cache: Cache = compiled.guard(compiled.function.compile, *given)
        return cache

    def compile_async(self, /, *args: Any, **keywords: Any) -> Future[Cache]:
        """As compile(), on another thread. It takes `stop=`."""
        from jitrun import _background  # Its imports would slow ours.

        return _background.compile_async(self, *args, **keywords)

    def is_compiled(self, /, *args: Any, **keywords: Any) -> bool:
        """Whether a call with these arguments would compile nothing."""
        try:
            compiled, given = self._resolve(args, keywords)
        except TargetError:  # No bundle has its text, and there is nothing to read that with.
            return False
        try:
            return compiled.function.is_compiled(*given)
        except Error as error:
            raise _messages.explain(error, compiled.program) from None

    def inspect(self, show: Any, /, *args: Any, **keywords: Any) -> str:
        """The "source" that it becomes for these arguments, or what Function.inspect shows."""
        compiled, given = self._resolve(args, keywords)
        if show == "source":
            return compiled.program.text
        try:
            text = compiled.function.inspect(show, *given)
        except Error as error:
            raise _messages.explain(error, compiled.program) from None
        return _messages.diagnostics(text, compiled.program) if show == "loops" else text

    def _resolve(
        self, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Compiled, list[Any]]:
        """The code for these arguments, and those that its Function takes."""
        raise NotImplementedError

    def _compiled(
        self,
        function: Function,
        kinds: Mapping[str, Value],
        register: Callable[..., _core.Function],
        exact_kinds: Mapping[str, Value] | None = None,
    ) -> Compiled:
        translated = program.translate_generally(function, dict(kinds), dict(exact_kinds or kinds))
        label = translated.options["target"], translated.text
        known = self._by_text.get(label)
        if known and known.program.result == translated.result:
            return known
        options = {
            "fma": bool(translated.options.get("fastmath")),
            "reorder": True,
            **translated.options,
        }
        options.pop("error_model", None)  # The text has the checks.
        try:
            made = register(translated.text, **options, entry=translated.entry)
        except Error as error:
            raise _messages.explain(error, translated) from None
        made._quiet()
        if known:
            self._by_text.pop(label, None)
        # Threads that race here all get the first one's.
        return self._by_text.setdefault(label, Compiled(translated, made))

    def _explain(self, error: Error) -> BaseException:
        programs = [each.program for each in self._by_text.values()]
        return _messages.explain(
            error,
            max(
                programs,
                key=lambda each: sum(f" {name}: " in str(error) for name in each.exceptions),
            ),
        )

    def __reduce__(self) -> Any:
        return _pickling.reduce(self)

    def __repr__(self) -> str:
        return f"<jitrun.{type(self).__name__} {self.__name__} on {self.target}>"


class _Prepared(NamedTuple):
    compiled: Compiled
    flat: list[Any]
    settings: dict[str, Any]


class Dispatcher(Decorated):
    """A function under @jit."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._entry = function
        self._signature = inspect.signature(function.py_func, follow_wrapped=False)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else functools.partial(self, instance)

    def _prepare(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> _Prepared:
        names = self._signature.parameters
        settings: dict[str, Any] = {
            name: keywords.pop(name)
            for name in ("stream", "stop")
            if name in keywords and name not in names
        }
        try:
            bound = self._signature.bind(*args, **keywords)
        except TypeError as problem:
            raise ArgumentError(
                f"{self.__name__}: {problem}. The call is {self.__name__}{self._signature}."
            ) from None
        bound.apply_defaults()
        flat: list[Any] = []
        outlines = tuple(_arguments.flatten(value, flat) for value in bound.arguments.values())
        described, may_overlap = _core.describe(*map(device_arrays.unwrapped, flat))
        compiled = self._by_types.get((outlines, described, may_overlap))
        if compiled is None:

            def kinds_of(leaves: Iterator[tuple[int, Kind]]) -> dict[str, Value]:
                return {
                    name: _arguments.type_of(each, leaves, may_overlap)
                    for name, each in zip(names, outlines, strict=True)
                }

            kinds = kinds_of(enumerate((a, b, c, 0, e, f, g) for a, b, c, _, e, f, g in described))
            declared = self._entry.signatures
            if declared and not signatures.choose(declared, list(kinds.values())):
                raise ArgumentError(
                    signatures.mismatch(self.__name__, declared, list(kinds.values())) + "."
                )
            entry, options = self._entry, self._entry.options or {}
            is_on_gpu = any(kind[5] for kind in described)
            if is_on_gpu and options.get("target") == "auto":  # The text is then the GPU's own.
                entry = dataclasses.replace(entry, options={**options, "target": "cuda"})
            compiled = self._compiled(
                entry, kinds, _core.default_runtime().jit, kinds_of(enumerate(described))
            )
            self._by_types[outlines, described, may_overlap] = compiled
        return _Prepared(compiled, flat, settings)

    def _resolve(
        self, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Compiled, list[Any]]:
        compiled, flat, _ = self._prepare(args, keywords)
        return compiled, [*map(device_arrays.unwrapped, flat), *compiled.implicit_arguments()]

    def _run(self, prepared: _Prepared, callee: Any) -> Result:
        compiled, flat, settings = prepared
        with device_arrays.lent(flat, compiled.function.target) as (given, wrap):
            result = compiled.guard(callee.call, *given, *compiled.implicit_arguments(), **settings)
            value = wrap(result.value)
        return Result(
            value
            if compiled.is_plain
            else _arguments.rebuild(compiled.program.result, tuple(flat), value),
            result,
        )

    def call(self, /, *args: Any, **keywords: Any) -> Result:
        prepared = self._prepare(args, keywords)
        return self._run(prepared, prepared.compiled.function)

    def _call(self, /, *args: Any, **keywords: Any) -> Any:
        is_positional = not keywords
        compiled, flat, _ = prepared = self._prepare(args, keywords)
        value = self._run(prepared, compiled.function).value
        are_as_given = len(flat) >= len(args) and all(map(operator.is_, args, flat))
        if (
            is_positional
            and are_as_given
            and not compiled.needs_seed
            and not any(map(device_arrays.is_own, flat))
        ):
            defaults = tuple(flat[len(args) :])

            def finish(given: tuple[Any, ...], returned: Any) -> Any:
                return _arguments.rebuild(compiled.program.result, given + defaults, returned)

            self._remember(
                args,
                compiled.function,
                (*defaults, *compiled.implicit_arguments()),
                None if compiled.is_plain else finish,
            )
        return value

    @functools.cached_property
    def _scalar_function(self) -> _core.Function:
        declared = (
            self._entry.signatures[0].args
            if self._entry.signatures
            else [types.float64] * len(self._signature.parameters)
        )
        dtypes = map(types.as_dtype, declared)
        kinds = {
            name: joins.number_type(each)
            for name, each in zip(self._signature.parameters, dtypes, strict=True)
        }
        return self._compiled(self._entry, kinds, _core.default_runtime().jit).function

    @property
    def ctypes(self) -> Any:
        """A C function pointer, for the first signature or else for floats."""
        return self._scalar_function.ctypes

    @property
    def address(self) -> int:
        return self._scalar_function.address


class Kernel(Dispatcher):
    """A function under @cuda.jit."""

    def __getitem__(self, config: tuple[Any, ...]) -> Launch:
        if not isinstance(config, tuple) or not 2 <= len(config) <= 4:
            raise ArgumentError(
                "A launch is kernel[grid, block, stream, shared_bytes], of which the last two "
                f"may be left out, and not kernel[{config!r}]."
            )
        grid, block, stream, shared = (*config, None, None)[:4]
        return Launch(
            self, stream, lambda function, queue: function[grid, block, queue, shared or 0]
        )

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = None, sharedmem: int = 0) -> Launch:
        """A launch of at least `ntasks` threads in one dimension."""
        return Launch(
            self, stream, lambda function, queue: function.forall(ntasks, tpb, queue, sharedmem)
        )

    def call(self, /, *args: Any, **keywords: Any) -> Any:
        raise ArgumentError(
            f"{self.__name__} is a CUDA kernel, so it needs a grid. "
            "Write kernel[grid, block](...) or kernel.forall(n)(...)."
        )

    _call = call


@dataclasses.dataclass
class Launch:
    """A kernel and its grid. Call it to run it."""

    kernel: Kernel
    stream: Any
    configure: Callable[[Any, Any], _core.Launch]

    def call(self, /, *args: Any, **keywords: Any) -> Result:
        prepared = self.kernel._prepare(args, keywords)
        function = prepared.compiled.function
        return self.kernel._run(
            prepared,
            self.configure(function, device_arrays.stream_for(self.stream, function.target)),
        )

    def __call__(self, /, *args: Any, **keywords: Any) -> None:
        self.call(*args, **keywords)


class DeviceFunction(Dispatcher):
    """A function under @cuda.jit(device=True)."""

    def call(self, /, *args: Any, **keywords: Any) -> Any:
        raise ArgumentError(f"{self.__name__} is a device function, which only a kernel can call.")

    _call = call
