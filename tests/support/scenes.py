"""Builds scenes with plain bpy, the way a user's file would have them."""

from math import radians

import bpy
import bmesh
from mathutils import Euler, Matrix, Vector

PX = 1 / 16


def reset():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def update():
    bpy.context.view_layer.update()


def link(name, data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def select(*objects):
    update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def rig(bones=None, name="mob", mode="XYZ"):
    """`bones` maps a name to (parent, head, tail) and perhaps a roll in degrees."""
    armature = link(name, bpy.data.armatures.new(name))
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (parent, head, tail, *roll) in (bones or {"body": (None, (0, 0, 0.5), (0, 0, 1))}).items():
        bone = armature.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.roll = head, tail, radians(roll[0] if roll else 0)
        bone.parent = armature.data.edit_bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    return armature


def limb(mode="XYZ", name="mob"):
    """Three bones, the last two tilted and rolled, with a cube on each."""
    armature = rig(
        {
            "body": (None, (0, 0, 0.5), (0, 0, 1.25)),
            "arm": ("body", (0.3, 0, 1.2), (0.7, 0.1, 0.9), 25),
            "hand": ("arm", (0.7, 0.1, 0.9), (0.8, -0.3, 0.7), -40),
        },
        name,
        mode,
    )
    for bone in armature.data.bones:
        to_bone(box(f"{bone.name}_cube", (6, 4, 8), (bone.head_local + bone.tail_local) * 8), armature, bone.name)
    return armature


def to_bone(obj, armature, bone="body"):
    """Ctrl+P > Bone."""
    update()
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", bone
    posed = armature.pose.bones[bone]
    hook = armature.matrix_world @ posed.matrix @ Matrix.Translation((0, posed.bone.length, 0))
    obj.matrix_parent_inverse = hook.inverted()
    update()
    return obj


def skin(obj, armature, weights):
    """`weights` maps a bone to its weight on every vertex, or to (weight, vertices)."""
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature
    for bone, weight in weights.items():
        weight, vertices = weight if isinstance(weight, tuple) else (weight, range(len(obj.data.vertices)))
        obj.vertex_groups.new(name=bone).add(list(vertices), weight, "REPLACE")
    return obj


# Seen from outside: top left, top right, bottom right, bottom left, as signs on Blender's axes.
SIDES = {
    "north": ("--+", "+-+", "+--", "---"),
    "east": ("-++", "--+", "---", "-+-"),
    "south": ("+++", "-++", "-+-", "++-"),
    "west": ("+-+", "+++", "++-", "+--"),
    "up": ("-++", "+++", "+-+", "--+"),
    "down": ("---", "+--", "++-", "-+-"),
}


def box_net(size, u=0, v=0):
    w, d, h = (int(each) for each in size)
    return {
        "north": (u + d, v + d, w, h),
        "east": (u, v + d, d, h),
        "south": (u + 2 * d + w, v + d, w, h),
        "west": (u + d + w, v + d, d, h),
        "up": (u + d, v, w, d),
        "down": (u + d + w, v + d, w, -d),
    }


def scattered(offset=0):
    return {side: (3 + 9 * index, 5 + index + offset, 7, 3 + index) for index, side in enumerate(SIDES)}


def box(name="cube", size=(4, 6, 8), at=(1, 2, 12), turn=(0, 0, 0), uv=None, texture=(64, 64)):
    """Sizes in pixels on Blender's axes. `uv` maps the sides to make to (u, v, width, height) in texels."""
    uv = box_net(size) if uv is None else uv
    mesh = bmesh.new()
    layer = mesh.loops.layers.uv.new("UVMap")
    vertices = {}
    for side, (u, v, s, t) in uv.items():
        for signs in SIDES[side]:
            if signs not in vertices:
                vertices[signs] = mesh.verts.new(
                    [float(f"{sign}0.5") * size[axis] * PX for axis, sign in enumerate(signs)]
                )
        face = mesh.faces.new([vertices[signs] for signs in reversed(SIDES[side])])
        for loop, (x, y) in zip(face.loops, [(u, v + t), (u + s, v + t), (u + s, v), (u, v)], strict=True):
            loop[layer].uv = x / texture[0], 1 - y / texture[1]
    obj = link(name, bpy.data.meshes.new(name))
    mesh.to_mesh(obj.data)
    obj.location, obj.rotation_euler = Vector(at) * PX, [radians(angle) for angle in turn]
    return obj


def edit(obj, change):
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    mesh.faces.ensure_lookup_table()
    mesh.normal_update()
    change(mesh)
    mesh.to_mesh(obj.data)
    obj.data.update()
    return obj


def triangulated(obj):
    return edit(obj, lambda mesh: bmesh.ops.triangulate(mesh, faces=mesh.faces))


def split(obj):
    return edit(obj, lambda mesh: bmesh.ops.split_edges(mesh, edges=mesh.edges))


def applied(obj):
    obj.data.transform(obj.matrix_basis)
    obj.matrix_basis = Matrix()
    return obj


def joined(*objects):
    select(*objects)
    bpy.ops.object.join()
    return objects[0]


def primitive(kind, **arguments):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    return bpy.context.active_object


def turn_uv(obj, face=0, quarters=1):
    loops = [obj.data.uv_layers[0].data[index] for index in obj.data.polygons[face].loop_indices]
    uvs = [loop.uv.copy() for loop in loops]
    for index, loop in enumerate(loops):
        loop.uv = uvs[(index + quarters) % 4]
    return obj


def textured(obj, width, height, name="skin"):
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new(name, width, height, alpha=True)
    shader = next(each for each in material.node_tree.nodes if each.type == "BSDF_PRINCIPLED")
    material.node_tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    obj.data.materials.append(material)
    return obj


def curves(action):
    if hasattr(action, "layers") and action.layers:
        return [curve for bag in action.layers[0].strips[0].channelbags for curve in bag.fcurves]
    return list(action.fcurves)


def key(owner, channel, values, interpolation="BEZIER", easing="AUTO", index=-1):
    """Keys `values` by frame into the active action, and returns the curves. Euler angles are in degrees."""
    before = getattr(owner, channel)
    before = before if isinstance(before, float) else tuple(before)
    for frame, value in values.items():
        if channel == "rotation_euler":
            value = radians(value) if index >= 0 else [radians(angle) for angle in value]
        if index >= 0:
            getattr(owner, channel)[index] = value
        else:
            setattr(owner, channel, value)
        owner.keyframe_insert(channel, frame=frame, index=index)
    setattr(owner, channel, before)
    action = owner.id_data.animation_data.action
    action.use_fake_user = True
    path = owner.path_from_id(channel)
    keyed = [curve for curve in curves(action) if curve.data_path == path and index in (-1, curve.array_index)]
    for curve in keyed:
        for point in curve.keyframe_points:
            point.interpolation, point.easing = interpolation, easing
        curve.update()
    return keyed


def turn(armature, bone, degrees_by_frame, interpolation="BEZIER", easing="AUTO"):
    """Keys XYZ angles in whatever rotation mode the bone has."""
    posed = armature.pose.bones[bone]
    if posed.rotation_mode not in ("QUATERNION", "AXIS_ANGLE"):
        return key(posed, "rotation_euler", degrees_by_frame, interpolation, easing)
    values = {
        frame: Euler([radians(each) for each in angles]).to_quaternion() for frame, angles in degrees_by_frame.items()
    }
    if posed.rotation_mode == "QUATERNION":
        return key(posed, "rotation_quaternion", values, interpolation, easing)
    values = {frame: (value.angle, *value.axis) for frame, value in values.items()}
    return key(posed, "rotation_axis_angle", values, interpolation, easing)


def name_action(armature, name, keep_active=True):
    action = armature.animation_data.action
    action.name = name
    if not keep_active:
        armature.animation_data.action = None
    return action


def play(armature, action):
    armature.animation_data.action = action
    if hasattr(action, "slots"):
        armature.animation_data.action_slot = action.slots[0]
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()


def go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def state():
    """Everything that an export must leave as it was."""
    update()
    scene, active = bpy.context.scene, bpy.context.view_layer.objects.active
    found = {
        "frame": (scene.frame_current, scene.frame_subframe),
        "active": (active and active.name, bpy.context.mode),
        "data": [
            sorted(each.keys()) for each in (bpy.data.scenes, bpy.data.objects, bpy.data.meshes, bpy.data.actions)
        ],
    }
    for obj in bpy.data.objects:
        animation = obj.animation_data
        found[obj.name] = (
            obj.select_get() if obj.name in bpy.context.view_layer.objects else None,
            obj.hide_viewport,
            [each.name for each in obj.users_collection],
            (obj.parent and obj.parent.name, obj.parent_bone, len(obj.modifiers)),
            [[round(value, 5) for value in row] for row in (*obj.matrix_basis, *obj.matrix_world)],
            animation and (animation.action, getattr(animation, "action_slot", None)),
            animation and (animation.use_nla, animation.use_tweak_mode, animation.action_influence),
        )
        if obj.type == "ARMATURE":
            matrices = [(*bone.matrix_basis, *bone.matrix) for bone in obj.pose.bones]
            found[obj.name, "pose"] = (
                obj.data.pose_position,
                [[round(value, 5) for row in each for value in row] for each in matrices],
            )
    return found
