"""New Clip with its simple motions, and duplicating, renaming and deleting clips."""

import math
from unittest import mock

import bpy
import pytest

from blockrig import api
from blockrig.operators import base
from blockrig.operators.editing import auto_keying
from support import scenes
from support.drawing import sidebar
from support.exports import Export, assert_plays_the_same
from support.modelling import corners, quadruped

ops = bpy.ops.blockrig


def clips_of(armature):
    return {name.rpartition(".")[2]: clip for name, clip in Export(armature).clips.items()}


def test_a_new_clip_has_its_role_length_and_looping_and_the_others_survive_saving(tmp_path):
    armature = quadruped()
    scenes.turn(armature, "head", {1: (0, 0, 0), 9: (40, 0, 0)})
    armature.animation_data.action.name = "nod"
    scenes.go_to(9)
    ops.new_clip(role="ATTACK")
    assert armature.mode == "POSE" and armature.pose.bones["head"].rotation_euler.x == 0
    ops.new_clip(name="dance", length=2.5)
    assert bpy.context.scene.frame_preview_end == 60
    scenes.turn(armature, "tail", {30: (0, 30, 0)})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "mob.blend"))
    clips = clips_of(None)
    assert [(clips[name].get("loop"), clips[name]["animation_length"]) for name in ("attack", "dance")] == [
        (False, 0.5),
        (True, 2.5),
    ]
    assert list(clips["dance"]["bones"]) == ["tail"] and list(clips["nod"]["bones"]) == ["head"]


@pytest.mark.parametrize(
    ("kind", "together", "against"),
    [
        ("QUADRUPED", ("leg_front_left", "leg_back_right"), ("leg_front_right", "leg_back_left")),
        ("PLAYER", ("leftLeg", "rightArm"), ("rightLeg", "leftArm")),
    ],
)
def test_the_simple_walk_swings_the_limbs_crosswise(kind, together, against):
    ops.add_model(kind=kind)
    armature = bpy.context.object
    at_rest = {name: corners(bpy.data.objects[name])[:, 1].mean() for name in (*together, *against)}
    ops.new_clip(role="WALK", simple_motion=True)
    shifts = [corners(bpy.data.objects[name])[:, 1].mean() - rest for name, rest in at_rest.items()]
    assert [shift > 1 for shift in shifts] == [True, True, False, False] and max(shifts[2:]) < -1
    assert_plays_the_same(Export(armature))


def test_simple_motions_make_a_mob_without_a_warning_whose_legs_walk_through_a_strike():
    armature = quadruped()
    for role in ("WALK", "RUN", "IDLE", "ATTACK"):
        ops.new_clip(role=role, simple_motion=True)
    report = api.check(armature, pack="entity", behavior_pack=True)
    assert not report.warnings and "stride" in [finding.code for finding in report.findings]
    assert list(clips_of(armature)["attack"]["bones"]) == ["head"]


def test_clips_are_duplicated_renamed_and_deleted_without_touching_another_models():
    other = quadruped()
    ops.new_clip(role="WALK")
    armature = quadruped()
    ops.new_clip(role="WALK", simple_motion=True)
    ops.duplicate_clip()
    clips = clips_of(armature)
    assert list(clips) == ["walk", "walk2"] and clips["walk"] == clips["walk2"]
    ops.rename_clip(name="amble")
    assert sorted(clips_of(armature)) == ["amble", "walk"]
    ops.delete_clip()
    assert list(clips_of(armature)) == list(clips_of(other)) == ["walk"]
    ops.delete_clip()
    assert not armature.animation_data.nla_tracks and len(bpy.data.actions) == 1
    assert not any(armature.pose.bones["leg_back_left"].rotation_euler)


def test_the_simple_attack_hits_as_it_comes_down_and_joins_the_combo_by_its_role():
    ops.add_model(kind="BIPED")
    armature = bpy.context.object
    ops.new_clip(role="ATTACK", name="uppercut", simple_motion=True)
    ops.add_move_set()
    (use,) = armature.data.blockrig.move_sets[0].combo
    frames = sorted(marker.frame for marker in use.action.pose_markers)
    # At 20 frames a second, the arm is highest on frame 6, and is down again on frame 8.
    assert 6 <= frames[0] <= 8 and 8 <= frames[1] <= 11, frames


def test_a_pose_after_the_end_makes_a_new_clip_longer_and_the_sidebar_warns_where_it_cannot():
    armature = quadruped()
    ops.new_clip(role="ATTACK")
    scenes.turn(armature, "head", {18: (30, 0, 0)})
    assert clips_of(armature)["attack"]["animation_length"] == 18 / 24
    ops.trim_clip(start=0, end=15)
    for frame, is_offered in ((15, False), (16, True)):
        scenes.go_to(frame)
        assert ("frame_end" in sidebar()["clips"]) == is_offered
    ops.new_clip(role="WALK")
    assert "blockrig.retime_clip" not in sidebar()["clips"]
    bpy.context.scene.frame_preview_end = 72
    assert "blockrig.retime_clip" in sidebar()["clips"]


def test_in_pose_mode_the_highlighted_clip_is_the_one_that_gets_the_poses():
    armature = quadruped()
    for role in ("WALK", "IDLE", "ATTACK"):
        ops.new_clip(role=role)
    stored, animation = armature.data.blockrig, armature.animation_data
    stored.clicked_action = bpy.data.actions.find("idle")
    assert animation.action.name == "idle"
    scenes.go_to(40)
    stored.clicked_action = bpy.data.actions.find("walk")
    assert animation.action.name == "walk" and bpy.context.scene.frame_current == 0
    ops.delete_clip()
    assert animation.action == bpy.data.actions[stored.active_action]

    ops.start_modelling()
    stored.clicked_action = bpy.data.actions.find("idle")
    assert animation.action is None
    ops.toggle_playing()
    assert animation.action.name == "idle"


def test_auto_keying_follows_the_mode_unless_the_user_has_switched_it_off():
    quadruped()
    ops.new_clip()
    tools = bpy.context.scene.tool_settings

    def keying_in(mode):
        bpy.ops.object.mode_set(mode=mode)
        auto_keying.follow_mode()
        return tools.use_keyframe_insert_auto

    assert [keying_in(mode) for mode in ("OBJECT", "POSE")] == [False, True]
    tools.use_keyframe_insert_auto = False
    assert [keying_in(mode) for mode in ("OBJECT", "POSE")] == [False, False]


@pytest.mark.parametrize("name", ["leg1_left", "leg0", "Leg2.L", "LLeg", "leftLeg3", "crab:LeftUpLeg"])
def test_a_leg_walks_however_its_name_is_numbered(name):
    armature = scenes.limb()
    armature.data.bones[0].name = name
    scenes.select(armature)
    ops.new_clip(role="WALK", simple_motion=True)
    assert armature.pose.bones[name].matrix_basis.to_quaternion().angle == pytest.approx(math.radians(30))


def test_a_role_without_its_bones_names_the_words_that_would_do():
    armature = quadruped()
    armature.data.bones["head"].name = "shell"
    with mock.patch.object(base, "report_findings", return_value={"FINISHED"}) as shown:
        ops.new_clip(role="ATTACK", simple_motion=True)
    (finding,) = shown.call_args.args[1]
    assert '"arm"' in finding.message and '"head"' in finding.message and "leg" not in finding.message


@pytest.mark.parametrize("fist_height", [3, 12])
def test_fists_that_swing_just_above_the_ground_are_not_taken_for_feet(fist_height):
    ops.add_model(kind="EMPTY")
    armature = bpy.context.object
    for name, size, position in (
        ("leg", (6, 6, 10), (1, -3, 0)),
        ("arm", (6, 6, 27 - fist_height), (8, -3, fist_height)),
    ):
        ops.add_cube(bone="root", size=size)
        bpy.context.object.blockrig.position = position
        ops.add_bone(name=name, bone="root", at="TOP")
        ops.mirror_limb()
    ops.new_clip(role="WALK", simple_motion=True)
    (stride,) = [each for each in api.check(armature, pack="entity").findings if each.code == "stride"]
    # Each foot goes back by 2 * 10 px * sin(30 degrees) in half a round.
    assert "1.25 blocks" in stride.message
