"""Sums the clips of one frame into the channels of each bone."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ....linalg.arrays import Flags, Floats
from ..animation.player import BoneTable, ChannelValues
from ..animation.player_fast import AT_REST, CHANNEL_ORDER, FramePlayer
from ..geometry.read import FileGeometry

_POSITION, _ROTATION, _SCALE = range(len(CHANNEL_ORDER))
_LARGEST_VALUE = 1e9


def bone_table_of(geometry: FileGeometry) -> BoneTable:
    """Return the rest pose of a geometry's bones."""
    bones = geometry.bones
    return BoneTable.from_json(
        [{"name": bone.name, "parent": bone.parent, "pivot": bone.pivot, "rotation": bone.rotation} for bone in bones]
    )


def rest_channels(rows: dict[str, int], geometries: Iterable[FileGeometry]) -> Floats:
    """Return what `this` has beyond a pose, with shape (bones, 3, 3). The first geometry that has a bone counts."""
    rest = np.zeros((len(rows), len(CHANNEL_ORDER), 3))
    for geometry in reversed(list(geometries)):
        table = bone_table_of(geometry)
        own_rows = [rows[name.lower()] for name in table.names]
        rest[own_rows, _POSITION] = table.this_positions
        rest[own_rows, _ROTATION] = table.rest_angles
    return rest


@dataclass(eq=False)
class Pose:
    """What the clips of a frame do to the bones of all the entity's geometries, without their rest pose."""

    rows: dict[str, int]
    """The index of each bone, by its name in lower case."""
    values: Floats
    """The position, rotation and scale of each bone, with shape (bones, 3, 3), in the file's axes and units."""
    moved: Flags
    """Whether any clip has each channel of each bone, with shape (bones, 3)."""
    relative_to_entity: Flags

    @classmethod
    def at_rest(cls, rows: dict[str, int]) -> "Pose":
        """Return the pose before any clip has played."""
        values = np.empty((len(rows), *AT_REST.shape))
        values[:] = AT_REST
        return cls(rows, values, np.zeros(values.shape[:2], dtype=bool), np.zeros(len(rows), dtype=bool))

    def copy(self) -> "Pose":
        """Return a pose that can be changed without changing this one."""
        return Pose(self.rows, self.values.copy(), self.moved.copy(), self.relative_to_entity.copy())

    def reset(self, bones: list[int]) -> None:
        """Take back all that clips have done to these bones."""
        self.values[bones] = AT_REST

    def add(self, player: FramePlayer, values: Floats, weight: float) -> None:
        """Add the `values` that `player` gave for a clip. The weight is applied to that array too."""
        if weight != 1:
            values[:, _SCALE] -= 1
            values *= weight
            values[:, _SCALE] += 1
        self.values[:, :_SCALE] += values[:, :_SCALE]
        self.values[:, _SCALE] *= values[:, _SCALE]
        self.moved |= player.moved
        if player.relative_to_entity:
            self.relative_to_entity[player.relative_to_entity] = True

    def mix_with(self, other: "Pose", share: float) -> None:
        """Move the fraction `share` of the way to another pose. Each angle takes the shorter way round."""
        difference = other.values - self.values
        difference[:, _ROTATION] = (difference[:, _ROTATION] + 180) % 360 - 180
        self.values += difference * share
        self.moved |= other.moved
        self.relative_to_entity |= other.relative_to_entity

    def make_finite(self) -> None:
        """Limit the values, since a file's Molang can give numbers too large to write."""
        if not np.abs(self.values).max(initial=0) <= _LARGEST_VALUE:
            self.values = np.nan_to_num(self.values).clip(-_LARGEST_VALUE, _LARGEST_VALUE)

    def channels_for(self, bones: BoneTable) -> ChannelValues:
        """Return the pose of one of the entity's geometries, in the form that `player.local_poses` takes."""
        rows = [self.rows[name.lower()] for name in bones.names]
        position, rotation, scale = self.values[rows].transpose(1, 2, 0)[..., None]
        return ChannelValues(position, rotation, scale, self.relative_to_entity[rows]).clamped()
