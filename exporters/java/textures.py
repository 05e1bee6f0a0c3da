"""Decides which textures a model gets, which ids they have, and which of them are strips of frames."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core import names
from ...core.cubes import face_pixels, uv
from ...core.files import file_tree
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.bedrock.entity.imported import paint_digest
from ...core.formats.java.boxes import Boxes
from ...core.formats.java.drawing import frame_size
from ...core.formats.java.write_elements import Paint, rectangles_of
from ...core.linalg.arrays import floats
from ...core.model.model import Model, Part
from ...core.model.texture_image import TextureImage
from ...core.render import png
from ...core.report import codes
from ...core.report.findings import Report
from ...scene.bake.paint import Painter
from ...scene.bedrock.origin import packed_bytes
from ...scene.paint.images import read_image
from ...scene.rig import Rig
from ..paint import report_sources
from .converted import JavaTexture

_PLAIN_SIZE = 16
_USUAL_FRAME_TIME = 2
_ENDINGS = (".png", ".tga", ".jpg")


@dataclass(frozen=True)
class Painted:
    """A model with the UVs that fit its textures."""

    model: Model
    textures: list[JavaTexture]
    """The most used is first."""
    by_material: dict[str, int]
    particle: JavaTexture | None
    """The one that the user has chosen."""


def paint(model: Model, rig: Rig, stem: str, is_written: bool, report: Report) -> Painted:
    """Return the model's textures, whose ids start with `stem`. Materials are baked only if textures are written."""
    painter = Painter(rig, model.parts, report, with_cubes=True)
    painted = painter.texture_for_each_material() if is_written else painter.as_they_are(apart=True)
    namer = _Namer(rig, stem, len(painted.textures) == 1, report)
    textures, by_material = [], dict[str, int]()
    for number, (image, materials) in enumerate(painted.textures):
        by_material |= dict.fromkeys(materials, number)
        users = [part for part in painted.parts if not set(materials).isdisjoint(part.materials)]
        textures.append(namer.texture(image, materials[0] if materials else "", users, model.texture_size))
    particle = None
    if chosen := rig.stored.particle_image:
        same = (each for each in textures if each.image and each.image.name == chosen.name and not each.image.layout)
        particle = next(same, None) or namer.texture(read_image(chosen, ()), "", [], model.texture_size)
    if is_written:
        report_sources([each.image for each in (*textures, particle) if each and not each.is_as_imported], report)
    return Painted(replace(model, parts=tuple(painted.parts)), textures, by_material, particle)


class _Namer:
    """Makes the textures of one model."""

    def __init__(self, rig: Rig, stem: str, is_alone: bool, report: Report) -> None:
        self._stem, self._is_alone, self._report = stem, is_alone, report
        self._entries = {entry.image.name: entry for entry in rig.stored.java_textures if entry.image}
        imported = [entry for entry in rig.stored.java_textures if entry.imported]
        self._taken = {entry.name for entry in imported} | {json.loads(each.imported)["variable"] for each in imported}

    def texture(
        self, image: TextureImage | None, material: str, users: Sequence[Part], size: tuple[int, int]
    ) -> JavaTexture:
        """Return the texture for an image, or for None, a template of this `size`."""
        is_as_it_is = image is not None and not image.layout
        entry = self._entries.get(image.name) if image and is_as_it_is else None
        imported: Json = json.loads(entry.imported) if entry and entry.imported else {}
        if entry and imported:
            result = JavaTexture(entry.name, imported["variable"], (_PLAIN_SIZE, _PLAIN_SIZE), is_as_imported=True)
        else:
            name = image.name if image and is_as_it_is else material
            result = JavaTexture(*self._new_names(name.rpartition(".")[0] if name.endswith(_ENDINGS) else name), size)
        if image is None or image.pixels is None:
            return replace(result, image=image)
        height, width = image.pixels.shape[:2]
        is_as_imported = imported.get("digest") == paint_digest(image.pixels) if imported else False
        packed = packed_bytes(entry.image) if entry and is_as_imported else None
        content = packed if packed and png.size_of(packed) else image.saved_png or png.encode_png(image.pixels)
        animation = self._animation(image, entry, imported, users) if is_as_it_is else None
        frame = frame_size(Node(animation, Path(image.name)), width, height)
        return replace(
            result,
            image=image,
            content=None if is_as_imported and imported["is_the_games"] else content,
            frame_size=frame,
            frames=(width // frame[0], height // frame[1]),
            animation=animation,
            is_as_imported=is_as_imported,
            imported_file=imported.get("file", ""),
        )

    def _new_names(self, wanted: str) -> tuple[str, str]:
        """Return an id and a variable that no other texture of the model has."""
        base = variable = names.legal(wanted, "texture", dots=False)
        number = 1
        while {variable, f"{self._stem}_{variable}"} & {*self._taken, "particle"}:
            number += 1
            variable = f"{base}_{number}"
        identifier = self._stem if self._is_alone and self._stem not in self._taken else f"{self._stem}_{variable}"
        self._taken |= {variable, identifier}
        return identifier, variable

    def _animation(self, image: TextureImage, entry: Any, imported: Json, users: Sequence[Part]) -> Json | None:
        if entry:
            fields = dict(imported.get("animation") or {})
            for name, value, usual in (("frametime", entry.frame_time, 1), ("interpolate", entry.interpolate, False)):
                if value != fields.get(name, usual):
                    fields[name] = value
            return fields if entry.frame_time else None
        beside = Path(bpy.path.abspath(bpy.data.images[image.name].filepath) + ".mcmeta")
        if image.saved_png and beside.is_file():
            animation = file_tree.on_disk(beside).document()["animation"]
            return animation.without(()) if animation else None
        if not _looks_like_a_strip(image, users):
            return None
        template = 'Only the top square of "{image}" is used, so it is taken for a strip of frames, and is animated.'
        self._report.add(codes.ANIMATED_TEXTURE(template, args={"image": image.name}))
        return {"frametime": _USUAL_FRAME_TIME}


def _looks_like_a_strip(image: TextureImage, users: Sequence[Part]) -> bool:
    assert image.pixels is not None
    height, width = image.pixels.shape[:2]
    if height <= width or height % width:
        return False
    for part in users:
        mesh, slots = part.mesh, part.material_slots
        if mesh.uvs is None:
            continue
        is_own = [
            any(read.image_id == bpy.data.images[image.name].session_uid for read in each.images)
            for each in part.shadings
        ]
        shown = (
            mesh.uvs
            if slots is None
            else mesh.uvs[np.repeat(np.take(is_own, slots, mode="clip"), np.diff(mesh.starts))]
        )
        if (1 - shown[:, 1]).max(initial=0) * height > width + uv.TEXEL_TOLERANCE:
            return False
    has_paint = (image.pixels[..., 3] * image.pixels[..., :3].max(axis=-1)).reshape(height // width, -1).any(axis=1)
    return bool(users and has_paint.all())


def with_template(texture: JavaTexture, boxes: Boxes, armature: str, report: Report) -> JavaTexture:
    """Return the texture of a model that has no paint, with a colour for each side."""
    width, height = texture.frame_size
    drawn = replace(boxes, faces=np.zeros_like(boxes.faces))
    ends = rectangles_of(drawn, [Paint("", "", texture.frame_size)]).ends[boxes.is_drawn()].clip(0, 16)
    ends = np.rint(ends / 16 * floats([width, height] * 2))
    picture = np.zeros((height, width, 4))
    face_pixels.paint_templates(
        picture, np.nonzero(boxes.is_drawn())[1], np.hstack([ends[:, :2], ends[:, 2:] - ends[:, :2]])
    )
    template = '"{armature}" has no image, so the pack gets a template with a colour for each side.'
    report.add(codes.TEMPLATE_TEXTURE(template, args={"armature": armature}, object=armature))
    return replace(texture, content=png.encode_png(picture))
