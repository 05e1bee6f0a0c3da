"""Makes the keys of the cache from plain data. They are the same in every process that runs the same code."""

import dataclasses
import hashlib
import os
from enum import Enum
from functools import cache, cached_property, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

_SIMPLE_TYPES = frozenset({str, int, float, bool, bytes, type(None)})
_PACKAGE = __name__.removesuffix(".core.cache.digests")
_CODE_FOLDERS = ("cli", "core", "exporters", "scene")


class Digester:
    """Makes the keys of one export. It reads each tuple and each object only once, so those must not change."""

    def __init__(self, *environment: str) -> None:
        """Take what else decides every result, such as Blender's version."""
        self._start = repr([_code_digest(), np.__version__, *environment])
        self._known: dict[int, tuple[object, str]] = {}
        """Each value and its digest, by its id. The value is kept so that no other can get that id."""

    def key(self, *inputs: object) -> str:
        """Return the key for some inputs. Raise `TypeError` for a value that is not plain data."""
        return _digest(self._start + self._text_of(list(inputs)))

    def _text_of(self, value: Any) -> str:
        kind = type(value)
        if kind in _SIMPLE_TYPES or isinstance(value, Enum | np.generic):
            return repr(value)
        if kind is list:
            return self._text_of_items(value)
        if isinstance(value, dict):
            return f"{{{self._text_of_items(list(value))}{self._text_of_items(list(value.values()))}}}"
        if isinstance(value, set | frozenset):
            return f"set({','.join(sorted(map(self._text_of, value)))})"
        if isinstance(value, np.ndarray) and value.dtype != object:
            return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        if id(value) not in self._known:
            self._known[id(value)] = value, _digest(self._text_of_items([kind.__qualname__, *_parts_of(value)]))
        return self._known[id(value)][1]

    def _text_of_items(self, items: list[Any]) -> str:
        if _SIMPLE_TYPES.issuperset(map(type, items)):
            return repr(items)
        return f"[{','.join(map(self._text_of, items))}]"


def _parts_of(value: Any) -> list[Any]:
    """Return everything that decides what a tuple, a function or an object of Blockrig's is."""
    kind = type(value)
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, FunctionType) and not value.__closure__:
        return [value.__module__.removeprefix(_PACKAGE), value.__qualname__]
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    if kind.__module__.startswith(f"{_PACKAGE}."):
        return [each for name, each in vars(value).items() if not isinstance(getattr(kind, name, 0), cached_property)]
    raise TypeError(f"A {kind.__name__} cannot be a part of a key.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


@cache
def _code_digest() -> str:
    """Return a text that changes with any of Blockrig's files. Two copies can have one version number."""
    root, files = Path(__file__).parents[2], []
    for top in _CODE_FOLDERS:
        for folder, sub_folders, names in os.walk(root / top):
            sub_folders[:] = sorted(set(sub_folders) - {"__pycache__"})
            for name in sorted(names):
                status = Path(folder, name).stat()
                files.append((folder, name, status.st_size, status.st_mtime_ns))
    return _digest(repr(files))
