"""The small array operations, and the easing curves."""

import json
import math

import numpy as np
import pytest

from blockrig.core.linalg import easing
from blockrig.core.linalg.arrays import floats, interpolated, is_in_range, normalized, rounded


@pytest.mark.parametrize(
    ("values", "expected"), [([], True), ([-999_999, 999_999], True), ([1e6], False), ([0, math.nan], False)]
)
def test_the_range_ends_at_a_million(values, expected):
    assert is_in_range(floats(values)) is expected


def test_a_zero_vector_stays_zero_when_normalized():
    assert normalized(floats([[0, 3, 4], [0, 0, 0]])).tolist() == [[0, 0.6, 0.8], [0, 0, 0]]


def test_interpolation_holds_both_ends():
    values = interpolated(floats([0, 1, 1.5, 9]), floats([1, 3]), floats([[0, 8], [4, 0]]))
    assert values.tolist() == [[0, 8], [0, 8], [1, 6], [4, 0]]


def test_rounded_numbers_are_short_in_json():
    assert json.dumps(rounded([[1.0004, -0.0001], [0.12345, -2.5]], 3)) == "[[1, 0], [0.123, -2.5]]"
    assert json.dumps(rounded(2.0, 3)) == "2"


@pytest.mark.parametrize("mode", easing.MODES)
@pytest.mark.parametrize("shape", easing.MOLANG_CURVES)
def test_molangs_curves_run_from_zero_to_one(shape, mode):
    assert [easing.eased(easing.MOLANG_CURVES[shape], mode, t) for t in (0, 1)] == pytest.approx([0, 1])


def test_the_modes_of_a_quadratic_curve():
    assert [easing.eased(easing.COMMON_CURVES["quad"], mode, 0.75) for mode in easing.MODES] == [0.5625, 0.9375, 0.875]


def test_back_overshoots_by_a_tenth():
    assert min(map(easing.MOLANG_CURVES["back"], np.linspace(0, 1, 1000))) == pytest.approx(-0.1, abs=1e-5)


def test_geckolibs_curves_take_their_argument():
    assert list(map(easing.geckolib_curve("step", 4), (0.2, 0.3, 0.6, 1))) == [0, 0.25, 0.5, 0.75]
    middles_of_bounces = (6 / 11, 9 / 11, 10.5 / 11)
    assert list(map(easing.geckolib_curve("bounce", None), middles_of_bounces)) == [0.5, 0.75, 0.875]
    assert easing.geckolib_curve("wobble", None) is None
