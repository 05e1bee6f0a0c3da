"""Builds the objects for a project's cubes and meshes."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core.formats.blockbench.read.project import Project
from ...core.formats.blockbench.read.shapes import Shape
from ...core.linalg.arrays import Floats, floats
from ...scene import settings
from ...scene.build.meshes import UV_MAP, CubeMaker
from ...scene.build.objects import as_matrix, new_parts
from ..bedrock.geometry import store_cube_settings


def build_shapes(
    project: Project,
    armature: Object,
    placements: Mapping[str, Floats],
    materials: Mapping[int | None, Material | None],
) -> list[tuple[Shape, Object]]:
    """Return each shape with its new object. `placements` has those of the bones, by their names."""
    # Blender keeps its objects sorted by name, and adds to the end fastest.
    named = sorted(
        ((shape.entry.node["name"].text("") or shape.entry.type, shape) for shape in project.shapes),
        key=lambda each: each[0].lower(),
    )
    makers = {index: CubeMaker(material) for index, material in materials.items()}
    plans = []
    for name, shape in named:
        slots = list(dict.fromkeys(shape.textures))
        if shape.box and len(slots) == 1:
            uvs = shape.uvs.reshape(-1, 4, 2)[:, ::-1]
            mesh = makers[slots[0]].mesh(name, shape.box.low, shape.box.high, shape.box.sides, uvs)
        else:
            mesh = _mesh_of(name, shape, [materials[slot] for slot in slots], list(map(slots.index, shape.textures)))
        bone = project.bones[shape.bone].name
        plans.append((name, mesh, bone, placements[bone] @ shape.matrix))

    built = list(zip((shape for _, shape in named), new_parts(armature, plans), strict=True))
    for (shape, obj), (*_, matrix) in zip(built, plans, strict=True):
        settings.of_object(obj).project_uuid = shape.entry.uuid
        if shape.box:
            store_cube_settings(obj, shape.box.sides, shape.box.inflate, (shape.box.high - shape.box.low).tolist())
        else:
            settings.of_object(obj).poly_mesh = True
        if shape.weights:
            _skin(obj, armature, matrix, {project.bones[uuid].name: each for uuid, each in shape.weights.items()})
    return built


def _mesh_of(name: str, shape: Shape, slots: list[Material | None], slot_of_polygon: list[int]) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(shape.positions.tolist(), [], shape.polygons)
    layer: Any = mesh.uv_layers.new(name=UV_MAP)
    if layer:
        layer.data.foreach_set("uv", shape.uvs.astype(np.float32).ravel())
    for material in slots if any(slots) else ():
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", slot_of_polygon)
    if shape.entry.node["shading"].value == "smooth":
        mesh.shade_smooth()
    return mesh


def _skin(obj: Object, armature: Object, matrix: Floats, weights: Mapping[str, Floats]) -> None:
    obj.parent_type, obj.parent_bone = "OBJECT", ""
    obj.matrix_parent_inverse, obj.matrix_basis = as_matrix(np.eye(4)), as_matrix(floats(matrix))
    modifier: Any = obj.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    for bone, own in weights.items():
        group = obj.vertex_groups.new(name=bone)
        for vertex in np.flatnonzero(own).tolist():
            group.add([vertex], float(own[vertex]), "REPLACE")
