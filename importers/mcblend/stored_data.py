"""Reads what the Mcblend add-on stored in the open file, whether or not Mcblend is installed.

Blender saves only the properties that were set, and it saves an enum as a number. Whoever reads one of these
dictionaries must therefore supply Mcblend's default. The keys that start with "nusiq_" are from older versions of
Mcblend, which kept the settings of the model on the scene.
"""

from typing import Any, cast

from bpy.types import Object, PoseBone

from ...scene import compat
from ...scene.armatures import pose_bones, scene_of

Properties = dict[str, Any]
"""One of Mcblend's property groups, with Mcblend's names as keys."""


def is_mcblend_model(armature: Object) -> bool:
    """Return whether Mcblend stored anything on an armature, on its objects or bones, or for its scene's model."""
    if any(of_object(obj) for obj in (armature, *armature.children_recursive)):
        return True
    if any(of_bone(bone) for bone in pose_bones(armature)):
        return True
    return bool(_read(scene_of(armature), "nusiq_mcblend", "nusiq_mcblend_animations"))


def of_object(obj: Object) -> Properties:
    """Return Mcblend's settings of an object."""
    return {**_read(obj, "nusiq_mcblend_object_properties"), **_read(obj, "mcblend")}


def of_bone(bone: PoseBone) -> Properties:
    """Return Mcblend's settings of a bone."""
    return cast(Properties, _read(bone, "mcblend"))


def of_model(armature: Object) -> Properties:
    """Return Mcblend's settings of a whole model."""
    return {**_read(scene_of(armature), "nusiq_mcblend"), **of_object(armature)}


def animations(armature: Object) -> list[Properties]:
    """Return the settings of each animation of a model, in the order of Mcblend's list."""
    scene = scene_of(armature)
    model = of_model(armature)
    entries: list[Properties] = model.get("animations") or list(_read(scene, "nusiq_mcblend_animations"))
    active_index = model.get("active_animation", _read(scene, "nusiq_mcblend_active_animation") or 0)
    if 0 <= active_index < len(entries):
        entries[active_index] |= _active_animation_state(armature)
    return entries


def _active_animation_state(armature: Object) -> Properties:
    """Return the settings that Mcblend copies from the scene into an animation only when the user leaves it."""
    scene = scene_of(armature)
    state: Properties = {
        "frame_end": scene.frame_end,
        "frame_current": scene.frame_current,
        "timeline_markers": [{"name": marker.name, "frame": marker.frame} for marker in scene.timeline_markers],
        "nla_tracks": [],
        "action": "",
    }
    if animation := armature.animation_data:
        state["nla_tracks"] = [{"name": track.name} for track in animation.nla_tracks if not track.mute]
        if animation.action:
            state["action"] = animation.action.name
    return state


def effects_by_event(armature: Object) -> dict[str, list[Properties]]:
    """Return the sound and particle effects of each event in the armature's scene, by the name of the event."""
    events = _read(scene_of(armature), "mcblend_events")
    return {event.get("name"): event.get("effects", []) for event in events}


def uv_groups(armature: Object) -> dict[str, Properties]:
    """Return the UV groups of the armature's scene by their names."""
    return {group.get("name", ""): group for group in _read(scene_of(armature), "mcblend_uv_groups")}


def _read(owner: Any, *keys: str) -> Any:
    """Return the value of the first of `keys` that `owner` has, as plain Python data, or else an empty dictionary."""
    for key in keys:
        value = compat.stored_by_other_add_on(owner, key)
        if isinstance(value, list):
            return [item.to_dict() for item in value]
        if hasattr(value, "to_dict"):
            return value.to_dict()
        if value is not None:
            return value
    return {}
