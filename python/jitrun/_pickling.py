"""Pickles a decorated function: by name if it can be imported, and otherwise with its source."""

from __future__ import annotations

import dataclasses
import io
import pickle
import sys
import types
import uuid
import weakref
from collections import deque
from typing import Any

from jitrun._translator.source import Function, source_lines

# A worker that is sent one function for each of many tasks translates it once.
_by_token: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
_latest: deque[Any] = deque(maxlen=64)


def _importable_name(decorated: Any) -> str | None:
    name: str = decorated.__qualname__
    found: Any = (
        sys.modules.get(decorated.__module__) if decorated.__module__ != "__main__" else None
    )
    for part in name.split("."):
        found = getattr(found, part, None)
    return name if found is decorated else None


def reduce(decorated: Any) -> Any:
    if name := _importable_name(decorated):
        return name
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, types.FunctionType) and not _importable_name(thing):
                source_lines(thing)  # They travel in its __dict__.
            function = getattr(thing, "__dict__", {}).get("_function")
            if isinstance(function, Function) and not _importable_name(thing):
                # In two steps, since a recursive function's globals lead back here.
                return (
                    _blank,
                    (type(thing),),
                    dataclasses.replace(function, constants={}),
                    None,
                    None,
                    _fill,
                )
            return super().reducer_override(thing)

    token = decorated.__dict__.setdefault("_token", uuid.uuid4().hex)
    _by_token[token] = decorated
    Pickler(data := io.BytesIO()).dump(decorated)
    return _load, (token, data.getvalue())


def _blank(kind: Any) -> Any:
    return kind.__new__(kind)


def _fill(decorated: Any, function: Function) -> None:
    decorated.__init__(function)


def _load(token: str, data: bytes) -> Any:
    decorated = _by_token.get(token)
    if decorated is None:
        decorated = _by_token[token] = pickle.loads(data)
        _latest.append(decorated)
    return decorated
