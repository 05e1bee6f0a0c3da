"""Tells which of an imported model's geometry and clips stay as the pack has them, since Blender has not changed them.

An export would spell them in its own way, and fit the keys anew. The pack's own version is the exact one, other
models may share it, and it may have been edited since the import.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....core.files.definitions import Definitions
from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE, Json
from ....core.formats.bedrock import geckolib_clips
from ....core.formats.bedrock.animation.read import read_clip
from ....core.formats.bedrock.definition_kinds import find_clip
from ....core.formats.bedrock.entity import sameness
from ....core.formats.bedrock.entity.definition import ROOTS
from ....core.formats.bedrock.geometry import bounds
from ....core.formats.bedrock.geometry.read import GeometryEntry, geometry_entries
from ....core.report import codes
from ....core.report.findings import BlockrigError, Report
from ....core.targets import Feature
from ..converted import ConvertedModel, read_back
from .destination import PackOnDisk


class Untouched:
    """The questions of one model. Each takes the `holders`, which are the files that define the identifier."""

    def __init__(self, model: ConvertedModel, definitions: Definitions, files: FileSet, report: Report) -> None:
        self._model = model
        self._origin = origin = model.imported.origin
        self._definitions = definitions
        self._files = files
        self._report = report
        self._for_mod = not model.dialect.target.has(Feature.ENTITY_PACK)
        self._is_entity = bool(origin.root and files.folder) and not self._for_mod
        self._originals = {identifier.lower(): clip for identifier, clip in origin.clips.items()}
        # The entity's own pack goes on taking from the game, or from a base pack, what it took from there.
        self._borrowed = origin.borrowed if origin.borrowed and self._is_entity and self._has_definition() else ()

    def clip_stays(self, identifier: str, holders: list[Path]) -> bool:
        """Return whether a clip need not be written."""
        original = self._originals.get(identifier.lower())
        if original is None or identifier not in self._model.imported.untouched_clips:
            return False
        language = self._model.dialect.language

        def is_same() -> bool:
            # The export is what gives each of these events a time of its own.
            if self._for_mod and any(geckolib_clips.check_event_lists(Node(original, NOWHERE))):
                return False
            ours = read_clip(identifier, Node(self._model.clips.content[identifier], NOWHERE), language)
            theirs = read_clip(identifier, Node(original, NOWHERE), language)
            return sameness.is_same_clip(ours, theirs, self._model.outline)

        found = {path: find_clip(self._files.existing(path), identifier) for path in holders}
        return self._stays(identifier, found, original, is_same)

    def geometry_stays(self, holders: list[Path], writes_clips: bool) -> bool:
        """Return whether the geometry need not be written."""
        model, origin = self._model, self._origin
        if holders and not origin.parts:
            # Release 0.1.0 kept no geometry, but one that draws what the pack has needs no writing either.
            origin = replace(origin, parts={"models": {origin.geometry: self._files.existing(holders[0])}})
        entry = self._geometry_in(origin.parts.get("models", {}).get(origin.geometry, {}))
        if entry is None or model.identifier != origin.geometry:
            return False
        entries = {path: self._geometry_in(self._files.existing(path)) for path in holders}
        found = {path: each.node.value for path, each in entries.items() if each}

        def is_same() -> bool:
            assert model.geometry
            theirs, ours = origin.read_geometry(self._for_mod), read_back(model.geometry, model.identifier)
            if theirs is None or not sameness.is_same_geometry(ours, theirs, origin.instances):
                return False
            is_edited = any(each != entry.node.value for each in found.values())
            if not writes_clips or entry.is_legacy or self._for_mod or is_edited:
                return True
            # A new or changed clip may leave the visible bounds.
            stated = entry.description.without(())
            return stated | bounds.enclosing_fields(model.geometry["description"], stated) == stated

        return self._stays(model.identifier, found, entry.node.value, is_same)

    def _stays(self, identifier: str, found: dict[Path, object], original: object, is_same: Callable[[], bool]) -> bool:
        """Return whether a definition is left as it is `found` in some files, and if so, keep those."""
        found = {path: each for path, each in found.items() if each is not None}
        path = max(found, key=lambda path: found[path] == original, default=None)
        if self._model.imported.is_new_entity or (path is None and identifier.lower() not in self._borrowed):
            return False
        is_edited = path is not None and found[path] != original
        if path and is_edited:
            is_source = self._is_entity or self._definitions.name_of(path) == self._origin.files.get(identifier)
            # What an earlier export wrote is merged as usual, since Blender may have gone back from that to the import.
            if not (is_source and self._files.folder) or self._definitions.is_own(path, identifier):
                return False
        try:
            if not is_same():
                return False
        except BlockrigError:
            # What cannot be read back is written, so that the check of the export finds its fault.
            return False
        if path:
            self._definitions.keep(path, identifier)
            self._files.put(path, self._files.existing(path))
            self._files.shared.add(path)
        if is_edited:
            finding = codes.HAND_EDIT_KEPT(
                '"{name}" differs here from the one that was imported. It is kept, so there the game differs from '
                "Blender.",
                args={"name": identifier},
                remedy="To use Blender's version, delete that definition from the file, and export again.",
                file=str(path),
            )
            self._report.add(finding)
        return True

    def _geometry_in(self, document: Json) -> GeometryEntry | None:
        with suppress(BlockrigError):
            for entry in geometry_entries(Node(document, NOWHERE)):
                if entry.identifier.lower() == self._model.identifier.lower():
                    return entry
        return None

    def _has_definition(self) -> bool:
        folder = next(folder for folder, root in ROOTS.items() if root == self._origin.root)
        descriptions = PackOnDisk(self._files.root).definitions(folder, self._origin.root).values()
        return any(description["identifier"].value == self._origin.game_id for description in descriptions)
