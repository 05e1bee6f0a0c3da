"""The keys of a channel or a track, held as one array or one text inside a JSON document.

As dictionaries and lists, keys would take ten times the memory, and most of the time of an export that changes little.
A table is neither a `dict` nor a `list`. Code that wants the single keys gets them from a `Node`, or from `plain`.
"""

import json
import operator
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..linalg.arrays import Floats
from ..linalg.number_text import filled, vector_pattern, without_exponents
from ..report.findings import BlockrigError
from .json_read import Document, parse, read_bytes

TIME_DECIMALS = 6
_TO_SPACES = str.maketrans(dict.fromkeys('"locrtsa:,[]{}', " "))

# These patterns take only what a table would write itself. So equal numbers always have equal texts.
_NUMBER = r"-?+(?:[1-9]\d{0,5}+|0)(?:\.\d{1,8}+(?<!0))?+(?<!-0)"
_THREE, _FOUR = (r"\[" + ", ".join([_NUMBER] * length) + r"\]" for length in (3, 4))
_STAMP = r'"(?:[1-9]\d{0,5}+|0)\.(?:\d{1,6}+(?<!0)|0)"'
_KEY, _ROW = f"{_STAMP}: {_THREE}", rf'\{{"loc": {_THREE}, "rot": {_FOUR}, "sca": {_THREE}\}}'
_LINES = re.compile(f"{_KEY}(?:\n{_KEY})*+|{_ROW}(?:\n{_ROW})*+")
_MAYBE_TABLE = re.compile(rb'\{(\r?\n ++)"\d[^{}]*+\}|\[(\r?\n ++)\{"loc"[^\n]*+(?:\n ++\{[^\n]*+)*+\n ++\]')
"""This is much quicker than `_LINES`. Its groups are the line break with the indent that follows it."""
_STAMPS = re.compile(r'"([^"]++)"')


class Table:
    """Keys, with one line of JSON for each. It holds their numbers until its text is first needed, and then that."""

    brackets = ""
    _columns = 0

    def __init__(self, text: str) -> None:
        self._held: str | Floats = text
        self._decimals = 0

    @classmethod
    def _of_numbers(cls, numbers: Floats, decimals: int) -> Self:
        table = cls("")
        table._held, table._decimals = numbers, decimals
        return table

    @property
    def text(self) -> str:
        """The lines, without indents and without the commas between them."""
        if not isinstance(self._held, str):
            self._held = self._text_of(self._held)
        return self._held

    @property
    def numbers(self) -> Floats:
        """The numbers as they are written, with a row for each key."""
        if isinstance(self._held, str):
            return np.array(self._held.translate(_TO_SPACES).split(), dtype=np.float64).reshape(-1, self._columns)
        return self._held

    def __len__(self) -> int:
        return self._held.count("\n") + 1 if isinstance(self._held, str) else len(self._held)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Table):
            return self.text == other.text
        return bool(isinstance(other, dict | list) and len(other) == len(self) and other == plain(self))

    __hash__ = None  # type: ignore[assignment]

    def _text_of(self, numbers: Floats) -> str:
        raise NotImplementedError


class TimedVectors(Table):
    """An object with a vector for each of some rising times. A row of `numbers` is the time and the vector."""

    brackets = "{}"
    _columns = 4

    @classmethod
    def of(cls, times: Floats, vectors: Floats, decimals: int) -> Self:
        """Return the table for these `times`, and for `vectors` of shape (keys, 3)."""
        # Each column lies in one piece, which is how a player reads them.
        columns = np.array([times.round(TIME_DECIMALS) + 0.0, *vectors.T.round(decimals)])
        return cls._of_numbers(columns.T, decimals)

    def _text_of(self, numbers: Floats) -> str:
        vector = vector_pattern(3)
        pattern = "\n".join([f'"{time}": {vector}' for time in numbers[:, 0].tolist()])
        return filled(without_exponents(pattern), numbers[:, 1:], self._decimals)


class Transforms(Table):
    """A list of objects that have a "loc", a "rot" and a "sca". A row of `numbers` has their ten numbers."""

    brackets = "[]"
    _columns = 10

    @classmethod
    def of(cls, rows: Floats, decimals: int) -> Self:
        """Return the table for `rows` of shape (keys, 10)."""
        return cls._of_numbers(rows.round(decimals), decimals)

    def last(self) -> "Transforms":
        """Return a table that has only the last key."""
        return Transforms(self.text.rpartition("\n")[2])

    def _text_of(self, numbers: Floats) -> str:
        line = f'{{"loc": {vector_pattern(3)}, "rot": {vector_pattern(4)}, "sca": {vector_pattern(3)}}}'
        return filled("\n".join([line] * len(numbers)), numbers, self._decimals)


def plain(value: Any) -> Any:
    """Return a table as a dictionary or a list, and any other value as it is."""
    if not isinstance(value, Table):
        return value
    return json.loads(value.brackets[0] + value.text.replace("\n", ",") + value.brackets[1])


def table_of(text: str) -> Table:
    """Return the table that has this `text`."""
    return Transforms(text) if text.startswith("{") else TimedVectors(text)


def tables_in(value: Any) -> Iterator[Table]:
    """Yield the tables in some JSON."""
    if isinstance(value, Table):
        yield value
    elif isinstance(value, dict) or _may_hold_tables(value):
        for member in value.values() if isinstance(value, dict) else value:
            yield from tables_in(member)


def read_with_tables(path: Path, known: Mapping[str, Table]) -> Document:
    """Return the same as `json_read.read`, but keys that stand as Blockrig writes them are in tables.

    `known` has tables by their texts. Those need no check, and take no further memory.
    """
    raw = read_bytes(path)
    rest, tables = _take_out(raw, uuid.uuid4().hex, known)
    if tables:
        # If the file is broken, only its own text can tell in which line.
        with suppress(BlockrigError):
            document = parse(rest, path)
            return replace(document, content=_put_back(document.content, tables), raw=raw)
    return parse(raw, path)


def _take_out(raw: bytes, mark: str, known: Mapping[str, Table]) -> tuple[bytes, dict[str, Table]]:
    """Return a JSON file with a string that starts with `mark` in place of each table, and the tables by those."""
    tables: dict[str, Table] = {}

    def stand_in(match: re.Match[bytes]) -> bytes:
        body, separator = match[0][1:-1].strip(), b"," + (match[1] or match[2])
        # A line break without a comma before it must not pass for one with.
        if body.count(b"\n") > body.count(separator):
            return match[0]
        text = body.replace(separator, b"\n").decode("latin-1")
        if not (text in known or _is_table(text)):
            return match[0]
        name = f"{mark}{len(tables)}"
        tables[name] = known[text] if text in known else table_of(text)
        return f'"{name}"'.encode()

    return _MAYBE_TABLE.sub(stand_in, raw), tables


def _is_table(text: str) -> bool:
    if not _LINES.fullmatch(text):
        return False
    times = [] if text.startswith("{") else list(map(float, _STAMPS.findall(text)))
    return all(map(operator.lt, times, times[1:]))


def _may_hold_tables(value: Any) -> bool:
    """Return whether a value is a list, other than one of numbers."""
    return isinstance(value, list) and not {int, float}.issuperset(map(type, value))


def _put_back(value: Any, tables: dict[str, Table]) -> Any:
    """Return the parsed rest of a file with the tables that `_take_out` found."""
    if isinstance(value, dict):
        return {key: _put_back(member, tables) for key, member in value.items()}
    if _may_hold_tables(value):
        return [_put_back(item, tables) for item in value]
    return tables.get(value, value) if isinstance(value, str) else value
