"""What a mob does with clips that have only their names, as the simulator runs the exported pack."""

import bpy
import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.exports import Export, Truth, read_json
from support.mobs import TURNS, Run, add_clip, biped, deformations
from support.packs import Pack

SETS_OFF_AND_STOPS = "(q.life_time > 1 && q.life_time < 2.6) * 0.4"


def swings_at(*seconds):
    return " + ".join(
        f"(q.life_time > {each} && q.life_time <= {each} + 0.3) * (q.life_time - {each}) / 0.3" for each in seconds
    )


@pytest.fixture
def mob():
    return biped("idle", "walk", "attack", "death")


def exported(armature, folder, **options):
    pack = Pack(folder, armature, pack="entity", **options)
    assert not pack.warnings and not pack.checked.warnings
    return folder


def test_a_tour_gives_no_warning_and_reaches_every_clip(mob, tmp_path):
    run = Run(exported(mob, tmp_path), "tour", seconds=None)
    assert not run.report.warnings
    assert {name for _, name in run.starts(*TURNS)} == {"idle", "walk", "attack", "death"}


@pytest.mark.parametrize("speed", [SETS_OFF_AND_STOPS, "(math.mod(q.life_time, 0.14) > 0.07) * 0.4"])
def test_it_sets_off_and_stops_without_a_jump(mob, tmp_path, speed):
    run = Run(exported(mob, tmp_path), modified_move_speed=speed)
    # The walk alone turns the arm by 160° in 0.75 s, which is 3.6° a frame. A fade adds 60° in 12 frames at most.
    assert 3 < run.largest_step() < 9
    if speed == SETS_OFF_AND_STOPS:
        assert [run.clips_at(time) for time in (0.9, 1.1, 2, 3)] == [{"idle"}, {"idle", "walk"}, {"walk"}, {"idle"}]


def test_a_strike_looks_as_in_blender_while_the_legs_walk_on(mob, tmp_path):
    pack = Pack(tmp_path, mob, pack="entity")
    walking, striking = Run(tmp_path, "walk"), Run(tmp_path, "walk", attack_time=swings_at(1))
    assert np.array_equal(striking.angles("legL"), walking.angles("legL")) and np.ptp(walking.angles("legL")) > 55
    scenes.play(mob, bpy.data.actions["attack"])
    # The swing is first seen one frame of the trace after the first second.
    for frame in (4, 10, 17):
        played = deformations(pack.geometry, striking.at(1 + 1 / 60 + frame / 20))
        degrees, pixels = Truth(mob, [frame]).errors(frame, {"arm": played["arm"]})
        assert degrees < 0.5 and pixels < 0.25
    # The strike turns by 4° a frame, and its fade takes six frames to make up the walk's 40° and its own first 24°.
    assert striking.largest_step() < 4 + (40 + 24) / 6
    assert np.array_equal(striking.angles("arm")[140:], walking.angles("arm")[140:])


def test_a_strike_that_keys_the_legs_or_moves_and_scales_a_bone_takes_those_over(tmp_path):
    mob = biped("walk")
    for name, location, scale in (("walk", (0, 0.2, 0), 1.5), ("attack", (0, 0, 0.3), 0.5)):
        if name == "attack":
            add_clip(mob, name, {"legL": {0: 0, 10: 70, 20: 70}})
        scenes.play(mob, bpy.data.actions[name])
        scenes.key(mob.pose.bones["head"], "location", {0: location, 20: location})
        scenes.key(mob.pose.bones["body"], "location", {0: location, 20: location})
        scenes.key(mob.pose.bones["body"], "scale", {0: (scale,) * 3, 20: (scale,) * 3})
    pack = Pack(tmp_path, mob, pack="entity")
    run = Run(tmp_path, "walk", attack_time=swings_at(1))
    played = deformations(pack.geometry, run.at(1.8))
    degrees, pixels = Truth(mob, [15]).errors(15, {name: played[name] for name in ("legL", "body", "head")})
    assert degrees < 0.5 and pixels < 0.25
    # It ends away from the rest pose, and fades out from there.
    assert np.abs(np.diff(run.angles("legL"))).max() < 14


@pytest.mark.parametrize("swings", [(0.5, 2, 3.5), (0.5, 1.55, 2.6), (0.5, 0.9, 1.9), (0.5, 0.8, 1.9)])
def test_every_swing_gets_a_whole_strike(mob, tmp_path, swings):
    run = Run(exported(mob, tmp_path), seconds=5, attack_time=swings_at(*swings))
    arm = np.abs(run.angles("arm"))
    peaks = [
        index for index in range(1, len(arm) - 1) if arm[index] > 115 and arm[index - 1] < arm[index] >= arm[index + 1]
    ]
    assert len(peaks) == 3 and np.diff(peaks).min() >= 60
    assert not run.report.warnings and run.largest_step() < 9


def test_a_swing_that_rests_below_zero_or_falls_slowly_gives_one_strike(mob, tmp_path):
    pack = exported(mob, tmp_path)
    there_and_back = "math.max(1 - math.abs(q.life_time - 1) / 0.3, -1)"
    assert Run(pack, attack_time=there_and_back).starts("attack") == [(0.7, "attack")]


def test_a_strike_with_a_whole_turn_is_not_wound_back(tmp_path):
    mob = biped("idle")
    add_clip(mob, "attack", {"body": {0: 0, 10: 170, 20: 340, 21: 357}})
    # It turns by 5.7° a frame, and by twice that at the end of its fade in. To wind it back would take 40° a frame.
    assert Run(exported(mob, tmp_path), "attack").largest_step() < 2 * 5.7


def test_death_breaks_off_a_strike_and_keeps_its_last_pose(mob, tmp_path):
    pack = Pack(tmp_path, mob, pack="entity")
    run = Run(tmp_path, "die", attack_time=swings_at(0.2, 2), target_y_rotation=40)
    assert list(run.at(3)["clips"]) == ["animation.mob.death"] and not run.report.warnings
    scenes.play(mob, bpy.data.actions["death"])
    degrees, pixels = Truth(mob, [10]).errors(10, deformations(pack.geometry, run.at(4)))
    assert degrees < 0.5 and pixels < 0.25
    assert "tips the mob" in pack.finding("death-in-the-game").message


@pytest.mark.parametrize(
    ("scenario", "inputs", "expected"),
    [
        *((name, {}, name) for name in ("walk", "run", "swim")),
        ("stand", {}, "idle"),
        ("walk", {"modified_move_speed": 0.9}, "run"),
        ("walk", {"is_sneaking": 1}, "sneak"),
        ("walk", {"is_sitting": 1}, "sit"),
        ("stand", {"is_sitting": 1, "is_sleeping": 1}, "sleep"),
        ("walk", {"is_on_ground": "q.life_time < 0.5", "vertical_speed": 4}, "jump"),
        ("walk", {"is_on_ground": "q.life_time < 0.2", "vertical_speed": "4 - 8 * q.life_time"}, "fall"),
        ("walk", {"is_on_ground": "q.life_time > 0.4", "vertical_speed": -4}, "walk"),
        ("swim", {"vertical_speed": -4}, "swim"),
    ],
)
def test_each_state_has_its_own_clip_alone(tmp_path, scenario, inputs, expected):
    mob = biped("idle", "walk", "run")
    for name in ("sneak", "swim", "jump", "fall", "sit", "sleep"):
        add_clip(mob, name)
    assert Run(exported(mob, tmp_path), scenario, **inputs).clips_at(0.9) == {expected}


def test_a_flier_flies_on_after_its_jump_and_falls_only_when_it_plunges(tmp_path):
    mob = biped("idle")
    for name in ("fly", "jump", "fall"):
        add_clip(mob, name)
    run = Run(exported(mob, tmp_path), is_on_ground="q.life_time < 0.5", vertical_speed="q.life_time < 3 ? 2 : -15")
    assert [name for _, name in run.starts("idle", "fly", "jump", "fall")] == ["idle", "jump", "fly", "fall"]


def test_a_run_alone_is_played_at_any_speed(tmp_path):
    assert Run(exported(biped("idle", "run"), tmp_path), "walk").clips_at(1) == {"run"}


def test_variants_take_turns_and_other_names_are_not_played(tmp_path):
    mob = biped()
    for name in ("Idle_A", "Idle_B", "Lie_Idle", "zombie.attack", "zombie.attack2", "Hit_A", "Hit_B"):
        add_clip(mob, name)
    for name in ("Walking_A", "Walking_B", "Walking_Backwards"):
        add_clip(mob, name, TURNS["walk"])
    pack = Pack(tmp_path, mob, pack="entity")
    assert pack.finding("no-condition").args["clips"] == '"Lie_Idle", "Walking_Backwards"'
    for scenario, names in (
        ("stand", ["idle_a", "idle_b"]),
        ("walk", ["walking_a", "walking_b"]),
        ("attack", ["attack", "attack2"]),
        ("hurt", ["hit_a", "hit_b"]),
    ):
        run = Run(tmp_path, scenario, seconds=7)
        assert [name for _, name in run.starts(*names)][:4] == names * 2 and not run.report.warnings


def test_a_blow_does_not_break_off_a_strike(mob, tmp_path):
    add_clip(mob, "hurt", {"head": {0: 0, 3: -30, 6: 0}})
    run = Run(exported(mob, tmp_path), "hurt", attack_time=swings_at(0.3))
    assert run.starts("attack", "hurt") == [(0.3, "attack"), (2.5, "hurt")]


def test_a_layer_adds_to_all_and_an_extra_waits_for_a_pause(mob, tmp_path):
    add_clip(mob, "nod", {"head": {0: 5, 10: 10, 20: 5}}, role="LAYER")
    add_clip(mob, "wave", role="OCCASIONAL")
    pack = exported(mob, tmp_path)
    standing, walking = Run(pack, seconds=40), Run(pack, "walk", seconds=20)
    assert np.abs(standing.angles("head")).min() > 4.5 and walking.clips_at(19) == {"walk", "nod"}
    times = [time for time, _ in standing.starts("wave")]
    assert 3 <= len(times) <= 9 and np.ptp(np.diff(times)) > 0.2 and not walking.starts("wave")
    assert Run(pack, "die").clips_at(2) == {"death"}


def test_the_role_setting_beats_the_name_and_decides_the_loop(tmp_path):
    mob = biped("idle", "attack")
    bpy.data.actions["attack"].blockrig.role = "NONE"
    add_clip(mob, "Lie_Idle", role="SLEEP")
    add_clip(mob, "trot", TURNS["walk"], role="WALK")
    pack = Pack(tmp_path, mob, pack="entity", behavior_pack=True)
    assert pack.clips["trot"]["loop"] is True and pack.finding("no-condition").clip == "attack"
    assert Run(tmp_path, "walk").clips_at(3) == {"trot"} and Run(tmp_path, "attack").clips_at(0.8) == {"idle"}
    assert Run(tmp_path, is_sleeping=1).clips_at(1) == {"lie_idle"}


def test_play_when_wins_and_the_clips_of_lesser_roles_make_way(mob, tmp_path):
    bpy.data.actions["attack"].blockrig.condition = "q.is_on_fire"
    add_clip(mob, "walk_angry", TURNS["run"], condition="q.is_angry")
    pack = exported(mob, tmp_path)
    assert not Run(pack, "attack").starts("attack") and Run(pack, is_on_fire=1).clips_at(0.5) == {"idle", "attack"}
    assert Run(pack, "walk").clips_at(1) == {"walk"} and Run(pack, "walk", is_angry=1).clips_at(1) == {"walk_angry"}


def test_each_variant_model_plays_its_own_clips_by_role(mob, tmp_path):
    baby = biped(name="baby")
    baby.data.blockrig.variant_of, baby.data.blockrig.variant_condition = mob, "q.is_baby"
    own = [add_clip(baby, name, TURNS[name[5:]]) for name in ("baby_walk", "baby_attack")]
    for action in own:
        baby.animation_data.nla_tracks.new().strips.new(action.name, 0, action).mute = True
    for name in ("idle", "walk", "attack", "death"):
        mob.animation_data.nla_tracks.new().strips.new(name, 0, bpy.data.actions[name]).mute = True
    api.export(mob, out=tmp_path, pack="entity")
    for is_baby, expected in ((0, {"walk", "attack"}), (1, {"baby_walk", "baby_attack"})):
        assert Run(tmp_path, "walk", is_baby=is_baby, attack_time=swings_at(1)).clips_at(1.5) == expected


def test_without_a_pack_the_clips_are_plain_and_into_the_pack_they_keep_their_fields(mob, tmp_path):
    plain = Export(mob).clips
    assert "anim_time_update" not in plain["walk"] and plain["death"]["loop"] is False
    api.export(mob, out=tmp_path, pack="entity")
    file = tmp_path / "animations/mob.animation.json"
    wired = read_json(file)
    assert not api.export(mob, out=tmp_path).written and not api.export(mob, out=tmp_path, actions=["walk"]).written
    assert not api.export(mob, out=tmp_path, pack="entity", actions=["idle"]).written
    assert read_json(file) == wired and wired["animations"]["animation.mob.death"]["loop"] == "hold_on_last_frame"
