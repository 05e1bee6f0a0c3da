"""JSON laid out for diffs: one key, face or vector a line."""

import json
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..linalg.arrays import Floats, Ints, floats, rounded
from .digits import table_text

_LINE_WIDTH = 110
_CONTAINERS = (dict, list)
_NUMBERS = frozenset({int, float})
_LEAVES = _NUMBERS | {list}
_PLAIN_OBJECT = re.compile(r"\{(?:'[a-z_]++': (?:\[[-\d., ]*+\]|[-\d.]++)(?:, )?)++\}")


class _Table:
    """Rows of rounded numbers that are laid out at once, and only once. They must not be changed."""

    def __init__(self, table: Floats, decimals: int, row: str) -> None:
        """`row` has a # for each number."""
        self._table, self._decimals, self._separators = table, decimals, f"{row},\n".split("#")

    @cached_property
    def lines(self) -> str | None:
        text = table_text(self._table, self._decimals, self._separators)
        return text and self._named(text.removesuffix(",\n"))

    def _named(self, text: str) -> str:
        return text


class NumericKeys(_Table, dict[str, Any]):
    """Vectors by time."""

    def __init__(self, times: Iterable[str], vectors: Floats, decimals: int) -> None:
        super().__init__(vectors, decimals, f'"%s": {_vector(vectors.shape[1])}')
        self.update(zip(times, rounded(vectors, decimals), strict=True))

    def _named(self, text: str) -> str:
        return text % tuple(self)


class NumericRows(_Table, list[Any]):
    """Objects that each hold one row of every field."""

    def __init__(self, fields: dict[str, Floats], decimals: int) -> None:
        row = ", ".join(f'"{name}": {_vector(vectors.shape[1])}' for name, vectors in fields.items())
        super().__init__(np.hstack(list(fields.values())), decimals, f"{{{row}}}")
        self.extend({} for _ in range(len(self._table)))
        for name, vectors in fields.items():
            for each, vector in zip(self, rounded(vectors, decimals), strict=True):
                each[name] = vector


class Numbers(list[Any]):
    """A long list of rounded numbers on one line. It must not be changed."""

    def __init__(self, values: Floats | Ints, decimals: int) -> None:
        super().__init__(rounded(values, decimals) if decimals else values.tolist())
        self.line = table_text(floats(values)[:, None], decimals, ("", ", ")) if decimals else repr(self)[1:-1]


def _vector(length: int) -> str:
    return f"[{', '.join('#' * length)}]"


def encode(value: Any) -> bytes:
    return (_laid_out(value, "") + "\n").encode()


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _laid_out(value: Any, indent: str) -> str:
    """Lists of numbers stay whole, and so do short leaf objects."""
    kind = type(value)
    if kind is list and value and _NUMBERS.issuperset(map(type, value)) and _is_plain(plain := repr(value)):
        return plain
    if kind is dict and _LEAVES.issuperset(map(type, value.values())) and _PLAIN_OBJECT.fullmatch(plain := repr(value)):
        return _plain_object(plain.replace("'", '"'), len(value), indent)
    if kind is Numbers and value.line:
        return f"[{value.line.removesuffix(', ')}]"
    if kind is str:
        return _quoted(value)
    if not (isinstance(value, _CONTAINERS) and value):
        text = json.dumps(value, allow_nan=False)
        return np.format_float_positional(value, trim="0") if isinstance(value, float) and "e-" in text else text

    inner, is_object = indent + "  ", isinstance(value, dict)
    opening, closing = "{}" if is_object else "[]"
    if isinstance(value, _Table) and (lines := value.lines):
        return f"{opening}\n{inner}" + lines.replace("\n", f"\n{inner}") + f"\n{indent}{closing}"
    if isinstance(value, dict):
        items = [f"{_quoted(key)}: {_laid_out(child, inner)}" for key, child in value.items()]
        is_short = indent and sum(map(len, items)) < _LINE_WIDTH and not next(iter(value))[:1].isdigit()
        one_line = is_short and not any("\n" in item or item[-1] == "}" for item in items)
    else:
        items = [_laid_out(child, inner) for child in value]
        one_line = not any(isinstance(child, _CONTAINERS) for child in value)
    if one_line:
        return opening + ", ".join(items) + closing
    return f"{opening}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{closing}"


def _plain_object(text: str, count: int, indent: str) -> str:
    """As `_laid_out` would, at a third of the cost. Most cubes and faces are such objects of numbers."""
    if indent and len(text) - 2 * count < _LINE_WIDTH:
        return text
    return f"{{\n{indent}  " + text[1:-1].replace(', "', f',\n{indent}  "') + f"\n{indent}}}"


def _is_plain(numbers: str) -> bool:
    """Whether Python's text has no exponent, no infinity and no NaN."""
    return "e" not in numbers and "n" not in numbers
