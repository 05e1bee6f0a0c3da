"""A clip of anybody's pack, ready to be played.

A pose has a row of ten numbers for each joint, relative to its rest pose: location, quaternion and scale.
"""

from contextlib import suppress

import numpy as np

from ....files.json_node import Node
from ....linalg import rotations, transform_stack
from ....linalg.arrays import Floats, floats, interpolated, normalized
from ....motion.skeleton import Skeleton
from ....report.findings import BlockrigError, Report
from .. import read
from ..model.biped import COORD, GAME_AXES

_REST_ROW = floats([0, 0, 0, 1, 0, 0, 0, 1, 1, 1])
_QUATERNION = slice(3, 7)
_SLOWEST = 0.01


class PlayedClip:
    """One clip on a skeleton, with TiedUp's nudges and speed. Times are the seconds that pass in the game."""

    def __init__(self, name: str, document: Node, skeleton: Skeleton, report: Report) -> None:
        self.name = name
        self._skeleton = skeleton
        self.constructor: read.Constructor | None = None
        with suppress(BlockrigError):
            self.constructor = read.read_constructor(document["constructor"]["invocation_command"])
        # Coord is no joint, but it decides which axes the root's matrices are in.
        tracks = read.read_tracks(document, report)
        tracks = {joint: track for joint, track in tracks.items() if joint in skeleton.names or joint == COORD}
        properties = document["properties"]
        speed = speed_of(properties)
        self._keys = {}
        for index, joint in enumerate(skeleton.names):
            times, rows = floats([0]), _REST_ROW[None].copy()
            if joint in tracks:
                times, rows = tracks[joint].times, read.relative_to_rest(document, joint, tracks, skeleton, report)
            rows = nudged(rows, joint, properties)
            rows[:, _QUATERNION] = rotations.continuous(rows[:, _QUATERNION])
            self._keys[index] = times / speed, rows
        self.joints = {joint for joint in tracks if joint != COORD}
        """The joints that have a track."""
        self.length = max(float(times[-1]) for times, _ in self._keys.values())
        self._coord = None
        if coord := tracks.get(COORD):
            places = coord.keys[:, :3, 3] if coord.has_matrices else coord.keys[:, :3] @ GAME_AXES[:3, :3].T
            self._coord = coord.times / speed, places

    def rows_at(self, times: Floats) -> Floats:
        """Return the poses, with shape (times, joints, 10)."""
        rows = np.stack([interpolated(times, *keys) for keys in self._keys.values()], axis=1)
        rows[..., _QUATERNION] = normalized(rows[..., _QUATERNION])
        return rows

    def with_root_motion(self, times: Floats) -> tuple[Floats, Floats]:
        """Return the poses of an action, and how far it has moved the entity, with shape (times, 3)."""
        rows = self.rows_at(times)
        if self._coord:
            return rows, interpolated(times, *self._coord)
        axes = self._skeleton.rest_matrices[0, :3, :3]
        travel = rows[:, 0, :3] @ axes.T * (1, 1, 0)
        rows[:, 0, :3] -= travel @ axes
        return rows, travel


def rest_rows(skeleton: Skeleton, count: int) -> Floats:
    """Return `count` rest poses."""
    return np.tile(_REST_ROW, (count, len(skeleton.joints), 1))


def blended(first: Floats, second: Floats, shares: Floats) -> Floats:
    """Return the poses that are `shares` of the way from the `first` to the `second`, turning the shorter way."""
    second = np.broadcast_to(second, (len(shares), *second.shape[-2:])).copy()
    is_opposite = (first[..., _QUATERNION] * second[..., _QUATERNION]).sum(axis=-1, keepdims=True) < 0
    second[..., _QUATERNION] *= np.where(is_opposite, -1, 1)
    rows: Floats = first + (second - first) * shares[:, None, None]
    rows[..., _QUATERNION] = normalized(rows[..., _QUATERNION])
    return rows


def poses_of(rows: Floats, skeleton: Skeleton) -> Floats:
    """Return the joints' matrices in the armature's space, with shape (times, joints, 4, 4)."""
    bases = rotations.compose(rows[..., :3], rows[..., _QUATERNION], rows[..., 7:])
    return floats(transform_stack.as_matrices(skeleton.poses_from_bases(transform_stack.from_matrices(bases))))


def speed_of(properties: Node) -> float:
    """Return the constant factor by which a clip's properties make it play faster."""
    with suppress(BlockrigError):
        if properties["play_speed_modifier"]["type"].value == "tiedup:constant_factor":
            return max(properties["play_speed_modifier"]["factor"].number(), _SLOWEST)
    return 1.0


def nudges_in(modifier: Node) -> list[Node]:
    """Return the offsets of a `pose_modifier` in the order in which they apply."""
    if modifier["type"].value == "tiedup:chain":
        return [nudge for inner in modifier["modifiers"].items() for nudge in nudges_in(inner)]
    return [modifier] if modifier else []


def nudged(rows: Floats, joint: str, properties: Node) -> Floats:
    """Return a joint's keys, of shape (keys, 10), with the nudges of a clip's properties on top.

    Pitch, yaw and roll are taken to turn about the joint's own X, Y and Z, in that order.
    """
    rows = rows.copy()
    with suppress(BlockrigError):
        for nudge in (each for each in nudges_in(properties["pose_modifier"]) if each["joint"].value == joint):
            rows[:, :3] += [nudge[axis].number(0) for axis in "xyz"]
            for axis, name in zip(np.eye(3), ("pitch", "yaw", "roll"), strict=True):
                half = np.radians(nudge[name].number(0)) / 2
                turn = floats([np.cos(half), *axis * np.sin(half)])
                rows[:, _QUATERNION] = rotations.product(rows[:, _QUATERNION], turn)
    return rows
