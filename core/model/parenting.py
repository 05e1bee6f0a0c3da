"""Checks that every mesh is parented to a bone, and chooses a bone for the pieces of a mesh that is not.

In the formats that have cubes, each cube belongs to exactly one bone. They have no vertex weights.
"""

from collections.abc import Iterator

import numpy as np

from ..linalg.arrays import Floats, Ints, dots, floats, lengths
from ..report import codes
from ..report.findings import Finding
from .model import Model, Part

_NEGLIGIBLE_WEIGHT = 0.01
"""The share of a piece's weight that other bones may have before the piece counts as blended."""


def parenting_errors(model: Model) -> Iterator[Finding]:
    """Yield an error for each part that has an Empty among its parents, or that is not parented to a bone."""
    for part in model.parts:
        if part.parent_empty:
            yield codes.PARENTED_TO_EMPTY(
                '"{object}" is parented to the Empty "{empty}", but in the game a cube can only belong to a bone.',
                args={"object": part.name, "empty": part.parent_empty},
                object=part.name,
            )
        elif part.bone is None:
            if part.weights is not None:
                template = (
                    '"{object}" has an Armature modifier but is not parented to a bone. '
                    "In the game, each cube belongs to one bone and has no weights."
                )
            else:
                template = (
                    '"{object}" is parented to the armature itself, but in the game a cube can only belong to a bone.'
                )
            yield codes.NOT_BONE_PARENTED(template, args={"object": part.name}, object=part.name)


def choose_bone(model: Model, part: Part, vertices: Ints) -> tuple[int, bool]:
    """Return the index of the bone that a piece of a mesh should belong to, and whether the piece is blended.

    The bone is the one that the part is parented to, or else the one with the most weight on the piece's `vertices`,
    or else the nearest one. A piece is blended if the armature deforms it, but it is not wholly weighted to that bone.
    """
    if part.bone is not None:
        return part.bone, False
    if part.weights is not None:
        weights = part.weights[vertices]
        totals = weights.sum(axis=0)
        if totals.any():
            strongest = int(totals.argmax())
            has_unweighted_vertex = not weights.any(axis=1).all()
            is_shared = bool(totals[strongest] < (1 - _NEGLIGIBLE_WEIGHT) * totals.sum())
            return strongest, has_unweighted_vertex or is_shared
    points = part.mesh.positions[vertices]
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    return _nearest_bone(model, center), part.weights is not None


def blended_weights_warning(model: Model, part: Part, bone: int) -> Finding:
    """Return the warning that a blended piece of `part` was given to the bone with this index."""
    name = model.bones[bone].name
    return codes.BLENDED_WEIGHTS(
        'A piece of "{object}" is not wholly weighted to "{bone}". It will follow that bone alone, and will not bend.',
        args={"object": part.name, "bone": name},
        object=part.name,
        bone=name,
    )


def _nearest_bone(model: Model, point: Floats) -> int:
    """Return the index of the deform bone that passes closest to `point`, or of any bone if none has Deform on."""
    heads = floats([bone.head for bone in model.bones])
    to_tails = floats([bone.tail for bone in model.bones]) - heads
    fractions = np.clip(dots(point - heads, to_tails) / np.maximum(dots(to_tails, to_tails), 1e-12), 0, 1)
    distances = lengths(heads + to_tails * fractions[:, None] - point)
    is_control = floats([not bone.deform for bone in model.bones])
    # Rounding lets the first of several equally near bones win, whatever the noise.
    return int(np.lexsort((distances.round(6), is_control))[0])
