import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.core.render import png
from support import emote_game, scenes
from support.exports import meshes_of, read_json, refusal
from support.files import codes
from support.humanoids import Humanoid


def starter(kind="PLAYER"):
    bpy.context.scene.render.fps = 20
    bpy.ops.blockrig.add_model(kind=kind)
    return bpy.context.active_object


def export(folder, name="dance", **options):
    report = api.export(None, "emote", out=folder, namespace="fun", **options)
    return read_json(folder / f"assets/fun/player_animations/{name}.json"), report


def keyed_numbers(emote):
    return {
        f"{part}.{name}"
        for move in emote["moves"]
        for part, own in move.items()
        if isinstance(own, dict)
        for name in own
    }


def waving(**settings):
    armature = starter()
    armature.pose.bones["rightArm"].rotation_mode = "XYZ"
    scenes.turn(armature, "rightArm", {0: (0, 0, 0), 10: (-90, 0, 0), 20: (-120, 0, 0), 30: (-90, 0, 0)}, "LINEAR")
    action = scenes.name_action(armature, "dance")
    for name, value in settings.items():
        setattr(action.blockrig, name, value)
    return armature


def deformation(armature, bone):
    return np.array(
        armature.matrix_world @ armature.pose.bones[bone].matrix @ armature.data.bones[bone].matrix_local.inverted()
    )


@pytest.mark.parametrize("kind", ["PLAYER", "PLAYER_SLIM", "WIDE"])
@pytest.mark.parametrize("seed", range(2))
def test_every_part_of_a_player_is_where_blender_has_it_on_every_tick(tmp_path, kind, seed):
    armature, random = starter(kind), np.random.default_rng(seed)
    for bone in armature.pose.bones:
        if bone.name in ("root", "waist", "body", *emote_game.RESTS):
            scenes.turn(armature, bone.name, {frame: random.uniform(-50, 50, 3) for frame in (0, 9, 20)})
            scenes.key(bone, "location", {frame: random.uniform(-0.1, 0.1, 3) for frame in (0, 20)})
    scenes.key(armature.pose.bones["head"], "scale", {0: (1, 1, 1), 20: (1.5, 1, 0.7)})
    scenes.name_action(armature, "dance")
    document, report = export(tmp_path)
    worst = 0
    for tick in range(21):
        scenes.go_to(tick)
        for part in emote_game.RESTS:
            bone = "body" if part == "torso" else part
            (cube,) = (obj for obj in meshes_of(armature) if obj.name == bone)
            now = np.array([[*(cube.matrix_world @ each.co), 1] for each in cube.data.vertices]).T
            played = (
                emote_game.deformation(document["emote"], part, tick) @ np.linalg.inv(deformation(armature, bone)) @ now
            )
            worst = max(worst, 16 * np.linalg.norm(played - now, axis=0).max())
    assert worst < 0.25
    assert report.clips[0].distance_between_ticks.error >= report.clips[0].distance.error
    assert not report.warnings


def test_the_numbers_are_those_of_the_game(tmp_path):
    armature = starter()
    scenes.turn(armature, "rightArm", {0: (-90, 0, 0)})
    scenes.key(armature.pose.bones["rightLeg"], "location", {0: (0, 0.25 / 16, 0)})
    scenes.key(armature.pose.bones["root"], "location", {0: (0, 0.5, 0)})
    scenes.name_action(armature, "dance")
    first = export(tmp_path)[0]["emote"]["moves"][0]
    assert first["rightArm"] == {"pitch": -90, "yaw": 0, "roll": 0}
    assert (first["rightLeg"]["y"], first["body"]["y"]) == (12.25, 0.5)


def test_parts_that_a_clip_does_not_key_are_left_to_the_game(tmp_path):
    armature = waving()
    scenes.turn(armature, "head", {0: (0, 0, 0)})
    expected = {f"{part}.{name}" for part in ("rightArm", "head") for name in ("pitch", "yaw", "roll")}
    assert keyed_numbers(export(tmp_path)[0]["emote"]) == expected


def test_the_settings_reach_the_file(tmp_path):
    armature = waving(
        emote_title='Say "Hi"', emote_description="A wave", blend_in=4, blend_out=6, loop="LOOP", loop_from=10
    )
    armature.data.blockrig.emote_author, armature.data.blockrig.emote_icons = "Kim", True
    document, report = export(tmp_path)
    emote = document.pop("emote")
    assert document.items() >= {"version": 3, "name": 'Say "Hi"', "author": "Kim", "description": "A wave"}.items()
    assert [emote[name] for name in ("beginTick", "endTick", "stopTick", "isLoop", "returnTick")] == [
        4,
        34,
        40,
        True,
        15,
    ]
    assert ([move["tick"] for move in emote["moves"]], report.warnings) == ([4, 14, 24, 34], [])
    icon = png.decode_own_png((tmp_path / "assets/fun/player_animations/dance.png").read_bytes())
    assert 0.1 < icon[..., 3].mean() < 0.6
    bpy.data.actions["dance"].blockrig.loop_from = 5
    assert [each.code for each in export(tmp_path)[1].warnings] == ["loop-seam"]


def test_a_held_pose_loops_on_its_last_tick(tmp_path):
    waving(loop="HOLD")
    emote = export(tmp_path)[0]["emote"]
    assert (emote["isLoop"], emote["returnTick"], emote["endTick"]) == (True, 31, 31)
    assert [emote_game.value(emote, "rightArm", "pitch", tick) for tick in (30, 31)] == [-90, -90]


def test_a_held_clip_comes_back_as_one(tmp_path):
    waving(loop="HOLD")
    export(tmp_path)
    scenes.reset()
    bpy.context.scene.render.fps = 20
    api.import_files(tmp_path)
    action = bpy.data.actions["dance"]
    assert (action.blockrig.loop, action.blockrig.loop_from, action.frame_range[1]) == ("HOLD", 0, 30)


def test_a_loop_point_makes_a_clip_loop(tmp_path):
    waving(loop_from=10)
    emote = export(tmp_path)[0]["emote"]
    assert (emote["isLoop"], emote["returnTick"]) == (True, 11)


def test_motion_between_ticks_is_reported(tmp_path):
    armature = starter()
    bpy.context.scene.render.fps = 60
    scenes.turn(armature, "head", {0: (0, 0, 0), 4: (40, 0, 0), 12: (0, 0, 0)}, "LINEAR")
    scenes.name_action(armature, "dance")
    _, report = export(tmp_path)
    assert ("between-ticks" in codes(report), report.clips[0].angle.error < 0.5) == (True, True)


def direction(matrix):
    return matrix[:3, :3] @ (0, 0, -1)


def degrees_between(first, second):
    return np.degrees(np.arccos(np.clip(first @ second / np.linalg.norm(first) / np.linalg.norm(second), -1, 1)))


@pytest.mark.parametrize("bends", [False, True])
def test_the_biped_is_turned_round_and_its_limbs_bend_on_request(tmp_path, bends):
    armature = starter("BIPED")
    for bone, angles in (
        ("Torso", (15, 20, 0)),
        ("Chest", (15, 0, 10)),
        ("Arm_R", (50, 0, 20)),
        ("Hand_R", (70, 0, 0)),
        ("Thigh_L", (40, 0, 0)),
        ("Leg_L", (-60, 0, 0)),
    ):
        scenes.turn(armature, bone, {0: (0, 0, 0), 10: angles})
    scenes.name_action(armature, "dance")
    document, report = export(tmp_path, bends=bends)
    scenes.go_to(10)
    for part, bones in (("rightArm", ("Arm_R", "Hand_R")), ("leftLeg", ("Thigh_L", "Leg_L"))):
        upper, lower = (direction(deformation(armature, bone)) * (-1, -1, 1) for bone in bones)
        played = [direction(emote_game.deformation(document["emote"], part, 10, is_half)) for is_half in (False, True)]
        wanted = (upper, lower) if bends else (upper + lower,) * 2
        assert max(map(degrees_between, played, wanted)) < 1
    assert ("bends-lost" in codes(report)) != bends
    if bends:
        assert [
            emote_game.value(document["emote"], part, "bend", 10) for part in ("rightArm", "leftLeg")
        ] == pytest.approx([-70, 60], abs=1)


def test_any_humanoid_walks_as_the_player(tmp_path):
    bpy.context.scene.render.fps = 20
    Humanoid("mixamo").walk_and_jump("dance", frames=20)
    document, report = export(tmp_path)
    assert "retargeted" in codes(report)
    pitches = [
        [emote_game.value(document["emote"], part, "pitch", tick) for tick in range(20)]
        for part in ("leftLeg", "rightLeg")
    ]
    assert np.corrcoef(pitches)[0, 1] < -0.3
    assert all(direction(emote_game.deformation(document["emote"], part, 3))[2] < -0.5 for part in ("leftLeg", "torso"))


def test_a_rig_that_is_no_humanoid_is_refused():
    armature = scenes.limb()
    scenes.turn(armature, "body", {0: (0, 0, 0), 5: (9, 0, 0)})
    assert [error.code for error in refusal(armature, "emote")] == ["not-a-humanoid"]


def test_a_renamed_clip_leaves_nothing_behind_after_the_fix(tmp_path):
    waving().data.blockrig.emote_icons = True
    export(tmp_path)
    bpy.data.actions["dance"].name = "jig"
    assert "left-over" in codes(export(tmp_path, "jig")[1])
    export(tmp_path, "jig", fix=True)
    assert sorted(path.name for path in tmp_path.rglob("player_animations/*")) == ["jig.json", "jig.png"]


def test_the_export_operator_writes_the_clips(tmp_path):
    waving()
    bpy.ops.blockrig.export_emote(directory=str(tmp_path))
    assert (tmp_path / "assets/player/player_animations/dance.json").is_file()
