"""Tells files apart by their content, and imports them in a useful order."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bpy
from bpy.types import Object

from ..core import names
from ..core.files.file_tree import is_tree, on_disk
from ..core.files.json_node import Node
from ..core.formats.bedrock.animation.read import FileClip, read_clips
from ..core.formats.bedrock.geometry.read import Entry, entries_of, read_geometry
from ..core.formats.bedrock.pack.read import PackStack, layer_of, pack_around
from ..core.formats.epicfight.check import is_clip
from ..core.formats.epicfight.model.biped import COORD
from ..core.formats.epicfight.read import FileTrack, read_constructor, read_tracks
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..scene import armatures, focus, settings
from ..scene.epicfight import biped
from ..scene.read.actions import RigAction, own_actions
from .bedrock import animation, entities
from .bedrock.geometry import build
from .epicfight.build import add_coord, build_armature, build_mesh, import_clip
from .mcblend.convert import convert
from .rollback import all_or_nothing
from .target_rig import TargetRig

ALL = "all"


def import_files(
    paths: Sequence[Path], geometry: str | None, entity: str | None, wanted: Object | str | None
) -> Report:
    with all_or_nothing() as (report, undo):
        _Import(paths, geometry, entity, wanted, report, undo).run()
    return report


def preview_molang(wanted: Object | str | None, action_name: str | None) -> Report:
    with all_or_nothing() as (report, _):
        receiver = TargetRig(armatures.choose(wanted), report)
        actions = [each for each in own_actions(receiver.armature) if action_name in (None, each.action.name)]
        if action_name and not actions:
            report.add(codes.UNKNOWN_ACTION(f'No action named "{action_name}" moves "{receiver.armature.name}".'))
        animation.preview([each for each in actions if settings.of_action(each.action).expressions], receiver)
    return report


def convert_mcblend() -> Report:
    with all_or_nothing() as (report, undo):
        convert(report, undo)
    return report


def _is_epic_fight(document: Node) -> bool:
    return bool(document["vertices"]) or is_clip(document)


@dataclass(frozen=True)
class _Clips:
    bedrock: list[FileClip]
    epic_tracks: dict[str, FileTrack]


def _clips_of(document: Node, report: Report) -> _Clips:
    clips, tracks = read_clips(document), {}
    if _is_epic_fight(document):
        tracks = read_tracks(document, report)
        if command := document["constructor"]["invocation_command"]:
            read_constructor(command)
    return _Clips(clips, tracks)


class _Import:
    def __init__(
        self,
        paths: Sequence[Path],
        geometry: str | None,
        entity: str | None,
        wanted: Object | str | None,
        report: Report,
        undo: ExitStack,
    ) -> None:
        self._undo = undo
        self._geometry, self._entity, self._wanted, self._report = geometry, entity, wanted, report
        self._pack_paths = [path for path in paths if is_tree(path)]
        self._documents = [on_disk(path).document(report) for path in paths if path not in self._pack_paths]
        self._packs = PackStack([layer_of(path) for path in self._pack_paths], report)
        self._models: dict[Object, str] = {}
        """Those built here, with the first part of their file's name."""
        self._receivers: dict[Object, TargetRig] = {}
        self._last_clips: dict[Object, RigAction] = {}
        self._around = cache(lambda root: PackStack([layer_of(root)], Report()).geometries)

    def run(self) -> None:
        # Before anything is built, since a clip can change the rig that it goes to.
        clips = [_clips_of(document, self._report) for document in self._documents]
        has_models = any(next(entries_of(document), None) for document in self._documents)
        if self._pack_paths and (self._entity or not has_models):
            with self._packs.explaining():
                self._from_packs()
        built = list(map(self._build_models, self._documents))
        added = list(map(self._add_clips, self._documents, clips))
        unused = codes.NOT_IMPORTED if self._models or self._last_clips else codes.NOTHING_TO_IMPORT
        for document, has_model, has_clip in zip(self._documents, built, added, strict=True):
            if not (has_model or has_clip):
                self._report.add(document.finding("The file holds no model and no clip.", unused))
        if not (self._documents or self._pack_paths):
            self._report.add(codes.NOTHING_TO_IMPORT("No file is named."))
        for armature, action in self._last_clips.items() if self._report.ok else ():
            focus.play(armature, action)

    def _from_packs(self) -> None:
        packs, top = self._packs, self._pack_paths[-1]
        if self._entity or (packs.entities and not self._geometry):
            description = packs.entities[names.pick("entity", self._entity, packs.entities, top)]
            armature, clips = entities.build(description, packs, self._geometry, self._report)
            self._models[armature] = ""
            self._add_bedrock_clips(clips, armature)
        elif packs.geometries:
            self._build_geometries(list(packs.geometries.values()), top)
        else:
            self._report.add(codes.NOTHING_TO_IMPORT("This pack has no entity and no geometry.", file=str(top)))

    def _build_geometries(self, entries: list[Entry], file: Path) -> None:
        by_name = {entry.identifier: entry for entry in entries}
        if len(by_name) < len(entries):
            self._report.add(
                codes.ODD_FILE("An identifier is defined twice, and the later one counts.", file=str(file))
            )
        # With several files, the choice is meant for the one that offers one.
        is_free = len(by_name) == 1 and len(self._documents) > 1
        is_all = self._geometry == ALL or is_free
        chosen = by_name if is_all else [names.pick("geometry", self._geometry, by_name, file)]
        self._report.add(*self._packs.oddities_of(*(by_name[name].node for name in chosen)))
        for name in chosen:
            geometry = read_geometry(by_name[name], lambda wanted: self._ancestor(wanted.lower(), file), self._report)
            self._models[build(geometry, self._report)] = file.name.partition(".")[0]

    def _ancestor(self, name: str, file: Path) -> Entry | None:
        """From the files being imported, the packs named, the pack around the file, or the files beside it."""

        def defined_in(document: Node) -> Entry | None:
            return next((each for each in entries_of(document) if each.identifier.lower() == name), None)

        if entry := next(filter(None, map(defined_in, self._documents)), None):
            return entry
        root = pack_around(file)
        if entry := self._packs.geometries.get(name) or (self._around(root).get(name) if root else None):
            return entry
        for sibling in sorted(file.parent.glob("*.[jJ][sS][oO][nN]")):
            with suppress(BlockrigError):
                if entry := defined_in(on_disk(sibling).document()):
                    return entry
        return None

    def _build_models(self, document: Node) -> bool:
        if entries := list(entries_of(document)):
            self._build_geometries(entries, document.file)
        if document["armature"]:
            self._models[build_armature(document, self._report)] = document.file.stem
        return bool(entries or document["armature"])

    def _add_clips(self, document: Node, found: _Clips) -> bool:
        if clips := found.bedrock:
            moved = {name.lower() for clip in clips for name in clip.bones}
            armature = self._model_for(
                document, lambda bones: len(moved & set(map(str.lower, bones))), clips[0].identifier
            )
            if not armature:
                raise BlockrigError(document.finding("Its clips need a model.", codes.NO_MODEL_FOR_CLIP))
            if document["geckolib_format_version"] and armature in self._models:
                settings.of_model(armature).target = "geckolib"
            self._add_bedrock_clips(clips, armature)
        if _is_epic_fight(document):
            self._add_epic_fight(document, found.epic_tracks)
        return bool(clips) or _is_epic_fight(document)

    def _add_epic_fight(self, document: Node, tracks: dict[str, FileTrack]) -> None:
        tracked = {track["name"].text() for track in document["animation"].items()}
        joints = tracked - {COORD} or {"Root"}
        armature = self._model_for(document, lambda bones: len(joints.intersection(bones)))
        is_meant = document["armature"] or self._wanted is not None
        if not armature or (not is_meant and joints.isdisjoint(armatures.data_of(armature).bones.keys())):
            self._models[armature := biped.joints(with_coord=False)] = ""
        if document["vertices"]:
            build_mesh(document, armature)
        if COORD in tracked and COORD not in armatures.data_of(armature).bones:
            add_coord(armature, self._undo)
            self._receivers.pop(armature, None)
        if document["animation"]:
            self._last_clips[armature] = import_clip(document, tracks, self._receiver(armature))

    def _add_bedrock_clips(self, clips: list[FileClip], armature: Object) -> None:
        for clip in clips:
            self._last_clips[armature] = animation.import_clip(clip, self._receiver(armature))

    def _receiver(self, armature: Object) -> TargetRig:
        if armature not in self._receivers:
            self._receivers[armature] = TargetRig(armature, self._report)
        return self._receivers[armature]

    def _model_for(self, document: Node, shared_bones: Callable[[list[str]], int], named: str = "") -> Object | None:
        """Among those just built, the one from a file of the same name, with the most bones in common, or `named`."""
        if self._wanted is not None and not document["armature"]:
            return armatures.choose(self._wanted)
        stem = document.file.stem if document["armature"] else document.file.name.partition(".")[0]

        def fit(armature: Object) -> tuple[bool, int, bool]:
            shared = shared_bones(list(armatures.data_of(armature).bones.keys()))
            return self._models[armature] == stem, shared, f".{armature.name}.".lower() in named.lower()

        if self._models:
            return max(reversed(self._models), key=fit)
        has_armature = bpy.context.scene and any(obj.type == "ARMATURE" for obj in bpy.context.scene.objects)
        return armatures.selected(bpy.context) if has_armature else None
