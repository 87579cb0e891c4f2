"""How a Function or a Module was registered, so that it can be registered again.

That serves for pickling, and for the functions that are derived from one, such as its folds.
"""

import collections
import contextlib
import dataclasses
import functools
import operator
import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from jitrun._core import Function, Module, Runtime, default_runtime


class Home(NamedTuple):
    """What a Runtime was made with, and the headers that it had."""

    cache_dir: Path | None = None
    cache_max_bytes: int | None = None
    bundles: tuple[Path, ...] = ()
    compile: bool | None = None
    headers: tuple[tuple[str, str], ...] = ()

    def with_header(self, name: str, text: str) -> "Home":
        others = (header for header in self.headers if header[0] != name)
        return self._replace(headers=(*others, (name, text)))


@dataclasses.dataclass(frozen=True)
class Origin:
    home: Home
    method: str  # Of Runtime.
    source: str
    options: dict[str, object]
    layout: str | None = None
    path: Path | None = None
    # Two registrations of one source each have their own global variables, so they stay apart.
    identity: bytes = dataclasses.field(default_factory=lambda: os.urandom(16))
    process: int = dataclasses.field(default_factory=os.getpid)

    def register(self) -> Any:
        runtime = _runtime_at(self.home)
        if self.path is None:
            layout = () if self.layout is None else (self.layout,)
            return getattr(runtime, self.method)(self.source, *layout, **self.options)
        with contextlib.suppress(OSError):
            # With no text, the file is one that only a bundle holds.
            if not self.source or _read(self.path) == self.source:
                return runtime.load_file(self.path, **self.options)
        return self._in_memory().register()

    def with_options(self, **options: object) -> "Origin":
        return dataclasses.replace(self, options=self.options | options)

    def extended(self, code: str, entry: str) -> "Origin":
        """That of `entry`, a function in `code`, which follows the source."""
        base = self._in_memory()
        options = {
            name: value
            for name, value in base.options.items()
            if name.rpartition(".")[2] != "specialize"  # It names the old entry's parameters.
        }
        source = f'{base.source}\n\n#line 1 "<{entry}>"\n{code}'
        return Origin(self.home, "jit", source, options | {"entry": entry})

    def _in_memory(self) -> "Origin":
        if self.path is None:
            return self
        given = self.options.get("include_dirs", [])
        folders = [str(self.path.parent), *(given if isinstance(given, list) else [given])]
        name = str(self.path).replace("\\", "\\\\").replace('"', '\\"')
        source = f'#line 1 "{name}"\n{self.source}'
        return Origin(self.home, "load", source, self.options | {"include_dirs": folders})


def of_file(home: Home, path: Path, options: dict[str, object]) -> Origin:
    """It holds the text, as the file may change, and another machine may not have it."""
    source = _read(path) if path.is_file() else ""
    return Origin(home, "load_file", source, options, path=path.absolute())


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


@functools.lru_cache(maxsize=16)
def _runtime_at(home: Home) -> Runtime:
    if home == Home():
        return default_runtime()
    runtime = Runtime(
        cache_dir=home.cache_dir,
        cache_max_bytes=home.cache_max_bytes,
        bundles=home.bundles,
        compile=home.compile,
    )
    for name, text in home.headers:
        runtime.add_header(name, text)
    return runtime


_by_identity: weakref.WeakValueDictionary[bytes, Any] = weakref.WeakValueDictionary()
# A worker drops its function after each task, and is then sent it again.
_kept: collections.deque[object] = collections.deque(maxlen=128)

Reduced = tuple[Callable[..., object], tuple[object, ...]]


def pickle_function(function: Function) -> Reduced:
    if function._module is not None:
        return operator.methodcaller("function", function.entry), (function._module,)
    _by_identity[function._origin.identity] = function
    return _unpickle, (function._origin, {})


def pickle_module(module: Module) -> Reduced:
    _by_identity[module._origin.identity] = module
    return _unpickle, (module._origin, {name: module.get(name) for name in sorted(module._set)})


def _unpickle(origin: Origin, variables: dict[str, object]) -> object:
    found = _by_identity.get(origin.identity)
    if found is None:
        made = origin.register()
        made._origin = origin
        found = _by_identity.setdefault(origin.identity, made)
        _kept.append(found)
    elif origin.process == os.getpid():
        return found  # The original, whose variables are newer than the pickle's.
    for name, value in variables.items():
        found.set(name, value)
    return found
