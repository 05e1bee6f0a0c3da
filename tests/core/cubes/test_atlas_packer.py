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
