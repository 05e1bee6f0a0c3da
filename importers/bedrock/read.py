"""Reads what is to be imported from Bedrock and GeckoLib files and packs. Nothing here changes the scene."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bpy.types import Object

from ...core import names
from ...core.files.file_tree import Tree, on_disk
from ...core.files.json_node import Node
from ...core.formats.bedrock import geckolib
from ...core.formats.bedrock.animation.read import FileClip, read_clips
from ...core.formats.bedrock.entity.origin import name_in_pack, namespace_of
from ...core.formats.bedrock.geckolib_clips import loaded_clips
from ...core.formats.bedrock.geckolib_files import ModFiles
from ...core.formats.bedrock.geometry.read import FileGeometry, GeometryEntry, geometry_entries, read_geometry
from ...core.formats.bedrock.pack.read import PackStack, layer_of, pack_around
from ...core.formats.bedrock.simulation.packs import Packs, open_packs
from ...core.formats.bedrock.source import is_for_mod, target_by_folder
from ...core.formats.source import Match
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ..pipeline import ImportChoice
from .entities import Entity, read_entity

_EVERY_GEOMETRY = "all"


@dataclass(frozen=True)
class ChosenGeometry:
    """A geometry that is to be built."""

    geometry: FileGeometry
    entry: GeometryEntry
    """The geometry as its file has it."""
    ancestors: list[GeometryEntry]
    """The geometries that it inherits from."""
    path: Path
    """The file or pack that the user named, and that has this geometry."""
    target: str | None
    """The id of the target that its file was made for, if that is known."""
    name: str = ""
    """The model's name, if its identifier does not give one."""


@dataclass(frozen=True)
class ClipFile:
    """A file that has at least one clip."""

    document: Node
    clips: list[FileClip]
    target: str | None


@dataclass
class Contents:
    """Everything that one import takes from Bedrock and GeckoLib files."""

    layers: dict[Path, Tree]
    """The files of each pack that the user named, with the top pack last."""
    game_packs: Packs
    """Those packs with their behaviour packs."""
    entity: Entity | None = None
    geometries: list[ChosenGeometry] = field(default_factory=list)
    clip_files: list[ClipFile] = field(default_factory=list)
    entity_armature: Object | None = None
    """The rig of `entity`, once the models are built."""

    @property
    def packs(self) -> PackStack:
        """The resource packs."""
        return self.game_packs.resources

    @property
    def pack_paths(self) -> list[Path]:
        """The packs that the user named."""
        return list(self.layers)


def read_contents(matches: Sequence[Match], choice: ImportChoice, report: Report) -> Contents:
    """Return the models and clips of the files, and the entity or the geometries that `choice` picks from the packs."""
    files = [match for match in matches if not match.input.is_tree]
    pack_paths = [match.input.path for match in matches if match.input.is_tree]
    layers = {path: layer_of(path) for path in pack_paths}
    contents = Contents(layers, open_packs(list(layers), report, list(layers.values())))
    for match in files:
        _read_clip_file(contents, match.input.document, match.target, report)

    documents = [match.input.document for match in files]
    reader = _GeometryReader(documents, contents.packs, choice, report)
    # If a file has a geometry, the packs are there only for it to inherit from.
    has_geometry_file = any(next(geometry_entries(document), None) for document in documents)
    top_pack = next((match for match in reversed(matches) if match.input.is_tree), None)
    if top_pack and is_for_mod(top_pack.target) and not (choice.entity or has_geometry_file):
        _read_from_mod(contents, reader, top_pack, choice, report)
    elif pack_paths and (choice.entity or not has_geometry_file):
        with contents.packs.explaining_errors():
            _read_from_packs(contents, reader, choice, report)
    has_mod_clips = any(is_for_mod(clip_file.target) for clip_file in contents.clip_files)
    for match in files:
        if entries := list(geometry_entries(match.input.document)):
            for_mod = is_for_mod(match.target) or (match.target is None and has_mod_clips)
            if for_mod and not choice.geometry:
                report.add(*geckolib.unread_geometries([entry.node for entry in entries]))
                entries = entries[:1]
            for entry in reader.choose(entries, match.input.path):
                contents.geometries.append(reader.read(entry, match.input.path, match.target, for_mod))
    return contents


def _read_clip_file(contents: Contents, document: Node, target: str | None, report: Report) -> None:
    clips = loaded_clips(document, report) if is_for_mod(target) else read_clips(document)
    if clips:
        contents.clip_files.append(ClipFile(document, clips, target))


def _read_from_mod(
    contents: Contents, reader: "_GeometryReader", mod: Match, choice: ImportChoice, report: Report
) -> None:
    """Put the chosen models of a mod into `contents`, each with its namesake's clips unless the user named clips."""
    files = ModFiles({name: file for layer in contents.layers.values() for name, file in layer.items()}, report)
    if not files.models:
        template = "This pack has no geometry, so there is nothing to import."
        report.add(codes.NOTHING_TO_IMPORT(template, file=str(mod.input.path)))
        return
    takes_clips = not contents.clip_files
    is_all = choice.geometry == _EVERY_GEOMETRY
    for entry in files.models.values() if is_all else [files.pick_model(choice.geometry, mod.input.path)]:
        contents.geometries.append(reader.read(entry, entry.node.file, mod.target, for_mod=True))
        if takes_clips and (document := files.clips_for(entry)):
            _read_clip_file(contents, document, mod.target, report)


def _read_from_packs(contents: Contents, reader: "_GeometryReader", choice: ImportChoice, report: Report) -> None:
    """Put the chosen entity into `contents`, or else the chosen geometries of the packs."""
    packs = contents.packs
    top_pack = contents.pack_paths[-1]
    if choice.entity or (packs.entities and not choice.geometry):
        name = names.pick("entity", choice.entity, packs.entities, top_pack)
        contents.entity = read_entity(name, contents.game_packs, choice.geometry, top_pack, report)
    elif packs.geometries:
        for entry in reader.choose(list(packs.geometries.values()), top_pack):
            contents.geometries.append(reader.read(entry, top_pack, target_by_folder(entry.node.file), for_mod=False))
    else:
        template = "This pack has no entity and no geometry, so there is nothing to import."
        report.add(codes.NOTHING_TO_IMPORT(template, file=str(top_pack)))


class _GeometryReader:
    """Reads the geometries that the user chose, and finds those that they inherit from."""

    def __init__(self, documents: list[Node], packs: PackStack, choice: ImportChoice, report: Report) -> None:
        self._documents = documents
        self._packs = packs
        self._choice = choice
        self._report = report
        self._geometries_of_pack = cache(lambda folder: PackStack([layer_of(folder)], Report()).geometries)

    def choose(self, entries: list[GeometryEntry], path: Path) -> list[GeometryEntry]:
        """Return the chosen entries of the file or pack at `path`."""
        by_name = {entry.identifier: entry for entry in entries}
        if len(by_name) < len(entries):
            template = "Two geometries in this file have the same identifier, so only the later one can be imported."
            remedy = "To import the earlier one, give it another identifier in the file."
            self._report.add(codes.ODD_FILE(template, remedy=remedy, file=str(path)))
        # Among several files, the choice is meant for the one that has several geometries.
        needs_no_choice = len(by_name) == 1 and self._choice.has_several_files
        if self._choice.geometry == _EVERY_GEOMETRY or needs_no_choice:
            chosen = list(by_name.values())
        else:
            chosen = [by_name[names.pick("geometry", self._choice.geometry, by_name, path)]]
        self._report.add(*self._packs.read_warnings_of(*(entry.node for entry in chosen)))
        return chosen

    def read(self, entry: GeometryEntry, path: Path, target: str | None, for_mod: bool) -> ChosenGeometry:
        """Return the geometry of an entry in the file or pack at `path`, as the game or as a mod draws it."""
        ancestors = []

        def find(name: str) -> GeometryEntry | None:
            if ancestor := self._find_ancestor(name.lower(), path):
                ancestors.append(ancestor)
            return ancestor

        geometry = read_geometry(geckolib.as_drawn(entry, self._report) if for_mod else entry, find, self._report)
        name = geckolib.name_from_file(entry) if for_mod else ""
        if namespace_of(name_in_pack(entry.node.file)):
            # A mod knows a model by its file alone, and many of its files have the same identifier.
            name = entry.node.file.name.partition(".")[0]
        return ChosenGeometry(geometry, entry, ancestors, path, target, name)

    def _find_ancestor(self, name: str, path: Path) -> GeometryEntry | None:
        """Look in the files and packs of this import, then in the pack around `path`, then in the files beside it."""
        for document in self._documents:
            if entry := _entry_named(name, document):
                return entry
        if name in self._packs.geometries:
            return self._packs.geometries[name]
        pack_folder = pack_around(path)
        if pack_folder and (entry := self._geometries_of_pack(pack_folder).get(name)):
            return entry
        for sibling in sorted(path.parent.glob("*.[jJ][sS][oO][nN]")):
            with suppress(BlockrigError):
                if entry := _entry_named(name, on_disk(sibling).document()):
                    return entry
        return None


def _entry_named(lower_case_name: str, document: Node) -> GeometryEntry | None:
    return next((entry for entry in geometry_entries(document) if entry.identifier.lower() == lower_case_name), None)
