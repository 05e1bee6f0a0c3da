"""PNG files from pixels, and small lettering. Pictures are rows from the top, columns, RGBA from 0 to 1."""

import struct
import zlib

import numpy as np

from ..constants import LARGEST_TEXTURE
from ..linalg.arrays import Flags, Floats

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LETTERS = "0123456789abcdefghijklmnopqrstuvwxyz._-:/ "
_DOTS = (
    "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 25755 65656 34443 65556 74647 74644 34553 "
    "55755 72227 11152 55655 44447 57755 65555 25552 65644 25563 65655 34216 72222 55557 55552 55775 55255 "
    "55222 71247 00002 00007 00700 02020 11244 00000"
)
"""For each letter, five rows of three dots, each row an octal digit."""
_GLYPHS = dict(zip(_LETTERS, _DOTS.split(), strict=True))


def encode_png(picture: Floats) -> bytes:
    height, width = picture.shape[:2]
    rows = np.zeros((height, 1 + 4 * width), dtype=np.uint8)
    rows[:, 1:] = np.rint(np.clip(picture, 0, 1) * 255).reshape(height, -1)
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    return PNG_SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def png_fault(content: bytes) -> str | None:
    """What is wrong with a PNG, short of unpacking it."""
    if not content.startswith(PNG_SIGNATURE):
        return "is not a PNG"
    if fault := size_fault(content):
        return fault
    at, kind = len(PNG_SIGNATURE), b""
    while kind != b"IEND":
        end, kind = at + 8 + int.from_bytes(content[at : at + 4]), content[at + 4 : at + 8]
        if end + 4 > len(content):
            return f"is cut short at byte {len(content)}"
        # Readers pass over a damaged chunk whose name starts in lower case.
        if not kind[:1].islower() and zlib.crc32(content[at + 4 : end]) != int.from_bytes(content[end : end + 4]):
            return f"is damaged at byte {at}"
        at = end + 4
    return None


def size_fault(content: bytes) -> str | None:
    """A small PNG can unpack to gigabytes."""
    width, height = int.from_bytes(content[16:20]), int.from_bytes(content[20:24])
    is_too_large = content.startswith(PNG_SIGNATURE) and max(width, height) > LARGEST_TEXTURE
    return f"is {width} by {height} pixels, over {LARGEST_TEXTURE} a side" if is_too_large else None


def lettering(text: str, scale: int) -> Flags:
    rows = np.array([[int(row) for row in _GLYPHS.get(letter, _GLYPHS["_"])] for letter in text.lower() or " "])
    dots = (rows.T[:, :, None] << 1 >> np.arange(3, -1, -1) & 1).reshape(5, -1)
    return np.asarray(dots.repeat(scale, axis=0).repeat(scale, axis=1) > 0)
