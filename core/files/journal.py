"""Lets the next export tell which files a killed export had replaced already.

The record is replaced last. Until then, a journal beside it names the temporary file of each target. A target whose
temporary file is gone has been replaced, so the notes about it are those of the new record, which is still waiting.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..report.findings import BlockrigError
from . import json_read
from .json_read import Json

RECORD = ".blockrig"
JOURNAL = ".blockrig.tmp"
_TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{32}\.tmp")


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
