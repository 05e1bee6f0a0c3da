"""Models to start from."""

import numpy as np
from bpy.types import Object

from ..core.arrays import PIXELS_PER_BLOCK, floats
from ..core.bedrock import painting, space, uv
from ..core.epicfight.biped import BIPED, COORD, GAME_AXES
from . import building, settings

COORD_BONE = building.BonePlan(COORD, None, GAME_AXES, 0.25, deform=False)
_JOINT_LENGTHS = {
    "Root": 0.05,
    "Torso": 0.3,
    "Chest": 0.4,
    "Head": 0.45,
    "Thigh": 0.37,
    "Leg": 0.38,
    "Shoulder": 0.39,
    "Arm": 0.3,
    "Hand": 0.27,
}
_SKIN = (64, 64)
_Vector = tuple[float, float, float]


def empty_model() -> Object:
    return building.new_armature("model", [building.BonePlan("root", None, building.upright(np.zeros(3)), 0.5)])


def biped(with_coord: bool = True) -> Object:
    """Epic Fight's built-in joints."""
    plans = [
        building.BonePlan(
            name,
            joint.parent or (COORD if with_coord else None),
            joint.frame,
            _JOINT_LENGTHS.get(name.partition("_")[0], 0.12),
        )
        for name, joint in BIPED.items()
    ]
    armature = building.new_armature("biped", [COORD_BONE] * with_coord + plans)
    settings.of_model(armature).target = "epicfight"
    return armature


def humanoid(slim: bool) -> Object:
    """The bones that equipment binds to, and the player's skin layout. The figures are in a geometry file's terms."""
    arm, shoulder = (3, 21.5) if slim else (4, 22)
    pivots: dict[str, tuple[str | None, _Vector]] = {
        "waist": (None, (0, 12, 0)),
        "body": ("waist", (0, 24, 0)),
        "belt": ("body", (0, 12, 0)),
        "head": ("waist", (0, 24, 0)),
    }
    for side, sign in (("right", -1), ("left", 1)):
        pivots[f"{side}Arm"] = ("waist", (5 * sign, shoulder, 0))
        pivots[f"{side}Item"] = (f"{side}Arm", (6 * sign, shoulder - 7, 1))
        pivots[f"{side}Leg"] = ("waist", (1.9 * sign, 12, 0))
    # Bone: origin, size, where its skin starts, then the outer layer's name, start and inflate.
    cubes = {
        "head": ((-4, 24, -4), (8, 8, 8), (0, 0), "hat", (32, 0), 0.5),
        "body": ((-4, 12, -2), (8, 12, 4), (16, 16), "jacket", (16, 32), 0.25),
        "rightArm": ((-4 - arm, shoulder - 10, -2), (arm, 12, 4), (40, 16), "rightSleeve", (40, 32), 0.25),
        "leftArm": ((4, shoulder - 10, -2), (arm, 12, 4), (32, 48), "leftSleeve", (48, 48), 0.25),
        "rightLeg": ((-3.9, 0, -2), (4, 12, 4), (0, 16), "rightPants", (0, 32), 0.25),
        "leftLeg": ((-0.1, 0, -2), (4, 12, 4), (16, 48), "leftPants", (0, 48), 0.25),
    }
    armature = building.new_armature(
        "humanoid", [_bone(name, parent, pivot) for name, (parent, pivot) in pivots.items()]
    )

    picture = np.zeros((*_SKIN, 4))
    for _, size, start, *_ in cubes.values():
        for side, face in uv.box_layout(floats(size)).items():
            paint = painting.template(side, *np.abs(face.size).astype(int))
            painting.lay(picture, uv.FaceUV(face.start + start, face.size), paint, 1)
    material = building.pixel_material(armature.name, building.new_image(armature.name, picture))
    for bone, (origin, size, start, outer_name, outer_start, outer_inflate) in cubes.items():
        center = building.moved(*space.to_blender(floats(origin) + floats(size) / 2))
        for name, skin_start, inflate in ((bone, start, 0.0), (outer_name, outer_start, outer_inflate)):
            half = space.to_blender(floats(size) / 2 + inflate)
            mesh = building.cube_mesh(name, -half, half, building.box_uvs(floats(size), skin_start, _SKIN))
            mesh.materials.append(material)
            settings.of_object(building.new_part(name, mesh, armature, bone, center)).inflate = inflate
    return armature


def _bone(name: str, parent: str | None, pivot: _Vector) -> building.BonePlan:
    """Each bone points along the part that it moves."""
    frame = building.upright(space.to_blender(floats(pivot)))
    hangs = name.endswith(("Arm", "Leg")) or name == "body"
    frame[:3, 1:3] *= -1 if hangs else 1
    pixels = {"head": 8, "waist": 3}.get(name, 7 if hangs else 1.5)
    return building.BonePlan(name, parent, frame, pixels / PIXELS_PER_BLOCK)
