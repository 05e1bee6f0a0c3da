"""An export neither depends on the editor's state nor changes it."""

import bpy
import pytest

from blockrig import api
from support import scenes
from support.exports import Export, refusal
from support.motions import MOTIONS, SWING
from support.scenes import key, name_action, turn


def busy_scene(motion):
    armature = MOTIONS[motion]()
    animation = armature.animation_data
    first = name_action(armature, "first", keep_active=False)
    turn(armature, "hand", SWING)
    armature["mood"] = 0.25
    armature.keyframe_insert('["mood"]', frame=1)
    animation.nla_tracks.new().strips.new("second", 1, name_action(armature, "second")).influence = 0.5
    scenes.play(armature, first)
    key(scenes.box("scenery"), "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    return armature


def unkeyed_edits(armature):
    scenes.go_to(13.25)
    scenes.update()
    armature.pose.bones["arm"].rotation_euler.y = 0.9
    armature.pose.bones["hand"].scale.x = 1.5
    armature["mood"] = 0.75
    bpy.data.objects["scenery"].location.z = 5


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT"])
@pytest.mark.parametrize(
    "motion", ["Bezier keys", "Keys on the armature object", "Driver that reads the scene's frame"]
)
def test_the_same_files_from_any_frame_and_mode_and_nothing_changes(motion, mode):
    armature = busy_scene(motion)
    expected = Export(armature).files
    scenes.select(armature)
    bpy.ops.object.mode_set(mode=mode)
    unkeyed_edits(armature)
    before = scenes.state()
    assert Export(armature).files == expected
    after = scenes.state()
    if mode == "EDIT":
        # Edit mode shows no pose, so what hangs from the bones is stale until it is left.
        before, after = (
            {key: state[key] for key in ("frame", "active", "data", "mob", "scenery")} for state in (before, after)
        )
    assert after == before
    assert armature.pose.bones["arm"].rotation_euler.y == pytest.approx(0.9)
    assert armature["mood"] == 0.75


def test_nothing_changes_when_an_export_is_refused():
    armature = busy_scene("360° between two keys")
    unkeyed_edits(armature)
    before = scenes.state()
    refusal(armature, wide_rotations="error")
    assert scenes.state() == before


def test_nothing_changes_when_something_raises_halfway():
    armature = busy_scene("Bezier keys")
    unkeyed_edits(armature)
    before = scenes.state()

    def interrupt(*_arguments):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("blockrig.core.motion.samples.Samples.joined", interrupt)
        api.check(armature)
    assert scenes.state() == before


def test_rest_position_a_hidden_armature_and_tweak_mode_do_not_matter():
    armature = busy_scene("Bezier keys")
    expected = Export(armature).files
    animation = armature.animation_data
    animation.nla_tracks.active = animation.nla_tracks[0]
    animation.nla_tracks[0].strips[0].select = True
    animation.action_influence = 0.3
    animation.use_tweak_mode = True
    armature.data.pose_position, armature.hide_viewport = "REST", True
    before = scenes.state()
    assert Export(armature).files == expected
    assert scenes.state() == before


def test_an_edit_that_is_still_open_is_exported():
    armature = scenes.rig()
    scenes.select(scenes.to_bone(scenes.box(), armature))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.resize(value=(2, 2, 2))
    assert Export(armature).cubes[0]["size"] == [8, 16, 12]
    assert bpy.context.mode == "EDIT_MESH"
