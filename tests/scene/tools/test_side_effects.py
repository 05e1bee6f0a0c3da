"""The tools change only what they are asked to change."""

import bpy
import numpy as np
import pytest

from support import scenes
from support.exports import Export, drawn_triangles
from support.motions import swinging
from support.scenes import box, joined, limb, select, skin, to_bone
from support.shapes import changed, with_modifier, without

ops = bpy.ops.blockrig


def test_the_same_objects_are_in_edit_mode_afterwards():
    armature = limb()
    arm, body, hand = (bpy.data.objects[f"{name}_cube"] for name in ("arm", "body", "hand"))
    select(arm, hand)
    bpy.ops.object.mode_set(mode="EDIT")
    hand.select_set(False)
    body.select_set(True)
    Export(armature)
    assert [(obj.mode, obj.select_get()) for obj in (hand, body)] == [("EDIT", False), ("OBJECT", True)]


def test_unwrap_leaves_other_cubes_their_materials_and_other_models_their_uvs():
    armature = limb()
    plain = bpy.data.objects["hand_cube"]
    plain.data.materials.append(glow := bpy.data.materials.new("glow"))
    outsider = scenes.link("outsider", bpy.data.objects["arm_cube"].data)
    before = drawn_triangles([outsider])
    select(to_bone(box(size=(30, 30, 30)), armature))
    ops.unwrap()
    assert list(plain.data.materials) == [glow]
    assert np.array_equal(drawn_triangles([outsider]), before)


def pair():
    return joined(box("pair", at=(5, 0, 9)), box(at=(12, 0, 9)))


@pytest.mark.parametrize(
    ("tool", "make"),
    [
        ("separate_cubes", lambda: with_modifier(pair(), "MIRROR", show_viewport=False)),
        ("separate_cubes", lambda: with_modifier(box(), "MIRROR", mirror_object=pair()).modifiers[0].mirror_object),
        ("separate_cubes", lambda: changed(box(), parent=pair(), parent_type="VERTEX").parent),
        ("inflate", lambda: with_modifier(box(), "ARRAY")),
        ("inflate", lambda: scenes.primitive("plane")),
        ("snap_to_pixels", lambda: with_modifier(box(size=(1.5, 2, 2), uv=without("east")), "MIRROR")),
    ],
)
def test_a_tool_refuses_what_it_would_spoil(tool, make, capfd):
    select(make())
    before = drawn_triangles(bpy.data.objects)
    getattr(ops, tool)()
    assert "is left as it was" in capfd.readouterr().out
    assert np.array_equal(drawn_triangles(bpy.data.objects), before)


def test_the_child_of_a_skinned_mesh_stays_put():
    armature = swinging()
    mesh = skin(pair(), armature, {"arm": 1})
    child = changed(box("child"), parent=mesh)
    scenes.go_to(13)
    before = drawn_triangles([child])
    select(mesh)
    ops.separate_cubes()
    assert np.array(drawn_triangles([child])) == pytest.approx(np.array(before), abs=1e-3)


def test_parent_to_bone_refuses_a_bone_without_size():
    armature = limb()
    armature.pose.bones["arm"].scale = (0, 0, 0)
    select(armature, loose := box())
    ops.parent_to_bone(bone="arm")
    assert loose.parent is None
