"""Writes a preview as a PNG file, still or animated, and tells such a file from any other picture."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from ..linalg.arrays import Floats
from . import png

_TICKS_PER_SECOND = 600
"""The unit in which an animated PNG gets the lengths of its frames."""
_LONGEST_FRAME = 0xFFFF
_FOR_EVER = 0
_KEEP_AFTERWARDS = 0
_REPLACE, _LAY_OVER = 0, 1
_END = png.chunk(b"IEND", b"")


def encode_still(picture: Floats) -> bytes:
    """Return the file of a picture of shape (height, width, 4)."""
    return _marked(png.encode_png(picture).removesuffix(_END))


def encode_animation(frames: Iterable[tuple[Floats, float]]) -> bytes:
    """Return the file that plays opaque pictures of one size in a loop. Each comes with its length in seconds.

    A program that knows no animated PNG shows the first picture.
    """
    chunks: list[bytes] = []
    shown = None
    count, elapsed = 0, 0.0
    for picture, seconds in frames:
        pixels = png.as_bytes(picture)
        top, left, patch = 0, 0, pixels
        if shown is not None:
            # Only the box around what has changed is stored, with the rest of it clear.
            changed = (pixels != shown).any(axis=2)
            rows, columns = np.nonzero(changed) if changed.any() else (np.zeros(1, int), np.zeros(1, int))
            top, left = int(rows.min()), int(columns.min())
            patch = (pixels * changed[..., None])[top : rows.max() + 1, left : columns.max() + 1]
        ticks = round((elapsed + seconds) * _TICKS_PER_SECOND) - round(elapsed * _TICKS_PER_SECOND)
        # The chunks of the frames are numbered in one sequence, which leaves out the first frame's pixels.
        place = struct.pack(">5I", max(2 * count - 1, 0), patch.shape[1], patch.shape[0], left, top)
        timing = struct.pack(">2H", min(max(ticks, 1), _LONGEST_FRAME), _TICKS_PER_SECOND)
        chunks.append(png.chunk(b"fcTL", place + timing + bytes([_KEEP_AFTERWARDS, _LAY_OVER if count else _REPLACE])))
        data = png.compressed(patch)
        chunks.append(png.chunk(b"fdAT", struct.pack(">I", 2 * count) + data) if count else png.chunk(b"IDAT", data))
        shown, count, elapsed = pixels, count + 1, elapsed + seconds
    assert shown is not None
    control = png.chunk(b"acTL", struct.pack(">2I", count, _FOR_EVER))
    return _marked(png.start_of_file(shown.shape[1], shown.shape[0]) + control + b"".join(chunks))


def is_preview(content: bytes) -> bool:
    """Return whether a file is a preview just as it was written. One that was painted on since is not."""
    return content == _marked(content[: -len(_marked(b""))])


def _marked(start: bytes) -> bytes:
    """Return a file with its end. The mark has a checksum, because a paint program may keep it when it saves."""
    return start + png.chunk(b"tEXt", b"Software\0Blockrig preview %08x" % zlib.crc32(start)) + _END
