"""Random edits of every kind to a model. Each takes a `random.Random` and the armature."""

from contextlib import suppress

import bpy
import numpy as np
from mathutils import Vector

from . import scenes

EDITS = []
CONSTRAINTS = ("COPY_ROTATION", "COPY_LOCATION", "DAMPED_TRACK", "LIMIT_ROTATION", "STRETCH_TO", "CHILD_OF", "IK")
NOT_FOR_CHANCE = {
    "name",
    "data_path",
    "use_tweak_mode",
    "rna_type",
    "filepath",
    "filepath_raw",
    "pixels",
    "file_format",
}


def edit(function):
    EDITS.append(function)
    return function


def change_any_property(chance, struct, count=4):
    """This knows nothing of which properties the cache reads."""
    kinds = ("BOOLEAN", "INT", "FLOAT", "ENUM")
    properties = [each for each in struct.bl_rna.properties if each.type in kinds and not each.is_readonly]
    properties = [each for each in properties if each.identifier not in NOT_FOR_CHANCE and each.identifier[:3] != "bl_"]
    for each in chance.sample(properties, min(count, len(properties))):
        name = each.identifier
        # Blender refuses some choices in some states.
        with suppress(TypeError, ValueError, IndexError, RuntimeError, AttributeError):
            if getattr(each, "is_array", False):
                values, index = getattr(struct, name), chance.randrange(each.array_length)
                values[index] = _changed(chance, values[index])
            elif each.type == "ENUM":
                setattr(struct, name, chance.choice(each.enum_items.keys()))
            else:
                setattr(struct, name, _changed(chance, getattr(struct, name)))


def _changed(chance, value):
    if isinstance(value, bool):
        return not value
    return value + (chance.choice([-1, 1]) if isinstance(value, int) else chance.uniform(-0.3, 0.3))


def any_curve(chance):
    return chance.choice([curve for action in bpy.data.actions for curve in scenes.curves(action)])


def any_key(chance):
    return chance.choice(any_curve(chance).keyframe_points)


def any_bone(chance, armature):
    return chance.choice(armature.pose.bones)


def any_cube(chance, armature):
    return chance.choice([obj for obj in armature.children if obj.type == "MESH"])


def targets(armature):
    return [obj for obj in bpy.data.objects if obj != armature and obj.parent != armature]


@edit
def key_value(chance, armature):
    curve = any_curve(chance)
    chance.choice(curve.keyframe_points).co.y += 0.2
    curve.update()


@edit
def new_key(chance, armature):
    any_curve(chance).keyframe_points.insert(chance.uniform(2, 20), chance.uniform(0.2, 1))


@edit
def handle(chance, armature):
    key = any_curve(chance).keyframe_points[0]
    key.interpolation, key.handle_left_type, key.handle_right_type = "BEZIER", "FREE", "FREE"
    key.handle_right += Vector(chance.choice([(1.5, 0), (0, 0.5)]))


@edit
def easing(chance, armature):
    keys = [key for action in bpy.data.actions for curve in scenes.curves(action) for key in curve.keyframe_points[:1]]
    if eased := [key for key in keys if key.interpolation == "BACK"]:
        eased[0].back += 1
    else:
        chance.choice(keys).interpolation = "BACK"


@edit
def anything_of_a_key_or_curve(chance, armature):
    change_any_property(chance, any_key(chance))
    change_any_property(chance, any_curve(chance), 2)


@edit
def curve_modifier(chance, armature):
    modifiers = [each for action in bpy.data.actions for curve in scenes.curves(action) for each in curve.modifiers]
    if modifiers:
        modifiers[0].phase += 3
    else:
        modifier = any_curve(chance).modifiers.new("NOISE")
        modifier.scale, modifier.strength = 9, 0.4


@edit
def constraint(chance, armature):
    added = any_bone(chance, armature).constraints.new(chance.choice(CONSTRAINTS))
    if hasattr(added, "target"):
        added.target = chance.choice(targets(armature) or [None])
    added.influence = 0.4


@edit
def anything_of_a_constraint(chance, armature):
    for bone in armature.pose.bones:
        for each in bone.constraints:
            change_any_property(chance, each, 2)


@edit
def target_moved(chance, armature):
    for obj in targets(armature):
        obj.delta_location.x += 0.1
        for bone in obj.pose.bones if obj.pose else ():
            bone.scale.y += 0.2


@edit
def anything_of_a_target(chance, armature):
    for obj in targets(armature):
        change_any_property(chance, obj, 12)
        if obj.animation_data:
            change_any_property(chance, obj.animation_data, 1)


@edit
def rest_pose(chance, armature):
    scenes.select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = chance.choice(armature.data.edit_bones)
    bone.head.z += chance.choice([0, 0.05])
    bone.roll += 0.3
    bpy.ops.object.mode_set(mode="OBJECT")


@edit
def anything_of_a_bone(chance, armature):
    change_any_property(chance, any_bone(chance, armature), 12)
    change_any_property(chance, any_bone(chance, armature).bone, 8)


@edit
def inheritance(chance, armature):
    bone = armature.data.bones["arm"]
    bone.use_inherit_rotation = not bone.use_inherit_rotation


@edit
def armature_moved(chance, armature):
    getattr(armature, chance.choice(["location", "rotation_euler", "delta_location"]))[2] += 0.2


@edit
def cube(chance, armature):
    obj = any_cube(chance, armature)
    obj.location.z -= 0.1
    obj.scale.x *= 1.5


@edit
def clip_settings(chance, armature):
    action = chance.choice(bpy.data.actions)
    action.blockrig.tolerance = chance.choice([0.3, 1, 2])
    action.blockrig.loop = chance.choice(["AUTO", "LOOP", "ONCE", "HOLD"])


@edit
def clip_range_or_name(chance, armature):
    action = chance.choice(bpy.data.actions)
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, chance.randint(10, 30)
    if chance.random() < 0.5:
        action.name += "x"


@edit
def model_settings(chance, armature):
    name = chance.choice(["ignore_transform", "world_origin"])
    setattr(armature.data.blockrig, name, not getattr(armature.data.blockrig, name))


@edit
def frame_rate(chance, armature):
    render = bpy.context.scene.render
    setattr(render, *chance.choice([("fps", chance.randint(12, 60)), ("fps_base", 1.2), ("frame_map_new", 80)]))


@edit
def current_frame(chance, armature):
    scenes.go_to(chance.uniform(1, 25))


@edit
def paint(chance, armature):
    image = bpy.data.images["skin"]
    image.pixels.foreach_set(np.random.default_rng(chance.randrange(99)).random(len(image.pixels), dtype=np.float32))


@edit
def material(chance, armature):
    nodes = bpy.data.materials["ramped"].node_tree.nodes
    (ramp,) = (node for node in nodes if node.type == "VALTORGB")
    chance.choice(ramp.color_ramp.elements).color[chance.randrange(3)] = chance.random()


@edit
def anything_of_a_node(chance, armature):
    for node in bpy.data.materials["ramped"].node_tree.nodes:
        if node.type in ("TEX_IMAGE", "VALTORGB"):
            change_any_property(chance, node, 2)
