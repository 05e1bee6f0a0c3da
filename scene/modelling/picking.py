"""Finds the part of a model that is under the mouse."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object
from bpy_extras import view3d_utils

from ...core.linalg.arrays import Floats, floats
from ..armatures import ancestors, armature_of, data_of


@dataclass(frozen=True)
class Hit:
    """A point on a mesh."""

    obj: Any
    polygon: int
    """The index in the mesh as it is shown, after its modifiers."""
    place: Floats
    matrix: Floats


def part_under(context: Any, mouse: tuple[int, int], armature: Object | None) -> Hit | None:
    """Return what the 3D view shows at the mouse, if that is a mesh of this model."""
    region, view = context.region, context.region_data
    origin = view3d_utils.region_2d_to_origin_3d(region, view, mouse)
    direction = view3d_utils.region_2d_to_vector_3d(region, view, mouse)
    is_hit, place, _, polygon, obj, matrix = context.scene.ray_cast(
        context.evaluated_depsgraph_get(), origin, direction
    )
    if not is_hit or obj.type != "MESH" or armature_of(obj) != armature:
        return None
    return Hit(obj, polygon, floats(place), floats(matrix))


def bone_that_moves(hit: Hit, armature: Object) -> str:
    """Return the name of the bone that the mesh hangs from, or that has the most weight on the polygon, or ""."""
    bones = data_of(armature).bones
    for obj in (hit.obj, *ancestors(hit.obj)):
        if obj.parent == armature and obj.parent_type == "BONE" and obj.parent_bone in bones:
            return str(obj.parent_bone)
    mesh = hit.obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    names = {group.index: group.name for group in hit.obj.vertex_groups if group.name in bones}
    weights = Counter[str]()
    for vertex in mesh.polygons[hit.polygon].vertices:
        weights.update({names[each.group]: each.weight for each in mesh.vertices[vertex].groups if each.group in names})
    return max(weights, key=weights.__getitem__, default="")
