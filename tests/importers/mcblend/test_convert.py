"""Converting a file that holds Mcblend's stored data, without Mcblend."""

import json

import bpy
import pytest

from blockrig import api, cli
from support import scenes
from support.exports import Export, assert_draws_the_same, drawn_triangles, meshes_of
from support.motions import SWING
from support.scenes import limb, name_action, turn


def project():
    armature = limb()
    turn(armature, "hand", SWING)
    strip_action = name_action(armature, "strip", keep_active=False)
    track = armature.animation_data.nla_tracks.new()
    track.name, track.mute = "layer", True
    track.strips.new("strip", 3, strip_action).scale = 0.5
    turn(armature, "arm", {0: (0, 0, 25), 1: (40, 0, 0), 25: (0, 30, 0)})
    name_action(armature, "waving")
    stale = {"frame_end": 99, "action": "gone"}
    armature["mcblend"] = {
        "model_name": "zombie",
        "texture_width": 128,
        "visible_bounds_width": 2.5,
        "animations": [
            {"name": "zombie.wave", "loop": 2, "override_previous_animation": 1, **stale},
            {"name": "zombie.mix", "loop": 1, "frame_end": 13, "action": "waving", "nla_tracks": [{"name": "layer"}]},
            {"name": "zombie.pose", "single_frame": 1, "frame_current": 25, "action": "waving"},
            {"name": "zombie.off", "exclude_from_batch_exports": 1},
        ],
    }
    armature.pose.bones["body"]["mcblend"] = {"binding": "'head'"}
    bpy.data.objects["arm_cube"]["mcblend"] = {"inflate": 0.5}
    scene = bpy.context.scene
    scene["mcblend_events"] = [
        {"name": "hit", "effects": [{"effect": "thud"}, {"effect_type": 1, "effect": "dust", "bind_to_actor": 0}]}
    ]
    scene.timeline_markers.new("hit", frame=13)
    scene.frame_end = 25
    return armature


def test_settings_clips_and_events_are_converted_once():
    armature = project()
    bpy.ops.blockrig.convert_mcblend()
    export = Export(armature)
    description = export.geometry["description"]
    assert [description[key] for key in ("identifier", "texture_width", "texture_height", "visible_bounds_width")] == [
        "geometry.zombie",
        128,
        64,
        2.5,
    ]
    assert export.bones["body"]["binding"] == "'head'" and export.bones["arm"]["cubes"][0]["inflate"] == 0.5
    clips = export.having("animations")[0]["animations"]
    assert {name: (clip["loop"], clip.get("animation_length")) for name, clip in clips.items()} == {
        "animation.zombie.wave": ("hold_on_last_frame", 1),
        "animation.zombie.mix": (False, 0.5),
        "animation.zombie.pose": (True, None),
    }
    wave = clips["animation.zombie.wave"]
    assert (wave["sound_effects"], wave["particle_effects"]) == (
        {"0.5": {"effect": "thud"}},
        {"0.5": {"effect": "dust", "bind_to_actor": False}},
    )
    with pytest.raises(api.BlockrigError, match="nothing-to-import"):
        api.convert_mcblend()


def test_frame_0_is_the_rest_pose_and_clips_start_at_frame_1():
    armature = project()
    track, shown = armature.animation_data.nla_tracks[0], {}
    for clip, frame in ((None, 0), ("wave", 1), ("wave", 25), ("mix", 13)):
        track.mute = clip != "mix"
        scenes.go_to(frame)
        shown[clip, max(frame - 1, 0) / 24] = drawn_triangles(meshes_of(armature), texture=(128, 64))
    track.mute = True
    armature.pose.bones["hand"].rotation_euler = (0, 0, 0)
    api.convert_mcblend()
    export = Export(armature)
    for (clip, time), triangles in shown.items():
        assert_draws_the_same(export.geometry, triangles, clip=export.clips.get(clip), time=time)


def test_the_command_converts_a_blend_with_the_world_as_origin(tmp_path):
    armature = limb()
    armature["mcblend"], armature.location = {"model_origin": 0}, (1, 0, 0)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    assert cli.main(["import", str(tmp_path / "old.blend"), "--out", str(tmp_path / "new.blend")]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new.blend"))
    assert Export().bones["body"]["pivot"] == [16, 8, 0]


def test_a_pose_that_no_clip_keys_stays_the_rest_pose_in_every_clip():
    armature = project()
    armature.pose.bones["body"].rotation_euler.x = 0.4
    api.convert_mcblend()
    export = Export(armature)
    assert set(export.clips["wave"]["bones"]) == {"arm"} and not export.warnings


def test_a_conversion_that_fails_late_leaves_the_actions_as_they_were():
    def actions():
        return {
            each.name: (each.use_fake_user, each.use_frame_range, each.frame_range[:], len(each.pose_markers))
            for each in bpy.data.actions
        }

    project()
    bpy.data.actions["waving"].use_fake_user = False
    broken = scenes.link("z_bare", bpy.data.armatures.new("bare"))
    broken["mcblend"] = {"model_name": "bare"}
    before = actions()
    with pytest.raises(api.BlockrigError, match="no-bones"):
        api.convert_mcblend()
    assert actions() == before


def test_uv_groups_become_patterns_where_they_can_and_the_rest_are_named():
    project()
    grey, noise = {"mask_type": 6, "color": {"color": [0.214, 0.214, 1]}}, {"mask_type": 5, "strength": [0.75, 1]}
    stripes = {"mask_type": 4, "horizontal": 1, "stripes": [{"width": 3}, {"width": 3, "strength": 0.5}]}
    stacks = {"fur": [grey, stripes, noise], "spots": [grey, {"mask_type": 2}]}
    bpy.context.scene["mcblend_uv_groups"] = [
        {"name": name, **{f"side{side}": masks for side in range(1, 7)}} for name, masks in stacks.items()
    ]
    bpy.data.objects["arm_cube"]["mcblend"] = {"uv_group": "fur"}
    bpy.data.objects["hand_cube"]["mcblend"] = {"uv_group": "spots"}
    findings = api.convert_mcblend().findings
    assert [(each.code, each.args["groups"]) for each in findings if "groups" in each.args] == [
        ("converted", '"fur"'),
        ("kept-unseen", '"spots"'),
    ]
    recipe = json.loads(bpy.data.objects["arm_cube"].blockrig.paint_recipe)
    assert [recipe[name] for name in ("style", "width", "axis", "noise")] == ["STRIPES", 3, 2, 0.25]
    assert [*recipe["colours"][0], *recipe["colours"][1]] == pytest.approx([0.5, 0.5, 1, 0.25, 0.25, 0.5], abs=0.001)
