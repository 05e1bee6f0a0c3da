"""The files of the cache. A missing, damaged or unwritable one costs only time, so nothing here raises."""

import hashlib
import os
import re
import sys
import uuid
from contextlib import suppress
from pathlib import Path

FOLDER_VARIABLE = "BLOCKRIG_CACHE"
LARGEST_ENTRY = 32 * 2**20
"""Entries lie in 16 folders by the first digit of their keys, and each folder holds at most this many bytes."""
_SMALLEST_ENTRY = 64 * 2**10
"""An entry counts as at least this large, which also bounds the number of files."""
_CHECKSUM_BYTES = 32
_OWN_NAME = re.compile(r"[0-9a-f]{64}(\.[0-9a-f]{32})?")
"""An entry, or a file that is about to become one."""


def folder() -> Path:
    """Return the cache's folder, which need not exist."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen).absolute()
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - it never raises
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "Blockrig/Cache")
    if sys.platform == "darwin":
        return home / "Library/Caches/Blockrig"
    return Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache", "blockrig")


def read(key: str) -> bytes | None:
    """Return the content that was stored under a key of 64 hexadecimal digits, or None."""
    path = folder() / key[0] / key
    try:
        with path.open("rb") as file:
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    if checksum != _checksum(key, content):
        return None
    # The time tells `_make_room` that the entry is still in use.
    with suppress(OSError):
        os.utime(path)
    return content


def write(key: str, content: bytes) -> None:
    """Store content under a key. Another process sees either all of it or nothing."""
    size = _CHECKSUM_BYTES + len(content)
    if size > LARGEST_ENTRY:
        return
    path = folder() / key[0] / key
    unfinished = path.with_suffix(f".{uuid.uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        _make_room(path.parent, size)
        try:
            with unfinished.open("wb") as file:
                file.writelines([_checksum(key, content), content])
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


def _checksum(key: str, content: bytes) -> bytes:
    checksum = hashlib.sha256(key.encode())
    checksum.update(content)
    return checksum.digest()


def _make_room(sub_folder: Path, size: int) -> None:
    """Remove the entries that have gone unused for longest, until one of this size fits."""
    entries = []
    with os.scandir(sub_folder) as listing:
        for entry in listing:
            # Another export may be removing the same files.
            with suppress(OSError):
                if _OWN_NAME.fullmatch(entry.name):
                    entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.name))
    used = max(size, _SMALLEST_ENTRY)
    for _, own_size, name in sorted(entries, reverse=True):
        used += max(own_size, _SMALLEST_ENTRY)
        if used > LARGEST_ENTRY:
            with suppress(OSError):
                (sub_folder / name).unlink()
