"""Works out the display slots of a model from its preset and the user's adjustments.

Each slot belongs to a view, in whose space a pose is a matrix in Blender's axes and in blocks. The two views of a hand
are those of Bedrock's hold poses. In the others, the viewer stands at -Y.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...files.json_node import Node
from ...files.json_read import Json
from ...linalg import rotations
from ...linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, floats, lengths, rounded, transformed
from ..bedrock.gear import hold
from .boxes import AXES, to_angles, to_matrix

VIEW_OF_SLOT = {
    **dict.fromkeys(("thirdperson_righthand", "thirdperson_lefthand"), "THIRD"),
    **dict.fromkeys(("firstperson_righthand", "firstperson_lefthand"), "FIRST"),
    "gui": "GUI",
    "head": "HEAD",
    "ground": "GROUND",
    "fixed": "FIXED",
    "on_shelf": "SHELF",
}
FARTHEST, LARGEST = 80, 4
"""The limits of a translation and of a scale."""
_FACING_SOUTH = floats([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_FRAMES = {
    "THIRD": affine(np.diag([-1.0, -1, 1]), floats([0, -3, -3]) / PIXELS_PER_BLOCK),
    "FIRST": affine(_FACING_SOUTH, floats([0.56, 0.72, -0.52])),
    "GUI": affine(_FACING_SOUTH, np.zeros(3)),
    "HEAD": affine(AXES * 0.625, np.zeros(3)),
    "GROUND": affine(AXES, np.zeros(3)),
    "FIXED": affine(AXES * 0.5, np.zeros(3)),
    "SHELF": affine(_FACING_SOUTH * 0.25, np.zeros(3)),
}
"""For each view, the matrix from the frame of its slots."""
_CENTRED = affine(AXES, floats([0, -0.5, 0]))
"""From the model's space in Blender to the game's axes about the middle of the block."""
_ROOM = {"GUI": 1.0, "GROUND": 0.5, "FIXED": 0.5, "SHELF": 0.25}
"""The blocks that an item may measure in these views."""
_TOP_OF_THE_HEAD = 0.25
_REACH_ON_THE_HEAD = 3.5
"""The blocks from the middle beyond which a model would need more than the largest scale to keep its size there."""
_ABOVE_THE_GROUND = 0.125
_FLAT_SHARE = 0.25
_DECIMALS = 4

Vector = tuple[float, ...]


def _slot(rotation: Vector = (0, 0, 0), translation: Vector = (0, 0, 0), scale: float = 1) -> Json:
    return {"rotation": list(rotation), "translation": list(translation), "scale": [scale] * 3}


BLOCK_PRESET = {
    **dict.fromkeys(("thirdperson_righthand", "thirdperson_lefthand"), _slot((75, 45, 0), (0, 2.5, 0), 0.375)),
    "firstperson_righthand": _slot((0, 45, 0), scale=0.4),
    "firstperson_lefthand": _slot((0, 225, 0), scale=0.4),
    "gui": _slot((30, 225, 0), scale=0.625),
    "head": _slot(),
    "ground": _slot(translation=(0, 3, 0), scale=0.25),
    "fixed": _slot(scale=0.5),
    "on_shelf": _slot((0, 180, 0)),
}
FLAT_ITEM = {
    "thirdperson_righthand": _slot(translation=(0, 3, 1), scale=0.55),
    "firstperson_righthand": _slot((0, -90, 25), (1.13, 3.2, 1.13), 0.68),
    "head": _slot((0, 180, 0), (0, 13, 7)),
    "ground": _slot(translation=(0, 2, 0), scale=0.5),
    "fixed": _slot((0, 180, 0)),
}
HANDHELD_ITEM = {
    "thirdperson_righthand": _slot((0, -90, 55), (0, 4, 0.5), 0.85),
    "thirdperson_lefthand": _slot((0, 90, -55), (0, 4, 0.5), 0.85),
    "firstperson_lefthand": _slot((0, 90, -25), (1.13, 3.2, 1.13), 0.68),
}


def read_slot(node: Node) -> Json:
    """Return a slot with all three of its vectors. A malformed one raises `BlockrigError`."""
    return {name: rounded(node[name].numbers(3, tuple(default)), 6) for name, default in _slot().items()}


@dataclass(frozen=True, eq=False)
class Display:
    """How one model is shown."""

    preset: str | None
    """One of the hold presets, or None."""
    points: Floats
    """The model's vertices in Blender."""
    given: Mapping[str, Json]
    """The slots that were imported or typed. They take the place of the preset's."""
    adjustments: Mapping[str, hold.Adjustment]
    """By view."""

    def slots(self) -> Json:
        """Return each slot that has a pose."""
        slots = {}
        for slot, view in VIEW_OF_SLOT.items():
            adjustment = self.adjustments[view]
            if adjustment != hold.Adjustment() or (self.preset and self._numbers(slot) is None):
                to_place, about_anchor = self.halves(slot)
                slots[slot] = _as_numbers(view, to_place @ adjustment.matrix @ about_anchor)
            elif (slot in self.given or self.preset) and (numbers := self._numbers(slot)):
                slots[slot] = numbers
        return slots

    def halves(self, slot: str) -> tuple[Floats, Floats]:
        """Return the two halves of a slot's pose, as `hold.pose_halves` does. The game mirrors a left hand's."""
        view, numbers = VIEW_OF_SLOT[slot], self._numbers(slot)
        if numbers is None and self.preset:
            if view in hold.VIEWS:
                return hold.pose_halves(self.preset, view, self.points, "main_hand")
            return self._fitted(self.preset, view)
        numbers = numbers or _slot()
        place = _FRAMES[view] @ affine(np.eye(3), floats(numbers["translation"]) / PIXELS_PER_BLOCK)
        # Here z acts first, which is the inverse of the opposite angles of an element.
        linear = to_matrix(-floats(numbers["rotation"])).T * numbers["scale"]
        return affine(np.eye(3), place[:3, 3]), affine(place[:3, :3] @ linear, np.zeros(3)) @ _CENTRED

    def _numbers(self, slot: str) -> Json | None:
        given = self.given.get(slot) or self.given.get(slot.replace("lefthand", "righthand"))
        return given or (BLOCK_PRESET[slot] if self.preset == "BLOCK" else None)

    def _fitted(self, preset: str, view: str) -> tuple[Floats, Floats]:
        if view == "HEAD":
            reach = lengths(transformed(_CENTRED, self.points)).max(initial=_REACH_ON_THE_HEAD)
            smaller = affine(np.eye(3) * _REACH_ON_THE_HEAD / reach, np.zeros(3))
            return affine(np.eye(3), floats([0, 0, _TOP_OF_THE_HEAD])), smaller
        turn, sizes = hold.icon_turn(preset, self.points), np.ptp(self.points, axis=0)
        if turn is None and view == "GUI" and sizes[1] > _FLAT_SHARE * sizes.max():
            turn = _FACING_SOUTH @ to_matrix(-floats(BLOCK_PRESET["gui"]["rotation"])).T @ AXES
        turn = np.eye(3) if turn is None else turn
        turned = self.points @ turn.T
        low, high = turned.min(axis=0), turned.max(axis=0)
        scale = _ROOM[view] / max(*(high - low)[[0, 2]], 1.0)
        height = _ABOVE_THE_GROUND if view == "GROUND" else 0
        return affine(np.eye(3), floats([0, 0, height])), affine(turn * scale, -scale * (low + high) / 2)


def _as_numbers(view: str, pose: Floats) -> Json:
    in_frame = np.linalg.inv(_FRAMES[view]) @ pose @ np.linalg.inv(_CENTRED)
    linear = in_frame[:3, :3]
    turn = rotations.nearest_rotation(linear)
    return {
        "rotation": rounded(-to_angles(turn.T), _DECIMALS - 1),
        "translation": rounded(in_frame[:3, 3] * PIXELS_PER_BLOCK, _DECIMALS - 1),
        "scale": rounded(lengths(linear.T) * np.where(np.diag(turn.T @ linear) < 0, -1, 1), _DECIMALS),
    }


def enlarged(slots: Json, factor: float, every_slot: list[str]) -> Json:
    """Return `every_slot` for a model that was shrunk about the middle of the block by this factor."""
    whole = {
        slot: slots.get(slot) or slots.get(slot.replace("lefthand", "righthand")) or _slot() for slot in every_slot
    }
    return {
        slot: each | {"scale": rounded(floats(each["scale"]) * factor, _DECIMALS + 1)} for slot, each in whole.items()
    }


def is_within_limits(slot: Json) -> bool:
    """Return whether the game takes a slot as it is. Otherwise, it cuts the numbers off."""
    return bool(max(map(abs, slot["translation"])) <= FARTHEST and max(map(abs, slot["scale"])) <= LARGEST)
