"""Finds out which materials the faces of some parts really use, and which of those need baking."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Image

from ...core.atlas.faces import Faces
from ...core.atlas.in_place import drawn_polygons
from ...core.model.model import Part
from ...core.model.shading import UNPAINTED, Shading
from ..paint.images import size_of

_UV_SLACK = 1e-4
"""How far a UV may lie outside its image through rounding."""


class Usage:
    """The materials in use on some parts. This is cheap unless some UVs lie outside their image."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        counts = Counter(itertools.chain.from_iterable(map(Part.used_shadings, parts)))
        self.shadings = [shading for shading, _ in counts.most_common()]
        """The shadings in use. That of the most parts comes first."""
        self.image_ids = list(dict.fromkeys(read.image_id for shading in self.shadings for read in shading.images))
        """The images that they read, in the same order."""
        self.is_unpainted = all(shading is UNPAINTED for shading in self.shadings)
        """Whether no face has a material."""

    def images(self) -> list[Image]:
        """Return the images of `image_ids`."""
        by_id = {image.session_uid: image for image in bpy.data.images} if self.image_ids else {}
        return [by_id[image_id] for image_id in self.image_ids]

    def grouped(self, key: Callable[[Shading], Hashable]) -> list[list[Shading]]:
        """Return the shadings in groups of the same key, in their order."""
        groups: dict[Hashable, list[Shading]] = {}
        for shading in self.shadings:
            groups.setdefault(key(shading), []).append(shading)
        return list(groups.values())

    def first_user(self, shading: Shading) -> str:
        """Return the name of the first part that uses a shading."""
        return self._first_users[shading]

    @cached_property
    def _first_users(self) -> dict[Shading, str]:
        return {shading: part.name for part in reversed(self.parts) for shading in part.used_shadings()}

    @cached_property
    def needing_bake(self) -> list[Shading]:
        """The shadings whose faces would not look right on an image as it is."""
        special = self.lacking_inputs.keys() | self.repeating.keys()
        return [shading for shading in self.shadings if not shading.is_straight or shading in special]

    @cached_property
    def lacking_inputs(self) -> dict[Shading, Part]:
        """The first part that lacks a UV map, an attribute or a property, for each shading that reads such a one."""
        lacking: dict[Shading, Part] = {}
        for part in self.parts:
            if part.missing_inputs:
                for shading in part.used_shadings():
                    if not set(shading.inputs).isdisjoint(part.missing_inputs):
                        lacking.setdefault(shading, part)
        return lacking

    @cached_property
    def repeating(self) -> dict[Shading, Part]:
        """The first part whose UVs leave the image, for each shading that reads its image straight."""
        uvs = [part.mesh.uvs for part in self.parts if part.mesh.uvs is not None]
        if not uvs or not any(shading.is_straight for shading in self.shadings):
            return {}
        joined = np.concatenate(uvs)
        if joined.min() >= -_UV_SLACK and joined.max() <= 1 + _UV_SLACK:
            return {}
        faces = Faces(self.parts)
        is_outside = (np.abs(faces.uvs - 0.5) > 0.5 + _UV_SLACK).any(axis=1)
        polygons = np.flatnonzero(np.logical_or.reduceat(is_outside, faces.starts) & drawn_polygons(faces))
        numbers, firsts = np.unique(faces.shading_of_polygon[polygons], return_index=True)
        # An image that cannot be loaded has nothing to repeat.
        loaded = {image.session_uid for image in self.images() if all(size_of(image))}
        return {
            faces.shadings[number]: self.parts[faces.part_of_polygon[polygons[first]]]
            for number, first in zip(numbers, firsts, strict=True)
            if faces.shadings[number].is_straight and faces.shadings[number].images[0].image_id in loaded
        }
