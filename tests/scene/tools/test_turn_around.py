import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene import focus
from support import scenes
from support.exports import Export
from support.project_scenes import imported, points_of
from support.projects import clip, crab, cube, group, key, project, tentacle, worm

FRAMES = (0, 5, 12.5, 20)
HALF_TURN = (-1, 1, -1)


def shown(armature):
    """Returns all vertices in every clip, from where the model stands at first."""
    found = []
    for action in sorted(bpy.data.actions.keys()):
        if bpy.data.actions[action].users and action != "pull":
            focus.play_action(armature, action)
        for frame in FRAMES:
            scenes.go_to(frame)
            found += [points_of(obj) for obj in bpy.data.objects if obj.type == "MESH"]
    return np.vstack(found)


def assert_turns(armature, centre=(0, 0, 0)):
    before = shown(armature) - centre
    scenes.select(armature)
    assert bpy.ops.blockrig.turn_around() == {"FINISHED"}
    assert shown(armature) - centre == pytest.approx(before * HALF_TURN, abs=0.02)
    bpy.ops.blockrig.turn_around()
    assert shown(armature) - centre == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize("content", [crab(), tentacle(), worm()], ids=["keys", "ik", "weights"])
def test_a_model_and_all_its_clips_face_the_other_way(tmp_path, content):
    assert_turns(imported(content, tmp_path / "model.bbmodel")[0])


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_keys_on_the_object_turn_too(mode):
    armature = scenes.limb(mode)
    armature.rotation_mode = mode
    scenes.key(armature, "location", {0: (1, 2, 0), 20: (2, 4, 1)})
    if mode == "XYZ":
        scenes.key(armature, "rotation_euler", {0: (0, 0, 0), 20: (20, 30, 40)})
    scenes.turn(armature, armature.pose.bones[1].name, {0: (0, 0, 0), 20: (30, 10, 50)})
    assert_turns(armature, (-16, 0, 32))


def test_a_rig_that_lies_on_its_back_and_is_scaled_turns_about_the_upright():
    armature = scenes.limb()
    armature.rotation_euler.x, armature.scale = np.pi / 2, (0.5, 0.5, 0.5)
    for bone in armature.pose.bones[:2]:
        bone.bone.use_local_location = False
        scenes.key(bone, "location", {0: (0, 0, 0), 20: (0.1, 0.2, 0.3)})
    assert_turns(armature)


def test_an_empty_that_pulls_a_chain_turns_with_it():
    armature = scenes.limb()
    scenes.turn(armature, armature.pose.bones[0].name, {0: (0, 0, 0), 20: (0, 20, 0)})
    target = scenes.link("target")
    scenes.key(target, "location", {0: (0.2, 0.1, 1), 20: (-0.3, 0.4, 0.8)})
    target.animation_data.action.name = "pull"
    constraint = armature.pose.bones[2].constraints.new("IK")
    constraint.target, constraint.chain_count = target, 2
    assert_turns(armature)


def test_molang_says_the_opposite_so_that_the_game_turns_too(tmp_path):
    own = [key("rotation", 0, ("q.anim_time * 20", "q.anim_time * 30", 5)), key("position", 0, ("q.anim_time", 2, 3))]
    arm = group("arm", (2, 3, 4), cube("box"), rotation=[10, 20, 30])
    armature, _ = imported(project(arm, clips=[clip("sway", 1, {"arm": own})]), tmp_path / "model.bbmodel")
    before = shown(armature)
    bpy.ops.blockrig.turn_around()
    assert not Export(armature).warnings
    api.preview_molang(armature, "sway")
    assert shown(armature) == pytest.approx(before * HALF_TURN, abs=0.1)
