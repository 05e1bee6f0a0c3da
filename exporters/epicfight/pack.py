"""Where the files of an Epic Fight or TiedUp pack go: under `assets` for clients, and under `data` for servers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.files.definitions import KEY_SEPARATOR, Author, Definitions, Kind, Update, report_unnoted
from ...core.files.file_set import FileSet
from ...core.files.json_read import Json
from ...core.files.leftovers import Leftovers
from ...core.files.pack_writer import PackWriter
from ...core.files.three_way_merge import with_changes
from ...core.formats.epicfight.pack import definition_kinds
from ...core.formats.epicfight.settings import EpicFightClip
from ...core.report import codes
from ...core.report.findings import Report
from .converted import GameModel

_SIDES = {None: ("assets",), "resources": ("assets",), "data": ("data",), "both": ("assets", "data")}
"""The top folders that get a copy of each clip and armature, by the kind of pack."""


class PackFolder:
    """The folder of one export. `kind` is "resources", "data" or "both", or None for the files alone."""

    def __init__(self, kind: str | None, game_model: GameModel, files: FileSet, report: Report) -> None:
        self.kind = kind
        self._files = files
        self._report = report
        # All models share one set of notes, because every starter is named alike and a rig can be renamed.
        self.writer = PackWriter(files.root, "java", files, report)
        self.origin = files.origin
        self._model = Author(game_model.model.armature, game_model.model.name)
        self._definitions = Definitions(files.root, files, report)
        self.leftovers = Leftovers(self._definitions, definition_kinds.ALL, files, report)

    def author_of(self, clip: EpicFightClip | None) -> Author:
        """Return where a clip comes from, or with None, where the model's other files come from."""
        if clip is None:
            return self._model
        # A clip that an earlier version of Blockrig imported has only its constructor to show for it.
        imported = clip.foreign.get("import", {}).get("mark") or (
            "yes" if clip.format_settings.imported_command else ""
        )
        return replace(self._model, action=clip.source, imported=str(imported))

    def path_of(self, name: str) -> Path:
        """Return the path of a file of the pack."""
        return self.writer.root / name

    def existing_on_either_side(self, name: str, kind: Kind, key: str) -> Json:
        """Return the fields of a file that clients and servers both read. `name` starts at the namespace's folder.

        If only one of the two copies was edited by hand, it is that one.
        """
        edited = self._edited_sides(name, kind, key)
        if len(edited) == 1:
            return self.writer.existing(f"{edited[0]}/{name}")
        return self.writer.existing(f"data/{name}") | self.writer.existing(f"assets/{name}")

    def put_for_both_sides(self, name: str, update: Update, finished: Callable[[Json], Json]) -> None:
        """Merge a file that clients and servers both read. A copy that exists is updated in any kind of pack.

        `finished` takes the merged content, and returns it with the members that are merged apart.
        """
        found = self.existing_on_either_side(name, update.kind, update.key)
        edited = self._edited_sides(name, update.kind, update.key)
        present = [side for side in ("assets", "data") if self.writer.existing(f"{side}/{name}")]
        sides = dict.fromkeys([*edited, *present, *_SIDES[self.kind]])
        first, *copies = (self.path_of(f"{side}/{name}") for side in sides)
        content = finished(self._definitions.updated(first, update, found or None))
        for copy in copies:
            old = self._files.existing(copy)
            if len(edited) > 1 and old not in (content, self._files.existing(first)):
                report_unnoted(copy, self._files, self._report)
            self._definitions.mirror(first, update.key, copy)
        for side in sorted(sides):
            self._files.put(self.path_of(f"{side}/{name}"), content)

    def has_place_for(self, name: str) -> bool:
        """Return whether this kind of pack holds the file `name`, and tell the user if it does not."""
        side = name.partition("/")[0]
        if self.kind is None or side in _SIDES[self.kind]:
            return True
        if side == "data":
            template = 'A resource pack does not hold "{file}", so it is not written. It belongs in a data pack.'
        else:
            template = 'A data pack does not hold "{file}", so it is not written. It belongs in a resource pack.'
        self._report.add(codes.OTHER_HALF(template, args={"file": name}))
        return False

    def keep(self, name: str, identifier: str) -> None:
        """Say that a file is still wanted, although it is not written this time."""
        self._definitions.keep(self.path_of(name), identifier)

    def put_fields(
        self,
        name: str,
        kind: Kind,
        identifier: str,
        ours: Json,
        clip: EpicFightClip | None = None,
        imported: Json | None = None,
    ) -> Json:
        """Merge the fields `ours` into a file, remove those that have been cleared since, and return what is written.

        `imported` is the file as an import found it. The first export then changes only what differs from that. An
        imported `clip` has notes of its own, so it never clears what the original has set since.
        """
        author, path = self.author_of(clip), self.path_of(name)
        key = f"{identifier}{KEY_SEPARATOR}{author.imported}" if author.imported else identifier
        if imported is not None and not author.imported:
            author = replace(author, imported="yes")
        if ours and not self.has_place_for(name):
            self._definitions.keep(path, key)
            return {}
        old = self.writer.existing(name)
        # Blockrig 0.1.0 noted only the names of the fields that it wrote.
        noted = None if author.imported else self.writer.noted(name)
        earlier_keys = noted if isinstance(noted, list) else []
        if not (ours or imported or earlier_keys or self._definitions.note_of(path, key)):
            return {}
        if noted is not None:
            self.writer.forget(name)

        def replacing(found: Json) -> Json:
            if imported:
                return dict(with_changes(found, imported, ours))
            return {field: value for field, value in found.items() if field not in earlier_keys} | ours

        update = Update(kind, key, ours, author, replacing, partial(definition_kinds.mended_keys, ours))
        content = self._definitions.updated(path, update, old or None)
        if content or old:
            self._files.must_agree.add(path)
            self.writer.replace(name, content)
        return content

    def back_up(self, name: str) -> str:
        """Keep a file as it is on disk under another name, and return that name."""
        return self._files.back_up(self.path_of(name))

    def _edited_sides(self, name: str, kind: Kind, key: str) -> list[str]:
        """Return the top folders whose copy of a file is not known to be as Blockrig wrote it, if that matters."""
        copies = {side: self.writer.existing(f"{side}/{name}") for side in ("assets", "data")}
        if not all(copies.values()):
            return []
        notes = {side: self._definitions.note_of(self.path_of(f"{side}/{name}"), key) for side in copies}
        if copies["assets"] == copies["data"] and all(notes.values()):
            return []
        return [side for side, note in notes.items() if note is None or note.differs_from(copies[side], kind)]
