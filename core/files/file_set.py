"""The files that an export is going to write, and the existing files that they are merged with."""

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


@dataclass(frozen=True)
class Destination:
    """Where an export goes: into a pack's folder, or into one file. A check has neither, and reads nothing on disk."""

    folder: Path | None = None
    file: Path | None = None


@dataclass
class PreparedFiles:
    """The finished result of an export, before anything is written."""

    report: Report
    contents: dict[Path, bytes] = field(default_factory=dict)
    shared: set[Path] = field(default_factory=set)
    """The files that every model of a pack adds to, such as its list of names."""
    must_agree: set[Path] = field(default_factory=set)
    """The files that several models may write, as long as all write the same bytes."""

    def commit(self, earlier_writers: Mapping[str, str] | None = None, source: str = "") -> Report:
        """Write all the files, or none if there is an error, and return the report.

        `earlier_writers` has the files that this export must not replace, by their `claim_key`. In a batch, each value
        is the .blend that wrote the file, and `source` is the .blend of this export.
        """
        report = self.report
        for path in self.contents:
            earlier = (earlier_writers or {}).get(claim_key(path))
            if earlier is None or self._may_replace(path):
                continue
            if source:
                template = '"{earlier}" has written this file, and "{source}" would replace it.'
            else:
                template = "Another model of this run has written this file, and this export would replace it."
            report.add(codes.OUTPUT_CLASH(template, args={"earlier": earlier, "source": source}, file=str(path)))
        if report.ok:
            try:
                report.unchanged += write_all(self.contents)
                report.files += self.contents
            except BlockrigError as error:
                report.merge(error.report)
        report.settle()
        return report

    def _may_replace(self, path: Path) -> bool:
        if path in self.shared:
            return True
        try:
            return path in self.must_agree and json_read.read_bytes(path) == self.contents[path]
        except BlockrigError:
            return False


def claim_key(path: Path) -> str:
    """Return a text that is equal for all paths to one file. Letter case is ignored, as on Windows and macOS."""
    return os.path.realpath(path).casefold()


class FileSet:
    """Collects the new content of files in memory. It reads the files that exist, but writes none."""

    def __init__(self, report: Report, destination: Destination | None = None) -> None:
        self._report = report
        self._destination = destination or Destination()
        self._on_disk: dict[Path, json_read.Document] = {}
        self._new_documents: dict[Path, Json] = {}
        self._backed_up: set[Path] = set()
        self.contents: dict[Path, bytes] = {}
        """The bytes to write, by path."""
        self.shared: set[Path] = set()
        """The files that every model of a pack adds to."""
        self.must_agree: set[Path] = set()
        """The files that several models may write, as long as all write the same bytes."""

    @property
    def folder(self) -> Path | None:
        """The folder of the pack. It is None in a check, and in an export into one file."""
        return self._destination.folder

    def path_for(self, name: str) -> Path | None:
        """Return where the file that a pack calls `name` goes, or None in a check.

        An export into one file has only that path, whatever the name.
        """
        if self.folder:
            return self.folder / name
        return self._destination.file

    def existing(self, path: Path) -> Json:
        """Return the JSON object that was last put at `path`, or else the one on disk, or else an empty one.

        Raise if the file cannot be read, so that it is never replaced unseen.
        """
        if path in self._new_documents:
            return self._new_documents[path]
        if path not in self._on_disk:
            if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
                return {}
            self._on_disk[path] = json_read.read(path)
        return self._on_disk[path].content

    def parsed(self, path: Path) -> Json | None:
        """Return the JSON object that was last put at `path`, or None if none was."""
        return self._new_documents.get(path)

    def parsed_on_disk(self, path: Path) -> Json | None:
        """Return the JSON object of a file on disk, or None if it has not been read."""
        document = self._on_disk.get(path)
        return document.content if document and not document.is_blank else None

    def put(self, path: Path, content: Json) -> None:
        """Set the new content of a JSON file. Call `existing` first, so that an unchanged file keeps its bytes."""
        self._new_documents[path] = content
        old = self._on_disk.get(path)
        if old and old.content == content:
            self.contents[path] = old.raw
            return
        self.contents[path] = json_write.encode(content)
        if old and (old.has_comments or old.repeated_keys) and path not in self._backed_up:
            self._back_up(path, old)

    def put_shared(self, path: Path, content: bytes) -> None:
        """Set the new bytes of a file that every model of the pack adds to."""
        self.contents[path] = content
        self.shared.add(path)

    def prepared(self) -> PreparedFiles:
        """Return everything that was put here, ready to be written."""
        return PreparedFiles(self._report, self.contents, self.shared, self.must_agree)

    def _back_up(self, path: Path, old: json_read.Document) -> None:
        self._backed_up.add(path)
        candidates = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
        backup = next(candidate for candidate in candidates if not candidate.exists())
        self.contents[backup] = old.raw
        template = 'Rewriting this file drops its comments or repeated keys, so the old file is kept as "{backup}".'
        self._report.add(codes.BACKUP_KEPT(template, args={"backup": backup.name}, file=str(path)))
