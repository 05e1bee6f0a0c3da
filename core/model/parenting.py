"""The limit of bone parenting: which bone a piece of a mesh belongs to, or would once fixed."""

from collections.abc import Iterator

import numpy as np

from ..linalg.arrays import Floats, Ints, dots, floats, lengths
from ..report import codes
from ..report.findings import Finding
from .model import Model, Part

_BLENDED = 0.01


def parenting_errors(model: Model) -> Iterator[Finding]:
    for part in model.parts:
        if part.below_empty:
            message = f'"{part.name}" hangs from the Empty "{part.below_empty}", and only bones carry cubes.'
            yield codes.PARENTED_TO_EMPTY(message, object=part.name)
        elif part.bone is None:
            how = "has an Armature modifier" if part.weights is not None else "is a child of the armature"
            message = f'"{part.name}" {how} but is not parented to a bone, and only bones carry cubes.'
            yield codes.NOT_BONE_PARENTED(message, object=part.name)


def bone_for(model: Model, part: Part, vertices: Ints) -> tuple[int, bool]:
    """The bone above the part, else the strongest weight, else the nearest bone; and whether weights blend."""
    if part.bone is not None:
        return part.bone, False
    if part.weights is not None and (totals := part.weights[vertices].sum(axis=0)).any():
        strongest = int(totals.argmax())
        partly_unweighted = not part.weights[vertices].any(axis=1).all()
        return strongest, partly_unweighted or bool(totals[strongest] < (1 - _BLENDED) * totals.sum())
    points = part.mesh.positions[vertices]
    return _nearest_bone(model, (points.min(axis=0) + points.max(axis=0)) / 2), part.weights is not None


def blended_weights(model: Model, part: Part, bone: int) -> Finding:
    name = model.bones[bone].name
    message = f'A piece of "{part.name}" is not wholly weighted to "{name}", and now follows that bone alone.'
    return codes.BLENDED_WEIGHTS(message, object=part.name, bone=name)


def _nearest_bone(model: Model, point: Floats) -> int:
    heads = floats([bone.head for bone in model.bones])
    spans = floats([bone.tail for bone in model.bones]) - heads
    along = np.clip(dots(point - heads, spans) / np.maximum(dots(spans, spans), 1e-12), 0, 1)
    distances = lengths(heads + spans * along[:, None] - point)
    is_control = floats([not bone.deform for bone in model.bones])
    return int(np.lexsort((distances.round(6), is_control))[0])
