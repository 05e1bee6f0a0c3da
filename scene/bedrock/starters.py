"""Models to start from."""

import numpy as np
from bpy.types import Object

from ...core.cubes import face_pixels, minecraft_space, uv
from ...core.formats.bedrock.entity.humanoid import SKIN_SIZE, Vector, limbs, pivots
from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from .. import settings
from ..build import materials
from ..build.meshes import box_uvs, cube_mesh
from ..build.objects import BonePlan, moved, new_armature, new_part, upright

_OUTER_LAYER = {
    "head": ("hat", (32, 0), 0.5),
    "body": ("jacket", (16, 32), 0.25),
    "rightArm": ("rightSleeve", (40, 32), 0.25),
    "leftArm": ("leftSleeve", (48, 48), 0.25),
    "rightLeg": ("rightPants", (0, 32), 0.25),
    "leftLeg": ("leftPants", (0, 48), 0.25),
}
"""By bone: the cube's name, where its skin starts, and its inflate."""


def humanoid(slim: bool, outer_layer: bool = True) -> Object:
    """The bones that equipment binds to, and the player's skin layout."""
    plans = [_bone(name, parent, pivot) for name, (parent, pivot) in pivots(slim).items()]
    armature = new_armature("humanoid", plans)
    picture = np.zeros((*SKIN_SIZE, 4))
    for _, size, start in limbs(slim).values():
        face_pixels.lay_templates(picture, np.arange(6), uv.box_rectangles(floats(size)) + floats([*start, 0, 0]))
    material = materials.pixel_material(armature.name, materials.new_image(armature.name, picture))
    for bone, (origin, size, start) in limbs(slim).items():
        center = moved(*minecraft_space.to_blender(floats(origin) + floats(size) / 2))
        for name, skin_start, inflate in ((bone, start, 0.0), *[_OUTER_LAYER[bone]] * outer_layer):
            half = minecraft_space.to_blender(floats(size) / 2 + inflate)
            mesh = cube_mesh(name, -half, half, box_uvs(floats(size), skin_start, SKIN_SIZE))
            mesh.materials.append(material)
            settings.of_object(new_part(name, mesh, armature, bone, center)).inflate = inflate
    return armature


def _bone(name: str, parent: str | None, pivot: Vector) -> BonePlan:
    """Each bone points along the part that it moves."""
    frame = upright(minecraft_space.to_blender(floats(pivot)))
    hangs = name.endswith(("Arm", "Leg")) or name == "body"
    frame[:3, 1:3] *= -1 if hangs else 1
    pixels = {"head": 8, "waist": 3}.get(name, 7 if hangs else 1.5)
    return BonePlan(name, parent, frame, pixels / PIXELS_PER_BLOCK)
