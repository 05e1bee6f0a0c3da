"""Finds what has been edited about an imported clip. Every other channel keeps its imported keys."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.cubes import minecraft_space
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.curves import curves_of_written
from ...core.formats.bedrock.animation.player import BoneTable, evaluate
from ...core.formats.bedrock.animation.read import FileClip
from ...core.formats.bedrock.animation.settings import BedrockClip, Event
from ...core.formats.bedrock.animation.write import CHANNELS
from ...core.formats.bedrock.merge import MOLANG_FIELDS
from ...core.formats.blockbench.inverse_kinematics import chains_of
from ...core.formats.blockbench.read.clips import EFFECTS, LOOPS, animators_of, bone_of, read_clip
from ...core.formats.blockbench.read.project import Project
from ...core.formats.blockbench.signs import with_other_signs
from ...core.formats.blockbench.write.keys import SNAPPINGS
from ...core.linalg import rotations
from ...core.molang.language import Language
from ...core.molang.preview import PreviewEntity
from ...scene.blockbench.origin import ClipOrigin

_SAMPLES = 24
_GOLDEN_RATIO = 0.618034
_SAME_SECONDS = 1e-3
_MOST_TOLERANCES = 2
"""Keys that were fitted on the way in and again on the way out differ by less than so many tolerances."""
_SCALE_PER_DEGREE = 0.1

_Channel = tuple[str, str]
"""The UUID of a bone, and the name of a channel."""


@dataclass(frozen=True)
class FittedClip:
    """A clip as a new project would get it."""

    clip: BedrockClip
    written: Json
    """Its keys as a Bedrock file would have them, without its Molang."""
    outline: list[Json]
    fields: Json
    events: list[tuple[float, Event]]
    digests: dict[str, str]
    is_renamed: bool


def clip_changes(
    ours: FittedClip, node: Node, origin: ClipOrigin, project: Project, bone_uuids: Mapping[str, str]
) -> Json:
    """Return the fields in which a clip differs from the animation at `node`, as its project spells them."""
    old, fields, settings = read_clip(node, project).clip, ours.fields, ours.clip.format_settings
    has_playback = old.language is Language.BEDROCK
    differs = {
        "name": ours.is_renamed,
        "loop": LOOPS[fields["loop"]] is not old.loop,
        "override": fields["override"] != old.override_previous_animation and has_playback,
        "length": abs(ours.clip.length - old.length) > _SAME_SECONDS and not (settings.is_endless and not old.length),
    }
    differs |= {name: fields[name] != old.molang.get(name, "") and has_playback for name in MOLANG_FIELDS}
    changes = {name: fields[name] for name, is_different in differs.items() if is_different}

    edited = _edited_channels(ours, old, origin, project, bone_uuids)
    if differs["length"] and abs(ours.clip.fps - origin.fps) > _SAME_SECONDS:
        # At another frame rate, every key has another time, however little its channel moves.
        keyed = (name.rpartition(" ") for name in ours.digests)
        edited |= {(uuid, channel) for uuid, _, channel in keyed}
    has_new_events = _described(ours.events) != _described(old.events)
    if edited or has_new_events:
        changes |= {"animators": _animators(ours, node, edited, has_new_events, project), "bones": None}
    if edited:
        common = math.lcm(fields["snapping"], max(round(node["snapping"].number(1)), 1))
        changes["snapping"] = common if common in SNAPPINGS else fields["snapping"]
    return changes


def _described(events: list[tuple[float, Event]] | tuple[tuple[float, Event], ...]) -> list[tuple[object, ...]]:
    return sorted(
        (round(time, 3), each.kind, each.effect, each.locator, each.script, each.bind_to_actor) for time, each in events
    )


def _edited_channels(
    ours: FittedClip, old: FileClip, origin: ClipOrigin, project: Project, bone_uuids: Mapping[str, str]
) -> set[_Channel]:
    """Return the channels with other keys than the import gave them, and those that something else now moves."""
    names = {name for name in ours.digests | origin.digests if ours.digests.get(name) != origin.digests.get(name)}
    edited = {(uuid, channel) for uuid, _, channel in (name.rpartition(" ") for name in names)}
    solved = {(bone.uuid, "rotation") for chain in chains_of(project) for bone in chain.turned}
    edited |= _moved_otherwise(ours, old, project, bone_uuids) - solved
    return edited | solved if edited else edited


def _moved_otherwise(ours: FittedClip, old: FileClip, project: Project, bone_uuids: Mapping[str, str]) -> set[_Channel]:
    """Compare the two by playing them, which shows what a constraint, a frame range or the frame rate has done."""
    table, scope_at = BoneTable.from_json(ours.outline), PreviewEntity().scope_at
    times = (np.arange(1, _SAMPLES + 1) * _GOLDEN_RATIO % 1) * ours.clip.length
    keyed = {
        bone: {name: curve for name, curve in curves.items() if not old.bones[bone].channels[name].expressions}
        for bone, curves in old.curves.bones.items()
    }
    now = evaluate(curves_of_written(ours.written), table, times, scope_at)
    before = evaluate(replace(old.curves, bones=keyed), project.bone_table, times, scope_at)
    old_indices = {uuid: index for index, uuid in enumerate(project.bones)}
    most, moved = _MOST_TOLERANCES * max(ours.clip.tolerance, 0.5), set()
    for index, name in enumerate(table.names):
        uuid = bone_uuids[name]
        if uuid not in old_indices:
            moved |= {(uuid, channel) for channel in CHANNELS if channel in ours.written.get("bones", {}).get(name, ())}
            continue
        other, track = old_indices[uuid], old.bones.get(project.bones[uuid].name)
        angles = (
            now.rotation[:, index].T + table.rest_angles[index],
            before.rotation[:, other].T + table.rest_angles[index],
        )
        gaps = {
            "rotation": np.degrees(rotations.angle_between(*map(minecraft_space.to_quaternions, angles))),
            "position": 2 * np.abs(now.position[:, index] - before.position[:, other]),
            "scale": np.abs(now.scale[:, index] - before.scale[:, other]) / _SCALE_PER_DEGREE,
        }
        with_molang = {channel for channel, own in track.channels.items() if own.expressions} if track else set()
        moved |= {(uuid, channel) for channel, gap in gaps.items() if gap.max() > most and channel not in with_molang}
        if now.relative_to_entity[index] != before.relative_to_entity[other]:
            moved.add((uuid, "rotation"))
    return moved


def _animators(ours: FittedClip, node: Node, edited: set[_Channel], has_new_events: bool, project: Project) -> Json:
    new, animators = ours.fields["animators"], {}
    for key, animator in animators_of(node):
        bone = None if key == EFFECTS else bone_of(key, animator, project)
        animators[bone.uuid if bone and bone.uuid not in node["animators"].without(()) else key] = animator.without(())
    for uuid in dict.fromkeys(uuid for uuid, _ in sorted(edited)):
        own = new.get(uuid, {"keyframes": []})
        if uuid not in animators and not own["keyframes"]:
            continue
        kind = project.entries[uuid].type if uuid in project.entries else "group"
        fields = animators.get(uuid) or own | {"type": "bone" if kind == "group" else kind, "keyframes": []}
        kept = [key for key in fields.get("keyframes") or () if (uuid, key.get("channel")) not in edited]
        added = [key for key in own["keyframes"] if (uuid, key["channel"]) in edited]
        added = added if project.header.has_bedrocks_signs else list(map(with_other_signs, added))
        animators[uuid] = fields | {"keyframes": kept + added}
        if (uuid, "rotation") in edited:
            animators[uuid] |= {"rotation_global": own.get("rotation_global", False), "quaternion_interpolation": False}
    if has_new_events:
        animators[EFFECTS] = new.get(EFFECTS, {"name": "Effects", "type": "effect", "keyframes": []})
    return animators
