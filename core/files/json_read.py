"""Reads JSON files as people really save them: with byte order marks, as UTF-16, with comments or trailing commas."""

import json
import math
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import gc_pause
from ..report import codes
from ..report.findings import BlockrigError, Finding
from ..report.templates import Args

Json = dict[str, Any]

NOWHERE = Path("(not written)")
"""The path that findings give for a document which is in no file."""
LARGEST_FILE = 256 * 2**20
"""The size in bytes of the largest file that is read."""
DEEPEST_NESTING = 400

# Each match of these patterns takes all the text before what it looks for, and a string need not be closed. That way,
# no text is scanned twice, even in a damaged file.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf'((?:[^"/]++|{_STRING}|/(?![/*]))*+)(//[^\n]*|/\*.*?(?:\*/|\Z))?', re.DOTALL)
_TRAILING_COMMA = re.compile(rf'((?:[^",]++|{_STRING}|,(?!\s*+[\]}}]))*+)(,)?')
_COMMA_BEFORE_BRACKET = re.compile(r",\s*+[\]}]")
_CONTAINER_TYPES = (dict, list)
_CORRECT_IT = "Correct the file in a text editor, or move it away."


@dataclass(frozen=True)
class Document:
    """A parsed JSON file."""

    content: Json
    raw: bytes
    has_comments: bool
    is_blank: bool
    """Whether the file holds nothing but spaces and comments."""
    repeated_keys: list[str]
    """The keys that stand more than once in an object. `content` has only the last value of each."""


def unreadable(
    path: Path, template: str, json_path: str | None = None, *, args: Args | None = None, remedy: str | None = None
) -> BlockrigError:
    """Return the error to raise for a file that cannot be read or merged into."""
    return BlockrigError(codes.UNREADABLE_FILE(template, args=args, remedy=remedy, file=str(path), path=json_path))


def passed_over(error: BlockrigError) -> list[Finding]:
    """Return the errors of one file of a pack as warnings, because the rest of the pack can be read without it."""
    return [
        codes.ODD_FILE(
            "This file of the pack is skipped. {reason}",
            args={"reason": cause.message},
            remedy=cause.remedy,
            file=cause.file,
            path=cause.path,
        )
        for cause in error.report.errors
    ]


def read(path: Path) -> Document:
    """Return the parsed file, or raise if it cannot be read."""
    return parse(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    """Return the bytes of any file, or raise if it cannot be read or is too large."""
    try:
        status = path.stat()
        # Reading a pipe or a device might never end.
        if not stat.S_ISREG(status.st_mode):
            raise unreadable(
                path, "This is a folder, a pipe or a device, not a file.", remedy="Move it away, or name a file."
            )
        if status.st_size > LARGEST_FILE:
            template = "The file is larger than {limit} MB, which is the most that Blockrig reads."
            remedy = "Check that it is the file which you meant."
            raise unreadable(path, template, args={"limit": LARGEST_FILE // 2**20}, remedy=remedy)
        return path.read_bytes()
    except OSError as error:
        remedy = "Check the path, and that no other program has locked the file."
        raise unreadable(
            path, "The file cannot be opened ({cause}).", args={"cause": error.strerror}, remedy=remedy
        ) from error


def parse(raw: bytes, path: Path, may_be_list: bool = False) -> Document:
    """Return the document in the bytes of a JSON file. `path` is for the errors. An empty file is an empty object.

    With `may_be_list`, a file that holds a list is checked for its syntax, and then counts as an empty object too.
    """
    text = decoded(raw, path).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # The quick searches spare most files the slower patterns.
    without_comments = text
    if "//" in text or "/*" in text:
        without_comments = _COMMENT.sub(_blanked, text)
    strict = without_comments
    if _COMMA_BEFORE_BRACKET.search(strict):
        strict = _TRAILING_COMMA.sub(_blanked, strict)

    with gc_pause.paused():
        content, repeated_keys = _parse_strict(strict, path)
        if may_be_list and isinstance(content, list):
            content, repeated_keys = {}, []
        _require_usable(content, strict, path)
    is_blank = not without_comments or without_comments.isspace()
    return Document(content, raw, without_comments != text, is_blank, repeated_keys)


def decoded(raw: bytes, path: Path) -> str:
    """Return the text in the bytes of a file. `path` is for the error."""
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        template = "The file is not UTF-8 or UTF-16 text: byte {position} is no character."
        remedy = "Open it in a text editor, and save it with the encoding UTF-8."
        raise unreadable(path, template, args={"position": error.start}, remedy=remedy) from error


def mentions(raw: bytes | None, names: Collection[str]) -> bool:
    """Return whether the bytes of a file may hold one of the names, in any case. That is much quicker than parsing."""
    if any(name.encode() in (raw or b"") for name in names):
        return True
    text = (raw or b"").decode(json.detect_encoding(raw or b""), "replace").lower()
    # An escape can spell any name.
    return "\\u" in text or "\\/" in text or any(name.lower() in text for name in names)


def with_foreign_fields(ours: Json, old: Any, modelled: frozenset[str]) -> Json:
    """Return `ours`, followed by the other fields of the object `old` that it replaces.

    `modelled` names the fields that Blockrig decides, so that one which `ours` lacks is removed and not kept.
    """
    if not isinstance(old, dict):
        return ours
    return ours | {key: value for key, value in old.items() if key not in modelled and key not in ours}


def _blanked(match: re.Match[str]) -> str:
    """Return a match with spaces for its comment or comma, which keep the line and column of a later error right."""
    before, removed = match[1], match[2] or ""
    return before + "\n".join(" " * len(line) for line in removed.split("\n"))


def _parse_strict(text: str, path: Path) -> tuple[Any, list[str]]:
    """Return the value in standard JSON text, and the keys that an object in it repeats."""
    repeated_keys: list[str] = []

    def as_object(pairs: list[tuple[str, Any]]) -> Json:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeated_keys.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return members

    def as_finite(token: str) -> float:
        number = float(token)
        if not math.isfinite(number):
            # The parser does not say where the token is, so find its first occurrence outside a string.
            before = re.match(rf'(?:[^"{re.escape(token[0])}]++|{_STRING}|(?!{re.escape(token)}).)*+', text)
            raise json.JSONDecodeError(f"{token[:40]} is not a finite number", text, before.end() if before else 0)
        return number

    try:
        content = json.loads(
            text.rstrip() or "{}", object_pairs_hook=as_object, parse_float=as_finite, parse_constant=as_finite
        )
    except json.JSONDecodeError as error:
        template = "The JSON breaks at line {line}, column {column} ({cause})."
        args = {"line": error.lineno, "column": error.colno, "cause": error.msg.removesuffix(" at")}
        raise unreadable(path, template, args=args, remedy=_CORRECT_IT) from error
    except (RecursionError, ValueError) as error:
        template = "The JSON nests too deeply, or has a number with thousands of digits."
        raise unreadable(path, template, remedy=_CORRECT_IT) from error
    return content, list(dict.fromkeys(repeated_keys))


def _require_usable(content: Any, text: str, path: Path) -> None:
    """Raise for valid JSON that later steps could not work with."""
    if not isinstance(content, dict):
        raise unreadable(path, "The file holds a list or a single value instead of a JSON object.", remedy=_CORRECT_IT)
    if _nests_too_deeply(content):
        template = "The JSON nests deeper than {limit} levels."
        raise unreadable(path, template, args={"limit": DEEPEST_NESTING}, remedy=_CORRECT_IT)
    if "\\ud" in text.lower() and re.search("[\ud800-\udfff]", json.dumps(content, ensure_ascii=False)):
        template = "The JSON has an escape such as \\ud800 that is half of a surrogate pair, and so is no character."
        raise unreadable(path, template, remedy=_CORRECT_IT)


def _nests_too_deeply(content: Json) -> bool:
    level: list[Any] = [content]
    for _ in range(DEEPEST_NESTING):
        level = [child for container in level for child in _children(container) if type(child) in _CONTAINER_TYPES]
        if not level:
            return False
    return True


def _children(container: Json | list[Any]) -> Iterable[Any]:
    return container.values() if isinstance(container, dict) else container
