"""Reports what a renamed or deleted action or model has left in the pack, and removes it if the user asks.

Only what Blockrig wrote is removed, and only if nobody has edited it and nothing that stays refers to it.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from ..report import codes
from ..report.findings import BlockrigError, Finding, Report
from . import file_tree, json_read
from .definitions import DEFINITIONS, Author, Definitions, Kind, Note, is_inside
from .file_set import FileSet, digest
from .json_read import Json
from .pack_writer import is_atlas

_BETWEEN_NAMES = re.compile(r"[^\w:./-]+")


@dataclass(eq=False)
class _Leftover:
    """A definition, a file or an entry of a list of textures that is no longer exported."""

    path: Path
    name: str
    """What the user is told that it is."""
    known_as: list[str]
    """The names by which other files refer to it."""
    without: Callable[[Json], Json]
    """Returns the file's JSON without it, which is empty if the file goes."""
    forget: Callable[[], object]
    is_edited: bool
    is_only_copy: bool = False
    group: object = None
    """Leftovers of one group, such as a clip and its layer file, go together or not at all."""
    user: Path | None = None
    """A file that stays and that needs it."""

    @property
    def can_go(self) -> bool:
        """Whether the fix removes it."""
        return not self.is_edited and self.user is None


class Leftovers:
    """The leftovers of the exported models. Making one has them settled when `files` is finished.

    `kinds` has every kind of definition that the target has.
    """

    def __init__(self, definitions: Definitions, kinds: Iterable[Kind], files: FileSet, report: Report) -> None:
        self._definitions = definitions
        self._kinds = {kind.name: kind for kind in kinds}
        self._files = files
        self._origin = files.origin
        self._report = report
        self._references: list[tuple[Path, str, Callable[[Json], Json]]] = []
        files.ledger.last_steps.append(self._settle)

    def add_reference(self, path: Path, identifier: str, without: Callable[[Json], Json]) -> None:
        """Say that Blockrig wrote a reference to `identifier` into a file, which goes if that definition goes."""
        self._references.append((path, identifier, without))

    def _settle(self) -> None:
        notes = list(self._left_notes()) if self._files.folder else []
        # A model also gets another owner when only the prefix of its ids changes.
        owners_now = {note.author.owner for note in self._definitions.written.values()}
        moved = [note for note in notes if self._is_renamed(note) or note.author.owner not in owners_now]
        former_owners = {note.author.owner for note in moved if note.author.owner}
        former_owners -= {owner for _, owner in self._files.ledger.noted}
        leftovers = [*self._left_definitions(notes), *self._left_files(notes, former_owners)]
        if leftovers:
            self._find_users(leftovers)
            if self._origin.removes_leftovers:
                self._remove(leftovers, former_owners)
            for leftover in leftovers:
                if not is_atlas(leftover.path.parent.name + "/" + leftover.path.name):
                    self._report.add(self._finding(leftover))
        self._definitions.sort()

    def _left_notes(self) -> Iterator[Note]:
        """Yield the note of each definition that these models have exported, and would not export now."""
        origin, written = self._origin, self._definitions.written
        exported_actions = {note.author.action for note in written.values()}
        by_model: dict[Author, list[Note]] = {}
        for note in [*self._definitions.notes(), *self._definitions.superseded]:
            by_model.setdefault(_model_of(note), []).append(note)

        for model, notes in by_model.items():
            left = [note for note in notes if (note.file, note.key) not in written and note.kind in self._kinds]
            if not left or model.target != origin.target or not self._is_ours(model, notes):
                continue
            for note in left:
                is_renamed, action = self._is_renamed(note), note.author.action
                if is_renamed and note.is_adopted:
                    # A model that was imported and then renamed is a new one, and the original stays in use.
                    continue
                if not self._kinds[note.kind].is_clip:
                    is_left = origin.has_geometry
                elif not (model.blend or origin.blend) and action and action not in origin.earlier_clips:
                    # Another scene that was never saved has exported this clip for a rig of the same name.
                    is_left = False
                else:
                    is_gone = bool(action) and (action not in origin.clips or action in exported_actions)
                    is_left = origin.has_all_clips and (is_renamed or is_gone)
                if is_left:
                    yield note

    def _is_renamed(self, note: Note) -> bool:
        return note.author.model not in self._origin.models.values()

    def _is_ours(self, model: Author, notes: list[Note]) -> bool:
        """Return whether the model that made these notes is one of the exported ones, perhaps under another name."""
        origin, written = self._origin, self._definitions.written
        has_our_name = model.armature in origin.models or model.model in origin.models.values()
        if not has_our_name and model.model in origin.other_models.values():
            return False
        if model.armature in origin.other_models and model.armature not in origin.models:
            return False
        blend = self._definitions.locate(model)
        if blend and not origin.is_own_file(blend):
            return False
        if (model.armature, model.model) in origin.earlier_models:
            return True
        repeated = [note for note in notes if self._is_repeated(note)]
        if blend:
            return has_our_name or bool(repeated)
        if not origin.blend or any(note.author.imported and note.author.blend for note in written.values()):
            return False
        # The earlier file is gone. It may be this one before it was moved or first saved, or be on another computer.
        if PurePosixPath(model.blend).name == origin.blend.name:
            return has_our_name or bool(repeated)
        shared = [*repeated, *(note for note in notes if (note.file, note.key) in written)]
        return has_our_name and any(note.author.action for note in shared)

    def _is_repeated(self, note: Note) -> bool:
        """Return whether this export writes the same keys or the same mesh as a note has, under any name."""
        body = self._kinds[note.kind].body if note.kind in self._kinds else ""
        return any(
            new.kind == note.kind and (new.parts.get(body) == note.parts.get(body) if body else new.parts == note.parts)
            for new in self._definitions.written.values()
        )

    def _left_definitions(self, notes: list[Note]) -> Iterator[_Leftover]:
        for note in notes:
            kind, path = self._kinds[note.kind], self._definitions.root / note.file
            with suppress(BlockrigError):
                found = kind.find(self._files.existing(path), note.identifier)
                if found is None:
                    self._definitions.forget(note)
                    continue
                # In a pack for Java Edition, a name without a namespace means something only inside its own file.
                is_local = bool(_namespace_folder_of(note.file)) and ":" not in note.identifier
                yield _Leftover(
                    path,
                    note.identifier,
                    [note.identifier] if kind.can_be_named and not is_local else [],
                    without=partial(_without_definition, kind, note.identifier),
                    forget=partial(self._definitions.forget, note),
                    is_edited=note.is_adopted or note.differs_from(found, kind),
                    is_only_copy=not self._is_repeated(note),
                    group=note.identifier,
                )

    def _left_files(self, notes: list[Note], former_owners: set[str]) -> Iterator[_Leftover]:
        """Yield the entities, textures and other files that the models have written before, and not now."""
        ledger = self._files.ledger
        pictures = {name for note in notes for name in self._kinds[note.kind].pictures(note.identifier)}
        for (root, owner), noted_now in ledger.noted.items():
            own_notes = self._notes_of(root, owner)
            left = set(own_notes) if (root, owner) in ledger.complete else own_notes.keys() & pictures
            # A geometry that has moved to another namespace has left its textures in the old one.
            for note in notes:
                folder = _namespace_folder_of(note.file)
                if folder and note.author.owner == owner and not self._kinds[note.kind].is_clip:
                    left |= {name for name in own_notes if name.startswith(f"{folder}/textures/")}
            for name in sorted(left - noted_now):
                if not is_atlas(name):
                    yield from self._left_file(root, name, own_notes)
            for name in filter(is_atlas, own_notes):
                entries = _object(_object(own_notes[name]).get("texture_data"))
                gone = left - noted_now
                keys = [key for key, each in entries.items() if f"{_object(each).get('textures')}.png" in gone]
                yield from self._left_atlas_entries(root, name, own_notes, keys)
        for root in dict.fromkeys(root for root, _ in ledger.noted):
            in_use = {name for key, notes in self._owners_of(root) if key not in former_owners for name in notes}
            for owner in sorted(former_owners):
                former_notes = self._notes_of(root, owner)
                for name in sorted(former_notes):
                    if is_atlas(name):
                        entries = _object(_object(former_notes[name]).get("texture_data"))
                        yield from self._left_atlas_entries(root, name, former_notes, list(entries))
                    elif name not in in_use:
                        yield from self._left_file(root, name, former_notes)

    def _left_file(self, root: Path, name: str, notes: Json) -> Iterator[_Leftover]:
        path, note = root / name, notes[name]
        if not is_inside(name) or path.suffix == ".lang" or path in self._files.contents:
            return
        with suppress(BlockrigError):
            content = self._files.existing_bytes(path)
            if content is None:
                return
            forget = partial(notes.pop, name)
            if path.suffix == ".json":
                is_edited = self._files.existing(path) != note
                yield _Leftover(path, path.name, self._names_defined_in(note), lambda _: {}, forget, is_edited)
                return
            # Java Edition names a texture by its namespace, and Bedrock by its path without the suffix.
            in_java = name.removeprefix("assets/").replace("/", ":", 1)
            in_a_model = in_java.replace(":textures/", ":", 1).partition(".png")[0]
            known_as = [name, name.rpartition(".")[0], in_java, in_a_model]
            is_only_copy = content not in self._files.contents.values()
            yield _Leftover(path, path.name, known_as, lambda _: {}, forget, digest(content) != note, is_only_copy)

    def _left_atlas_entries(self, root: Path, name: str, notes: Json, keys: list[str]) -> Iterator[_Leftover]:
        if not is_inside(name):
            return
        with suppress(BlockrigError):
            found = _object(self._files.existing(root / name).get("texture_data"))
            for key in filter(found.__contains__, keys):
                is_edited = found[key] != notes[name]["texture_data"][key]
                without, forget = partial(_without_atlas_entry, key), partial(_forget_atlas_entry, notes, name, key)
                yield _Leftover(root / name, key, [key], without, forget, is_edited)

    def _names_defined_in(self, document: Any) -> list[str]:
        """Return the ids of all that a file defines, such as an entity or clips, unless this export uses them anew."""
        names = []
        for member in map(_object, _object(document).values()):
            names += [key for key in member if key.startswith(("controller.", "animation."))]
            identifier = _object(member.get("description")).get("identifier")
            quoted = json.dumps(identifier).encode()
            if isinstance(identifier, str) and not any(quoted in each for each in self._files.contents.values()):
                names.append(identifier)
        return names

    def _find_users(self, leftovers: list[_Leftover]) -> None:
        """Give each leftover that something still needs its `user`. What stays can in turn need other leftovers."""
        documents = self._documents_naming([name for leftover in leftovers for name in leftover.known_as])
        while True:
            going = [leftover for leftover in leftovers if leftover.can_go]
            users: dict[object, Path] = {each.group: each.path for each in leftovers if each.group and not each.can_go}
            for path, document in documents.items():
                users |= dict.fromkeys(_names_in(self._without(going, path, document)), path)
            for leftover in going:
                keys = [*(name.lower() for name in leftover.known_as), leftover.group]
                leftover.user = next((users[key] for key in keys if key in users), None)
            if all(leftover.can_go for leftover in going):
                return

    def _documents_naming(self, names: list[str]) -> dict[Path, Json]:
        """Return the JSON files of the packs, as they will be, in whose text one of the names occurs."""
        roots = {self._definitions.root, *(root for root, _ in self._files.ledger.noted)}
        paths = {file.path for root in roots if root.is_dir() for file in file_tree.files_of(root).values()}
        documents = {}
        for path in sorted(paths | self._files.contents.keys()):
            with suppress(BlockrigError):
                if path.suffix.lower() == ".json" and json_read.mentions(self._files.existing_bytes(path), names):
                    documents[path] = self._files.existing(path)
        return documents

    def _without(self, going: list[_Leftover], path: Path, document: Json) -> Json:
        """Return a file's JSON without the leftovers that are going, and without Blockrig's references to them."""
        for leftover in going:
            if leftover.path == path:
                document = leftover.without(document)
        names = {leftover.name for leftover in going}
        for referrer, identifier, without in self._references:
            if referrer == path and identifier in names:
                document = without(document)
        return document

    def _remove(self, leftovers: list[_Leftover], former_owners: set[str]) -> None:
        going = [leftover for leftover in leftovers if leftover.can_go]
        for leftover in going:
            leftover.forget()
            if leftover.is_only_copy:
                self._files.back_up(leftover.path)
        for path in dict.fromkeys([*(each.path for each in going), *(path for path, _, _ in self._references)]):
            old = self._files.existing(path) if path.suffix == ".json" else {}
            new = self._without(going, path, old)
            if not new:
                self._files.remove(path)
            elif new != old:
                if path not in self._files.contents:
                    self._files.shared.add(path)
                self._files.put(path, new)
        for root in dict.fromkeys(root for root, _ in self._files.ledger.noted):
            for owner in sorted(former_owners):
                self._remove_owner(root, owner)

    def _remove_owner(self, root: Path, owner: str) -> None:
        """Remove a former model's lines from the language files, and its notes, once its JSON files are gone."""
        notes = self._notes_of(root, owner)
        if any(name.endswith(".json") and not is_atlas(name) for name in notes):
            return
        others = [other for key, other in self._owners_of(root) if key != owner]
        for name in [name for name in notes if name.endswith(".lang") and is_inside(name)]:
            in_use = {key for other in others for key in _object(other.get(name))}
            own_lines = {f"{key}={text}" for key, text in _object(notes.pop(name)).items() if key not in in_use}
            if content := self._files.existing_bytes(root / name):
                lines = json_read.decoded(content, root / name).splitlines(keepends=True)
                text = "".join(line for line in lines if line.rstrip() not in own_lines)
                self._files.put_shared(root / name, text.encode(json.detect_encoding(content)))
        for name in [name for name in notes if is_atlas(name)]:
            del notes[name]

    def _finding(self, leftover: _Leftover) -> Finding:
        name, file = leftover.name, str(leftover.path)
        if leftover.can_go and not self._origin.removes_leftovers:
            template = '"{name}" is left from an earlier export of this model, and the game still loads it.'
            return codes.LEFT_OVER(template, args={"name": name}, file=file)
        if leftover.can_go and leftover.is_only_copy:
            template = '"{name}" was left from an earlier export, and is removed. The old file is kept as "{backup}".'
            return codes.FIXED(template, args={"name": name, "backup": self._files.back_up(leftover.path)}, file=file)
        if leftover.can_go:
            return codes.FIXED(
                '"{name}" was left from an earlier export, and is removed.', args={"name": name}, file=file
            )
        if leftover.user:
            template = '"{name}" is no longer exported, but "{user}" needs it, so the game goes on using it as it was.'
            remedy = "Change or delete that file. Then export with --fix, or click Fix after an export."
            finding = codes.LEFT_OVER(
                template, args={"name": name, "user": "/".join(leftover.user.parts[-2:])}, remedy=remedy, file=file
            )
        else:
            template = '"{name}" is no longer exported, but it has work from outside Blender, so it stays in the game.'
            finding = codes.LEFT_OVER(
                template, args={"name": name}, remedy="Delete it, unless you still use it.", file=file
            )
        return replace(finding, fixable=False)

    def _notes_of(self, root: Path, owner: str) -> Json:
        return _object(self._files.record(root).get(owner))

    def _owners_of(self, root: Path) -> list[tuple[str, Json]]:
        return [(key, _object(notes)) for key, notes in self._files.record(root).items() if key != DEFINITIONS]


def _model_of(note: Note) -> Author:
    return replace(note.author, action="", imported="", owner="")


def _namespace_folder_of(name: str) -> str:
    """Return the folder, such as "assets/zoo", of a file for Java Edition. It is empty for any other file."""
    parts = name.split("/")
    return "/".join(parts[:2]) if parts[0] == "assets" and len(parts) > 2 else ""


def _without_definition(kind: Kind, identifier: str, document: Json) -> Json:
    return kind.without(document, identifier)


def _without_atlas_entry(key: str, atlas: Json) -> Json:
    return atlas | {"texture_data": {name: entry for name, entry in atlas["texture_data"].items() if name != key}}


def _forget_atlas_entry(notes: Json, name: str, key: str) -> None:
    notes[name] = _without_atlas_entry(key, notes[name])


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _names_in(document: Json) -> set[str]:
    """Return each text of a file in lower case, and each name inside one, such as the ids in a constructor."""
    names = set()
    pending: list[Any] = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            names |= {value.lower(), *_BETWEEN_NAMES.split(value.lower())}
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += value.values()
    return names
