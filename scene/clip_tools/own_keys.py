"""Keeps the user's own keys of a swaying bone, and tells whether the keys of the sway were edited."""

import hashlib
from collections.abc import Collection
from typing import Any

from bpy.types import Object

from .. import compat, settings
from ..armatures import data_of
from ..read import meshes
from ..read.actions import RigAction
from .curves import UNSWAYED, path_of, property_of


def put_aside(action: RigAction, bone: str, name: str) -> None:
    """Mute a bone's own rotation keys under another name. An empty curve stands for no keys."""
    holder, path = compat.fcurve_container(action.action, action.slot), path_of(bone, f'["{UNSWAYED}{name}"]')
    curves: list[Any] = [each for each in holder.fcurves if each.data_path == path_of(bone, name)]
    for curve in curves or [holder.fcurves.new(path)]:
        curve.data_path, curve.mute, curve.hide = path, True, True
        curve.group = holder.groups.get(bone) or holder.groups.new(bone)


def put_back(action: RigAction, bones: Collection[str] | None) -> set[tuple[str, str]]:
    """Replace the sway of these bones, or of all, with their own keys. Return the bones and properties it had."""
    holder = compat.fcurve_container(action.action, action.slot)
    aside = [(curve, bone, name) for curve, bone, name in _aside(action) if bones is None or bone in bones]
    paths = {path_of(bone, name) for _, bone, name in aside}
    for curve in [each for each in holder.fcurves if each.data_path in paths]:
        holder.fcurves.remove(curve)
    for curve, bone, name in aside:
        curve.data_path, curve.mute, curve.hide = path_of(bone, name), False, False
        if not curve.keyframe_points:
            holder.fcurves.remove(curve)
    action.action.update_tag()
    return {(bone, name) for _, bone, name in aside}


def follow_renames(armature: Object, action: RigAction) -> None:
    """Give the curves that are put aside their bones' new names. Blender renames their group, but not them."""
    bones = data_of(armature).bones
    for curve, bone, name in _aside(action):
        if bone not in bones and curve.group and curve.group.name in bones:
            curve.data_path = path_of(curve.group.name, f'["{UNSWAYED}{name}"]')


def is_sway_edited(action: RigAction) -> bool:
    """Return whether the user has changed the keys that Add Sway made."""
    return _fingerprint(action) not in ("", settings.of_action(action.action).swayed_keys)


def mark_sway_unedited(action: RigAction) -> None:
    """Note that the keys of the swaying bones are Blockrig's own, as they are now."""
    settings.of_action(action.action).swayed_keys = _fingerprint(action)


def _aside(action: RigAction) -> list[tuple[Any, str, str]]:
    curves = (each for each in compat.curves_of(action.action, action.slot) if UNSWAYED in each.data_path)
    return [(curve, bone, name) for curve in curves for bone, name in [property_of(curve)] if bone]


def _fingerprint(action: RigAction) -> str:
    """Return a checksum of the sway's keys that does not depend on the bones' names. It is empty without sway."""
    paths = {path_of(bone, name) for _, bone, name in _aside(action)}
    curves = [each for each in compat.curves_of(action.action, action.slot) if each.data_path in paths]
    keys = sorted(meshes.read_floats(curve.keyframe_points, "co", 2).tobytes() for curve in curves)
    return hashlib.sha256(b"".join(keys)).hexdigest()[:16] if keys else ""
