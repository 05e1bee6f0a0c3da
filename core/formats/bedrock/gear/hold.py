"""Poses a held item in the hand, in third and in first person, from a preset and the user's adjustments.

A pose is a 4 by 4 matrix in Blender's axes and in blocks. In third person, it leads into the space of the hand, whose
axes are the holder's while the arm hangs. In first person, it leads into that of the eye, which looks along +Y.
"""

from dataclasses import dataclass, field

import numpy as np

from ....cubes import minecraft_space
from ....files.json_read import Json
from ....linalg import rotations
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, affine, floats, rounded, transformed
from ..entity import humanoid
from ..entity.humanoid import Vector
from .item_shape import to_upright

VIEWS = ("THIRD", "FIRST")
_MIRROR = np.diag([-1.0, 1, 1, 1])
_DECIMALS = 3


@dataclass(frozen=True)
class Adjustment:
    """What the user adds to a preset in one view, along that view's axes and about the preset's place."""

    location: Vector = (0, 0, 0)
    rotation: Vector = (0, 0, 0)
    """Blender's XYZ Euler angles, in radians."""
    scale: float = 1.0

    @property
    def matrix(self) -> Floats:
        """The adjustment with shape (4, 4)."""
        return affine(_turned(*np.degrees(self.rotation)) * self.scale, floats(self.location))


@dataclass(frozen=True)
class Hold:
    """How an item is held."""

    preset: str
    is_guessed: bool = False
    """Whether the Held As setting is Auto."""
    adjustments: dict[str, Adjustment] = field(default_factory=dict)
    """The adjustments by their view."""


@dataclass(frozen=True)
class _Place:
    """Where a preset puts an upright item in one view. Lengths are in pixels."""

    at: Vector
    degrees: Vector
    """XYZ Euler angles."""
    longest: float = np.inf
    """An item that measures more than this is shrunk to it."""
    anchor: str = "grip"
    """What goes to `at`: the "grip", the "middle", or the middle of the "back"."""


_IN_THE_FIST = (0, -1, -1.5)
_PLACES = {
    "SWORD": (_Place(_IN_THE_FIST, (80, 0, 0)), _Place((11, 16.5, -10), (15, 0, 205), 20)),
    "TOOL": (_Place(_IN_THE_FIST, (85, 0, 0)), _Place((11.5, 16, -9), (10, 0, 215), 18)),
    "BOW": (_Place(_IN_THE_FIST, (90, 0, 0)), _Place((10, 19, -5), (0, 12, 210), 20)),
    "SHIELD": (_Place((-1.5, -1, 0), (0, 0, -90), anchor="back"), _Place((13, 17, -10), (0, 0, 165), 16, "back")),
    "BLOCK": (_Place((0, -5, -2.5), (0, 0, 45), 6, "middle"), _Place((10, 16, -8), (0, 0, 15), 6.4, "middle")),
    "PLAIN": (_Place((0, -3, -0.5), (0, 0, 0), 10, "back"), _Place((10, 17, -6.5), (0, 0, -40), 8, "middle")),
}
"""The place of each preset in each of the `VIEWS`."""


def pose_halves(preset: str, view: str, points: Floats, hand: str) -> tuple[Floats, Floats]:
    """Return the two halves of the pose of an item whose vertices are `points`. An adjustment goes between them."""
    place, upright = _PLACES[preset][VIEWS.index(view)], to_upright(preset, points)
    turned = points @ upright.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    anchor = np.zeros(3) if place.anchor == "grip" else (low + high) / 2
    if place.anchor == "back":
        anchor[1] = high[1]
    scale = min(place.longest / PIXELS_PER_BLOCK / max((high - low).max(), 1e-6), 1.0)
    about_anchor = affine(_turned(*place.degrees) * scale, np.zeros(3)) @ affine(upright, -anchor)
    to_place = affine(np.eye(3), floats(place.at) / PIXELS_PER_BLOCK)
    # Of the items that Blockrig defines, only a shield can be put into the off hand.
    if hand == "main_hand" or preset != "SHIELD":
        return to_place, about_anchor
    # The pose is mirrored, and so is the shield in its own middle, which leaves its picture the right way round.
    centred = affine(upright, floats([-anchor[0], 0, 0]))
    return _MIRROR @ to_place, about_anchor @ np.linalg.inv(centred) @ _MIRROR @ centred


def hold_clip(hold: Hold, view: str, points: Floats, roots: list[Json]) -> Json:
    """Return the clip that gives an item its pose. `roots` has the root bones of its geometry, bound to the hand."""
    tracks = {}
    for root in roots:
        track = _track(hold, view, points, root, "main_hand")
        if hold.preset == "SHIELD":
            other = _track(hold, view, points, root, "off_hand")
            track = {name: list(map(_by_hand, track[name], other[name])) for name in track}
        tracks[root["name"]] = track
    return {"loop": True, "bones": tracks}


def icon_turn(preset: str, points: Floats) -> Floats | None:
    """Return the rotation that shows an item to a viewer at -Y as the game's icons do, or None to show it standing."""
    if preset in ("BLOCK", "PLAIN") or not len(points):
        return None
    if preset == "SHIELD":
        return _turned(0, 0, -15) @ to_upright(preset, points)
    return _turned(0, 45, 0) @ _turned(0, 0, -78) @ to_upright(preset, points)


def _track(hold: Hold, view: str, points: Floats, root: Json, hand: str) -> Json:
    to_place, about_anchor = pose_halves(hold.preset, view, points, hand)
    in_hand = to_place @ hold.adjustments.get(view, Adjustment()).matrix @ about_anchor
    if view == "FIRST":
        in_hand = np.linalg.inv(humanoid.hand_before_the_eye(hand)) @ in_hand
    scale = float(np.linalg.norm(in_hand[:3, 0]))
    pivot = minecraft_space.to_blender(floats(root["pivot"]) - humanoid.BOUND_POINT)
    rest = floats(root.get("rotation", (0, 0, 0)))
    turned = rotations.from_matrix(in_hand[:3, :3] / scale @ minecraft_space.to_matrix(rest))
    track = {
        "rotation": rounded(minecraft_space.continuous_angles(turned[None, None], rest[None])[0, 0] - rest, _DECIMALS),
        "position": rounded(minecraft_space.to_file(transformed(in_hand, pivot[None])[0] - pivot), _DECIMALS),
    }
    if round(scale, _DECIMALS) != 1:
        track["scale"] = rounded([scale] * 3, _DECIMALS + 1)
    return track


def _by_hand(in_main_hand: float, in_off_hand: float) -> float | str:
    if in_main_hand == in_off_hand:
        return in_main_hand
    return f"context.item_slot == 'off_hand' ? {in_off_hand} : {in_main_hand}"


def _turned(x: float, y: float, z: float) -> Floats:
    """Return the rotation of shape (3, 3) for Blender's XYZ Euler angles in degrees."""
    about_x, about_y, about_z = minecraft_space.to_matrix(floats([[x, 0, 0], [0, 0, y], [0, -z, 0]]))
    return floats(about_z @ about_y @ about_x)
