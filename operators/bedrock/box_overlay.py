"""Draws the collision box of the shown mob or block into the 3D view, while it gets a behaviour pack."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Object

from ...core.targets import TARGETS, Feature
from ...scene import armatures, settings

_COLOUR = (0.2, 0.8, 1.0, 0.8)
_CORNERS = list(itertools.product((0, 1), repeat=3))
_EDGES = [pair for pair in itertools.combinations(_CORNERS, 2) if sum(map(int.__ne__, *pair)) == 1]

_measured: dict[int, list[list[float]]] = {}
"""The two corners of each box by the `session_uid` of its armature, until anything in the scene changes."""


def boxed_model(context: Context) -> Object | None:
    """Return the armature whose box is to be drawn, if there is one."""
    armature = armatures.model_in_panels(context)
    if armature is None:
        return None
    stored = settings.of_model(armature)
    target = TARGETS.get(stored.target)
    has_box = stored.behavior_pack and stored.pack in ("entity", "block") and not stored.variant_of
    return armature if has_box and target and target.has(Feature.ENTITY_PACK) else None


def edge_ends(armature: Object) -> list[list[float]]:
    """Return both ends of each of the box's twelve edges, in the world."""
    from ...core.linalg.arrays import floats, transformed
    from ...scene.bedrock import collision_box

    if armature.session_uid not in _measured:
        _measured[armature.session_uid] = collision_box.corners_in_model(armature).tolist()
    corners = _measured[armature.session_uid]
    ends = [[corners[side][axis] for axis, side in enumerate(end)] for edge in _EDGES for end in edge]
    return list(transformed(collision_box.model_to_world(armature), floats(ends)).tolist())


@contextmanager
def registered() -> Iterator[None]:
    """Have every 3D view draw the box while the context lasts."""
    view: Any = bpy.types.SpaceView3D
    handle = view.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")
    bpy.app.handlers.depsgraph_update_post.append(_forget)
    try:
        yield
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(_forget)
        view.draw_handler_remove(handle, "WINDOW")


@persistent  # type: ignore[untyped-decorator]
def _forget(*_arguments: object) -> None:
    _measured.clear()


def _draw() -> None:
    context: Any = bpy.context
    armature = boxed_model(context)
    if armature is None or not context.space_data.overlay.show_overlays:
        return
    import gpu
    from gpu_extras.batch import batch_for_shader

    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    lines: Any = {"pos": edge_ends(armature)}
    shader.bind()
    shader.uniform_float("color", _COLOUR)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "LINES", lines).draw(shader)
    gpu.state.blend_set("NONE")
