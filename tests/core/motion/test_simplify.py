"""The search for keys, on one channel with a fixed budget."""

import itertools

import numpy as np
import pytest

from blockrig.core.motion.keys.channel import SampledChannel, keys_around
from blockrig.core.motion.keys.channel_error import EUCLIDEAN
from blockrig.core.motion.keys.simplify import choose_keys

TIMES = np.linspace(0, 1, 1001)
BUDGET = 0.01


def channel_of(*curves):
    """Return a channel with one component, and one joint for each curve."""
    shape = (len(curves), len(TIMES))
    channel = SampledChannel(np.transpose(curves)[..., None], TIMES, EUCLIDEAN, np.full(shape, 1 / BUDGET))
    channel.weights = np.full(shape, 1 / BUDGET)
    return channel


def keys_of(channels, also_required=()):
    required = np.zeros(channels[0].weights.shape, dtype=bool)
    required[:, [0, *also_required, -1]] = True
    return [np.flatnonzero(row) for row in choose_keys(channels, TIMES, required)]


def signed_errors(channel, joint, keys, curve):
    return np.interp(TIMES, TIMES[keys], channel.key_values(joint, keys)[:, 0]) - curve


def test_lines_and_still_joints_get_only_their_ends():
    channel = channel_of(3 * TIMES, np.full_like(TIMES, 7), 1e-6 * np.sin(50 * TIMES))
    assert channel.moving_joints.tolist() == [0]
    assert [keys.tolist() for keys in keys_of([channel])] == [[0, 1000]] * 3
    assert channel.key_values(1, np.array([0, 1000])).tolist() == [[7], [7]]


def test_each_line_of_a_parabola_is_as_long_as_the_budget_allows():
    # A chord of 0.9 t^2 over the time h is off by 0.9 h^2 / 4, which reaches the budget at h = 0.2108.
    (keys,) = keys_of([channel_of(0.9 * TIMES**2)])
    assert keys.tolist() == [0, 210, 420, 630, 840, 1000]


@pytest.mark.parametrize("frequency", [8, 20, 90])
def test_a_sine_stays_within_its_budget_and_overshooting_saves_keys(frequency):
    curve = np.sin(frequency * TIMES)
    chords, overshooting = channel_of(curve), channel_of(curve)
    overshooting.overshoot_arcs()
    (chord_keys,), (fewer_keys,) = keys_of([chords]), keys_of([overshooting])
    assert np.abs(signed_errors(chords, 0, chord_keys, curve)).max() <= BUDGET
    assert np.abs(signed_errors(overshooting, 0, fewer_keys, curve)).max() <= BUDGET
    assert len(fewer_keys) < 0.9 * len(chord_keys)


def test_no_line_could_be_one_sample_longer():
    curve = np.exp(3 * TIMES) / 5
    (keys,) = keys_of([channel_of(curve)])
    assert len(keys) > 5
    for start, end in itertools.pairwise(keys[:-1]):
        longer = slice(start, end + 2)
        line = np.interp(TIMES[longer], TIMES[[start, end + 1]], curve[[start, end + 1]])
        assert np.abs(line - curve[longer]).max() > BUDGET


def test_a_required_key_has_its_true_value():
    channel = channel_of(np.sin(3 * TIMES))
    channel.overshoot_arcs()
    (keys,) = keys_of([channel], also_required=[500])
    assert 500 in keys
    assert channel.key_values(0, np.array([500])).item() == np.sin(1.5)


def test_channels_that_share_their_times_get_the_corners_of_both():
    first = channel_of(np.abs(TIMES - 0.3), 0 * TIMES)
    second = channel_of(np.abs(TIMES - 0.8), np.abs(TIMES - 0.5))
    assert [keys.tolist() for keys in keys_of([first, second])] == [[0, 300, 800, 1000], [0, 500, 1000]]


def test_the_keys_around_each_sample():
    before, after = keys_around(np.array([[True, False, False, True, True]]))
    assert (before.tolist(), after.tolist()) == ([[0, 0, 0, 3, 4]], [[0, 3, 3, 3, 4]])
