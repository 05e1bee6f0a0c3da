"""Turns the frames of a simulation into the surfaces that the rasterizer draws."""

from collections.abc import Collection, Mapping

import numpy as np

from ....cubes import minecraft_space
from ....linalg.arrays import Flags, Floats
from ....linalg.transform_stack import NO_PARENT
from ....render.rasterizer import TexturedTriangles
from ..entity import humanoid
from ..geometry.triangles import TriangleModel, hooks_of
from ..simulation.definition import Definition
from ..simulation.frames import Frame, Layer
from .wardrobe import Wardrobe, limited

_FARTHEST = 1e9
"""A triangle with a corner more blocks away is left out. Scales multiply down a chain of bones, and can overflow."""


class Figure:
    """The geometries of one entity, which can be posed and dressed as any of its frames says."""

    def __init__(self, definition: Definition, wardrobe: Wardrobe, is_holder: bool = False) -> None:
        self._definition = definition
        self._wardrobe = wardrobe
        self._is_holder = is_holder
        self._models: dict[str, TriangleModel] = {}
        self._hooks: dict[str, dict[str, humanoid.Hook]] = {}

    def hang_on(self, holder_bones: Collection[str], hand: str) -> None:
        """Make this an attachable. Call it before anything is drawn."""
        self._hooks = {name: hooks_of(each, holder_bones, hand) for name, each in self._definition.geometries.items()}

    def bone_matrices(self, frame: Frame) -> dict[str, Floats]:
        """Return the matrix of each bone of the main geometry by its name in lower case, without the model's scale."""
        drawn = self._drawn_layers(frame)
        model = self._model_of(drawn[0].geometry.lower() if drawn else next(iter(self._definition.geometries)))
        matrices = model.bone_matrices(frame.pose.channels_for(model.bones))
        return dict(zip(map(str.lower, model.bones.names), matrices, strict=True))

    def surfaces(
        self, frame: Frame, scale: Floats, holder: Mapping[str, Floats], only_on: Collection[str] | None = None
    ) -> list[TexturedTriangles]:
        """Return one surface for each material of each layer, scaled about the origin along Blender's axes.

        `holder` is the holder's `bone_matrices`. With `only_on`, just what hangs on those of its bones is drawn.
        """
        surfaces = []
        layers = self._drawn_layers(frame)
        for layer in layers:
            name = layer.geometry.lower()
            model = self._model_of(name)
            with np.errstate(all="ignore"):
                triangles = model.posed(model.bone_matrices(frame.pose.channels_for(model.bones), holder)) * scale
            is_sound = (np.abs(triangles) < _FARTHEST).all(axis=(1, 2))
            is_shown = np.array([bone.lower() not in layer.hidden for bone in model.bones.names], dtype=bool)
            if only_on is not None:
                is_shown &= self._hang_on_any(name, only_on)
            for material in dict.fromkeys(layer.materials):
                own = is_sound & (is_shown & (np.array(layer.materials) == material))[model.bone_of_triangle]
                if not own.any():
                    continue
                finish = self._wardrobe.finish_of(layer, material)
                names = layer.textures if finish.traits.stacks_textures else layer.textures[:1]
                picture = self._picture(names, layer, is_skin=layer.textures[:1] == layers[0].textures[:1])
                if picture is not None:
                    uvs = self._wardrobe.moved_uvs(layer, material, model.uvs[own])
                    surfaces.append(TexturedTriangles(triangles[own], uvs, picture, finish=finish))
        return surfaces

    def _drawn_layers(self, frame: Frame) -> list[Layer]:
        return [layer for layer in frame.layers if layer.geometry.lower() in self._definition.geometries]

    def _model_of(self, name: str) -> TriangleModel:
        if name not in self._models:
            self._models[name] = TriangleModel(self._definition.geometries[name], self._hooks.get(name), extrudes=True)
        return self._models[name]

    def _hang_on_any(self, geometry: str, holder_bones: Collection[str]) -> Flags:
        """Return whether each bone of a geometry moves with one of these bones of the holder."""
        bones, hooks = self._model_of(geometry).bones, self._hooks[geometry]
        flags: list[bool] = []
        for name, parent in zip(bones.names, bones.parents, strict=True):
            flags.append(hooks[name].holder_bone in holder_bones if parent == NO_PARENT else flags[parent])
        return np.array(flags, dtype=bool)

    def _picture(self, names: tuple[str, ...], layer: Layer, is_skin: bool) -> Floats | None:
        file = self._definition.description.file
        if not is_skin:
            return self._wardrobe.layer_picture(names, layer.controller, file)
        if self._is_holder:
            return self._wardrobe.holder_picture(names)
        return self._wardrobe.skin(names, self._definition.geometries[layer.geometry.lower()], file)


def scale_of(frame: Frame) -> Floats:
    """Return the scale of the whole model along Blender's axes."""
    return minecraft_space.swap_yz(limited(frame.scale))
