"""Writes JSON that is easy to compare between exports, with one key, face or vector on each line.

Small numbers are written out in full, without an exponent.
"""

import io
import json
import re
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..linalg.arrays import Floats, Ints, floats, rounded
from ..linalg.number_text import filled, one_line_of_numbers, vector_pattern, without_exponents
from .key_tables import Table, TimedVectors, plain

_LINE_WIDTH = 110
"""An object stays on one line if the text of its members is shorter than this."""
_INDENT = "  "
_NUMBER_TYPES = frozenset({int, float})
_NUMBER_AND_LIST_TYPES = _NUMBER_TYPES | {list}
_OBJECT_OF_NUMBERS = re.compile(r"\{(?:'[a-z_]++': (?:\[[-\d., ]*+\]|[-\d.]++)(?:, )?)++\}")
"""Python's text of a dictionary that has simple keys, and numbers or lists of numbers as values."""
_OBJECTS_OF_NUMBERS = re.compile(f"(?:{_OBJECT_OF_NUMBERS.pattern}(?:, )?)++")
_ZERO_FRACTION = re.compile(r"\.0(?![^,\]}])")
_SORTING_ENCODER = json.JSONEncoder(sort_keys=True, check_circular=False, default=plain)
_TABLE_MARK = "\0"
"""Stands for the lines of a table until the end, so that they are not copied at every level. JSON never has it."""

_Tables = list[tuple[Table, str]]
"""The tables of a file in their order, each with the text that goes between its lines."""


class NumericList(list[Any]):
    """A long list of rounded numbers, along with its JSON text. It must not be changed."""

    def __init__(self, values: Floats | Ints, decimals: int) -> None:
        if decimals:
            super().__init__(rounded(values, decimals))
            self.text = filled(vector_pattern(len(values)), floats(values), decimals)
        else:
            super().__init__(values.tolist())
            self.text = _text_of_integers(values)


class KnownText(list[Any]):
    """A long list along with its `canonical_text`, which its maker has at hand. It must not be changed."""

    text: str


class FixedObjects(list[dict[str, Any]]):
    """A list of objects, such as a bone's cubes. It must not be changed, as its text is made only once."""

    @cached_property
    def lines(self) -> list[str | None]:
        """The JSON text of each object on one line, or None for one that has more than numbers and vectors."""
        # One text for the whole list is far quicker than one for each object.
        if self and _line_of_numbers(self[0]) and _OBJECTS_OF_NUMBERS.fullmatch(text := repr(self)[1:-1]):
            return [*text.replace("'", '"').replace("}, {", "}\n{").split("\n")]
        return list(map(_line_of_numbers, self))


def encode(value: Any) -> bytes:
    """Return the bytes of a JSON file. Raise `ValueError` for a number that is not finite."""
    tables: _Tables = []
    first, *others = (_text_of(value, "", tables) + "\n").encode().split(_TABLE_MARK.encode())
    file = io.BytesIO()
    file.write(first)
    for (table, separator), following in zip(tables, others, strict=True):
        file.write(table.text.replace("\n", separator).encode())
        file.write(following)
    return file.getvalue()


def size_of(value: Any) -> int:
    """Return how many bytes `encode` would give."""
    tables: _Tables = []
    around = len(_text_of(value, "", tables).encode()) + 1 - len(tables)
    return around + sum(len(table.text) + (len(table) - 1) * (len(separator) - 1) for table, separator in tables)


def canonical_text(value: Any) -> str:
    """Return a text that is the same for equal values, whatever the order of their keys, and for both 1 and 1.0."""
    # The classes of this module have most of their text already.
    if isinstance(value, NumericList | KnownText):
        return value.text
    if isinstance(value, TimedVectors):
        return "{" + ", ".join(sorted(value.text.split("\n"))) + "}"
    if isinstance(value, Table):
        return "[" + value.text.replace("\n", ", ") + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_quoted(key)}: {canonical_text(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, FixedObjects) and all(value.lines):
        text = "[" + ", ".join(["{" + ", ".join(sorted(_members_in(line))) + "}" for line in value.lines if line]) + "]"
    elif type(value) is list and _NUMBER_TYPES.issuperset(map(type, value)):
        text = repr(value)
    else:
        text = _SORTING_ENCODER.encode(value)
    return without_exponents(_ZERO_FRACTION.sub("", text.replace("-0.0,", "0,").replace("-0.0]", "0]")))


def _text_of(value: Any, indent: str, tables: _Tables) -> str:
    """Return the JSON text of a value that starts on a line with this `indent`, and add its tables to `tables`."""
    kind = type(value)
    # The first two cases are only shortcuts. Most of a geometry is vectors, and cubes and faces made of vectors.
    if kind is list and _NUMBER_TYPES.issuperset(map(type, value)):
        text = repr(value)
        # These letters occur in an exponent, in "inf" and in "nan".
        return one_line_of_numbers(value) if "e" in text or "n" in text else text
    if kind is dict and (line := _line_of_numbers(value)):
        return _object_of_numbers(line, len(value), indent)
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, NumericList):
        return value.text
    if isinstance(value, Table):
        tables.append((value, f",\n{indent}{_INDENT}"))
        return _on_own_lines(value.brackets[0], [_TABLE_MARK], value.brackets[1], indent)
    if isinstance(value, dict) and value:
        return _object_text(value, indent, tables)
    if isinstance(value, list) and value:
        return _list_text(value, indent, tables)
    if isinstance(value, float):
        return one_line_of_numbers(value)
    return json.dumps(value, allow_nan=False)


def _object_text(members: dict[str, Any], indent: str, tables: _Tables) -> str:
    items = [f"{_quoted(key)}: {_text_of(child, indent + _INDENT, tables)}" for key, child in members.items()]
    is_keyed_by_time = next(iter(members))[:1].isdigit()
    is_short = bool(indent) and not is_keyed_by_time and sum(map(len, items)) < _LINE_WIDTH
    if is_short and not any("\n" in item or item[-1] == "}" for item in items):
        return "{" + ", ".join(items) + "}"
    return _on_own_lines("{", items, "}", indent)


def _list_text(children: list[Any], indent: str, tables: _Tables) -> str:
    inner = indent + _INDENT
    if isinstance(children, FixedObjects):
        items = [
            _object_of_numbers(line, len(child), inner) if line else _text_of(child, inner, tables)
            for child, line in zip(children, children.lines, strict=True)
        ]
    else:
        items = [_text_of(child, inner, tables) for child in children]
    if any(isinstance(child, dict | list | Table) for child in children):
        return _on_own_lines("[", items, "]", indent)
    return "[" + ", ".join(items) + "]"


def _on_own_lines(opening: str, items: list[str], closing: str, indent: str) -> str:
    inner = indent + _INDENT
    return f"{opening}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{closing}"


def _line_of_numbers(members: dict[str, Any]) -> str | None:
    """Return the text of an object on one line, or None unless it has only simple keys, numbers and vectors."""
    if not _NUMBER_AND_LIST_TYPES.issuperset(map(type, members.values())):
        return None
    text = repr(members)
    return text.replace("'", '"') if _OBJECT_OF_NUMBERS.fullmatch(text) else None


def _members_in(one_line: str) -> list[str]:
    """Return the text of each member in a result of `_line_of_numbers`."""
    return one_line[1:-1].replace(', "', '\n"').split("\n")


def _object_of_numbers(one_line: str, member_count: int, indent: str) -> str:
    """Return what `_object_text` would for an object whose text on one line is known, at a third of the cost."""
    # The braces and the separators between the members do not count towards the width.
    if indent and len(one_line) - 2 * member_count < _LINE_WIDTH:
        return one_line
    return _on_own_lines("{", _members_in(one_line), "}", indent)


def _text_of_integers(values: Floats | Ints) -> str:
    """Return the JSON text of a list. Indices repeat, so the text of each one is made only once."""
    if values.ndim != 1 or values.dtype.kind != "i" or not len(values) or values.min() < 0:
        return repr(values.tolist())
    if values.max() > len(values) // 2:
        return repr(values.tolist())
    texts = np.array(list(map(str, range(int(values.max()) + 1))), dtype=object)
    return "[" + ", ".join(texts[values.astype(np.intp, copy=False)].tolist()) + "]"


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
