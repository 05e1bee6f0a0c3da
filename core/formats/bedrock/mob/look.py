"""Finds a mob's head, and makes the clip that turns it towards the mob's target."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....linalg import rotations
from ....linalg.arrays import Floats, floats
from ....linalg.transform_stack import NO_PARENT
from ....model.clip_roles import words_of
from ..animation.player import BoneTable

_READS_TARGET = re.compile(r"\.(target|head)_[xy]_rotation", re.IGNORECASE)
_NO_PART_OF_THE_BODY = {"ik", "ctrl", "control", "target", "pole", "end", "top", "tip", "axe", "arrow", "hammer"}
_PROBE_DEGREES = 20.0
_LEAST_FACTOR = 0.02
_LARGEST_FACTOR = 3.0


@dataclass(frozen=True)
class Look:
    """The settings of a mob's look."""

    mode: str = "OFF"
    """"AUTO", "ON" or "OFF"."""
    bone: str = ""
    """The bone that the user has chosen. If it is empty, the head is guessed."""
    sideways: float = 60.0
    up_down: float = 40.0


def guessed_head(bones: Iterable[str]) -> str:
    """Return the bone whose name is most like "head", or an empty string. Of equals, the first wins."""
    heads = {}
    for name in bones:
        words = [word.rstrip("0123456789") for word in words_of(name.rpartition(":")[2])]
        if "head" in words and not _NO_PART_OF_THE_BODY.intersection(words):
            heads[name] = len(words)
    return min(heads, key=heads.__getitem__, default="")


def reads_target(clip: object) -> bool:
    """Return whether the Molang of a written clip turns something towards the target."""
    return bool(_READS_TARGET.search(str(clip)))


def look_clip(bones: BoneTable, head: int, look: Look) -> Json:
    """Return the clip that turns the bone with the index `head` by the target's angles, within the limits."""
    pitch = f"math.clamp(query.target_x_rotation, -{look.up_down:g}, {look.up_down:g})"
    yaw = f"math.clamp(query.target_y_rotation, -{look.sideways:g}, {look.sideways:g})"
    rotation: list[str | float] = []
    for factors in _factors(bones, head).T:
        terms = [_times(factor, angle) for factor, angle in zip(factors, (pitch, yaw), strict=True) if factor]
        rotation.append(" + ".join(terms) or 0)
    return {"loop": True, "bones": {bones.names[head]: {"rotation": rotation}}}


def _factors(bones: BoneTable, head: int) -> Floats:
    """Return the degrees that each of the head's angles gains for a degree of pitch and of yaw, with shape (2, 3).

    If the head or a bone above it is turned at rest, its own axes are not those of the mob.
    """
    above, ancestor = np.eye(3), bones.parents[head]
    while ancestor != NO_PARENT:
        above = minecraft_space.to_matrix(bones.rest_angles[ancestor]) @ above
        ancestor = bones.parents[ancestor]
    rest = bones.rest_angles[head]
    turns = minecraft_space.to_matrix(_PROBE_DEGREES * floats([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]))
    turned = rotations.from_matrix(above.T @ turns @ above @ minecraft_space.to_matrix(rest))
    angles = minecraft_space.continuous_angles(turned[None], np.tile(rest, (len(turns), 1)))[0]
    factors = ((angles[:2] - angles[2:]) / (2 * _PROBE_DEGREES)).clip(-_LARGEST_FACTOR, _LARGEST_FACTOR).round(2)
    return np.where(np.abs(factors) < _LEAST_FACTOR, 0, factors)


def _times(factor: float, molang: str) -> str:
    return molang if factor == 1 else f"{factor:g} * {molang}"
