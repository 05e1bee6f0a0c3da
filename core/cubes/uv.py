"""How a cube's faces lie on the texture: per face, or as a box."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..files.json_read import Json
from ..linalg.arrays import Flags, Floats, floats, rounded

TEXEL_SLACK = 0.008
DECIMALS = 3

FACE_CORNERS: dict[str, tuple[tuple[int, int, int], ...]] = {
    "north": ((0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0)),
    "east": ((0, 1, 1), (0, 1, 0), (0, 0, 0), (0, 0, 1)),
    "south": ((1, 1, 1), (0, 1, 1), (0, 0, 1), (1, 0, 1)),
    "west": ((1, 1, 0), (1, 1, 1), (1, 0, 1), (1, 0, 0)),
    "up": ((0, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)),
    "down": ((0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)),
}
"""File axes, 0 at the origin and 1 opposite. Clockwise from outside, starting where the rectangle starts."""
FACE_TRIANGLES = [[0, 2, 1], [0, 3, 2]]
"""Of those corners, counter-clockwise in Blender's axes."""
FACE_SIDES = {(2, -1): "north", (0, -1): "east", (2, 1): "south", (0, 1): "west", (1, 1): "up", (1, -1): "down"}
"""By file axis and direction."""
SIDE_NUMBERS = {side: number for number, side in enumerate(FACE_CORNERS)}
SIDE_AXES = [axis for side in FACE_CORNERS for (axis, _), name in FACE_SIDES.items() if name == side]
MIRRORED_SIDES = [0, 3, 2, 1, 4, 5]
_RECTANGLE = floats([(0, 0), (1, 0), (1, 1), (0, 1)])


def _box_nets(w: int, h: int, d: int) -> list[list[tuple[int, int, int, int]]]:
    net = [(d, d, w, h), (0, d, d, h), (2 * d + w, d, w, h), (d + w, d, d, h), (d, 0, w, d), (d + w, d, w, -d)]
    return [net, [(u + s, v, -s, t) for u, v, s, t in (net[side] for side in MIRRORED_SIDES)]]


_BOX = floats([_box_nets(*size) for size in np.eye(3)]).reshape(3, -1)
"""A box UV, plain and mirrored, is linear in the cube's size."""


@dataclass(frozen=True, eq=False)
class FaceUV:
    start: Floats
    size: Floats
    rotation: int = 0

    @property
    def corners(self) -> Floats:
        """Texels from the top left, in the order of `FACE_CORNERS`."""
        corners = self.start + _RECTANGLE * self.size
        return np.roll(corners, self.rotation // 90, axis=0) if self.rotation else corners

    def to_json(self) -> Json:
        fields = {"uv": rounded(self.start, DECIMALS), "uv_size": rounded(self.size, DECIMALS)}
        return fields | ({"uv_rotation": self.rotation} if self.rotation else {})


def to_texels(uvs: Floats, texture_size: tuple[int, int]) -> Floats:
    return (uvs * floats([1, -1]) + floats([0, 1])) * floats(texture_size)


def to_blender(texels: Floats, texture_size: tuple[int, int]) -> Floats:
    return texels / floats(texture_size) * floats([1, -1]) + floats([0, 1])


def nearest_rectangle(corners: Floats, rotation: int = 0) -> FaceUV:
    (a, b, c, d) = np.roll(corners, -rotation // 90, axis=0) if rotation else corners
    start = floats([a[0] + d[0], a[1] + b[1]]) / 2
    return FaceUV(start, floats([b[0] + c[0], c[1] + d[1]]) / 2 - start, rotation)


def exact_rectangle(corners: Floats) -> FaceUV | None:
    """The rectangle with these corners, turned only if it must be."""
    upright = nearest_rectangle(corners)
    if _matches(upright.corners, corners):
        return upright
    turned = nearest_rectangle(corners, 90)
    if not _matches(turned.corners, corners):
        return None
    return nearest_rectangle(corners, 270) if (turned.size < 0).all() else turned


def box_rectangles(sizes: Floats, mirror: Flags | bool = False) -> Floats:
    """By cube and side: left, top, width and height in a box UV that starts at (0, 0). The game rounds sizes down."""
    nets = (np.floor(sizes + 1e-7) @ _BOX).reshape(*sizes.shape[:-1], 2, 6, 4)
    return np.where(np.asarray(mirror)[..., None, None], nets[..., 1, :, :], nets[..., 0, :, :])


def corners_of(rectangles: Floats) -> Floats:
    """As `FaceUV.corners`, for many upright ones."""
    return np.asarray(rectangles[..., None, :2] + _RECTANGLE * rectangles[..., None, 2:])


def corners_of_faces(faces: Sequence[FaceUV]) -> Floats:
    corners = corners_of(floats([(face.start, face.size) for face in faces]).reshape(-1, 4))
    turns = np.array([face.rotation // 90 for face in faces], dtype=np.int64)
    return np.take_along_axis(corners, (np.arange(4) - turns[:, None])[..., None] % 4, axis=1)


def box_layout(size: Floats, mirror: bool = False, start: Sequence[float] = (0, 0)) -> dict[str, FaceUV]:
    rectangles = box_rectangles(size, mirror)
    return dict(zip(FACE_CORNERS, map(FaceUV, rectangles[:, :2] + start, rectangles[:, 2:]), strict=True))


def as_box(faces: dict[str, Floats], size: Floats) -> tuple[Floats, bool] | None:
    """Where a box UV with these corners starts, and whether it is mirrored."""
    for mirror in (False, True):
        layout = box_layout(size, mirror)
        offsets = np.concatenate([corners - layout[name].corners for name, corners in faces.items()])
        start = (offsets.min(axis=0) + offsets.max(axis=0)) / 2
        if _matches(offsets, start):
            return start, mirror
    return None


def _matches(first: Floats, second: Floats) -> bool:
    return bool(np.abs(first - second).max() <= TEXEL_SLACK)


def sides_with_area(sizes: Floats) -> Flags:
    """By side, for boxes that are drawn at these sizes."""
    return np.asarray(np.abs(sizes[..., [[1, 2], [0, 2], [0, 1]]]).min(axis=-1)[..., SIDE_AXES] >= 1e-6)
