"""JSON as people save it on the way in."""

import json
import math
import re
import stat
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import gc_pause
from ..report import codes
from ..report.findings import BlockrigError, Finding
from ..report.templates import Args

Json = dict[str, Any]

NOWHERE = Path("(not written)")
"""The file of a document that has none."""
LARGEST_FILE = 256 * 2**20
DEEPEST_NESTING = 400
_CONTAINERS = (dict, list)
# A string may be unclosed, and each match takes all that precedes its target. So no text is scanned twice.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf'((?:[^"/]++|{_STRING}|/(?![/*]))*+)(//[^\n]*|/\*.*?(?:\*/|\Z))?', re.DOTALL)
_TRAILING_COMMA = re.compile(rf'((?:[^",]++|{_STRING}|,(?!\s*+[\]}}]))*+)(,)?')
_MAY_TRAIL = re.compile(r",\s*+[\]}]")


@dataclass(frozen=True)
class Document:
    content: Json
    raw: bytes
    loses: str | None
    """What the file has that `content` cannot hold, if anything."""
    is_blank: bool
    repeated_keys: list[str]


def unreadable(
    path: Path, template: str, json_path: str | None = None, *, args: Args | None = None, remedy: str | None = None
) -> BlockrigError:
    """Return the error to raise for a file that cannot be read or merged into."""
    return BlockrigError(codes.UNREADABLE_FILE(template, args=args, remedy=remedy, file=str(path), path=json_path))


def passed_over(error: BlockrigError) -> list[Finding]:
    """As warnings, for a file of a pack that is done without."""
    causes = error.report.errors
    return [codes.ODD_FILE(f"{each.message} It is passed over.", file=each.file, path=each.path) for each in causes]


def read(path: Path) -> Document:
    return parse(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        # Reading a pipe or a device might never end.
        if not stat.S_ISREG((status := path.stat()).st_mode):
            raise unreadable(path, "This is a folder, a pipe or a device, not a file.")
        if status.st_size > LARGEST_FILE:
            raise unreadable(path, f"The file is larger than {LARGEST_FILE >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, f"The file cannot be opened: {error.strerror}.") from error


def parse(raw: bytes, path: Path, may_be_list: bool = False) -> Document:
    """Accepts byte order marks, UTF-16, comments and trailing commas. An empty file is an empty object.

    With `may_be_list`, so is a list, which is only checked for its syntax.
    """
    text = decoded(raw, path).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    bare = _COMMENT.sub(_blanked, text) if "//" in text or "/*" in text else text
    strict = _TRAILING_COMMA.sub(_blanked, bare) if _MAY_TRAIL.search(bare) else bare
    with gc_pause.paused():
        content, repeated_keys = _parse(strict, path, may_be_list)
    loses = "comments" if bare != text else "repeated keys" if repeated_keys else None
    return Document(content, raw, loses, not bare or bare.isspace(), repeated_keys)


def decoded(raw: bytes, path: Path) -> str:
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        raise unreadable(path, f"The file is not UTF-8 or UTF-16 text (byte {error.start}).") from error


def _blanked(match: re.Match[str]) -> str:
    # Spaces keep the line and column of a later syntax error right.
    return match[1] + "\n".join(" " * len(line) for line in (match[2] or "").split("\n"))


def _parse(text: str, path: Path, may_be_list: bool) -> tuple[Json, list[str]]:
    repeated_keys: list[str] = []

    def as_object(pairs: list[tuple[str, Any]]) -> Json:
        if len(members := dict(pairs)) < len(pairs):
            repeated_keys.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return members

    def as_finite(token: str) -> float:
        if not math.isfinite(number := float(token)):
            before = re.match(rf'(?:[^"{re.escape(token[0])}]++|{_STRING}|(?!{re.escape(token)}).)*+', text)
            raise json.JSONDecodeError(f"{token[:40]} is not a finite number", text, before.end() if before else 0)
        return number

    try:
        content = json.loads(
            text.rstrip() or "{}", object_pairs_hook=as_object, parse_float=as_finite, parse_constant=as_finite
        )
    except json.JSONDecodeError as error:
        why = f"The JSON breaks at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}."
        raise unreadable(path, why) from error
    except (RecursionError, ValueError) as error:
        raise unreadable(path, "The JSON nests too deeply or holds an endless number.") from error
    if may_be_list and isinstance(content, list):
        return {}, []
    if not isinstance(content, dict):
        raise unreadable(path, "The file holds a list or a single value instead of a JSON object.")
    if _nests_too_deeply(content):
        raise unreadable(path, f"The JSON nests deeper than {DEEPEST_NESTING} levels.")
    if "\\ud" in text.lower() and re.search("[\ud800-\udfff]", json.dumps(content, ensure_ascii=False)):
        raise unreadable(path, "The JSON has half of a surrogate pair, which is no character.")
    return content, list(dict.fromkeys(repeated_keys))


def _nests_too_deeply(content: Json) -> bool:
    level: list[Any] = [content]
    for _ in range(DEEPEST_NESTING):
        level = [child for value in level for child in _children(value) if type(child) in _CONTAINERS]
        if not level:
            return False
    return True


def _children(container: Json | list[Any]) -> Iterable[Any]:
    return container.values() if isinstance(container, dict) else container


def with_foreign_fields(ours: Json, old: Any, modelled: frozenset[str]) -> Json:
    """`ours`, followed by the fields of the object that it replaces which Blockrig does not model."""
    if not isinstance(old, dict):
        return ours
    return ours | {key: value for key, value in old.items() if key not in modelled and key not in ours}
