"""Makes the Quadruped of the Add menu."""

from bpy.types import Object

from ...core.linalg.arrays import PIXELS_PER_BLOCK, floats
from ..armatures import pose_bones
from ..build.objects import BonePlan, new_armature, upright_rest_matrix
from ..tools.add_cube import add_cube
from .cube_in_pixels import in_pixels

_LEGS = {"leg_front_left": (3, -5), "leg_front_right": (-3, -5), "leg_back_left": (3, 5), "leg_back_right": (-3, 5)}
_QUADRUPED_BONES: dict[str, tuple[str | None, tuple[int, int, int]]] = {
    "root": (None, (0, 0, 0)),
    "body": ("root", (0, 0, 10)),
    "head": ("body", (0, -7, 12)),
    "tail": ("body", (0, 7, 13)),
    **{name: ("root", (x, y, 6)) for name, (x, y) in _LEGS.items()},
}
"""The parent and the pivot of each bone. All lengths here are in pixels."""
_QUADRUPED_CUBES = {
    "body": ((-5, -7, 6), (10, 14, 8)),
    "head": ((-4, -13, 9), (8, 6, 8)),
    "tail": ((-1, 7, 12), (2, 5, 2)),
    **{name: ((x - 2, y - 2, 0), (4, 4, 6)) for name, (x, y) in _LEGS.items()},
}
"""The lowest corner and the size of each bone's cube."""
_BONE_LENGTH = 4 / PIXELS_PER_BLOCK


def quadruped() -> Object:
    """Return a new animal with a body, a head, a tail and four legs, whose sides show templates to paint on."""
    plans = []
    for name, (parent, pivot) in _QUADRUPED_BONES.items():
        matrix = upright_rest_matrix(floats(pivot) / PIXELS_PER_BLOCK)
        if name.startswith("leg"):
            # Half a turn about X makes the bone point down.
            matrix[:3, 1:3] *= -1
        plans.append(BonePlan(name, parent, matrix, _BONE_LENGTH))
    # The game has a geometry of its own that is called "quadruped".
    armature = new_armature("critter", plans)
    for bone in pose_bones(armature):
        bone.rotation_mode = "XYZ"
    for name, (position, size) in _QUADRUPED_CUBES.items():
        cube = in_pixels(add_cube(armature, name, floats(size)))
        assert cube
        cube.set_position(floats(position))
    return armature
