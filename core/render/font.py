"""A font of three by five dots, for the labels of a preview."""

import numpy as np

from ..linalg.arrays import Flags

_CHARACTERS = "0123456789abcdefghijklmnopqrstuvwxyz._-:/, "
_DOTS = (
    "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 25755 65656 34443 65556 74647 74644 34553 "
    "55755 72227 11152 55655 44447 57755 65555 25552 65644 25563 65655 34216 72222 55557 55552 55775 55255 "
    "55222 71247 00002 00007 00700 02020 11244 00024 00000"
)
"""One word for each character. Its five octal digits are the rows from the top, and a digit's bits are the dots."""
_BLANK_DOT = "0"


def _glyph(octal_rows: str) -> Flags:
    """Return a character's dots, with shape (5, 4). The fourth column is the gap before the next character."""
    rows = [f"{int(digit):03b}{_BLANK_DOT}" for digit in octal_rows]
    return np.array([[dot != _BLANK_DOT for dot in row] for row in rows])


_GLYPHS = dict(zip(_CHARACTERS, map(_glyph, _DOTS.split()), strict=True))


def text_mask(text: str, dot_size: int) -> Flags:
    """Return which pixels a line of text covers, with shape (height, width). A dot is `dot_size` pixels a side.

    The font has one case only, and a character that it lacks is drawn as an underscore.
    """
    characters = text.lower() or " "
    dots = np.hstack([_GLYPHS.get(character, _GLYPHS["_"]) for character in characters])
    return dots.repeat(dot_size, axis=0).repeat(dot_size, axis=1)
