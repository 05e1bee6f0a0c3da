"""Lets a batch skip the .blend files whose export would change nothing, and would report the same as last time.

That is so if the .blend, the files that it uses and the pack are all as the last batch left them.
"""

import hashlib
import importlib.util
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.cache import entries
from ...core.cache.digests import Digester
from ...core.files.file_set import PreparedFiles, digest
from ...core.files.json_read import Json
from ...core.report.findings import Report
from .messages import Message

_MOST_FILES = 100_000
"""A folder with more files than this takes longer to look through than a .blend does to open."""


@dataclass(frozen=True)
class Skipped:
    """What stands in for the export of a .blend."""

    prepared: PreparedFiles
    """Its own files as they are, so that a clash with another source of the batch is still found."""
    files: list[Path]
    """The files that its report lists."""
    used_files: list[str]


class UnchangedSources:
    """The memory of one batch's `task`, whose workers are started with `command`."""

    def __init__(self, task: Message, command: Sequence[str]) -> None:
        self._out = Path(os.path.expanduser(task["out"])).absolute()  # noqa: PTH111 - it never raises
        self._digester = Digester(_blender_of(command), repr(task), str(self._out), os.environ.get("OCIO", ""))
        self._start = time.time_ns()
        self._pack = _state_of_pack(self._out)
        self._keys: dict[Path, str] = {}
        self._to_keep: dict[str, Json] = {}

    def skipped(self, blend: Path) -> Skipped | None:
        """Return the stand-in for a .blend if it need not be opened. Ask before the batch writes anything."""
        key = self._keys[blend] = self._digester.key(str(blend), str(blend.absolute()), _digest_of(blend))
        entry = entries.load(key)
        if not (entry and self._pack and entry["pack"] == self._pack):
            return None
        if any(_digest_of(Path(name)) != known for name, known in (entry["used"] | entry["outputs"]).items()):
            return None
        report = Report.from_json(entry["report"])
        try:
            contents = {Path(name): Path(name).read_bytes() for name in entry["own"]}
        except OSError:
            return None
        must_agree = set(map(Path, entry["must_agree"]))
        prepared = PreparedFiles(replace(report, files=[], unchanged=[]), contents, must_agree=must_agree)
        return Skipped(prepared, report.files, list(entry["used"]))

    def note(self, blend: Path, prepared: PreparedFiles, used_files: list[str] | None) -> None:
        """Take an export that has just been committed. `used_files` is None if they cannot be known."""
        report = prepared.report
        # What an export says about a file that it changes, such as that it kept a backup, it does not say again.
        is_repeatable = not (prepared.removed or (report.written and any(each.file for each in report.findings)))
        if report.ok and is_repeatable and used_files is not None and blend in self._keys:
            self._to_keep[self._keys[blend]] = {
                "report": report.to_json(),
                "used": list(dict.fromkeys([str(blend), *used_files])),
                "own": [str(path) for path in prepared.contents if path not in prepared.shared],
                "must_agree": list(map(str, prepared.must_agree)),
            }

    def keep(self) -> None:
        """Store what has been noted, along with the state in which the batch leaves the pack."""
        pack = _state_of_pack(self._out)
        for key, entry in self._to_keep.items():
            used, outputs = _digests_of(entry["used"]), _digests_of(entry["report"]["files"])
            # A file that was saved during the batch may not be the one that was exported.
            if not any(_status_of(name)[1] >= self._start for name in used):
                entries.save(key, entry | {"used": used, "outputs": outputs, "pack": pack})


def _digests_of(names: Iterable[str]) -> dict[str, str]:
    return {name: _digest_of(Path(name)) for name in names}


def _digest_of(path: Path) -> str:
    """Return a digest of a file's bytes. It is empty for a file that is missing, or for anything but a file."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _status_of(name: str) -> tuple[int, int]:
    """Return the size of a file and the time at which it was written, or zeros."""
    try:
        status = os.stat(name)  # noqa: PTH116
    except (OSError, ValueError):
        return 0, 0
    return status.st_size, status.st_mtime_ns


def _blender_of(command: Sequence[str]) -> str:
    """Return a text that changes when the workers get another Blender."""
    found = None
    # Inside Blender's executable, the module has no file.
    with suppress(ValueError):
        found = importlib.util.find_spec("bpy")
    return repr([command, _status_of(command[0]), _status_of(found.origin or "") if found else None])


def _state_of_pack(out: Path) -> str:
    """Return a digest of the files of a pack, its behaviour pack and its archive. It is empty if there are too many."""
    names: list[str] = []
    with suppress(OSError):
        for top in (each for each in out.parent.iterdir() if each.name.startswith(out.stem)):
            names.append(str(top))
            for folder, sub_folders, files in os.walk(top, followlinks=True):
                sub_folders[:] = [name for name in sub_folders if not name.startswith(".")]
                names += [os.path.join(folder, name) for name in files]  # noqa: PTH118
                if len(names) > _MOST_FILES:
                    return ""
    # The sources may lie in the pack, and saving one changes nothing for the others.
    files = [name for name in sorted(names) if ".blend" not in Path(name).suffix and not os.path.isdir(name)]  # noqa: PTH112
    return digest(repr([(name, _status_of(name)) for name in files]).encode(errors="backslashreplace"))
