"""Updates the geometries, clips and other definitions of a pack, and notes in the record who wrote each.

The record has them under `DEFINITIONS`, by their file and then by their identifier. A note has the digests of the
definition's parts, and says from which .blend, armature and action it came.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from ..report import codes
from ..report.findings import Report
from ..report.templates import listed
from .file_set import FileSet
from .json_read import Json
from .part_merge import Digests, PartMerge, Shape, Version, digests_of, parts_of
from .three_way_merge import ABSENT

DEFINITIONS = ".definitions"
KEY_SEPARATOR = " @"
_MOST_LISTED = 5


def _whole_file(document: Json, _identifier: str) -> Any:
    return document or None


def _nothing(_document: Json, _identifier: str) -> Json:
    return {}


@dataclass(frozen=True)
class Kind:
    """One kind of definition, such as a Bedrock clip. By default, a definition is a whole file."""

    name: str
    shape: Shape
    body: str = ""
    """The member that has the keys or the mesh, which a rename does not change."""
    is_clip: bool = False
    """Whether it is written along with the clips, and not along with the geometry."""
    find: Callable[[Json, str], Any] = _whole_file
    """Returns the definition that has an identifier in a file, or None."""
    without: Callable[[Json, str], Json] = _nothing
    """Returns a file without the definition that has an identifier. It is empty if nothing of worth remains."""
    pictures: Callable[[str], list[str]] = lambda _identifier: []
    """Returns the names of the pictures that are written for the definition with an identifier alone."""
    can_be_named: bool = True
    """Whether other files can need it. They cannot if it only has the id of the item or mob that it changes."""
    report_rival: Callable[[Path, str, FileSet, Report], None] | None = None
    """Takes the place of the usual `report_rival`, if two models can clash here although their names differ."""


@dataclass(frozen=True)
class Author:
    """Where a definition came from."""

    armature: str = ""
    model: str = ""
    """The model's name, as the user typed it."""
    owner: str = ""
    """The key under which the record has the notes of the model's other files, unless all models share those."""
    action: str = ""
    """The name of the action or the scene clip. It is empty if the scene has nothing that could be renamed."""
    imported: str = ""
    """A text that is not empty if Blender has the definition from an import."""
    blend: str = ""
    target: str = ""


@dataclass(frozen=True)
class Note:
    """What the record says about one definition."""

    file: str
    key: str
    """The identifier, which may be followed by `KEY_SEPARATOR` and a text that tells several notes of it apart."""
    kind: str
    author: Author
    parts: Json
    is_adopted: bool = False
    """Whether it was somebody else's in the pack before it was imported and exported again."""

    @property
    def identifier(self) -> str:
        """The name by which other files refer to the definition."""
        return self.key.partition(KEY_SEPARATOR)[0]

    def differs_from(self, found: Any, kind: Kind) -> bool:
        """Return whether the definition `found` is not as Blender had it at the export that made this note."""
        return bool(digests_of(found, kind.shape) != self.parts)


@dataclass(frozen=True)
class Update:
    """Blender's version of one definition."""

    kind: Kind
    key: str
    content: Json
    author: Author
    replacing: Callable[[Any], Json]
    """Returns what takes the place of a definition of which nothing is known."""
    mended: Callable[[Json], Json] | None = None
    """Returns a mix of hand edits and Blender's parts without those edits that no longer fit the rest."""
    untouched: frozenset[str] = frozenset()
    """The members that are not exported this time, and so stay as they are."""
    merged_apart: Json = field(default_factory=dict)
    """Blender's version of the members that the caller merges itself. They are noted, but stay as they are."""


class Definitions:
    """One export's access to the definitions in the folder `root`."""

    def __init__(self, root: Path, files: FileSet, report: Report) -> None:
        self.root = root
        self._files = files
        self._report = report
        self._origin = files.origin
        self._blend = files.origin.blend_from(root)
        self._located: dict[str, Path | None] = {}
        self.written: dict[tuple[str, str], Note] = {}
        """The notes of this export, by their file and key."""
        self.superseded: list[Note] = []
        """The notes that those have replaced."""

    def notes(self) -> Iterator[Note]:
        """Yield every well-formed note of the record."""
        for file, notes in self._by_file().items():
            for key in notes if isinstance(notes, dict) and is_inside(file) else ():
                if note := self._note(file, key):
                    yield note

    def locate(self, author: Author) -> Path | None:
        """Return the .blend of an author, or None if it is gone or was never saved."""
        if author.blend not in self._located:
            self._located[author.blend] = self._origin.locate(author.blend, self.root)
        return self._located[author.blend]

    def updated(self, path: Path, update: Update, found: Any) -> Json:
        """Return what the file at `path` gets in place of the definition `found`, which is None if it has none."""
        file, shape = self.name_of(path), update.kind.shape
        note = self._note(file, update.key)
        untouched, staying = {}, update.untouched | update.merged_apart.keys()
        if isinstance(found, dict):
            untouched = {key: value for key, value in found.items() if key in staying}
            found = {key: value for key, value in found.items() if key not in untouched}
        ours = Version.of(update.content, shape)
        author = self._complete(update.author, note)
        rival = self._rival(note, author, ours.digests, update.kind) if note and found is not None else ""
        if rival and not update.kind.is_clip:
            self._files.ledger.rival = rival

        if found is None or found == update.content:
            result = update.content
        elif note is None or rival or (note.author.imported and not author.imported):
            result = self._replaced(path, update, found, rival)
        else:
            last = {key: value for key, value in note.parts.items() if key not in staying}
            result = self._merged(path, update, last, Version.of(found, shape), ours)

        carried = {key: value for key, value in note.parts.items() if key in update.untouched} if note else {}
        carried |= digests_of({key: value for key, value in update.merged_apart.items() if value}, shape)
        is_taken_over = found is not None and bool(author.imported) and not (note and (rival or self._is_own(note)))
        is_adopted = is_taken_over or bool(note and note.is_adopted)
        new = Note(file, update.key, update.kind.name, author, ours.digests | carried, is_adopted)
        if note and author.imported and not note.author.imported and note.parts == new.parts:
            # To import a definition and to export it unchanged does not make it one's own.
            new = note
        self.written[file, update.key] = new
        self.superseded += [note] if note else []
        self._store(new)
        if not new.parts:
            self.forget(new)
        return result | untouched

    def mirror(self, path: Path, key: str, copy: Path) -> None:
        """Note that the file `copy` gets the same as the file at `path`, in which a definition has been updated."""
        note = replace(self.written[self.name_of(path), key], file=self.name_of(copy))
        self.written[note.file, key] = note
        self._store(note)

    def keep(self, path: Path, key: str) -> None:
        """Say that a definition is still wanted, although it is not written this time."""
        if note := self._note(self.name_of(path), key):
            self.written[note.file, key] = note

    def note_of(self, path: Path, key: str) -> Note | None:
        """Return the note of a definition in the file at `path`, or None if the record has none."""
        return self._note(self.name_of(path), key)

    def is_own(self, path: Path, key: str) -> bool:
        """Return whether the last export of a definition may have been from this .blend, after an import."""
        note = self.note_of(path, key)
        return note is not None and self._is_own(note)

    def _is_own(self, note: Note) -> bool:
        blend = self.locate(note.author)
        return bool(note.author.imported) and (blend is None or self._origin.is_own_file(blend))

    def follow(self, key: str, holders: list[Path]) -> None:
        """Move the note of a definition that was moved by hand. `holders` has all the files that define it now."""
        names = [self.name_of(path) for path in holders]
        if not names or any(self._note(name, key) for name in names):
            return
        for file in list(self._by_file()):
            note = self._note(file, key)
            if note and note.author.target == self._origin.target:
                self.forget(note)
                self._store(replace(note, file=names[0]))
                return

    def forget(self, note: Note) -> None:
        """Remove a note from the record."""
        by_file = self._by_file()
        by_file[note.file].pop(note.key)
        if not by_file[note.file]:
            del by_file[note.file]

    def sort(self) -> None:
        """Put the notes in an order that does not depend on the order of the exports."""
        by_file = {file: notes for file, notes in self._by_file().items() if isinstance(notes, dict)}
        self._files.record(self.root)[DEFINITIONS] = {
            file: dict(sorted(by_file[file].items())) for file in sorted(by_file)
        }

    def name_of(self, path: Path) -> str:
        """Return the name by which the record knows a file."""
        return path.relative_to(self.root).as_posix()

    def _complete(self, author: Author, note: Note | None) -> Author:
        """Return the author with what only the origin knows."""
        target = self._origin.target
        if not self._files.folder:
            # A file that the user has named is no leftover when the next export goes elsewhere.
            target = note.author.target if note else ""
        action = author.action if author.action in self._origin.clips else ""
        return replace(author, blend=self._blend, target=target, action=action)

    def _rival(self, note: Note, author: Author, ours: Digests, kind: Kind) -> str:
        """Return the name of the .blend or the armature that a note is from, if that has a different model."""
        origin, earlier = self._origin, note.author
        blend = self.locate(earlier)
        if origin.is_own_file(blend) or not (earlier.blend or origin.blend):
            return earlier.armature if origin.other_models.get(earlier.armature) == earlier.model else ""
        if not earlier.blend:
            return ""
        name = str(blend or PurePosixPath(earlier.blend).name)
        # An import brings the earlier model itself into another file.
        if blend and origin.blend and (earlier.imported or not author.imported):
            return name
        if kind.is_clip:
            return self._files.ledger.rival
        # The earlier file may have been moved, or be on another computer. Only the models can tell.
        return "" if _are_related(note.parts.get(kind.body), ours.get(kind.body)) else name

    def _replaced(self, path: Path, update: Update, found: Any, rival: str) -> Json:
        """Return Blender's definition in place of one that is not known to be its own, and back that up."""
        result = update.replacing(found)
        new_parts = dict(parts_of(digests_of(result, update.kind.shape)))
        if not os.path.lexists(path):
            return result
        if any(new_parts.get(keys) != digest for keys, digest in parts_of(digests_of(found, update.kind.shape))):
            if rival:
                (update.kind.report_rival or report_rival)(path, rival, self._files, self._report)
            else:
                report_unnoted(path, self._files, self._report)
        return result

    def _merged(self, path: Path, update: Update, last: Digests, found: Version, ours: Version) -> Json:
        merge = PartMerge(last, found, ours, update.kind.shape)
        result: Json = {} if merge.result is ABSENT else merge.result
        kept, conflicts = merge.kept, merge.conflicts
        if kept and update.mended and (mended := update.mended(result)) != result:
            before = dict(parts_of(digests_of(result, update.kind.shape)))
            after = dict(parts_of(digests_of(mended, update.kind.shape)))
            conflicts += [".".join(keys) for keys in before | after if before.get(keys) != after.get(keys)]
            result, kept = mended, PartMerge(last, Version.of(mended, update.kind.shape), ours, update.kind.shape).kept

        name, clip = update.key.partition(KEY_SEPARATOR)[0], update.author.action or None
        if conflicts:
            template = (
                'In "{name}", the hand edits at {paths} clash with what Blender has now. The game will show '
                'Blender\'s version, and the edited file is kept as "{backup}".'
            )
            args = {"name": name, "paths": listed(conflicts, _MOST_LISTED), "backup": self._files.back_up(path)}
            self._report.add(codes.HAND_EDIT_REPLACED(template, args=args, file=str(path), clip=clip))
        if kept:
            template = 'In "{name}", the hand edits at {paths} are kept, so there the game differs from Blender.'
            args = {"name": name, "paths": listed(kept, _MOST_LISTED)}
            remedy = "To use Blender's version, delete that definition from the file, and export again."
            self._report.add(codes.HAND_EDIT_KEPT(template, args=args, remedy=remedy, file=str(path), clip=clip))
        return result

    def _by_file(self) -> Json:
        record = self._files.record(self.root)
        if not isinstance(record.get(DEFINITIONS), dict):
            record[DEFINITIONS] = {}
        by_file: Json = record[DEFINITIONS]
        return by_file

    def _note(self, file: str, key: str) -> Note | None:
        """Return a note of the record. One that is malformed counts as missing."""
        notes = self._by_file().get(file)
        entry = notes.get(key) if isinstance(notes, dict) else None
        match entry:
            case {"kind": str(kind), "from": dict(stated), "parts": dict(parts), **others}:
                author = Author(**{each.name: str(stated.get(each.name, "")) for each in fields(Author)})
                return Note(file, key, kind, author, parts, "adopted" in others)
        return None

    def _store(self, note: Note) -> None:
        entry: Json = {"kind": note.kind, "from": {key: value for key, value in asdict(note.author).items() if value}}
        if note.is_adopted:
            entry["adopted"] = True
        by_file = self._by_file()
        if not isinstance(by_file.get(note.file), dict):
            by_file[note.file] = {}
        by_file[note.file][note.key] = entry | {"parts": note.parts}


def report_rival(path: Path, rival: str, files: FileSet, report: Report) -> None:
    """Back up a file in which the model from the .blend or the armature `rival` is replaced, and warn of that."""
    template = (
        'This file was written by "{other}" for another model of the same name, which the game will no longer show. '
        'The old file is kept as "{backup}".'
    )
    args = {"other": rival, "backup": files.back_up(path)}
    report.add(codes.REPLACES_OTHER_MODEL(template, args=args, file=str(path)))


def report_unnoted(path: Path, files: FileSet, report: Report) -> None:
    """Back up a file in which values are replaced that the record does not know to be Blender's, and say so."""
    template = 'The export replaces values in this file that may exist nowhere else, so it is kept as "{backup}".'
    report.add(codes.OLD_VERSION_KEPT(template, args={"backup": files.back_up(path)}, file=str(path)))


def is_inside(name: str) -> bool:
    """Return whether a name stays inside the pack. The record comes with the pack, so anyone may have written it."""
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name


def _are_related(earlier: Digests, ours: Digests) -> bool:
    """Return whether two models, given by the digests of their bones, share half of their names or any cubes."""
    if not (isinstance(earlier, dict) and isinstance(ours, dict)):
        return True
    if 2 * len(earlier.keys() & ours.keys()) >= min(len(earlier), len(ours)):
        return True
    earlier_cubes = [digest for keys, digest in parts_of(earlier) if keys[-1] == "cubes"]
    return any(digest in earlier_cubes for keys, digest in parts_of(ours) if keys[-1] == "cubes")
