"""A motion goes in, and few keys that stay within the tolerance come out."""

import math
from functools import partial

import numpy as np
import pytest

from blockrig.core.model.clip import Loop
from support.array_rigs import REST, X, Y, Z, clip_of, fit, limb, moved, scaled, turned, value_at, worst_errors


def waving(time):
    phase = math.tau * time
    return [
        moved(z=0.2 * math.sin(phase)) @ turned(X, 30 * math.sin(phase)),
        turned((0, 1, 2), 40 * math.cos(phase)) @ scaled(*[1 + 0.2 * math.sin(phase)] * 3),
        turned(Z, 25 * math.sin(2 * phase)),
    ]


def test_a_line_needs_two_keys():
    fitted = fit(limb(), lambda time: [moved(x=3 * time)])
    assert fitted.written["a"]["position"]["times"] == [0, 1]
    assert fitted.written["a"]["position"]["values"] == [[0, 0, 0], [3, 0, 0]]
    assert fitted.result.keys == 6
    assert fitted.codes == []


def test_straight_pieces_keep_their_corners():
    def motion(time):
        return [moved(x=np.interp(time, [0, 0.35, 1], [0, 1, -1]))]

    position = fit(limb(), motion, clip_of(key_frames=(7,))).written["a"]["position"]
    assert position["times"] == [0, 0.35, 1]
    assert position["values"] == [[0, 0, 0], [1, 0, 0], [-1, 0, 0]]


@pytest.mark.parametrize("known_frames", [(), (10,)], ids=["found by sampling", "keyed"])
def test_a_step_stays_a_step(known_frames):
    clip = clip_of(key_frames=known_frames, step_frames=known_frames)
    position = fit(limb(), lambda time: [moved(x=0 if time < 0.5 else 2)], clip).written["a"]["position"]
    assert [value[0] for value in position["values"]] == [0, 0, 2, 2]
    assert position["steps"] == [False, False, True, False]
    assert 0.4999 < position["times"][1] < position["times"][2] == 0.5


def test_a_hold_does_not_drift():
    def motion(time):
        return [moved(x=max(abs(time - 0.5) - 0.2, 0) ** 2)]

    position = fit(limb(), motion).written["a"]["position"]
    assert [value_at(position, time)[0] for time in (0.3, 0.4, 0.6, 0.7)] == [0, 0, 0, 0]


@pytest.mark.parametrize("shares_times", [False, True])
@pytest.mark.parametrize("tolerance", [0.1, 0.5, 2])
def test_sines_down_a_chain_stay_within_the_tolerance(tolerance, shares_times):
    model = limb(3, tilt=20)
    fitted = fit(model, waving, clip_of(tolerance=tolerance), shares_times=shares_times)
    # The error has sharp peaks on the keys, which random times would miss.
    key_times = {time for joint in fitted.written.values() for time in joint["rotation"]["times"]}
    degrees, pixels = worst_errors(model, waving, partial(fitted.encoding.pose_at, fitted.written), key_times)
    assert degrees <= tolerance
    assert pixels <= tolerance / 2
    assert fitted.result.distance.error == pytest.approx(pixels, abs=0.05 * tolerance)
    assert fitted.result.angle.error == pytest.approx(degrees, abs=0.1 * tolerance)
    assert fitted.codes == []
    if shares_times:
        for joint in fitted.written.values():
            assert joint["position"]["times"] == joint["rotation"]["times"] == joint["scale"]["times"]
    else:
        # Each channel has only the keys that it needs, so the error comes near the limit.
        assert pixels > tolerance / 4


def test_a_parabola_takes_fewer_keys_than_any_chords_could():
    # A chord of x = 4 t^2 over the time h is off by h^2. Within 1/64 block, that takes 8 chords and 9 keys.
    position = fit(limb(), lambda time: [moved(x=4 * time**2)]).written["a"]["position"]
    assert len(position["times"]) < 9
    assert max(abs(value_at(position, time)[0] - 4 * time**2) for time in np.linspace(0, 1, 500)) <= 1 / 64


def test_two_full_turns_are_played_in_full():
    model = limb()

    def motion(time):
        return [turned(X, 720 * time)]

    fitted = fit(model, motion, clip_of(tolerance=20))
    values = np.array(fitted.written["a"]["rotation"]["values"])
    angles = np.degrees(2 * np.unwrap(np.arctan2(values[:, 1], values[:, 0])))
    assert angles[-1] == pytest.approx(720)
    assert np.diff(angles).max() < 180


def test_a_loop_ends_on_exactly_its_first_pose():
    def motion(time):
        return [moved(x=math.sin(math.tau * time) + 0.001 * time)]

    fitted = fit(limb(), motion, clip_of(loop=Loop.LOOP))
    values = fitted.written["a"]["position"]["values"]
    assert values[-1] == values[0] == [0, 0, 0]
    assert fitted.codes == []


def test_a_loop_that_jumps_names_the_first_bone_that_does():
    (finding,) = fit(limb(3), lambda time: [REST, turned(X, 10 * time), REST], clip_of(loop=Loop.LOOP)).report.findings
    assert (finding.code, finding.bone, finding.frame) == ("loop-seam", "b", 20)


@pytest.mark.parametrize(("is_guessed", "codes"), [(True, ["could-loop"]), (False, [])])
def test_looping_is_suggested_only_if_the_user_has_not_chosen(is_guessed, codes):
    assert fit(limb(3), waving, clip_of(loop_is_guessed=is_guessed)).codes == codes


def test_shear_is_reported_for_the_first_bone_and_costs_no_keys():
    shear = np.eye(4)
    shear[0, 1] = 0.3
    fitted = fit(limb(3), lambda time: [moved(x=time), shear, REST])
    assert [(finding.code, finding.bone) for finding in fitted.report.findings] == [("pose-not-held", "b")]
    assert fitted.result.keys == 3 * 3 * 2


def test_the_error_is_measured_on_the_rounded_numbers():
    fitted = fit(limb(), lambda time: [moved(x=0.04)], decimals=1)
    assert fitted.result.distance.error == pytest.approx(0.04 * 16)
    assert fitted.codes == ["over-tolerance"]
    assert "0.64 px" in fitted.report.findings[0].message


def test_keys_lie_on_ticks_and_the_clip_ends_on_one():
    fitted = fit(limb(), lambda time: [turned(X, 40 * math.sin(9 * time))], clip_of(0.95), tick=0.1)
    ticks = np.array(fitted.written["a"]["rotation"]["times"]) / 0.1
    assert ticks == pytest.approx(ticks.round())
    assert fitted.result.length == 1
    assert fitted.result.angle.error <= 0.5 < fitted.result.angle_between_ticks.error
    assert fitted.codes == ["length-on-tick", "between-ticks"]


def test_half_a_turn_within_one_tick_is_an_error():
    def motion(time):
        return [turned(Y, np.interp(time, [0.5, 0.6], [0, 200]))]

    (error,) = fit(limb(), motion, clip_of(key_frames=(10, 12)), tick=0.1).report.errors
    assert (error.code, error.bone, error.frame) == ("wide-rotation-in-tick", "a", 10)
    assert "200° within one tick, from frame 10 to 12" in error.message


def test_a_clip_of_one_frame_has_one_key():
    position = fit(limb(), lambda time: [moved(z=2)], clip_of(0)).written["a"]["position"]
    assert (position["times"], position["values"]) == ([0], [[0, 0, 2]])
