"""Reads typed values out of JSON that anyone may have written. A wrong value raises, with its file and its path."""

import json
import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..report import codes
from ..report.findings import BlockrigError, Code, Finding
from ..report.templates import Args, by_count
from .key_tables import plain

_LARGEST_NUMBER = 1e9
_LONGEST_EXCERPT = 40
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Node:
    """A value in a JSON document, along with where it is.

    A missing member and `null` are both a node whose value is None. Such a node is false, and has no members or items.
    """

    value: Any
    file: Path
    path: str = "$"

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        return Node(plain(self._members().get(key)), self.file, f"{self.path}.{key}")

    def finding(
        self, template: str, code: Code = codes.INVALID_FILE, *, args: Args | None = None, remedy: str | None = None
    ) -> Finding:
        """Return a finding that points at this value's file and JSON path."""
        return code(template, args=args, remedy=remedy, file=str(self.file), path=self.path)

    def invalid(self, template: str, *, args: Args | None = None, remedy: str | None = None) -> BlockrigError:
        """Return the error to raise for a wrong value. In the template, `{found}` is the value, or "missing"."""
        finding = self.finding(template, args={**(args or {}), "found": _excerpt(self.value)}, remedy=remedy)
        return BlockrigError(finding)

    def members(self) -> Iterator[tuple[str, "Node"]]:
        """Yield the key and the node of each member of an object."""
        return ((key, self[key]) for key in self._members())

    def without(self, keys: Collection[str]) -> dict[str, Any]:
        """Return a copy of an object's plain members, leaving out those with these keys."""
        return {key: value for key, value in self._members().items() if key not in keys}

    def unknown_members(self, known: Collection[str]) -> list["Node"]:
        """Return the members whose keys are not `known`. A value that is no object has none."""
        if not isinstance(self.value, dict):
            return []
        return [self[key] for key in self.value if key not in known]

    def items(self) -> list["Node"]:
        """Return the items of a list."""
        return [Node(plain(item), self.file, f"{self.path}[{index}]") for index, item in enumerate(self._items())]

    def count(self) -> int:
        """Return how many items a list has, without making a node for each."""
        return len(self._items())

    def item(self, index: int) -> "Node":
        """Return one item of a list that is known to have it."""
        return Node(plain(self.value[index]), self.file, f"{self.path}[{index}]")

    def exactly(self, count: int) -> list["Node"]:
        """Return the items of a vector, which must have `count` of them."""
        if not isinstance(self.value, list) or len(self.value) != count:
            raise self.invalid("This must be a list of {count} numbers, but it is {found}.", args={"count": count})
        return self.items()

    def texts(self) -> Iterator["Node"]:
        """Yield every string in this value, at any depth, in the order of the file."""
        pending = [self]
        while pending:
            node = pending.pop()
            if isinstance(node.value, str):
                yield node
            elif isinstance(node.value, list):
                pending += reversed(node.items())
            elif isinstance(node.value, dict):
                pending += reversed([member for _, member in node.members()])

    def text(self, default: str | None = None) -> str:
        """Return a string. It may be missing only if there is a `default`."""
        value = default if self.value is None else self.value
        if not isinstance(value, str):
            raise self.invalid("This must be text, but it is {found}.")
        return value

    def number(self, default: float | None = None) -> float:
        """Return a number, which may be written as text. It may be missing only if there is a `default`."""
        number = as_number(default if self.value is None else self.value)
        if number is None and type(self.value) in (int, float):
            raise self.invalid("This must be a number under a billion in size, but it is {found}.")
        if number is None:
            raise self.invalid("This must be a number, but it is {found}.")
        return number

    def numbers(self, count: int, default: tuple[float, ...] | None = None) -> tuple[float, ...]:
        """Return a vector of `count` numbers. It may be missing only if there is a `default`."""
        values = self.value
        if values is None and default is not None:
            return default
        # Geometries have thousands of vectors, so an ordinary one is read without making a node for each number.
        if type(values) is list and len(values) == count:
            for value in values:
                if type(value) not in (int, float) or not abs(value) < _LARGEST_NUMBER:
                    break
            else:
                return tuple(map(float, values))
        return tuple(item.number() for item in self.exactly(count))

    def index(self, limit: int | None) -> int:
        """Return a whole number from 0 up to, but not including, `limit`."""
        number = self.number()
        if number != int(number) or number < 0:
            raise self.invalid("This must be a whole number that is not negative, but it is {found}.")
        if limit is not None and number >= limit:
            raise self.invalid("This must be an index under {limit}, but it is {found}.", args={"limit": limit})
        return int(number)

    def flag(self, default: bool = False) -> bool:
        """Return true or false, which may also be written as text or as 1 and 0."""
        spelled = str(self.value).strip().lower()
        if spelled == "none":
            return default
        if spelled not in _FLAGS:
            raise self.invalid("This must be true or false, but it is {found}.")
        return _FLAGS[spelled]

    def _members(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self.invalid("This must be an object, but it is {found}.")
        return self.value or {}

    def _items(self) -> list[Any]:
        if not isinstance(self.value, list | None):
            raise self.invalid("This must be a list, but it is {found}.")
        return self.value or []


def dropped_field_findings(fields: Iterable[Node]) -> Iterator[Finding]:
    """Yield one warning for all these unknown fields, because a tool that adds a field adds it to every key."""
    found = list(fields)
    if found:
        template = by_count(
            len(found),
            "An export will lack this field, which Blockrig does not know and cannot keep.",
            "An export will lack {count} fields that Blockrig does not know and cannot keep. This is the first.",
        )
        yield found[0].finding(template, codes.FIELDS_DROPPED, args={"count": len(found)})


def as_number(value: Any) -> float | None:
    """Return a JSON value as a number, even if it is written as text. Return None if it is none, or is too large."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < _LARGEST_NUMBER else None


def _excerpt(value: Any) -> str:
    """Return the start of a value's JSON text, for a message."""
    if value is None:
        return "missing"
    text = ""
    # The text is made piece by piece, because a wrong value can be most of a large file.
    for piece in json.JSONEncoder(ensure_ascii=False, default=plain).iterencode(value):
        text += piece
        if len(text) > _LONGEST_EXCERPT:
            return f"{text[:_LONGEST_EXCERPT]}..."
    return text
