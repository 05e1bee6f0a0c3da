"""Writes a picture as a TGA file."""

import struct

import numpy as np

from ..linalg.arrays import Floats

_UNCOMPRESSED_TRUE_COLOUR = 2
_BITS_PER_PIXEL = 32
_ALPHA_BITS = 8


def encode_tga(picture: Floats) -> bytes:
    """Return the TGA file of a picture of shape (height, width, 4), with RGBA from 0 to 1 and the top row first."""
    height, width = picture.shape[:2]
    # The padding stands for the name, the palette and the origin, which the file does not use.
    header = struct.pack("<2xB9xHHBB", _UNCOMPRESSED_TRUE_COLOUR, width, height, _BITS_PER_PIXEL, _ALPHA_BITS)
    # The file starts with the bottom row, and has blue first.
    pixels = np.rint(np.clip(picture[::-1, :, [2, 1, 0, 3]], 0, 1) * 255).astype(np.uint8)
    return header + pixels.tobytes()
