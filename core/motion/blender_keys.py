"""Keys for Blender's own channels, fitted to motion that comes from elsewhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..cubes import minecraft_space
from ..files.json_read import Json
from ..linalg import rotations, transform_stack
from ..linalg.arrays import Floats, floats, interpolated, normalized, rigid_inverse
from ..model.clip import Clip, Loop
from ..report.findings import Report
from . import sampling
from .encoding import JointTracks, Player, Track
from .fitting import ClipFitter
from .samples import Samples
from .skeleton import Skeleton

STEP_FRAMES = 0.02
"""How long before a step its first key goes. Blender merges keys that are within 0.01 frames."""
IMPORT_TOLERANCE = 0.4
"""A little under the bound, so that channels fitted apart stay within it together."""

Bases = Callable[[Floats], tuple[Floats, Floats]]
"""For some frames: each joint's own transform as a matrix in its rest frame, and the signs of its scale."""


@dataclass(frozen=True, eq=False)
class Keyframes:
    frames: Floats
    values: Floats
    interpolations: list[str]
    """Blender's names, for the stretch after each key."""
    easings: dict[int, str] = field(default_factory=dict)
    handles: Floats | None = None
    """By key, side (left, right) and component: the values a third of the way to the neighbouring keys."""

    def mapped(self, matrix: Floats) -> "Keyframes":
        handles = None if self.handles is None else self.handles @ matrix.T
        return replace(self, values=self.values @ matrix.T, handles=handles)


BoneKeys = dict[str, Keyframes]
"""By the pose bone's property."""


def euler_axes(order: str) -> Floats:
    """The rotation whose X, Z and Y axes are, give or take a sign, those of this Euler order in turn."""
    axes = np.eye(3)[:, ["XYZ".index(order[turn]) for turn in (0, 2, 1)]]
    return floats(axes * np.sign(np.linalg.det(axes)))


def fit_keyframes(
    clip: Clip[object], skeleton: Skeleton, modes: Sequence[str], bases: Bases, report: Report
) -> list[BoneKeys]:
    """Linear keys for each joint, in its rotation mode: an Euler order, or QUATERNION."""
    clip = replace(clip, loop=Loop.ONCE, loop_is_guessed=False, tolerance=IMPORT_TOLERANCE)
    bones, from_frames = skeleton.bones, rigid_inverse(skeleton.frames)
    from_rest, in_frames = (
        transform_stack.FixedPrePost(None, from_frames),
        transform_stack.FixedPrePost(skeleton.frames, from_frames),
    )

    def evaluate(frames: Floats) -> Samples:
        matrices, own_signs = bases(frames)
        own, shape = transform_stack.of(matrices), (max(bones) + 2, len(frames))
        samples = Samples(transform_stack.identities(*shape), transform_stack.identities(*shape), np.ones((3, *shape)))
        samples.deformations[:, :, bones] = from_rest.around(skeleton.posed(own))
        samples.own_deformations[:, :, bones] = in_frames.around(own)
        samples.scale_signs[:, bones] = own_signs.T
        return samples

    motion = sampling.sample(clip, skeleton, evaluate)
    fitted, scratch = {}, Report()
    for as_quaternions in {mode == "QUATERNION" for mode in modes}:
        encoding = _BlenderEncoding(skeleton, None if as_quaternions else modes)
        fitted[as_quaternions], _ = ClipFitter(clip, skeleton, encoding, scratch).fit(motion, clip.name)
    report.add(*scratch.findings)
    return [
        _bone_keys(clip, fitted[mode == "QUATERNION"][name], mode)
        for name, mode in zip(skeleton.names, modes, strict=True)
    ]


def _bone_keys(clip: Clip[object], channels: Json, mode: str) -> BoneKeys:
    location, rotation, scale = (_keyframes(clip, channels[name]) for name in ("location", "rotation", "scale"))
    if mode == "QUATERNION":
        return {"location": location, "rotation_quaternion": rotation, "scale": scale}
    return {
        "location": location,
        "rotation_euler": rotation.mapped(euler_axes(mode) @ minecraft_space.TO_BLENDER_EULER),
        "scale": scale,
    }


def _keyframes(clip: Clip[object], channel: Json) -> Keyframes:
    frames, values = clip.first_frame + floats(channel["times"]) * clip.fps, floats(channel["values"])
    frames = np.where(np.abs(frames - frames.round()) < 1e-4, frames.round(), frames)
    if np.ptp(values, axis=0).max() < 1e-7:
        return Keyframes(frames[:1], values[:1], ["LINEAR"])
    interpolations, kept = ["LINEAR"] * len(frames), np.ones(len(frames), dtype=bool)
    for before in np.flatnonzero(channel["steps"]) - 1:
        interpolations[before] = "CONSTANT"
        if before and np.allclose(values[before], values[before - 1], atol=1e-7):
            interpolations[before - 1], kept[before] = "CONSTANT", False
        elif before and (earlier := frames[before + 1] - STEP_FRAMES) > frames[before - 1]:
            values[before] = interpolated(floats([earlier]), frames, values)[0]
            frames[before] = earlier
    return Keyframes(
        frames[kept], values[kept], [name for name, keep in zip(interpolations, kept, strict=True) if keep]
    )


class _BlenderEncoding:
    """Euler angles of any order are fitted as Bedrock's, on axes that are renamed to match."""

    shares_times = False
    tick: float | None = None

    def __init__(self, skeleton: Skeleton, modes: Sequence[str] | None) -> None:
        self._skeleton, self._is_euler = skeleton, modes is not None
        orders = [mode if len(mode) == 3 else "XZY" for mode in modes or ["XZY"] * len(skeleton.joints)]
        self._renaming = rotations.from_matrix(floats([euler_axes(order) for order in orders]))
        self._before = rotations.product(rotations.from_matrix(skeleton.rest[:, :3, :3]), self._renaming)

    def rotation_values(self, quaternions: Floats) -> Floats:
        own = rotations.product(rotations.product(rotations.inverse(self._before), quaternions), self._renaming)
        if not self._is_euler:
            return rotations.continuous(own)
        return minecraft_space.continuous_angles(own, np.zeros((own.shape[1], 3)))

    def as_quaternions(self, values: Floats) -> Floats:
        return minecraft_space.to_quaternions(values) if self._is_euler else normalized(values)

    def write(self, tracks: list[JointTracks]) -> Json:
        def channel(track: Track, values: Floats) -> Json:
            return {"times": track.times.tolist(), "values": values.round(7).tolist(), "steps": track.steps.tolist()}

        return {
            name: {
                "location": channel(position, (position.values - rest[:3, 3]) @ rest[:3, :3]),
                "rotation": channel(rotation, rotation.values),
                "scale": channel(scale, scale.values),
            }
            for name, rest, (position, rotation, scale) in zip(
                self._skeleton.names, self._skeleton.rest, tracks, strict=True
            )
        }

    def player(self, written: Json) -> Player:
        channels = [
            [(floats(each[name]["times"]), floats(each[name]["values"])) for each in written.values()]
            for name in ("location", "rotation", "scale")
        ]
        return lambda times: self._poses(
            *(np.stack([interpolated(times, *keys) for keys in joints], axis=1) for joints in channels)
        )

    def _poses(self, location: Floats, turn: Floats, scale: Floats) -> Floats:
        own = rotations.product(
            rotations.product(self._renaming, self.as_quaternions(turn)), rotations.inverse(self._renaming)
        )
        return self._skeleton.posed(transform_stack.of(rotations.compose(location, own, scale)))

    def count_keys(self, written: Json) -> int:
        return sum(len(channel["times"]) for bone in written.values() for channel in bone.values())
