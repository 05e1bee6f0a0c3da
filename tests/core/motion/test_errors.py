"""Errors of poses and of single channels, and the budgets that are derived from them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from blockrig.core.motion.keys import budget
from blockrig.core.motion.keys.channel_error import EUCLIDEAN, EULER_ANGLES, QUATERNIONS
from blockrig.core.motion.pose_error import PoseErrorMeter, Tolerance
from blockrig.core.motion.skeleton import Skeleton
from support.array_rigs import (
    REST,
    X,
    Y,
    Z,
    as_stack,
    degrees_between,
    limb,
    moved,
    quaternion,
    quaternion_matrix,
    samples_of,
    scaled,
    turned,
    whole_skeleton,
)


def test_half_a_degree_goes_with_a_quarter_of_a_pixel():
    tolerance = Tolerance(0.5)
    assert (tolerance.pixels, tolerance.blocks) == (0.25, 1 / 64)


@pytest.mark.parametrize(
    ("pose", "degrees", "blocks"),
    [
        (moved(x=0.3, z=0.4), 0, 0.5),
        (turned(X, 60), 60, 1),
        (turned(Y, 10), 10, 0),
        (scaled(1, 1.5, 1), 0, 0.5),
        (turned(X, 90) @ scaled(0, 0, 0), 0, 1),
    ],
    ids=["moved", "swung", "rolled", "stretched", "hidden"],
)
def test_the_errors_of_a_bone_that_is_one_block_long(pose, degrees, blocks):
    meter = PoseErrorMeter(whole_skeleton(limb()), Tolerance(0.5))
    stacks = as_stack([[REST]]), as_stack([[pose]])
    assert meter.angles(*stacks).item() == pytest.approx(degrees / 0.5)
    assert meter.distances(*stacks).item() == pytest.approx(blocks * 64)


@pytest.mark.parametrize(("count", "largest_ratio"), [(20, 1.0001), (500, 1.5)])
def test_the_distance_is_never_less_than_that_of_the_worst_point(count, largest_ratio):
    points = np.random.default_rng(1).uniform(-1, 2, (count, 3))
    joint = replace(whole_skeleton(limb()).joints[0], points=points)
    pose = moved(0.1, 0, -0.2) @ turned((1, 2, 3), 5)
    worst = np.linalg.norm(points @ pose[:3, :3].T + pose[:3, 3] - points, axis=1).max()
    measured = PoseErrorMeter(Skeleton((joint,)), Tolerance(0.5)).distances(as_stack([[REST]]), as_stack([[pose]]))
    assert 0.9999 <= measured.item() / 64 / worst <= largest_ratio


def channel_error(metric, true, played):
    true, played = np.array(true, dtype=float), np.array(played, dtype=float)
    return float(metric.distance(played - true, metric.context(true)))


def test_the_error_of_a_position_is_its_distance():
    assert channel_error(EUCLIDEAN, [1, 1, 1], [4, 5, 1]) == 5


@pytest.mark.parametrize("middle", [0, 40, -75, 90])
def test_the_error_of_euler_angles_is_the_angle_between_their_rotations(middle):
    def bedrock_rotation(a, b, c):
        return turned(Y, c) @ turned(Z, -b) @ turned(X, a)

    true = np.array([20, middle, -50])
    played = true + [0.3, -0.1, 0.2]
    expected = degrees_between(bedrock_rotation(*true), bedrock_rotation(*played))
    assert math.degrees(channel_error(EULER_ANGLES, true, played)) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("length", [0.5, 1, 1.2])
def test_the_error_of_a_quaternion_does_not_depend_on_its_length(length):
    true = quaternion((1, 2, 3), 70)
    played = length * quaternion((1, 2, 3.1), 71)
    expected = degrees_between(quaternion_matrix(true), quaternion_matrix(played))
    assert math.degrees(channel_error(QUATERNIONS, true, played)) == pytest.approx(expected, rel=1e-4)


def sensitivity_of(bases):
    model = limb(len(bases))
    skeleton = whole_skeleton(model)
    local = skeleton.local_poses(samples_of(model, [bases] * 3))
    return budget.sensitivity_of(skeleton.parents, local, PoseErrorMeter(skeleton, Tolerance(0.5)))


def test_a_rotation_matters_as_much_as_the_limb_below_it_is_long():
    in_blocks = sensitivity_of([REST, scaled(2, 2, 2), REST]).distance[..., 0] / 64
    assert in_blocks[budget.POSITION] == pytest.approx([1, 1, 2])
    assert in_blocks[budget.ROTATION] == pytest.approx([5, 4, 2])
    assert in_blocks[budget.SCALE] == pytest.approx([5, 2, 2])


def position_shares(parents, sags):
    sensitivity = sensitivity_of([REST] * len(parents))
    all_sags = np.zeros((3, len(parents), 1))
    all_sags[budget.POSITION, :, 0] = sags
    estimates = budget.key_estimates(sensitivity, all_sags, (all_sags[..., 0] > 0).astype(float))
    weights = budget.weights(sensitivity, budget.shares_of(parents, estimates))
    return 64 / weights[budget.POSITION, :, 0]


def test_a_chain_shares_the_tolerance_and_siblings_do_not():
    assert position_shares([-1, 0, 1], [0, 1, 0])[1] == pytest.approx(1)
    assert position_shares([-1, 0, 0], [0, 1, 1])[1:] == pytest.approx([1, 1])
    assert position_shares([-1, 0, 1], [0, 1, 1])[1:] == pytest.approx([0.5 ** (1 / 1.2)] * 2)


def test_eight_times_the_curvature_earns_twice_the_share():
    gentle, sharp = position_shares([-1, 0], [1, 8])
    assert sharp / gentle == pytest.approx(2, rel=0.01)
