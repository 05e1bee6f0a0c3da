"""Clips, controllers and scripts, against numbers that are worked by hand. A frame is a sixtieth of a second."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockrig.core.files.json_node import Node
from blockrig.core.files.json_read import NOWHERE
from blockrig.core.formats.bedrock.animation import player, player_fast
from blockrig.core.formats.bedrock.animation.read import read_clip
from blockrig.core.formats.bedrock.simulation.scope import EntityScope
from blockrig.core.molang.evaluator import Scope
from blockrig.core.molang.parser import parse
from support.entities import BONES, Run, make_pack, ramp, turning


@pytest.fixture
def run(tmp_path):
    def run(clips, controllers=None, *, scenario="stand", seconds=3, inputs=None, **fields):
        fields.setdefault("animate", ["main"] if controllers else list(clips))
        pack = make_pack(tmp_path / "pack", clips, controllers, **fields)
        return Run(pack, scenario=scenario, seconds=seconds, inputs=inputs)

    return run


def test_a_trace_has_sixty_frames_a_second_and_lower_case_bones(run):
    result = run({"lean": turning(5, "BODY")}, seconds=0.5)
    assert [frame["time"] for frame in result.frames] == pytest.approx(np.arange(31) / 60, abs=1e-6)
    assert result.frames[0] == {
        "time": 0,
        "states": {},
        "clips": {"animation.mob.lean": 1},
        "layers": [
            {
                "geometry": "geometry.mob.default",
                "textures": ["textures/default"],
                "hidden": [],
                "materials": ["entity_alphatest"],
            }
        ],
        "scale": [1, 1, 1],
        "bones": {"body": {"position": [0, 0, 0], "rotation": [5, 0, 0], "scale": [1, 1, 1]}},
    }


def test_weights_multiply_are_not_clamped_and_scale_goes_by_its_distance_from_one(run):
    bones = {"head": {"rotation": [40, 0, 0], "position": [0, 8, 0], "scale": [3, 1, 0.5]}}
    clips = {"a": {"loop": True, "blend_weight": 0.5, "bones": bones}, "b": {"loop": True, "bones": bones}}
    result = run(clips, {"main": {"default": {"animations": [{"a": 3}]}}}, animate=[{"main": 2}, {"b": "-0.25"}])
    assert result.frames[9]["clips"] == {"animation.mob.a": 3, "animation.mob.b": -0.25}
    assert result.channel(9) == [110, 0, 0] and result.channel(9, channel="position") == [0, 22, 0]
    assert result.channel(9, channel="scale") == [7 * 0.5, 1, -0.5 * 1.125]


@pytest.mark.parametrize(
    ("fields", "angles"),
    [
        ({"loop": True}, [0, 30, 0, 30, 30]),
        ({"loop": False}, [0, 30, 60, 0, 0]),
        ({"loop": "hold_on_last_frame"}, [0, 30, 60, 60, 60]),
        ({"loop": True, "animation_length": 2}, [0, 30, 60, 60, 30]),
        ({"loop": True, "start_delay": "0.25"}, [0, 15, 45, 15, 15]),
        ({"loop": True, "loop_delay": "0.75"}, [0, 30, 60, 60, 45]),
        ({"loop": True, "anim_time_update": "q.anim_time + 2 * q.delta_time"}, [0, 0, 0, 0, 0]),
        ({"loop": True, "anim_time_update": "q.anim_time - q.delta_time / 2"}, [0, 45, 30, 15, 45]),
        ({"loop": True, "anim_time_update": "q.life_time * 1.5"}, [0, 45, 30, 15, 45]),
    ],
)
def test_each_kind_of_clock(run, fields, angles):
    assert run({"a": ramp() | fields}).angles(0, 30, 60, 90, 150) == pytest.approx(angles, abs=1e-3)


def test_molang_without_a_length_never_wraps_and_each_clip_has_its_own_clock(run):
    clips = {"a": turning("q.anim_time * 60"), "b": turning("q.anim_time * 60", "saddle")}
    result = run(clips, animate=["a", {"b": "q.life_time >= 1"}])
    assert result.angles(170) == [170] and result.angles(59, 60, 170, bone="saddle") == [0, 0, 110]


def test_a_weight_that_returns_does_not_restart_a_clip(run):
    result = run({"a": ramp(3)}, animate=[{"a": "q.life_time <= 0.5 || q.life_time > 1"}])
    assert result.angles(30, 45, 61, 90) == [30, 0, 31, 60]


def test_a_clip_can_fade_itself_in(run):
    assert run({"a": turning(60, blend_weight="q.anim_time")}).angles(0, 30) == [0, 30]


def test_this_is_the_rest_pose_plus_all_that_came_before(run):
    setting = {"rotation": ["45 - this", 0, 0], "position": [0, "3 - this", "-this"], "scale": "this"}
    clips = {
        "first": {"loop": True, "bones": {"head": {"rotation": [20, 0, 0], "position": [0, 1, 0], "scale": 2}}},
        "second": {"loop": True, "bones": {"head": setting, "body": {"position": [0, "this", 0]}}},
    }
    result = run(clips)
    # The head rests at 10°, and 8 above and 2 before the body. A root counts from a height of 24.
    assert result.channel(0) == [35, 0, 0] and result.channel(0, channel="position") == [0, -5, 2]
    assert result.channel(0, channel="scale") == [4, 4, 4] and result.channel(0, "body", "position") == [0, -12, 0]


def test_this_goes_by_the_geometry_that_is_drawn(run):
    baby = [BONES[0], BONES[1] | {"rotation": [-30, 0, 0]}]
    render = {"r": {"geometry": "q.is_baby ? Geometry.baby : Geometry.default"}}
    fields = {"geometries": {"default": BONES, "baby": baby}, "render": render}
    assert run({"a": turning("45 - this")}, scenario="baby", **fields).angles(0) == [75]


def test_an_override_takes_back_all_channels_of_its_own_bones_only(run):
    first = {"loop": True, "bones": {"head": {"rotation": [20, 0, 0], "scale": 2}, "saddle": {"rotation": [7, 0, 0]}}}
    result = run({"a": first, "b": turning(30, override_previous_animation=True)}, animate=["a", {"b": 0.5}])
    assert (result.angles(0), result.channel(0, channel="scale"), result.angles(0, bone="saddle")) == (
        [15],
        [1] * 3,
        [7],
    )


def test_scripts_run_in_order_and_their_lines_are_joined(run):
    result = run(
        {"a": turning("v.count + v.attack_time")},
        initialize=["v.count = 100;", "v.attack_time = 50;"],
        pre_animation=["q.is_alive ? {", "v.count = v.count + 1;", "};"],
        scale="v.count / 101",
        scaleY="2",
        scalez="3",
    )
    assert result.angles(0, 9) == [101, 110] and result.frames[0]["scale"] == [1, 2, 3]
    assert run({"a": turning("v.a + v.b")}, pre_animation=["v.a = 1", "v.b = 2"]).angles(0) == [3]


def test_a_timeline_runs_once_in_each_round_and_effects_are_traced(run):
    clip = turning(
        "v.count",
        animation_length=1,
        timeline={"0.0": "v.count = v.count + 1;", "0.5": ["/say a", "v.count = v.count + 10;"]},
    )
    clip["sound_effects"] = {"1.0": {"effect": "step", "locator": "foot"}}
    result = run({"a": clip}, initialize=["v.count = 0;"])
    assert result.angles(0, 29, 30, 59, 60, 90) == [1, 1, 11, 11, 12, 22]
    assert [index for index, frame in enumerate(result.frames) if "effects" in frame] == [60, 120, 180]
    assert result.frames[60]["effects"] == [{"kind": "sound", "effect": "step", "locator": "foot"}]


def test_a_clock_that_is_set_anew_in_each_frame_fires_each_event_once_a_round(run):
    clip = turning("v.count", animation_length=1, anim_time_update="q.life_time")
    result = run(
        {"a": clip | {"timeline": {"0.25": "v.count = v.count + 1;", "0.75": "v.count = v.count + 10;"}}},
        initialize=["v.count = 0;"],
    )
    assert result.angles(14, 15, 59, 74, 75, 104, 105, 179) == [0, 1, 11, 11, 12, 12, 22, 33]


def test_the_first_transition_that_holds_is_taken_and_only_one_a_frame(run):
    states = {
        "start": {"transitions": [{"never": "0"}, {"a": "q.life_time >= 1"}, {"b": "1 && q.life_time >= 1"}]},
        "never": {},
        "a": {"transitions": [{"B": "1"}]},
        "b": {"animations": ["clip"]},
    }
    result = run({"clip": ramp()}, {"main": {"initial_state": "start", "states": states}})
    assert result.states(59, 60, 61) == ["start", "a", "b"] and result.angles(61, 71) == [0, 10]


def two_states(leaving=None, back="0", **clips):
    default = {"animations": ["a"], "transitions": [{"other": "q.life_time >= 1 && q.life_time < 1.1"}]}
    return clips, {
        "main": {
            "default": default | (leaving or {}),
            "other": {"animations": ["b"], "transitions": [{"default": back}], "blend_transition": 9},
        }
    }


@pytest.mark.parametrize(
    ("fade", "angles"),
    [(0.5, [60, 75 / 2 - 50, -100]), ({"0.0": 1, "0.25": 0.2, "0.5": 0}, [60, 0.2 * 75 - 80, -100]), (0, [-100] * 3)],
)
def test_a_fade_belongs_to_the_state_that_is_left_whose_clips_go_on(run, fade, angles):
    result = run(*two_states({"blend_transition": fade}, a=ramp(3), b=turning(-100)))
    assert result.angles(60, 75, 90) == pytest.approx(angles)
    assert list(result.frames[90]["clips"]) == ["animation.mob.b"]


@pytest.mark.parametrize(("is_shortest", "angle"), [(False, 85), (True, 175)])
def test_a_fade_by_the_shortest_path(run, is_shortest, angle):
    leaving = {"blend_transition": 1, "blend_via_shortest_path": is_shortest}
    result = run(*two_states(leaving, a=turning(170), b=turning(-170)))
    assert result.angles(75) == [angle]
    assert result.frames[75]["clips"] == {"animation.mob.a": 0.75, "animation.mob.b": 0.25}


@pytest.mark.parametrize(("query", "frame"), [("any_animation_finished", 30), ("all_animations_finished", 61)])
def test_a_state_knows_when_its_clips_have_run_through(run, query, frame):
    states = {"default": {"animations": ["a", "b"], "transitions": [{"done": f"q.{query}"}]}, "done": {}}
    result = run({"a": ramp(0.5), "b": ramp(1.01, loop=False)}, {"main": states})
    assert result.states(frame - 1, frame) == ["default", "done"]


def test_entering_a_state_restarts_its_clips_its_time_and_its_inner_controllers(run):
    main = {
        "default": {"transitions": [{"busy": "q.state_time >= 0.5"}]},
        "busy": {"animations": ["inner"], "transitions": [{"default": "q.state_time >= 1"}]},
    }
    inner = {"default": {"animations": ["a"], "transitions": [{"late": "q.anim_time >= 0.75"}]}, "late": {}}
    result = run({"a": ramp(3)}, {"main": main, "inner": inner})
    assert result.states(29, 30, 74, 75, 90, 120, controller="inner") == [
        None,
        "default",
        "default",
        "late",
        None,
        "default",
    ]
    assert result.angles(40, 130) == [10, 10]


@pytest.mark.parametrize(("version", "log"), [("1.18.10", 123), ("1.10.0", 23)])
def test_the_scripts_of_a_switch_and_of_an_initial_state_that_is_left_at_once(run, version, log):
    def logging(digit):
        return [f"v.log = v.log * 10 + {digit};", "@s zoo:event"]

    states = {
        "default": {"on_entry": logging(1), "on_exit": logging(2), "transitions": [{"next": "1"}]},
        "next": {"on_entry": logging(3), "animations": ["a"], "particle_effects": [{"effect": "smoke"}]},
    }
    result = run({"a": turning("v.log")}, {"main": states}, initialize=["v.log = 0;"], controller_version=version)
    assert result.angles(0, 5) == [log, log] and result.frames[0]["effects"] == [
        {"kind": "particle", "effect": "smoke"}
    ]


@pytest.mark.parametrize(("version", "state"), [("1.17.30", "rex"), ("1.10.0", "default")])
def test_an_old_controller_puts_the_strings_of_its_transitions_into_lower_case(run, version, state):
    states = {"default": {"transitions": [{"rex": "q.is_name_any('Rex')"}]}, "rex": {}}
    assert run({}, {"main": states}, controller_version=version, inputs={"q.get_name": "'Rex'"}).states(0) == [state]


def test_a_states_variable_follows_its_curve_and_holds_its_ends(run):
    variables = {"lean": {"input": "q.life_time", "remap_curve": {"2.0": 0, "0.5": 10, "1.0": 30}}}
    result = run({"a": turning("v.lean")}, {"main": {"default": {"variables": variables, "animations": ["a"]}}})
    assert result.angles(0, 45, 90, 180) == [10, 20, 15, 0]


def test_format_1_8_has_root_controllers_whose_names_can_be_those_of_clips(run):
    description = {
        "animations": {"move": "animation.mob.move"},
        "animation_controllers": [{"move": "controller.animation.mob.main"}],
    }
    states = {"default": {"animations": ["move"]}}
    result = run({"move": turning(7)}, {"main": states}, version="1.8.0", description=description, animate=["move"])
    assert result.angles(0) == [7] and '"animate"' in result.message("odd-file")


VECTORS = st.lists(st.integers(-90, 90), min_size=3, max_size=3)
KEYS = VECTORS | st.fixed_dictionaries({"pre": VECTORS, "post": VECTORS})
KEYS |= st.fixed_dictionaries({"post": VECTORS, "lerp_mode": st.just("catmullrom")})
MOLANG = st.lists(st.sampled_from(["this + 2", "math.sin(30)", 5]), min_size=3, max_size=3)
CHANNELS = MOLANG | st.fixed_dictionaries({"0.1": MOLANG, "0.6": VECTORS})
CHANNELS |= st.dictionaries(st.sampled_from(["0.0", "0.2", "0.25", "0.7", "1.0"]), KEYS, min_size=1)
TRACKS = st.dictionaries(st.sampled_from(player_fast.CHANNEL_ORDER), CHANNELS)


@pytest.mark.parametrize("most_entries", [0, 10**6])
@given(tracks=st.dictionaries(st.sampled_from(["HEAD", "body", "wing"]), TRACKS))
def test_the_fast_path_gives_what_the_player_does(monkeypatch, most_entries, tracks):
    monkeypatch.setattr(player_fast, "_MOST_TABLE_ENTRIES", most_entries)
    curves = read_clip("clip", Node({"bones": tracks}, NOWHERE)).curves
    bones, times = player.BoneTable.from_json(BONES), np.arange(-2, 25) / 20
    expected = player.evaluate(curves, bones, times, lambda *_: Scope({}))
    fast = player_fast.FramePlayer(curves, {name.lower(): row for row, name in enumerate(bones.names)})
    rest = np.stack([bones.this_positions, bones.rest_angles, np.zeros((len(BONES), 3))], axis=1)
    found = np.array([fast.values_at(time, Scope({}), rest, player_fast.AT_REST) for time in times.tolist()])
    assert found.transpose(2, 3, 1, 0) == pytest.approx(
        np.array([expected.position, expected.rotation, expected.scale]), abs=1e-9
    )


LEAVES = st.sampled_from(
    ["0", "2.5", "1e300", "'a'", "this", "v.set", "v.unset", "v.text", "v.huge", "q.none", "math.pi"]
)
FORMULAS = st.recursive(
    LEAVES,
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(f"{{0}} {first} {{1}} {second} {{2}}" for first, second in ("+*", "*/", "-<", "**", "/>")),
                *("({0} ? {1} : {2})", "({0} ? {1})", "-({0})", "!({0})", "math.pow({0}, {1})", "math.sqrt({0})"),
                *("math.clamp({0}, {1}, {2})", "math.floor({0})", "math.mod({0}, {1})", "({0} == {1} || {2})"),
            ]
        ),
        inner,
        inner,
        inner,
    ),
)


@settings(max_examples=300)
@given(FORMULAS)
def test_the_fast_path_of_molang_gives_what_the_evaluator_does(text):
    values = {"variable.set": -3.0, "variable.text": "a", "variable.huge": float("inf")}
    scope = EntityScope({}, frozenset(), "seed")
    scope.values.update(values)
    assert scope.number(parse(text), 4.0) == Scope(values).number(parse(text), 4.0)
