"""Merges a model's geometry and clips into the files that hold them, and checks that the two agree."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...core.files import json_read
from ...core.files.definitions import Author, Definitions, Update
from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.files.leftovers import Leftovers
from ...core.formats.bedrock import definition_kinds, merge
from ...core.formats.bedrock.animation.settings import BedrockClip
from ...core.formats.bedrock.definition_kinds import CLIP, GEOMETRY, find_clip
from ...core.formats.bedrock.dialects import BEDROCK, BLOCK
from ...core.formats.bedrock.entity import sameness
from ...core.formats.bedrock.geckolib_files import stem_of
from ...core.formats.bedrock.geometry import bounds, upgrade
from ...core.formats.bedrock.geometry.read import GeometryEntry, geometry_entries, read_geometry
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report
from ...core.report.templates import listed
from ...core.targets import Feature
from . import pack_index
from .converted import Converted, ConvertedModel, read_back
from .entity.untouched import Untouched

_SEARCHED_FOLDERS = ("models", "geo", "animations")
"""The folders of a pack in which, at any depth, the game looks for geometry or clips."""


def write(converted: Converted, files: FileSet, report: Report) -> Converted:
    """Put the geometry and the clips of each model into their files. Everything else in those files stays.

    Return the export with what each imported model has found there.
    """
    some_file = files.path_for(converted.main.name)
    definitions = Definitions(files.folder or pack_index.record_folder_of(some_file), files, report)
    Leftovers(definitions, (GEOMETRY, CLIP), files, report)
    models = [_ModelFiles(model, converted.namespace, definitions, files, report).write() for model in converted.models]
    return replace(converted, models=models)


def clips_in_file(model: ConvertedModel, namespace: str, files: FileSet) -> dict[str, BedrockClip]:
    """Return the settings of the model's clips that the pack will hold, by their identifiers.

    That includes the clips of earlier exports, so that exporting one clip does not drop the others from the entity.
    """
    others = [identifier for identifier in model.clips.switched_on if identifier not in model.clips.exported]
    holders = clip_holders(model, others, namespace, files)
    earlier = {key: clip for key, clip in model.clips.switched_on.items() if holders.get(key, True)}
    return earlier | model.clips.exported


def contents_in_file(model: ConvertedModel, identifiers: Iterable[str], namespace: str, files: FileSet) -> Json:
    """Return the JSON of some of the model's clips by their identifiers. That of an earlier export is the pack's."""
    others = [identifier for identifier in identifiers if identifier not in model.clips.content]
    holders = clip_holders(model, others, namespace, files)
    return {
        key: find_clip(files.existing(paths[0]), key) for key, paths in holders.items() if paths
    } | model.clips.content


class _ModelFiles:
    """The geometry file and the animation files of one model."""

    def __init__(
        self, model: ConvertedModel, namespace: str, definitions: Definitions, files: FileSet, report: Report
    ) -> None:
        self._model = model
        self._namespace = namespace
        self._definitions = definitions
        self._files = files
        self._report = report
        imported = "yes" if model.is_imported or model.model.identifier else ""
        self._author = Author(model.model.armature, model.model.name, owner=model.name, imported=imported)

    def write(self) -> ConvertedModel:
        model, files = self._model, self._files
        untouched = Untouched(model, self._definitions, files, self._report)
        clip_files = clip_holders(model, list(model.clips.content), self._namespace, files)
        left_out = {name for name, holders in clip_files.items() if untouched.clip_stays(name, holders)}
        clip_files = {name: holders for name, holders in clip_files.items() if name not in left_out}

        geometry_path = _own_path(model.dialect.geometry_path, model, self._namespace, files)
        animation_path = _own_path(model.dialect.animation_path, model, self._namespace, files)
        holders = self._geometry_holders(geometry_path) if model.geometry or model.is_imported else []
        is_home = model.is_imported and any(map(self._was_there_before, holders))
        if model.pieces:
            self._put_pieces(clip_files, geometry_path, animation_path)
        elif not model.geometry:
            self._report.add(
                *_mismatch_findings(model, clip_files, _nearby_geometries(model, geometry_path, animation_path, files))
            )
        elif untouched.geometry_stays(holders, writes_clips=bool(clip_files)):
            left_out.add(model.identifier)
            found = [(path, files.existing(path)) for path in holders]
            self._report.add(*_mismatch_findings(model, clip_files, found))
        else:
            self._put_geometry(model.geometry, holders, geometry_path)

        by_file: dict[Path, list[str]] = {}
        for identifier, holders in clip_files.items():
            by_file.setdefault(self._home(identifier, holders, animation_path), []).append(identifier)
        for path, identifiers in by_file.items():
            old = self._files.existing(path)
            clips = {identifier: self._merged_clip(identifier, old, path) for identifier in identifiers}
            if path == animation_path or not old:
                old = model.clips.file_fields | old
            else:
                self._files.shared.add(path)
            self._files.put(path, merge.with_clips(old, clips, path))
        if not model.is_imported:
            return model
        return replace(model, imported=replace(model.imported, is_home=is_home, left_out=frozenset(left_out)))

    def _put_pieces(self, clip_files: dict[str, list[Path]], geometry_path: Path, animation_path: Path) -> None:
        """Put the geometry of each piece of a set of armour, or without those, check the clips against the pack's."""
        for piece in map(self._model.as_piece, self._model.pieces):
            own = _ModelFiles(piece, self._namespace, self._definitions, self._files, self._report)
            if piece.geometry:
                own._put_geometry(piece.geometry, own._geometry_holders(geometry_path), geometry_path)
            else:
                nearby = _nearby_geometries(piece, geometry_path, animation_path, self._files)
                self._report.add(*_mismatch_findings(piece, clip_files, nearby))

    def _geometry_holders(self, own_path: Path) -> list[Path]:
        """Return the files that define the geometry."""
        name, files = self._model.identifier, self._files
        if _goes_by_identifier(self._model, files):
            documents = dict(pack_index.documents_naming(_top_of(own_path, files), [name], files))
        else:
            documents = {own_path: files.existing(own_path)}
        return [
            path
            for path, old in documents.items()
            if merge.find_geometry(old, name) or upgrade.legacy_key_of(old, name)
        ]

    def _was_there_before(self, path: Path) -> bool:
        note = self._definitions.note_of(path, self._model.identifier)
        return bool(note and note.is_adopted) or not self._definitions.is_own(path, self._model.identifier)

    def _put_geometry(self, ours: Json, holders: list[Path], own_path: Path) -> None:
        model, files = self._model, self._files
        if len(holders) == 1 and self._moves_away_from(holders[0], own_path):
            holders = []
        path = self._home(model.identifier, holders, own_path)
        old = files.existing(path)
        if upgrade.legacy_key_of(old, model.identifier):
            try:
                old = self._upgraded(old, path)
            except BlockrigError:
                # The clips and the paint of a model whose shape has not changed need no upgrade.
                if self._is_unchanged_in(path, ours):
                    return
                raise

        found = merge.find_geometry(old, model.identifier)
        replacing, mended = partial(merge.replaced_geometry, ours), partial(definition_kinds.mended_geometry, ours)
        update = Update(GEOMETRY, model.identifier, ours, self._author, replacing, mended)
        geometry = self._definitions.updated(path, update, found)
        if found:
            enclosing = bounds.enclosing_fields(ours["description"], found["description"])
            geometry = geometry | {"description": geometry["description"] | enclosing}
            self._report.add(*_stale_clip_findings(model, found, path))
        must_be_first = not model.dialect.target.has(Feature.ENTITY_PACK)
        files.put(path, merge.with_geometry(model.model.foreign.get("file", {}) | old, geometry, path, must_be_first))
        if path != own_path:
            files.shared.add(path)

    def _moves_away_from(self, path: Path, own_path: Path) -> bool:
        """Take the geometry out of a file, if it was exported as a block and now is none, or the other way round."""
        model, files = self._model, self._files
        usual = [files.path_for(dialect.geometry_path.format(model=model.name)) for dialect in (BEDROCK, BLOCK)]
        note, old = self._definitions.note_of(path, model.identifier), files.existing(path)
        if path == own_path or path not in usual or note is None or note.author.imported:
            return False
        if note.author.blend != files.origin.blend_from(self._definitions.root):
            return False
        if note.differs_from(merge.find_geometry(old, model.identifier), GEOMETRY):
            return False
        self._definitions.forget(note)
        if rest := GEOMETRY.without(old, model.identifier):
            files.put(path, rest)
        else:
            files.remove(path)
        return True

    def _upgraded(self, old: Json, path: Path) -> Json:
        """Return a geometry file of format 1.8 or 1.10 in the newer form, and back it up."""
        others = []
        if _goes_by_identifier(self._model, self._files):
            with_heirs = pack_index.documents_naming(_top_of(path, self._files), [":geometry."], self._files)
            others = [document for other_path, document in with_heirs if other_path != path]
        new = upgrade.upgraded(old, self._model.identifier, others, path)
        template = 'This file is upgraded from the format of version 1.8 or 1.10. The old file is kept as "{backup}".'
        self._report.add(codes.OLD_VERSION_KEPT(template, args={"backup": self._files.back_up(path)}, file=str(path)))
        return new

    def _is_unchanged_in(self, path: Path, ours: Json) -> bool:
        """Return whether the file at `path` draws the geometry `ours` already, along with what it inherits."""
        documents = {}
        if _goes_by_identifier(self._model, self._files):
            documents = dict(pack_index.documents_naming(_top_of(path, self._files), ['"geometry.'], self._files))
        entries: dict[str, GeometryEntry] = {}
        for file, document in [*documents.items(), (path, self._files.existing(path))]:
            with suppress(BlockrigError):
                entries |= {entry.identifier.lower(): entry for entry in geometry_entries(Node(document, file))}
        identifier = self._model.identifier
        with suppress(BlockrigError):
            if entry := entries.get(identifier.lower()):
                found = read_geometry(entry, lambda ancestor: entries.get(ancestor.lower()), Report())
                return sameness.is_same_geometry(read_back(ours, identifier), found)
        return False

    def _merged_clip(self, identifier: str, old: Json, path: Path) -> Json:
        ours, clip = self._model.clips.content[identifier], self._model.clips.exported[identifier]
        imported = "yes" if self._author.imported or clip.identifier else ""
        author = replace(self._author, action=clip.source, imported=imported)
        replacing, mended = partial(merge.replaced_clip, ours), partial(definition_kinds.mended_clip, ours)
        update = Update(CLIP, identifier, ours, author, replacing, mended)
        return self._definitions.updated(path, update, find_clip(old, identifier))

    def _home(self, identifier: str, holders: list[Path], own_path: Path) -> Path:
        """Return the file that gets a definition: one of the `holders` that have it already, or else `own_path`."""
        if not holders:
            return own_path
        if _goes_by_identifier(self._model, self._files):
            self._definitions.follow(identifier, holders)
        home = max(holders, key=lambda path: (bool(self._definitions.note_of(path, identifier)), path == own_path))
        for other in holders:
            if other != home:
                template = 'This file also defines "{name}", so the game may use it in place of the one in "{home}".'
                args = {"name": identifier, "home": home.name}
                self._report.add(codes.DEFINED_TWICE(template, args=args, file=str(other)))
        return home


def _goes_by_identifier(model: ConvertedModel, files: FileSet) -> bool:
    """Return whether a definition may be in any file of the pack. A mod library reads the file that its code names."""
    return bool(files.folder) and model.dialect.target.has(Feature.ENTITY_PACK)


def _own_path(pattern: str, model: ConvertedModel, namespace: str, files: FileSet) -> Path:
    """Return the file that is named after the model. For an imported model of a mod, it may be in a sub-folder."""
    path = files.path_for(pattern.format(model=model.name, namespace=namespace))
    if not files.folder or _goes_by_identifier(model, files) or not model.model.identifier or path.exists():
        return path
    namesakes = [other for other in pack_index.files_below(_top_of(path, files), files) if other.name == path.name]
    return namesakes[0] if len(namesakes) == 1 else path


def _top_of(path: Path, files: FileSet) -> Path:
    """Return the folder of the pack that has all the files of the same kind as the one at `path`."""
    assert files.folder
    inside = [folder for folder in path.parents if folder != files.folder and folder.is_relative_to(files.folder)]
    return next((folder for folder in inside if folder.name in _SEARCHED_FOLDERS), path.parent)


def clip_holders(
    model: ConvertedModel, identifiers: list[str], namespace: str, files: FileSet
) -> dict[str, list[Path]]:
    """Return the files that define each of these clips."""
    if not identifiers:
        return {}
    own_path = _own_path(model.dialect.animation_path, model, namespace, files)
    if _goes_by_identifier(model, files):
        documents = dict(pack_index.documents_naming(_top_of(own_path, files), identifiers, files))
    else:
        documents = {own_path: files.existing(own_path)}
        if files.folder and not own_path.exists():
            # Many mods name the file otherwise, as in "fox_animations.json".
            for path in pack_index.files_below(own_path.parent, files):
                if stem_of(path) == stem_of(own_path) and not path.name.endswith(".animation.json"):
                    documents[path] = files.existing(path)
    holders = {
        identifier: [path for path, document in documents.items() if find_clip(document, identifier) is not None]
        for identifier in identifiers
    }
    for identifier, name in model.imported.mod_files.items():
        # The clips of one model can be from several files.
        is_unplaced = model.is_imported and not holders.get(identifier)
        if identifier in holders and files.folder and (is_unplaced or (files.folder / name).is_file()):
            holders[identifier] = [files.folder / name]
    return holders


def _nearby_geometries(
    model: ConvertedModel, geometry_path: Path, animation_path: Path, files: FileSet
) -> Iterator[tuple[Path, Json]]:
    """Yield the files that may have the model's geometry. Most files of a mod have one and the same identifier."""
    for_mod = not model.dialect.target.has(Feature.ENTITY_PACK)
    stem = stem_of(geometry_path if files.folder else model.name)
    for path, document in _nearby_files(animation_path, ".geo.json", ("models", "geo")):
        if not (for_mod and model.model.identifier) or stem_of(path) == stem:
            yield path, document


def _mismatch_findings(
    model: ConvertedModel, clips: Iterable[str], documents: Iterable[tuple[Path, Json]]
) -> Iterator[Finding]:
    """Yield an error for each bone of these clips that differs in the geometry which one of the `documents` has."""
    animated = {bone for identifier in clips for bone in model.clips.content[identifier].get("bones", ())}
    for file, document in documents:
        if geometry := merge.find_geometry(document, model.identifier):
            yield from merge.mismatch_findings(model.outline, geometry, animated, file)


def _stale_clip_findings(model: ConvertedModel, old_geometry: Json, geometry_path: Path) -> Iterator[Finding]:
    """Yield a warning for each animation file with clips that were written for other rest rotations."""
    turned = merge.bones_with_changed_axes(model.outline, old_geometry)
    if not turned:
        return
    for file, document in _nearby_files(geometry_path, ".animation.json", ("animations",)):
        stale = [
            identifier
            for identifier in merge.clips_moving(document, turned)
            if identifier.startswith(f"animation.{model.name}.") and identifier not in model.clips.exported
        ]
        if stale:
            template = "These clips were exported before a rest rotation changed, so they will play wrongly: {clips}."
            yield codes.STALE_CLIPS(template, args={"clips": listed(stale)}, file=str(file))


def _nearby_files(path: Path, suffix: str, folders: tuple[str, ...]) -> Iterator[tuple[Path, Json]]:
    """Yield the readable files that end in `suffix`, from beside `path` and from these `folders` of its pack."""
    found = set(path.parent.glob(f"*{suffix}"))
    pack = next((folder.parent for folder in path.parents[:3] if folder.name in ("animations", "models", "geo")), None)
    if pack:
        for folder in folders:
            found.update((pack / folder).rglob(f"*{suffix}"))
    for file in sorted(found):
        with suppress(BlockrigError):
            yield file, json_read.read(file).content
