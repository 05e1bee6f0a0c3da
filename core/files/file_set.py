"""The files that an export is going to write, and the existing files that they are merged with."""

import copy
import hashlib
import itertools
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..report import codes
from ..report.findings import BlockrigError, Report
from . import file_tree, journal, json_read, json_write, key_tables
from .atomic_write import write_all
from .journal import RECORD
from .json_read import Json
from .origin import Origin


@dataclass(frozen=True)
class Destination:
    """Where an export goes: into a pack's folder, or into one file. A check has neither."""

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
    removed: set[Path] = field(default_factory=set)
    """The files to delete."""
    unlisted: set[Path] = field(default_factory=set)
    """Those of `contents` that the report does not name."""
    old_records: dict[Path, Json] = field(default_factory=dict)
    """Each record as it was read, by the folder of its pack."""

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
                with journal.turn_to_write():
                    unchanged = write_all({**self.contents, **self._rebased(), **dict.fromkeys(sorted(self.removed))})
                report.unchanged += [path for path in unchanged if path not in self.unlisted]
                report.files += [path for path in self.contents if path not in self.unlisted]
            except BlockrigError as error:
                report.merge(error.report)
        report.settle()
        return report

    def _rebased(self) -> dict[Path, bytes]:
        """Return the new bytes of each record that another process has changed since it was read."""
        records = {}
        for root, old in self.old_records.items():
            path = root / RECORD
            if path in self.contents and os.path.lexists(path):
                current = journal.recovered(root, json_read.read(path).content)
                if current != old:
                    ours = json_read.parse(self.contents[path], path).content
                    records[path] = json_write.encode(journal.rebased(ours, old, current))
        return records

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


def backup_path(path: Path, content: bytes) -> Path:
    """Return the first of "x.bak", "x.bak1" and so on beside `path` that is free, or that holds `content` already."""
    for number in itertools.count():
        backup = path.with_name(f"{path.name}.bak{number or ''}")
        with suppress(OSError):
            if backup.is_file() and backup.stat().st_size == len(content) and backup.read_bytes() == content:
                break
        if not os.path.lexists(backup):
            break
    return backup


@dataclass
class Ledger:
    """What one export has learnt about the record so far."""

    noted: dict[tuple[Path, str], set[str]] = field(default_factory=dict)
    """The names that each owner has noted now, by the pack's folder and the owner."""
    complete: set[tuple[Path, str]] = field(default_factory=set)
    """The folders and owners whose other notes are about files that are no longer needed."""
    rival: str = ""
    """The .blend or the armature whose model this export replaces with a different one."""
    last_steps: list[Callable[[], None]] = field(default_factory=list)
    """What is to be done once every file has been put."""


class FileSet:
    """Collects the new content of files in memory. It reads the files that exist, but writes none."""

    def __init__(self, report: Report, destination: Destination | None = None, origin: Origin | None = None) -> None:
        self._report = report
        self._destination = destination or Destination()
        self._on_disk: dict[Path, json_read.Document] = {}
        self._new_documents: dict[Path, Json] = {}
        self._expected: dict[str, key_tables.Table] = {}
        self._backups: dict[Path, Path] = {}
        self._old_records: dict[Path, Json] = {}
        self._records: dict[Path, Json] = {}
        self.origin = origin or Origin()
        self.ledger = Ledger()
        self.contents: dict[Path, bytes] = {}
        """The bytes to write, by path. The records are added only by `prepared`."""
        self.removed: set[Path] = set()
        """The files to delete."""
        self.shared: set[Path] = set()
        """The files that every model of a pack adds to."""
        self.must_agree: set[Path] = set()
        """The files that several models may write, as long as all write the same bytes."""

    @property
    def folder(self) -> Path | None:
        """The folder of the pack. It is None in an export into one file."""
        return self._destination.folder

    @property
    def root(self) -> Path:
        """The same folder, for the code that runs only in an export into a folder."""
        assert self._destination.folder
        return self._destination.folder

    def path_for(self, name: str) -> Path:
        """Return where the file that a pack calls `name` goes. An export into one file has only that path."""
        return self._destination.file or self.root / name

    def expect(self, content: object) -> None:
        """Say that the files on disk may have the keys in some JSON already, which makes them quicker to read."""
        self._expected |= {table.text: table for table in key_tables.tables_in(content)}

    def existing(self, path: Path) -> Json:
        """Return the JSON object that was last put at `path`, or else the one on disk, or else an empty one.

        Raise if the file cannot be read, so that it is never replaced unseen.
        """
        if path.name == RECORD:
            return self.record(path.parent)
        if path in self._new_documents:
            return self._new_documents[path]
        return self._read(path)

    def existing_bytes(self, path: Path) -> bytes | None:
        """Return the bytes that were put at `path`, or else those on disk. Return None if there is no such file."""
        if path in self.contents:
            return self.contents[path]
        if path in self.removed or not os.path.lexists(path):
            return None
        return json_read.read_bytes(path)

    def parsed(self, path: Path) -> Json | None:
        """Return the JSON object that was last put at `path`, or None if none was."""
        return self._new_documents.get(path)

    def parsed_on_disk(self, path: Path) -> Json | None:
        """Return the JSON object of a file on disk, or None if it has not been read."""
        document = self._on_disk.get(path)
        return document.content if document and not document.is_blank else None

    def record(self, root: Path) -> Json:
        """Return the record of the pack in the folder `root`. Changes to it are written with the other files."""
        if root not in self._records:
            self._records[root] = copy.deepcopy(self.old_record(root))
        return self._records[root]

    def old_record(self, root: Path) -> Json:
        """Return the record of the pack in the folder `root` as it was before this export."""
        if root not in self._old_records:
            self._old_records[root] = journal.recovered(root, self._read(root / RECORD))
        return self._old_records[root]

    def put(self, path: Path, content: Json, encode: Callable[[Json], bytes] = json_write.encode) -> None:
        """Set the new content of a JSON file. Call `existing` first, so that an unchanged file keeps its bytes."""
        if path.name == RECORD:
            self._records[path.parent] = content
            return
        self._new_documents[path] = content
        self.removed.discard(path)
        old = self._on_disk.get(path)
        if old and old.content == content:
            self.contents[path] = old.raw
            return
        self.contents[path] = encode(content)
        if old and (old.has_comments or old.repeated_keys):
            template = 'Rewriting this file drops its comments or repeated keys, so the old file is kept as "{backup}".'
            self._report.add(codes.BACKUP_KEPT(template, args={"backup": self.back_up(path)}, file=str(path)))

    def put_shared(self, path: Path, content: bytes) -> None:
        """Set the new bytes of a file that every model of the pack adds to.

        If it is the pack's archive, one that is there is backed up, unless Blockrig has made it.
        """
        if self.folder and path.parent == self.folder.parent:
            self._note_archive(path, content, self.folder)
        self.contents[path] = content
        self.shared.add(path)

    def remove(self, path: Path) -> None:
        """Have a file deleted."""
        self.contents.pop(path, None)
        self._new_documents[path] = {}
        self.removed.add(path)

    def back_up(self, path: Path) -> str:
        """Keep the file as it is on disk under another name beside it, and return that name."""
        if path not in self._backups:
            content = json_read.read_bytes(path)
            self._backups[path] = backup_path(path, content)
            self.contents[self._backups[path]] = content
        return self._backups[path].name

    def finish(self) -> None:
        """Take the steps that wait until every file has been put, such as removing leftovers. Each is taken once."""
        while self.ledger.last_steps:
            self.ledger.last_steps.pop(0)()

    def prepared(self) -> PreparedFiles:
        """Return everything that was put here, ready to be written. The records come last."""
        self.finish()
        records = {}
        for root, record in self._records.items():
            # An empty set of notes would make the bytes depend on earlier exports.
            record = {key: record[key] for key in sorted(record) if record[key] != {}}
            old = self._on_disk.get(root / RECORD)
            if old and old.content == record:
                records[root / RECORD] = old.raw
            elif record or old:
                records[root / RECORD] = json_write.encode(record)
        # Scripts unpack the files of a plain export, such as a geometry and its clips, so its record is not listed.
        unlisted = set() if self.folder and self.origin.writes_pack else set(records)
        shared = self.shared | records.keys()
        contents = self.contents | records
        return PreparedFiles(self._report, contents, shared, self.must_agree, self.removed, unlisted, self._old_records)

    def _read(self, path: Path) -> Json:
        if path not in self._on_disk:
            if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
                return {}
            self._on_disk[path] = key_tables.read_with_tables(path, self._expected)
        return self._on_disk[path].content

    def _note_archive(self, path: Path, content: bytes, root: Path) -> None:
        """Note the digest of the new archive of the folder `root`, and back up an old one that has anything else."""
        self.record(root)[path.suffix] = digest(content)
        old = self.existing_bytes(path)
        if not old or old == content or digest(old) == self.old_record(root).get(path.suffix):
            return
        if not _only_repeats(path, root):
            template = (
                "Blockrig did not make this archive, or it was changed since. The new archive has only what the "
                'pack\'s folder has, so the old one is kept as "{backup}".'
            )
            remedy = "To add to that pack, unpack the backup into the pack's folder, and export again."
            backup = self.back_up(path)
            self._report.add(codes.BACKUP_KEPT(template, args={"backup": backup}, remedy=remedy, file=str(path)))


def digest(content: bytes) -> str:
    """Return the checksum by which the record knows a picture or an archive."""
    return hashlib.sha256(content).hexdigest()


def _only_repeats(archive: Path, root: Path) -> bool:
    """Return whether an archive is just what Blockrig would make of the files that the folder `root` has too."""
    try:
        on_disk = file_tree.files_of(root) if root.is_dir() else {}
        repeated = {name: on_disk[name].read() for name in file_tree.files_of(archive) if name in on_disk}
        return file_tree.zipped(repeated) == json_read.read_bytes(archive)
    except BlockrigError:
        return False
