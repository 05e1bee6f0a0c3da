"""Ordinary scenes in which motion or geometry could be lost or changed without a finding."""

import bpy
import numpy as np
import pytest

from support import scenes
from support.exports import Export, Truth, assert_plays_the_same
from support.motions import SWING, swinging, wandering_empty
from support.scenes import box, key, limb, name_action, to_bone, turn
from support.shapes import changed, with_modifier


def warned(armature, **options):
    return {(found.code, found.object or found.bone) for found in Export(armature, **options).report.warnings}


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_a_bounce_within_one_frame_holds_the_bound_at_its_kinks(to):
    bpy.context.scene.render.fps = 60
    armature = limb()
    turn(armature, "body", {0: (0, 0, 0), 1.25: (0, 0, 93)}, "BOUNCE", "EASE_IN_OUT")
    export, frames = Export(armature, to), np.linspace(0, 1.25, 900).tolist()
    truth = Truth(armature, frames)
    assert max(truth.errors(frame, export.deformations(export.clip, frame / 60))[0] for frame in frames) <= 0.5


def test_an_influence_that_another_action_keys_has_its_default_whatever_the_frame():
    armature = swinging()
    name_action(armature, "sway", keep_active=False)
    constraint = armature.pose.bones["hand"].constraints.new("DAMPED_TRACK")
    constraint.target = changed(scenes.link("target"), location=(3, 0, 0))
    key(constraint, "influence", {1: 0.0, 20: 1.0})
    clips = []
    for frame in (1, 20):
        scenes.go_to(frame)
        clips.append(Export(armature).clips["sway"])
    assert clips[0] == clips[1] and "hand" in clips[0]["bones"]
    assert warned(armature) == {("unkeyed-setting", "hand")}


@pytest.mark.parametrize(
    ("channel", "rest", "keys"),
    [
        ("scale", (0.5, 0.5, 0.5), {1: (0.5,) * 3, 9: (0.75,) * 3, 20: (0.5,) * 3}),
        ("scale", (0.5, 0.5, 0.5), {1: (0, 0, 0), 20: (0.5,) * 3}),
        ("rotation_euler", (np.pi / 2, 0, 0), {1: (90, 0, 0), 20: (0, 0, 0)}),
    ],
)
def test_a_clip_on_the_armature_object_leaves_the_geometry_alone(channel, rest, keys):
    armature = changed(limb(), **{channel: rest})
    expected = Export(armature).geometry
    key(armature, channel, keys)
    scenes.go_to(9)
    assert Export(armature).geometry == expected


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="action slots came with Blender 4.4")
def test_a_renamed_target_still_plays_its_slot_of_each_action():
    armature, target = limb(), scenes.link("target")
    armature.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = target
    for name, end in (("a", (0, -2, 2)), ("b", (0, 2, 0))):
        armature.animation_data_create().action = None
        turn(armature, "body", SWING)
        target.animation_data_create().action = action = name_action(armature, name)
        target.animation_data.action_slot = action.slots.new("OBJECT", "target")
        key(target, "location", {1: (2, 0, 1), 25: end})
    expected = Export(armature).clips
    target.name = "renamed"
    assert Export(armature).clips == expected


def test_an_unused_action_that_moves_only_an_object_is_mentioned_and_can_be_named():
    armature = limb(name="before")
    key(armature, "location", {1: (0, 0, 0), 9: (0, 0, 1)})
    hop = name_action(armature, "hop")
    armature.animation_data_clear()
    armature.name = "mob"
    assert Export(armature).finding("action-skipped").clip == "hop"
    export = Export(armature, actions=["hop"])
    scenes.play(armature.animation_data_create().id_data, hop)
    scenes.go_to(1)
    assert_plays_the_same(export)


@pytest.mark.parametrize("flag", ["hide_render", "hide_viewport"])
def test_keyed_visibility_does_not_change_the_geometry(flag):
    armature = swinging()
    expected, cube = Export(armature).geometry, bpy.data.objects["hand_cube"]
    for frame, hidden in ((1, True), (10, False)):
        setattr(cube, flag, hidden)
        cube.keyframe_insert(flag, frame=frame)
    for frame in (1, 15):
        scenes.go_to(frame)
        export = Export(armature)
        assert (export.geometry, export.warnings) == (expected, {"object-animated"})


@pytest.mark.parametrize(("later", "expected"), [(0, set()), (1, {("motion-outside-clip", "aim")})])
def test_a_target_that_goes_on_moving_after_the_shown_clip_is_named(later, expected):
    armature, aim = limb(), scenes.link("aim")
    turn(armature, "body", {1: (0, 0, 0), 10: (20, 0, 0)})
    key(aim, "location", {1: (0, 2, 0), 10: (0, 2, 1), 30: (later, 2, 1)})
    armature.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = aim
    assert warned(armature) == expected


def test_each_other_thing_that_cannot_reach_the_game_is_named():
    armature = limb()
    turn(armature, "body", {1: (0, 0, 0)})
    armature.pose.bones["hand"].constraints.new("DAMPED_TRACK").target = wandering_empty()
    with_modifier(bpy.data.objects["arm_cube"], "MIRROR", mirror_object=bpy.data.objects["body_cube"])
    with_modifier(bpy.data.objects["hand_cube"], "MIRROR", show_viewport=False)
    hook = to_bone(scenes.link("hook"), armature)
    key(changed(box("hanging"), parent=hook).parent, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    changed(box("follower"), parent=scenes.link("group")).constraints.new("CHILD_OF").target = armature
    tree = scenes.textured(bpy.data.objects["body_cube"], 64, 64).data.materials[0].node_tree
    tree.links.new(tree.nodes.new("ShaderNodeMapping").outputs[0], tree.nodes["Image Texture"].inputs["Vector"])
    assert warned(armature, fix=True) == {
        ("motion-outside-clip", "target"),
        ("object-animated", "arm_cube"),
        ("modifier-differs", "hand_cube"),
        ("object-animated", "hook"),
        ("object-left-out", "follower"),
        ("texture-mapping", "body_cube"),
    }


def test_a_cube_that_is_also_its_bones_shape_is_exported():
    armature = limb()
    armature.pose.bones["arm"].custom_shape = bpy.data.objects["arm_cube"]
    assert len(Export(armature).cubes) == 3
