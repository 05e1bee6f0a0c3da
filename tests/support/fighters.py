"""A biped with attacks, as a user would key it."""

import bpy
from mathutils import Matrix

from . import scenes


def starter(target="epicfight"):
    bpy.ops.blockrig.add_model(kind="BIPED")
    armature = bpy.context.active_object
    armature.data.blockrig.namespace, armature.data.blockrig.target = "ns", target
    return armature


def finished(armature, name):
    """The active action under this name, with the rig back at rest."""
    action = scenes.name_action(armature, name, keep_active=False)
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    return action


def chop(armature, name, start=8, lunge=0):
    """The arm rises slowly, and comes down in front in the four frames after `start`."""
    keys = {0: (0, 0, 0), start: (120, 0, 0), start + 4: (-20, 0, 0), start + 14: (0, 0, 0)}
    scenes.turn(armature, "Arm_R", keys, "LINEAR")
    if lunge:
        scenes.key(armature.pose.bones["Root"], "location", {0: (0, 0, 0), start + 2: (0, 0, -lunge)}, "LINEAR")
    return finished(armature, name)


def sway(armature, name, bone="Chest", degrees=5):
    scenes.turn(armature, bone, {0: (degrees, 0, 0), 10: (2 * degrees, 0, 0), 20: (degrees, 0, 0)})
    return finished(armature, name)


def swordsman():
    """With a move set of two cuts, a dash, an air slash and a hold, and a blade of 1.25 blocks."""
    armature = starter()
    for name in ("Sword_Auto2", "Sword_Auto1", "Sword_AirSlash"):
        chop(armature, name)
    chop(armature, "Sword_Dash", lunge=1.5)
    sway(armature, "Sword_Hold")
    bpy.ops.blockrig.add_move_set()
    blade = scenes.box("blade", size=(1, 2, 20), at=(30, 0, 0))
    blade.data.transform(Matrix.Translation((0, 0, 10 / 16)))
    scenes.select(armature, blade)
    bpy.ops.blockrig.fit_weapon()
    scenes.select(armature)
    return armature, blade
