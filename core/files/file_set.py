"""The files that an export is going to write, and the old ones that they are merged with."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..report import codes
from ..report.findings import BlockrigError, Report
from . import json_read, json_write
from .atomic_write import write_all
from .json_read import Json
from .turns import Turn


@dataclass
class Prepared:
    """An export, short of writing."""

    report: Report
    contents: dict[Path, bytes] = field(default_factory=dict)
    shared: set[Path] = field(default_factory=set)
    common: set[Path] = field(default_factory=set)

    def commit(self, claims: Mapping[str, str]) -> Report:
        """Writes the files, unless there is an error. `claims` names who has written a file, by its `claim_key`."""
        report = self.report
        for path, content in self.contents.items():
            is_free = path in self.shared or (path in self.common and peek(path) == content)
            if not is_free and (owner := claims.get(claim_key(path))):
                report.add(codes.OUTPUT_CLASH(f"{owner} has written this file.", file=str(path)))
        if report.ok:
            try:
                report.unchanged += write_all(self.contents)
                report.files += self.contents
            except BlockrigError as error:
                report.merge(error.report)
        report.settle()
        return report


def claim_key(path: Path) -> str:
    """Letter case is ignored everywhere, since a pack also has to work on Windows and macOS."""
    return os.path.realpath(path).casefold()


def peek(path: Path) -> bytes | None:
    try:
        return json_read.read_bytes(path)
    except BlockrigError:
        return None


class FileSet:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._old: dict[Path, json_read.Document] = {}
        self._new: dict[Path, Json] = {}
        self._backed_up: set[Path] = set()
        self.contents: dict[Path, bytes] = {}
        self.shared: set[Path] = set()
        """The files that every model of a pack adds to."""
        self.common: set[Path] = set()
        """The files that several models may write, as long as they agree on the content."""
        self.turn = Turn()

    def existing(self, path: Path) -> Json:
        """What `path` holds, or has been given, to merge into. A file that cannot be read raises, and so stays."""
        if path in self._new:
            return self._new[path]
        if path not in self._old:
            self.watch(path)
            if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
                return {}
            self._old[path] = json_read.read(path)
        return self._old[path].content

    def watch(self, path: Path) -> None:
        """Call this before reading a file that an earlier export of the batch may yet write."""
        if not self.turn.has_come:
            found = peek(path)
            self.turn.assume(lambda: peek(path) == found)

    def put_shared(self, path: Path, content: bytes) -> None:
        self.contents[path] = content
        self.shared.add(path)

    def put(self, path: Path, content: Json) -> None:
        old, self._new[path] = self._old.get(path), content
        if old and old.content == content:
            self.contents[path] = old.raw
            return
        self.contents[path] = json_write.encode(content)
        if old and old.loses and path not in self._backed_up:
            self._backed_up.add(path)
            names = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
            backup = next(name for name in names if not name.exists())
            self.contents[backup] = old.raw
            message = f'Rewriting the file drops its {old.loses}, so the old one is kept as "{backup.name}".'
            self._report.add(codes.BACKUP_KEPT(message, file=str(path)))
