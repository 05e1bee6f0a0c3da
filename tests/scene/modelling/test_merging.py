"""Merge Models, against what Blender showed of the two models before."""

import bpy
import pytest

from support import scenes
from support.exports import Export, assert_plays_the_same, meshes_of
from support.modelling import corners, image_of, paint_of, quadruped

ops = bpy.ops.blockrig


def horse_and_rider():
    horse = quadruped()
    ops.quick_paint(noise=0.6)
    ops.new_clip(role="WALK", simple_motion=True)
    ops.add_model(kind="PLAYER")
    rider = bpy.context.object
    ops.quick_paint(colour=(0, 0, 1), noise=0.6)
    rider.location, rider.rotation_euler.z, rider.scale = (0.5, 0, 1), 1, (0.5, 0.5, 0.5)
    ops.new_clip(role="ATTACK", simple_motion=True)
    ops.new_clip(role="WALK", simple_motion=True)
    scenes.key(rider.pose.bones["root"], "location", {12: (0, 1, 0)})
    scenes.go_to(12)
    ops.add_event()
    rider.animation_data.action.blockrig.events[0].effect = "step"
    bpy.ops.object.mode_set(mode="OBJECT")
    return horse, rider


def test_bones_clips_and_textures_are_joined_and_everything_moves_and_looks_as_before():
    horse, rider = horse_and_rider()
    cubes = meshes_of(horse) + meshes_of(rider)

    def looks():
        for frame in (0, 7, 12):
            scenes.go_to(frame)
            yield from map(corners, cubes)
        yield from map(paint_of, cubes)

    before = list(looks())
    scenes.select(rider, horse)
    bpy.context.view_layer.objects.active = horse
    ops.merge_models()
    assert [obj for obj in bpy.data.objects if obj.type == "ARMATURE"] == [horse]
    assert len({image_of(cube) for cube in cubes}) == 1 and {"head", "player_head"} <= set(horse.data.bones.keys())
    ops.play_clip(action="walk")
    for old, new in zip(before, looks(), strict=True):
        assert new == pytest.approx(old, abs=0.01)
    export = Export(horse)
    assert sorted(export.clips) == ["attack", "walk"]
    assert export.clips["walk"]["sound_effects"] == {"0.5": {"effect": "step"}}
    assert_plays_the_same(export, clip=export.clips["walk"])


def test_a_model_that_hangs_from_a_bone_goes_on_following_it():
    horse, rider = horse_and_rider()
    ops.start_modelling()
    scenes.select(horse)
    ops.start_modelling()
    scenes.select(rider, horse)
    bpy.context.view_layer.objects.active = horse
    scenes.to_bone(rider, horse)
    hat = bpy.data.objects["hat"]
    before = corners(hat)
    ops.merge_models()
    assert horse.data.bones["player_root"].parent.name == "body" and corners(hat) == pytest.approx(before, abs=0.01)


def test_a_copy_that_plays_the_same_action_gets_keys_of_its_own():
    first = quadruped()
    ops.new_clip(role="WALK", simple_motion=True)
    bpy.ops.object.mode_set(mode="OBJECT")
    scenes.select(first, *first.children)
    bpy.context.preferences.edit.use_duplicate_action = False
    bpy.ops.object.duplicate()
    bpy.context.preferences.edit.use_duplicate_action = True
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.objects.active = first
    ops.merge_models()
    assert len(Export(first).tracks) == 10
