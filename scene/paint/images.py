"""Copies an image out of Blender as an sRGB picture with straight alpha, and tells where its paint is stored."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material

from ...core.linalg.arrays import Floats
from ...core.model.texture_image import ImageSource, Storage, TextureImage
from ...core.render.png import PNG_SIGNATURE
from . import alpha, safekeeping

_LINEAR = "Linear Rec.709"


def read_image(image: Image, materials: Iterable[Material]) -> TextureImage:
    """Return the paint of an image that these materials show as it is."""
    sources = sources_of([image])
    if not all(size_of(image)):
        return TextureImage(image.name, None, None, sources=sources)
    cutoffs = {material.name: alpha.cutoff_of(material) for material in materials}
    return TextureImage(image.name, read_pixels(image), saved_png(image), cutoffs, sources)


def size_of(image: Image) -> tuple[int, int]:
    """Return the image's width and height in pixels. Both are 0 if Blender cannot load it."""
    size: Any = image.size
    if not size[0] and image.source == "FILE" and os.path.isfile(_path_of(image)):  # noqa: PTH113 - never raises
        # Blender remembers that a file was missing, and does not look for it again.
        image.reload()
        size = image.size
    return size[0], size[1]


def read_pixels(image: Image) -> Floats:
    """Return the image's RGBA pixels from 0 to 1, with the shape (height, width, 4) and the top row first.

    The colours are sRGB and are not multiplied by their alpha, as in a PNG file.
    """
    width, height = size_of(image)
    flat = np.empty(width * height * image.channels, dtype=np.float32)
    blender_pixels: Any = image.pixels
    blender_pixels.foreach_get(flat)
    pixels = np.ones((height, width, 4), dtype=np.float32)
    # A single channel fills red, green and blue. Blender's first row is the bottom one.
    pixels[..., : max(image.channels, 3)] = flat.reshape(height, width, -1)[::-1]
    space: Any = image.colorspace_settings
    if image.alpha_mode == "NONE":
        pixels[..., 3] = 1
    if image.is_float:
        np.nan_to_num(pixels, copy=False)
        if image.alpha_mode in ("STRAIGHT", "PREMUL") and not space.is_data:
            # Blender multiplies the colours of a float image by their alpha.
            np.divide(pixels[..., :3], pixels[..., 3:], out=pixels[..., :3], where=pixels[..., 3:] > 0)
        np.clip(pixels, 0, 1, out=pixels)
    if image.is_float or space.is_data or space.name == _LINEAR:
        pixels[..., :3] = linear_to_srgb(pixels[..., :3])
    return pixels


def write_pixels(image: Image, pixels: Floats) -> None:
    """Give an image the size and the pixels of a picture such as `read_pixels` returns. Undo can take that back."""
    pixels = pixels.astype(np.float32)
    space: Any = image.colorspace_settings
    if image.is_float or space.is_data or space.name == _LINEAR:
        colours = pixels[..., :3]
        pixels[..., :3] = np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    if image.is_float and image.alpha_mode in ("STRAIGHT", "PREMUL") and not space.is_data:
        pixels[..., :3] *= pixels[..., 3:]
    height, width = pixels.shape[:2]
    safekeeping.replace_pixels(image, (width, height), pixels[::-1, :, : image.channels].ravel())


def linear_to_srgb(linear: Floats) -> Floats:
    """Return the sRGB values of linear ones. Both run from 0 to 1."""
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def saved_png(image: Image) -> bytes | None:
    """Return the content of the image's file, if that is a PNG on disk which the game reads as Blender shows it."""
    space: Any = image.colorspace_settings
    if image.source != "FILE" or image.is_dirty or image.packed_file:
        return None
    if space.name != "sRGB" or image.alpha_mode not in ("STRAIGHT", "CHANNEL_PACKED"):
        return None
    content = _file_content(image)
    return content if content and content.startswith(PNG_SIGNATURE) else None


def sources_of(images: Iterable[Image]) -> tuple[ImageSource, ...]:
    """Return where the paint of each image is stored."""
    return tuple(_source_of(image) for image in dict.fromkeys(images))


def _source_of(image: Image) -> ImageSource:
    if not all(size_of(image)):
        return ImageSource(image.name, Storage.UNLOADABLE)
    stored: bytes | None = b""
    storage = Storage.SAVED
    if image.packed_file:
        packed: Any = image.packed_file
        stored = packed.data
    elif image.source == "GENERATED":
        storage = Storage.GENERATED
    elif image.source == "FILE":
        stored = _file_content(image)
    if image.is_dirty:
        storage = Storage.UNSAVED
    elif stored is None:
        storage = Storage.FILE_GONE
    return ImageSource(image.name, storage, hashlib.sha256(stored).hexdigest() if stored else "")


def _path_of(image: Image) -> str:
    # A file that was saved on Windows has backslashes, which Blender follows on every system.
    return bpy.path.abspath(image.filepath.replace("\\", os.sep), library=image.library)


def _file_content(image: Image) -> bytes | None:
    try:
        return Path(_path_of(image)).read_bytes()
    except OSError:
        return None
