"""Keeps the record true when an export is killed, or when several run at once.

The record is replaced last. Until then, a journal beside it names the temporary file of each target. A target whose
temporary file is gone has been replaced, so the notes about it are those of the new record, which is still waiting.

Exports that run side by side take turns to write, and each adds its notes to those of the others.
"""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..report.findings import BlockrigError
from . import json_read
from .json_read import Json

RECORD = ".blockrig"
JOURNAL = ".blockrig.tmp"
_TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{32}\.tmp")


@contextmanager
def turn_to_write() -> Iterator[None]:
    """Wait until no other process of this computer writes an export. A process that is killed gives up its turn."""
    with ExitStack() as undo:
        # Without a lock, a single export is as safe as ever, so that is no reason to fail.
        with suppress(OSError):
            lock = os.open(Path(tempfile.gettempdir(), "blockrig.lock"), os.O_RDWR | os.O_CREAT, 0o600)
            undo.callback(os.close, lock)
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock, msvcrt.LK_LOCK, 1)
                undo.callback(msvcrt.locking, lock, msvcrt.LK_UNLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def rebased(ours: Json, base: Json, current: Json) -> Json:
    """Return the record `current` with the changes that lead from `base` to `ours`."""
    result = dict(current)
    for key in base | ours:
        if ours.get(key) == base.get(key):
            continue
        versions = [each.get(key, {}) for each in (ours, base, current)]
        if key in current and all(isinstance(version, dict) for version in versions):
            result[key] = rebased(*versions) if base.get(key) != current[key] else versions[0]
        else:
            result[key] = ours.get(key, {})
        if result[key] == {}:
            del result[key]
    return result


def journal_bytes(root: Path, temporary_files: dict[Path, list[Path]]) -> bytes:
    """Return the journal for the record in `root`. Of each target's temporary files, the first has its new content."""
    entries = {}
    for target, paths in temporary_files.items():
        # A file on another drive is no part of this pack.
        with suppress(ValueError):
            entries[Path(os.path.relpath(target, root)).as_posix()] = [path.name for path in paths]
    return json.dumps(entries).encode()


def temporary_files(root: Path) -> dict[str, list[Path]]:
    """Return the temporary files that the journal in `root` names, by the name of their target."""
    if not os.path.lexists(root / JOURNAL):
        return {}
    try:
        entries = json_read.read(root / JOURNAL).content
    except BlockrigError:
        # The process was killed while it wrote the journal, and so before it did anything else.
        return {}
    found = {}
    for name, names in entries.items():
        # The journal comes with the pack, so anyone may have written it.
        if names and isinstance(names, list) and all(_TEMPORARY_NAME.fullmatch(str(each)) for each in names):
            with suppress(ValueError):
                folder = Path(os.path.realpath(root / name)).parent
                found[name] = [folder / each for each in names]
    return found


def recovered(root: Path, record: Json) -> Json:
    """Return the `record` of the folder `root`, with the notes of the files that a killed export has replaced."""
    temporary = temporary_files(root)
    if RECORD not in temporary:
        return record
    try:
        waiting = json_read.read(temporary[RECORD][0]).content
    except BlockrigError:
        # The new record is the last temporary file to be written. So either no target was replaced, or all were.
        return record
    replaced = {name for name, paths in temporary.items() if not os.path.lexists(paths[0])}

    result = dict(record)
    for key, notes in waiting.items():
        if isinstance(notes, dict):
            result[key] = _with_replaced(record.get(key), notes, replaced)
        elif f"../{root.name}{key}" in replaced:
            result[key] = notes
    return result


def _with_replaced(old: Any, new: Json, replaced: set[str]) -> Json:
    """Return the `old` notes by file, with the `new` ones for the `replaced` files. A field may follow the name."""

    def is_replaced(key: str) -> bool:
        return key in replaced or key.rpartition(" ")[0] in replaced

    kept = {key: note for key, note in old.items() if not is_replaced(key)} if isinstance(old, dict) else {}
    return kept | {key: note for key, note in new.items() if is_replaced(key)}
