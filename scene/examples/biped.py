"""The Epic Fight and TiedUp examples, on the biped starter."""

from collections.abc import Sequence
from math import radians

import bpy
from bpy.types import Object
from mathutils import Euler

from .. import settings
from ..epicfight import biped
from .rigs import new_action

_TURN = "rotation_quaternion"


def build() -> None:
    """Marching and waving."""
    _add_clips(_starter("epicfight"))


def build_for_tiedup() -> None:
    """A stoop under a backpack for the whole body, and an arm that rings a bell over any idle."""
    armature = _starter("tiedup")
    stored = settings.of_model(armature)
    for name, region, priority in (("backpack", "TORSO", 0), ("bell", "ARMS", 10)):
        item = stored.tiedup_items.add()
        item.name, item.regions, item.model, item.pose_priority = (
            name,
            region,
            f"mypack:models/gltf/{name}.glb",
            priority,
        )

    stooping = {"Torso": (-10, -13), "Chest": (-8, -12), "Head": (14, 20), "Arm_R": (16, 22), "Arm_L": (16, 22)}
    stoop = {(bone, _TURN): _turns(0, {0: rest, 20: deep, 40: rest}) for bone, (rest, deep) in stooping.items()}
    ringing = {
        ("Arm_R", _TURN): _turns(0, {0: 50, 20: 50}),
        ("Hand_R", _TURN): _turns(0, {0: 40, 10: 80, 20: 40}),
    }
    for name, keys, role, item in (("stoop", stoop, "FULL_BODY", "backpack"), ("ring", ringing, "OVERLAY", "bell")):
        action = new_action(name, armature, keys)
        clip = settings.of_action(action)
        binding = clip.bindings.add()
        clip.loop, binding.role, binding.item = "LOOP", role, item
    action.pose_markers.new("ding").frame = 10
    trigger = clip.triggers.add()
    trigger.marker, trigger.game_id = "ding", "minecraft:block.note_block.bell"


def _starter(target: str) -> Object:
    armature = biped.starter()
    settings.of_model(armature).namespace, settings.of_model(armature).target = "mypack", target
    scene = bpy.context.scene
    assert scene
    scene.render.fps, scene.frame_start, scene.frame_end, scene.frame_current = 20, 0, 40, 10
    return armature


def _turns(axis: int, degrees_by_frame: dict[int, float]) -> dict[int, Sequence[float]]:
    return {
        frame: Euler([radians(degrees) * (axis == each) for each in range(3)]).to_quaternion()[:]
        for frame, degrees in degrees_by_frame.items()
    }


def _add_clips(armature: Object) -> None:
    marching = {}
    for side, sign in (("R", 1), ("L", -1)):
        marching[f"Thigh_{side}", _TURN] = _turns(0, {0: 30 * sign, 10: -30 * sign, 20: 30 * sign})
        marching[f"Leg_{side}", _TURN] = _turns(0, {0: -20 + 15 * sign, 10: -20 - 15 * sign, 20: -20 + 15 * sign})
        marching[f"Arm_{side}", _TURN] = _turns(0, {0: -25 * sign, 10: 25 * sign, 20: -25 * sign})
    march = new_action("march", armature, marching)
    march.use_frame_range, march.frame_start, march.frame_end, march.use_cyclic = True, 0, 20, True

    waving = {
        ("Arm_R", _TURN): _turns(2, {0: 0, 10: -125, 30: -125, 40: 0}),
        ("Hand_R", _TURN): _turns(2, {0: 0, 10: -10, 15: -50, 20: -10, 25: -50, 30: -10, 40: 0}),
        ("Head", _TURN): _turns(2, {0: 0, 10: 8, 30: 8, 40: 0}),
    }
    settings.of_action(new_action("wave", armature, waving)).loop = "ONCE"
