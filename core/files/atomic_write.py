"""Writes a set of files whole or not at all."""

import os
import shutil
import time
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from ..report import codes
from ..report.findings import BlockrigError
from . import journal, json_read, json_write

_ATTEMPTS_ON_WINDOWS = 20
_SECONDS_BETWEEN_ATTEMPTS = 0.05


class _Change(NamedTuple):
    """One file that is made, replaced or deleted. `old` and `content` are None where it does not exist."""

    path: Path
    target: Path
    """The file that `path` leads to."""
    old: bytes | None
    content: bytes | None
    new: Path
    """The temporary file with the new content."""
    copy: Path
    """The temporary file with the old content."""


def write_all(contents: Mapping[Path, bytes | None]) -> list[Path]:
    """Write all the files, or raise and leave every one as it was. Return those that had their content already.

    A file whose content is None is deleted. Each file is first written under a temporary name beside its target. Only
    then are they all renamed. The way to undo a step is registered before the step, because Ctrl-C can come between any
    two lines.
    """
    path = Path()
    unchanged = []
    try:
        with ExitStack() as remove_empty_folders, ExitStack() as remove_temporary_files:
            for path in contents:
                if path.name == journal.RECORD:
                    _settle_killed_export(path.parent)
            changes = []
            for path, content in contents.items():
                # A link is written through, not replaced.
                target = path if content is None else Path(os.path.realpath(path))
                old = target.read_bytes() if target.exists() else None
                if old != content:
                    changes.append(_Change(path, target, old, content, _name_beside(target), _name_beside(target)))
                elif content is not None:
                    unchanged.append(path)
            changes.sort(key=_turn_of)

            for change in changes:
                path = change.path
                _make_folders(change.target.parent, remove_empty_folders)
                _start_journal(path, changes, remove_temporary_files)
            for change in changes:
                path = change.path
                _stage(change, remove_temporary_files)
            with ExitStack() as restore:
                for change in changes:
                    path = change.path
                    restore.callback(_restore, change)
                    _apply(change)
                restore.pop_all()
    except OSError as error:
        template = "The file cannot be written ({cause}), so nothing was changed."
        finding = codes.WRITE_FAILED(template, args={"cause": error.strerror or error}, file=str(path))
        raise BlockrigError(finding) from error
    return unchanged


def would_replace_other_kind(path: Path, signatures: tuple[bytes, ...]) -> bool:
    """Return whether `path` is a file that starts with none of the `signatures`.

    A slip in naming the output must not cost the user a file of another kind.
    """
    start = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(max(map(len, signatures)))
    return bool(start) and not start.startswith(signatures)


def _replace(temporary: Path, target: Path) -> None:
    if os.name == "nt":
        # Windows refuses while another process, such as a virus scanner, is reading the target.
        for _ in range(_ATTEMPTS_ON_WINDOWS):
            with suppress(PermissionError):
                temporary.replace(target)
                return
            time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
    temporary.replace(target)


def _turn_of(change: _Change) -> tuple[bool, bool, bool]:
    """Return the sort key that puts new files such as backups first, then replaced ones, deleted ones and records."""
    return change.path.name == journal.RECORD, change.content is None, change.old is not None


def _start_journal(path: Path, changes: list[_Change], clean_up: ExitStack) -> None:
    """Write the journal of all the changes beside `path`, if that is a record."""
    if path.name == journal.RECORD:
        entries = journal.journal_bytes(path.parent, {change.path: [change.new, change.copy] for change in changes})
        _write_temporary(path.with_name(journal.JOURNAL), entries, None, clean_up)


def _stage(change: _Change, clean_up: ExitStack) -> None:
    """Write the temporary files of a change. A file that is deleted becomes its own copy."""
    if change.content is None:
        clean_up.callback(_discard, change.copy)
        return
    if change.old is not None:
        _write_temporary(change.copy, change.old, change.target, clean_up)
        shutil.copystat(change.target, change.copy)
    _write_temporary(change.new, change.content, change.target, clean_up)


def _apply(change: _Change) -> None:
    if change.content is None:
        _replace(change.target, change.copy)
    else:
        _replace(change.new, change.target)


def _restore(change: _Change) -> None:
    """Undo a change, if it has happened."""
    has_happened = change.copy.exists() if change.content is None else not change.new.exists()
    if not has_happened:
        return
    if change.old is None:
        change.target.unlink()
    else:
        _replace(change.copy, change.target)


def _settle_killed_export(root: Path) -> None:
    """Make the record in `root` tell what a killed export has replaced, and remove that export's temporary files."""
    if not os.path.lexists(root / journal.JOURNAL):
        return
    path = root / journal.RECORD
    record = json_read.read(path).content if path.exists() else {}
    recovered = journal.recovered(root, record)
    if recovered != record:
        with ExitStack() as clean_up:
            temporary = _name_beside(path)
            _write_temporary(temporary, json_write.encode(recovered), path, clean_up)
            _replace(temporary, path)
    left = journal.temporary_files(root)
    # The journal goes first. Without their temporary files, all its targets would count as replaced.
    (root / journal.JOURNAL).unlink()
    for paths in left.values():
        for temporary in paths:
            _discard(temporary)


def _make_folders(folder: Path, clean_up: ExitStack) -> None:
    if folder.exists():
        return
    if folder.parent != folder:
        _make_folders(folder.parent, clean_up)
    clean_up.callback(_remove_if_empty, folder)
    folder.mkdir()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _name_beside(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.tmp")


def _write_temporary(temporary: Path, content: bytes, target: Path | None, clean_up: ExitStack) -> None:
    """Make the file `temporary`, which holds `content` and has the permissions of `target`."""
    clean_up.callback(_discard, temporary)
    # Windows cannot delete an open file, and Ctrl-C at the end of a `with` block would leave this one open.
    file = clean_up.enter_context(temporary.open("xb"))
    file.write(content)
    file.flush()
    os.fsync(file.fileno())
    file.close()
    if target and target.is_file():
        shutil.copymode(target, temporary)


def _discard(temporary: Path) -> None:
    # A hidden leftover is no reason to say that the export failed.
    with suppress(OSError):
        temporary.unlink()
