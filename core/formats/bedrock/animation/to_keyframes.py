"""Turns a file's clip into keys for Blender's bones: its own keys where Blender can hold them, else fitted ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....linalg import easing, rotations
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, floats, transposed
from ....linalg.transform_stack import NO_PARENT
from ....model.clip import Clip
from ....model.model import Model
from ....molang.channels import PROPERTIES, Channel, bad_molang, read_molang
from ....molang.evaluator import Scope
from ....molang.parser import MolangError, Tree
from ....molang.preview import Preview
from ....motion.blender_keys import STEP_FRAMES, BoneKeys, Keyframes, fit_keyframes
from ....motion.skeleton import Skeleton, skeleton_of
from ....report.findings import Report
from ..entity.humanoid import BOUND_POINT
from ..geometry.write import bone_outline
from .read import BoneTrack, FileClip
from .write import CHANNELS

_SWAP = minecraft_space.swapped(np.eye(3))
_SMALLEST_VISIBLE = 0.1


@dataclass(frozen=True)
class GameRig:
    """An armature as the game will see it."""

    model: Model
    skeleton: Skeleton
    modes: Sequence[str]

    @cached_property
    def outline(self) -> list[Json]:
        return bone_outline(self.model, self.skeleton)

    @cached_property
    def bone_axes(self) -> Floats:
        """Each bone's own axes in its joint's frame."""
        return np.asarray(
            transposed(self.skeleton.frames[:, :3, :3]) @ floats([each.bone_axes for each in self.skeleton.joints])
        )

    def joint_named(self, name: str) -> int | None:
        return self._joints.get(name.lower())

    @cached_property
    def _joints(self) -> dict[str, int]:
        return {name.lower(): index for index, name in reversed(list(enumerate(self.skeleton.names)))}

    def at_rest(self, joint: int, channel: str) -> Floats:
        """What Molang's `this` starts as."""
        bone, parent = self.outline[joint], self.skeleton.parents[joint]
        if channel == "position":
            return floats(bone["pivot"]) - (BOUND_POINT if parent == NO_PARENT else self.outline[parent]["pivot"])
        return floats(bone.get("rotation", (0, 0, 0))) if channel == "rotation" else np.ones(3)


def rotation_order(bone_axes: Floats) -> str:
    """The Euler order in which a bone with these axes turns just as the file's angles do."""
    return "".join("XYZ"[int(np.abs(bone_axes[axis]).argmax())] for axis in (0, 2, 1))


class Baker:
    def __init__(
        self, source: FileClip, rig: GameRig, preview: Preview, fps: float, length: float, first_frame: float = 0
    ) -> None:
        self._source, self._rig, self._preview = source, rig, preview
        self._tracks: dict[int, BoneTrack] = {
            joint: track for name, track in source.bones.items() if (joint := rig.joint_named(name)) is not None
        }
        times = {time for channel in source.channels for time in channel.times}
        jumps = {key.time for channel in source.channels for key in channel.keys if key.pre != key.post}
        self._clip = Clip(
            source.identifier,
            source.identifier,
            first_frame,
            first_frame + length * fps,
            fps,
            key_frames=tuple(first_frame + time * fps for time in times),
            step_frames=tuple(first_frame + time * fps for time in jumps),
            format_settings=None,
        )
        # With keys or a length, the action's frames stand for the clip's own clock, whatever drives it.
        clock = source.node["anim_time_update"] if not source.length else None
        self._clock = tree if clock and isinstance(tree := read_molang(clock), Tree) else None

    def keys(self, report: Report) -> dict[str, BoneKeys]:
        """By bone name."""
        names = self._rig.skeleton.names
        keys: dict[str, BoneKeys] = {names[joint]: {} for joint in self._tracks}
        remaining = []
        for joint, track in self._tracks.items():
            for name in dict.fromkeys([*track.channels, *["rotation"] * track.relative_to_entity]):
                if own_keys := self._as_they_are(joint, name):
                    keys[names[joint]][PROPERTIES[name][0]] = own_keys
                else:
                    remaining.append((joint, name))
        bones = skeleton_of(self._rig.model, [joint.bones[0] for joint in self._rig.skeleton.joints])
        # A bone without size has no rotation to fit, yet another input may give it one; so scale is fitted apart.
        for is_scale in {name == "scale" for _, name in remaining}:
            bases = partial(self._bases, smallest_scale=0.0 if is_scale else _SMALLEST_VISIBLE)
            fitted = fit_keyframes(self._clip, bones, self._rig.modes, bases, report)
            for joint, name in remaining:
                if (name == "scale") == is_scale:
                    keys[names[joint]] |= {key: each for key, each in fitted[joint].items() if key in PROPERTIES[name]}
        return keys

    def _values(self, frames: Floats) -> dict[str, Floats]:
        """Each channel in the file's terms, by frame and joint."""
        values = {name: np.full((len(frames), len(self._rig.modes), 3), float(name == "scale")) for name in CHANNELS}
        channels = [
            (values[name][:, joint], channel, self._rig.at_rest(joint, name))
            for joint, track in self._tracks.items()
            for name, channel in track.channels.items()
        ]
        has_molang = any(channel.expressions for _, channel, _ in channels)
        for row, frame in enumerate(frames.tolist()):
            # A frame has 32 bits, and may fall just short of the key that it stands for.
            time = self._clip.time_of(frame + 1e-4 * (frame > self._clip.first_frame))
            try:
                scope = self._preview.scope_at(time, self._clock) if has_molang else Scope({})
            except MolangError as error:
                raise bad_molang(self._source.node, error) from error
            for column, channel, this in channels:
                column[row] = channel.value_at(time, scope, this)
        return {name: np.clip(each, -1e5, 1e5) for name, each in values.items()}

    def _bases(self, frames: Floats, smallest_scale: float) -> tuple[Floats, Floats]:
        rig, values = self._rig, self._values(frames)
        rest_angles = floats([rig.at_rest(joint, "rotation") for joint in range(len(rig.modes))])
        turns = rotations.to_matrix(minecraft_space.to_quaternions(rest_angles + values["rotation"]))
        in_model = turns.copy()
        for joint, parent in enumerate(rig.skeleton.parents):
            if parent != NO_PARENT:
                if joint in self._tracks and self._tracks[joint].relative_to_entity:
                    turns[:, joint] = transposed(in_model[:, parent]) @ turns[:, joint]
                in_model[:, joint] = in_model[:, parent] @ turns[:, joint]
        scales = minecraft_space.swapped(
            np.copysign(np.maximum(np.abs(values["scale"]), smallest_scale), values["scale"])
        )
        to_bone = transposed(rig.skeleton.rest[:, :3, :3] @ rig.bone_axes)
        linear = to_bone @ (turns * scales[..., None, :]) @ rig.bone_axes
        offsets = np.einsum("jik,tjk->tji", to_bone, minecraft_space.to_blender(values["position"]))
        return affine(linear, offsets), np.einsum("jki,tjk->tji", rig.bone_axes**2, np.where(scales < 0, -1.0, 1.0))

    def _as_they_are(self, joint: int, name: str) -> Keyframes | None:
        track = self._tracks[joint]
        channel = track.channels.get(name)
        if not channel or channel.expressions or (name == "rotation" and track.relative_to_entity):
            return None
        if any(key.easing and key.easing.shape not in easing.PLAIN for key in channel.keys[1:]):
            return None
        matrix = self._linear_map(
            joint, name, floats([vector for key in channel.keys for vector in (key.pre, key.post)])
        )
        return None if matrix is None else _own_keys(channel, self._clip).mapped(matrix)

    def _linear_map(self, joint: int, name: str, values: Floats) -> Floats | None:
        """What takes the file's values to the bone's, if that is linear."""
        axes, mode = self._rig.bone_axes[joint], self._rig.modes[joint]
        if name == "position":
            return np.asarray((self._rig.skeleton.rest[joint, :3, :3] @ axes).T @ _SWAP / PIXELS_PER_BLOCK)
        is_aligned = np.abs(axes).max(axis=0).min() > 1 - 1e-7
        if name == "scale":
            return (
                np.asarray(np.rint(axes.T**2) @ _SWAP if is_aligned else np.eye(3))
                if is_aligned or not np.ptp(values, axis=1).any()
                else None
            )
        turned, rested = np.flatnonzero(values.any(axis=0)), np.flatnonzero(self._rig.at_rest(joint, "rotation"))
        # The game adds angles where Blender multiplies rotations. They agree if the animated ones all act first.
        acts_first = max(turned, default=0) <= min(rested, default=2)
        if is_aligned and acts_first and len(mode) == 3 and (len(turned) < 2 or mode == rotation_order(axes)):
            return np.asarray(np.rint(axes.T) @ minecraft_space.TO_BLENDER_EULER)
        return None


def _own_keys(channel: Channel, clip: Clip[object]) -> Keyframes:
    """The file's keys as Blender's. A Catmull-Rom stretch is exactly a Bézier curve."""
    rows: list[tuple[float, Floats, str, Floats, Floats]] = []
    easings = {}
    arriving_slope = np.zeros(3)
    for index, key in enumerate(channel.keys):
        frame, post = clip.first_frame + key.time * clip.fps, floats(key.post)
        earlier = channel.keys[index - 1] if index else None
        if key.pre != key.post and not (earlier and earlier.smooth):
            if earlier and earlier.post == key.pre:
                rows[-1] = (*rows[-1][:2], "CONSTANT", *rows[-1][3:])
            elif earlier or key.time > 0:
                before = max(frame - STEP_FRAMES, (frame + rows[-1][0]) / 2 if rows else -np.inf)
                is_straight = earlier and not key.easing
                arrival = channel.value_at(clip.time_of(before), Scope({}), post) if is_straight else floats(key.pre)
                rows.append((before, arrival, "CONSTANT", arrival, arrival))
        elif abs(frame - round(frame)) < 5.1e-5 * clip.fps and (not rows or round(frame) > rows[-1][0] + STEP_FRAMES):
            # The file's four decimals were a whole frame once.
            frame = round(frame)

        interpolation, left, leaving_slope = "LINEAR", post - arriving_slope / 3, np.zeros(3)
        following = channel.keys[index + 1] if index + 1 < len(channel.keys) else None
        if following and key.smooth:
            p0, p1, p2, p3 = floats(channel.spline_points(index))
            interpolation, leaving_slope, arriving_slope = "BEZIER", (p2 - p0) / 2, (p3 - p1) / 2
        elif following and following.easing:
            interpolation, easings[len(rows)] = following.easing.shape.upper(), f"EASE_{following.easing.mode.upper()}"
        rows.append((frame, post, interpolation, left, post + leaving_slope / 3))
    frames, values, interpolations, lefts, rights = zip(*rows, strict=True)
    handles = np.stack([lefts, rights], axis=1) if "BEZIER" in interpolations else None
    return Keyframes(floats(frames), floats(values), list(interpolations), easings, handles)
