"""Writes boxes as the elements of a model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...cubes import uv
from ...cubes.orientation import DECIMALS, without_noise
from ...files import json_write
from ...files.json_read import Json
from ...linalg.arrays import Flags, Floats, Ints, floats, rounded
from .boxes import HIGHEST, LOWEST, MIDDLE, NORMALS, SIDES, Boxes, to_matrix

_SORTING_ENCODER = json.JSONEncoder(sort_keys=True, check_circular=False, allow_nan=False)
_UV_RANGE = 16
_UV_DECIMALS = 5
_ON_THE_SPOT = 1e-3
_SAME_PIXELS = 0.005
_SAME_UV = 1e-5


class Paint(NamedTuple):
    """What a face shows. `Boxes.faces` counts these."""

    variable: str
    """With its "#"."""
    texture: str
    """The id that the variable leads to."""
    frame_size: tuple[int, int]
    """The texels that its UVs span."""
    tint: int = -1


@dataclass(frozen=True, eq=False)
class Rectangles:
    """The UVs of each side of each box."""

    ends: Floats
    """u1, v1, u2 and v2 from 0 to 16."""
    quarters: Ints
    is_exact: Flags
    """Whether the side's UVs were a rectangle. Otherwise, it has got the nearest."""
    is_inside: Flags


def rectangles_of(boxes: Boxes, paints: Sequence[Paint]) -> Rectangles:
    """Return the rectangles that the sides show. One that lies in a repeat of the texture is moved onto that."""
    texel = 1 / floats([paint.frame_size for paint in paints])[boxes.faces][..., None, :]
    uvs = boxes.uvs - np.floor(boxes.uvs.min(axis=2, keepdims=True) + uv.TEXEL_TOLERANCE * texel)
    first, second, third, fourth = np.moveaxis(uvs, 2, 0)
    # Mirroring makes a half turn, so only two rotations have to be tried.
    is_u = np.array([True, False])
    upright = np.where(is_u, first + fourth, first + second), np.where(is_u, second + third, third + fourth)
    turned = np.where(is_u, second + first, second + third), np.where(is_u, third + fourth, fourth + first)
    misses = [
        (np.maximum(*(np.abs(np.where(is_u, *pair)) for pair in pairs)) / texel[..., 0, :]).max(axis=-1) / 2
        for pairs in (
            ((first - fourth, first - second), (second - third, third - fourth)),
            ((second - first, second - third), (third - fourth, fourth - first)),
        )
    ]
    is_turned = misses[1] < misses[0] - uv.TEXEL_TOLERANCE
    start, end = (np.where(is_turned[..., None], *pair) / 2 for pair in zip(turned, upright, strict=True))
    is_upside_down = (start > end).all(axis=-1, keepdims=True)
    ends = np.where(is_upside_down, np.concatenate([end, start], -1), np.concatenate([start, end], -1))
    texels = np.tile(texel[..., 0, :], 2)
    ends = np.where(np.abs(ends / texels - np.rint(ends / texels)) < 1e-3, np.rint(ends / texels) * texels, ends)
    is_inside = (ends <= 1 + uv.TEXEL_TOLERANCE * texels).all(axis=-1)
    quarters = is_turned + 2 * is_upside_down[..., 0]
    return Rectangles(ends * _UV_RANGE, quarters, np.minimum(*misses) <= uv.TEXEL_TOLERANCE, is_inside)


@dataclass(frozen=True, eq=False)
class Places:
    """Where boxes are before they are turned about their origins."""

    start: Floats
    end: Floats
    origins: Floats
    degrees: Floats

    @property
    def reach(self) -> Floats:
        """How far each box goes from the middle of the block, as a share of how far it may."""
        return floats(np.abs(np.hstack([self.start, self.end]) - MIDDLE).max(axis=1) / (HIGHEST - MIDDLE))


def places_of(boxes: Boxes, degrees: Floats) -> Places:
    """Return the places of boxes with these angles. Each turns about its pivot, unless that takes it out of range."""
    about_pivots = boxes.pivots + ((boxes.centres - boxes.pivots)[:, None] @ to_matrix(degrees))[:, 0]
    half = np.abs(boxes.sizes) / 2
    is_in_range = ((about_pivots - half >= LOWEST) & (about_pivots + half <= HIGHEST)).all(axis=1, keepdims=True)
    origins, middles = (np.where(is_in_range, each, boxes.centres) for each in (boxes.pivots, about_pivots))
    start, end = (without_noise(middles + sign * boxes.sizes / 2) for sign in (-1, 1))
    return Places(start, end, without_noise(origins), degrees)


def on_the_boundary(places: Places) -> Flags:
    """Return for each side whether it lies in that side of the block, so that a neighbour there would hide it."""
    start, end = places.start - MIDDLE, places.end - MIDDLE
    is_within = (np.maximum(np.abs(start), np.abs(end)) <= MIDDLE + _ON_THE_SPOT).all(axis=1) & (start <= end).all(
        axis=1
    )
    depths = np.maximum(start @ NORMALS.T, end @ NORMALS.T)
    return np.asarray((depths > MIDDLE - _ON_THE_SPOT) & (is_within & ~places.degrees.any(axis=1))[:, None])


def write_elements(
    boxes: Boxes, places: Places, rectangles: Rectangles, paints: Sequence[Paint], is_block: bool
) -> list[Json]:
    """Return the "from", "to", "rotation" and "faces" of each box."""
    face_rows = np.nonzero(boxes.is_drawn())
    is_culled = on_the_boundary(places) & is_block
    by_box: list[Json] = [{} for _ in range(len(boxes))]
    for row, side, number, ends, quarters, culls in zip(
        *(each.tolist() for each in face_rows),
        boxes.faces[face_rows].tolist(),
        rounded(rectangles.ends[face_rows], _UV_DECIMALS),
        rectangles.quarters[face_rows].tolist(),
        is_culled[face_rows].tolist(),
        strict=True,
    ):
        face = by_box[row][SIDES[side]] = {"uv": ends, "texture": paints[number].variable}
        if quarters:
            face["rotation"] = 90 * quarters
        if culls:
            face["cullface"] = SIDES[side]
        if paints[number].tint >= 0:
            face["tintindex"] = paints[number].tint

    elements = []
    vectors = (rounded(each, DECIMALS) for each in (places.start, places.end, places.origins, places.degrees))
    for start, end, origin, degrees, faces in zip(*vectors, by_box, strict=True):
        element = {"from": start, "to": end}
        turns = [(axis, angle) for axis, angle in zip("xyz", degrees, strict=True) if angle]
        if len(turns) == 1:
            element["rotation"] = {"angle": turns[0][1], "axis": turns[0][0], "origin": origin}
        elif turns:
            element["rotation"] = dict(zip("xyz", degrees, strict=True)) | {"origin": origin}
        elements.append(element | {"faces": faces})
    return elements


def drawn_corners(boxes: Boxes, kinds: Sequence[int]) -> list[Floats]:
    """Return for each box a row for each corner that it draws. `kinds` has a number for what each face shows.

    A row starts with the corner's place, and all its units are just what counts as a difference.
    """
    fronts = np.sign(boxes.sizes + 1e-9)[:, None] * NORMALS @ boxes.axes.swapaxes(1, 2)
    of_faces = np.concatenate([fronts, floats([*kinds, -1])[boxes.faces][..., None]], axis=-1) * 10
    rows = np.concatenate([boxes.corners() / _SAME_PIXELS, boxes.uvs / _SAME_UV, of_faces[:, :, None].repeat(4, 2)], -1)
    return [each[is_drawn].reshape(-1, rows.shape[-1]) for each, is_drawn in zip(rows, boxes.is_drawn(), strict=True)]


def same_shapes(shapes: Sequence[Floats], others: Sequence[Floats]) -> list[list[int]]:
    """Return for each shape the indices of those `others` that draw the same. All are as `drawn_corners` gives them."""

    def are_the_same(first: Floats, second: Floats) -> bool:
        return len(first) == len(second) and bool(np.abs(first[:, None] - second).max(axis=2).min(axis=1).max() < 1)

    middles = floats([each[:, :3].sum(axis=0) / max(len(each), 1) for each in others]).reshape(-1, 3)
    near = (np.flatnonzero(np.abs(middles - each[:, :3].mean(axis=0)).max(axis=1) < 1).tolist() for each in shapes)
    return [
        [index for index in own if are_the_same(each, others[index])] for each, own in zip(shapes, near, strict=True)
    ]


class NewElements(json_write.KnownText):
    """Elements from `write_elements`. Their text is made once, for both the file and its digest."""

    def __init__(self, elements: list[Json]) -> None:
        super().__init__(elements)
        self.faces = [_SORTING_ENCODER.encode(each["faces"]) for each in elements]
        self.others = [
            _SORTING_ENCODER.encode({key: each[key] for key in each if key != "faces"})[1:-1] for each in elements
        ]
        self.text = (
            "["
            + ", ".join(f'{{"faces": {faces}, {rest}}}' for faces, rest in zip(self.faces, self.others, strict=True))
            + "]"
        )
        if "e-" in self.text:
            # A tiny number has an exponent here, and none there.
            self.text = json_write.canonical_text(elements)


def encode(model: Json) -> bytes:
    """Return a model's file, with a line for each face and for each group at the top."""
    texts = {}
    for name, value in model.items():
        if isinstance(value, NewElements):
            lines = [f'{{{rest}, "faces": {faces}}}' for rest, faces in zip(value.others, value.faces, strict=True)]
        elif name in ("elements", "groups") and isinstance(value, list):
            lines = list(map(json.dumps, value))
        else:
            texts[name] = json_write.encode(value).decode().strip().replace("\n", "\n  ")
            continue
        # Within a text, a quote is escaped, so these match no name.
        text = ",\n    ".join(lines).replace('"faces": {"', '"faces": {\n      "')
        for side in SIDES:
            text = text.replace(f'}}, "{side}": {{"', f'}},\n      "{side}": {{"')
        texts[name] = f"[\n    {text}\n  ]"
    return ("{\n" + ",\n".join(f"  {json.dumps(name)}: {text}" for name, text in texts.items()) + "\n}\n").encode()
