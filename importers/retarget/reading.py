"""Reads the two rigs of a retargeting, and works out the keys of the new clips."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.linalg.arrays import Floats, floats, lengths
from ...core.model.clip import Clip, Loop
from ...core.model.clip_selection import unknown_action
from ...core.motion.blender_keys import BoneKeys
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.retarget import bone_map
from ...core.retarget.body import Body
from ...core.retarget.creature import CreatureTransfer
from ...core.retarget.finding_parts import find_parts
from ...core.retarget.humanoid import HumanoidTransfer
from ...core.retarget.posing import bases_of
from ...core.targets import TARGETS
from ...scene import settings
from ...scene.armatures import pose_bones
from ...scene.build.sampled_keys import keys_of_bases
from ...scene.read.clips import ClipEntry
from ...scene.rig import MeshDetail, Rig
from ..target_rig import TargetRig
from .controls import leaders_of_controls
from .source_files import Source

_MOST_PROBED_CLIPS = 12
_PROBES = 72
"""How many poses of its clips are looked at to understand a rig."""
_COPIED_SETTINGS = ("role", "loop")


@dataclass(frozen=True, eq=False)
class NewClip:
    """A clip for the target, as plain data that outlives a source from a file."""

    name: str
    frames: tuple[float, float]
    keys: dict[str, BoneKeys]
    markers: list[tuple[str, int]]
    settings: dict[str, str]
    loops: bool
    travel: float
    """How many blocks the body gets from where it starts."""


class Reading:
    """A source and a target with their bodies. It can be used only while the source's `rig` is open."""

    def __init__(self, rig: Rig, source: Source, target: TargetRig) -> None:
        self._rig, self._names, self._target = rig, source.names, target
        self._entries = [each for each in rig.clip_entries() if each.action and each.action.action in source.names]
        self.source = Body(rig.read_model(MeshDetail.SHAPE_ONLY, Report()))
        self.target = Body(target.rest.model)
        self.source_poses = self._probes()
        self.target_poses = _at_rest(self.target)

    def found_rows(self) -> list[bone_map.Row]:
        """Return the map that the names and the shapes of the two rigs give."""
        source_parts = find_parts(self.source, self.source_poses, _usual_front(self._rig.stored))
        target_parts = find_parts(
            self.target, self.target_poses, _usual_front(settings.of_model(self._target.armature))
        )
        return bone_map.rows_of(self.source, source_parts, self.target, target_parts)

    def chosen(self, wanted: Sequence[str] | None) -> list[ClipEntry]:
        """Return the source's clips with these names, or with None, all of them."""
        by_name = {entry.name: entry for entry in self._entries} | {
            self._name_of(entry): entry for entry in self._entries
        }
        if unknown := [name for name in wanted or () if name not in by_name]:
            raise BlockrigError(unknown_action(unknown[0], self._rig.name, list(map(self._name_of, self._entries))))
        entries = self._entries if wanted is None else [by_name[name] for name in dict.fromkeys(wanted)]
        if not entries:
            template = '"{armature}" has no clip to retarget.'
            remedy = "Choose the armature that has the motion as the source."
            raise BlockrigError(codes.NO_CLIPS(template, args={"armature": self._rig.name}, remedy=remedy))
        return entries

    def new_clip(self, entry: ClipEntry, transfer: HumanoidTransfer | CreatureTransfer, in_place: bool) -> NewClip:
        """Return one clip with a pose on each whole frame of the target's scene, thinned out."""
        clip, fps, model = self._rig.read_clip(entry, None), self._target.fps, self.target.model
        first = clip.first_frame if fps == clip.fps else 0.0
        last = first + clip.length * fps
        last = round(last) if abs(last - round(last)) < 1e-3 else last
        frames = np.unique([first, *range(math.ceil(first + 0.05), math.ceil(last - 0.05)), last]).astype(float)
        times = (frames - first) / fps
        theirs = self._rig.poses_at(entry, clip, clip.first_frame + times * clip.fps)
        poses, bones = transfer.posed(theirs[:, :-1], times, in_place)
        leaders = leaders_of_controls(self._target.armature, [model.bones[bone].name for bone in bones])
        for control, leader in leaders.items():
            poses[:, model.bone_index[control]] = poses[:, model.bone_index[leader]]
        bones = [*bones, *(model.bone_index[control] for control in leaders)]

        bases, modes = (
            bases_of(model, poses, bones),
            {bone.name: bone.rotation_mode for bone in pose_bones(self._target.armature)},
        )
        names = [model.bones[bone].name for bone in bones]
        keys = {name: keys_of_bases(frames, bases[:, index], modes[name]) for index, name in enumerate(names)}
        path = self.target.heads_in(poses, bones[0])[:, :2]
        assert entry.action
        action = entry.action.action
        return NewClip(
            self._name_of(entry),
            (first, last),
            keys,
            [(marker.name, round(first + clip.time_of(marker.frame) * fps)) for marker in action.pose_markers],
            {name: getattr(settings.of_action(action), name) for name in _COPIED_SETTINGS},
            clip.loop is Loop.LOOP,
            float(lengths(path - path[0]).max()),
        )

    def _name_of(self, entry: ClipEntry) -> str:
        assert entry.action
        return self._names[entry.action.action]

    def _probes(self) -> Floats:
        """Return the rest pose, and then poses from all over the source's clips."""
        entries = self._entries[:: math.ceil(len(self._entries) / _MOST_PROBED_CLIPS) or 1]
        return np.concatenate([_at_rest(self.source), *(each[:, :-1] for each in self._poses_of(entries))])

    def _poses_of(self, entries: list[ClipEntry]) -> Iterator[Floats]:
        for entry in entries:
            clip: Clip[None] = self._rig.read_clip(entry, None)
            yield self._rig.poses_at(
                entry, clip, np.linspace(clip.first_frame, clip.last_frame, _PROBES // len(entries))
            )


def _at_rest(body: Body) -> Floats:
    return np.tile(np.eye(4), (1, len(body.names), 1, 1))


def _usual_front(stored: settings.BlockrigModel) -> Floats:
    front = TARGETS[stored.target].front if stored.target in TARGETS else "-Y"
    return floats([0, -1 if front.startswith("-") else 1, 0])
