"""Writes the files of a pack so that hand edits survive the next export.

The pack has a record, the file `.blockrig`, with a note of what each model last wrote into each file. A value that
differs from its note was edited by hand, and stays. A value that equals its note is Blockrig's, and is updated.
"""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from ..report import codes
from ..report.findings import Report
from ..report.templates import listed
from . import file_tree, json_read
from .definitions import DEFINITIONS, report_rival, report_unnoted
from .file_set import FileSet, digest
from .journal import RECORD
from .json_read import Json
from .three_way_merge import ABSENT, Merge

__all__ = ["RECORD", "PackWriter", "digest", "is_atlas", "reported_result"]

_NOT_SHIPPED = re.compile(r"\.(bak\d*|blend\d*|zip|mcpack|mcaddon)$", re.IGNORECASE)


class PackWriter:
    """One model's access to the folder of a pack. Files are named by their path below `root`, with forward slashes.

    `owner` is the key of the model's notes in the record.
    """

    def __init__(self, root: Path, owner: str, files: FileSet, report: Report) -> None:
        self.root = root
        self._owner = owner
        self._files = files
        self._report = report
        self._noted_now = files.ledger.noted.setdefault((root, owner), set())

    def existing(self, name: str) -> Json:
        """Return the JSON object that the file holds so far, or an empty one if there is no such file."""
        return self._files.existing(self.root / name)

    def replace(self, name: str, content: Json) -> None:
        """Set the whole content of a JSON file. The caller has merged it with what `existing` returned."""
        path = self.root / name
        # Reading the old file first lets it keep its bytes if nothing changes, and get a backup if it has comments.
        self._files.existing(path)
        self._files.put(path, content)
        if path not in self._files.must_agree:
            self._files.shared.add(path)

    def merge(self, name: str, ours: Json) -> Json:
        """Update a JSON file to `ours`, apart from its hand edits, and return what it will hold."""
        if not is_atlas(name):
            self._files.must_agree.add(self.root / name)
        last = self._exchange_note(name, ours)
        found = self.existing(name)
        merged = reported_result(Merge(last, found or ours, ours), self.root / name, self._report)
        if found and merged != found and not is_atlas(name):
            self._keep_for_rival(self.root / name)
        self.replace(name, merged)
        return merged

    def merged_field(self, name: str, field: str, found: Json, ours: Json) -> Json:
        """Return the merged value of one object, `field`, of a file. `found` is that object in the existing file.

        Without a note from an earlier export, the keys of `ours` win, and the file gets a backup if it had others.
        """
        key = f"{name} {field}"
        last = self._find_note(key)
        if ours or last is not ABSENT:
            self.note(key, ours)
        if last is ABSENT:
            last = {member: found[member] for member in ours if member in found}
            if any(ours[member] != last[member] for member in last) and self.existing(name):
                report_unnoted(self.root / name, self._files, self._report)
        return reported_result(Merge(last, found, ours, f"$.{field}"), self.root / name, self._report)

    def put_picture(self, name: str, ours: bytes) -> None:
        """Set the bytes of a picture, unless somebody has painted on the file since the last export."""
        path = self.root / name
        found = self._bytes(name)
        last = self._exchange_note(name, digest(ours))
        if found is None or found == ours or digest(found) == last:
            if found not in (None, ours):
                self._keep_for_rival(path)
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

    def back_up(self, name: str) -> str:
        """Keep the file as it is on disk under another name beside it, and return that name."""
        return self._files.back_up(self.root / name)

    def put_if_absent(self, name: str, make: Callable[[], bytes]) -> None:
        """Create the file from the bytes that `make` returns, unless it exists."""
        if self._bytes(name) is None:
            self._files.contents[self.root / name] = make()

    def translate(self, name: str, texts: dict[str, str]) -> None:
        """Set the `key=text` lines of a language file. Other lines, and lines that were edited by hand, stay."""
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
        self._files.finish()
        on_disk = file_tree.files_of(self.root) if self.root.is_dir() else {}
        pending = {
            path.relative_to(self.root).as_posix(): content
            for path, content in self._files.contents.items()
            if path.is_relative_to(self.root)
        }
        shipped = {}
        for name in {*on_disk, *pending}:
            if not _NOT_SHIPPED.search(name) and self.root / name not in self._files.removed:
                shipped[name] = pending[name] if name in pending else on_disk[name].read()
        return shipped

    def note(self, name: str, value: object) -> None:
        """Store in the record what this model writes into the file `name`."""
        self._noted_now.add(name)
        self._files.record(self.root)[self._owner] = self._notes() | {name: value}

    def forget(self, name: str) -> None:
        """Remove this model's note of the file `name` from the record."""
        self._notes().pop(name, None)

    def noted(self, name: str) -> object:
        """Return what this model last wrote into the file `name`, or None if the record has no note of it."""
        return self._notes().get(name)

    def noted_before(self, name: str) -> object:
        """Return the note of the file `name` as it was before this export, or None if there was none."""
        notes = self._files.old_record(self.root).get(self._owner)
        return notes.get(name) if isinstance(notes, dict) else None

    def notes_of_others(self, name: str) -> list[Json]:
        """Return all the notes of each other model or target that has written the file `name`."""
        others = [
            notes for owner, notes in self._files.record(self.root).items() if owner not in (self._owner, DEFINITIONS)
        ]
        return [notes for notes in others if isinstance(notes, dict) and name in notes]

    def noted_names(self) -> list[str]:
        """Return the names of the files of which this model has notes."""
        return list(self._notes())

    def adopt(self, name: str) -> None:
        """Take over all the notes of the model that wrote the file `name`, which is this model before a rename."""
        record = self._files.record(self.root)
        owners = [owner for owner, notes in record.items() if isinstance(notes, dict) and owner != DEFINITIONS]
        former = next((owner for owner in owners if name in record[owner]), None)
        if former:
            own_notes = self._notes()
            record[self._owner] = record.pop(former) | own_notes

    def report_leftovers(self) -> None:
        """Have the files reported that this model wrote earlier but not now. `leftovers` does that in the end."""
        self._files.ledger.complete.add((self.root, self._owner))

    def _keep_for_rival(self, path: Path) -> None:
        if self._files.ledger.rival and os.path.lexists(path):
            report_rival(path, self._files.ledger.rival, self._files, self._report)

    def _bytes(self, name: str) -> bytes | None:
        """Return the bytes that were put for the file, or else those on disk, or else None."""
        return self._files.existing_bytes(self.root / name)

    def _exchange_note(self, name: str, value: object) -> object:
        """Store a note, and return the one that it replaces, or `ABSENT`."""
        last = self._find_note(name)
        self.note(name, value)
        return last

    def _find_note(self, name: str) -> object:
        return self._notes().get(name, ABSENT)

    def _notes(self) -> Json:
        notes = self._files.record(self.root).get(self._owner)
        return notes if isinstance(notes, dict) else {}


def reported_result(merge: Merge, file: Path, report: Report) -> Json:
    """Return the result of a merge, and report the hand edits of the file that it kept."""
    for path in merge.conflicts:
        template = "This value was edited by hand, and Blender now has another. The game will use the hand edit."
        report.add(codes.HAND_EDIT_WINS(template, file=str(file), path=path))
    if merge.overridden:
        template = "The hand edits at {paths} are kept, so the game uses them in place of Blender's values."
        report.add(codes.HAND_EDIT_KEPT(template, args={"paths": listed(merge.overridden)}, file=str(file)))
    return dict(merge.result)


def is_atlas(name: str) -> bool:
    """Return whether the file is a list of textures, which all the models of a pack add to."""
    return name.startswith("textures/") and name.endswith("_texture.json")
