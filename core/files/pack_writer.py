"""The files around a model in a pack's folder, written so that hand edits survive."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path, PureWindowsPath

from ..report import codes
from ..report.findings import BlockrigError, Report, listed
from . import file_tree, json_read
from .file_set import FileSet
from .json_read import Json
from .three_way_merge import ABSENT, Merge

RECORD = ".blockrig"
"""What each model last wrote, which tells a hand edit from an outdated value."""
_NOT_SHIPPED = re.compile(r"\.(bak\d*|blend\d*|zip|mcpack|mcaddon)$", re.IGNORECASE)


class PackWriter:
    """With no `root`, nothing is read or written."""

    def __init__(self, root: Path | None, owner: str, outputs: FileSet, report: Report) -> None:
        self.root, self._owner, self._outputs, self._report = root, owner, outputs, report
        self._written: set[str] = set()
        self._early_notes: Json = {}
        """Those made before this export's turn."""
        self._notes_on_disk = cache(lambda has_turn: self._read_notes())

    def existing(self, name: str) -> Json:
        if not self.root:
            return {}
        if "/" not in name:
            # What is at the top belongs to the whole pack, so the exports before this one are likely to change it.
            self._outputs.turn.wait()
        return self._outputs.existing(self.root / name)

    def replace(self, name: str, content: Json) -> None:
        if self.root:
            self.existing(name)
            self._outputs.put(self.root / name, content)
            if self.root / name not in self._outputs.common:
                self._outputs.shared.add(self.root / name)

    def merge(self, name: str, ours: Json) -> Json:
        """Returns what the file will hold."""
        if not self.root:
            return ours
        if not _is_atlas(name):
            self._outputs.common.add(self.root / name)
        merged = self._reported(name, Merge(self._recorded(name, ours), self.existing(name) or ours, ours))
        self.replace(name, merged)
        return merged

    def merged_field(self, name: str, field: str, found: Json, ours: Json, is_noted: bool) -> Json:
        """An object inside a file that is otherwise ours. The first time, our keys replace those that are found."""
        key = f"{name} {field}"
        last = self._note(key)
        if (ours and is_noted) or last is not ABSENT:
            self.note(key, ours)
        if last is ABSENT:
            last = {each: found[each] for each in ours if each in found}
        return self._reported(name, Merge(last, found, ours, f"$.{field}"))

    def _reported(self, name: str, merge: Merge) -> Json:
        file = str((self.root or Path()) / name)
        for path in merge.conflicts:
            message = "This was edited by hand, and Blender now has another value. The hand edit stays."
            self._report.add(codes.HAND_EDIT_WINS(message, file=file, path=path))
        if merge.overridden:
            message = f"Hand edits stand in place of Blender's values at {listed(merge.overridden)}."
            self._report.add(codes.HAND_EDIT_KEPT(message, file=file))
        return dict(merge.result)

    def without_own(self, name: str, found: Json, ours: Json) -> Json:
        """`found` without the keys that were ours last time. Those of `ours` are noted for the next."""
        if self.root:
            self._outputs.common.add(self.root / name)
        last = self._recorded(name, list(ours)) if ours or self._note(name) is not ABSENT else ()
        return {key: value for key, value in found.items() if not (isinstance(last, list) and key in last)}

    def adopt(self, name: str) -> None:
        """A file that another model wrote is this one's after a rename, along with that model's other files."""
        record = self.existing(RECORD)
        if former := next((key for key, notes in record.items() if isinstance(notes, dict) and name in notes), None):
            others = {key: notes for key, notes in record.items() if key != former}
            self.replace(RECORD, others | {self._owner: record[former] | self._notes()})

    def report_leftovers(self) -> None:
        """Call this last."""
        for name in sorted(self._notes().keys() - self._written):
            if self.root and _is_inside(name) and os.path.lexists(self.root / name) and not _is_atlas(name):
                message = "An earlier export of this model wrote this file, and this one does not."
                self._report.add(codes.LEFT_OVER(message, file=str(self.root / name)))

    def note(self, name: str, value: object) -> None:
        self._written.add(name)
        if self.root and not self._outputs.turn.has_come:
            self._early_notes[name] = value
            self._outputs.turn.postpone(partial(self.note, name, value))
        else:
            self.replace(RECORD, self.existing(RECORD) | {self._owner: self._notes() | {name: value}})

    def noted(self, name: str) -> object:
        return None if (found := self._note(name)) is ABSENT else found

    def noted_names(self) -> list[str]:
        return list(self._notes())

    def put_picture(self, name: str, ours: bytes) -> None:
        """One that was painted on since the last export stays."""
        if not self.root:
            return
        path, found = self.root / name, self._bytes(name)
        last = self._recorded(name, digest(ours))
        if found is None or found == ours or digest(found) == last:
            self._outputs.contents[path] = ours
        elif last == digest(ours):
            self._report.add(codes.HAND_EDIT_KEPT("This picture was changed outside Blender.", file=str(path)))
        else:
            message = "This picture was changed outside Blender, and Blender now has another. The file stays."
            self._report.add(codes.HAND_EDIT_WINS(message, file=str(path)))

    def put_if_absent(self, name: str, make: Callable[[], bytes]) -> None:
        if self.root and self._bytes(name) is None:
            self._outputs.contents[self.root / name] = make()

    def translate(self, name: str, texts: dict[str, str]) -> None:
        """Sets `key=text` lines in a language file."""
        if not self.root:
            return
        old = self._bytes(name) or b""
        encoding = json.detect_encoding(old)
        text = json_read.decoded(old, self.root / name)
        ending = "\r\n" if "\r\n" in text else "\n"
        lines, last = re.split(r"\r\n|\r|\n", text), self._recorded(name, texts)
        if not lines[-1]:
            lines.pop()
        for key, value in texts.items():
            at = next((number for number, line in enumerate(lines) if line.startswith(f"{key}=")), None)
            if at is None:
                lines.append(f"{key}={value}")
            elif isinstance(last, dict) and lines[at].rstrip() == f"{key}={last.get(key)}":
                lines[at] = f"{key}={value}"
        self._outputs.put_shared(self.root / name, "".join(line + ending for line in lines).encode(encoding))

    def shipped(self) -> dict[str, bytes]:
        """What the folder will hold, without backups and work files."""
        assert self.root
        self._outputs.turn.wait()
        found = file_tree.files_of(self.root) if self.root.is_dir() else {}
        pending = {
            path.relative_to(self.root).as_posix(): content
            for path, content in self._outputs.contents.items()
            if path.is_relative_to(self.root)
        }
        names = (name for name in {*found, *pending} - {RECORD} if not _NOT_SHIPPED.search(name))
        return {name: pending[name] if name in pending else found[name].read() for name in names}

    def _bytes(self, name: str) -> bytes | None:
        assert self.root
        self._outputs.watch(path := self.root / name)
        return self._outputs.contents.get(path) or (json_read.read_bytes(path) if os.path.lexists(path) else None)

    def _recorded(self, name: str, ours: object) -> object:
        """Notes `ours`, and returns what was noted before."""
        last = self._note(name)
        self.note(name, ours)
        return last

    def _note(self, name: str) -> object:
        """Every export changes the record, so before its turn one relies on single notes and not on the whole file."""
        turn = self._outputs.turn
        if turn.has_come or not self.root:
            return self._notes().get(name, ABSENT)
        if name in self._early_notes:
            return self._early_notes[name]
        try:
            found = self._notes_on_disk(False).get(name, ABSENT)
        except BlockrigError:
            # On Windows, a file cannot be opened while it is being replaced.
            turn.wait()
            return self._note(name)
        turn.assume(lambda: self._notes_on_disk(True).get(name, ABSENT) == found)
        return found

    def _read_notes(self) -> Json:
        assert self.root
        notes = (
            json_read.read(self.root / RECORD).content.get(self._owner) if os.path.lexists(self.root / RECORD) else {}
        )
        return notes if isinstance(notes, dict) else {}

    def _notes(self) -> Json:
        notes = self.existing(RECORD).get(self._owner)
        return notes if isinstance(notes, dict) else {}


def _is_inside(name: str) -> bool:
    """The record comes with the pack, so anyone may have written its names."""
    return not (path := PureWindowsPath(name)).anchor and ".." not in path.parts


def _is_atlas(name: str) -> bool:
    return name.startswith("textures/") and name.endswith("_texture.json")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
