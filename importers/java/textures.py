"""Builds the images and the materials of a model."""

import json
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Material, Object

from ...core.files.file_set import digest
from ...core.files.json_node import Node
from ...core.formats.bedrock.entity.imported import paint_digest
from ...core.formats.java.assets import GAME, Assets
from ...core.formats.java.drawing import frame_size
from ...core.model.look import Look
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene import settings
from ...scene.build import materials
from ...scene.paint.images import read_pixels, size_of

_MOST_LISTED = 5


def build_materials(
    armature: Object, variables: dict[str, str], document: Node, assets: Assets, report: Report
) -> dict[str, tuple[Material, tuple[int, int]]]:
    """Return the material of each texture, with its columns and rows of frames. `variables` has one for each id."""
    built, missing = {}, []
    for identifier, variable in variables.items():
        name, file = identifier.rpartition("/")[2].lstrip("#") or "texture", assets.picture(identifier, document.file)
        entry: Any = settings.of_model(armature).java_textures.add()
        entry.name, entry.frame_time = identifier, 0
        imported: dict[str, Any] = {"variable": variable}
        look, frames = Look.ALPHA_TEST, (1, 1)
        if file:
            with suppress(RuntimeError):
                entry.image = materials.load_packed_image(file)
        if file and entry.image and all(size_of(entry.image)):
            pixels, animation = read_pixels(entry.image), assets.animation(identifier)
            look = Look.BLEND if ((pixels[..., 3] > 0) & (pixels[..., 3] < 1)).any() else look
            width, height = frame_size(animation, pixels.shape[1], pixels.shape[0])
            frames = pixels.shape[1] // width, pixels.shape[0] // height
            if animation:
                entry.frame_time = max(round(animation["frametime"].number(1)), 1)
                entry.interpolate = animation["interpolate"].flag()
            # The game's own pictures must not be copied into a pack.
            is_the_games = identifier.startswith(f"{GAME}:") and any(
                each.suffix == ".jar" for each in file.path.parents
            )
            imported |= {"digest": paint_digest(pixels), "file": digest(file.read()), "is_the_games": is_the_games}
            imported["animation"] = animation.value
        else:
            # An image whose file is missing can be found with File > External Data.
            entry.image = bpy.data.images.new(name, 1, 1, alpha=True)
            entry.image.source = "FILE"
            missing.append(identifier)
        entry.image.name, entry.image.filepath_raw, entry.imported = name, f"//{name}.png", json.dumps(imported)
        material = materials.game_material(name, entry.image, look)
        material.use_backface_culling = True
        built[identifier] = material, frames
    if missing:
        template = "These textures are not at hand, so Blender lacks them, but an export still names them: {names}."
        remedy = "To see the game's own, import the model with the game's .jar as the Base Pack."
        args = {"names": listed(missing, _MOST_LISTED)}
        report.add(document["textures"].finding(template, codes.MISSING_TEXTURE, args=args, remedy=remedy))
    return built
