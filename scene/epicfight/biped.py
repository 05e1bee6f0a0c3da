"""The biped starter: the game's 20 joints, Coord, IK controls, and a body to see them by."""

from math import radians
from typing import Any

import bpy
from bpy.types import Object, PoseBone

from ...core.formats.epicfight.model import body
from ...core.formats.epicfight.model.biped import BIPED, COORD, GAME_AXES
from ...core.linalg.arrays import floats
from .. import settings
from ..armatures import data_of
from ..build.objects import BonePlan, moved, new_armature
from ..build.starters import add_boxes

COORD_BONE = BonePlan(COORD, None, GAME_AXES, 0.25, deform=False)
PIN = "pin"
"""The property of a control that keeps its IK on while it rests."""
CONTROLS = tuple(f"{limb}_IK_{side}" for limb in ("Hand", "Foot") for side in "RL")
_LENGTHS = {"Root": 0.05, "Torso": 0.3, "Chest": 0.4, "Head": 0.45, "Thigh": 0.37472, "Leg": 0.38}
_LENGTHS |= {"Shoulder": 0.39, "Arm": 0.3, "Hand": 0.27}
_LIMBS = {"Hand": ("Hand", "Chest", "Elbow", -1, (8, 160)), "Foot": ("Leg", COORD, "Knee", 1, (-160, -1))}
"""The last bone of the chain, the control's parent, the pole and its side along Y, and how far the limb bends."""


def joints(with_coord: bool = True, more: list[BonePlan] | None = None) -> Object:
    plans = [
        BonePlan(name, joint.parent or (COORD if with_coord else None), joint.frame, _length(name))
        for name, joint in BIPED.items()
    ]
    armature = new_armature("biped", [COORD_BONE] * with_coord + plans + (more or []))
    settings.of_model(armature).target = "epicfight"
    return armature


def starter() -> Object:
    plans = []
    for limb, side in (name.split("_IK_") for name in CONTROLS):
        last, parent, pole, towards, _ = _LIMBS[limb]
        frame = BIPED[f"{last}_{side}"].frame
        tip = moved(*frame[:3, 3] + frame[:3, 1] * _length(last))
        beside = moved(*frame[:3, 3] + floats([0, 0.9 * towards, 0]))
        plans.append(BonePlan(f"{limb}_IK_{side}", parent, tip, 0.25, deform=False))
        plans.append(BonePlan(f"{pole}_Pole_{side}", parent, beside, 0.1, deform=False))
    armature = joints(more=plans)
    for control in CONTROLS:
        _add_ik(armature, control)
    for plan in (COORD_BONE, *plans):
        data_of(armature).bones[plan.name].color.palette = "THEME09"  # type: ignore[union-attr]
    for obj in add_boxes(armature, list(body.boxes()), body.TEXTURE_SIZE):
        settings.of_object(obj).preview_only = True
    scene = bpy.context.scene
    assert scene
    # Another rate would change the pace of the clips that are there.
    if not bpy.data.actions:
        scene.render.fps, scene.render.fps_base, scene.frame_start = 20, 1, 0
    return armature


def controls_of(armature: Object) -> list[PoseBone]:
    found: list[Any] = [armature.pose.bones.get(name) for name in CONTROLS if armature.pose]
    return [bone for bone in found if bone and PIN in bone]


def _length(joint: str) -> float:
    return _LENGTHS.get(joint.partition("_")[0], 0.12)


def _add_ik(armature: Any, control: str) -> None:
    """It takes over once its control is moved or pinned, so that a limb can be keyed either way."""
    limb, side = control.split("_IK_")
    last, _, pole, towards, bend = _LIMBS[limb]
    bone, handle = armature.pose.bones[f"{last}_{side}"], armature.pose.bones[control]
    bone.lock_ik_y = bone.lock_ik_z = bone.use_ik_limit_x = True
    bone.ik_min_x, bone.ik_max_x = map(radians, bend)
    handle[PIN] = 0.0
    handle.id_properties_ui(PIN).update(min=0.0, max=1.0, default=0.0, description="Hold the limb's end here")

    # The solver cannot tell which way to fold a straight limb, so it starts from a bent one.
    start = bone.constraints.new("LIMIT_ROTATION")
    start.name, start.owner_space, start.use_limit_x = "Bend for IK", "LOCAL", True
    start.min_x = start.max_x = radians(sum(bend) / 4)
    ik = bone.constraints.new("IK")
    ik.target, ik.subtarget, ik.chain_count, ik.use_stretch = armature, control, 2, False
    ik.pole_target, ik.pole_subtarget, ik.pole_angle = armature, f"{pole}_Pole_{side}", radians(90 * towards)
    for constraint in (start, ik):
        _follow_control(constraint.driver_add("influence").driver, handle)


def _follow_control(driver: Any, handle: Any) -> None:
    for name, path in ((PIN, f'["{PIN}"]'), *((axis, f".location[{index}]") for index, axis in enumerate("xyz"))):
        variable = driver.variables.new()
        variable.name, (target,) = name, variable.targets
        target.id, target.data_path = handle.id_data, handle.path_from_id() + path
    driver.expression = f"max({PIN}, min(1, 100 * (abs(x) + abs(y) + abs(z))))"
