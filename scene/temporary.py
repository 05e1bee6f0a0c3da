"""Changes to the user's scene that are taken back afterwards, whatever happens in between.

A function that takes `undo` pushes the way back onto that stack. Closing the stack undoes the changes, the last first.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Object

from ..core.report import codes
from ..core.report.findings import BlockrigError
from . import compat
from .armatures import pose_bones
from .playback.partners import Partner
from .read import fcurves

_ANIMATED_DATA = (
    *("objects", "armatures", "meshes", "curves", "lattices", "shape_keys"),
    *("materials", "node_groups", "cameras", "lights", "worlds", "scenes"),
)
"""The collections of `bpy.data` whose keyed values `scene_preserved` restores."""
_ACTION_PLAYS_ALONE = {
    "use_nla": False,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}
"""The settings of `AnimData` with which the active action plays in full, and is mixed with nothing."""


def remember(undo: ExitStack, owner: Any, name: str) -> None:
    """Make `undo` restore the current value of the attribute `name` of `owner`."""
    undo.callback(_set_if_changed, owner, name, _snapshot(getattr(owner, name)))


def override(undo: ExitStack, owner: Any, name: str, value: Any) -> None:
    """Set the attribute `name` of `owner` to `value` until `undo` is closed."""
    remember(undo, owner, name)
    _set_if_changed(owner, name, value)


def _snapshot(value: Any) -> Any:
    """Return a vector or an array as a tuple, since Blender's own is a view that changes with the property."""
    if hasattr(value, "__len__") and not isinstance(value, str | set):
        return tuple(value)
    return value


def _set_if_changed(owner: Any, name: str, value: Any) -> None:
    # Even assigning the same value makes Blender evaluate the owner again.
    if _snapshot(getattr(owner, name)) != value:
        setattr(owner, name, value)


def override_paths(undo: ExitStack, block: ID, values: dict[str, Any]) -> None:
    """Set properties of `block` until `undo` is closed. `values` has the new value for each data path."""
    for path, value in values.items():
        _remember_path(undo, block, path)
        set_path(block, path, value)


def _remember_keyed_values(undo: ExitStack, block: ID, curves: Iterable[FCurve]) -> None:
    """Make `undo` restore the properties of `block` that these curves key.

    Evaluating a frame overwrites them, and with them any change that the user has not keyed yet.
    """
    for path in {curve.data_path for curve in curves}:
        # A curve can outlive the bone or property that it keyed.
        with suppress(ValueError):
            _remember_path(undo, block, path)


def _remember_path(undo: ExitStack, block: ID, path: str) -> None:
    # This keeps the path and not the property's owner, since leaving Edit mode replaces the pose bones.
    undo.callback(set_path, block, path, _snapshot(block.path_resolve(path)))


def set_path(block: ID, path: str, value: Any) -> None:
    """Set the property at a data path, and do nothing if the path leads nowhere."""
    with suppress(ValueError):
        if _snapshot(block.path_resolve(path)) == value:
            return
        owner, name, is_custom = fcurves.owner_of(block, path)
        if not is_custom:
            setattr(owner, name, value)
        elif isinstance(value, tuple):
            owner[name][:] = value
        else:
            owner[name] = value
        block.update_tag()


def update_view_layer() -> None:
    """Make Blender evaluate the changes to the current view layer, so that matrices and poses are up to date."""
    if bpy.context.view_layer:
        bpy.context.view_layer.update()


@contextmanager
def in_mode(mode: Any) -> Iterator[None]:
    """Put the active object in `mode`, such as "EDIT". Afterwards, make it active again in the mode that it had."""
    view_layer = bpy.context.view_layer
    active = view_layer.objects.active if view_layer else None
    if active is None or active.mode == mode:
        yield
        return
    previous_mode = active.mode
    in_previous_mode = {obj for obj in bpy.data.objects if obj.mode == previous_mode}
    bpy.ops.object.mode_set(mode=mode)
    try:
        yield
    finally:
        assert view_layer
        view_layer.objects.active = active
        with ExitStack() as undo:
            if previous_mode != "OBJECT":
                # The selection decides which objects enter a mode together, and it can have changed since they did.
                for obj in {*view_layer.objects.selected, *in_previous_mode}:
                    undo.callback(obj.select_set, obj.select_get())
                    obj.select_set(obj in in_previous_mode)
            bpy.ops.object.mode_set(mode=previous_mode)


@contextmanager
def editing_bones(armature: Object) -> Iterator[None]:
    """Put the armature in Edit mode, even if it is hidden. The edits stay; mode, selection and visibility return."""
    view_layer = bpy.context.view_layer
    assert view_layer
    if armature.name not in view_layer.objects or (armature.data and armature.data.library):
        template = (
            'The bones of "{armature}" cannot be edited, because it is linked from another file or is not in the '
            "view layer."
        )
        raise BlockrigError(codes.OUT_OF_REACH(template, args={"armature": armature.name}, object=armature.name))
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
    """Leave Edit mode for a while. In Edit mode, edits have not reached the data yet, and an armature has no pose."""
    with ExitStack() as undo:
        if bpy.context.mode.startswith("EDIT"):
            undo.enter_context(in_mode("OBJECT"))
        yield


@contextmanager
def scene_preserved(armature: Object) -> Iterator[None]:
    """Leave Edit mode and the armature's NLA tweak mode. Afterwards, return to them and restore every keyed value.

    This goes around a whole export. The steps inside undo their own changes, and this undoes the side effects of
    evaluating other frames and actions.
    """
    with ExitStack() as undo:
        update_view_layer()
        undo.callback(update_view_layer)
        for collection in _ANIMATED_DATA:
            for block in getattr(bpy.data, collection):
                if block.animation_data:
                    _remember_keyed_values(undo, block, fcurves.keyed_curves(block))
        # Putting an action back makes Blender evaluate it, which must happen before the values are restored.
        undo.callback(update_view_layer)
        undo.enter_context(out_of_edit_mode())
        if armature.animation_data:
            override(undo, armature.animation_data, "use_tweak_mode", False)
        yield


def play_action_alone(undo: ExitStack, block: ID, action: Action | None, slot: compat.Slot) -> None:
    """Let only this action animate the data-block, without the NLA, until `undo` is closed. With None, none does."""
    if fcurves.animation_of(block) is None:
        undo.callback(block.animation_data_clear)
    animation = block.animation_data_create()
    assert animation
    override(undo, animation, "use_tweak_mode", False)
    _remember_keyed_values(undo, block, compat.curves_of(action, slot))
    for name in compat.properties_changed_by_assigning():
        remember(undo, animation, name)
    undo.callback(compat.assign_action, animation, animation.action, compat.slot_of(animation))
    for name, value in _ACTION_PLAYS_ALONE.items():
        override(undo, animation, name, value)
    compat.assign_action(animation, action, slot)


def play_partner(undo: ExitStack, partner: Partner) -> None:
    """Let only the partner's action and NLA tracks animate its data-block, until `undo` is closed."""
    play_action_alone(undo, partner.block, partner.action, partner.slot)
    animation = fcurves.animation_of(partner.block)
    if not partner.tracks or animation is None:
        return
    override(undo, animation, "use_nla", True)
    for track in animation.nla_tracks:
        override(undo, track, "is_solo", False)
        override(undo, track, "mute", track not in partner.tracks)


def clear_pose(undo: ExitStack, armature: Object) -> None:
    """Clear the location, rotation and scale of every pose bone until `undo` is closed."""
    bone_count = len(pose_bones(armature))
    if not bone_count:
        return
    assert armature.pose
    bones: Any = armature.pose.bones
    undo.callback(armature.update_tag)
    for name, rest_value in fcurves.REST_VALUES.items():
        posed = [0.0] * (bone_count * len(rest_value))
        bones.foreach_get(name, posed)
        undo.callback(bones.foreach_set, name, posed)
        bones.foreach_set(name, rest_value * bone_count)
    armature.update_tag()
