"""Hides the differences between the versions of Blender from 4.2 to 5.3.

The largest is in actions. From Blender 4.4, an action has slots, and each slot has the F-curves for one data-block.
Before that, an action has one list of F-curves, which this module treats as a single slot with the value None.

Enabling the add-on loads this module, so it must not import numpy or any module that does.
"""

import atexit
import typing
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, FCurve, Material, NlaStrip, NodeTree, Object

Slot = Any
"""An action slot, or None before Blender 4.4."""

HAS_SLOTS = "slots" in Action.bl_rna.properties
PLAYS_MUTED_GROUPS = HAS_SLOTS
"""Whether Blender evaluates an F-curve although its channel group is muted."""


def object_slots(action: Action) -> list[Slot]:
    """Return the slots of an action that could animate an object, as opposed to a material, say."""
    if HAS_SLOTS:
        return [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    legacy: Any = action
    if legacy.id_root in ("OBJECT", "ID_UNKNOWN", "") or not legacy.fcurves:
        return [None]
    return []


def slots_for(action: Action, block: ID) -> list[Slot]:
    """Return the slots of an action that could animate this kind of data-block. There are none before Blender 4.4."""
    if not HAS_SLOTS:
        return []
    return [slot for slot in action.slots if slot.target_id_type in (block.id_type, "UNSPECIFIED")]


def slot_of(user: AnimData | NlaStrip) -> Slot:
    """Return the slot that a data-block or an NLA strip plays of its action."""
    return user.action_slot if HAS_SLOTS else None


def slot_is_for(slot: Slot, block: ID) -> bool:
    """Return whether the slot has the name of the data-block, or of the slot that the data-block played last."""
    if slot is None:
        return False
    if slot.name_display == block.name:
        return True
    # Renaming an object does not rename its slots.
    animation = getattr(block, "animation_data", None)
    return bool(animation and slot.identifier == animation.last_slot_identifier)


def curves_of(action: Action | None, slot: Slot) -> list[FCurve]:
    """Return the F-curves of one slot of an action, including those that are muted."""
    return [curve for holder in curve_holders(action, slot) for curve in holder.fcurves]


def curve_holders(action: Action | None, slot: Slot) -> list[Any]:
    """Return what has the `fcurves` and the `groups` of one slot. Unlike `fcurve_container`, this makes nothing."""
    if action is None or (HAS_SLOTS and not slot):
        return []
    untyped: Any = action
    if not HAS_SLOTS:
        return [untyped]
    return [bag for layer in untyped.layers for strip in layer.strips if (bag := strip.channelbag(slot))]


def all_curves_of(action: Action) -> list[FCurve]:
    """Return the F-curves of all the slots of an action."""
    if not HAS_SLOTS:
        return curves_of(action, None)
    return [curve for slot in action.slots for curve in curves_of(action, slot)]


def new_action(name: str, owner: Object) -> tuple[Action, Slot]:
    """Create an empty action with a fake user, and return it with its slot for `owner`. It is not assigned."""
    action: Any = bpy.data.actions.new(name)
    action.use_fake_user = True
    if not HAS_SLOTS:
        action.id_root = "OBJECT"
        return action, None
    action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action, action.slots.new("OBJECT", owner.name)


def fcurve_container(action: Action, slot: Slot) -> Any:
    """Return what has the slot's `fcurves` and `groups`: its channelbag, or before Blender 4.4 the action itself."""
    if not HAS_SLOTS:
        return action
    untyped: Any = action
    return untyped.layers[0].strips[0].channelbag(slot, ensure=True)


def assign_action(animation: AnimData, action: Action | None, slot: Slot) -> None:
    """Make `action` the active action, and `slot` the active slot."""
    animation.action = action
    # Blender may leave the slot empty, and then nothing moves.
    if HAS_SLOTS and action:
        animation.action_slot = slot


def properties_changed_by_assigning() -> tuple[str, ...]:
    """Return the names of the properties of `AnimData` that `assign_action` changes as a side effect."""
    return ("last_slot_identifier",) if HAS_SLOTS else ()


def stored_by_other_add_on(owner: Any, key: str) -> Any:
    """Return the raw value of a property that another add-on stored on `owner`, or None if there is none."""
    # Blender 5 keeps registered properties apart from custom ones, and leaves a stale copy among the custom ones.
    if hasattr(owner, "bl_system_properties_get"):
        registered = owner.bl_system_properties_get()
        if registered is not None and key in registered:
            return registered[key]
    return owner.get(key)


def node_tree_of(material: Material) -> NodeTree | None:
    """Return the material's node tree, or None if it does not use nodes. From Blender 5, every material does."""
    if bpy.app.version < (5, 0) and not material.use_nodes:
        return None
    return material.node_tree


def ensure_node_tree(material: Material) -> NodeTree:
    """Make the material use nodes, and return its node tree."""
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    assert material.node_tree
    return material.node_tree


def select_bone(armature: Object, name: str, selected: bool) -> None:
    """Select or deselect a bone for Pose mode."""
    untyped: Any = armature
    _selection_owner(untyped.pose.bones[name]).select = selected


def selected_bones(armature: Object) -> list[Any]:
    """Return the pose bones that are selected."""
    untyped: Any = armature
    return [bone for bone in untyped.pose.bones if _selection_owner(bone).select]


def _selection_owner(pose_bone: Any) -> Any:
    """Return what has the bone's `select` property, which Blender 5 moved from the bone to the pose bone."""
    return pose_bone if bpy.app.version >= (5, 0) else pose_bone.bone


def activate_brush(paint: Any, brush: Any) -> None:
    """Make a brush of the open file the active one. From Blender 4.3, only an asset can be that."""
    if bpy.app.version < (4, 3):
        paint.brush = brush
        return
    brush.asset_mark()
    with suppress(RuntimeError):
        bpy.ops.brush.asset_activate(
            asset_library_type="LOCAL", relative_asset_identifier=str(Path("Brush", brush.name))
        )


def shared_brush_settings(context: Any) -> Any:
    """Return the size and the colour that all brushes of Texture Paint share. Before Blender 5, all modes do."""
    tools = context.tool_settings
    return (tools.image_paint if bpy.app.version >= (5, 0) else tools).unified_paint_settings


def share_brush_settings(context: Any) -> None:
    """Make the brush use `shared_brush_settings`. The newest versions have the switches for that on each brush."""
    brush = context.tool_settings.image_paint.brush
    has_switches = "use_unified_size" in bpy.types.Brush.bl_rna.properties
    if owner := brush if has_switches else shared_brush_settings(context):
        owner.use_unified_size = owner.use_unified_color = True


def set_brush_radius(context: Any, radius: float) -> None:
    """Set the shared radius, in pixels of the screen. From Blender 5, the size of a brush is its diameter."""
    shared_brush_settings(context).size = max(round(2 * radius if bpy.app.version >= (5, 0) else radius), 1)


def make_brush_hard(brush: Any) -> None:
    """Let a brush paint with its full strength up to its edge."""
    setattr(brush, "curve_distance_falloff_preset" if bpy.app.version >= (5, 0) else "curve_preset", "CONSTANT")


def relative_path_options() -> set[Any]:
    """Return the options of a path property that may start with //. Without them, Blender 4.5 shows it in red."""
    return {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _clear_typing_caches() -> None:
    """Make `typing` forget the classes of annotations such as `Exporter[Converted]`, whose modules refer to `bpy`."""
    # Python has no public way to do this. Blender 4 runs only on Python 3.11, so the private list is always there.
    for clear_cache in vars(typing)["_cleanups"]:
        clear_cache()


if bpy.app.version < (5, 0) and not bpy.app.binary_path:
    # As a Python module, Blender 4 crashes at exit if anything still refers to it.
    atexit.register(_clear_typing_caches)
