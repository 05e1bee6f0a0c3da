"""What only a run can show, each beside a sound entity that must get no warning."""

import json

import pytest

from blockrig.core.report.findings import BlockrigError
from support.entities import Run, make_pack, ramp, turning, write

STRIKE = turning({0.0: 0, 0.4: 80, 0.8: 0}, loop=False)


def fighter(tmp_path, back, strike=STRIKE, **fields):
    states = {
        "default": {"transitions": [{"strike": "v.attack_time > 0"}]},
        "strike": {"animations": ["strike"], "transitions": [{"default": back}] if back else [], **fields},
    }
    return make_pack(tmp_path / "pack", {"strike": strike}, {"main": states}, animate=["main"])


@pytest.mark.parametrize("scenario", ["stand", "attack", "tour"])
def test_a_sound_fighter_gets_no_warning(tmp_path, scenario):
    assert Run(fighter(tmp_path, "q.all_animations_finished"), scenario=scenario).warnings == []


@pytest.mark.parametrize("scenario", ["attack", "tour"])
@pytest.mark.parametrize("back", [None, "0", "v.attack_time < 0", "(v.done ?? 0) && q.all_animations_finished"])
def test_a_state_that_is_never_left(tmp_path, back, scenario):
    result = Run(fighter(tmp_path, back), scenario=scenario)
    assert result.warnings == ["state-never-left"] and '"strike"' in result.message("state-never-left")


@pytest.mark.parametrize("back", ["q.is_sitting", "q.state_time > 30"])
def test_a_state_that_waits_for_something_else_is_not_stuck(tmp_path, back):
    assert Run(fighter(tmp_path, back), scenario="attack").warnings == []


def waiter(
    tmp_path, back, timeline=None, default=None, strike=None, others=None, way_in="v.attack_time > 0", **scripts
):
    """A fighter whose variable `done` starts at 0."""
    states = {
        "default": {"transitions": [{"strike": way_in}], **(default or {})},
        "strike": {"animations": ["strike"], "transitions": [{"default": back}], **(strike or {})},
    }
    controllers = {"main": states, **(others or {})}
    clips = {"strike": STRIKE | {"animation_length": 0.8, "timeline": timeline or {}}}
    scripts |= {"initialize": ["v.done = 0; v.never = 0;"], "animate": list(controllers)}
    return make_pack(tmp_path / "pack", clips, controllers, **scripts)


@pytest.mark.parametrize(
    ("back", "fields"),
    [
        ("v.done", {}),
        ("v.done == 1 && q.state_time > 0.5", {}),
        ("(v.done && q.is_sitting) || v.never", {}),
        ("v.done", {"timeline": {"0.4": "v.done = 0;"}}),
        ("v.done", {"pre_animation": ["v.done = v.never * 2;"]}),
        ("v.done", {"strike": {"on_exit": ["v.done = 1;"]}}),
        ("v.done", {"default": {"on_entry": ["v.done = q.life_time > 1;"]}}),
        ("v.done", {"way_in": "q.life_time > 0.5"}),
    ],
)
def test_a_state_that_waits_for_a_variable_that_cannot_change(tmp_path, back, fields):
    result = Run(waiter(tmp_path, back, **fields), scenario="attack")
    assert result.warnings == ["state-never-left"] and result.states(30, 31, 240) == ["default", "strike", "strike"]
    assert 'at 0.52 s and never leaves it. It waits for "variable.done"' in result.message("state-never-left")


@pytest.mark.parametrize(
    ("back", "fields"),
    [
        ("v.done || q.is_sitting", {}),
        ("v.done", {"timeline": {"0.8": "v.done = 1;"}, "strike": {"on_entry": ["v.done = 0;"]}}),
        ("v.done", {"pre_animation": ["q.is_sitting ? {v.done = 1;};"]}),
        ("v.done", {"pre_animation": ["v.done = v.never; v.never = q.life_time > 30;"]}),
        ("v.done", {"pre_animation": ["v.done = math.random(0, 1) > 0.999999;"]}),
        ("v.done", {"strike": {"variables": {"done": {"input": "q.is_sitting"}}}}),
        (
            "v.done",
            {"others": {"b": {"default": {"transitions": [{"c": "q.is_sitting"}]}, "c": {"on_entry": "v.done = 1;"}}}},
        ),
    ],
)
def test_a_state_that_waits_for_a_variable_that_can_still_change_is_not_stuck(tmp_path, back, fields):
    assert Run(waiter(tmp_path, back, **fields), scenario="attack").warnings == []


def test_a_script_past_the_end_of_its_clip_is_named_as_the_cause(tmp_path):
    result = Run(waiter(tmp_path, "v.done", timeline={"0.9": "v.done = 1;"}), scenario="tour")
    assert result.warnings == ["state-never-left"]
    assert '"animation.mob.strike" at 0.9 s never runs, because that clip ends at 0.8 s' in result.message(
        "state-never-left"
    )


def test_a_query_that_the_game_lacks_is_no_way_out_and_no_input_to_set(tmp_path):
    result = Run(fighter(tmp_path, "q.all_animation_finished"), scenario="attack")
    assert sorted(result.warnings) == ["state-never-left", "unknown-name"] and not result.message("unset-inputs")
    assert 'The nearest name is "query.all_animations_finished"' in result.message("unknown-name")


@pytest.mark.parametrize(
    ("identifier", "warnings"), [("animation.warden.attack", []), ("animation.mob.lost", ["not-simulated"])]
)
@pytest.mark.parametrize(("played", "last_frame"), [(["lost"], 90), (["lost", "strike"], 78)])
def test_a_missing_clip_lasts_a_second_or_as_long_as_the_others(tmp_path, identifier, warnings, played, last_frame):
    states = {
        "default": {"transitions": [{"strike": "v.attack_time > 0"}]},
        "strike": {"animations": played, "transitions": [{"default": "q.all_animations_finished"}]},
    }
    table = {"lost": identifier, "strike": "animation.mob.strike", "main": "controller.animation.mob.main"}
    pack = make_pack(
        tmp_path / "pack", {"strike": STRIKE}, {"main": states}, description={"animations": table}, animate=["main"]
    )
    result = Run(pack, scenario="attack")
    # The state begins in frame 31, and lasts 60 frames or the 48 of the strike.
    assert result.states(31, last_frame, last_frame + 1) == ["strike", "strike", "default"]
    assert result.warnings == warnings


@pytest.mark.parametrize("shortest_path", [False, True])
@pytest.mark.parametrize(("fade", "degrees"), [(0.01, 90), (0.02, 75), (0.1, None)])
def test_a_fade_that_is_over_at_once_does_not_hide_a_jump(tmp_path, fade, degrees, shortest_path):
    fading = {"blend_transition": fade, "blend_via_shortest_path": shortest_path}
    states = {"default": {"transitions": [{"sit": "q.life_time >= 1"}], **fading}, "sit": {"animations": ["sit"]}}
    result = Run(make_pack(tmp_path / "pack", {"sit": turning(90)}, {"main": states}, animate=["main"]))
    assert result.warnings == (["pose-jumps"] if degrees else [])
    if degrees:
        assert f"by {degrees}° at 1.02 s" in result.message("pose-jumps")
        assert "longer" in result.report.warnings[0].remedy


@pytest.mark.parametrize(("scenario", "advises_the_tour"), [("stand", True), ("tour", False)])
def test_the_tour_is_advised_only_outside_it(tmp_path, scenario, advises_the_tour):
    states = {"default": {"transitions": [{"sit": "q.is_sitting"}]}, "sit": {"animations": ["sit"]}}
    result = Run(
        make_pack(tmp_path / "pack", {"sit": turning(5)}, {"main": states}, animate=["main"]), scenario=scenario
    )
    remedies = [finding.remedy for finding in result.report.findings if finding.code == "not-reached"]
    assert ["tour" in remedy for remedy in remedies] == [advises_the_tour] * 2


def test_death_and_the_end_of_an_introduction_need_no_way_out(tmp_path):
    states = {
        "default": {"transitions": [{"idle": "q.state_time > 0.1"}]},
        "idle": {"transitions": [{"dead": "!q.is_alive"}]},
        "dead": {},
    }
    pack = make_pack(tmp_path / "pack", None, {"main": states}, animate=["main"])
    assert Run(pack, scenario="die").warnings == Run(pack).warnings == []


def test_two_states_that_swap(tmp_path):
    states = {
        "default": {"transitions": [{"walk": "q.ground_speed > 1"}]},
        "walk": {"transitions": [{"default": "q.ground_speed < 3"}]},
    }
    pack = make_pack(tmp_path / "pack", None, {"main": states}, animate=["main"])
    result = Run(pack, scenario="walk")
    assert result.warnings == ["states-swap"] and '"default", "walk"' in result.message("states-swap")
    assert Run(pack, scenario="run").warnings == []


def test_a_strike_that_is_cut_off_and_jumps(tmp_path):
    result = Run(fighter(tmp_path, "v.attack_time <= 0"), scenario="attack")
    assert sorted(result.warnings) == ["cut-off", "pose-jumps"]
    # It plays from frame 31 to frame 48, and turns by 200° a second.
    assert "after 0.28 of its 0.80 seconds" in result.message("cut-off")
    (jump,) = (finding for finding in result.report.warnings if finding.code == "pose-jumps")
    assert jump.bone == "head" and "by 57° at 0.82 s" in jump.message
    assert Run(fighter(tmp_path, "v.attack_time <= 0", blend_transition=0.5), scenario="attack").warnings == []


def test_of_two_switches_in_one_frame_only_the_one_that_turns_the_bone_is_named(tmp_path):
    def playing(clip):
        leaving = [{"default": "q.life_time < 1"}]
        return {
            "default": {"transitions": [{"on": "q.life_time >= 1"}]},
            "on": {"animations": [clip], "transitions": leaving},
        }

    controllers = {"rough": playing("snap"), "gentle": playing("ease")}
    result = Run(
        make_pack(tmp_path / "pack", {"snap": turning(40), "ease": ramp(9)}, controllers, animate=list(controllers))
    )
    assert result.warnings == ["pose-jumps"] and "mob.rough" in result.message("pose-jumps")


def test_a_fast_clip_and_a_whole_turn_are_no_jump(tmp_path):
    for strike in (turning({0.0: 0, 0.1: 170, 0.2: 0}, loop=False), turning({0.0: 360, 0.5: 720}, loop=False)):
        assert Run(fighter(tmp_path, "q.all_animations_finished", strike), scenario="attack").warnings == []


def test_a_clip_behind_a_weight_never_plays_again(tmp_path):
    pack = make_pack(tmp_path / "pack", {"strike": ramp(0.25, loop=False)}, animate=[{"strike": "v.attack_time > 0"}])
    result = Run(pack, scenario="attack")
    assert result.warnings == ["never-plays-again"] and "animation.mob.strike" in result.message("never-plays-again")
    assert result.angles(40, 160) == [9, 0]


def test_a_pose_that_does_not_loop_is_a_warning_and_a_clip_that_has_ended_a_note(tmp_path):
    pack = make_pack(tmp_path / "pack", {"a": turning(5, loop=False), "b": ramp(loop=False)}, animate=["a", "b"])
    result = Run(pack)
    assert "animation.mob.a" in result.message("never-plays-again") and len(result.warnings) == 1
    assert "animation.mob.b" in result.message("clip-has-ended")


def test_variables_that_are_read_too_early_or_never_set(tmp_path):
    scripts = ["v.a = v.late + (v.guarded ?? 1) + v.swim_amount; v.late = 1; v.guarded = 1;"]
    result = Run(make_pack(tmp_path / "pack", {"a": turning("v.sped * v.a")}, animate=["a"], pre_animation=scripts))
    early, never = result.report.warnings
    assert '"variable.late" is read here before' in early.message and early.path.endswith("pre_animation")
    assert '"variable.sped" is read here, but nothing' in never.message and "animation.mob.a" in never.path


def test_what_no_scenario_reached_is_listed(tmp_path):
    states = {
        "default": {"transitions": [{"sit": "q.is_sitting"}, {"swim": "q.is_in_water"}]},
        "sit": {"animations": ["sit"]},
        "swim": {"animations": ["swim"], "transitions": [{"default": "!q.is_in_water"}]},
    }
    clips = dict.fromkeys(("sit", "swim", "unwired"), turning(5))
    result = Run(make_pack(tmp_path / "pack", clips, {"main": states}, animate=["main"]), scenario="tour")
    listed = result.message("not-reached")
    assert '"animation.mob.sit", "animation.mob.unwired".' in listed and 'states: "sit".' in listed
    assert result.warnings == []


def test_what_is_missing_is_named_and_the_rest_plays(tmp_path):
    table = {"a": "animation.mob.a", "lost": "animation.mob.lost", "look": "animation.common.look_at_target"}
    table["main"] = "controller.animation.mob.main"
    states = {"default": {"transitions": [{"nowhere": "1"}]}}
    animate = ["lost", "unlisted", "look", "main", "a"]
    result = Run(
        make_pack(
            tmp_path / "pack", {"a": turning(5)}, {"main": states}, description={"animations": table}, animate=animate
        )
    )
    assert result.angles(0) == [5] and result.warnings == ["not-simulated"] * 3
    assert all(name in result.message("not-simulated") for name in ("animation.mob.lost", "unlisted", "nowhere"))
    assert "look_at_target" in result.message("needs-game-pack")


def nested(count, names):
    return {f"c{number}": {"default": {"animations": names(number)}} for number in range(count)}


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"controllers": nested(2, lambda number: [f"c{1 - number}"])}, "endless-simulation", "plays itself"),
        ({"controllers": nested(3000, lambda number: [f"c{number + 1}"])}, "endless-simulation", "inside more than"),
        ({"controllers": nested(50, lambda number: [f"c{number + 1}"] * 2)}, "endless-simulation", "steps in each"),
        ({"pre_animation": ["loop(1024, {loop(1024, {t.a = 1;});});"]}, "bad-molang", "100000 steps"),
        ({"pre_animation": ["loop(1024, {loop(20, {t.a = 1;});});"]}, "endless-simulation", "steps in each"),
        ({"pre_animation": ["v.a = (1;"]}, "bad-molang", "character"),
        (
            {"render": {"r": {"arrays": {"geometries": {"array.a": ["array.a"]}}, "geometry": "array.a[0]"}}},
            "bad-molang",
            "holds itself",
        ),
    ],
)
def test_what_would_never_end_is_an_error(tmp_path, fields, code, words):
    with pytest.raises(BlockrigError) as caught:
        Run(make_pack(tmp_path / "pack", animate=["c0"], **fields), seconds=600)
    (error,) = caught.value.report.errors
    assert error.code == code and words in error.message


def test_numbers_that_overflow_still_give_a_trace(tmp_path):
    huge = {"loop": True, "bones": {"head": {"scale": "1e300", "rotation": "math.exp(700)"}}}
    timed = ramp(anim_time_update="1e300", animation_length=1e-9)
    pack = make_pack(
        tmp_path / "pack",
        {"a": huge, "b": huge, "c": timed},
        animate=[{"a": "1e300"}, "b", "c"],
        scale="1e300",
        scaleX="1e300",
    )
    assert len(Run(pack, seconds=0.1).frames) == 7


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize("wrong", [None, True, -1, "", "x y", [], [[]], {}, {"a": {}}], ids=repr)
def test_a_pack_with_any_one_wrong_value_runs_or_is_refused(tmp_path, wrong):
    state = {
        "animations": ["a", {"a": "1"}],
        "transitions": [{"default": "1"}],
        "on_entry": ["v.a = 1;"],
        "variables": {"b": {"input": "1", "remap_curve": {"0": 1}}},
        "sound_effects": [{"effect": "a"}],
        "blend_transition": {"0": 1, "1": 0},
    }
    render = {
        "arrays": {"textures": {"array.a": ["texture.red"]}},
        "geometry": "geometry.default",
        "textures": ["array.a[0]"],
        "materials": [{"*": "material.default"}],
        "part_visibility": [{"*": True}],
        "color": {"r": 1},
        "uv_anim": {"offset": [0, 0]},
    }
    clips = {"a": ramp(0.02, loop_delay="0", timeline={"0.0": "v.a = 1;"})}
    scripts = {"animate": ["main"], "initialize": ["v.c = 1;"], "scale": "1", "variables": {"variable.c": "public"}}
    geometries = {"default": [{"name": "head"}]}
    pack = make_pack(
        tmp_path / "pack", clips, {"main": {"default": state}}, {"r": render}, geometries=geometries, **scripts
    )
    entity = {
        "description": {
            "identifier": "zoo:mob",
            "properties": {"a": {"values": ["a"], "default": "a"}, "b": {"default": "1"}},
        },
        "components": {"minecraft:health": {"value": 5}, "minecraft:variant": {"value": 1}},
        "component_groups": {"a": {"minecraft:is_baby": {}}},
    }
    write(tmp_path / "pack_behavior/entities/mob.json", {"minecraft:entity": entity})
    outcomes = set()
    for path in sorted(tmp_path.rglob("*.json")):
        document = json.loads(path.read_text(encoding="utf-8"))
        for holder, key in list(places_in(document)):
            right, holder[key] = holder[key], wrong
            write(path, document)
            try:
                outcomes.add(len(Run(pack, seconds=0.05).frames))
            except BlockrigError as error:
                outcomes.add(error.report.ok)
            holder[key] = right
        write(path, document)
    assert outcomes == {4, False}
