"""Provides a scene in which Blender evaluates objects at any frame: a temporary one, or else the user's own."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from .. import temporary
from . import fcurves

_SIMULATION_MODIFIERS = {"CLOTH", "SOFT_BODY"}


class EvaluationScene:
    """A scene whose frame may be changed freely, because it is temporary or will be restored."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def go_to(self, frame: float) -> Depsgraph:
        """Evaluate the scene at `frame`, which may have a fraction, and return its dependency graph."""
        whole_frame = math.floor(frame)
        self._scene.frame_set(whole_frame, subframe=frame - whole_frame)
        depsgraph = self._scene.view_layers[0].depsgraph
        assert depsgraph
        return depsgraph


@contextmanager
def temporary_scene(scene: Scene, objects: Sequence[Object]) -> Iterator[EvaluationScene]:
    """Yield a temporary scene that has only these objects, and the frame rate and frame range of `scene`.

    Blender also evaluates whatever the objects depend on. This is far faster than evaluating the user's whole scene,
    which stays on its frame.
    """
    with ExitStack() as undo:
        private = bpy.data.scenes.new("Blockrig")
        undo.callback(bpy.data.scenes.remove, private)
        private.render.fps = scene.render.fps
        private.render.fps_base = scene.render.fps_base
        private.frame_start = scene.frame_start
        private.frame_end = scene.frame_end
        for obj in objects:
            _unhide(undo, obj)
            private.collection.objects.link(obj)
        _show_instances_as_rendered(undo, objects)
        yield EvaluationScene(private)


@contextmanager
def users_scene(scene: Scene, *objects: Object) -> Iterator[EvaluationScene]:
    """Yield the user's own scene, with these objects visible and no Time Stretching. Afterwards, restore its frame."""
    with ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        temporary.override(undo, scene.render, "frame_map_new", scene.render.frame_map_old)
        for obj in objects:
            _unhide(undo, obj)
            # The object's collection may be hidden or excluded, but the scene's own collection never is.
            if not obj.visible_get(view_layer=scene.view_layers[0]) and obj.name not in scene.collection.objects:
                scene.collection.objects.link(obj)
                undo.callback(scene.collection.objects.unlink, obj)
        yield EvaluationScene(scene)


def _unhide(undo: ExitStack, obj: Object) -> None:
    """Enable the object in viewports on every frame, since Blender does not evaluate a disabled object."""
    for curve in (*fcurves.keyed_curves(obj), *fcurves.drivers_of(obj)):
        if curve.data_path == "hide_viewport":
            temporary.override(undo, curve, "mute", True)
    temporary.override(undo, obj, "hide_viewport", False)


def _show_instances_as_rendered(undo: ExitStack, objects: Sequence[Object]) -> None:
    """Give the collections that these objects instance their render visibility in viewports too.

    Blender evaluates what viewports show, but a model consists of what is rendered.
    """
    pending = [obj.instance_collection for obj in objects if obj.instance_type == "COLLECTION"]
    seen = set()
    while pending:
        collection = pending.pop()
        if not collection or collection in seen:
            continue
        seen.add(collection)
        if collection.hide_render:
            # Hiding a collection deselects its objects.
            for obj in collection.all_objects:
                if obj.select_get():
                    undo.callback(obj.select_set, True)
        temporary.override(undo, collection, "hide_viewport", collection.hide_render)
        for obj in list(collection.objects):
            _unhide(undo, obj)
            if obj.instance_type == "COLLECTION":
                pending.append(obj.instance_collection)
        pending += collection.children


def is_simulated(dependencies: Sequence[ID]) -> bool:
    """Return whether any of these data-blocks is a rigid body, cloth or a soft body."""
    for block in dependencies:
        if not isinstance(block, Object):
            continue
        if block.rigid_body or any(modifier.type in _SIMULATION_MODIFIERS for modifier in block.modifiers):
            return True
    return False


def has_frame_handlers() -> bool:
    """Return whether a script runs on every change of frame. Such a script can move anything."""
    return bool(bpy.app.handlers.frame_change_pre or bpy.app.handlers.frame_change_post)


def needs_users_scene(dependencies: Sequence[ID]) -> bool:
    """Return whether these data-blocks could move differently in a temporary scene than in the user's."""
    if is_simulated(dependencies) or has_frame_handlers():
        return True
    return any(isinstance(block, Scene) or _has_driver_that_can_read_the_scene(block) for block in dependencies)


def _has_driver_that_can_read_the_scene(block: ID) -> bool:
    for curve in fcurves.drivers_of(block):
        driver = curve.driver
        if not driver:
            continue
        runs_python = driver.type == "SCRIPTED" and not driver.is_simple_expression
        if runs_python or any(variable.type == "CONTEXT_PROP" for variable in driver.variables):
            return True
    return False
