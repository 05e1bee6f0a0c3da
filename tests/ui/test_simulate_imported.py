"""The Simulate panel on an imported entity with layers and a baby."""

import shutil

import bpy
import numpy as np
import pytest

from support.dressed_mob import RENDER, make_pack, opened
from support.files import write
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


def test_the_behaviour_pack_that_it_came_with_gives_the_defaults(tmp_path):
    def behaviour(folder, coat):
        properties = {"zoo:coat": {"type": "enum", "values": ["plain", "red"], "default": coat}}
        entity = {"description": {"identifier": "zoo:mob", "properties": properties}}
        entity["components"] = {"minecraft:variant": {"value": 3}}
        write(folder / "BP/entities/mob.json", {"minecraft:entity": entity})

    behaviour(tmp_path, "red")
    armature, _ = opened(make_pack(tmp_path / "RP", layers=["skin"], scale="q.variant"))
    shutil.rmtree(tmp_path / "BP")
    play(armature)
    frame = after(0.1)
    # In an empty folder, the red texture that the model shows gets the model's own path.
    assert frame["scale"] == [3, 3, 3] and frame["layers"][0]["textures"] == ["textures/entity/mob"]

    behaviour(tmp_path, "plain")
    armature.data.blockrig.folder = str(tmp_path / "RP")
    play(armature)
    assert after(0.1)["layers"][0]["textures"] == ["textures/entity/default"]
