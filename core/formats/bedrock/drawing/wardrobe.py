"""Finds the pictures and the materials that the layers of an entity name."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ....files import file_tree
from ....linalg.arrays import Floats
from ....model.look import MaterialTraits
from ....render.finish import Colour, Finish
from ....report import codes
from ....report.findings import Report
from ..entity.materials import traits_of
from ..geometry.read import FileGeometry
from ..geometry.texels import template_texture
from ..pack.read import PackStack
from ..preview import HOLDER_TEXTURE
from ..simulation.frames import Layer

_LARGEST_NUMBER = 1e5
"""What Molang gives for a colour, a scale or an offset is cut off here, since it can be too large to draw."""
_WHITE = (1.0, 1.0, 1.0, 1.0)
_UNDYED_LEATHER = (0.63, 0.4, 0.25, 1.0)
"""The tint that the game gives leather armour, whose texture is grey."""


class Wardrobe:
    """The textures and the materials of some packs. Each is read once. `own_skin` is the user's --texture."""

    def __init__(
        self,
        packs: PackStack,
        load_picture: Callable[[file_tree.PackFile], Floats | None],
        own_skin: Path | None,
        report: Report,
    ) -> None:
        self._packs = packs
        self._load_picture = load_picture
        self._own_skin = own_skin
        self._report = report
        self._material_files = list(packs.documents("materials", ".material"))
        self._traits: dict[str, MaterialTraits] = {}
        self._pictures: dict[tuple[str, ...], Floats | None] = {}
        self._skins: dict[tuple[str, tuple[str, ...]], Floats] = {}
        self._reported: set[tuple[str, str]] = set()

    def finish_of(self, layer: Layer, material: str) -> Finish:
        """Return how one material of a layer is drawn."""
        if material not in self._traits:
            self._traits[material] = traits_of(material, self._material_files)
        is_undyed = material.startswith("armor_leather") and layer.tint == _WHITE
        tint = _UNDYED_LEATHER if is_undyed else _limited(layer.tint)
        light = float(limited(layer.light_multiplier))
        return Finish(self._traits[material], tint, _limited(layer.overlay), layer.ignores_lighting, light)

    def moved_uvs(self, layer: Layer, material: str, uvs: Floats) -> Floats:
        """Return UVs as the layer's `uv_anim` moves them. Warn if the material ignores that."""
        if (layer.uv_offset, layer.uv_scale) == ((0, 0), (1, 1)):
            return uvs
        if self.finish_of(layer, material).traits.scrolls:
            return np.asarray(uvs * limited(layer.uv_scale) + limited(layer.uv_offset))
        if self._is_new(layer.controller, material):
            template = 'The material "{material}" ignores the "uv_anim" of "{controller}", so the texture stands still.'
            remedy = 'Use a material that has "USE_UV_ANIM" among its defines.'
            args = {"material": material, "controller": layer.controller}
            self._report.add(codes.NOT_DRAWN(template, args=args, remedy=remedy))
        return uvs

    def holder_picture(self, names: tuple[str, ...]) -> Floats:
        """Return these textures over one another, or else plain grey."""
        picture = self._stacked(names)
        return HOLDER_TEXTURE if picture is None else picture

    def skin(self, names: tuple[str, ...], geometry: FileGeometry, file: Path) -> Floats:
        """Return the picture of an entity's first layer. Without one, warn about `file` and return a template."""
        key = (geometry.identifier, names)
        if key not in self._skins:
            picture = self._load_picture(file_tree.on_disk(self._own_skin)) if self._own_skin else self._stacked(names)
            if picture is None:
                template = 'No readable texture was found for "{geometry}", so it is drawn with a template texture.'
                args = {"geometry": geometry.identifier}
                remedy = "Name an image with --texture."
                self._report.add(codes.NOT_DRAWN(template, args=args, remedy=remedy, file=str(self._own_skin or file)))
                picture = template_texture(geometry)
            self._skins[key] = picture
        return self._skins[key]

    def layer_picture(self, names: tuple[str, ...], controller: str, file: Path) -> Floats | None:
        """Return the picture of a further layer. Without one, warn about `file` and return None."""
        picture = self._stacked(names)
        if picture is None and names and self._is_new(controller, names[0]):
            template = 'The texture "{texture}" is missing or unreadable, so the layer of "{controller}" is not drawn.'
            args = {"texture": names[0], "controller": controller}
            remedy = "Put that image into the pack."
            self._report.add(codes.NOT_DRAWN(template, args=args, remedy=remedy, file=str(file)))
        return picture

    def _is_new(self, controller: str, culprit: str) -> bool:
        is_new = (controller, culprit) not in self._reported
        self._reported.add((controller, culprit))
        return is_new

    def _stacked(self, names: tuple[str, ...]) -> Floats | None:
        """Return the first of these textures with the others over it, or None if the first cannot be read."""
        if names not in self._pictures:
            if len(names) > 1:
                below, above = self._stacked(names[:-1]), self._stacked(names[-1:])
                self._pictures[names] = below if below is None or above is None else _laid_over(below, above)
            else:
                file = self._packs.texture(names[0]) if names else None
                self._pictures[names] = self._load_picture(file) if file else None
        return self._pictures[names]


def limited(numbers: object) -> Floats:
    """Return a number or several as an array, with none that is too large to draw."""
    return np.asarray(np.nan_to_num(np.array(numbers, dtype=float)).clip(-_LARGEST_NUMBER, _LARGEST_NUMBER))


def _limited(colour: Colour) -> Colour:
    red, green, blue, alpha = limited(colour).tolist()
    return red, green, blue, alpha


def _laid_over(below: Floats, above: Floats) -> Floats:
    """Return two textures as one, at the finer of their resolutions."""
    height, width = np.maximum(below.shape[:2], above.shape[:2])
    below, above = (
        picture[np.arange(height) * picture.shape[0] // height][:, np.arange(width) * picture.shape[1] // width]
        for picture in (below, above)
    )
    share = np.where(below[..., 3:] > 0, above[..., 3:], above[..., 3:] > 0)
    colour = below[..., :3] + (above[..., :3] - below[..., :3]) * share
    return np.concatenate([colour, np.maximum(below[..., 3:], above[..., 3:])], axis=-1)
