"""Turns a frame of a simulation into what is drawn: triangles that never change, and a matrix for each bone.

The bones, the materials and the pictures are those of `blockrig preview`. Unlike there, no corner is moved here, since
the graphics card does that.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ....core.formats.bedrock.drawing.figure import hooks_of, scale_of
from ....core.formats.bedrock.drawing.wardrobe import Wardrobe
from ....core.formats.bedrock.entity import humanoid
from ....core.formats.bedrock.geometry.triangles import TriangleModel
from ....core.formats.bedrock.simulation.definition import Definition
from ....core.formats.bedrock.simulation.frames import Frame, Layer
from ....core.linalg.arrays import Flags, Floats
from ....core.render.finish import Finish
from ....core.report.findings import Report
from .run import ExportedModel


@dataclass(frozen=True, eq=False)
class Coat:
    """The bones of one layer that have one material."""

    model: TriangleModel
    matrices: Floats
    """The matrices from the space of each of the geometry's bones to the model's, with shape (bones, 4, 4)."""
    is_shown: Flags
    """Whether each bone is drawn in this coat."""
    picture: Floats
    finish: Finish
    uv_motion: tuple[float, float, float, float]
    """What is added to the UVs, followed by what they are multiplied by first."""

    def triangles(self) -> Floats:
        """Return the corners that are drawn, in the model's space, with shape (triangles, 3, 3)."""
        return self.model.posed(self.matrices)[self.is_shown[self.model.bone_of_triangle]]


class Figures:
    """The entity of an exported model, and its holder if it is an attachable."""

    def __init__(self, exported: ExportedModel) -> None:
        stage = exported.stage
        # A picture cannot be loaded while Blender draws, so all were loaded, and their faults reported, beforehand.
        self._wardrobe = Wardrobe(stage.packs.resources, lambda file: exported.pictures.get(file.path), None, Report())
        self._entity, self._holder = stage.definition, stage.holder
        self._models: dict[tuple[Definition, str], TriangleModel] = {}
        self._finish_of = lru_cache(maxsize=64)(self._wardrobe.finish_of)

    def coats(self, frame: Frame) -> list[Coat]:
        """Return what is drawn in a frame, in order. A layer whose geometry the packs lack is left out."""
        if not (self._holder and frame.holder):
            return list(self._coats_of(self._entity, frame, scale_of(frame), {}))
        scale = scale_of(frame.holder)
        coats = list(self._coats_of(self._holder, frame.holder, scale, {}))
        model = self._model_of(self._holder, next(iter(self._holder.geometries)), {})
        # An attachable's own scale acts about the bones that it hangs on, so that it stays in the hand.
        hooks = model.bone_matrices(frame.holder.pose.channels_for(model.bones)) * np.append(scale_of(frame), 1)
        by_name = dict(zip(map(str.lower, model.bones.names), hooks, strict=True))
        return [*coats, *self._coats_of(self._entity, frame, scale, by_name)]

    def _coats_of(
        self, definition: Definition, frame: Frame, scale: Floats, holder: Mapping[str, Floats]
    ) -> Iterator[Coat]:
        matrices: dict[TriangleModel, Floats] = {}
        layers = [layer for layer in frame.layers if layer.geometry.lower() in definition.geometries]
        for layer in layers:
            model = self._model_of(definition, layer.geometry.lower(), holder)
            if model not in matrices:
                matrices[model] = model.bone_matrices(frame.pose.channels_for(model.bones), holder)
                matrices[model][:, :3] *= scale[:, None]
            for material, is_shown in _bones_by_material(model, layer.materials, layer.hidden):
                finish = self._finish_of(layer, material)
                picture = self._picture(definition, layer, finish, is_skin=layer.textures[:1] == layers[0].textures[:1])
                if picture is not None:
                    uv_motion = (*layer.uv_offset, *layer.uv_scale) if finish.traits.scrolls else (0, 0, 1, 1)
                    yield Coat(model, matrices[model], is_shown, picture, finish, uv_motion)

    def _model_of(self, definition: Definition, name: str, holder: Mapping[str, Floats]) -> TriangleModel:
        if (definition, name) not in self._models:
            geometry = definition.geometries[name]
            hooks = hooks_of(geometry, holder or humanoid.PIVOTS) if definition.is_attachable else None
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


@lru_cache(maxsize=64)
def _bones_by_material(
    model: TriangleModel, materials: tuple[str, ...], hidden: tuple[str, ...]
) -> list[tuple[str, Flags]]:
    """Return each material of which any triangle is drawn, with whether each bone is drawn in it."""
    is_shown = np.array([name.lower() not in hidden for name in model.bones.names], dtype=bool)
    masks = [(material, is_shown & (np.array(materials) == material)) for material in dict.fromkeys(materials)]
    return [(material, mask) for material, mask in masks if mask[model.bone_of_triangle].any()]
