"""A cube's numbers in pixels, new bones, pivots and mirrored limbs, against Blender's own evaluated vertices."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blockrig.scene.modelling import bones
from support import scenes
from support.exports import Export, assert_draws_the_same, drawn_triangles, meshes_of
from support.modelling import corners, paint_of, quadruped, shown_texels

ops = bpy.ops.blockrig


def span(obj):
    return [corners(obj).min(axis=0).round(3).tolist(), corners(obj).max(axis=0).round(3).tolist()]


def test_the_numbers_are_those_of_the_mesh_at_rest_whatever_the_pose():
    armature = quadruped()
    armature.location = (3, 0, 1)
    armature.pose.bones["body"].rotation_euler.x = 1
    head = bpy.data.objects["head"].blockrig
    assert [head.size[:], head.position[:], head.pivot[:]] == [(8, 6, 8), (-4, -13, 9), (0, -10, 13)]
    head.size = (10, 6, 8)
    assert [head.position[:], head.pivot[:]] == [(-4, -13, 9), (1, -10, 13)]
    head.size = (8, 6, 8)
    head.rotation = (0, 0, 120)
    assert head.rotation[:] == pytest.approx((0, 0, 120), abs=1e-3) and head.size[:] == (8, 6, 8)
    assert not {"size", "position", "pivot", "rotation"} & set(head.keys())


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 3), (-1, 1, 1)])
def test_typing_reshapes_and_moves_a_cube_that_blender_made(scale):
    armature = scenes.rig()
    cube = scenes.to_bone(scenes.primitive("cube"), armature)
    cube.scale = scale
    twin = scenes.link("twin", cube.data)
    cube.blockrig.size, cube.blockrig.position = (3, 5, 0.5), (1, -2, 7)
    assert span(cube) == [[1, -2, 7], [4, 3, 7.5]] and span(twin)[1] == [16, 16, 16]
    cube.blockrig.pivot = (1, -2, 7)
    assert span(cube) == [[1, -2, 7], [4, 3, 7.5]]
    cube.blockrig.rotation = (0, 0, 90)
    assert span(cube) == [[-4, -2, 7], [1, 1, 7.5]]
    cube.blockrig.pivot = (9, 9, 9)
    assert span(cube) == [[-4, -2, 7], [1, 1, 7.5]]


def test_size_leaves_out_inflate_and_a_flat_cube_gets_thick_again():
    armature = quadruped()
    tail = bpy.data.objects["tail"]
    scenes.select(tail)
    ops.inflate(amount=0.5)
    tail.blockrig.size = (4, 6, 2)
    assert span(tail) == [[-1.5, 6.5, 11.5], [3.5, 13.5, 14.5]]
    ops.inflate(amount=0, relative=False)
    for size in ((4, 6, 0), (0, 6, 0), (4, 6, 3)):
        tail.blockrig.size = size
    export = Export(armature)
    assert export.bones["tail"]["cubes"][0]["size"] == [4, 3, 6] and not export.warnings


def test_a_resized_cube_has_a_box_uv_of_its_own_and_no_paint_is_lost():
    armature = quadruped()
    head = bpy.data.objects["head"]
    scenes.select(armature)
    ops.quick_paint(noise=0.5)
    scenes.select(head)
    ops.quick_paint(colour=(1, 0, 0), noise=0)
    others = [obj for obj in meshes_of(armature) if obj != head]
    before = [paint_of(obj) for obj in others]
    for width in (*range(9, 41), 8):
        head.blockrig.size.x = width
    assert all((paint_of(obj) == paint).all() for obj, paint in zip(others, before, strict=True))
    assert (paint_of(head) == (1, 0, 0, 1)).all() and len(paint_of(head)) == 2 * (8 * 6 + 8 * 8 + 6 * 8)
    texels = [texel for obj in meshes_of(armature) for texel in shown_texels(obj)]
    assert len(set(texels)) == len(texels) == np.count_nonzero(bpy.data.images[0].pixels[:][3::4])
    assert all(isinstance(cube["uv"], list) for cube in Export(armature).cubes)


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
def test_a_bone_is_added_at_the_cursor_in_any_mode(mode):
    armature = quadruped()
    armature.location.x = 1
    armature.data.bones.active = armature.data.bones["head"]
    bpy.context.scene.cursor.location = (1.25, -0.5, 1)
    bpy.ops.object.mode_set(mode=mode)
    ops.add_bone(name="ear")
    assert armature.mode == mode
    ops.add_cube()
    bpy.ops.object.mode_set(mode="OBJECT")
    ear = Export(armature).bones["ear"]
    assert (ear["parent"], ear["pivot"], len(ear["cubes"])) == ("head", [4, 16, -8], 1)


def test_a_new_bone_takes_the_cube_and_a_pivot_moves_alone():
    armature = quadruped()
    armature.rotation_euler.z, armature.scale = 0.5, (2, 2, 2)
    ops.add_cube(bone="body")
    cube = bpy.context.object
    cube.blockrig.position = (10, 0, 4)
    before = {obj: corners(obj) for obj in meshes_of(armature)}
    ops.add_bone(name="wing", at="TOP")
    assert (cube.name, cube.parent_bone) == ("wing", "wing")
    ops.move_pivot(bone="body", pivot=(1, 2, 3))
    for obj, old in before.items():
        assert corners(obj) == pytest.approx(old, abs=1e-3)
    bones = Export(armature).bones
    assert (bones["wing"]["pivot"], bones["wing"]["parent"], bones["body"]["pivot"]) == ([12, 8, 2], "body", [1, 3, 2])


def test_a_limb_is_mirrored_with_its_names_and_its_texture():
    armature = quadruped()
    for name, parent, position in (("wing", "body", (5, -2, 10)), ("tip", "wing", (9, -1, 11))):
        ops.add_cube(bone=parent, size=(4, 3, 2))
        bpy.context.object.blockrig.position = position
        ops.add_bone(name=name)
    tip = bpy.context.object
    tip.blockrig.rotation = (10, 20, 30)
    ops.quick_paint(noise=1)
    ops.mirror_limb(bone="wing")
    copy = bpy.data.objects["tip_right"]
    assert (tip.name, tip.parent_bone, copy.parent_bone) == ("tip_left", "tip_left", "tip_right")

    def uvs_by_corner(obj, flip):
        places = corners(obj) * flip
        uvs = obj.data.uv_layers[0].data
        return sorted((*places[loop.vertex_index].round(2), *uvs[loop.index].uv) for loop in obj.data.loops)

    assert np.array(uvs_by_corner(copy, (-1, 1, 1))) == pytest.approx(np.array(uvs_by_corner(tip, 1)), abs=0.011)
    assert all(face.normal.dot(Vector(face.center)) > 0 for face in copy.data.polygons)
    export = Export(armature)
    assert export.bones["tip_right"]["parent"] == "wing_right" and export.bones["tip_right"]["cubes"][0]["mirror"]
    size = tuple(bpy.data.images[0].size)
    assert_draws_the_same(export.geometry, drawn_triangles(meshes_of(armature), texture=size))


def test_on_a_bone_in_the_middle_only_the_selected_cubes_are_mirrored():
    armature = quadruped()
    ops.add_cube(bone="head", size=(2, 1, 3))
    bpy.context.object.blockrig.position = (2, -9, 17)
    ops.mirror_limb()
    assert span(bpy.context.object) == [[-4, -9, 17], [-2, -8, 20]] and bpy.context.object.parent_bone == "head"
    scenes.select(armature)
    with pytest.raises(RuntimeError, match="middle"):
        ops.mirror_limb(bone="head")
    assert len(armature.data.bones) == 8


def test_the_pixel_grid_is_switched_on_and_off():
    tools = bpy.context.scene.tool_settings
    view = next(area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D").spaces[0]
    for wanted in ((True, 1 / 16), (False, 1)):
        ops.toggle_pixel_grid()
        assert (tools.use_snap, view.overlay.grid_scale) == wanted


def test_a_bone_is_attached_renamed_hung_elsewhere_and_deleted_with_its_cubes_staying():
    armature = quadruped()
    ops.add_cube(bone="body", size=(6, 2, 2))
    cube = bpy.context.object
    cube.blockrig.position = (5, 0, 8)
    ops.add_bone(name="fin", at="JOINT")
    scenes.turn(armature, "fin", {1: (0, 0, 0), 9: (40, 0, 0)})
    scenes.turn(armature, "head", {1: (0, 0, 0), 9: (40, 0, 0)})
    scenes.name_action(armature, "flap", keep_active=False)
    ops.edit_bone(name="wing", parent="head")
    export = Export(armature)
    assert [export.bones["wing"][key] for key in ("parent", "pivot")] == ["head", [5, 9, 1]] and "wing" in export.tracks
    with pytest.raises(RuntimeError, match="cannot hang"):
        ops.edit_bone(bone="body", parent="wing")
    ops.delete_bone()
    export = Export(armature)
    assert len(export.bones["head"]["cubes"]) == 2 and list(export.tracks) == ["head"] and not export.warnings
    assert span(cube) == [[5, 0, 8], [11, 2, 10]]


@pytest.mark.parametrize(
    ("size", "position", "parent", "joint"),
    [
        ((2, 2, 7), (5, 0, 6), "body", (5, 1, 12)),
        ((2, 2, 6), (-1, 0, 0), "body", (0, 1, 6)),
        ((1, 1, 4), (2, -10, 17), "head", (2.5, -9.5, 17)),
    ],
    ids=["arm", "leg", "horn"],
)
def test_a_new_bone_hangs_from_the_cube_that_it_touches_and_an_arm_from_its_top(size, position, parent, joint):
    armature = quadruped()
    ops.add_cube(bone="tail", size=size)
    cube = bpy.context.object
    cube.blockrig.position = position
    assert bones.bone_touching(armature, cube) == parent
    assert bones.joint_of(armature, parent, cube) == pytest.approx(joint, abs=1e-3)


def test_mirroring_again_brings_the_twin_up_to_date():
    armature = quadruped()
    ops.add_cube(bone="body", size=(2, 2, 7))
    arm = bpy.context.object
    arm.blockrig.position = (5, 0, 6)
    ops.add_bone(name="arm", at="JOINT")
    ops.mirror_limb()
    count = len(bpy.data.objects), len(bpy.data.meshes)
    scenes.select(arm)
    arm.blockrig.size = (3, 2, 7)
    ops.move_pivot(pivot=(6, 1, 13))
    ops.mirror_limb()
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == count
    assert span(bpy.data.objects["arm_right"]) == [[-8, 0, 6], [-5, 2, 13]]
    assert Export(armature).bones["arm_right"]["pivot"] == [-6, 13, 1]
    scenes.select(arm)
    arm.blockrig.position = (5, -9, 6)
    ops.mirror_limb()
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == count
    assert span(bpy.data.objects["arm_right"]) == [[-8, -9, 6], [-5, -7, 13]]


def with_a_claw():
    armature = quadruped()
    ops.add_cube(bone="body", size=(2, 2, 7))
    bpy.context.object.blockrig.position = (5, 0, 6)
    return armature, bpy.context.object


@pytest.mark.parametrize(
    ("old", "new"), [("claw_left", "arm_left"), ("claw_left", "pincer"), ("claw_right", "arm_right")]
)
def test_mirroring_after_one_side_was_renamed_does_not_double_the_limb(old, new):
    armature, claw = with_a_claw()
    ops.add_bone(name="claw", at="JOINT")
    ops.mirror_limb()
    count = len(bpy.data.objects), len(armature.data.bones)
    ops.edit_bone(bone=old, name=new)
    scenes.select(claw)
    claw.blockrig.size = (3, 2, 7)
    ops.mirror_limb()
    assert (len(bpy.data.objects), len(armature.data.bones)) == count
    assert span(bpy.data.objects["claw_right"]) == [[-8, 0, 6], [-5, 2, 13]]


def test_a_cube_that_was_mirrored_before_it_got_its_bone_is_not_doubled():
    armature, claw = with_a_claw()
    ops.mirror_limb()
    count = len(bpy.data.objects)
    scenes.select(claw)
    ops.add_bone(name="claw", at="JOINT")
    ops.mirror_limb()
    assert len(bpy.data.objects) == count
    assert [span(obj) for obj in armature.children if obj.parent_bone == "claw_right"] == [[[-7, 0, 6], [-5, 2, 13]]]


def test_a_limb_that_carries_both_cubes_of_a_pair_keeps_them():
    armature, claw = with_a_claw()
    ops.mirror_limb()
    pair = claw, bpy.context.object
    scenes.select(*pair)
    ops.add_bone(name="yoke", at="JOINT")
    ops.mirror_limb()
    assert [cube.parent_bone for cube in pair] == ["yoke_left"] * 2
    assert len([obj for obj in armature.children if obj.parent_bone == "yoke_right"]) == 2


def with_a_fist():
    """A fist that is larger than its arm, and touches nothing else."""
    armature, arm = with_a_claw()
    ops.add_bone(name="arm", at="JOINT")
    ops.add_cube(bone="arm", size=(4, 4, 4))
    bpy.context.object.blockrig.position = (6, -1, 2)
    return armature, arm, bpy.context.object


def test_a_smaller_cube_that_touches_is_a_better_parent_than_a_larger_one_that_does_not():
    armature, _, fist = with_a_fist()
    assert bones.bone_touching(armature, fist) == "arm"
    assert bones.bone_touching(armature, bpy.data.objects["body"]) == ""


@pytest.mark.parametrize("arm_was_mirrored", [True, False])
def test_mirroring_again_carries_a_corrected_parent_over(arm_was_mirrored):
    armature, arm, fist = with_a_fist()
    ops.add_bone(name="fist", bone="head", at="JOINT")
    for cube in (fist, arm) if arm_was_mirrored else (fist,):
        scenes.select(cube)
        ops.mirror_limb()
    ops.edit_bone(bone="fist_left", parent=arm.parent_bone)
    scenes.select(fist if arm_was_mirrored else arm)
    ops.mirror_limb()
    written = Export(armature).bones
    assert {name: (bone["parent"], len(bone["cubes"])) for name, bone in written.items() if "fist" in name} == {
        "fist_left": ("arm_left", 1),
        "fist_right": ("arm_right", 1),
    }
    assert len([bone for bone in armature.data.bones if "fist" in bone.name]) == 2


def test_model_and_paint_end_a_preview():
    armature = quadruped()
    armature.data.blockrig.pack = "item"
    for button in (ops.start_modelling, ops.paint_texture):
        ops.preview_on_holder(view="FIRST")
        assert bpy.data.cameras
        button()
        assert not bpy.data.cameras
