"""Animated PNG files, and the mark of a preview."""

import numpy as np
import pytest

from blockrig.core.render import png, preview_file
from support.png_frames import frames_of


def test_an_animation_plays_back_as_its_pictures_with_their_lengths():
    pictures = np.ones((4, 6, 5, 4))
    pictures[1:3, 2:4, 1, :3] = (0, 0.2, 1)
    pictures[3, 5, 4, :3] = 0
    content = preview_file.encode_animation(zip(pictures, (0.05, 0.05, 1, 1 / 60), strict=True))
    frames, seconds = frames_of(content)
    assert np.array_equal(frames, pictures * 255)
    assert seconds == pytest.approx([0.05, 0.05, 1, 1 / 60])
    assert png.png_fault(content) is None and preview_file.is_preview(content)


def test_only_an_untouched_preview_counts_as_one():
    preview, other = preview_file.encode_still(np.ones((2, 2, 4))), png.encode_png(np.zeros((2, 2, 4)))
    painted_on = other[: other.index(b"IEND") - 4] + preview[preview.index(b"tEXt") - 4 :]
    assert png.png_fault(painted_on) is None
    assert [preview_file.is_preview(each) for each in (preview, other, painted_on, b"")] == [True, False, False, False]
