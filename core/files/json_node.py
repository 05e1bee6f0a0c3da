"""Reads values out of untrusted JSON. A wrong one raises, with its file and path."""

import json
import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..report import codes
from ..report.findings import BlockrigError, Code, Finding
from ..report.templates import Args

_LARGEST_NUMBER = 1e9
_LONGEST_EXCERPT = 40


@dataclass(frozen=True)
class Node:
    """A place in a document. A missing member and `null` are both a node whose value is None."""

    value: Any
    file: Path
    path: str = "$"

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        return Node(self._members().get(key), self.file, f"{self.path}.{key}")

    def finding(
        self, template: str, code: Code = codes.INVALID_FILE, *, args: Args | None = None, remedy: str | None = None
    ) -> Finding:
        """Return a finding that points at this value's file and JSON path."""
        return code(template, args=args, remedy=remedy, file=str(self.file), path=self.path)

    def invalid(self, template: str, *, args: Args | None = None, remedy: str | None = None) -> BlockrigError:
        """Return the error to raise for a wrong value. In the template, `{found}` is the value, or "missing"."""
        finding = self.finding(template, args={**(args or {}), "found": _excerpt(self.value)}, remedy=remedy)
        return BlockrigError(finding)

    def wrong(self, expected: str) -> BlockrigError:
        found = "missing" if self.value is None else _described(self.value)
        return BlockrigError(self.finding(f"This should be {expected}, and is {found}."))

    def members(self) -> Iterator[tuple[str, "Node"]]:
        return ((key, self[key]) for key in self._members())

    def items(self) -> list["Node"]:
        if not isinstance(self.value, list | None):
            raise self.wrong("a list")
        return [Node(item, self.file, f"{self.path}[{index}]") for index, item in enumerate(self.value or ())]

    def count(self) -> int:
        """Of a list's items."""
        return len(self.value) if isinstance(self.value, list) else len(self.items())

    def item(self, index: int) -> "Node":
        return Node(self.value[index], self.file, f"{self.path}[{index}]")

    def texts(self) -> Iterator["Node"]:
        """Every string here and below."""
        pending = [self]
        while pending:
            node = pending.pop()
            if isinstance(node.value, str):
                yield node
            elif isinstance(node.value, dict | list):
                pending += (node.items() if isinstance(node.value, list) else [each for _, each in node.members()])[
                    ::-1
                ]

    def text(self, default: str | None = None) -> str:
        if isinstance(value := default if self.value is None else self.value, str):
            return value
        raise self.wrong("text")

    def number(self, default: float | None = None) -> float:
        if (number := as_number(default if self.value is None else self.value)) is None:
            raise self.wrong("a number")
        return number

    def numbers(self, count: int, default: tuple[float, ...] | None = None) -> tuple[float, ...]:
        if self.value is None and default is not None:
            return default
        if type(values := self.value) is list and len(values) == count:
            for value in values:
                if type(value) not in (int, float) or not abs(value) < _LARGEST_NUMBER:
                    break
            else:
                return tuple(map(float, values))
        return tuple(item.number() for item in self.exactly(count))

    def exactly(self, count: int) -> list["Node"]:
        if not isinstance(self.value, list) or len(self.value) != count:
            raise self.wrong(f"a list of {count} numbers")
        return self.items()

    def index(self, limit: int | None) -> int:
        if (number := self.number()) != int(number) or number < 0 or (limit is not None and number >= limit):
            raise self.wrong(f"an index under {limit}")
        return int(number)

    def flag(self, default: bool = False) -> bool:
        if self.value is None:
            return default
        answers = {"none": default, "true": True, "1": True, "false": False, "0": False}
        if (answer := answers.get(str(self.value).strip().lower())) is None:
            raise self.wrong("true or false")
        return answer

    def without(self, keys: Collection[str]) -> dict[str, Any]:
        return {key: value for key, value in self._members().items() if key not in keys}

    def strays(self, known: Collection[str]) -> list["Node"]:
        """The other members, if this is an object."""
        return [self[key] for key in self.value if key not in known] if isinstance(self.value, dict) else []

    def _members(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self.wrong("an object")
        return self.value or {}


def dropped(fields: Iterable[Node]) -> Iterator[Finding]:
    """One finding for all, since a tool that adds a field adds it to every key."""
    if found := list(fields):
        others = f" and {len(found) - 1} more" if found[1:] else ""
        yield found[0].finding(f"This unknown field{others} cannot be kept for export.", codes.FIELDS_DROPPED)


def as_number(value: Any) -> float | None:
    """People also save numbers as text."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < _LARGEST_NUMBER else None


def _described(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "an object" if isinstance(value, dict) else repr(value)[:40]


def _excerpt(value: Any) -> str:
    """Return the start of a value's JSON text, for a message."""
    if value is None:
        return "missing"
    text = ""
    # Piece by piece, because a wrong value can be most of a large file.
    for piece in json.JSONEncoder(ensure_ascii=False).iterencode(value):
        text += piece
        if len(text) > _LONGEST_EXCERPT:
            return f"{text[:_LONGEST_EXCERPT]}..."
    return text
