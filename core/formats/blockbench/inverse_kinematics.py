"""Finds the chains that IK handles pull, and solves them as Blockbench does, by reaching back and forth (FABRIK)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...clip_edit.thinning import needed_keys
from ...cubes import minecraft_space
from ...files.json_node import Node
from ...linalg import rotations, transform_stack
from ...linalg.arrays import Floats, floats, lengths, normalized, transposed
from ...molang.channels import Channel, Key
from ...molang.preview import PreviewEntity
from ...report import codes
from ...retarget.turning import swing
from ..bedrock.animation.player import BoneTable, ChannelValues, evaluate, local_poses
from ..bedrock.animation.read import BoneTrack, FileClip
from ..bedrock.geometry.triangles import shown_length
from .read.bones import HANDLE, LOCATOR, ProjectBone, bone_above, read_locator
from .read.project import Project

_SAMPLES_PER_SECOND = 48
_MOST_SAMPLES = 5000
_ROUNDS = 40
_DEGREES = 0.2


@dataclass(frozen=True, eq=False)
class Chain:
    """The bones that one handle pulls."""

    handle: ProjectBone
    bones: list[ProjectBone]
    """They start at the end that stays in place."""
    tip: Floats
    """The point of the last bone that reaches for the handle, as a pivot is given."""
    upright: ProjectBone | None
    """The bone at the tip, if it is to keep its rotation in the model's space."""

    @property
    def turned(self) -> list[ProjectBone]:
        """All the bones whose rotation the handle decides."""
        return [*self.bones, self.upright] if self.upright else self.bones


def chains_of(project: Project) -> Iterator[Chain]:
    """Yield the chain of each handle that has one, and report those whose UUIDs lead nowhere."""
    for handle in (bone for bone in project.bones.values() if bone.type == HANDLE):
        node = project.entries[handle.uuid].node
        if not node["ik_target"].text(""):
            continue
        if chain := _chain_of(handle, node, project):
            yield chain
        else:
            template = 'The IK handle "{name}" has no chain from its source to its target, so it pulls nothing.'
            project.report.add(node.finding(template, codes.ODD_FILE, args={"name": handle.name}))


def with_chains_solved(clip: FileClip, chains: Sequence[Chain], bones: BoneTable, preview: PreviewEntity) -> FileClip:
    """Return the clip with the solved rotations as keys. Blockbench solves a chain in every clip, keyed or not."""
    if not chains:
        return clip
    length = shown_length(clip)
    times = np.linspace(0, length, min(math.ceil(length * _SAMPLES_PER_SECOND), _MOST_SAMPLES) + 1)
    values = evaluate(clip.curves, bones, times, preview.scope_at).clamped()
    tracks = dict(clip.bones)
    for chain in chains:
        _solve(chain, bones, values)
        for bone in chain.turned:
            angles = values.rotation[:, bones.names.index(bone.name)].T
            keys = [
                Key(times[key], tuple(angles[key]), tuple(angles[key])) for key in needed_keys(times, angles, _DEGREES)
            ]
            place = replace(clip.node, value={})
            track = tracks.get(bone.name, BoneTrack(place, {}, False))
            tracks[bone.name] = replace(track, channels=track.channels | {"rotation": Channel(place, tuple(keys))})
    return replace(clip, bones=tracks)


def _chain_of(handle: ProjectBone, node: Node, project: Project) -> Chain | None:
    target = project.entries.get(node["ik_target"].text())
    if target is None or not (target.uuid in project.bones or target.type == LOCATOR):
        return None
    named_source = node["ik_source"].text("")
    above, uuid = [], bone_above(target, project.entries) if target.parent else ""
    while uuid in project.bones and uuid != (named_source or handle.parent):
        above.append(project.bones[uuid])
        uuid = above[-1].parent
    if uuid != (named_source or handle.parent) or uuid not in ("", *project.bones):
        return None
    bones = [project.bones[uuid]] * bool(named_source) + above[::-1]
    if not bones:
        return None
    end = project.bones.get(target.uuid)
    towards = (end.pivot if end else read_locator(target, project.header).offset) - bones[-1].pivot
    # Blockbench points the last bone at its target, but takes its length from where the handle rests.
    tip = bones[-1].pivot + normalized(towards) * lengths(handle.pivot - bones[-1].pivot)
    is_locked = node["lock_ik_target_rotation"].flag()
    return Chain(handle, bones, tip, end if is_locked else None) if lengths(tip - bones[-1].pivot) > 1e-3 else None


def _solve(chain: Chain, table: BoneTable, values: ChannelValues) -> None:
    """Replace the rotations of the chain's bones in `values`."""

    def poses() -> Floats:
        return transform_stack.as_matrices(transform_stack.to_model_space(local_poses(table, values), table.parents))

    def turn_to(bone: int, wanted: Floats, now: Floats) -> None:
        parent = table.parents[bone]
        above = rotations.nearest_rotation(now[:, parent, :3, :3]) if parent >= 0 else np.eye(3)
        own = rotations.continuous(rotations.from_matrix(transposed(above) @ wanted))[:, None]
        rest = table.rest_angles[[bone]]
        values.rotation[:, bone] = (minecraft_space.continuous_angles(own, rest)[:, 0] - rest).T

    keyed = poses()
    indices = [table.names.index(bone.name) for bone in chain.bones]
    values.rotation[:, indices] = 0
    to_tip = np.append(minecraft_space.to_blender(chain.tip - chain.bones[-1].pivot), 1)

    def joints(now: Floats) -> Floats:
        return floats([*(now[:, bone, :3, 3] for bone in indices), (now[:, indices[-1]] @ to_tip)[:, :3]])

    solved = _reached(joints(poses()), keyed[:, table.names.index(chain.handle.name), :3, 3])
    for link, bone in enumerate(indices):
        now = poses()
        turn = swing(*(normalized(points[link + 1] - points[link]) for points in (joints(now), solved)))
        turn_to(bone, turn @ rotations.nearest_rotation(now[:, bone, :3, :3]), now)
    if chain.upright:
        bone = table.names.index(chain.upright.name)
        turn_to(bone, rotations.nearest_rotation(keyed[:, bone, :3, :3]), poses())


def _reached(joints: Floats, goal: Floats) -> Floats:
    """Return joints, of shape (joints, times, 3), with their last as near to `goal` as their distances allow."""
    sizes, start = lengths(np.diff(joints, axis=0))[..., None], joints[0].copy()
    joints = joints.copy()
    for _ in range(_ROUNDS):
        joints[-1] = goal
        for link in reversed(range(len(sizes))):
            joints[link] = joints[link + 1] + normalized(joints[link] - joints[link + 1]) * sizes[link]
        joints[0] = start
        for link in range(len(sizes)):
            joints[link + 1] = joints[link] + normalized(joints[link + 1] - joints[link]) * sizes[link]
    return joints
