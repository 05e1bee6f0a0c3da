"""A scene in which objects are evaluated at any frame."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from .. import temporary
from . import fcurves

_SIMULATIONS = {"CLOTH", "SOFT_BODY"}


class Stage:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def go_to(self, frame: float) -> Depsgraph:
        whole = math.floor(frame)
        self._scene.frame_set(whole, subframe=frame - whole)
        depsgraph = self._scene.view_layers[0].depsgraph
        assert depsgraph
        return depsgraph


@contextmanager
def private_stage(scene: Scene, objects: Sequence[Object]) -> Iterator[Stage]:
    """A scene with only these objects. It is far faster than the user's, and leaves that on its frame."""
    with ExitStack() as undo:
        private = bpy.data.scenes.new("Blockrig")
        undo.callback(bpy.data.scenes.remove, private)
        private.render.fps, private.render.fps_base = scene.render.fps, scene.render.fps_base
        private.frame_start, private.frame_end = scene.frame_start, scene.frame_end
        for obj in objects:
            _unhide(undo, obj)
            private.collection.objects.link(obj)
        _show_instances_as_rendered(undo, objects)
        yield Stage(private)


@contextmanager
def users_stage(scene: Scene, armature: Object) -> Iterator[Stage]:
    """The user's own scene, for motion that depends on it."""
    with ExitStack() as undo:
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        temporary.override(undo, scene.render, "frame_map_new", scene.render.frame_map_old)
        _unhide(undo, armature)
        if not armature.visible_get(view_layer=scene.view_layers[0]) and armature.name not in scene.collection.objects:
            scene.collection.objects.link(armature)
            undo.callback(scene.collection.objects.unlink, armature)
        yield Stage(scene)


def _unhide(undo: ExitStack, obj: Object) -> None:
    """Blender does not evaluate a hidden object, and keys or drivers could hide it again."""
    for curve in (*fcurves.keyed_curves(obj), *fcurves.drivers_of(obj)):
        if curve.data_path == "hide_viewport":
            temporary.override(undo, curve, "mute", True)
    temporary.override(undo, obj, "hide_viewport", False)


def _show_instances_as_rendered(undo: ExitStack, objects: Sequence[Object]) -> None:
    """What a collection instance holds counts as the rest of a model does: by whether it is rendered."""
    pending = [obj.instance_collection for obj in objects if obj.instance_type == "COLLECTION"]
    seen = set()
    while pending:
        if (collection := pending.pop()) and collection not in seen:
            seen.add(collection)
            # Hiding deselects.
            for selected in [obj for obj in collection.all_objects if collection.hide_render and obj.select_get()]:
                undo.callback(selected.select_set, True)
            temporary.override(undo, collection, "hide_viewport", collection.hide_render)
            for obj in list(collection.objects):
                _unhide(undo, obj)
                pending += [obj.instance_collection] * (obj.instance_type == "COLLECTION")
            pending += collection.children


def is_simulated(inputs: Sequence[ID]) -> bool:
    objects = [block for block in inputs if isinstance(block, Object)]
    return any(obj.rigid_body or any(each.type in _SIMULATIONS for each in obj.modifiers) for obj in objects)


def needs_users_scene(inputs: Sequence[ID]) -> bool:
    """Whether a simulation, a handler or a driver could tell a private scene from the user's."""
    drivers = [curve.driver for block in inputs for curve in fcurves.drivers_of(block) if curve.driver]
    return bool(
        is_simulated(inputs)
        or bpy.app.handlers.frame_change_pre
        or bpy.app.handlers.frame_change_post
        or any(isinstance(block, Scene) for block in inputs)
        or any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in drivers)
        or any(variable.type == "CONTEXT_PROP" for driver in drivers for variable in driver.variables)
    )
