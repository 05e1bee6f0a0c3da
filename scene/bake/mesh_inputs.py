"""Gives each part the shadings of its materials, and the values that those read from its mesh and its object.

This happens while the model is read, since an evaluated mesh or an instance does not outlive that.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.linalg.arrays import Floats, floats, normalized, transformed
from ...core.model.model import Part
from ...core.model.shading import NO_MATERIAL, UNPAINTED, Origin, ShaderInput, Shading
from ..read.meshes import corner_order, read_floats, read_ints, render_uv_layer
from .graph import Graph
from .shadings import shading_of

_RENDER_UVS = ShaderInput(Origin.UV_MAP)
_VALUE_NAMES = {
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT2": ("vector", 2),
    **dict.fromkeys(("FLOAT", "INT", "INT8", "BOOLEAN"), ("value", 1)),
}
"""The property that holds an attribute's value, and its number of components, by the attribute's type."""
_MASK = 0xFFFFFFFF


class Instance(NamedTuple):
    """What a material can tell about an instance, beyond its mesh."""

    instancer: Any
    random_id: int


class ShadingReader:
    """Completes the parts of one model."""

    def __init__(self, from_world: Floats, frame: float) -> None:
        """`from_world` is the 4x4 matrix from world space to model space. Keyed values are those of `frame`."""
        self._from_world = from_world
        self._graph = Graph(frame)
        self._by_id = {NO_MATERIAL: UNPAINTED}
        self._names: set[str] = set()
        self._by_slots: dict[tuple[int, ...], tuple[tuple[str, ...], tuple[Shading, ...], bool]] = {}

    @cached_property
    def _materials(self) -> dict[int, Any]:
        return {material.session_uid: material for material in bpy.data.materials}

    def _shading(self, material_id: int) -> Shading:
        if material_id not in self._by_id:
            material = self._materials[material_id]
            shading = shading_of(material, self._graph)
            if shading.name in self._names:
                # A linked material can have the name of another, but formats tell materials apart by their names.
                shading = replace(shading, name=f"{material.name_full} {len(self._names)}")
            self._names.add(shading.name)
            self._by_id[material_id] = shading
        return self._by_id[material_id]

    def add_shadings(self, part: Part) -> bool:
        """Set the part's `materials` and `shadings`, and return whether it needs `add_inputs` too."""
        ids = part.material_ids
        if ids not in self._by_slots:
            shadings = tuple(map(self._shading, ids))
            needs_inputs = any(set(shading.inputs) - {_RENDER_UVS} for shading in shadings)
            self._by_slots[ids] = tuple(shading.name for shading in shadings), shadings, needs_inputs
        part.materials, part.shadings, needs_inputs = self._by_slots[ids]
        return needs_inputs

    def add_inputs(self, part: Part, obj: Any, mesh: Any, instance: Instance | None = None) -> None:
        """Set the part's `shader_inputs`, and give each of its faces the UV map that the face's material reads."""
        world = np.linalg.inv(self._from_world) @ part.matrix
        order = corner_order(mesh, part.matrix)
        part.shader_inputs = {}
        shadings = part.used_shadings()
        uv_maps = {shading.uv_map for shading in shadings if shading.inputs}
        for shader_input in dict.fromkeys(each for shading in shadings for each in shading.inputs):
            if shader_input == _RENDER_UVS and uv_maps == {""}:
                continue
            values = _read(shader_input, obj, mesh, world, instance)
            if values is None:
                part.missing_inputs += (shader_input,)
                values = np.zeros(3)
            values = np.nan_to_num(values, posinf=0, neginf=0).clip(-1e6, 1e6)
            part.shader_inputs[shader_input] = np.broadcast_to(values, (len(order), 3))[order]

        slots = np.zeros(len(mesh.polygons)) if part.material_slots is None else part.material_slots
        slot_of_corner = np.repeat(slots.clip(0, len(part.shadings) - 1), np.diff(part.mesh.starts))
        for slot, shading in enumerate(part.shadings):
            if shading.uv_map and shading in shadings and shading.exported_uvs not in part.missing_inputs:
                old = 0.0 if part.mesh.uvs is None else part.mesh.uvs
                named = part.shader_inputs[shading.exported_uvs][:, :2]
                part.mesh.uvs = np.where((slot_of_corner == slot)[:, None], named, old)


def _read(shader_input: ShaderInput, obj: Any, mesh: Any, world: Floats, instance: Instance | None) -> Floats | None:
    """Return an input in Blender's order of corners, in a shape that broadcasts to (corners, 3), or None if missing."""
    origin, name, is_alpha = shader_input
    if origin is Origin.UV_MAP:
        layer = mesh.uv_layers.get(name) if name else render_uv_layer(mesh)
        if layer:
            return _as_vectors(read_floats(layer.uv, "vector", 2), is_alpha=False)
        # Geometry Nodes can store UVs as vectors, which makes no UV map.
        return _read_attribute(mesh, name, is_alpha=False) if name else np.zeros(3)
    if origin is Origin.COLOUR_ATTRIBUTE:
        return _read_attribute(mesh, name or mesh.attributes.default_color_name, is_alpha)
    if origin is Origin.ATTRIBUTE:
        return _read_attribute(mesh, name, is_alpha)
    if origin in (Origin.PROPERTY, Origin.INSTANCER_PROPERTY):
        owners = [instance.instancer] if instance and origin is Origin.INSTANCER_PROPERTY else []
        return _read_property([*owners, obj, obj.data], name, is_alpha)
    if origin is Origin.OBJECT_INFO:
        return _object_info(obj, name, world, instance)
    if origin in (Origin.OBJECT_NORMAL, Origin.WORLD_NORMAL, Origin.FACE_NORMAL):
        if origin is Origin.FACE_NORMAL:
            normals = np.repeat(read_floats(mesh.polygons, "normal", 3), read_ints(mesh.polygons, "loop_total"), axis=0)
        else:
            normals = read_floats(mesh.corner_normals, "vector", 3)
        return normals if origin is Origin.OBJECT_NORMAL else normalized(normals @ np.linalg.pinv(world[:3, :3]))

    points = read_floats(mesh.vertices, "co", 3)[read_ints(mesh.loops, "vertex_index")]
    if origin is Origin.GENERATED:
        space = mesh.texture_mesh or mesh
        sizes = floats(space.texspace_size)
        return np.asarray((points - floats(space.texspace_location)) / np.where(sizes, 2 * sizes, 1) + 0.5)
    if origin is Origin.WORLD_POSITION:
        return transformed(world, points)
    if name:
        other = next(other for other in bpy.data.objects if other.name_full == name)
        return transformed(np.linalg.pinv(floats(other.matrix_world)) @ world, points)
    return points


def _read_attribute(mesh: Any, name: str, is_alpha: bool) -> Floats | None:
    attribute = mesh.attributes.get(name)
    if attribute is None or attribute.data_type not in _VALUE_NAMES or attribute.domain == "EDGE":
        return None
    value_name, width = _VALUE_NAMES[attribute.data_type]
    values = _as_vectors(read_floats(attribute.data, value_name, width), is_alpha)
    if attribute.domain == "POINT":
        return values[read_ints(mesh.loops, "vertex_index")]
    if attribute.domain == "FACE":
        return np.repeat(values, read_ints(mesh.polygons, "loop_total"), axis=0)
    return values


def _read_property(owners: list[Any], name: str, is_alpha: bool) -> Floats | None:
    """Return a custom or built-in property of the first owner that has it."""
    for owner in owners:
        with suppress(ValueError, TypeError):
            value = owner[name] if name in owner else owner.path_resolve(name)
            return _as_vectors(floats(value[:4] if hasattr(value, "__len__") else [value]).reshape(1, -1), is_alpha)
    return None


def _as_vectors(values: Floats, is_alpha: bool) -> Floats:
    """Return rows of one to four components as a shader sees them, with shape (rows, 3)."""
    rgba = np.zeros((len(values), 4))
    rgba[:, 3] = 1
    rgba[:, : 3 if values.shape[1] == 1 else values.shape[1]] = values
    return rgba[:, [3, 3, 3]] if is_alpha else rgba[:, :3]


def _object_info(obj: Any, output: str, world: Floats, instance: Instance | None) -> Floats:
    """Return an output of the Object Info node."""
    if output == "Location":
        return world[:3, 3]
    if output == "Random":
        return floats((instance.random_id & _MASK if instance else _random_id(obj.name)) / _MASK)
    owner = instance.instancer if instance and instance.instancer.type == "MESH" else obj
    if output == "Object Index":
        return floats(owner.pass_index)
    return floats(owner.color[3] if output == "Alpha" else owner.color[:3])


def _random_id(name: str) -> int:
    """Return the number that Blender's renderers make of an object's name. It ends in Bob Jenkins's lookup3 hash."""
    key = 0
    for byte in name.encode():
        key = (key * 37 + (byte - 256 if byte > 127 else byte)) & _MASK
    seed = 0xDEADBEEF + (2 << 2) + 13
    words = [(seed + key) & _MASK, seed, seed]
    for step, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        changed, other = (step + 2) % 3, words[(step + 1) % 3]
        rotated = (other << bits | other >> (32 - bits)) & _MASK
        words[changed] = ((words[changed] ^ other) - rotated) & _MASK
    return words[2]
