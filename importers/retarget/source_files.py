"""Brings the rig of a file into the scene for as long as its clips are read."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, Object

from ...core.files.json_read import read_bytes, unreadable
from ...core.formats.identify import identify, is_blend
from ...core.formats.source import Input
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...core.steps import finish
from ...scene import settings, temporary
from ...scene.read import fcurves
from ...scene.read.actions import own_actions
from .. import pipeline

_BLENDERS_IMPORTERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    ".bvh": ("import_anim", "bvh", {"update_scene_fps": True}),
    ".fbx": ("import_scene", "fbx", {}),
    ".glb": ("import_scene", "gltf", {}),
    ".gltf": ("import_scene", "gltf", {}),
}
_SCENE_SETTINGS = ("frame_start", "frame_end", "frame_current")


@dataclass(frozen=True)
class Source:
    """An armature with clips to take."""

    armature: Object
    names: dict[Action, str]
    """The name that each of its clips is to get."""


def of_armature(armature: Object) -> Source:
    """Return the source for an armature of the open file."""
    return Source(armature, {each.action: _own_name(each.action, armature) for each in own_actions(armature)})


@contextmanager
def loaded(path: Path, clips: Sequence[str], report: Report) -> Iterator[Source]:
    """Yield the source in a file. Afterwards, all that came from it is removed, and the scene is as it was.

    Of several rigs, it is the one that has the wanted `clips`, or else the one with the most.
    """
    scene = bpy.context.scene
    assert scene
    before = {block.session_uid for block in _all_blocks()}
    taken_names = set(bpy.data.actions.keys())
    with ExitStack() as undo:
        undo.callback(temporary.update_view_layer)
        undo.callback(lambda: bpy.data.batch_remove([each for each in _all_blocks() if each.session_uid not in before]))
        for owner, name in (
            (scene.render, "fps"),
            (scene.render, "fps_base"),
            *((scene, each) for each in _SCENE_SETTINGS),
        ):
            temporary.remember(undo, owner, name)
        _load(path, report)
        armatures = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.session_uid not in before]
        sources = []
        for source in map(of_armature, armatures):
            names = {
                action: _in_file(name, taken_names)
                for action, name in source.names.items()
                if action.session_uid not in before
            }
            if len(names) == 1 and path.suffix.lower() in (".bvh", ".fbx"):
                # The one clip of such a file is called "Take 001" or the like.
                names = dict.fromkeys(names, path.stem)
            sources.append(Source(source.armature, names))
        if not any(source.names for source in sources):
            template = "This file has no armature with a clip, so there is nothing to retarget."
            remedy = "If its objects are animated, import it, click Rig from Objects, and retarget that rig."
            raise BlockrigError(codes.NOTHING_TO_IMPORT(template, remedy=remedy, file=str(path)))
        chosen = max(sources, key=lambda source: (len(set(clips) & set(source.names.values())), len(source.names)))
        others = [name for source in sources for name in source.names.values() if name not in chosen.names.values()]
        if others and not clips:
            template = 'This file has several rigs. Only "{armature}" is retargeted, and not these clips: {clips}.'
            remedy = "To take them, name them with --action, or append their rig and choose it as the Source."
            args = {"armature": chosen.armature.name, "clips": listed(others)}
            report.add(codes.NOT_IMPORTED(template, args=args, remedy=remedy, file=str(path)))
        yield chosen


def _load(path: Path, report: Report) -> None:
    if path.suffix.lower() not in _BLENDERS_IMPORTERS and not is_blend(path):
        _load_game_file(path, report)
        return
    read_bytes(path)
    try:
        if is_blend(path):
            libraries: Any = bpy.data.libraries
            with libraries.load(str(path)) as (offered, taken):
                # A scene has the frame rate of its rigs.
                taken.scenes, taken.actions = offered.scenes, offered.actions
            return
        group, name, options = _BLENDERS_IMPORTERS[path.suffix.lower()]
        with redirect_stdout(io.StringIO()):
            getattr(getattr(bpy.ops, group), name)(filepath=str(path), **options)
    except (RuntimeError, OSError, ValueError, AttributeError) as error:
        reason = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")][-1]
        remedy = "Check that Blender's own importer for it is enabled, and can open it."
        raise unreadable(
            path, "Blender cannot import this file. {reason}", args={"reason": reason}, remedy=remedy
        ) from error


def _load_game_file(path: Path, report: Report) -> None:
    """Import a pack or a model. A file of clips alone goes onto its game's humanoid."""
    candidate, humanoid = Input.at(path, Report()), None
    for match in identify(candidate)[:1]:
        humanoid = pipeline.importer_for(match.family).humanoid_for(match)
    warnings = finish(pipeline.import_files([path], None, None, humanoid)).warnings
    if humanoid and any(finding.code == codes.MOSTLY_LOST.name for finding in warnings):
        template = "These clips are not for the game's humanoid, which lacks most of the bones that they move."
        remedy = "Import them along with their own model, and choose that as the Source."
        raise BlockrigError(codes.NOT_A_HUMANOID(template, remedy=remedy, file=str(path)))
    report.add(*warnings)


def _own_name(action: Action, armature: Object) -> str:
    """Return a clip's name without what an importer has added for the object."""
    if chosen := settings.of_action(action).name.strip():
        return str(chosen)
    for track in fcurves.tracks_of(armature.animation_data) if armature.animation_data else ():
        if action.name.startswith(f"{track.name}_") and any(strip.action == action for strip in track.strips):
            return track.name
    return re.sub(r"^animation\.[^.]+\.(?=\D)", "", action.name.rpartition("|")[2])


def _in_file(name: str, taken: set[str]) -> str:
    """Return a name without the number that Blender has added because the open file had it already."""
    stem = re.sub(r"\.\d{3}$", "", name)
    return stem if stem in taken else name


def _all_blocks() -> Iterator[ID]:
    for described in bpy.data.bl_rna.properties:
        if described.type == "COLLECTION" and described.identifier != "all_ids":
            yield from getattr(bpy.data, described.identifier)
