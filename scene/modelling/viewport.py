"""Sets the 3D views up for pixel art."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Quaternion, Vector

from .. import settings, temporary
from ..armatures import armature_of, faces_plus_y, scene_of

_PIXELS_PER_BLOCK = 16
_CINEMATIC_VIEWS = ("AgX", "Filmic")
"""Blender's default view transforms, which dull pure colours."""
_VIEW_DISTANCE_IN_SIZES = 2.1
_SMALLEST_VIEWED_SIZE = 1.8
_BLOCKS_BETWEEN_MODELS = 0.5
_FRONT_VIEW = (0.7803, 0.5464, 0.1747, 0.2495)
"""The rotation of a view that looks at a model's front from above, and from one side."""


def _views() -> Iterator[Any]:
    for screen in bpy.data.screens:
        yield from (space for area in screen.areas for space in area.spaces if space.type == "VIEW_3D")


def show_textures(scene: Scene) -> None:
    """Make the solid views show each texel in its own colour."""
    view_settings: Any = scene.view_settings
    if view_settings.view_transform in _CINEMATIC_VIEWS:
        view_settings.view_transform = "Standard"
    for view in _views():
        if view.shading.type == "SOLID":
            view.shading.color_type = "TEXTURE"
            view.shading.light = "FLAT"
            # Without light, only thin lines along their edges tell cubes of one colour apart.
            view.shading.show_object_outline = view.shading.show_cavity = True
            view.shading.cavity_type = "SCREEN"


def look_at(armature: Object) -> None:
    """Turn the views to a model's front, and bring it into view."""
    turn = Quaternion((0, 0, 1), math.pi if faces_plus_y(armature) else 0)
    for view in _views():
        view.region_3d.view_rotation = turn @ Quaternion(_FRONT_VIEW)
    bring_into_view([armature, *armature.children])


def show_preview(armature: Object) -> None:
    """Bring the copies that preview a model into view. They stand beside it, which may be off the screen."""
    temporary.update_view_layer()
    copies = [obj for obj in scene_of(armature).objects if settings.of_object(obj).previewed == armature]
    if meshes := [obj for obj in copies if obj.type == "MESH" and obj.visible_get()]:
        bring_into_view(meshes)


def move_clear_of_other_models(armature: Object) -> None:
    """If a new model stands inside the others, move it along X until it is beside them."""
    meshes = (obj for obj in scene_of(armature).objects if obj.type == "MESH" and obj.visible_get())
    others = [obj for obj in meshes if armature_of(obj) not in (None, armature)]
    if not others:
        return
    (low, high), (own_low, own_high) = _bounds(others), _bounds([armature, *armature.children])
    if all(own_low[axis] < high[axis] and low[axis] < own_high[axis] for axis in range(2)):
        armature.location.x += math.ceil(high.x - own_low.x) + _BLOCKS_BETWEEN_MODELS
        temporary.update_view_layer()


def _bounds(objects: list[Object]) -> tuple[Vector, Vector]:
    corners = [obj.matrix_world @ Vector(corner) for obj in objects for corner in obj.bound_box]
    low, high = (Vector([extreme(values) for values in zip(*corners, strict=True)]) for extreme in (min, max))
    return low, high


def bring_into_view(objects: list[Object]) -> None:
    """Move the views, without turning them, so that these objects fill them."""
    low, high = _bounds(objects)
    for view in _views():
        view.region_3d.view_location = (low + high) / 2
        view.region_3d.view_distance = _VIEW_DISTANCE_IN_SIZES * max((high - low).length, _SMALLEST_VIEWED_SIZE)


def has_pixel_grid(scene: Scene) -> bool:
    """Return whether `set_pixel_grid` has switched the grid on."""
    is_snapping = scene.tool_settings and scene.tool_settings.use_snap
    return bool(is_snapping) and any(view.overlay.grid_scale == 1 / _PIXELS_PER_BLOCK for view in _views())


def set_pixel_grid(scene: Scene, is_on: bool) -> None:
    """Draw a line at each pixel and a stronger one at each block, and move things in whole pixels. Or stop that."""
    tools: Any = scene.tool_settings
    tools.use_snap = is_on
    if is_on:
        tools.snap_elements = {"INCREMENT"}
    # With a unit system, Blender always divides the grid by ten.
    scene.unit_settings.system = "NONE" if is_on else "METRIC"
    for view in _views():
        view.overlay.grid_scale = 1 / _PIXELS_PER_BLOCK if is_on else 1
        view.overlay.grid_subdivisions = _PIXELS_PER_BLOCK if is_on else 10


def startup_cube(scene: Scene) -> Object | None:
    """Return the cube that a new file starts with, while it is untouched. It would swallow a model at the origin."""
    cube: Any = scene.objects.get("Cube")
    if bpy.data.filepath or cube is None or cube.type != "MESH" or cube.parent or not cube.visible_get():
        return None
    corners = [abs(value) for vertex in cube.data.vertices for value in vertex.co]
    return cube if cube.matrix_basis.is_identity and corners == [1] * 24 else None
