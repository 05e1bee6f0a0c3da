"""The objects of a held item's preview that its adjustments move, and the camera of the first-person view."""

from math import radians
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity import humanoid
from ...core.linalg.arrays import Floats, affine, floats
from ..build.objects import as_matrix, link_to_collections_of
from ..settings.bedrock.gear import EVERY_ADJUSTMENT, HANDLE_MARK
from ..tools import previews

CAMERA_TO_EYE = affine(floats([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), np.zeros(3))
"""A camera looks along its own -Z, and the eye along +Y."""
_DISPLAY_SIZE = 0.01
_NEAREST = 0.02


def new_eye(armature: Object, feet: Floats) -> Object:
    """Return a new camera that sees what a player does who stands at this point of the world."""
    camera: Any = bpy.data.cameras.new("First Person")
    camera.sensor_fit = "VERTICAL"
    camera.angle_y = radians(humanoid.EYE_DEGREES)
    camera.clip_start = _NEAREST
    eye = bpy.data.objects.new("First Person", camera)
    link_to_collections_of(eye, armature)
    eye.matrix_basis = as_matrix(affine(np.eye(3), feet + minecraft_space.to_blender(humanoid.EYE)) @ CAMERA_TO_EYE)
    previews.mark_as_preview(eye, armature)
    return eye


def new_handle(armature: Object, frame: Object, view: str) -> Object:
    """Return a new Empty that lies in `frame` as the model's adjustment for this view says, from now on."""
    handle: Any = bpy.data.objects.new("Hold", None)
    link_to_collections_of(handle, armature)
    handle.parent = frame
    handle.empty_display_size = _DISPLAY_SIZE
    handle.hide_select = True
    handle[HANDLE_MARK] = view
    for own_name, setting in (("location", "location[{}]"), ("rotation_euler", "rotation[{}]"), ("scale", "scale")):
        for axis, curve in enumerate(handle.driver_add(own_name)):
            # A driver of this type needs no Python, so it also runs in a file whose scripts are not allowed.
            curve.driver.type = "SUM"
            (target,) = curve.driver.variables.new().targets
            target.id_type = "ARMATURE"
            target.id = armature.data
            target.data_path = f"blockrig.{EVERY_ADJUSTMENT[view]}.{setting.format(axis)}"
    previews.mark_as_preview(handle, armature)
    return cast(Object, handle)
