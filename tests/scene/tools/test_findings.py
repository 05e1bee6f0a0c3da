"""A tool that passes over an object says why, and Fix UV follows what the model's target can draw."""

import bpy
import numpy as np
import pytest

from support.exports import drawn_triangles
from support.scenes import box, joined, primitive, rig, select, to_bone, turn_uv
from support.shapes import changed, with_modifier

ops = bpy.ops.blockrig


def pair():
    return joined(box("pair", at=(5, 0, 9)), box(at=(12, 0, 9)))


def poly_mesh():
    obj = box()
    obj.blockrig.poly_mesh = True
    return obj


def without_uv_map():
    obj = box()
    obj.data.uv_layers.remove(obj.data.uv_layers[0])
    return obj


def with_shape_key(obj):
    obj.shape_key_add()
    return obj


def with_constraint(obj):
    obj.constraints.new("LIMIT_LOCATION")
    return obj


@pytest.mark.parametrize(
    ("tool", "make", "reason"),
    [
        ("fix_uv", poly_mesh, "it is a poly mesh"),
        ("fix_uv", without_uv_map, "it has no UV map"),
        ("fix_uv", lambda: changed(box(), location=(2e6, 0, 0)), "one of its vertices is a million units or more"),
        ("inflate", lambda: with_shape_key(box()), "it has shape keys"),
        ("inflate", lambda: changed(box(), scale=(1, 1, 0)), "it is scaled to zero"),
        ("inflate", lambda: primitive("cylinder"), "it is not made of cuboids alone"),
        ("inflate", lambda: primitive("plane"), "it has a flat cube with only one face"),
        ("inflate", lambda: with_modifier(box(), "ARRAY"), "the copies made by its Array or Mirror modifier"),
        ("make_cuboid", lambda: with_modifier(box(), "BEVEL"), "without its modifiers it is already made of cuboids"),
        ("separate_cubes", lambda: with_constraint(pair()), "it has keys, drivers or constraints"),
        ("separate_cubes", lambda: with_modifier(pair(), "MIRROR", show_viewport=False), "it has a modifier that is"),
    ],
)
def test_a_tool_names_the_object_that_it_leaves_and_the_reason(tool, make, reason, capfd):
    obj = make()
    select(obj)
    getattr(ops, tool)()
    assert f'"{obj.name}" is left as it was, because {reason}' in capfd.readouterr().out


@pytest.mark.parametrize(
    ("target", "keeps_rotation"), [("bedrock", True), ("geckolib", False), ("epicfight", True), ("tiedup", True)]
)
def test_fix_uv_straightens_a_rotated_face_only_where_the_target_cannot_draw_it(target, keeps_rotation):
    armature = rig()
    armature.data.blockrig.target = target
    obj = to_bone(box(), armature)
    turn_uv(obj)
    before = drawn_triangles([obj])
    select(obj)
    ops.fix_uv()
    assert np.array_equal(drawn_triangles([obj]), before) == keeps_rotation
