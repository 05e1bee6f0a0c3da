"""Add Missing Bones gives a model the bones and locators that it needs to hold items, wear armour and take a lead."""

import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity import humanoid
from ...core.linalg.arrays import Floats, floats, transformed
from ...core.model.model import Model
from ...core.report.findings import Report
from .. import settings, temporary
from ..armatures import data_of
from ..build.objects import BonePlan, add_edit_bone, new_locator, translation_matrix, upright_rest_matrix
from ..read.actions import own_actions
from ..read.model import read_rest
from ..tools.add_locator import set_locator_name
from . import read_settings

# These three lengths are in blocks.
_HUMANOID_HEIGHT = 2.0
_LEAST_MODEL_HEIGHT = 0.25
_BONE_LENGTH = 0.125
_HAND_REACH = 1.7
"""The distance from the shoulder to the hand, as a multiple of the distance to the middle of the arm."""
_LOCATORS = {"lead": ("head", (0, 22, 0)), "lead_hold": ("rightItem", (-6, 12, 0))}
"""Each locator's bone, and its position on a humanoid in pixels along Minecraft's axes."""


def add_missing_bones(armature: Object) -> list[str]:
    """Add the missing bones and locators where a humanoid of the model's height has them, and return their names."""
    wearer = read_settings.wearer(armature)
    with temporary.scene_preserved(armature):
        rest = read_rest(armature, own_actions(armature), Report())
    model = rest.model
    height = max((float(part.mesh.positions[:, 2].max()) for part in model.parts), default=_HUMANOID_HEIGHT)
    scale = max(height, _LEAST_MODEL_HEIGHT) / _HUMANOID_HEIGHT
    model_to_armature = np.linalg.inv(rest.to_model)
    bone_length = _BONE_LENGTH * scale * float(np.linalg.norm(model_to_armature[:3, 2]))
    exported_roots = [name for name in wearer.bones if not data_of(armature).bones[name].parent]
    root = exported_roots[0] if exported_roots else model.bones[0].name

    # The game ignores case in the names of bones.
    bone_names = {bone.name.lower(): bone.name for bone in model.bones}
    missing_bones = wearer.missing_bones()
    bones_to_add = [name for name in missing_bones if name.lower() not in bone_names]
    standard_bones = humanoid.pivots()
    with temporary.editing_bones(armature):
        for name in bones_to_add:
            standard_parent, pivot = standard_bones[name]
            parent = bone_names.get(str(standard_parent).lower(), root)
            head = _hand_position(model, parent) if name.endswith("Item") else None
            if head is None:
                head = minecraft_space.to_blender(floats(pivot)) * scale
            rest_matrix = upright_rest_matrix(transformed(model_to_armature, head))
            add_edit_bone(armature, BonePlan(name, parent, rest_matrix, bone_length))
            bone_names[name.lower()] = name

    for name in missing_bones:
        if name not in bones_to_add:
            # The bone exists, but an export left it out because it had no parent, child or object.
            settings.of_bone(data_of(armature).bones[bone_names[name.lower()]]).always_export = True
    temporary.update_view_layer()

    for name in wearer.missing_locators():
        bone, position = _LOCATORS[name]
        matrix = translation_matrix(*minecraft_space.to_blender(floats(position)) * scale)
        locator = new_locator(name, armature, bone_names[bone.lower()], matrix, model_to_armature)
        set_locator_name(locator, name)
    return [*missing_bones, *wearer.missing_locators()]


def _hand_position(model: Model, bone_name: str) -> Floats | None:
    """Return a point in model space near the far end of an arm, or None if the bone is not an arm with cubes."""
    index = model.bone_index.get(bone_name)
    if index is None or not bone_name.lower().endswith("arm"):
        return None
    positions_by_part = [part.mesh.positions for part in model.parts if part.bone == index]
    if not positions_by_part:
        return None
    positions = np.concatenate(positions_by_part)
    middle = (positions.min(axis=0) + positions.max(axis=0)) / 2
    shoulder = model.bones[index].head
    return np.asarray(shoulder + _HAND_REACH * (middle - shoulder))
