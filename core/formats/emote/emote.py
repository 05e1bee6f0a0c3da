"""An emote, whichever kind of file it was read from, and how it poses the player."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...cubes import minecraft_space
from ...files.json_node import Node
from ...files.json_read import Json
from ...linalg import rotations, transform_stack
from ...linalg.arrays import Floats, affine, floats, lengths, transposed
from ...model.clip import LONGEST_CLIP, Loop
from ...molang.channels import Channel
from ...molang.preview import PreviewEntity
from ...report import codes
from ...report.findings import BlockrigError
from ..bedrock.animation.player import BoneTable, evaluate, local_poses
from ..bedrock.animation.read import BoneTrack, FileClip
from ..bedrock.entity.humanoid import Vector
from .rig import AT_REST, BONES, PIVOTS, TICK, WHOLE, bone_table
from .tracks import linear_channel

USUAL_BLEND_OUT = 3
_SAMPLES_PER_TICK = 2


@dataclass(frozen=True)
class About:
    """The settings of an emote. Times are in ticks."""

    title: str = ""
    author: str = ""
    description: str = ""
    blend_in: int = 0
    blend_out: int = USUAL_BLEND_OUT
    loop_from: int = 0


@dataclass(frozen=True)
class Emote:
    """A clip for the bones of `rig.BONES`."""

    clip: FileClip
    about: About
    document: Json
    """The JSON of its whole file."""
    keyed: list[str]
    """Texts such as "rightArm.pitch". The game moves all else."""
    fields: Json = field(default_factory=dict)
    """Its UUID, and whatever else at the top of its file Blockrig has no setting for."""


def file_clip(
    name: str, node: Node, loop: Loop, seconds: float, channels: Mapping[tuple[str, str], Channel]
) -> FileClip:
    """Return a clip with these channels, which are by bone and name."""
    if seconds / TICK > LONGEST_CLIP:
        template = "This emote is over {most} ticks long, which is more than Blockrig reads."
        raise BlockrigError(
            node.finding(template, codes.CLIP_TOO_LONG, args={"most": LONGEST_CLIP}, remedy="Shorten it.")
        )
    tracks: dict[str, BoneTrack] = {}
    for (bone, channel), keys in channels.items():
        tracks.setdefault(bone, BoneTrack(replace(node, value={}), {}, False)).channels[channel] = keys
    return FileClip(name, node, loop, seconds or None, tracks, (), False, {}, {})


def poses_of(clip: FileClip, times: Floats, bones: BoneTable) -> Floats:
    """Return each bone's matrix in Blender's space, with its origin at its pivot, of shape (times, bones, 4, 4)."""
    values = evaluate(clip.curves, bones, times, PreviewEntity().scope_at).clamped()
    return transform_stack.as_matrices(transform_stack.to_model_space(local_poses(bones, values), bones.parents))


def deformations_of(clip: FileClip, times: Floats) -> Floats:
    """Return what takes the points of each of the player's bones into their pose."""
    return floats(poses_of(clip, times, bone_table()) @ affine(np.eye(3), -floats(list(PIVOTS.values()))))


def with_pivots_baked(clip: FileClip, pivots: Mapping[str, Vector], parents: Mapping[str, str]) -> FileClip:
    """Return a clip for the plain player, from one whose parts hang on further `pivots` or on one another."""
    plain = {name: parent for name, (parent, _) in BONES.items()} | dict.fromkeys(pivots, WHOLE)
    own = plain | {
        name: parent for name, parent in parents.items() if name in plain and parent in plain and name != WHOLE
    }
    order: list[str] = []
    while len(order) < len(own):
        ready = [name for name, parent in own.items() if name not in order and (parent is None or parent in order)]
        if not ready:
            raise BlockrigError(clip.node.finding('The "parents" of this clip go round in a circle.'))
        order += ready
    points = {name: pivot for name, (_, pivot) in BONES.items()} | dict(pivots)
    table = BoneTable.from_json([{"name": name, "parent": own[name], "pivot": points[name]} for name in order])
    times = np.linspace(0, clip.length, round(clip.length / TICK * _SAMPLES_PER_TICK) + 1)
    poses = dict(zip(order, poses_of(clip, times, table).swapaxes(0, 1), strict=True))

    tracks = {name: track for name, track in clip.bones.items() if name in BONES}
    for name, (parent, _) in BONES.items():
        if parent is None or own[name] == parent:
            continue
        local = np.linalg.pinv(poses[parent]) @ poses[name]
        turns = rotations.continuous(rotations.from_matrix(rotations.nearest_rotation(local[:, :3, :3])))
        values = {
            "position": minecraft_space.to_file(local[:, :3, 3] - PIVOTS[name] + PIVOTS[parent]),
            "rotation": minecraft_space.continuous_angles(turns[:, None], np.zeros((1, 3)))[:, 0],
            "scale": minecraft_space.swap_yz(lengths(transposed(local[:, :3, :3]))),
        }
        place = replace(clip.node, value={})
        moved = {key: each for key, each in values.items() if not np.allclose(each, AT_REST[key], atol=1e-4)}
        tracks[name] = BoneTrack(
            place, {key: linear_channel(times, each, key, place) for key, each in moved.items()}, False
        )
    return replace(clip, bones=tracks, stated_length=clip.length or None)
