"""Rectangles are packed onto a texture without overlap."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from blockrig.core.cubes.unwrapping.atlas_packer import pack


@given(st.lists(st.tuples(*[st.integers(1, 20)] * 3), max_size=30), st.tuples(*[st.integers(0, 30)] * 4))
def test_packing_never_overlaps(sizes, taken):
    shapes = [((0, d, 2 * (w + d), h), (d, 0, 2 * w, d)) for w, h, d in sizes]
    places, (width, height) = pack(shapes, [taken], (16, 16), 4096)
    counts = np.zeros((height, width), int)
    counts[taken[1] : taken[1] + taken[3], taken[0] : taken[0] + taken[2]] = 1
    for (left, top), shape in zip(places, shapes, strict=True):
        for x, y, w, h in shape:
            assert left + x + w <= width and top + y + h <= height
            counts[top + y : top + y + h, left + x : left + x + w] += 1
    assert counts.max() <= 1


def test_the_box_uv_of_a_flat_cube_does_not_wrap_around_into_the_next_row():
    top_and_bottom = ((16, 0, 32, 16),)
    assert pack([top_and_bottom], [(0, 0, 64, 4)], (64, 64), 64)[0] == [(0, 4)]
