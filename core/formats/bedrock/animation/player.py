"""The game's rules for posing a Bedrock model with a clip. Export, import and preview all pose through this module.

There are two steps. `evaluate` gives the values of a clip's channels, and `local_poses` turns such values into
transforms. The game combines the clips that play at once between these steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....linalg import transform_stack
from ....linalg.arrays import PIXELS_PER_BLOCK, Flags, Floats, floats
from ....linalg.transform_stack import NO_PARENT
from ....molang.channels import Channel, bad_molang_error
from ....molang.evaluator import Scope
from ....molang.parser import MolangError, Tree
from ....molang.preview import PreviewEntity
from ..entity.humanoid import BOUND_POINT
from .curves import ClipCurves, LinearKeys, curves_of_written

ScopeAt = Callable[[float, Tree | None], Scope]
"""Takes a time in seconds and a clip's clock, and returns the queries and variables that Molang sees then."""

_LARGEST_VALUE = 1e5
_BLENDER_AXES = [0, 2, 1]
"""The file's axes in the order of Blender's."""


@dataclass(frozen=True, eq=False)
class BoneTable:
    """The rest pose of a geometry's bones. Each array has shape (bones, 3), in the file's axes and units."""

    names: list[str]
    parents: list[int]
    """The index of each bone's parent, or `NO_PARENT`. Parents come before their children."""
    rest_angles: Floats
    """The rest rotations in degrees."""
    offsets: Floats
    """Each pivot in pixels, measured from the parent's pivot, or from the origin for a root."""
    this_positions: Floats
    """The value of Molang's `this` in each bone's position channel."""

    @classmethod
    def from_json(cls, bones: Sequence[Json]) -> "BoneTable":
        """Return the table for bones with a "name" and a "pivot", and optionally a "parent" and a "rotation"."""
        names = [bone["name"] for bone in bones]
        index_of = {name: index for index, name in enumerate(names)}
        parents = [index_of.get(bone.get("parent"), NO_PARENT) for bone in bones]
        rest_angles = floats([bone.get("rotation", (0, 0, 0)) for bone in bones]).reshape(-1, 3)
        pivots = floats([bone["pivot"] for bone in bones]).reshape(-1, 3)
        is_root = np.equal(parents, NO_PARENT)[:, None]
        offsets = np.where(is_root, pivots, pivots - pivots[parents])
        # The game counts the `this` of a root from the point (0, 24, 0).
        this_positions = np.where(is_root, pivots - BOUND_POINT, offsets)
        return cls(names, parents, rest_angles, offsets, this_positions)

    def index_of(self, name: str, match_case: bool = False) -> int | None:
        """Return the index of the first bone with this name, or None. Case counts only with `match_case`."""
        index = self._indices.get(name.lower())
        if match_case and index is not None and self.names[index] != name:
            return None
        return index

    def this_value(self, bone: int, channel: str) -> Floats:
        """Return the value of Molang's `this` in a channel of a bone that no other clip has moved, with shape (3,)."""
        if channel == "position":
            return floats(self.this_positions[bone])
        if channel == "rotation":
            return floats(self.rest_angles[bone])
        return np.ones(3)

    @cached_property
    def _indices(self) -> dict[str, int]:
        indices: dict[str, int] = {}
        for index, name in enumerate(self.names):
            indices.setdefault(name.lower(), index)
        return indices


@dataclass(frozen=True, eq=False)
class ChannelValues:
    """What a clip does to each bone. The channels have shape (3, bones, times), in the file's axes and units."""

    position: Floats
    """The pixels that are added to the rest position, along the parent's axes."""
    rotation: Floats
    """The degrees that are added to the rest angles."""
    scale: Floats
    relative_to_entity: Flags
    """For each bone, whether it ignores the rotations of its ancestors."""

    @classmethod
    def at_rest(cls, bones: int, times: int) -> "ChannelValues":
        """Return the values that leave this many bones in their rest pose at this many times."""
        shape = (3, bones, times)
        return cls(np.zeros(shape), np.zeros(shape), np.ones(shape), np.zeros(bones, dtype=bool))

    def clamped(self) -> "ChannelValues":
        """Return the values limited to ±100,000, since a file's Molang can give numbers too large to key or draw."""
        return replace(
            self,
            position=np.clip(self.position, -_LARGEST_VALUE, _LARGEST_VALUE),
            rotation=np.clip(self.rotation, -_LARGEST_VALUE, _LARGEST_VALUE),
            scale=np.clip(self.scale, -_LARGEST_VALUE, _LARGEST_VALUE),
        )


def evaluate(clip: ClipCurves, bones: BoneTable, times: Floats, scope_at: ScopeAt) -> ChannelValues:
    """Return each bone's position, rotation and scale at `times`, which are in seconds from the start of the clip.

    Tracks for bones that the table lacks are skipped, as in the game. `scope_at` is called with the clip's clock, once
    for each time, and only if a channel has Molang. Molang that cannot be run raises `BlockrigError`.
    """
    values = ChannelValues.at_rest(len(bones.names), len(times))
    for name in clip.relative_to_entity:
        bone = bones.index_of(name)
        if bone is not None:
            values.relative_to_entity[bone] = True

    arrays = {"position": values.position, "rotation": values.rotation, "scale": values.scale}
    remaining: list[tuple[Channel, Floats, Floats]] = []
    for name, curves in clip.bones.items():
        bone = bones.index_of(name, clip.matches_case)
        if bone is None:
            continue
        for channel, curve in curves.items():
            if isinstance(curve, LinearKeys):
                arrays[channel][:, bone] = curve.values_at(times)
            else:
                remaining.append((curve, bones.this_value(bone, channel), arrays[channel][:, bone]))
    if not remaining:
        return values

    # All channels share the scope of one time, since Molang in one of them can set a variable for the next.
    has_molang = any(curve.expressions for curve, _, _ in remaining)
    for column, time in enumerate(times.tolist()):
        try:
            scope = scope_at(time, clip.clock) if has_molang else Scope({})
        except MolangError as error:
            raise bad_molang_error(clip.node, error) from error
        for curve, this, output in remaining:
            output[:, column] = curve.value_at(time, scope, this)
    return values


def local_poses(bones: BoneTable, values: ChannelValues, dtype: Any = np.float64) -> Floats:
    """Return each bone's transform relative to its parent, with rest rotations and `relative_to` applied.

    The result is a transform stack of shape (3, 4, bones, times), in Blender's axes and in blocks. A bone's own space
    has its origin at the pivot. With `dtype` float32 it is faster, and exact enough to measure errors.
    """
    # The game adds the angles, and only their sum becomes a rotation.
    angles = bones.rest_angles.T[..., None] + values.rotation
    if dtype == np.float32:
        # An angle of many turns would lose its fraction in 32 bits, so the whole turns go first.
        angles = (angles - 360 * np.rint(angles / 360)).astype(np.float32)
    linear = minecraft_space.to_matrix_stack(angles)
    if values.relative_to_entity.any():
        _undo_ancestor_rotations(linear, bones.parents, values.relative_to_entity)
    if (values.scale != 1).any():
        linear *= values.scale[_BLENDER_AXES]
    position = bones.offsets.T[..., None] + values.position
    return transform_stack.from_parts(position[_BLENDER_AXES] / PIXELS_PER_BLOCK, linear, dtype)


def _undo_ancestor_rotations(rotations: Floats, parents: list[int], relative_to_entity: Flags) -> None:
    """Change `rotations`, of shape (3, 3, bones, times), so that the flagged bones have theirs in model space."""
    in_model = rotations.copy()
    for bone, parent in enumerate(parents):
        if parent == NO_PARENT:
            continue
        if relative_to_entity[bone]:
            rotations[:, :, bone] = np.einsum("kit,kjt->ijt", in_model[:, :, parent], rotations[:, :, bone])
        else:
            in_model[:, :, bone] = np.einsum("ikt,kjt->ijt", in_model[:, :, parent], rotations[:, :, bone])


class ClipPlayer:
    """Replays a fitted clip from the numbers that were written, so that the fitter can measure their error."""

    def __init__(self, bones: Sequence[Json], written: Json) -> None:
        self._bones = BoneTable.from_json(bones)
        self._curves = curves_of_written(written)

    def poses(self, times: Floats) -> Floats:
        """Return the bones' transforms in model space, as a float32 transform stack of shape (3, 4, bones, times)."""
        values = evaluate(self._curves, self._bones, times, PreviewEntity().scope_at)
        return transform_stack.to_model_space(local_poses(self._bones, values, np.float32), self._bones.parents)
