"""The Simulate panel on an imported entity with layers and a baby."""

import bpy
import numpy as np
import pytest

from support.dressed_mob import RENDER, make_pack, opened
from support.live import after, drawn, evaluated, ops, pixels_apart, play


def test_a_bake_onto_a_copy_keeps_the_layers(tmp_path):
    armature, _ = opened(make_pack(tmp_path / "pack", layers=["skin", "wool"]))
    ops.show_hidden_parts()
    armature.pose.bones["Head"].constraints.new("LIMIT_ROTATION")
    play(armature, is_saddled=1)
    after(0.5)
    in_the_run = drawn()
    ops.bake_simulation()
    copy = bpy.data.objects[f"{armature.name} simulated_stand"]
    # A layer lies 0.01 pixels further out along each axis, and the head is stretched.
    assert pixels_apart(evaluated(copy, 5) - np.array(copy.location), in_the_run) < 0.06


@pytest.mark.parametrize("layers", [["skin"], ["skin", "nothing"]])
def test_a_baby_of_another_geometry_is_baked_with_the_adults_body(tmp_path, layers):
    nothing = {"geometry": "Geometry.default", "textures": ["Texture.wool"], "part_visibility": [{"*": False}]}
    armature, _ = opened(make_pack(tmp_path / "pack", layers, RENDER | {"nothing": nothing}))
    play(armature, "baby")
    after(0.5)
    ops.bake_simulation()
    assert len(evaluated(armature, 5)) == 4 * 8


def test_the_baby_is_baked_when_its_geometry_is_imported(tmp_path):
    armature, _ = opened(make_pack(tmp_path / "pack", layers=["skin"]), geometry="geometry.calf")
    play(armature, "baby")
    after(0.5)
    in_the_run = drawn()
    ops.bake_simulation()
    assert pixels_apart(evaluated(armature, 5), in_the_run) < 0.01
