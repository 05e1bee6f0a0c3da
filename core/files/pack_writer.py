"""Writes the files of a pack so that hand edits survive the next export.

The pack has a record, the file `.blockrig`, with a note of what each model last wrote into each file. A value that
differs from its note was edited by hand, and stays. A value that equals its note is Blockrig's, and is updated.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from ..report import codes
from ..report.findings import Report
from ..report.templates import listed
from . import file_tree, json_read
from .file_set import FileSet
from .json_read import Json
from .three_way_merge import ABSENT, Merge

RECORD = ".blockrig"
_NOT_SHIPPED = re.compile(r"\.(bak\d*|blend\d*|zip|mcpack|mcaddon)$", re.IGNORECASE)


class PackWriter:
    """One model's access to the folder of a pack. Files are named by their path below `root`, with forward slashes.

    `owner` is the key of the model's notes in the record. In a check, `root` is None, and nothing is read or written.
    """

    def __init__(self, root: Path | None, owner: str, files: FileSet, report: Report) -> None:
        self.root = root
        self._owner = owner
        self._files = files
        self._report = report
        self._noted_now: set[str] = set()

    def existing(self, name: str) -> Json:
        """Return the JSON object that the file holds so far, or an empty one if there is no such file."""
        if not self.root:
            return {}
        return self._files.existing(self.root / name)

    def replace(self, name: str, content: Json) -> None:
        """Set the whole content of a JSON file. The caller has merged it with what `existing` returned."""
        if not self.root:
            return
        path = self.root / name
        # Reading the old file first lets it keep its bytes if nothing changes, and get a backup if it has comments.
        self._files.existing(path)
        self._files.put(path, content)
        if path not in self._files.must_agree:
            self._files.shared.add(path)

    def merge(self, name: str, ours: Json) -> Json:
        """Update a JSON file to `ours`, apart from its hand edits, and return what it will hold."""
        if not self.root:
            return ours
        if not _is_atlas(name):
            self._files.must_agree.add(self.root / name)
        last = self._exchange_note(name, ours)
        merged = self._reported_result(name, Merge(last, self.existing(name) or ours, ours))
        self.replace(name, merged)
        return merged

    def merged_field(self, name: str, field: str, found: Json, ours: Json, is_noted: bool) -> Json:
        """Return the merged value of one object, `field`, in a file whose other fields are always replaced.

        `found` is the object in the existing file. Without a note from an earlier export, the keys of `ours` win. The
        first note is made only if `is_noted`, so that a plain export leaves no record.
        """
        key = f"{name} {field}"
        last = self._find_note(key)
        if (ours and is_noted) or last is not ABSENT:
            self.note(key, ours)
        if last is ABSENT:
            last = {member: found[member] for member in ours if member in found}
        return self._reported_result(name, Merge(last, found, ours, f"$.{field}"))

    def without_own(self, name: str, found: Json, ours: Json) -> Json:
        """Return the file's content `found` without the keys that the last export wrote. Note the keys of `ours`."""
        if self.root:
            self._files.must_agree.add(self.root / name)
        last = self._find_note(name)
        if ours or last is not ABSENT:
            self.note(name, list(ours))
        own_keys = last if isinstance(last, list) else []
        return {key: value for key, value in found.items() if key not in own_keys}

    def put_picture(self, name: str, ours: bytes) -> None:
        """Set the bytes of a picture, unless somebody has painted on the file since the last export."""
        if not self.root:
            return
        path = self.root / name
        found = self._bytes(name)
        last = self._exchange_note(name, digest(ours))
        if found is None or found == ours or digest(found) == last:
            self._files.contents[path] = ours
        elif last == digest(ours):
            template = (
                "This image was changed outside Blender, so it is kept, and the game shows it in place of Blender's."
            )
            self._report.add(codes.HAND_EDIT_KEPT(template, file=str(path)))
        else:
            self._report.add(
                codes.HAND_EDIT_WINS(
                    "This image was changed outside Blender, and Blender's image differs from it. The file is "
                    "kept, so the game will not show what Blender shows.",
                    remedy="To use Blender's image, delete the file and export again.",
                    file=str(path),
                )
            )

    def put_if_absent(self, name: str, make: Callable[[], bytes]) -> None:
        """Create the file from the bytes that `make` returns, unless it exists."""
        if self.root and self._bytes(name) is None:
            self._files.contents[self.root / name] = make()

    def translate(self, name: str, texts: dict[str, str]) -> None:
        """Set the `key=text` lines of a language file. Other lines, and lines that were edited by hand, stay."""
        if not self.root:
            return
        old_bytes = self._bytes(name) or b""
        old_text = json_read.decoded(old_bytes, self.root / name)
        lines = re.split(r"\r\n|\r|\n", old_text)
        if not lines[-1]:
            lines.pop()
        last = self._exchange_note(name, texts)
        for key, text in texts.items():
            index = next((index for index, line in enumerate(lines) if line.startswith(f"{key}=")), None)
            if index is None:
                lines.append(f"{key}={text}")
            elif isinstance(last, dict) and lines[index].rstrip() == f"{key}={last.get(key)}":
                lines[index] = f"{key}={text}"
        line_end = "\r\n" if "\r\n" in old_text else "\n"
        new_text = "".join(line + line_end for line in lines)
        self._files.put_shared(self.root / name, new_text.encode(json.detect_encoding(old_bytes)))

    def shipped(self) -> dict[str, bytes]:
        """Return the files that belong in the pack's archive, by name. Backups and work files are left out."""
        assert self.root
        on_disk = file_tree.files_of(self.root) if self.root.is_dir() else {}
        pending = {
            path.relative_to(self.root).as_posix(): content
            for path, content in self._files.contents.items()
            if path.is_relative_to(self.root)
        }
        shipped = {}
        for name in {*on_disk, *pending}:
            if name != RECORD and not _NOT_SHIPPED.search(name):
                shipped[name] = pending[name] if name in pending else on_disk[name].read()
        return shipped

    def note(self, name: str, value: object) -> None:
        """Store in the record what this model writes into the file `name`."""
        self._noted_now.add(name)
        self.replace(RECORD, self.existing(RECORD) | {self._owner: self._notes() | {name: value}})

    def noted(self, name: str) -> object:
        """Return what this model last wrote into the file `name`, or None if the record has no note of it."""
        return self._notes().get(name)

    def noted_names(self) -> list[str]:
        """Return the names of the files of which this model has notes."""
        return list(self._notes())

    def adopt(self, name: str) -> None:
        """Take over all the notes of the model that wrote the file `name`, which is this model before a rename."""
        record = self.existing(RECORD)
        former = next((owner for owner, notes in record.items() if isinstance(notes, dict) and name in notes), None)
        if former:
            others = {owner: notes for owner, notes in record.items() if owner != former}
            self.replace(RECORD, others | {self._owner: record[former] | self._notes()})

    def report_leftovers(self) -> None:
        """Report the files that this model wrote earlier but not now. Call this after everything is written."""
        if not self.root:
            return
        for name in sorted(self._notes().keys() - self._noted_now):
            if _is_inside(name) and os.path.lexists(self.root / name) and not _is_atlas(name):
                template = "This file is left from an earlier export of this model, and the game still loads it."
                self._report.add(codes.LEFT_OVER(template, file=str(self.root / name)))

    def _reported_result(self, name: str, merge: Merge) -> Json:
        """Return the result of a merge, and report the hand edits that it kept."""
        file = str((self.root or Path()) / name)
        for path in merge.conflicts:
            template = "This value was edited by hand, and Blender now has another. The game will use the hand edit."
            self._report.add(codes.HAND_EDIT_WINS(template, file=file, path=path))
        if merge.overridden:
            template = "The hand edits at {paths} are kept, so the game uses them in place of Blender's values."
            self._report.add(codes.HAND_EDIT_KEPT(template, args={"paths": listed(merge.overridden)}, file=file))
        return dict(merge.result)

    def _bytes(self, name: str) -> bytes | None:
        """Return the bytes that were put for the file, or else those on disk, or else None."""
        assert self.root
        path = self.root / name
        if path in self._files.contents:
            return self._files.contents[path]
        if os.path.lexists(path):
            return json_read.read_bytes(path)
        return None

    def _exchange_note(self, name: str, value: object) -> object:
        """Store a note, and return the one that it replaces, or `ABSENT`."""
        last = self._find_note(name)
        self.note(name, value)
        return last

    def _find_note(self, name: str) -> object:
        return self._notes().get(name, ABSENT)

    def _notes(self) -> Json:
        notes = self.existing(RECORD).get(self._owner)
        return notes if isinstance(notes, dict) else {}


def digest(content: bytes) -> str:
    """Return the checksum by which the record knows a picture or an archive."""
    return hashlib.sha256(content).hexdigest()


def _is_inside(name: str) -> bool:
    """Return whether a name stays inside the pack. The record comes with the pack, so anyone may have written it."""
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts


def _is_atlas(name: str) -> bool:
    """Return whether the file is a list of textures, which all the models of a pack add to."""
    return name.startswith("textures/") and name.endswith("_texture.json")
