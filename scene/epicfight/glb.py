"""Has Blender's glTF exporter write meshes that are skinned to the biped."""

import io
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.model.mesh import Skin
from ...core.linalg.arrays import Floats
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import BlockrigError
from .. import temporary
from ..build import materials
from ..build.meshes import polygon_mesh
from ..build.objects import as_matrix

_BONE_LENGTH = 0.1


def written(name: str, parts: Sequence[Part], skins: Sequence[Skin], pixels: Floats | None) -> bytes:
    """Return a .glb with the biped's 20 joints and these meshes at rest. All that is made for it is removed again."""
    if "gltf" not in dir(bpy.ops.export_scene):
        template = "An item's model is written by Blender's glTF exporter, which is switched off."
        raise BlockrigError(codes.UNSUPPORTED_SETTING(template, remedy="Enable glTF 2.0 format under Add-ons."))
    with ExitStack() as undo, tempfile.TemporaryDirectory() as folder:
        undo.enter_context(temporary.in_mode("OBJECT"))
        made: list[Any] = []
        undo.callback(bpy.data.batch_remove, made)
        # In a scene of its own, the window would have to switch to that and back.
        collection = bpy.data.collections.new("item")
        made.append(collection)
        assert bpy.context.scene
        bpy.context.scene.collection.children.link(collection)
        armature = _biped_in(collection, made)
        material = None
        if pixels is not None:
            made.append(materials.new_image(f"{name}_texture", pixels))
            made.append(material := materials.pixel_material(f"{name}_material", made[-1]))
        for index, (part, skin) in enumerate(zip(parts, skins, strict=True)):
            obj = _skinned(f"{name}_part_{index + 1}", part, skin, armature)
            made += [obj, obj.data]
            collection.objects.link(obj)
            if material:
                obj.data.materials.append(material)
        path = Path(folder, "item.glb")
        # The exporter prints a dozen lines of progress, which would bury the report on the command line.
        with redirect_stdout(io.StringIO()):
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                collection=collection.name,
                use_active_scene=True,
                export_animations=False,
                export_current_frame=True,
            )
        return path.read_bytes()


def _biped_in(collection: Any, made: list[Any]) -> Any:
    armature: Any = bpy.data.objects.new("item_biped", bpy.data.armatures.new("item_biped"))
    made += [armature, armature.data]
    collection.objects.link(armature)
    temporary.update_view_layer()
    with temporary.editing_bones(armature):
        bones = armature.data.edit_bones
        for joint in BIPED.values():
            bone = bones.new(joint.name)
            bone.length = _BONE_LENGTH
            bone.matrix, bone.parent = as_matrix(joint.rest_matrix), bones.get(joint.parent or "")
    return armature


def _skinned(name: str, part: Part, skin: Skin, armature: Any) -> Any:
    assert part.skin
    corners = part.skin.triangles.ravel()
    uvs = np.zeros((len(corners), 2)) if part.mesh.uvs is None else part.mesh.uvs[corners]
    triangles = part.mesh.corners[part.skin.triangles].tolist()
    obj: Any = bpy.data.objects.new(
        name, polygon_mesh(name, part.mesh.positions, triangles, uvs, part.skin.normals[corners])
    )
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = armature
    groups = [obj.vertex_groups.new(name=joint) for joint in BIPED]
    for vertex, influence in zip(*np.nonzero(skin.weights), strict=True):
        groups[skin.joints[vertex, influence]].add([int(vertex)], float(skin.weights[vertex, influence]), "ADD")
    return obj
