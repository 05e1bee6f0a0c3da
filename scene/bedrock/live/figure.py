"""Turns a frame of a simulation into what is drawn: triangles that never change, and a matrix for each bone.

The bones, the materials and the pictures are those of `blockrig preview`. Unlike there, no corner is moved here, since
the graphics card does that.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ....core.cubes import minecraft_space
from ....core.formats.bedrock.drawing.wardrobe import Wardrobe, limited
from ....core.formats.bedrock.geometry.triangles import TriangleModel, hooks_of
from ....core.formats.bedrock.simulation.definition import Definition
from ....core.formats.bedrock.simulation.frames import Frame, Layer
from ....core.linalg.arrays import Flags, Floats
from ....core.render.finish import Finish
from ....core.report.findings import Report
from .matrices_fast import Poser
from .run import ExportedModel


@dataclass(frozen=True, eq=False)
class Dress:
    """The bones of one layer that have one material, and how they are drawn."""

    model: TriangleModel
    is_shown: Flags
    """Whether each bone of the model is drawn in this dress."""
    picture: Floats
    finish: Finish
    uv_motion: tuple[float, float, float, float]
    """What is added to the UVs, followed by what they are multiplied by first."""


class Coat(NamedTuple):
    """A dress in the pose of one frame."""

    dress: Dress
    matrices: Floats
    """The matrices from the space of each of the geometry's bones to the model's, with shape (bones, 4, 4)."""

    def triangles(self) -> Floats:
        """Return the corners that are drawn, in the model's space, with shape (triangles, 3, 3)."""
        model = self.dress.model
        return model.posed(self.matrices)[self.dress.is_shown[model.bone_of_triangle]]


class Figures:
    """The entity of an exported model, and its holder if it is an attachable."""

    def __init__(self, exported: ExportedModel) -> None:
        stage = exported.stage
        # A picture cannot be loaded while Blender draws, so all were loaded, and their faults reported, beforehand.
        self._wardrobe = Wardrobe(stage.packs.resources, lambda file: exported.pictures.get(file.path), None, Report())
        self._entity, self._holder = stage.definition, stage.holder
        self._models: dict[tuple[Definition, str], TriangleModel] = {}
        self._posers: dict[TriangleModel, Poser] = {}
        self._latest: dict[Definition, tuple[list[Layer], list[Dress]]] = {}

    def coats(self, frame: Frame) -> list[Coat]:
        """Return what is drawn in a frame, in order. A layer whose geometry the packs lack is left out."""
        if not (self._holder and frame.holder):
            return self._coats_of(self._entity, frame, _scale_rows(frame.scale), {})
        scale = _scale_rows(frame.holder.scale)
        coats = self._coats_of(self._holder, frame.holder, scale, {})
        model = self._model_of(self._holder, next(iter(self._holder.geometries)), {})
        # An attachable's own scale acts about the bones that it hangs on, so that it stays in the hand.
        hooks = self._matrices(model, frame.holder, {}) * _scale_rows(frame.scale).T
        by_name = dict(zip(map(str.lower, model.bones.names), hooks, strict=True))
        return [*coats, *self._coats_of(self._entity, frame, scale, by_name)]

    def _coats_of(
        self, definition: Definition, frame: Frame, scale: Floats, holder: Mapping[str, Floats]
    ) -> list[Coat]:
        layers, dresses = self._latest.get(definition, (None, []))
        # The layers seldom change from one frame to the next.
        if layers != frame.layers:
            dresses = list(self._dresses_of(definition, frame.layers, holder))
            self._latest[definition] = frame.layers, dresses
        matrices: dict[TriangleModel, Floats] = {}
        for dress in dresses:
            if dress.model not in matrices:
                matrices[dress.model] = self._matrices(dress.model, frame, holder) * scale
        return [Coat(dress, matrices[dress.model]) for dress in dresses]

    def _dresses_of(self, definition: Definition, layers: list[Layer], holder: Mapping[str, Floats]) -> Iterator[Dress]:
        layers = [layer for layer in layers if layer.geometry.lower() in definition.geometries]
        for layer in layers:
            model = self._model_of(definition, layer.geometry.lower(), holder)
            is_visible = np.array([name.lower() not in layer.hidden for name in model.bones.names], dtype=bool)
            for material in dict.fromkeys(layer.materials):
                is_shown = is_visible & (np.array(layer.materials) == material)
                finish = self._wardrobe.finish_of(layer, material)
                picture = self._picture(definition, layer, finish, is_skin=layer.textures[:1] == layers[0].textures[:1])
                if picture is not None and is_shown[model.bone_of_triangle].any():
                    uv_motion = (*layer.uv_offset, *layer.uv_scale) if finish.traits.scrolls else (0, 0, 1, 1)
                    yield Dress(model, is_shown, picture, finish, uv_motion)

    def _matrices(self, model: TriangleModel, frame: Frame, holder: Mapping[str, Floats]) -> Floats:
        if model not in self._posers:
            self._posers[model] = Poser(model.bones, frame.pose.rows)
        matrices = None if holder else self._posers[model].matrices(frame.pose)
        return model.bone_matrices(frame.pose.channels_for(model.bones), holder) if matrices is None else matrices

    def _model_of(self, definition: Definition, name: str, holder: Mapping[str, Floats]) -> TriangleModel:
        if (definition, name) not in self._models:
            geometry = definition.geometries[name]
            hooks = hooks_of(geometry, holder) if holder else None
            self._models[definition, name] = TriangleModel(geometry, hooks, extrudes=True)
        return self._models[definition, name]

    def _picture(self, definition: Definition, layer: Layer, finish: Finish, is_skin: bool) -> Floats | None:
        names = layer.textures if finish.traits.stacks_textures else layer.textures[:1]
        file = definition.description.file
        if not is_skin:
            return self._wardrobe.layer_picture(names, layer.controller, file)
        if definition is self._holder:
            return self._wardrobe.holder_picture(names)
        return self._wardrobe.skin(names, definition.geometries[layer.geometry.lower()], file)


@lru_cache(maxsize=4)
def _scale_rows(scale: tuple[float, float, float]) -> Floats:
    """Return the factors, of shape (4, 1), for the rows of a matrix that give it the scale of a frame."""
    return np.append(minecraft_space.swap_yz(limited(scale)), 1)[:, None]
