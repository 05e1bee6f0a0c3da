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
        scene: Any = bpy.data.scenes.new("item")
        made.append(scene)
        armature = _biped_in(scene, made)
        if window := bpy.context.window:
            temporary.override(undo, window, "scene", scene)
        undo.enter_context(bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]))
        material = None
        if pixels is not None:
            made.append(materials.new_image(f"{name}_texture", pixels))
            made.append(material := materials.pixel_material(f"{name}_material", made[-1]))
        for index, (part, skin) in enumerate(zip(parts, skins, strict=True)):
            obj = _skinned(f"{name}_part_{index + 1}", part, skin, armature)
            made += [obj, obj.data]
            scene.collection.objects.link(obj)
            if material:
                obj.data.materials.append(material)
        path = Path(folder, "item.glb")
        # The exporter prints a dozen lines of progress, which would bury the report on the command line.
        with redirect_stdout(io.StringIO()):
            bpy.ops.export_scene.gltf(
                filepath=str(path), export_format="GLB", use_active_scene=True, export_animations=False
            )
        return path.read_bytes()


def _biped_in(scene: Any, made: list[Any]) -> Any:
    armature: Any = bpy.data.objects.new("item_biped", bpy.data.armatures.new("item_biped"))
    made += [armature, armature.data]
    # Bones can be edited only in the scene that Blender shows.
    shown: Any = bpy.context.scene
    shown.collection.objects.link(armature)
    temporary.update_view_layer()
    with temporary.editing_bones(armature):
        bones = armature.data.edit_bones
        for joint in BIPED.values():
            bone = bones.new(joint.name)
            bone.length = _BONE_LENGTH
            bone.matrix, bone.parent = as_matrix(joint.rest_matrix), bones.get(joint.parent or "")
    scene.collection.objects.link(armature)
    shown.collection.objects.unlink(armature)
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
