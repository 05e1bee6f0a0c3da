"""One scene for each kind of motion. The tests hold them to the bound, and the manual lists their figures."""

import math
from functools import partial

import bpy

from . import scenes
from .scenes import key, limb, turn

MOTIONS = {}
SWING = {1: (0, 0, 0), 13: (70, 20, -40), 25: (-20, 45, 10)}
TOO_FAST_FOR_TICKS = {"720° within one frame", "Ten turns within one frame, by a driver"}


def motion(name):
    def add(build):
        MOTIONS[name] = build
        return build

    return add


def swinging(interpolation="BEZIER", easing="AUTO", mode="XYZ"):
    armature = limb(mode)
    turn(armature, "arm", SWING, interpolation, easing)
    key(armature.pose.bones["body"], "location", {1: (0, 0, 0), 25: (0.3, 0.5, -0.2)}, interpolation, easing)
    return armature


for kind in (
    "CONSTANT",
    "LINEAR",
    "BEZIER",
    "SINE",
    "QUAD",
    "CUBIC",
    "QUART",
    "QUINT",
    "EXPO",
    "CIRC",
    "BACK",
    "BOUNCE",
    "ELASTIC",
):
    MOTIONS[f"{kind.title()} keys"] = partial(swinging, kind)
for mode in ("QUATERNION", "AXIS_ANGLE", "ZXY"):
    MOTIONS[f"Rotation mode {mode}"] = partial(swinging, mode=mode)


@motion("Keys on subframes")
def subframes():
    armature = limb()
    turn(armature, "arm", {1: (0, 0, 0), 10: (20, 0, 0), 10.1: (50, 10, 0), 14.37: (0, 0, 30), 20.5: (0, 0, 0)})
    return armature


@motion("Channels keyed on different frames")
def staggered():
    armature = limb()
    for axis, frames in enumerate(({1: 0, 9: 50, 24: 0}, {4: 0, 17: -60}, {2: 10, 6: 40, 21: -30})):
        key(armature.pose.bones["arm"], "rotation_euler", frames, index=axis)
    key(armature.pose.bones["hand"], "location", {3: 0.0, 11: 0.4}, index=1)
    return armature


def modified(kind, **settings):
    armature = limb()
    modifier = turn(armature, "arm", {1: (0, 0, 0), 7: (40, 20, 0), 13: (0, 10, 0)})[0].modifiers.new(kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    action = armature.animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, 25
    action.blockrig.loop = "ONCE"
    return armature


MOTIONS["Noise modifier"] = partial(modified, "NOISE", scale=2, strength=0.5)
MOTIONS["Cycles modifier"] = partial(modified, "CYCLES")
MOTIONS["Stepped modifier"] = partial(modified, "STEPPED", frame_step=2.5)
MOTIONS["Limits modifier"] = partial(modified, "LIMITS", use_max_y=True, max_y=0.4)
MOTIONS["Function modifier"] = partial(modified, "FNGENERATOR", amplitude=0.6, phase_multiplier=0.7)


def driven(expression):
    armature = limb()
    turn(armature, "body", {1: (0, 0, 0), 25: (0, 30, 0)})
    armature.pose.bones["arm"].driver_add("rotation_euler", 0).driver.expression = expression
    return armature


MOTIONS["Driver"] = partial(driven, "sin(frame / 3) * 0.8")
MOTIONS["Driver with kinks and steps"] = partial(driven, "abs(sin(frame / 2.3)) + floor(frame / 5.3) * 0.3")
MOTIONS["Ten turns within one frame, by a driver"] = partial(driven, "clamp(frame - 7) * 20 * pi")


@motion("Driver that reads the scene's frame")
def scene_driven():
    armature = driven("now * 0.05")
    variable = armature.animation_data.drivers[0].driver.variables.new()
    variable.name, variable.targets[0].id_type = "now", "SCENE"
    variable.targets[0].id, variable.targets[0].data_path = bpy.context.scene, "frame_float"
    return armature


@motion("29.97 fps")
def ntsc():
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1.001
    return swinging()


def shifted(start):
    armature = limb()
    turn(armature, "arm", {start + frame: angles for frame, angles in SWING.items()})
    return armature


MOTIONS["Range that starts at -40"] = partial(shifted, -41)
MOTIONS["Range that starts at 5000"] = partial(shifted, 4999)


def reaching(target, subtarget=""):
    armature = limb()
    turn(armature, "body", {1: (0, 0, 0), 25: (10, 20, 0)})
    constraint = armature.pose.bones["hand"].constraints.new("IK")
    constraint.target, constraint.subtarget, constraint.chain_count = target, subtarget, 2
    return armature


def wandering_empty():
    empty = scenes.link("target")
    key(empty, "location", {1: (0.8, -0.3, 0.7), 9: (0.5, -0.5, 1.1), 17.5: (0.7, 0.1, 0.7), 25: (0.6, -0.2, 1.4)})
    return empty


@motion("IK to a keyed Empty")
def ik_to_empty():
    return reaching(wandering_empty())


@motion("IK to another rig")
def ik_to_rig():
    other = scenes.rig({"grip": (None, (0.6, -0.3, 0.8), (0.6, -0.3, 1))}, "other")
    key(other.pose.bones["grip"], "location", {1: (0, 0, 0), 12: (-0.2, 0.3, 0.1), 25: (0.1, 0.1, -0.3)})
    return reaching(other, "grip")


@motion("Track To and Limit Rotation")
def constrained():
    armature = swinging()
    armature.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = empty = wandering_empty()
    empty.delta_location = (1, -1, 0)
    limit = armature.pose.bones["arm"].constraints.new("LIMIT_ROTATION")
    limit.owner_space, limit.use_limit_x, limit.min_x, limit.max_x = "LOCAL", True, -0.1, 0.7
    return armature


@motion("Connected bones")
def connected():
    armature = swinging()
    scenes.select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["hand"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    key(armature.pose.bones["hand"], "location", {1: (0, 0, 0), 25: (1, 1, 1)})
    turn(armature, "hand", SWING)
    return armature


def inheriting(**settings):
    armature = swinging()
    key(armature.pose.bones["arm"], "scale", {1: (1, 1, 1), 25: (1.6, 1.6, 1.6)})
    turn(armature, "hand", {1: (0, 0, 0), 25: (30, 0, 20)})
    key(armature.pose.bones["hand"], "location", {1: (0, 0, 0), 25: (0.1, 0.2, 0)})
    for name, value in settings.items():
        setattr(armature.data.bones["hand"], name, value)
    return armature


MOTIONS["Inherit Rotation off"] = partial(inheriting, use_inherit_rotation=False)
MOTIONS["Local Location off"] = partial(inheriting, use_local_location=False)
for mode in ("FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"):
    MOTIONS[f"Inherit Scale {mode}"] = partial(inheriting, inherit_scale=mode)


@motion("Rigid body")
def tumbling():
    armature = limb()
    turn(armature, "hand", {1: (0, 0, 0), 30: (20, 0, 0)})
    for kind, body in (
        ("PASSIVE", scenes.box("floor", (200, 200, 8), (0, 0, -4))),
        ("ACTIVE", scenes.box("die", (8, 8, 8), (0, 0, 24), (20, 35, 0))),
    ):
        scenes.select(body)
        bpy.ops.rigidbody.object_add(type=kind)
    armature.pose.bones["body"].constraints.new("COPY_TRANSFORMS").target = body
    return armature


@motion("Uneven scale on a tilted bone")
def squashing():
    armature = swinging()
    key(armature.pose.bones["arm"], "scale", {1: (1, 1, 1), 13: (0.6, 1.8, 1), 25: (1.2, 0.7, 0.9)})
    turn(armature, "hand", SWING)
    return armature


def scaled(values):
    armature = swinging()
    key(armature.pose.bones["arm"], "scale", values)
    turn(armature, "hand", SWING)
    return armature


MOTIONS["Scale held at zero"] = partial(scaled, {1: (1, 1, 1), 8: (0, 0, 0), 18: (0, 0, 0), 25: (1, 1, 1)})
MOTIONS["One axis held at zero"] = partial(scaled, {1: (1, 1, 1), 8: (1, 0, 1), 18: (1, 0, 1), 25: (1, 1, 1)})
MOTIONS["Two axes held at zero"] = partial(scaled, {1: (1, 1, 1), 8: (0, 1, 0), 18: (0, 1, 0), 25: (1, 1, 1)})
MOTIONS["Scale through zero"] = partial(scaled, {1: (1, 1, 1), 25: (-1, -1, -1)})
MOTIONS["One axis through zero"] = partial(scaled, {1: (1, 1, 1), 22: (1, 1, -0.8)})


def spinning(values, bone="arm", interpolation="BEZIER"):
    armature = limb()
    turn(armature, bone, values, interpolation)
    return armature


MOTIONS["360° between two keys"] = partial(spinning, {1: (0, 0, 0), 25: (360, 0, 0)})
MOTIONS["720° between two keys"] = partial(spinning, {1: (0, 0, 0), 25: (0, 720, 0)}, "body", "LINEAR")
MOTIONS["720° within one frame"] = partial(spinning, {1: (0, 0, 0), 5: (0, 0, 0), 6: (0, 0, 720), 9: (0, 0, 720)})
MOTIONS["Through gimbal lock"] = partial(spinning, {1: (-20, 60, 0), 25: (20, 120, 0)}, "body", "LINEAR")
MOTIONS["Just past gimbal lock"] = partial(spinning, {1: (1.5, 40, 0), 25: (1.5, 140, 0.7)}, "body")
MOTIONS["Along gimbal lock"] = partial(spinning, {1: (0, 90, 0), 12: (50, 90, 0), 25: (0, 90, 40)}, "body")


@motion("Keys on the armature object")
def carried():
    armature = swinging()
    key(armature, "location", {1: (0, 0, 0), 13: (0, -0.5, 2), 25: (0, -1, 0)})
    key(armature, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 120)})
    scenes.go_to(1)
    return armature


@motion("Walk cycle, one second")
def walking():
    bones = {"body": (None, (0, 0, 0.75), (0, 0, 1.5)), "head": ("body", (0, 0, 1.5), (0, 0, 2))}
    for side, x in (("L", 1), ("R", -1)):
        bones[f"arm{side}"] = ("body", (0.375 * x, 0, 1.4), (0.375 * x, 0, 0.75))
        bones[f"thigh{side}"] = ("body", (0.125 * x, 0, 0.75), (0.125 * x, 0, 0.375))
        bones[f"shin{side}"] = (f"thigh{side}", (0.125 * x, 0, 0.375), (0.125 * x, 0, 0))
    armature = scenes.rig(bones, mode="QUATERNION")
    for bone in armature.data.bones:
        scenes.to_bone(scenes.box(bone.name, (4, 4, 6), (bone.head_local + bone.tail_local) * 8), armature, bone.name)

    def cycle(amplitude, phase, rest=0):
        return {
            frame: (rest + amplitude * math.cos(math.tau * (frame / 24 + phase)), 0, 0) for frame in range(0, 25, 6)
        }

    for side, phase in (("L", 0), ("R", 0.5)):
        turn(armature, f"thigh{side}", cycle(35, phase))
        turn(armature, f"shin{side}", cycle(20, phase + 0.25, -20))
        turn(armature, f"arm{side}", cycle(-30, phase))
    turn(armature, "head", cycle(3, 0))
    key(
        armature.pose.bones["body"], "location", {frame: (0, -0.05 * (frame % 12 == 0), 0) for frame in range(0, 25, 6)}
    )
    armature.animation_data.action.use_cyclic = True
    return armature


def waving_player():
    bpy.ops.blockrig.add_model(kind="PLAYER")
    scenes.turn(bpy.data.objects["player"], "rightArm", {0: (0, 0, 0), 24: (-90, 0, 0)})
    return bpy.data.objects["player"]
