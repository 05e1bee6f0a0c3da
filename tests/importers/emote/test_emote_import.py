import json
import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blockrig import api
from support import emote_game, scenes
from support.exports import read_json
from support.files import codes, write


@pytest.fixture
def folder(tmp_path):
    bpy.context.scene.render.fps = 20
    return tmp_path / "assets/fun/player_animations"


def emote(*moves, version=3, **fields):
    return {"version": version, "name": "Jig", "emote": {"endTick": 20, "moves": list(moves), **fields}}


def animations(bones, **fields):
    return {"format_version": "1.8.0", "animations": {"jig": {"animation_length": 1, "bones": bones, **fields}}}


def imported(folder, content):
    report = api.import_files(write(folder / "jig.json", content))
    return bpy.data.objects["emotes"], report


def carried(bone, point, tick):
    """Returns where a point of a Bedrock file is at a tick."""
    armature = bpy.data.objects["emotes"]
    scenes.go_to(tick)
    matrix = armature.pose.bones[bone].matrix @ armature.data.bones[bone].matrix_local.inverted()
    return tuple((matrix @ (Vector(point).xzy / 16)).xzy * 16)


def pitch_at(tick, bone="head"):
    _, y, z = np.subtract(carried(bone, (0, 1, 0), tick), carried(bone, (0, 0, 0), tick))
    return math.degrees(math.atan2(-z, y))


@pytest.mark.parametrize(
    ("part", "numbers", "point", "expected"),
    [
        ("rightArm", {"pitch": -90}, (-6, 12, 1), (-6, 21, -10)),
        ("right_leg", {"x": -1.9, "y": 12.25}, (-2, 0, 0), (-2, -0.25, 0)),
        ("body", {"y": 0.5, "pitch": 30}, (0, 22, 0), (0, 20 + 10 * math.cos(math.pi / 6), 5)),
    ],
)
def test_the_numbers_of_a_part_mean_what_they_do_in_the_game(folder, part, numbers, point, expected):
    imported(folder, emote({"tick": 0, part: numbers}))
    assert carried(part.replace("_l", "L"), point, 5) == pytest.approx(expected, abs=0.01)


def test_tracks_with_their_own_ticks_play_as_in_the_game(folder):
    random = np.random.default_rng(1)
    moves = [
        {"tick": tick, part: {name: rest + random.uniform(-spread, spread)}}
        for part, place in {**emote_game.RESTS, "body": (0, 0, 0)}.items()
        for name, rest, spread in (
            *zip("xyz", place, [0.4] * 3, strict=True),
            *((name, 0, 60) for name in ("pitch", "yaw", "roll")),
        )
        for tick in (0, int(random.integers(2, 18)), 20)
    ]
    content = emote(*sorted(moves, key=lambda move: move["tick"]))
    imported(folder, content)
    for tick in (3, 7.5, 16):
        for part in emote_game.RESTS:
            x, y, z, _ = emote_game.deformation(content["emote"], part, tick) @ (0.2, 0.1, 1, 1) * 16
            assert carried(part, (3.2, 16, 1.6), tick) == pytest.approx((x, z, y), abs=0.25)


@pytest.mark.parametrize(
    ("first", "second", "fields", "at_a_quarter"),
    [
        ("inQuad", "linear", {}, 2.5),
        ("linear", "EASEINQUAD", {"easeBeforeKeyframe": True}, 2.5),
        ("linear", "inQuad", {}, 10),
        ("easeOutCubic", "linear", {}, 23.125),
        ("InQuint", "linear", {}, 40 / 4**5),
        ("constant", "linear", {}, 0),
    ],
)
def test_an_easing_shapes_the_span_that_the_file_says(folder, first, second, fields, at_a_quarter):
    imported(
        folder,
        emote(
            {"tick": 0, "easing": first, "head": {"pitch": 0}},
            {"tick": 20, "easing": second, "head": {"pitch": 40}},
            **fields,
        ),
    )
    assert pitch_at(5) == pytest.approx(at_a_quarter, abs=0.01)
    assert max(len(curve.keyframe_points) for curve in scenes.curves(bpy.data.actions["jig"])) == 2


def test_radians_whole_turns_and_a_late_first_key(folder):
    moves = [
        {"tick": 0, "head": {"pitch": 0}},
        {"tick": 20, "turn": 1, "head": {"pitch": 0}},
        {"tick": 10, "torso": {"pitch": 1}},
    ]
    imported(folder, emote(*moves, degrees=False))
    assert (pitch_at(5), pitch_at(5, "torso")) == pytest.approx((90, math.degrees(0.5)), abs=0.2)


def test_before_version_3_the_torso_is_the_whole_player_and_its_bend_carries_the_head(folder):
    imported(folder, emote({"tick": 0, "torso": {"y": 1, "bend": 90}}, version=2))
    assert carried("head", (0, 24, 0), 5) == pytest.approx((0, 34, -6), abs=0.01)
    assert carried("leftLeg", (2, 0, 0), 5) == pytest.approx((2, 16, 0), abs=0.01)


def test_settings_arrive_and_an_edited_emote_keeps_them_and_its_free_numbers(folder):
    moves = [
        {"tick": tick, "leftArm": {"roll": roll, "bend": -40}} for tick, roll in ((4, 0), (8, 30), (14, 60), (20, 30))
    ]
    content = emote(*moves, beginTick=4, isLoop="true", returnTick=9, stopTick=25) | {
        "author": "Kim",
        "uuid": "u",
        "bages": [],
    }
    armature, _ = imported(folder, content)
    before = (folder / "jig.json").read_bytes()
    assert api.export(armature, "emote", out=folder.parents[2]).written == []
    scenes.turn(armature, "head", {0: (10, 0, 0)})
    api.export(armature, "emote", out=folder.parents[2])
    written = read_json(folder / "jig.json")
    assert written.items() >= {"name": "Jig", "author": "Kim", "uuid": "u", "bages": []}.items()
    assert [written["emote"][name] for name in ("beginTick", "endTick", "stopTick", "returnTick")] == [4, 20, 25, 9]
    assert written["emote"]["moves"][0]["leftArm"] == {"roll": 0, "bend": -40}
    assert (folder / "jig.json.bak").read_bytes() == before


def test_an_emote_goes_back_into_the_games_folder_and_a_new_title_leaves_its_keys(folder, tmp_path):
    original = emote({"tick": 0, "head": {"pitch": 0}}, {"tick": 20, "easing": "EASEINOUTQUAD", "head": {"pitch": 40}})
    path = write(tmp_path / "emotes/My Jig.json", original)
    api.import_files(path)
    (action,) = bpy.data.actions
    for title in ("Reel", "Reel", "Jig"):
        action.blockrig.emote_title = title
        assert not api.export(None, "emote", out=path.parent).warnings
        assert read_json(path) == original | {"name": title}
    action.blockrig.blend_out = 9
    assert api.export(None, "emote", out=path.parent).files == [path]
    assert read_json(path)["emote"]["stopTick"] == 29


def test_a_missing_end_is_named(folder):
    path = write(folder / "jig.json", {"emote": {"moves": [{"tick": 1, "head": {"pitch": 9}}]}})
    assert [each.path for each in api.check_files(path).warnings] == ["$.emote.endTick"]


def test_a_bedrock_style_file_plays_with_molang_bends_and_single_axes(folder):
    head = {"0": {"vector": [0, "pal.disabled", 0]}, "1": {"vector": [40, "pal.skip", 0], "easingX": "easeInQuad"}}
    bones = {
        "head": {"rotation": head},
        "right_arm": {"rotation": ["q.anim_time * -80", 0, 0]},
        "left_leg": {"bend": {"value": 90}},
    }
    _, report = imported(folder, animations(bones | {"tail": {"scale": 2}}))
    assert (pitch_at(5), pitch_at(5, "rightArm")) == pytest.approx((2.5, -20), abs=0.2)
    assert carried("leftShin", (1.9, 0, 0), 5) == pytest.approx((1.9, 6, 6), abs=0.01)
    assert codes(report) == ["unused-track"]


def test_a_further_pivot_is_baked_into_the_parts_that_hang_on_it(folder):
    content = animations({"hip": {"rotation": {"0": [0, 0, 0], "1": [90, 0, 0]}}})
    imported(
        folder, content | {"model": {"hip": {"pivot": [0, 12, 0]}}, "parents": {"head": "hip", "right_arm": "hip"}}
    )
    assert carried("head", (0, 24, 0), 20) == pytest.approx((0, 12, -12), abs=0.05)
    assert carried("leftArm", (5, 22, 0), 20) == pytest.approx((5, 22, 0), abs=0.05)


def test_an_edited_clip_leaves_the_file_that_it_shared(folder):
    content = animations({"head": {"rotation": [10, 0, 0]}})
    content["animations"]["bow"] = {"loop": True, "bones": {"torso": {"rotation": [30, 0, 0]}}}
    armature, _ = imported(folder, content)
    bpy.data.actions["jig"].blockrig.blend_in = 2
    for _ in range(2):
        api.export(armature, "emote", out=folder.parents[2])
    assert list(read_json(folder / "jig.json")["animations"]) == ["bow"]
    assert sorted(path.name for path in folder.glob("*.json")) == ["jig.json", "jig_emote.json"]


def test_a_pack_comes_onto_one_player_and_is_drawn(folder, tmp_path):
    write(folder / "nod.json", animations({"head": {"rotation": {"0": [0, 0, 0], "1": [30, 0, 0]}}}))
    (folder / "wave.json").write_bytes(json.dumps(emote({"tick": 0, "leftArm": {"roll": -90}})).encode("utf-8-sig"))
    api.import_files(tmp_path)
    assert (bpy.data.armatures.keys(), bpy.data.actions.keys()) == (["emotes"], ["jig", "wave"])
    assert api.preview(tmp_path, out=tmp_path / "sheet.png").findings == api.check_files(tmp_path).findings == []


def test_an_emote_can_be_retargeted_onto_another_rig(folder):
    bpy.ops.blockrig.add_model(kind="PLAYER")
    path = write(
        folder / "jig.json", emote({"tick": 0, "rightArm": {"pitch": 0}}, {"tick": 20, "rightArm": {"pitch": -90}})
    )
    api.retarget(path, "player")
    scenes.go_to(20)
    assert bpy.data.objects["player"].pose.bones["rightArm"].vector.normalized().y < -0.98


@pytest.mark.parametrize(
    ("content", "path"),
    [
        (emote(version=4), "$.version"),
        (emote(isLoop=True, returnTick=50), "$.emote.returnTick"),
        (emote({"tick": "soon"}), "$.emote.moves[0].tick"),
        (emote({"tick": 1, "head": {"yaw": "left"}}), "$.emote.moves[0].head.yaw"),
        (emote(endTick=1e8), "$.emote"),
        (animations({"head": {"rotation": {"0": [1, 2]}}}), "$.animations.jig.bones.head.rotation.0"),
        (animations({}, model={"a": {"pivot": [0, 0, 0]}}, parents={"a": "head", "head": "a"}), "$.animations.jig"),
    ],
)
def test_a_broken_file_names_its_place_in_check_and_import(folder, content, path):
    with pytest.raises(api.BlockrigError) as caught:
        imported(folder, content)
    assert [error.path for error in (*caught.value.report.errors, *api.check_files(folder / "jig.json").errors)] == [
        path
    ] * 2
    assert not bpy.data.objects
