"""The image of a material, copied out of Blender."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from ..linalg.arrays import Floats

ALPHA_IGNORED = -1.0
"""The cutoff of a material that does not use its image's alpha. Every texel has more alpha than this."""


class Storage(Enum):
    """Where the paint that an image shows is kept."""

    SAVED = auto()
    """In its file, or packed into the .blend."""
    UNSAVED = auto()
    """Only in memory, so closing Blender loses it."""
    GENERATED = auto()
    """Nowhere, because the image is a plain colour or a grid that nobody has painted on."""
    FILE_GONE = auto()
    """Only in memory, because its file was removed after Blender had loaded it."""
    UNLOADABLE = auto()
    """In a file that is missing or damaged."""


@dataclass(frozen=True)
class ImageSource:
    """One of Blender's images that a texture is made of."""

    name: str
    storage: Storage
    stored_digest: str = ""
    """The checksum of its file or its packed data, without any unsaved paint. It is empty if it has neither."""


@dataclass(frozen=True, eq=False)
class TextureImage:
    """The paint of one image."""

    name: str
    pixels: Floats | None
    """RGBA from 0 to 1, with shape (height, width, 4) and the top row first. It is None if the image cannot load."""
    saved_png: bytes | None
    """The bytes of the image's own file, if that is a PNG and has no unsaved paint."""
    cutoffs: Mapping[str, float | None] = field(default_factory=dict)
    """The alpha up to which a material cuts texels out, by its name. It is None or absent for one that blends them."""
    sources: tuple[ImageSource, ...] = ()
    layout: str = ""
    """For an atlas, a checksum of where the faces lie on it. It is empty if the picture fits the user's own UVs."""
