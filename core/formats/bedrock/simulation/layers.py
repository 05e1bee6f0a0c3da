"""Runs an entity's render controllers, which choose the geometries, textures and bones that are drawn."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from ..entity.controllers import Entry, Expression, RenderController
from .definition import Definition
from .frames import Colour, Layer
from .scope import EntityScope

_WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
_NO_OVERLAY: Colour = (0.0, 0.0, 0.0, 0.0)
_HURT: Colour = (1.0, 0.0, 0.0, 0.25)
_ON_FIRE: Colour = (0.8, 0.3, 0.0, 0.25)


class Renderer:
    """The render controllers of one entity."""

    def __init__(self, definition: Definition, scope: EntityScope) -> None:
        self._definition = definition
        self._scope = scope
        self._bone_names = {
            identifier: tuple(bone.name.lower() for bone in geometry.bones)
            for identifier, geometry in definition.geometries.items()
        }

    def main_geometry(self) -> str:
        """Return the identifier of the first geometry that is drawn now, in lower case, or an empty string."""
        for controller, entry in self._definition.render_controllers:
            if self._start(controller, entry):
                return self._resource(controller.geometry, "geometry.").lower()
        return ""

    def layers(self) -> list[Layer]:
        """Return what each controller draws now, in order. One that chooses no geometry draws nothing."""
        layers = []
        for controller, entry in self._definition.render_controllers:
            if self._start(controller, entry) and (geometry := self._resource(controller.geometry, "geometry.")):
                layers.append(self._layer(controller, geometry))
        return layers

    def _start(self, controller: RenderController, entry: Entry) -> bool:
        """Give the scope the controller's arrays, and return whether its condition holds."""
        self._scope.arrays = controller.arrays
        return bool(self._scope.number_of(entry.expression))

    def _resource(self, expression: Expression | None, prefix: str) -> str:
        """Return the identifier, the path or the name that an expression chooses, or an empty string for none."""
        value = self._scope.value_of(expression) if expression else ""
        if isinstance(value, str) and value.startswith(prefix):
            return self._definition.resources.get(value, "")
        return ""

    def _layer(self, controller: RenderController, geometry: str) -> Layer:
        scope, bones = self._scope, self._bone_names.get(geometry.lower(), ())
        materials = tuple((each.name, self._resource(each.expression, "material.")) for each in controller.materials)
        shown = tuple((each.name, bool(scope.number_of(each.expression))) for each in controller.part_visibility)
        u, v = [scope.number_of(each, 0.0) for each in controller.uv_offset] or (0.0, 0.0)
        width, height = [scope.number_of(each) for each in controller.uv_scale] or (1.0, 1.0)
        return Layer(
            geometry=geometry,
            textures=tuple(filter(None, (self._resource(each, "texture.") for each in controller.textures))),
            hidden=_hidden_bones(bones, shown),
            materials=_materials_of(bones, materials),
            controller=controller.identifier,
            tint=self._colour(controller, "color", _WHITE),
            overlay=self._colour(controller, "overlay_color", self._overlay_of_the_game(controller)),
            uv_offset=(u, v),
            uv_scale=(width, height),
            ignores_lighting=controller.ignores_lighting,
            light_multiplier=scope.number_of(controller.light_multiplier),
        )

    def _overlay_of_the_game(self, controller: RenderController) -> Colour:
        values = self._scope.values
        if values.get("query.hurt_time") or values.get("query.death_ticks"):
            return self._colour(controller, "is_hurt_color", _HURT)
        if values.get("query.is_on_fire"):
            return self._colour(controller, "on_fire_color", _ON_FIRE)
        return _NO_OVERLAY

    def _colour(self, controller: RenderController, field: str, usual: Colour) -> Colour:
        if field not in controller.colours:
            return usual
        red, green, blue, alpha = map(self._scope.number_of, controller.colours[field], usual)
        return red, green, blue, alpha


def _matches(pattern: str, name: str) -> bool:
    """Return whether a bone's lower-case name fits a pattern, in which only "*" is special."""
    return fnmatchcase(name, re.sub(r"[?\[]", r"[\g<0>]", pattern.lower()))


@lru_cache(maxsize=256)
def _hidden_bones(bones: tuple[str, ...], shown: tuple[tuple[str, bool], ...]) -> tuple[str, ...]:
    def is_shown(bone: str) -> bool:
        return next((value for pattern, value in reversed(shown) if _matches(pattern, bone)), True)

    return tuple(bone for bone in bones if not is_shown(bone))


@lru_cache(maxsize=256)
def _materials_of(bones: tuple[str, ...], materials: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    return tuple(next((name for pattern, name in reversed(materials) if _matches(pattern, bone)), "") for bone in bones)
