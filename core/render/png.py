"""Writes a picture as a PNG file, and checks a PNG file without unpacking it."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from ..constants import LARGEST_TEXTURE
from ..linalg.arrays import Floats

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS_PER_CHANNEL = 8
_COLOUR_TYPE_RGBA = 6
_WIDTH_BYTES = slice(16, 20)
_HEIGHT_BYTES = slice(20, 24)
_FORMAT_BYTES = slice(24, 29)
_FIRST_DATA_BYTE = 41
"""Where the data of the chunk after the header starts."""


def encode_png(picture: Floats) -> bytes:
    """Return the PNG file of a picture of shape (height, width, 4), with RGBA from 0 to 1 and the top row first."""
    height, width = picture.shape[:2]
    return start_of_file(width, height) + chunk(b"IDAT", compressed(as_bytes(picture))) + chunk(b"IEND", b"")


def as_bytes(picture: Floats) -> NDArray[np.uint8]:
    """Return a picture with each channel from 0 to 255."""
    return np.asarray(np.rint(np.clip(picture, 0, 1) * 255), dtype=np.uint8)


def start_of_file(width: int, height: int) -> bytes:
    """Return the signature and the header of an RGBA file."""
    # The three zeros are the standard compression, the standard filters and no interlacing.
    header = struct.pack(">IIBBBBB", width, height, _BITS_PER_CHANNEL, _COLOUR_TYPE_RGBA, 0, 0, 0)
    return PNG_SIGNATURE + chunk(b"IHDR", header)


def compressed(pixels: NDArray[np.uint8]) -> bytes:
    """Return the data that a file has for pixels of shape (height, width, 4)."""
    height, width = pixels.shape[:2]
    # Each row starts with the number of its filter, and 0 is no filter.
    rows = np.zeros((height, 1 + 4 * width), dtype=np.uint8)
    rows[:, 1:] = pixels.reshape(height, -1)
    return zlib.compress(rows.tobytes())


def decode_own_png(content: bytes) -> Floats | None:
    """Return the picture in a file that `encode_png` wrote, or None for a file that is laid out in any other way."""
    if png_fault(content) or content[_FORMAT_BYTES] != bytes([_BITS_PER_CHANNEL, _COLOUR_TYPE_RGBA, 0, 0, 0]):
        return None
    width = int.from_bytes(content[_WIDTH_BYTES])
    height = int.from_bytes(content[_HEIGHT_BYTES])
    length = height * (1 + 4 * width)
    try:
        unpacked = zlib.decompressobj().decompress(content[_FIRST_DATA_BYTE:], length + 1)
    except zlib.error:
        return None
    if not width or not height or len(unpacked) != length:
        return None
    rows = np.frombuffer(unpacked, dtype=np.uint8).reshape(height, -1)
    if rows[:, 0].any():
        return None
    return np.asarray(rows[:, 1:].reshape(height, width, 4) / np.float32(255))


def chunk(name: bytes, content: bytes) -> bytes:
    """Return one chunk of a file, with its length and its checksum."""
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))


def png_fault(content: bytes) -> str | None:
    """Return a whole sentence on what is wrong with a PNG file, or None if its size and its checksums are in order."""
    if not content.startswith(PNG_SIGNATURE):
        return "The file is not a PNG."
    if fault := size_fault(content):
        return fault
    # A chunk is the length of its data, its name, the data and a checksum. All but the data take four bytes.
    start = len(PNG_SIGNATURE)
    name = b""
    while name != b"IEND":
        name = content[start + 4 : start + 8]
        data_end = start + 8 + int.from_bytes(content[start : start + 4])
        chunk_end = data_end + 4
        if chunk_end > len(content):
            return f"The file is cut short at byte {len(content)}."
        # Readers skip a damaged chunk whose name starts in lower case.
        is_needed = not name[:1].islower()
        if is_needed and zlib.crc32(content[start + 4 : data_end]) != int.from_bytes(content[data_end:chunk_end]):
            return f"The file is damaged at byte {start}."
        start = chunk_end
    return None


def size_of(content: bytes) -> tuple[int, int] | None:
    """Return the width and the height that a PNG file states, or None for any other file or one without pixels."""
    size = int.from_bytes(content[_WIDTH_BYTES]), int.from_bytes(content[_HEIGHT_BYTES])
    return size if content.startswith(PNG_SIGNATURE) and all(size) else None


def size_fault(content: bytes) -> str | None:
    """Return a whole sentence if the file is a PNG with too many pixels to load, and None otherwise.

    Ask this before Blender loads a file, because a small PNG can unpack to gigabytes.
    """
    if not content.startswith(PNG_SIGNATURE):
        return None
    width = int.from_bytes(content[_WIDTH_BYTES])
    height = int.from_bytes(content[_HEIGHT_BYTES])
    if max(width, height) > LARGEST_TEXTURE:
        return f"The image is {width} by {height} pixels, and Blockrig loads none with a side over {LARGEST_TEXTURE}."
    return None
