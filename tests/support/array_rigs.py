"""Rigs and motions made of plain arrays, for testing the fitter without Blender.

Poses are computed here with ordinary 4 by 4 matrices, one at a time, as a second opinion on the transform stacks.
A motion is a function that takes a time in seconds, and returns the basis matrix of each bone.
"""

from dataclasses import dataclass

import numpy as np

from blockrig.core.model.clip import Clip
from blockrig.core.model.model import Bone, Model
from blockrig.core.motion import sampling
from blockrig.core.motion.fitting import ClipFitter
from blockrig.core.motion.samples import Samples
from blockrig.core.motion.skeleton import skeleton_of
from blockrig.core.report.findings import ClipResult, Report

FPS = 20
X, Y, Z = np.eye(3)
REST = np.eye(4)


def turned(axis, degrees):
    """Return the 4 by 4 matrix of a rotation, by Rodrigues' formula."""
    cross = np.cross(np.eye(3), np.divide(axis, np.linalg.norm(axis)))
    angle = np.radians(degrees)
    matrix = np.eye(4)
    matrix[:3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    return matrix


def moved(x=0, y=0, z=0):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def scaled(x, y, z):
    return np.diag([x, y, z, 1.0])


def quaternion(axis, degrees):
    half = np.radians(degrees) / 2
    return np.array([np.cos(half), *np.sin(half) * np.divide(axis, np.linalg.norm(axis))])


def quaternion_matrix(values):
    """Return the 4 by 4 matrix of a quaternion of any length, by way of its axis and angle."""
    sine = np.linalg.norm(values[1:])
    if sine == 0:
        return np.eye(4)
    return turned(values[1:], np.degrees(2 * np.arctan2(sine, values[0])))


def degrees_between(first, second):
    """Return the angle between the axes of two matrices that have no shear."""
    first, second = (matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0) for matrix in (first, second))
    return np.degrees(np.arccos(np.clip((np.trace(first.T @ second) - 1) / 2, -1, 1)))


def as_stack(matrices):
    """Return the transform stack of matrices that have shape (samples, joints, 4, 4)."""
    return np.einsum("sjrc->rcjs", np.array(matrices, dtype=float))[:3].copy()


def limb(count=1, tilt=0):
    """Return a chain of bones called "a", "b" and so on. Each is a block long, and `tilt` degrees off its parent."""
    bones = []
    rest = np.eye(4)
    for index in range(count):
        rest = rest @ turned((1, 0, 1), tilt)
        at_tail = rest @ moved(y=1)
        bones.append(Bone("abcdef"[index], index - 1, rest, at_tail[:3, 3]))
        rest = at_tail
    return Model("limb", "Armature", tuple(bones))


def whole_skeleton(model):
    return skeleton_of(model, range(len(model.bones)))


def clip_of(seconds=1, **fields):
    return Clip("wave", "wave", 0.0, float(seconds * FPS), FPS, format_settings=None, **fields)


def pose_of(model, bases):
    """Return the matrix of each bone in model space, as Blender computes it from the bones' basis matrices."""
    poses = []
    for bone, basis in zip(model.bones, bases, strict=True):
        if bone.parent < 0:
            poses.append(bone.rest_matrix @ basis)
        else:
            poses.append(
                poses[bone.parent] @ np.linalg.inv(model.bones[bone.parent].rest_matrix) @ bone.rest_matrix @ basis
            )
    return np.array(poses)


def samples_of(model, bases):
    """Return the samples for basis matrices of shape (samples, bones, 4, 4)."""
    rests = np.array([bone.rest_matrix for bone in model.bones])
    from_rest = np.linalg.inv(rests)
    deformations = [[*(pose_of(model, pose) @ from_rest), REST] for pose in bases]
    own_deformations = [[*(rests @ np.array(pose) @ from_rest), REST] for pose in bases]
    return Samples(as_stack(deformations), as_stack(own_deformations), np.ones((3, len(rests) + 1, len(bases))))


def sample(model, motion, clip, also=None):
    def evaluate(frames):
        return samples_of(model, [motion(frame / FPS) for frame in frames])

    return sampling.sample(clip, whole_skeleton(model), evaluate, also)


class PlainEncoding:
    """A format that stores the tracks as they are, with quaternions."""

    def __init__(self, skeleton, shares_times=False, tick=None, decimals=9):
        self.skeleton = skeleton
        self.shares_times = shares_times
        self.tick = tick
        self.decimals = decimals

    def rotation_values(self, quaternions):
        return quaternions

    def as_quaternions(self, values):
        return values / np.linalg.norm(values, axis=-1, keepdims=True)

    def write(self, tracks):
        written = {}
        for name, joint in zip(self.skeleton.names, tracks, strict=True):
            written[name] = {channel: self._channel(track) for channel, track in joint._asdict().items()}
        return written

    def _channel(self, track):
        values = track.values.round(self.decimals)
        return {"times": track.times.tolist(), "values": values.tolist(), "steps": track.steps.tolist()}

    def player(self, written):
        return lambda times: as_stack([self.pose_at(written, time) for time in times])

    def pose_at(self, written, time):
        poses = []
        for joint in self.skeleton.joints:
            value = {channel: value_at(keys, time) for channel, keys in written[joint.name].items()}
            local = moved(*value["position"]) @ quaternion_matrix(value["rotation"]) @ scaled(*value["scale"])
            poses.append(local if joint.parent < 0 else poses[joint.parent] @ local)
        return poses

    def count_keys(self, written):
        return sum(len(keys["times"]) for joint in written.values() for keys in joint.values())


def value_at(keys, time):
    return np.array([np.interp(time, keys["times"], component) for component in np.transpose(keys["values"])])


@dataclass
class Fit:
    written: dict
    result: ClipResult
    report: Report
    encoding: PlainEncoding

    @property
    def codes(self):
        return [finding.code for finding in self.report.findings]


def fit(model, motion, clip=None, **encoding_fields):
    """Sample a motion and fit it for a `PlainEncoding`."""
    clip = clip or clip_of()
    skeleton = whole_skeleton(model)
    encoding = PlainEncoding(skeleton, **encoding_fields)
    report = Report()
    written, result = ClipFitter(clip, skeleton, encoding, report).fit(sample(model, motion, clip), "id")
    return Fit(written, result, report, encoding)


def worst_errors(model, motion, played_at, also=()):
    """Return the largest angle in degrees, and the largest distance of a head or tail in pixels.

    They are measured at random times in the first second, and at the times `also`.
    """
    head_and_tail = np.array([[0, 0, 0, 1], [0, 1, 0, 1]]).T
    degrees = pixels = 0
    for time in [*np.random.default_rng(0).uniform(0, 1, 300), *also]:
        for true, played in zip(pose_of(model, motion(time)), played_at(time), strict=True):
            degrees = max(degrees, degrees_between(true, played))
            pixels = max(pixels, 16 * np.linalg.norm((true - played) @ head_and_tail, axis=0).max())
    return degrees, pixels
