"""Changes to the user's scene that are taken back afterwards, whatever happens in between."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Object

from ..core.report import codes
from ..core.report.findings import BlockrigError
from . import compat
from .armatures import pose_bones
from .read import fcurves

_ANIMATED_DATA = (
    *("objects", "armatures", "meshes", "curves", "lattices", "shape_keys"),
    *("materials", "node_groups", "cameras", "lights", "worlds", "scenes"),
)


def remember(undo: ExitStack, owner: Any, name: str) -> None:
    undo.callback(_set_if_changed, owner, name, _copied(getattr(owner, name)))


def override(undo: ExitStack, owner: Any, name: str, value: Any) -> None:
    remember(undo, owner, name)
    _set_if_changed(owner, name, value)


def _copied(value: Any) -> Any:
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str | set) else value


def _set_if_changed(owner: Any, name: str, value: Any) -> None:
    if _copied(getattr(owner, name)) != value:
        setattr(owner, name, value)


def remember_keyed_values(undo: ExitStack, block: ID, keyed: Iterable[FCurve]) -> None:
    """Evaluating a frame overwrites these, and with them any change that the user has not keyed yet."""
    for path in {curve.data_path for curve in keyed}:
        # A curve can outlive the bone or property that it drove.
        with suppress(ValueError):
            undo.callback(_set_path_if_changed, block, path, _copied(block.path_resolve(path)))


def override_paths(undo: ExitStack, block: ID, values: dict[str, Any]) -> None:
    for path, value in values.items():
        undo.callback(_set_path_if_changed, block, path, _copied(block.path_resolve(path)))
        _set_path_if_changed(block, path, value)


def _set_path_if_changed(block: ID, path: str, value: Any) -> None:
    """By path, since leaving Edit mode makes the pose bones anew."""
    with suppress(ValueError):
        if _copied(block.path_resolve(path)) == value:
            return
        owner, name, is_custom = fcurves.owner_of(block, path)
        if not is_custom:
            setattr(owner, name, value)
        elif isinstance(value, tuple):
            owner[name][:] = value
        else:
            owner[name] = value
        block.update_tag()


def refresh() -> None:
    if bpy.context.view_layer:
        bpy.context.view_layer.update()


@contextmanager
def in_mode(mode: Any) -> Iterator[None]:
    """Put the active object in `mode`, and afterwards back in the one that it had."""
    view_layer = bpy.context.view_layer
    active = view_layer.objects.active if view_layer else None
    if active is None or active.mode == mode:
        yield
        return
    previous, together = active.mode, {obj for obj in bpy.data.objects if obj.mode == active.mode}
    bpy.ops.object.mode_set(mode=mode)
    try:
        yield
    finally:
        assert view_layer
        view_layer.objects.active = active
        with ExitStack() as undo:
            # The selection decides which objects enter a mode together, and it can have changed since they did.
            for obj in {*view_layer.objects.selected, *together} if previous != "OBJECT" else ():
                undo.callback(obj.select_set, obj.select_get())
                obj.select_set(obj in together)
            bpy.ops.object.mode_set(mode=previous)


@contextmanager
def editing_bones(armature: Object) -> Iterator[None]:
    view_layer = bpy.context.view_layer
    assert view_layer
    if armature.name not in view_layer.objects or (armature.data and armature.data.library):
        raise BlockrigError(
            codes.OUT_OF_REACH(f'The bones of "{armature.name}" cannot be edited.', object=armature.name)
        )
    with in_mode("OBJECT"), ExitStack() as undo:
        override(undo, armature, "hide_viewport", False)
        undo.callback(armature.hide_set, armature.hide_get())
        armature.hide_set(False)
        undo.callback(armature.select_set, armature.select_get())
        undo.callback(setattr, view_layer.objects, "active", view_layer.objects.active)
        view_layer.objects.active = armature
        with in_mode("EDIT"):
            yield


@contextmanager
def out_of_edit_mode() -> Iterator[None]:
    """Edits reach the data, and an armature is posed, only outside Edit mode."""
    with in_mode("OBJECT") if bpy.context.mode.startswith("EDIT") else ExitStack():
        yield


@contextmanager
def scene_preserved(armature: Object) -> Iterator[None]:
    """Around a whole export. The steps inside undo their own changes; this undoes their side effects."""
    with ExitStack() as undo:
        refresh()
        undo.callback(refresh)
        for collection in _ANIMATED_DATA:
            for block in getattr(bpy.data, collection):
                if block.animation_data:
                    remember_keyed_values(undo, block, fcurves.keyed_curves(block))
        # Putting an action back makes Blender evaluate it, which must happen before the values return.
        undo.callback(refresh)
        undo.enter_context(out_of_edit_mode())
        if animation := armature.animation_data:
            override(undo, animation, "use_tweak_mode", False)
        yield


def play(undo: ExitStack, obj: Object, action: Action | None, slot: compat.Slot) -> None:
    """Let this action alone animate the object."""
    if obj.animation_data is None:
        undo.callback(obj.animation_data_clear)
    animation = obj.animation_data_create()
    assert animation
    override(undo, animation, "use_tweak_mode", False)
    remember_keyed_values(undo, obj, compat.curves_of(action, slot))
    for owner, name in compat.slot_memory(animation):
        remember(undo, owner, name)
    undo.callback(compat.assign_action, animation, animation.action, compat.slot_of(animation))
    alone = {"use_nla": False, "action_influence": 1.0, "action_blend_type": "REPLACE", "action_extrapolation": "HOLD"}
    for name, value in alone.items():
        override(undo, animation, name, value)
    compat.assign_action(animation, action, slot)


def clear_pose(undo: ExitStack, armature: Object) -> None:
    if not (count := len(pose_bones(armature))):
        return
    bones: Any = armature.pose.bones if armature.pose else None
    undo.callback(armature.update_tag)
    for name, rest in fcurves.REST_VALUES.items():
        posed = [0.0] * (count * len(rest))
        bones.foreach_get(name, posed)
        undo.callback(bones.foreach_set, name, posed)
        bones.foreach_set(name, rest * count)
    armature.update_tag()
