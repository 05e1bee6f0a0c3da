"""Mirror, Retime, Trim, Find Loop, root motion and sway, against the poses that Blender evaluates."""

import math

import bpy
import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.drawing import sidebar
from support.exports import Export, assert_plays_the_same
from support.fighters import chop, starter
from support.humanoids import Humanoid, joints_of

tools = bpy.ops.blockrig


def ends(armature, frames):
    return joints_of(armature, [f"{name}{end}" for name in armature.pose.bones.keys() for end in ("", ">")], frames)  # noqa: SIM118


def attack():
    armature = starter()
    action = chop(armature, "cut", lunge=1)
    scenes.play(armature, action)
    scenes.turn(armature, "Chest", {0: (0, 0, 0), 9: (10, 35, 5), 22: (0, 0, 0)})
    scenes.key(armature.pose.bones["Foot_IK_L"], "location", {0: (0, 0, 0), 10: (0.1, 0.1, 0.2)})
    action.blockrig.clip_class = "ATTACK"
    tools.suggest_phases(clip="cut")
    return armature, action


def hit_times(armature, clip):
    command = Export(armature, "epicfight", actions=[clip]).clip["constructor"]["invocation_command"]
    return [float(each.partition("#")[0]) for each in command.partition("[(")[2].split(",")[2:4]], command


def test_a_mirrored_attack_keeps_its_keys_and_hits_with_the_other_hand():
    armature, action = attack()
    names = [f"{name}_{{}}>" for name in ("Tool", "Leg", "Hand")]
    before = joints_of(armature, [name.format(side) for name in names for side in "RL"], range(23))
    tools.mirror_clip()
    after = joints_of(armature, [name.format(side) for name in names for side in "LR"], range(23))
    assert after * (-1, 1, 1) == pytest.approx(before, abs=0.003)
    counts = [
        sorted(len(curve.keyframe_points) for curve in scenes.curves(each))
        for each in (action, bpy.data.actions["cut_mirrored"])
    ]
    assert counts[0] == counts[1] and "blockrig.mirror_clip" in sidebar()["clip_tools"]
    times, command = hit_times(armature, "cut_mirrored")
    assert times == hit_times(armature, "cut")[0] and "OFF_HAND" in command and "Tool_L" in command


def test_a_rig_with_any_rolls_and_no_names_is_mirrored_by_its_shape():
    source = Humanoid("unreal", 14, nameless=True)
    source.armature.rotation_euler.z = 0
    source.walk_and_jump()
    source.turn.identity()
    before = source.limbs(range(0, 61, 3))
    scenes.select(source.armature)
    tools.mirror_clip()
    assert source.limbs(range(0, 61, 3))[:, [2, 3, 0, 1]] * (-1, 1, 1) == pytest.approx(before, abs=0.005)


def test_retime_takes_the_phases_and_the_events_to_their_exact_times():
    armature, action = attack()
    event = action.blockrig.events.add()
    event.marker, event.effect = "hit_1", "whoosh"
    before, times = ends(armature, range(23)), hit_times(armature, "cut")[0]
    tools.retime_clip(speed=1.6)
    assert ends(armature, np.arange(23) / 1.6) == pytest.approx(before, abs=1e-4)
    assert hit_times(armature, "cut")[0] == pytest.approx(np.array(times) / 1.6, abs=1e-4)
    assert [float(each) for each in Export(armature).clip["sound_effects"]] == pytest.approx([times[0] / 1.6], abs=1e-4)


def test_trim_keeps_the_motion_and_moves_or_removes_the_markers():
    armature, action = attack()
    action.pose_markers.new("early").frame = 1
    action.blockrig.events.add().marker = "early"
    before, (start, end) = ends(armature, np.arange(3, 14.5, 0.5)), hit_times(armature, "cut")[0]
    tools.trim_clip(start=3, end=14)
    assert ends(armature, np.arange(0, 11.5, 0.5)) == pytest.approx(before, abs=1e-4)
    assert hit_times(armature, "cut")[0] == pytest.approx([start - 0.15, end - 0.15])
    assert action.frame_range[:] == (0, 11) and not action.blockrig.events and "early" not in action.pose_markers
    assert action.pose_markers["recovery"].frame == 11
    with pytest.raises(RuntimeError, match="only the frames 0 to 11"):
        tools.trim_clip(start=20, end=30)


def test_find_loop_takes_one_cycle_from_between_standing_and_closes_it():
    armature = scenes.limb()
    bone = armature.pose.bones[1].name
    swings = {frame: (40 * math.sin(frame / 17 * math.tau) + frame / 15, 0, 0) for frame in range(30, 100)}
    scenes.turn(armature, bone, {0: (0, 0, 0), 28: (0, 0, 0)} | swings | {130: (5, 0, 0)}, "LINEAR")
    scenes.key(armature.pose.bones[0], "location", {0: (0, 0, 0), 130: (3, 0, 0)}, "LINEAR")
    scenes.select(armature)
    tools.find_loop()
    first, last = ends(armature, [0, 17])
    assert armature.animation_data.action.frame_range[:] == (0, 17) and last == pytest.approx(first, abs=1e-5)
    export = Export(armature)
    assert export.clip["loop"] is True and not export.warnings and np.ptp(ends(armature, range(18)), axis=0).max() > 0.3


@pytest.mark.parametrize("tool", ["remove_root_motion", "extract_root_motion"])
def test_root_motion_is_removed_or_handed_to_coord(tool):
    bpy.context.scene.render.fps = 20
    source = Humanoid()
    source.walk_and_jump()
    api.retarget(source.armature, armature := starter())
    before = joints_of(armature, ["Root", "Hand_R", "Coord"], range(61))
    getattr(tools, tool)()
    after = joints_of(armature, ["Root", "Hand_R", "Coord"], range(61))
    assert after[:, 1] - after[:, 0] == pytest.approx(before[:, 1] - before[:, 0], abs=1e-4)
    assert after[..., 2] == pytest.approx(before[..., 2], abs=0.01)
    if tool == "remove_root_motion":
        assert np.abs(after[..., :2][:, [0, 2]]).max() < 0.1
    else:
        assert after[:, 0] == pytest.approx(before[:, 0], abs=0.02) and after[-1, 2, 1] == pytest.approx(
            before[-1, 0, 1], abs=0.02
        )
        assert "Coord" in Export(armature, "epicfight").tracks


def test_the_travel_of_the_armatures_object_is_root_motion_too():
    armature = scenes.limb()
    scenes.key(armature, "location", {0: (0, 0, 0), 20: (0, -3, 0.5)}, "LINEAR")
    scenes.select(armature)
    tools.remove_root_motion()
    first, last = ends(armature, [0, 20])
    assert last - first == pytest.approx(np.broadcast_to((0, 0, 0.5), first.shape), abs=0.01)


def with_a_tail():
    bones = {"body": (None, (0, 0, 0.5), (0, -0.5, 0.5))}
    for number in range(3):
        bones[f"tail{number}"] = (list(bones)[-1], (0, 0.3 * number, 0.5), (0, 0.3 * number + 0.3, 0.5))
    armature = scenes.rig(bones)
    scenes.to_bone(scenes.box(), armature, "tail2")
    scenes.key(armature.pose.bones["body"], "location", {0: (0, 0, 0), 5: (0, 0, 0.3), 10: (0, 0, 0), 40: (0, 0, 0)})
    scenes.name_action(armature, "hop", keep_active=False)
    scenes.turn(armature, "body", {0: (0, 0, -20), 10: (0, 0, 20), 20: (0, 0, -20)})
    scenes.turn(armature, "tail0", {0: (10, 0, 0), 20: (10, 0, 0)})
    scenes.name_action(armature, "walk")
    scenes.select(armature)
    return armature


def test_sway_trails_behind_in_every_clip_loops_and_is_the_same_on_each_run():
    armature = with_a_tail()
    stiff, files = joints_of(armature, ["tail2>"], range(21))[:, 0], Export(armature).files
    tools.add_sway()
    swaying, first = joints_of(armature, ["tail2>"], range(21))[:, 0], Export(armature)
    assert swaying[20] == pytest.approx(swaying[0], abs=1e-5) and not first.warnings
    assert 1 <= (swaying[:, 0].argmin() - stiff[:, 0].argmin()) % 20 <= 6
    assert_plays_the_same(first, clip=first.clips["walk"])
    tools.add_sway(frequency=1)
    tools.add_sway(frequency=2.5)
    assert Export(armature).files == first.files

    scenes.play(armature, bpy.data.actions["hop"])
    lags = np.diff(joints_of(armature, ["body", "tail2>"], [0, 3, 12, 40])[..., 2], axis=1).ravel()
    assert lags[1] < -0.05 and abs(lags[2]) > 0.02 and np.abs(lags[[0, 3]]).max() < 0.01
    tools.remove_sway()
    assert Export(armature).files == files


def test_sway_can_be_taken_off_a_mirrored_and_retimed_clip():
    armature = with_a_tail()
    tools.add_sway()
    tools.mirror_clip(action="walk")
    tools.retime_clip(speed=0.5)
    tools.remove_sway()
    bones = Export(armature).clips["walk_mirrored"]["bones"]
    assert bones.keys() == {"body", "tail0"} and bones["tail0"] == Export(armature).clips["walk"]["bones"]["tail0"]


def test_sway_leaves_a_clip_alone_whose_sway_was_edited():
    armature = with_a_tail()
    tools.add_sway()
    scenes.turn(armature, "tail0", {7: (60, 0, 0)})
    raised = joints_of(armature, ["tail2>"], [7])
    tools.add_sway(frequency=1)
    assert joints_of(armature, ["tail2>"], [7]) == pytest.approx(raised)


@pytest.mark.parametrize("roll", [0, 0.5])
def test_sway_comes_off_a_renamed_bone_and_a_mirrored_clip_and_leaves_no_pose(roll):
    armature = with_a_tail()
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["tail0"].roll = roll
    bpy.ops.object.mode_set(mode="OBJECT")
    stiff = joints_of(armature, ["tail2>"], range(21))
    tools.add_sway()
    armature.data.bones["tail0"].name = "rump"
    tools.mirror_clip(action="walk")
    scenes.go_to(4)
    tools.remove_sway()
    assert joints_of(armature, ["tail2>"], range(21)) == pytest.approx(stiff * (-1, 1, 1), abs=2e-3)


def test_sway_refuses_bones_that_a_constraint_holds():
    armature = with_a_tail()
    for bone in armature.pose.bones[1:]:
        bone.constraints.new("LIMIT_ROTATION")
    armature.data.bones.active = armature.data.bones["tail0"]
    with pytest.raises(RuntimeError, match="Constraints hold"):
        tools.add_sway()


def test_a_trimmed_walk_starts_where_the_walk_did():
    source = Humanoid()
    source.walk_and_jump()
    scenes.select(source.armature)
    before = source.joints(["hips", "foot L"], range(61))
    tools.trim_clip(start=45, end=60)
    shift = (before[45, 0] - before[0, 0]) * (1, 1, 0)
    assert shift[1] < -1 and source.joints(["hips", "foot L"], range(16)) == pytest.approx(
        before[45:] - shift, abs=1e-3
    )


def test_retime_keeps_the_times_of_markers_that_share_a_name():
    armature = with_a_tail()
    action = armature.animation_data.action
    for frame in (4, 11):
        action.pose_markers.new("step").frame = frame
    event = action.blockrig.events.add()
    event.marker = event.effect = "step"
    tools.retime_clip(action="walk", speed=3)
    times = list(map(float, Export(armature).clips["walk"]["sound_effects"]))
    assert times == pytest.approx(np.array([4, 11]) / 3 / bpy.context.scene.render.fps, abs=2e-4)
