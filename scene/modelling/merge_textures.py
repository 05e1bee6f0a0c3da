"""Puts the textures of two models on one image, the second below the first."""

import math

import numpy as np
from bpy.types import Material, Object

from ...core.cubes.unwrapping.unwrap import LARGEST_PICTURE
from .. import settings
from ..build.materials import copy_with_image, new_image
from ..paint.images import read_pixels
from ..paint.sheet import Sheet, move_faces
from ..read import textures
from ..tools.selection import model_meshes


def merge_textures(main: Object, other: Object) -> None:
    """Give both models the joined image. Where that cannot be done exactly, leave them, and an export bakes them."""
    first, second = (Sheet(each, next(iter(textures.images_of(model_meshes(each))), None)) for each in (main, other))
    resolution = math.lcm(first.resolution, second.resolution)
    width, height = max(first.size[0], second.size[0]), first.size[1] + second.size[1]
    is_shared = first.image is not None and first.image == second.image
    if is_shared or not resolution or max(width, height) * resolution > LARGEST_PICTURE:
        return

    picture = np.zeros((height * resolution, width * resolution, 4), dtype=np.float32)
    for sheet, top in ((first, 0), (second, first.size[1])):
        for obj in sheet.own_faces():
            if obj.data and obj.data.users - obj.data.use_fake_user > 1:
                obj.data = obj.data.copy()
        move_faces(sheet.own_faces(), sheet.size, (width, height), (0, top))
        if sheet.image:
            factor = resolution // sheet.resolution
            pixels = read_pixels(sheet.image).repeat(factor, axis=0).repeat(factor, axis=1)
            picture[top * resolution :][: len(pixels), : pixels.shape[1]] = pixels
    stored = settings.of_model(main)
    old_images = {sheet.image for sheet in (first, second) if sheet.image}
    if any(stored.texture_size) or resolution > 1 or not old_images:
        stored.texture_size = width, height
    if not old_images:
        return

    image = new_image(main.name, picture)
    copies: dict[Material, Material] = {}
    for slot in (slot for sheet in (first, second) for obj in sheet.own_faces() for slot in obj.material_slots):
        if slot.material and textures.image_of(slot.material) in old_images:
            if slot.material not in copies:
                copies[slot.material] = copy_with_image(slot.material, image)
            slot.material = copies[slot.material]
