"""Draws a frame around the state that a running simulation is in, and adds State to the editor's Add menu."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Context

from ...scene import armatures, settings
from ...scene.settings.bedrock.states import STATE
from . import simulation_state
from .states import edited_tree

_COLOUR = (1.0, 0.62, 0.1, 1.0)
_MARGINS = (2, 9)
"""The pixels from a node to the inner and to the outer edge of its frame."""


def running_state(tree: Any) -> Any:
    """Return the node of this tree that the simulation on show is in, or None."""
    view = simulation_state.shown()
    main = view.armature() if view else None
    if view is None or main is None:
        return None
    from ...scene.bedrock.states.read import state_name, state_nodes

    models = [main, *armatures.variants_of(main)]
    use = next((use for model in models for use in settings.of_model(model).state_graphs if use.tree == tree), None)
    nodes = {state_name(node).lower(): node for node in state_nodes(tree)}
    state = view.run.state_of(use.identifier or use.name, nodes.keys()) if use else None
    return nodes.get(state.lower()) if state else None


@contextmanager
def registered() -> Iterator[None]:
    """Have every state editor draw the frame, and offer the menu entry, while the context lasts."""
    editor: Any = bpy.types.SpaceNodeEditor
    menu: Any = bpy.types.NODE_MT_add
    handle = editor.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")
    menu.append(draw_add_entry)
    try:
        yield
    finally:
        menu.remove(draw_add_entry)
        editor.draw_handler_remove(handle, "WINDOW")


def draw_add_entry(menu: Any, context: Context) -> None:
    """Draw the entry State, if the menu is that of a state editor."""
    if edited_tree(context):
        entry = menu.layout.operator("node.add_node", text="State", icon="NODE")
        entry.type, entry.use_transform = STATE, True


def _draw() -> None:
    context: Any = bpy.context
    tree = edited_tree(context)
    if tree is None:
        return
    _clear_red_links(context, tree)
    if node := running_state(tree):
        _draw_frame(node, context.preferences.system.ui_scale)


def _clear_red_links(context: Any, tree: Any) -> None:
    """Blender draws a link that closes a circle as an error, but going round is what states are for."""
    red = [link for link in tree.links if not link.is_valid]
    for link in red if tree.library is None else ():
        link.is_valid = True
        context.area.tag_redraw()


def _draw_frame(node: Any, scale: float) -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    location, parent = node.location.copy(), node.parent
    while parent:
        location, parent = location + parent.location, parent.parent
    (left, top), (width, height) = location * scale, node.dimensions
    corners = [
        (left, top, -1, 1),
        (left + width, top, 1, 1),
        (left + width, top - height, 1, -1),
        (left, top - height, -1, -1),
    ]
    strip = [
        (x + to_x * margin, y + to_y * margin) for x, y, to_x, to_y in [*corners, corners[0]] for margin in _MARGINS
    ]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", _COLOUR)
    content: Any = {"pos": strip}
    batch_for_shader(shader, "TRI_STRIP", content).draw(shader)
