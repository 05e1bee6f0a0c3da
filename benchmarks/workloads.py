"""Seeded scenes, built with plain bpy."""

import importlib.util
import math
import random
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

TEXTURE = 64
CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
# North, east, south, west, up, down; each counter-clockwise from the bottom left of its picture.
FACES = ((0, 4, 5, 1), (2, 0, 1, 3), (6, 2, 3, 7), (4, 6, 7, 5), (1, 5, 7, 3), (2, 6, 4, 0))


def register_add_on():
    """Makes this checkout importable as `blockrig`."""
    spec = importlib.util.spec_from_file_location("blockrig", Path(__file__).resolve().parent.parent / "__init__.py")
    sys.modules["blockrig"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    package.register()


def link(name, data=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def select(*objects):
    bpy.context.view_layer.update()
    for obj in list(bpy.context.view_layer.objects.selected):
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[0]


def rig(bones):
    """Five limbs from one root, and past 100 bones more of them. Each forks every few bones."""
    chance = random.Random(1)
    armature = link("model", bpy.data.armatures.new("model"))
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    made, limbs = [], max(5, bones // 20)
    for index in range(bones):
        bone = armature.data.edit_bones.new(f"bone{index}")
        parent = None if not index else made[0 if index <= limbs else index - limbs * (1 + (index > 4 * limbs) * 3)]
        bone.parent, bone.head = parent, parent.tail if parent else (0, 0, 1)
        bone.tail = bone.head + Vector([chance.uniform(-1, 1) for _ in range(3)]).normalized() * 0.3
        made.append(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.scene.render.fps = 20
    return armature


def _boxes(armature, count):
    """Each with its bone, size in pixels, matrix and box UVs. Three in ten are turned."""
    chance, bones = random.Random(2), list(armature.data.bones)
    for index in range(count):
        bone, (w, d, h) = bones[index % len(bones)], (chance.randint(1, 8) for _ in range(3))
        angles = [chance.uniform(-0.7, 0.7) for _ in range(3)] if chance.random() < 0.3 else (0, 0, 0)
        place = [round(at * 16 + chance.uniform(-4, 4)) / 16 for at in bone.head_local]
        net = [(d, d, w, h), (0, d, d, h), (2 * d + w, d, w, h), (d + w, d, d, h), (d, 0, w, d), (d + w, d, w, -d)]
        texels = np.array([[(u, v + t), (u + s, v + t), (u + s, v), (u, v)] for u, v, s, t in net]).reshape(-1, 2)
        uvs = (texels + (chance.randint(0, 32), chance.randint(0, 48))) / (TEXTURE, -TEXTURE) + (0, 1)
        yield bone, CORNERS * (w, d, h) / 16, Matrix.LocRotScale(place, Euler(angles), None), uvs


def mesh_of(name, points, faces, uvs):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points.tolist(), [], faces)
    mesh.uv_layers.new().data.foreach_set("uv", np.ravel(uvs).tolist())
    return mesh


def model(bones, cubes):
    """One object for each cube."""
    armature = rig(bones)
    for index, (bone, points, matrix, uvs) in enumerate(_boxes(armature, cubes)):
        obj = link(f"cube{index}", mesh_of(f"cube{index}", points, FACES, uvs))
        obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", bone.name
        obj.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
        obj.matrix_basis = matrix
    select(armature)
    return armature


def new_material(name):
    """Returns the material, its nodes and its Principled BSDF."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material, material.node_tree, material.node_tree.nodes["Principled BSDF"]


def _image_node(tree, seed):
    """Noise, in which one texel in ten is clear."""
    pixels = np.random.default_rng(seed).random((TEXTURE, TEXTURE, 4), dtype=np.float32)
    pixels[..., 3] = pixels[..., 3] > 0.1
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image, node.interpolation = bpy.data.images.new(f"image{seed}", TEXTURE, TEXTURE, alpha=True), "Closest"
    node.image.pixels.foreach_set(pixels.ravel())
    node.image.pack()
    return node


def painted(armature, count):
    """The materials take turns: an image, a plain colour, an image with a shifted hue, and a noise."""
    materials = []
    for index in range(count):
        material, tree, shader = new_material(f"paint{index}")
        materials.append(material)
        colour = shader.inputs["Base Color"]
        if index % 4 == 0:
            image = _image_node(tree, index)
            tree.links.new(image.outputs["Color"], colour)
            tree.links.new(image.outputs["Alpha"], shader.inputs["Alpha"])
        elif index % 4 == 1:
            colour.default_value = (index / count, 0.3, 0.6, 1)
        elif index % 4 == 2:
            shift = tree.nodes.new("ShaderNodeHueSaturation")
            shift.inputs["Hue"].default_value = 0.3
            tree.links.new(_image_node(tree, index).outputs["Color"], shift.inputs["Color"])
            tree.links.new(shift.outputs[0], colour)
        else:
            tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs["Color"], colour)
    for index, cube in enumerate(armature.children):
        cube.data.materials.append(materials[index % count])
    return armature


def joined(bones, cubes):
    """The same cubes as one mesh, with their rotations applied."""
    armature = rig(bones)
    boxes = list(_boxes(armature, cubes))
    points = np.concatenate([each @ np.array(matrix)[:3, :3].T + matrix.translation for _, each, matrix, _ in boxes])
    faces = [[8 * index + corner for corner in face] for index in range(cubes) for face in FACES]
    obj = link("joined", mesh_of("joined", points, faces, [uvs for *_, uvs in boxes]))
    obj.parent, obj.parent_type, obj.parent_bone = armature, "BONE", "bone0"
    select(obj)
    return obj


def animate(armature, frames, seed=3, spacing=10):
    """Bézier quaternion keys on every bone, every `spacing` frames, up to 34° about each axis."""
    chance = random.Random(seed)
    armature.animation_data_create().action = None
    for bone in armature.pose.bones:
        bone.keyframe_insert("rotation_quaternion", frame=1)
    action = armature.animation_data.action
    action.name, action.use_fake_user = f"clip{seed}", True
    holder = action.layers[0].strips[0].channelbags[0] if hasattr(action, "layers") else action
    times = [*range(1, frames, spacing), frames]
    for bone in armature.pose.bones:
        turns = np.array([Euler([chance.uniform(-0.6, 0.6) for _ in range(3)]).to_quaternion() for _ in times])
        for axis in range(4):
            curve = holder.fcurves.find(bone.path_from_id("rotation_quaternion"), index=axis)
            curve.keyframe_points.add(len(times) - 1)
            curve.keyframe_points.foreach_set("co", np.column_stack([times, turns[:, axis]]).ravel().tolist())
            curve.update()
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 1, frames
    bpy.context.scene.frame_set(1)
    return armature


def with_ik(armature, frames):
    """Four two-bone chains, each reaching for a target that drifts."""
    chance = random.Random(4)
    tips = [bone.name for bone in armature.data.bones if not bone.children][:4]
    bpy.ops.object.mode_set(mode="EDIT")
    for name in tips:
        tip, target = armature.data.edit_bones[name], armature.data.edit_bones.new(f"{name}_target")
        target.head = tip.parent.head.lerp(tip.tail, 0.8)
        target.tail, target.parent, target.use_deform = target.head + Vector((0, 0, 0.1)), tip.parent.parent, False
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in tips:
        constraint, target = armature.pose.bones[name].constraints.new("IK"), armature.pose.bones[f"{name}_target"]
        constraint.target, constraint.subtarget, constraint.chain_count = armature, target.name, 2
        for frame in range(1, frames + 1, 10):
            target.location = [chance.uniform(-0.05, 0.05) for _ in range(3)]
            target.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    return armature


def skinned(quads):
    """A wavy sheet, each vertex weighted to three of 20 bones."""
    armature, side = rig(20), round(math.sqrt(quads))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side)
    obj, chance = bpy.context.active_object, random.Random(5)
    groups = [obj.vertex_groups.new(name=bone.name) for bone in armature.data.bones]
    for vertex in obj.data.vertices:
        vertex.co.z = 0.2 * math.sin(5 * vertex.co.x) * math.cos(3 * vertex.co.y)
        for group in chance.sample(groups, 3):
            group.add([vertex.index], chance.uniform(0.1, 1), "REPLACE")
    obj.data.shade_smooth()
    obj.parent, obj.modifiers.new("Armature", "ARMATURE").object = armature, armature
    select(armature)
    return armature


def java_pack(folder, clips):
    """An Epic Fight pack of attacks with 21 keys on each joint and a trail. Every five make a weapon with its item."""
    packs = importlib.import_module("support.java_packs")
    joints = importlib.import_module("blockrig.core.formats.epicfight.model.biped").BIPED
    chance, sample, files = np.random.default_rng(3), packs.sword_pack(), {}
    for number in range(clips):
        weapon, cut = divmod(number, 5)
        name = f"biped/w{weapon}/cut{cut}"
        tracks = [packs.clip(joint=joint, degrees=chance.uniform(-40, 40, 21))["animation"][0] for joint in joints]
        files[f"{packs.CLIPS}/{name}.json"] = packs.clip(packs.attack(name)) | {"animation": tracks}
        files[f"{packs.CLIPS}/biped/w{weapon}/data/cut{cut}.json"] = sample[packs.CUT_LAYER]
        combo = [f"demo:biped/w{weapon}/cut{each}" for each in range(5)]
        moves = {"category": "sword", "styles": {"default": "one_hand"}, "combos": {"one_hand": combo}}
        files[f"data/demo/capabilities/weapons/types/w{weapon}.json"] = moves
        files[f"data/demo/capabilities/weapons/w{weapon}.json"] = {"type": f"demo:w{weapon}"}
        files[f"assets/demo/item_skins/w{weapon}.json"] = sample[packs.SKIN]
    packs.written(folder, files)
