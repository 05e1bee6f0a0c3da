"""An imported entity and its textures, and what has become of them in Blender."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from ....linalg.arrays import Floats
from ....model.texture_image import TextureImage
from .origin import Origin
from .renaming import NewIds


@dataclass(frozen=True)
class ImportedTexture:
    """One of the images that were imported with an entity."""

    path: str
    """The path by which the imported definition names it."""
    suffix: str
    """The suffix of the file that it was read from, in lower case."""
    file_digest: str
    """The checksum of that file. It is empty if a model from release 0.1.0 has lost the file to new paint."""
    image: TextureImage
    """What Blender has now."""
    is_repainted: bool
    """Whether any pixel differs from the import."""
    original: bytes | None
    """The file that it was read from, as long as the .blend holds that and the image shows it."""
    was_deleted: bool = False
    """Whether the user has put another image in its place and deleted it, so that only the pack has its paint."""


@dataclass(frozen=True)
class ImportedEntity:
    """What an export needs to know of the entity that its model was imported from. The default stands for none."""

    origin: Origin = field(default_factory=Origin)
    is_new_entity: bool = False
    """Whether the model has another name and another id now, and so must share nothing with the imported entity."""
    new_ids: NewIds = field(default_factory=dict)
    textures: list[ImportedTexture] = field(default_factory=list)
    shown_texture: str | None = None
    """The path of the one of the `textures` that the model has in Blender."""
    untouched_clips: frozenset[str] = frozenset()
    """The identifiers of the imported clips whose keys nobody has edited."""
    material_paths: dict[str, str] = field(default_factory=dict)
    """The path of the one of the `textures` that each Blender material shows, if it shows one."""
    mod_files: dict[str, str] = field(default_factory=dict)
    """The file of each imported geometry and clip by its identifier, if the export follows the paths of their mod."""
    is_home: bool = False
    """Whether the destination had the geometry before any export of this model. Only the second step can tell."""
    left_out: frozenset[str] = frozenset()
    """The identifiers of the geometry and the clips that the second step has left as they were imported."""


def paint_digest(pixels: Floats) -> str:
    """Return a checksum of pixels of shape (height, width, 4), which does not depend on the file that holds them."""
    texels = np.rint(np.clip(pixels, 0, 1) * 255).astype(np.uint8)
    return hashlib.sha256(repr(texels.shape).encode() + texels.tobytes()).hexdigest()
