"""Feet that do not slide, and the head that looks at its target."""

import math

import bpy
import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.exports import read_json
from support.mobs import LEG, PX, Run, add_clip, biped, deformations
from support.packs import Pack


def stepping(mob, name, pixels, lift=2.0, stance=12):
    """Each foot goes back by `pixels` on the ground in `stance` of 20 frames, and comes forward through the air."""
    mob.animation_data_create().action = None
    for leg, start in (("legL", 0), ("legR", 10)):
        keys = {}
        for frame in range(21):
            since = (frame - start) % 20
            swing = max(since - stance, 0) / (20 - stance)
            forwards = pixels * (0.5 - min(since / stance, 1) + swing)
            keys[frame] = (0, lift * math.sin(math.pi * swing) * PX, forwards * PX)
        scenes.key(mob.pose.bones[leg], "location", keys, "LINEAR")
    return scenes.name_action(mob, name, keep_active=False)


def stride_of(pack, clip="walk"):
    (found,) = (each for each in pack.report.findings if each.code == "stride" and each.clip == clip)
    return float(found.args["stride"])


@pytest.mark.parametrize(
    ("name", "scenario", "blocks_a_second", "inputs"),
    [
        ("walk", "walk", 2, {}),
        ("walk", "walk", 0.75, {"modified_move_speed": 0.15, "ground_speed": 0.75}),
        ("walk", "run", 5.6, {}),
        ("run", "run", 5.6, {}),
        ("sneak", "walk", 2, {"is_sneaking": 1}),
    ],
)
def test_a_planted_foot_stays_where_it_is_in_the_world(tmp_path, name, scenario, blocks_a_second, inputs):
    mob = biped("idle")
    stepping(mob, name, pixels=15)
    pack = Pack(tmp_path, mob, pack="entity")
    # The ground passes by 15 px in 12 of the 20 frames.
    assert stride_of(pack, name) == pytest.approx(15 / 16 * 20 / 12, rel=0.02)
    frames = Run(tmp_path, scenario, **inputs).frames
    soles = np.array([deformations(pack.geometry, frame)["legL"] @ (2 * PX, 0, 0, 1) for frame in frames])
    in_world = soles[:, 1] - blocks_a_second * np.array([frame["time"] for frame in frames])
    is_planted = (soles[1:, 2] < 1e-4) & (soles[:-1, 2] < 1e-4)
    assert is_planted.sum() > 100
    assert np.abs(np.diff(in_world)[is_planted]).max() * 60 < 0.03 * blocks_a_second


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_a_stiff_leg_covers_its_swing_twice_in_a_round(tmp_path, interpolation):
    mob = biped("walk")
    for curve in scenes.curves(bpy.data.actions["walk"]):
        for point in curve.keyframe_points:
            point.interpolation = interpolation
        curve.update()
    assert stride_of(Pack(tmp_path, mob, pack="entity")) == pytest.approx(
        4 * LEG * math.sin(math.radians(30)) * PX, rel=0.03
    )


def test_an_eased_swing_with_a_lifted_return_covers_the_whole_of_its_way_back(tmp_path):
    mob = biped("idle")
    scenes.turn(mob, "legL", {0: (-25, 0, 0), 10: (25, 0, 0), 20: (-25, 0, 0)}, "BEZIER")
    scenes.key(mob.pose.bones["legL"], "location", {0: (0, 0, 0), 10: (0, 0, 0), 15: (0, 3 * PX, 0), 20: (0, 0, 0)})
    scenes.name_action(mob, "walk", keep_active=False)
    covered = 4 * LEG * math.sin(math.radians(25)) * PX
    assert stride_of(Pack(tmp_path, mob, pack="entity")) == pytest.approx(covered, rel=0.06)


def test_the_stride_setting_beats_the_feet_and_the_clock_stands_while_the_mob_does(tmp_path):
    mob = biped("walk")
    bpy.data.actions["walk"].blockrig.stride = 4
    pack = Pack(tmp_path, mob, pack="entity")
    assert "Its feet cover 1.50" in pack.finding("stride").message
    leg = Run(tmp_path, "walk").angles("legL")
    assert np.abs(leg[[0, 30, 60, 120]]) == pytest.approx([30, 0, 30, 30], abs=0.5) and leg[0] * leg[60] < 0
    assert np.ptp(Run(tmp_path, "walk", modified_distance_moved=3).angles("legL")) == 0


@pytest.mark.parametrize(
    ("fault", "words"), [("arms", "No foot"), ("travels", "carries the model"), ("backwards", "+Y")]
)
def test_a_walk_that_has_no_stride_still_plays_and_says_why(tmp_path, fault, words):
    mob = biped("idle")
    if fault == "arms":
        add_clip(mob, "walk")
    elif fault == "backwards":
        stepping(mob, "walk", pixels=-10)
    else:
        scenes.play(mob, add_clip(mob, "walk"))
        for leg in ("legL", "legR"):
            scenes.key(mob.pose.bones[leg], "location", {0: (0, 0, 0), 10: (0, 0, 1)})
    pack = Pack(tmp_path, mob, pack="entity")
    assert words in pack.finding("feet-slide").message
    assert ("anim_time_update" in pack.clips["walk"]) == (fault == "backwards")
    run = Run(tmp_path, "walk")
    assert run.clips_at(1) == {"walk"} and run.at(1)["bones"] != run.at(1.2)["bones"]


def test_a_clock_of_the_users_own_stays(tmp_path):
    mob = biped("walk")
    bpy.data.actions["walk"].blockrig.anim_time_update = "q.life_time * 2"
    assert Pack(tmp_path, mob, pack="entity").clips["walk"]["anim_time_update"] == "q.life_time * 2"


def gaze(pack, bone="head", **inputs):
    """How many degrees down, and to the mob's right, the front of a bone points."""
    front = deformations(pack.geometry, Run(pack.folder, seconds=1, **inputs).at(1))[bone][:3, :3] @ (0, -1, 0)
    return math.degrees(-math.asin(front[2])), math.degrees(math.atan2(-front[0], -front[1]))


def test_the_head_looks_on_top_of_the_clips_and_within_its_limits(tmp_path):
    mob = biped()
    add_clip(mob, "idle", {"head": {0: 10, 20: 10}})
    pack = Pack(tmp_path, mob, pack="entity")
    own, _ = gaze(pack)
    # The game's own clip gives the head the target's two angles as they are.
    as_the_game = deformations(pack.geometry, {"bones": {"head": {"rotation": [0, 30, 0]}}})["head"][:3, :3] @ (
        0,
        -1,
        0,
    )
    to_the_right = math.degrees(math.atan2(-as_the_game[0], -as_the_game[1]))
    assert abs(own) == pytest.approx(10) and abs(to_the_right) == pytest.approx(30)
    assert gaze(pack, target_x_rotation=20, target_y_rotation=30) == pytest.approx((own + 20, to_the_right))
    assert gaze(pack, target_x_rotation=-80, target_y_rotation=170) == pytest.approx((own - 40, 2 * to_the_right))
    mob.data.blockrig.look_sideways = 15
    assert gaze(Pack(tmp_path, mob, pack="entity"), target_y_rotation=170)[1] == pytest.approx(to_the_right / 2)


@pytest.mark.parametrize("tail", [(0, -0.25, 1), (0, -0.2, 1.2), (0.1, -0.2, 1.1)])
def test_a_head_below_a_bone_with_a_rest_rotation_turns_about_the_mobs_axes(tmp_path, tail):
    mob = scenes.rig({"neck": (None, (0, 0, 1), tail), "Head": ("neck", (0, -0.25, 1.2), (0, -0.25, 1.5))})
    scenes.to_bone(scenes.box(at=(0, -4, 22)), mob, "Head")
    upright = gaze(Pack(tmp_path / "a", mob, pack="entity"), "Head", target_y_rotation=25)
    mob.data.bones["neck"].blockrig.keep_rotation = True
    pack = Pack(tmp_path / "b", mob, pack="entity")
    assert any(pack.bones["neck"]["rotation"])
    assert gaze(pack, "Head", target_y_rotation=25) == pytest.approx(upright, abs=4)
    assert gaze(pack, "Head", target_x_rotation=25) == pytest.approx((25, 0), abs=4)


def test_the_head_can_be_chosen_or_switched_off_and_keeps_a_new_name(tmp_path):
    mob = biped("walk")
    scenes.select(mob)
    assert bpy.ops.blockrig.set_head(bone="body") == {"FINISHED"}
    mob.data.bones["body"].name = "torso"
    api.export(mob, out=tmp_path / "a", pack="entity")
    assert set(Run(tmp_path / "a", target_y_rotation=30).at(1)["bones"]) == {"torso"}
    mob.data.blockrig.head_look = "OFF"
    api.export(mob, out=tmp_path / "b", pack="entity")
    assert "look" not in str(read_json(tmp_path / "b/entity/mob.entity.json"))


@pytest.mark.parametrize(("name", "looks"), [("mixamorig:Head", True), ("DEF-head.001", True), ("forehead", False)])
def test_the_head_is_guessed_and_missed_only_if_it_was_asked_for(tmp_path, name, looks):
    mob = biped("walk")
    mob.data.bones["head"].name = name
    pack = Pack(tmp_path, mob, pack="entity")
    assert ("look_at_target" in pack.description["animations"]) == looks and not pack.warnings
    mob.data.blockrig.head_look = "ON"
    assert Pack(tmp_path, mob, pack="entity").warnings == (set() if looks else {"no-head"})
