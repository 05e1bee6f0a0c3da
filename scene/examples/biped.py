"""The examples for Epic Fight and TiedUp, which both animate the Epic Fight Biped of the Add menu."""

import bpy
from bpy.types import Action, Object
from mathutils import Euler

from .. import settings
from ..epicfight import biped
from .rigs import Keys, euler_keys, make_cyclic, new_action

_ROTATION = "rotation_quaternion"


def add_epic_fight_biped() -> None:
    """Add a biped with one clip that marches in a loop, and one that waves once."""
    armature = _new_biped("epicfight")
    _add_march(armature)
    _add_wave(armature)


def add_tiedup_biped() -> None:
    """Add a biped with two items: a backpack that makes the whole body stoop, and a bell that one arm rings."""
    armature = _new_biped("tiedup")
    _add_item(armature, "backpack", regions="TORSO", pose_priority=0)
    _add_item(armature, "bell", regions="ARMS", pose_priority=10)
    _add_stoop(armature)
    _add_ring(armature)


def _new_biped(target: str) -> Object:
    armature = biped.add_starter()
    stored = settings.of_model(armature)
    stored.namespace = "mypack"
    stored.target = target
    scene = bpy.context.scene
    assert scene
    scene.render.fps = 20
    scene.frame_start = 0
    scene.frame_end = 40
    scene.frame_current = 10
    return armature


def _quaternion_keys(axis: str, degrees_by_frame: dict[int, float]) -> Keys:
    """Return the quaternions that rotate a bone about its own axis "X", "Y" or "Z"."""
    return {frame: Euler(angles).to_quaternion()[:] for frame, angles in euler_keys(axis, degrees_by_frame).items()}


def _add_march(armature: Object) -> None:
    keys = {}
    for side, sign in (("R", 1), ("L", -1)):
        thigh = 30 * sign
        knee = 15 * sign
        arm = 25 * sign
        keys[f"Thigh_{side}", _ROTATION] = _quaternion_keys("X", {0: thigh, 10: -thigh, 20: thigh})
        keys[f"Leg_{side}", _ROTATION] = _quaternion_keys("X", {0: -20 + knee, 10: -20 - knee, 20: -20 + knee})
        keys[f"Arm_{side}", _ROTATION] = _quaternion_keys("X", {0: -arm, 10: arm, 20: -arm})
    make_cyclic(new_action("march", armature, keys), last_frame=20)


def _add_wave(armature: Object) -> None:
    keys = {
        ("Arm_R", _ROTATION): _quaternion_keys("Z", {0: 0, 10: -125, 30: -125, 40: 0}),
        ("Hand_R", _ROTATION): _quaternion_keys("Z", {0: 0, 10: -10, 15: -50, 20: -10, 25: -50, 30: -10, 40: 0}),
        ("Head", _ROTATION): _quaternion_keys("Z", {0: 0, 10: 8, 30: 8, 40: 0}),
    }
    action = new_action("wave", armature, keys)
    settings.of_action(action).loop = "ONCE"


def _add_item(armature: Object, name: str, regions: str, pose_priority: int) -> None:
    item = settings.of_model(armature).tiedup_items.add()
    item.name = name
    item.regions = regions
    item.model = f"mypack:models/gltf/{name}.glb"
    item.pose_priority = pose_priority


def _add_stoop(armature: Object) -> None:
    degrees = {"Torso": (-10, -13), "Chest": (-8, -12), "Head": (14, 20), "Arm_R": (16, 22), "Arm_L": (16, 22)}
    keys = {}
    for bone, (shallow, deep) in degrees.items():
        keys[bone, _ROTATION] = _quaternion_keys("X", {0: shallow, 20: deep, 40: shallow})
    _loop_while_worn(new_action("stoop", armature, keys), item="backpack", role="FULL_BODY")


def _add_ring(armature: Object) -> None:
    keys = {
        ("Arm_R", _ROTATION): _quaternion_keys("X", {0: 50, 20: 50}),
        ("Hand_R", _ROTATION): _quaternion_keys("X", {0: 40, 10: 80, 20: 40}),
    }
    action = new_action("ring", armature, keys)
    _loop_while_worn(action, item="bell", role="OVERLAY")
    action.pose_markers.new("ding").frame = 10
    trigger = settings.of_action(action).triggers.add()
    trigger.marker = "ding"
    trigger.game_id = "minecraft:block.note_block.bell"


def _loop_while_worn(action: Action, item: str, role: str) -> None:
    """Set a clip to loop, and bind it to an item."""
    stored = settings.of_action(action)
    stored.loop = "LOOP"
    binding = stored.bindings.add()
    binding.role = role
    binding.item = item
