"""Ticks and time stamps."""

import numpy as np
import pytest

from blockrig.core.motion.encoding import extra_decimals
from blockrig.core.motion.timeline import nearest_indices, tick_times, time_stamps


@pytest.mark.parametrize(("length", "last"), [(0, 0), (0.15, 0.15), (0.15001, 0.15), (0.151, 0.2)])
def test_ticks_end_on_the_first_that_is_not_before_the_end(length, last):
    assert tick_times(length, 0.05).tolist() == [time for time in (0, 0.05, 0.1, 0.15, 0.2) if time <= last]


def test_the_nearest_sample_is_found():
    assert nearest_indices(np.array([0, 1, 4]), np.array([-1, 0.6, 2.4, 2.6, 9])).tolist() == [0, 1, 1, 2, 2]


@pytest.mark.parametrize(("speed", "stamp"), [(100, 0.3333), (10_000, 0.333333)])
def test_only_fast_motion_gets_six_decimals(speed, stamp):
    stamps = time_stamps(np.array([0, 1 / 3, 1]), np.array([speed, 0]), np.array([False, False]))
    assert stamps.tolist() == [0, stamp, 1]


def test_the_ends_of_a_step_are_rounded_into_it():
    stamps = time_stamps(np.array([0, 0.6666411, 2 / 3, 1]), np.zeros(3), np.array([False, True, False]))
    assert stamps.tolist() == [0, 0.666642, 0.666666, 1]


def test_a_finer_tolerance_gets_more_decimals():
    assert [extra_decimals(degrees) for degrees in (0.5, 0.2, 0.1, 0.02, 0.01)] == [0, 0, 1, 1, 2]
