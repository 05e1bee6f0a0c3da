"""Makes the Player of the Add menu, and the plainer humanoid that holds and wears things."""

import numpy as np
from bpy.types import Material, Object

from ...core.cubes import face_pixels, minecraft_space, uv
from ...core.formats.bedrock.entity.humanoid import (
    OUTER_BONES,
    OUTER_LAYER,
    SKIN_SIZE,
    Vector,
    limbs,
    pivots,
    player_pivots,
)
from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from .. import settings
from ..build import materials
from ..build.meshes import box_uvs, cube_mesh
from ..build.objects import BonePlan, new_armature, new_part, translation_matrix, upright_rest_matrix

# The lengths of bones are in pixels.
_UPWARD_BONE_LENGTHS = {"head": 8, "waist": 3}
_DOWNWARD_BONE_LENGTH = 7
_SHORT_BONE_LENGTH = 1.5


def humanoid(slim: bool, outer_layer: bool = True) -> Object:
    """Return a new armature with the bones that equipment binds to, and cubes that fit a player's skin.

    A `slim` humanoid has arms that are three pixels wide. The `outer_layer` is the hat, jacket, sleeves and pants.
    """
    return _with_skin("humanoid", pivots(slim), slim, outer_layer)


def player(slim: bool) -> Object:
    """Return the same in the hierarchy of Mojang's player, so that the clips of each fit the other."""
    return _with_skin("player", player_pivots(slim), slim, outer_layer=True)


def _with_skin(title: str, bones: dict[str, tuple[str | None, Vector]], slim: bool, outer_layer: bool) -> Object:
    armature = new_armature(title, [_bone_plan(name, parent, pivot) for name, (parent, pivot) in bones.items()])
    material = _skin_material(armature.name, slim)
    for bone, (origin, size, uv_start) in limbs(slim).items():
        matrix = translation_matrix(*minecraft_space.to_blender(floats(origin) + floats(size) / 2))
        layers = [(bone, uv_start, 0.0)]
        if outer_layer:
            layers.append((OUTER_BONES[bone], *OUTER_LAYER[bone]))
        for name, layer_uv_start, inflate in layers:
            half_size = minecraft_space.to_blender(floats(size) / 2 + inflate)
            mesh = cube_mesh(name, -half_size, half_size, box_uvs(floats(size), layer_uv_start, SKIN_SIZE))
            mesh.materials.append(material)
            cube = new_part(name, mesh, armature, name if name in bones else bone, matrix)
            settings.of_object(cube).inflate = inflate
    return armature


def _skin_material(name: str, slim: bool) -> Material:
    """Return a new material whose image has template colours on the inner layer, and is transparent elsewhere."""
    picture = np.zeros((*SKIN_SIZE, 4))
    all_sides = np.arange(6)
    for _, size, uv_start in limbs(slim).values():
        rectangles = uv.box_rectangles(floats(size)) + floats([*uv_start, 0, 0])
        face_pixels.paint_templates(picture, all_sides, rectangles)
    return materials.pixel_material(name, materials.new_image(name, picture))


def _bone_plan(name: str, parent: str | None, pivot: Vector) -> BonePlan:
    """Return a bone that points from its pivot along the cube that it moves."""
    rest_matrix = upright_rest_matrix(minecraft_space.to_blender(floats(pivot)))
    if name == "body" or name.endswith(("Arm", "Leg")):
        # Half a turn about X makes the bone point down.
        rest_matrix[:3, 1:3] *= -1
        length: float = _DOWNWARD_BONE_LENGTH
    else:
        length = _UPWARD_BONE_LENGTHS.get(name, _SHORT_BONE_LENGTH)
    return BonePlan(name, parent, rest_matrix, length / PIXELS_PER_BLOCK)
