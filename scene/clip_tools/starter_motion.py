"""Keys a simple motion for a role, on the bones whose names say that they are legs, arms, a head or a tail."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Quaternion, Vector

from ...core.model.bone_names import words_of
from ..armatures import faces_plus_y, pose_bones
from ..modelling.bones import pivot_of, to_model
from ..read import fcurves

_NOD, _WAG = (1, 0, 0), (0, 0, 1)
"""The model's axes to turn about. A positive nod swings a hanging limb backwards, and bows a head."""
_SWINGS = {"WALK": 30, "RUN": 50}
WORDS_BY_ROLE = {
    "WALK": ("leg", "arm", "tail"),
    "RUN": ("leg", "arm", "tail"),
    "IDLE": ("head", "arm", "tail"),
    "ATTACK": ("arm", "head"),
}
"""The words of which a bone's name needs one for each role's motion."""
_SAME_ROW = 1.5
"""Legs that are nearer to each other than this many pixels from front to back are a pair."""

_Turn = tuple[Any, tuple[int, int, int], Sequence[float]]
"""A pose bone, an axis, and its angles in degrees."""
_SHARES = {3: (0, 0.5, 1), 4: (0, 0.58, 0.75, 1)}
"""When in the clip so many angles are reached. A strike has four, and is much faster than its wind-up."""


def key_motion(armature: Object, role: str, frames: int) -> bool:
    """Key the motion into the armature's active action. Return False if the role has none, or no bone fits it."""
    forwards = -1 if faces_plus_y(armature) else 1
    turns = list(_turns(armature, role, forwards))
    from_model = np.linalg.inv(to_model(armature))[:3, :3]
    for bone, axis, angles in turns:
        own_axis = bone.bone.matrix_local.to_3x3().inverted() @ Vector((from_model @ axis).tolist())
        for share, angle in zip(_SHARES[len(angles)], angles, strict=True):
            bone.matrix_basis = Quaternion(own_axis, math.radians(angle * forwards)).to_matrix().to_4x4()
            frame = round(frames * share)
            bone.keyframe_insert(fcurves.rotation_property(bone.rotation_mode), frame=frame, group=bone.name)
    return bool(turns)


def _turns(armature: Object, role: str, forwards: int) -> Iterator[_Turn]:
    legs, arms = _named(armature, "leg", "thigh", "upleg"), _named(armature, "arm")
    heads, tails = _named(armature, "head"), _named(armature, "tail")
    pivots = {bone: pivot_of(armature, bone.name) * forwards for bone in legs + arms}
    sides = {bone: 1 if pivot[0] > 0 else -1 for bone, pivot in pivots.items()}
    if swing := _SWINGS.get(role):
        places = np.sort([pivots[leg][1] for leg in legs])
        row_ends = places[:-1][np.diff(places) > _SAME_ROW]
        for limb in legs + arms:
            # Each leg goes with the one diagonally behind it, and each arm with the other side's leg.
            row = 1 if limb in arms else int((row_ends < pivots[limb][1]).sum())
            angle = swing * sides[limb] * (-1) ** row
            yield limb, _NOD, (angle, -angle, angle)
        yield from ((tail, _WAG, (-12, 12, -12)) for tail in tails)
    elif role == "IDLE":
        yield from ((bone, _NOD, (0, -4, 0)) for bone in heads + arms)
        yield from ((tail, _WAG, (-8, 8, -8)) for tail in tails)
    elif role == "ATTACK" and arms:
        yield min(arms, key=sides.__getitem__), _NOD, (0, -130, -30, 0)
    elif role == "ATTACK":
        yield from ((head, _NOD, (0, -25, 30, 0)) for head in heads)


def _named(armature: Object, *words: str) -> list[Any]:
    """Return the topmost of the pose bones that have one of these words in their names."""
    found = [bone for bone in pose_bones(armature) if set(words).intersection(words_of(bone.name))]
    return [bone for bone in found if not set(bone.parent_recursive).intersection(found)]
