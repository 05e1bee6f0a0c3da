"""The image of a material, copied out of Blender."""

from dataclasses import dataclass

from ..linalg.arrays import Floats


@dataclass(frozen=True, eq=False)
class TextureImage:
    """The paint of one image."""

    name: str
    pixels: Floats | None
    """RGBA from 0 to 1, with shape (height, width, 4) and the top row first. It is None if the image cannot load."""
    saved_png: bytes | None
    """The bytes of the image's own file, if that is a PNG and has no unsaved paint."""
