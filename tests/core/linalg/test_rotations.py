"""Quaternions and matrices agree with Rodrigues' formula."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from blockrig.core.linalg import decompose, rotations
from support.array_rigs import X, Y, Z, moved, quaternion, scaled, turned

AXES_AND_DEGREES = [(X, 0), (Z, 90), ((1, 2, 3), 50), (X, 180), (Y, 180), (Z, 180), ((-3, 1, 2), 250)]
QUATERNIONS = np.array([quaternion(*rotation) for rotation in AXES_AND_DEGREES])
MATRICES = np.array([turned(*rotation)[:3, :3] for rotation in AXES_AND_DEGREES])


def test_a_quarter_turn_about_z_takes_x_to_y():
    assert_allclose(rotations.to_matrix(np.array([1.0, 0, 0, 1])) @ X, Y, atol=1e-12)


def test_quaternions_become_matrices_and_back():
    assert_allclose(rotations.to_matrix(3 * QUATERNIONS), MATRICES, atol=1e-12)
    found = rotations.from_matrix(np.stack([MATRICES, MATRICES]))
    assert_allclose(np.abs((found * QUATERNIONS).sum(axis=-1)), np.ones((2, 7)))


def test_products_and_inverses_are_those_of_the_matrices():
    products = rotations.product(QUATERNIONS[:, None], rotations.inverse(QUATERNIONS))
    assert_allclose(rotations.to_matrix(products), MATRICES[:, None] @ np.linalg.inv(MATRICES), atol=1e-12)


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_the_first_axis_of_an_euler_order_is_applied_first(order):
    about = {"X": turned(X, 10), "Y": turned(Y, -70), "Z": turned(Z, 130)}
    expected = about[order[2]] @ about[order[1]] @ about[order[0]]
    found = rotations.from_euler(np.radians([10, -70, 130]), order)
    assert_allclose(rotations.to_matrix(found), expected[:3, :3], atol=1e-12)


def test_continuous_quaternions_never_flip():
    spin = np.array([quaternion(X, degrees) for degrees in range(0, 720, 60)])
    signs = np.resize([-1, -1, 1], len(spin))[:, None]
    assert_allclose(rotations.continuous(spin * signs), spin)


@pytest.mark.parametrize(("degrees", "expected"), [(1e-7, 1e-7), (90, 90), (180, 180), (270, 90)])
def test_the_angle_between_rotations_is_the_short_way_round(degrees, expected):
    angle = rotations.angle_between(quaternion(Y, 20), quaternion(Y, 20 + degrees))
    assert math.degrees(angle) == pytest.approx(expected, rel=1e-6)


def test_determinants_agree_with_numpy():
    matrices = np.random.default_rng(0).normal(size=(5, 3, 3))
    assert_allclose(rotations.determinants(matrices), np.linalg.det(matrices))
    assert_allclose(rotations.determinants(matrices[0]), np.linalg.det(matrices[0]))


@pytest.mark.parametrize(
    "distortion",
    [np.diag([2, 3, 0.5]), np.diag([-2, 1, 1]), [[1, 0.2, 0], [0.2, 1, 0], [0, 0, 1]]],
    ids=["scale", "mirror", "shear"],
)
def test_the_nearest_rotation_drops_a_distortion(distortion):
    assert_allclose(rotations.nearest_rotation(MATRICES @ distortion), MATRICES, atol=1e-12)


def test_a_box_that_is_turned_by_100_degrees_is_one_that_is_turned_by_10():
    axes = turned(Z, 100)[:3, :3]
    choices = rotations.box_orientations(axes)
    assert len(np.unique(choices.round(6), axis=0)) == 24
    assert_allclose(choices[0], turned(Z, 10)[:3, :3], atol=1e-12)
    assert_allclose(axes @ rotations.straightening_rotations(axes[None])[0], choices[0], atol=1e-12)


def test_the_noise_of_a_mesh_does_not_decide_between_the_equally_small_turns_of_a_box_at_45_degrees():
    for axes in (turned(Z, 45)[:3, :3], (turned(Z, 45) @ turned(X, 45))[:3, :3]):
        noisy = axes + np.random.default_rng(1).uniform(-3e-6, 3e-6, (200, 3, 3))
        assert (rotations.straightest_first(noisy) == rotations.straightest_first(axes[None])).all()


def test_the_order_of_a_boxs_turns_does_not_depend_on_how_its_edges_are_named():
    for axes in (np.eye(3), turned(Z, 45)[:3, :3], (turned(Z, 45) @ turned(X, 45))[:3, :3]):
        for naming in rotations.CUBE_ROTATIONS:
            assert_allclose(rotations.box_orientations(axes @ naming), rotations.box_orientations(axes), atol=1e-12)


def test_compose_scales_first_and_translates_last():
    matrix = rotations.compose(np.array([1.0, 2, 3]), quaternion(X, 30), np.array([4.0, 5, 6]))
    assert_allclose(matrix, moved(1, 2, 3) @ turned(X, 30) @ scaled(4, 5, 6), atol=1e-12)


def split(matrices, signs=(1, 1, 1)):
    """Return the rotation matrices and the scales of one joint's samples."""
    linear = np.array(matrices)[:, None, :3, :3]
    quaternions, scales = decompose.rotation_and_scale(linear, np.broadcast_to(signs, linear.shape[:-1]))
    return rotations.to_matrix(quaternions[:, 0]), scales[:, 0]


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 3, 4), (2, -3, 4), (-1, -1, 1), (2, 0, 4)])
def test_rotation_and_scale_are_recovered(scale):
    found, scales = split([turned((1, 2, 3), 50) @ scaled(*scale)], np.where(np.less(scale, 0), -1, 1))
    assert_allclose(found[0], MATRICES[2], atol=1e-12)
    assert_allclose(scales[0], scale, atol=1e-12)


def test_a_hidden_joint_turns_on_between_its_visible_poses():
    found, scales = split([turned(X, 20), scaled(0, 0, 0), turned(X, 60)])
    assert_allclose(found[1], turned(X, 40)[:3, :3], atol=1e-12)
    assert scales[1].tolist() == [0, 0, 0]


@pytest.mark.parametrize("degrees", [70, 180])
def test_a_joint_that_is_squeezed_to_a_line_still_points_along_it(degrees):
    matrix = turned(Z, degrees) @ scaled(0, 2, 0)
    found, scales = split([matrix])
    assert_allclose(found[0] * scales[0], matrix[:3, :3], atol=1e-12)
    assert_allclose(scales[0], [0, 2, 0], atol=1e-12)


@pytest.mark.parametrize("scale", [(1, 1, 1.00001), (2, 3, 4), (2, 0, 4)])
def test_the_inverse_where_visible_is_the_pseudo_inverse(scale):
    linear = MATRICES * scale
    assert_allclose(decompose.inverse_where_visible(linear), np.linalg.pinv(linear, 1e-9), atol=1e-9)
