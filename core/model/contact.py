"""Tells which meshes outside a model touch it as a part would, and which are only the scenery around it.

Everything is in model space. A box is its lowest and its highest corner, with shape (2, 3).
"""

from collections.abc import Sequence

import numpy as np

from ..linalg import rotations
from ..linalg.arrays import PIXELS_PER_BLOCK, Floats, lengths
from ..linalg.transform_stack import NO_PARENT
from .model import Model, Part
from .parenting import choose_bone

_GAP = 0.3 / PIXELS_PER_BLOCK
"""Two meshes touch if they are no further apart than this."""
_FACES_OF_A_CUBE = 12
"""A cube has at most this many faces, which it has as triangles."""
_SINKING = 0.1
"""The share of a model's height by which its feet may sink into the ground."""
_SMALLEST_SCENERY = 1.0
"""Whatever the model's size, a backdrop is more than this many blocks across."""
_LARGEST_PART = 2.0
"""No part is both longer and wider than this many times the model's size."""
_WIDER = 1.25
"""A floor or a backdrop is at least this many times as wide as the model."""


def box_of(points: Floats) -> Floats:
    """Return the box around points of shape (points, 3)."""
    return np.stack([points.min(axis=0), points.max(axis=0)])


def may_be_part(box: Floats, model_box: Floats, ground: float) -> bool:
    """Return whether a mesh with this box is near the model, and is not a floor, a backdrop or a room.

    `ground` is the height of the armature's origin.
    """
    extent, model_extent = box[1] - box[0], model_box[1] - model_box[0]
    model_size = max(float(model_extent.max()), _SMALLEST_SCENERY)
    if _overlap(box, model_box).min() < -model_size or np.sort(extent)[1] > _LARGEST_PART * model_size:
        return False

    covers = (box[0] <= model_box[0] + _GAP) & (box[1] >= model_box[1] - _GAP)
    is_wider = extent > _WIDER * model_extent
    is_large = covers & (extent > _SMALLEST_SCENERY)
    is_backdrop = is_large[2] and (is_large & is_wider)[:2].any()
    top = box[1, 2]
    is_below = top <= model_box[0, 2] + _SINKING * model_extent[2] + _GAP
    ends_at_ground = abs(top - ground) <= _GAP
    is_floor = (is_below and ends_at_ground) or ((is_below or ends_at_ground) and is_wider[:2].all())
    return not (is_backdrop or is_floor)


def bones_of_touching(model: Model, parts: Sequence[Part], loose: Sequence[Part]) -> dict[str, int]:
    """Return, by name, the bone for each `loose` mesh that touches the model's `parts`, or a loose mesh that does."""
    bones: dict[str, int] = {}
    reached = list(parts)
    while reached:
        boxes = np.array([box_of(part.mesh.positions) for part in reached])
        newly_reached = []
        for mesh in loose:
            if mesh.name in bones:
                continue
            overlaps = _overlap(boxes, box_of(mesh.mesh.positions)) + _GAP
            near = np.flatnonzero(overlaps.min(axis=1) >= 0)
            largest_first = near[np.argsort(-overlaps[near].prod(axis=1).round(9), kind="stable")]
            touched = next((reached[index] for index in largest_first if _touch(reached[index], mesh)), None)
            if touched is None:
                continue
            bone = _bare_bone_inside(model, mesh)
            if bone is None:
                bone = bones[touched.name] if touched.name in bones else _bone_near(model, touched, mesh)
            bones[mesh.name] = bone
            newly_reached.append(mesh)
        reached = newly_reached
    return bones


def _overlap(boxes: Floats, box: Floats) -> Floats:
    """Return how far each of `boxes` overlaps `box` along each axis. A gap is negative."""
    return np.asarray(np.minimum(boxes[..., 1, :], box[1]) - np.maximum(boxes[..., 0, :], box[0]))


def _axes_of(part: Part) -> Floats:
    return np.asarray(rotations.nearest_rotation(part.matrix[None, :3, :3])[0])


def _touch(first: Part, second: Part) -> bool:
    """Return whether a face of one mesh reaches the box that the other has along its own axes."""
    has_face_in_box = False
    for part, other in ((first, second), (second, first)):
        axes = _axes_of(part)
        box = box_of(part.mesh.positions @ axes)
        corners = (other.mesh.positions @ axes)[other.mesh.corners]
        if _overlap(box_of(corners), box).min() < -_GAP:
            return False
        starts = other.mesh.starts[:-1]
        faces = np.stack([np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)], axis=1)
        reaches_box = bool((_overlap(faces, box).min(axis=1) >= -_GAP).any())
        # The box of a joined mesh is mostly air, so only its faces can tell whether something touches it.
        if not reaches_box and len(starts) > _FACES_OF_A_CUBE:
            return False
        has_face_in_box |= reaches_box
    return has_face_in_box


def _bare_bone_inside(model: Model, mesh: Part) -> int | None:
    """Return the bone that the mesh was probably made for: one that carries nothing, and whose middle is inside it."""
    axes = _axes_of(mesh)
    box = box_of(mesh.mesh.positions @ axes)
    carrying = set(model.bones_with_objects)
    for part in model.parts:
        if part.weights is not None:
            carrying.update(np.flatnonzero(part.weights.any(axis=0)).tolist())
    distances = {}
    for index, bone in enumerate(model.bones):
        middle = (bone.head + bone.tail) / 2 @ axes
        is_inside = (box[0] <= middle).all() and (middle <= box[1]).all()
        if is_inside and bone.deform and bone.parent != NO_PARENT and index not in carrying:
            distances[index] = round(float(lengths(middle - box.mean(axis=0))), 6)
    return min(distances, key=distances.__getitem__, default=None)


def _bone_near(model: Model, part: Part, mesh: Part) -> int:
    """Return the bone that moves `part` where it is nearest to `mesh`."""
    center = box_of(mesh.mesh.positions).mean(axis=0)
    nearest = lengths(part.mesh.positions - center).round(6).argmin(keepdims=True)
    return choose_bone(model, part, nearest)[0]
