"""The examples for Epic Fight and TiedUp, which both animate the Epic Fight Biped of the Add menu."""

import bpy
from bpy.types import Action, Object
from mathutils import Euler

from ...core.cubes.painted_boxes import Box
from ...core.formats.epicfight.model.biped import BIPED
from .. import settings
from ..build.objects import set_bone_parent
from ..build.starters import add_boxes
from ..epicfight import biped, weapon
from . import sword_clips
from .rigs import Keys, euler_keys, make_cyclic, new_action

_ROTATION = "rotation_quaternion"
_ITEM_TEXTURE_SIZE = (64, 32)
_BRASS = 0xE0B84C
_LEATHER = 0x6B4527
_ITEM_BOXES = {
    "backpack": [
        Box("backpack", "Chest", (0, -4.5, 19), (8, 5, 10), (0, 0), _LEATHER, [("north", 3, 3, 2, 2, _BRASS)]),
        Box("bedroll", "Chest", (0, -5.5, 25.5), (10, 3, 3), (0, 16), 0x4F7A4A),
    ],
    "bell": [
        Box("bell_handle", "Hand_R", (6, 3, 13), (1, 4, 1), (0, 0), _LEATHER),
        Box("bell", "Hand_R", (6, 6.5, 13), (3, 3, 3), (0, 8), _BRASS),
        Box("bell_lip", "Hand_R", (6, 8.5, 13), (5, 1, 5), (0, 16), _BRASS),
    ],
}
_SWORD = [
    Box("grip", weapon.HAND, (0, 0, 0), (1, 1, 6), (0, 0), _LEATHER),
    Box("pommel", weapon.HAND, (0, 0, 4), (2, 2, 2), (8, 0), _BRASS),
    Box("guard", weapon.HAND, (0, 0, -3.5), (2, 7, 1), (0, 10), _BRASS),
    Box(
        "blade",
        weapon.HAND,
        (0, 0, -13),
        (1, 3, 18),
        (24, 0),
        0xBFE6EE,
        [(side, 1, 1, 1, 14, 0x4AA8C4) for side in ("east", "west")],
    ),
    Box("point", weapon.HAND, (0, 0, -23), (1, 1, 2), (40, 0), 0xBFE6EE),
]
_HITS = {
    "combo1": (5, 9, 12),
    "combo2": (4, 8, 11),
    "combo3": (7, 11, 17),
    "dash": (4, 9, 14),
    "air_slash": (6, 10, 15),
}
"""The frames at which each attack's hit starts and ends, and from which the next attack can follow."""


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
    for item, boxes in _ITEM_BOXES.items():
        for obj in add_boxes(armature, boxes, _ITEM_TEXTURE_SIZE):
            settings.of_object(obj).cloth.item = item
    _add_stoop(armature)
    _add_ring(armature)


def add_move_set() -> None:
    """Add a biped with a sword, its clips and its move set, with each hit between two markers."""
    armature = _new_biped("epicfight")
    stored = settings.of_model(armature)
    stored.name, stored.java_pack = "tidecutter", "both"
    for obj in add_boxes(armature, _SWORD, _ITEM_TEXTURE_SIZE):
        # The boxes are given along the hand's own axes.
        set_bone_parent(obj, armature, weapon.HAND, BIPED[weapon.HAND].rest_matrix)
    sword_clips.add_clips(armature)
    moves, actions = stored.move_sets.add(), bpy.data.actions
    moves.name = "tidecutter"
    for name in ("combo1", "combo2", "combo3"):
        moves.combo.add().action = actions[name]
    moves.dash.action, moves.air.action, moves.idle.action = actions["dash"], actions["air_slash"], actions["idle"]
    item = moves.weapons.add()
    item.name, item.color = "minecraft:diamond_sword", (0.35, 0.9, 1)
    weapon.fit(moves, armature)
    for name, frames in _HITS.items():
        _add_hit(actions[name], *frames)


def _add_hit(action: Action, start: int, end: int, recovery: int) -> None:
    stored = settings.of_action(action)
    for marker, frame in (("hit", start), ("hit_end", end), ("recovery", recovery)):
        action.pose_markers.new(marker).frame = frame
    phase, trail = stored.phases.add(), stored.layer.trails.add()
    phase.pre_delay, phase.contact, phase.recovery = "hit", "hit_end", "recovery"
    trail.marker, trail.end_marker = "hit", "hit_end"
    stored.transition = 0.1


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
