"""The rasterizer, its font and the PNG writer."""

import zlib

import numpy as np
import pytest

from blockrig.core.render import font, png, rasterizer

RED = (1, 0, 0, 1)
GREEN = (0, 1, 0, 1)
CLEAR = (0, 1, 0, 0)


def square(y, colour):
    """Return an upright square of one colour, which faces -Y."""
    corners = np.array([(-1, y, -1), (1, y, -1), (1, y, 1), (-1, y, 1)], dtype=float)
    return rasterizer.TexturedTriangles(corners[[[0, 1, 2], [0, 2, 3]]], np.zeros((2, 3, 2)), np.array([[colour]]))


@pytest.mark.parametrize(
    ("front_colour", "heading", "seen"),
    [(GREEN, 0, GREEN), (GREEN, 180, RED), (CLEAR, 0, RED)],
    ids=["from the front", "from behind", "through a hole"],
)
def test_the_nearest_opaque_surface_is_seen_in_any_order(front_colour, heading, seen):
    surfaces = [square(-0.1, front_colour), square(0.1, RED)]
    for ordered in (surfaces, surfaces[::-1]):
        picture = rasterizer.draw_icon(rasterizer.View(ordered, heading), 16)
        assert np.sign(picture[8, 8]).tolist() == list(seen)


def test_the_diagonal_of_a_square_has_no_gaps():
    picture = rasterizer.draw_icon(rasterizer.View([square(0, RED)], 0), 32)
    assert picture[2:-2, :, 3].all()


def test_text_is_drawn_in_dots():
    rows = ["".join("#" if dot else "." for dot in row) for row in font.text_mask("T1", 1)]
    assert rows == ["###..#..", ".#..##..", ".#...#..", ".#...#..", ".#..###."]


def test_a_png_holds_the_pixels_row_by_row():
    content = png.encode_png(np.array([[RED], [CLEAR]], dtype=float))
    assert png.png_fault(content) is None
    rows = zlib.decompressobj().decompress(content.partition(b"IDAT")[2])
    assert list(rows) == [0, 255, 0, 0, 255, 0, 0, 255, 0, 0]


def test_a_png_that_is_cut_anywhere_has_a_fault():
    content = png.encode_png(np.ones((2, 2, 4)))
    assert png.png_fault(content[:4]) == "The file is not a PNG."
    for length in range(len(png.PNG_SIGNATURE), len(content)):
        assert png.png_fault(content[:length]) == f"The file is cut short at byte {length}."
