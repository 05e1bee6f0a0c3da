"""Add Locator puts a new locator on a bone, at the 3D cursor. Effects and leads attach to locators."""

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import floats, transformed
from .. import settings, temporary
from ..armatures import data_of
from ..build.objects import new_locator, translation_matrix
from ..read.members import locator_names
from ..read.model import armature_to_model


def add_locator(armature: Object, bone_name: str, name: str, posed: bool) -> Object:
    """Add a locator to a bone, and return it. At rest, its axes are those of the model.

    It is at the 3D cursor while the bone is in its current pose if `posed`, and while the bone is at rest otherwise.
    """
    assert bpy.context.scene and armature.pose
    temporary.update_view_layer()
    armature_world = floats(armature.matrix_world)
    to_model = armature_to_model(armature, armature_world)
    rest_matrix = floats(data_of(armature).bones[bone_name].matrix_local)
    shown_matrix = floats(armature.pose.bones[bone_name].matrix) if posed else rest_matrix
    world_to_model_at_rest = to_model @ rest_matrix @ np.linalg.pinv(armature_world @ shown_matrix)
    position = transformed(world_to_model_at_rest, floats(bpy.context.scene.cursor.location))
    is_name_taken = name.lower() in map(str.lower, locator_names(armature))
    locator = new_locator(name, armature, bone_name, translation_matrix(*position), np.linalg.inv(to_model))
    # A second locator of the same name keeps the number that Blender gave it, so that the two do not clash.
    if not is_name_taken:
        set_locator_name(locator, name)
    return locator


def set_locator_name(locator: Object, name: str) -> None:
    """Make a locator export as `name`, even if Blender numbered its object because another object has that name."""
    if locator.name != name:
        settings.of_object(locator).locator_name = name
