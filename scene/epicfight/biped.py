"""Builds the biped starter: the game's 20 joints, Coord, IK controls, and a body that shows the poses."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import radians
from typing import Any, Final

import bpy
from bpy.types import Object, PoseBone

from ...core.formats.epicfight.dialects import EPIC_FIGHT
from ...core.formats.epicfight.model import body
from ...core.formats.epicfight.model.biped import BIPED, COORD, GAME_AXES
from ...core.linalg.arrays import floats
from .. import settings
from ..armatures import YIELDING_CONSTRAINT, data_of
from ..build.objects import BonePlan, new_armature, translation_matrix
from ..build.starters import add_boxes

PIN = "pin"
"""The custom property of an IK control that keeps its IK on while the control is at rest."""

# These lengths and distances are in blocks. The game has no bone lengths.
_BONE_LENGTHS = {
    "Root": 0.05,
    "Torso": 0.3,
    "Chest": 0.4,
    "Head": 0.45,
    "Thigh": 0.37472,
    "Leg": 0.38,
    "Shoulder": 0.39,
    "Arm": 0.3,
    "Hand": 0.27,
}
_OTHER_BONE_LENGTH = 0.12
_CONTROL_LENGTH = 0.25
_POLE_LENGTH = 0.1
_POLE_DISTANCE = 0.9
_IK_INFLUENCE_PER_BLOCK = 100
"""How fast IK takes over as its control leaves the rest position."""
_SLIDE = (117, 0.13)
"""The bend in degrees up to which a knee or an elbow slides, and how far it has then gone. At 90°, that is 0.1."""
_KEYED_INFLUENCE_PER_BLOCK = 10_000
_CONTROL_COLOR: Final = "THEME09"
_TICKS_PER_SECOND = 20

COORD_BONE = BonePlan(COORD, None, GAME_AXES, _CONTROL_LENGTH, deform=False)


@dataclass(frozen=True)
class _Limb:
    """An arm or a leg, with the names of the bones of its IK."""

    lower_bone: str
    """The forearm or the shin, which gets the constraints."""
    control: str
    pole: str
    parent: str
    """The parent of the control and the pole."""
    pole_direction: int
    """The sign of the direction along Y in which the elbow or the knee points."""
    bend_range: tuple[int, int]
    """The limits of the lower bone's rotation about its X axis, in degrees."""

    @property
    def bend_joint(self) -> str:
        """The joint that carries the vertices of the elbow or the knee."""
        return self.pole.replace("_Pole", "")


_LIMBS = (
    _Limb("Hand_R", "Hand_IK_R", "Elbow_Pole_R", parent="Chest", pole_direction=-1, bend_range=(8, 160)),
    _Limb("Hand_L", "Hand_IK_L", "Elbow_Pole_L", parent="Chest", pole_direction=-1, bend_range=(8, 160)),
    _Limb("Leg_R", "Foot_IK_R", "Knee_Pole_R", parent=COORD, pole_direction=1, bend_range=(-160, -1)),
    _Limb("Leg_L", "Foot_IK_L", "Knee_Pole_L", parent=COORD, pole_direction=1, bend_range=(-160, -1)),
)


def add_armature(with_coord: bool = True, controls: Sequence[BonePlan] = ()) -> Object:
    """Add an armature that has the biped's joints, any `controls` and no body, and return it."""
    plans = [COORD_BONE] if with_coord else []
    root_parent = COORD if with_coord else None
    for name, joint in BIPED.items():
        plans.append(BonePlan(name, joint.parent or root_parent, joint.rest_matrix, _bone_length(name)))
    armature = new_armature("biped", [*plans, *controls])
    settings.of_model(armature).target = EPIC_FIGHT.target.id
    return armature


def add_starter() -> Object:
    """Add the biped with its IK controls and its body, and return the armature.

    In a file that has no actions, this also sets the scene to one frame for each game tick, starting at frame 0.
    """
    controls = []
    for limb in _LIMBS:
        controls += _control_bones(limb)
    armature = add_armature(controls=controls)
    for limb in _LIMBS:
        _add_ik(armature, limb)
        _add_slide(armature, limb)
    for plan in (COORD_BONE, *controls):
        data_of(armature).bones[plan.name].color.palette = _CONTROL_COLOR  # type: ignore[union-attr]
    add_body(armature)

    # Another frame rate would change the speed of any clips that the file already has.
    if not bpy.data.actions:
        scene = bpy.context.scene
        assert scene
        scene.render.fps = _TICKS_PER_SECOND
        scene.render.fps_base = 1
        scene.frame_start = 0
    return armature


def add_body(armature: Object) -> None:
    """Give a biped the boxes that show its pose, and that are not exported."""
    for obj in add_boxes(armature, list(body.boxes()), body.TEXTURE_SIZE):
        settings.of_object(obj).preview_only = True


def controls_of(armature: Object) -> list[PoseBone]:
    """Return those of the starter's IK controls that the armature has."""
    if armature.pose is None:
        return []
    bones: list[Any] = [armature.pose.bones.get(limb.control) for limb in _LIMBS]
    return [bone for bone in bones if bone and PIN in bone]


def _bone_length(joint: str) -> float:
    name_without_side = joint.partition("_")[0]
    return _BONE_LENGTHS.get(name_without_side, _OTHER_BONE_LENGTH)


def _control_bones(limb: _Limb) -> list[BonePlan]:
    """Return the plans for a control at the end of the limb, and for a pole behind its elbow or before its knee."""
    rest_matrix = BIPED[limb.lower_bone].rest_matrix
    head = rest_matrix[:3, 3]
    tail = head + rest_matrix[:3, 1] * _bone_length(limb.lower_bone)
    pole = head + floats([0, _POLE_DISTANCE * limb.pole_direction, 0])
    return [
        BonePlan(limb.control, limb.parent, translation_matrix(*tail), _CONTROL_LENGTH, deform=False),
        BonePlan(limb.pole, limb.parent, translation_matrix(*pole), _POLE_LENGTH, deform=False),
    ]


def _add_ik(armature: Any, limb: _Limb) -> None:
    """Give the limb IK that acts only while its control is moved or pinned, so its bones can also be keyed directly."""
    bone = armature.pose.bones[limb.lower_bone]
    bone.lock_ik_y = True
    bone.lock_ik_z = True
    bone.use_ik_limit_x = True
    bone.ik_min_x, bone.ik_max_x = map(radians, limb.bend_range)

    control = armature.pose.bones[limb.control]
    control[PIN] = 0.0
    control.id_properties_ui(PIN).update(min=0.0, max=1.0, default=0.0, description="Hold the limb's end here")

    # The solver cannot tell which way to fold a straight limb, so it starts from half of the middle bend.
    first_bend = bone.constraints.new("LIMIT_ROTATION")
    first_bend.name = "Bend for IK"
    first_bend.owner_space = "LOCAL"
    first_bend.use_limit_x = True
    first_bend.min_x = first_bend.max_x = radians(sum(limb.bend_range) / 4)

    ik = bone.constraints.new("IK")
    ik.target = armature
    ik.subtarget = limb.control
    ik.chain_count = 2
    ik.use_stretch = False
    ik.pole_target = armature
    ik.pole_subtarget = limb.pole
    ik.pole_angle = radians(90 * limb.pole_direction)
    for constraint in (first_bend, ik):
        _drive_influence(constraint, control)


def _drive_influence(constraint: Any, control: Any) -> None:
    """Add a driver that switches the constraint on as the control is pinned or moved."""
    driver = constraint.driver_add("influence").driver
    paths = {PIN: f'["{PIN}"]', "x": ".location[0]", "y": ".location[1]", "z": ".location[2]"}
    for name, path in paths.items():
        variable = driver.variables.new()
        variable.name = name
        variable.targets[0].id = control.id_data
        variable.targets[0].data_path = control.path_from_id() + path
    driver.expression = f"max({PIN}, min(1, {_IK_INFLUENCE_PER_BLOCK} * (abs(x) + abs(y) + abs(z))))"


def _add_slide(armature: Any, limb: _Limb) -> None:
    """Have the knee or the elbow slide on along the upper limb as that bends, unless it is moved itself."""
    bone = armature.pose.bones[limb.bend_joint]
    slide = bone.constraints.new("TRANSFORM")
    slide.name = YIELDING_CONSTRAINT
    slide.target, slide.subtarget = armature, limb.lower_bone
    slide.target_space = slide.owner_space = "LOCAL"
    slide.map_from, slide.from_rotation_mode, slide.map_to_z_from = "ROTATION", "SWING_TWIST_X", "X"
    degrees, blocks = _SLIDE
    if limb.bend_range[1] > 0:
        slide.from_max_x_rot, slide.to_max_z = radians(degrees), -blocks
    else:
        slide.from_min_x_rot, slide.to_min_z = -radians(degrees), -blocks
    driver = slide.driver_add("influence").driver
    for axis in "xyz":
        # Blender would take a path to the bone's own location for a dependency cycle.
        variable = driver.variables.new()
        variable.name, variable.type = axis, "TRANSFORMS"
        target = variable.targets[0]
        target.id, target.bone_target = armature, bone.name
        target.transform_type, target.transform_space = f"LOC_{axis.upper()}", "TRANSFORM_SPACE"
    driver.expression = f"max(0, 1 - {_KEYED_INFLUENCE_PER_BLOCK} * (abs(x) + abs(y) + abs(z)))"
