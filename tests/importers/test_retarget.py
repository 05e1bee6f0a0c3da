"""Retargeting, measured on the joints that Blender evaluates for the source and for the target."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api, cli
from support import files, scenes
from support.drawing import sidebar
from support.exports import Export, assert_plays_the_same
from support.humanoids import JUMP, SCHEMES, Humanoid, angles_between, joints_of, sole_heights, starter_limbs

FRAMES = range(61)


@pytest.fixture(autouse=True)
def twenty_frames_a_second(empty_scene):
    bpy.context.scene.render.fps = 20


def starter(kind):
    bpy.ops.blockrig.add_model(kind=kind)
    return bpy.context.active_object


def walker(*arguments, **options):
    source = Humanoid(*arguments, **options)
    source.walk_and_jump()
    return source


def hips_of(target, frames):
    """In the space of a model that faces -Y."""
    return starter_limbs(target, frames)[:, [1, 3], 0].mean(axis=1)


@pytest.mark.parametrize("nameless", [False, True])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_any_humanoid_moves_a_starter_with_its_feet_on_the_floor(scheme, nameless):
    seed = 2 * list(SCHEMES).index(scheme) + nameless
    source, target = walker(scheme, seed, nameless), starter(("BIPED", "PLAYER", "PLAYER_SLIM")[seed % 3])
    assert not api.retarget(source.armature, target).warnings
    action = target.animation_data.action
    assert action.frame_range[:] == (0, 60) and action.blockrig.name == "stroll"
    assert angles_between(source.limbs(FRAMES), starter_limbs(target, FRAMES)).max() < 3

    soles, is_planted = sole_heights(target, FRAMES), source.foot_heights(FRAMES) < 0.005
    assert np.abs(soles[is_planted]).max() < 1 and soles.min() > -1 and soles[JUMP[5]].min() > 4
    leg = source.joints(["thigh L"], [0])[0, 0, 2]
    assert np.diff(hips_of(target, [0, 60]), axis=0)[0, 1] == pytest.approx(-2 * 0.75 / leg, rel=0.12)


def test_the_keys_are_few_and_on_whole_frames_and_the_clip_exports_as_an_action():
    source, target = walker(), starter("BIPED")
    api.retarget(source.armature, target)
    curves = [each for each in scenes.curves(target.animation_data.action) if "Head" in each.data_path]
    frames = [key.co.x for key in curves[0].keyframe_points]
    assert len(frames) < 25 and all(map(float.is_integer, frames))
    export = Export(target, "epicfight")
    assert not export.warnings and list(export.clips) == ["stroll"] and "Coord" not in export.tracks
    assert export.clip["constructor"]["invocation_command"].endswith("ActionAnimation")
    assert_plays_the_same(export)


def test_in_place_takes_the_travel_out_and_keeps_the_jump():
    source, target = walker(), starter("PLAYER")
    assert "leave its entity" in " ".join(each.message for each in api.retarget(source.armature, target).findings)
    assert len(api.retarget(source.armature, target, in_place=True).findings) == 1
    assert np.abs(hips_of(target, FRAMES)[:, :2]).max() < 0.08 and sole_heights(target, [JUMP[5]]).min() > 4
    assert len(bpy.data.actions) == 2


def test_a_clip_that_was_edited_is_not_replaced():
    source, target = walker(), starter("PLAYER")
    api.retarget(source.armature, target)
    edited = target.animation_data.action
    scenes.turn(target, "head", {5: (40, 0, 0)})
    api.retarget(source.armature, target)
    assert target.animation_data.action != edited and len(Export(target).clips) == 2


def test_a_humanoid_of_the_users_own_gets_hands_and_feet_too():
    source, own = walker("unreal", 3), Humanoid("rigify", 8, nameless=True)
    api.retarget(source.armature, own.armature)
    assert angles_between(source.limbs(FRAMES), own.limbs(FRAMES)).max() < 3
    is_planted = source.foot_heights(FRAMES) < 0.005
    assert np.abs(own.foot_heights(FRAMES)[is_planted]).max() < 0.05


@pytest.mark.parametrize(
    ("first", "second"), [("BIPED", "PLAYER"), ("PLAYER", "BIPED"), ("WIDE", "BIPED"), ("BIPED", "SLIM")]
)
def test_clips_go_between_the_starters(first, second):
    middle = starter(first)
    api.retarget(walker().armature, middle)
    target = starter(second)
    api.retarget(middle, target)
    assert np.percentile(angles_between(starter_limbs(middle, FRAMES), starter_limbs(target, FRAMES)), 90) < 3
    assert hips_of(target, [60])[0, 1] == pytest.approx(hips_of(middle, [60])[0, 1], rel=0.05)


def test_a_source_without_a_rest_pose_is_understood_from_its_motion():
    source = walker("cmu", 0)
    rig, wanted = source.armature, source.limbs(FRAMES)
    poses = []
    for frame in FRAMES:
        scenes.go_to(frame)
        poses.append({bone.name: bone.matrix.copy() for bone in rig.pose.bones})
    with_offsets = {
        bone.name: bone.parent.matrix_local.inverted() @ bone.head_local for bone in rig.data.bones if bone.parent
    }
    scenes.select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    # Every bone gets the same axes, as in a BVH file whose rotations are all zero.
    for name in ("Hips", *(each.name for each in rig.data.edit_bones["Hips"].children_recursive)):
        bone = rig.data.edit_bones[name]
        bone.head = bone.parent.head + with_offsets[name] if bone.parent else (0, 0, 0)
        bone.tail, bone.roll = (bone.head.x, bone.head.y + 0.1 * source.unit, bone.head.z), 0
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        parent = bone.parent
        for frame, pose in enumerate(poses):
            local = pose[parent.name].inverted() @ pose[bone.name] if parent else pose[bone.name]
            bone.rotation_quaternion, bone.location = local.to_quaternion(), (0, 0, 0) if parent else local.translation
            for channel in ("rotation_quaternion", "location"):
                bone.keyframe_insert(channel, frame=frame)
    assert angles_between(wanted, source.limbs(FRAMES)).max() < 0.1
    api.retarget(rig, target := starter("BIPED"))
    assert angles_between(wanted, starter_limbs(target, FRAMES)).max() < 3


def test_a_rig_that_is_no_humanoid_is_refused_with_the_missing_parts_and_nothing_changes():
    source, target = walker(), starter("PLAYER")
    scenes.select(source.armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = source.armature.data.edit_bones
    for bone in [
        each
        for each in bones
        if "Right" in each.name and ("Leg" in each.name or "Foot" in each.name or "Toe" in each.name)
    ]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    before = scenes.state()
    with pytest.raises(api.BlockrigError, match=r'humanoid: "right thigh"\.'):
        api.retarget(source.armature, target)
    assert scenes.state() == before


def beast(name, size, sign):
    bones = {"body": (None, (0, 0.4, 0.6), (0, -0.4, 0.6)), "tail": ("body", (0, 0.4, 0.6), (0, 0.9, 0.7))}
    for number, (x, y) in enumerate([(0.2, 0.4), (-0.2, 0.4), (0.2, -0.4), (-0.2, -0.4)]):
        bones[f"leg{number}"] = ("body", (x, y, 0.6), (x, y, 0))
    scale = np.array([sign, sign, 1]) * size
    placed = {
        f"{name}_{key}": (top and f"{name}_{top}", head * scale, tail * scale)
        for key, (top, head, tail) in bones.items()
    }
    return scenes.rig(placed, name=name)


def test_an_animal_is_retargeted_by_a_map_alone():
    source, target = beast("fox", 1, 1), beast("wolf", 2, -1)
    scenes.turn(source, "fox_leg0", {0: (0, 0, 0), 10: (40, 0, 0)})
    scenes.key(source.pose.bones["fox_body"], "location", {0: (0, 0, 0), 10: (0, 1, 0)})
    with pytest.raises(api.BlockrigError, match="not-a-humanoid"):
        api.retarget(source, target)
    with pytest.raises(api.BlockrigError, match=r'"fox_tial".*nearest name is "fox_tail"'):
        api.retarget(source, target, mapping={"wolf_tail": "fox_tial"})
    api.retarget(source, target, mapping={name.replace("fox", "wolf"): name for name in source.data.bones.keys()})  # noqa: SIM118
    theirs, ours = (joints_of(rig, [f"{rig.name}_leg0>"], [5, 10]) for rig in (source, target))
    assert ours == pytest.approx(theirs * (-2, -2, 2), abs=0.03)


def test_the_panels_map_can_be_corrected_saved_and_loaded(tmp_path):
    source, target = walker(), starter("PLAYER")
    stored = target.data.blockrig.retargeting
    stored.source = source.armature
    bpy.ops.blockrig.find_bones()
    assert (stored.pairs["left_thigh"].source, stored.pairs["left_thigh"].target) == (
        source.bones["thigh L"],
        "leftLeg",
    )
    assert {"blockrig.save_bone_map", "blockrig.retarget"} <= set(sidebar()["retarget"])
    stored.pairs["head"].source = ""
    bpy.ops.blockrig.add_bone_pair()
    stored.pairs[-1].source, stored.pairs[-1].target = source.bones["head"], "cape"
    bpy.ops.blockrig.save_bone_map(filepath=str(tmp_path / "map.json"))
    assert json.loads((tmp_path / "map.json").read_text())["cape"] == source.bones["head"]
    bpy.ops.blockrig.find_bones()
    bpy.ops.blockrig.load_bone_map(filepath=str(tmp_path / "map.json"))
    bpy.ops.blockrig.retarget()
    scenes.go_to(15)
    turns = [target.pose.bones[name].matrix_basis.to_quaternion().angle for name in ("cape", "head")]
    assert np.degrees(turns[0]) > 20 and np.degrees(turns[1]) < 8


def saved_as(path, source):
    scenes.select(source.armature)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 60
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    elif path.suffix == ".bvh":
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=0, frame_end=60)
    elif path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)
    else:
        bpy.ops.export_scene.gltf(filepath=str(path))
    return path


@pytest.mark.parametrize("suffix", [".blend", ".bvh", ".fbx", ".glb"])
def test_a_file_is_retargeted_at_the_scenes_frame_rate_and_leaves_nothing_else_behind(tmp_path, suffix):
    source = walker("mixamo", 1)
    wanted, path = source.limbs(range(0, 61, 2)), saved_as(tmp_path / f"stroll{suffix}", source)
    scenes.reset()
    target = starter("PLAYER")
    bpy.context.scene.render.fps, data = 30, scenes.state()["data"]
    api.retarget(path, target)
    first, last = target.animation_data.action.frame_range
    assert scenes.state()["data"] == [*data[:3], ["stroll"]] and (bpy.context.scene.render.fps, last - first) == (
        30,
        90,
    )
    assert np.percentile(angles_between(wanted, starter_limbs(target, first + np.arange(0, 91, 3))), 90) < 3


@pytest.mark.parametrize(("kind", "to", "onto"), [("BIPED", "epicfight", "player"), ("PLAYER", "bedrock", "biped")])
def test_the_command_takes_the_clips_of_one_game_to_the_other(tmp_path, kind, to, onto):
    api.retarget(walker().armature, first := starter(kind))
    wanted = starter_limbs(first, FRAMES)
    (clip,) = (each for each in api.export(first, to, out=tmp_path, geometry=False).files if each.suffix == ".json")
    assert cli.main(["retarget", str(clip), "--onto", onto, "--out", str(tmp_path / "new.blend")]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new.blend"))
    (target,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    frames = np.array(FRAMES) / 20 * bpy.context.scene.render.fps
    assert np.percentile(angles_between(wanted, starter_limbs(target, frames)), 90) < 5


@pytest.mark.parametrize("name", ["a.bvh", "a.fbx", "a.glb", "a.blend", "a.json", "missing.bvh"])
def test_a_damaged_file_is_named_and_changes_nothing(tmp_path, name):
    target = starter("BIPED")
    if name != "missing.bvh":
        files.write(tmp_path / name, {"no": "motion"})
    before = scenes.state()
    with pytest.raises(api.BlockrigError) as caught:
        api.retarget(tmp_path / name, target)
    assert caught.value.report.errors[0].file == str(tmp_path / name) and scenes.state() == before


def with_ik_legs():
    own = Humanoid("mixamo", 4)
    scenes.select(own.armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = own.armature.data.edit_bones
    for side in "LR":
        control, shin = bones.new(f"ik.{side}"), bones[own.bones[f"shin {side}"]]
        shin.tail = bones[own.bones[f"foot {side}"]].head
        control.head, control.tail, control.use_deform = shin.tail, shin.head, False
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in "LR":
        ik = own.armature.pose.bones[own.bones[f"shin {side}"]].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = own.armature, f"ik.{side}", 2
    return own


def test_the_ik_controls_of_a_target_are_keyed_too():
    source, own = walker(), with_ik_legs()
    assert not api.retarget(source.armature, own.armature).warnings
    assert np.percentile(angles_between(source.limbs(FRAMES), own.limbs(FRAMES)), 90) < 5


def test_a_target_whose_bones_would_not_follow_is_refused():
    source, own = walker(), with_ik_legs()
    own.armature.pose.bones[own.bones["shin L"]].constraints[0].target = scenes.link("goal")
    before = scenes.state()
    with pytest.raises(api.BlockrigError, match="Constraints hold"):
        api.retarget(source.armature, own.armature)
    assert scenes.state() == before


def test_an_animal_whose_front_legs_are_named_like_arms_is_refused():
    source = beast("fox", 1, 1)
    for number, name in enumerate(["LeftLeg", "RightLeg", "LeftArm", "RightArm"]):
        source.data.bones[f"fox_leg{number}"].name = name
    scenes.turn(source, "LeftLeg", {0: (0, 0, 0), 10: (70, 0, 0), 60: (0, 0, 0)})
    with pytest.raises(api.BlockrigError, match="upper arm"):
        api.retarget(source, starter("PLAYER"))


def test_a_second_retargeting_brings_the_markers_and_makes_no_third_copy():
    source, target = walker(), starter("PLAYER")
    marker = source.armature.animation_data.action.pose_markers.new("step")
    api.retarget(source.armature, target)
    scenes.turn(target, "head", {5: (40, 0, 0)})
    for marker.frame in (10, 20):
        api.retarget(source.armature, target)
    assert [each.frame for each in target.animation_data.action.pose_markers] == [20]
    assert len(bpy.data.actions) == 3


def test_a_saved_map_serves_another_model(tmp_path):
    source, target = walker(), starter("PLAYER")
    target.data.blockrig.retargeting.source = source.armature
    bpy.ops.blockrig.find_bones()
    bpy.ops.blockrig.save_bone_map(filepath=str(tmp_path / "map.json"))
    api.retarget(source.armature, biped := starter("BIPED"), mapping=tmp_path / "map.json")
    assert angles_between(source.limbs(FRAMES), starter_limbs(biped, FRAMES)).max() < 3
