"""Shares a number of cuboids out among the bones of a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, Ints, floats
from ..linalg.transform_stack import NO_PARENT
from .boxes import Box, Cloud, Kind
from .solid import MIRROR, Solid, cell_numbers, solid_of
from .trimming import trimmed_ends

_SYMMETRIC = 0.7
"""The share of their cells that a bone and the mirror image of another must have in common."""
_SMALLEST_SHARE = 0.001
_SHARE_FOR_BONES = 0.7
"""At most this share of the cubes goes to giving each bone its first one."""


@dataclass(frozen=True, eq=False)
class Cuboid:
    """One cube of the result, in the model's space."""

    bone: int
    axes: Floats
    centre: Floats
    size: Floats


def fit_cuboids(corners: Floats, corner_bones: Ints, parents: Sequence[int], most: int) -> list[Cuboid]:
    """Return at most `most` cuboids for triangles of shape (triangles, 3, 3), with a bone for each corner."""
    solid = solid_of(corners, corner_bones)
    boxes = list(_first_boxes(solid, _merged_bones(solid.bones, parents, most)))
    while True:
        spare = most - sum(box.count for box in boxes)
        choices = [
            (saved, index, parts)
            for index, box in enumerate(boxes)
            for saved, parts in (box.cuts if spare else ())
            if sum(part.count for part in parts) - box.count <= spare
        ]
        if not choices:
            break
        _, index, parts = max(choices, key=lambda choice: choice[0])
        boxes[index : index + 1] = parts
    trimmed = zip(boxes, trimmed_ends(boxes, solid, corners), strict=True)
    return sorted((each for box, ends in trimmed for each in _cuboids_of(box, ends, solid)), key=lambda each: each.bone)


def _merged_bones(bones: Ints, parents: Sequence[int], most: int) -> Ints:
    """Return, for each bone, the one that gets its points. A bone with next to none gives them to its parent."""
    owners, counts = np.arange(len(parents)), np.bincount(bones, minlength=len(parents))
    while np.count_nonzero(counts) > 1:
        smallest = int(np.where(counts > 0, counts, len(bones)).argmin())
        if counts[smallest] >= _SMALLEST_SHARE * len(bones) and np.count_nonzero(counts) <= _SHARE_FOR_BONES * most:
            break
        heir = parents[smallest]
        while heir != NO_PARENT and not counts[heir]:
            heir = parents[heir]
        moved, counts[smallest] = counts[smallest], 0
        heir = int(counts.argmax()) if heir == NO_PARENT else heir
        counts[heir] += moved
        owners[owners == smallest] = heir
    return owners


def _first_boxes(solid: Solid, owners: Ints) -> Iterator[Box]:
    bones = owners[solid.bones]
    images = _mirror_images(solid, bones)

    def cloud_of(bone: int) -> Cloud:
        return Cloud(solid.points[bones == bone] / solid.cell, solid.is_inner[bones == bone])

    for bone, image in images.items():
        own = cloud_of(bone)
        if image == bone:
            own.points[:, 0] = np.abs(own.points[:, 0])
            yield Box(own, Kind.CENTRAL, (bone, bone))
        elif image is None or images.get(image) != bone:
            yield Box(own, Kind.SINGLE, (bone, bone))
        elif bone < image:
            other = cloud_of(image)
            both = Cloud(
                np.concatenate([own.points, other.points * MIRROR]), np.concatenate([own.is_inner, other.is_inner])
            )
            yield Box(both, Kind.PAIR, (bone, image))


def _mirror_images(solid: Solid, bones: Ints) -> dict[int, int | None]:
    """Return, for each bone with points, the bone whose surface is the mirror image of its own, if there is one."""
    points = {bone: solid.points[(bones == bone) & ~solid.is_inner] for bone in np.unique(bones).tolist()}
    cells, mirrored = (
        {bone: set(cell_numbers(own * factor, 2 * solid.cell).tolist()) for bone, own in points.items()}
        for factor in (1, MIRROR)
    )
    images = {}
    for bone, own in mirrored.items():
        shares = {other: len(own & theirs) / max(len(own | theirs), 1) for other, theirs in cells.items()}
        likeliest = max(shares, key=shares.__getitem__)
        images[bone] = likeliest if shares[likeliest] > _SYMMETRIC else None
    return images


def _cuboids_of(box: Box, ends: Floats, solid: Solid) -> Iterator[Cuboid]:
    low, high = ends
    size = (high - low) * solid.cell
    centre, shift = box.axes @ (low + high) / 2 * solid.cell, floats([solid.middle, 0, 0])
    yield Cuboid(box.bones[0], box.axes, centre + shift, size)
    if box.kind is Kind.PAIR:
        yield Cuboid(box.bones[1], box.axes * MIRROR * MIRROR[:, None], centre * MIRROR + shift, size)
