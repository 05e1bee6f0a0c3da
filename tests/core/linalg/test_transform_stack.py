"""Transform stacks give the same results as ordinary 4 by 4 matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from blockrig.core.linalg import transform_stack


def random_matrices(seed, *shape):
    matrices = np.random.default_rng(seed).normal(size=(*shape, 4, 4))
    matrices[..., 3, :] = 0, 0, 0, 1
    return matrices


MATRICES = random_matrices(0, 2, 5)
BEFORE = random_matrices(1, 5)
AFTER = random_matrices(2, 5)


def test_the_matrix_axes_come_first():
    stack = transform_stack.from_matrices(MATRICES)
    assert stack.shape == (3, 4, 5, 2)
    assert_allclose(stack[:, :, 4, 1], MATRICES[1, 4, :3])
    assert_allclose(transform_stack.as_matrices(stack), MATRICES)


def test_a_product_is_the_matrix_product():
    others = random_matrices(3, 2, 5)
    stack = transform_stack.product(transform_stack.from_matrices(MATRICES), transform_stack.from_matrices(others))
    assert_allclose(transform_stack.as_matrices(stack), MATRICES @ others)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [(BEFORE, AFTER, BEFORE @ MATRICES @ AFTER), (BEFORE, None, BEFORE @ MATRICES), (None, AFTER, MATRICES @ AFTER)],
)
def test_fixed_matrices_multiply_from_both_sides(before, after, expected):
    stack = transform_stack.FixedPrePost(before, after).apply(transform_stack.from_matrices(MATRICES))
    assert_allclose(transform_stack.as_matrices(stack), expected)


def test_each_joint_is_multiplied_by_all_its_ancestors():
    a, b, c, d, e = MATRICES.swapaxes(0, 1)
    stack = transform_stack.to_model_space(transform_stack.from_matrices(MATRICES), [-1, 0, 1, -1, 0])
    assert_allclose(transform_stack.as_matrices(stack).swapaxes(0, 1), [a, a @ b, a @ b @ c, d, a @ e])
