"""The game's player, and how a file's numbers pose it. Points are in pixels, along the axes of a Bedrock file.

The game bends a part in its middle. Here the half that a bend moves is a bone, whose pitch is the bend.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ...cubes import minecraft_space, uv
from ...linalg.arrays import Floats, affine, floats
from ...linalg.transform_stack import NO_PARENT
from ...model.model import Bone, Mesh, Model, Part
from ..bedrock.animation.player import BoneTable
from ..bedrock.entity import humanoid

TICK = 1 / 20
WHOLE = "body"
BONES: dict[str, tuple[str | None, humanoid.Vector]] = {
    WHOLE: (None, (0, 12, 0)),
    "torso": (WHOLE, (0, 24, 0)),
    "chest": ("torso", (0, 18, 0)),
    "head": (WHOLE, (0, 24, 0)),
    "cape": ("torso", (0, 24, 2)),
    "elytra": ("torso", (0, 24, 2)),
}
"""The parent and the pivot of each bone. Parents come first."""
BENT_HALVES = {"torso": "chest"}
for _side, _sign in (("right", -1), ("left", 1)):
    BONES[f"{_side}Arm"] = (WHOLE, (5 * _sign, 22, 0))
    BONES[f"{_side}Forearm"] = (f"{_side}Arm", (5 * _sign, 18, 0))
    BONES[f"{_side}Item"] = (f"{_side}Forearm", (6 * _sign, 12, -2))
    BONES[f"{_side}Leg"] = (WHOLE, (1.9 * _sign, 12, 0))
    BONES[f"{_side}Shin"] = (f"{_side}Leg", (1.9 * _sign, 6, 0))
    BENT_HALVES |= {f"{_side}Arm": f"{_side}Forearm", f"{_side}Leg": f"{_side}Shin"}
PARTS = [name for name in BONES if name not in BENT_HALVES.values()]
LIMBS = [name for name in BENT_HALVES if name != "torso"]
PIVOTS = {name: minecraft_space.to_blender(floats(pivot)) for name, (_, pivot) in BONES.items()}
"""The same pivots in Blender's axes and in blocks."""
AT_REST = {"position": 0.0, "rotation": 0.0, "scale": 1.0}
_STANDING_AT = {"rightArm": (-5, 2, 0), "leftArm": (5, 2, 0), "rightLeg": (-1.9, 12, 0.1), "leftLeg": (1.9, 12, 0.1)}
_BONE_LENGTH = 0.25


class Field(NamedTuple):
    """One number of a part in an emote file. An axis of a bone's channel is `(number - rest) * factor`."""

    bone: str
    channel: str
    axis: int
    factor: float = 1
    rest: float = 0


@cache
def fields_of(part: str) -> dict[str, Field]:
    """Return what each number of a part means, by its name."""
    order, moves, turns = (0, 1, 2), (1, -1, 1), (1, 1, 1)
    if part == WHOLE:
        moves, turns = (-16, 16, 16), (-1, -1, 1)
    elif part.endswith("Item"):
        order, moves, turns = (0, 2, 1), (-1, -1, 1), (-1, -1, -1)
    elif part == "cape":
        moves, turns = (-1, -1, -1), (-1, 1, -1)
    rest = _STANDING_AT.get(part, (0, 0, 0))
    fields = {name: Field(part, "position", order[n], moves[n], rest[n]) for n, name in enumerate("xyz")}
    fields |= {name: Field(part, "rotation", order[n], turns[n]) for n, name in enumerate(("pitch", "yaw", "roll"))}
    fields |= {f"scale{name}": Field(part, "scale", n) for n, name in enumerate("XYZ")}
    half = BENT_HALVES.get("torso" if part == WHOLE else part)
    return fields | ({"bend": Field(half, "rotation", 0)} if half else {})


def plain_name(name: str) -> str:
    """Return what "rightArm" and "right_arm" have in common."""
    return name.replace("_", "").lower()


def part_named(name: str) -> str | None:
    """Return the part that a file means by a name, or None."""
    return next((part for part in PARTS if plain_name(part) == plain_name(name)), None)


@cache
def bone_table() -> BoneTable:
    """Return the bones as the player takes them."""
    return BoneTable.from_json(
        [{"name": name, "parent": parent, "pivot": pivot} for name, (parent, pivot) in BONES.items()]
    )


class Piece(NamedTuple):
    """One box of the player."""

    bone: str
    low: Floats
    high: Floats
    """This and `low` are in Blender's axes and in blocks."""
    uvs: dict[str, Floats]
    """Blender's UVs on a skin, by side."""

    @property
    def corners(self) -> Floats:
        """The corners of all sides, with shape (6, 4, 3)."""
        return self.low + minecraft_space.swap_yz(floats(list(uv.FACE_CORNERS.values()))) * (self.high - self.low)


def pieces() -> Iterator[Piece]:
    """Yield the boxes of the player, with each part that can bend in two halves."""
    for name, (origin, size, start) in humanoid.limbs().items():
        part = "torso" if name == "body" else name
        spans = {part: (0.0, 1.0)}
        if half := BENT_HALVES.get(part):
            lower, upper = (part, half) if part == "torso" else (half, part)
            spans = {lower: (0, 0.5), upper: (0.5, 1)}
        for bone, (bottom, top) in spans.items():
            uvs = {}
            for side, face in uv.box_layout(floats(size), False, start).items():
                texels = face.corners
                if side not in ("up", "down"):
                    texels = texels[[3, 2, 2, 3]] + (texels[0] - texels[3]) * floats([[top], [top], [bottom], [bottom]])
                uvs[side] = uv.to_blender(texels, humanoid.SKIN_SIZE)
            low, high = floats(origin) + floats([[0, bottom, 0], [1, top, 1]]) * size
            yield Piece(bone, minecraft_space.to_blender(low), minecraft_space.to_blender(high), uvs)


@cache
def game_model() -> Model:
    """Return the player as a model whose parts have only their corners, at which errors are measured."""
    names = list(BONES)
    bones = [
        Bone(
            name,
            names.index(parent) if parent else NO_PARENT,
            affine(np.eye(3), PIVOTS[name]),
            PIVOTS[name] - (0, 0, _BONE_LENGTH),
        )
        for name, (parent, _) in BONES.items()
    ]
    nothing = np.zeros(1, dtype=np.int64)
    parts = [
        Part(
            piece.bone,
            Mesh(np.unique(piece.corners.reshape(-1, 3), axis=0), nothing[:0], nothing, None),
            np.eye(4),
            names.index(piece.bone),
        )
        for piece in pieces()
    ]
    return Model("player", "player", tuple(bones), tuple(parts))
