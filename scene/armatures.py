"""The limit of one armature: which one is meant."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, cast

import bpy
from bpy.types import Armature, ArmatureModifier, Object, PoseBone, Scene

from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding
from ..core.report.templates import listed
from . import settings


def data_of(armature: Object) -> Armature:
    return cast(Armature, armature.data)


def pose_bones(armature: Object) -> list[PoseBone]:
    return list(armature.pose.bones) if armature.pose else []


def scene_of(armature: Object) -> Scene:
    current = bpy.context.scene
    assert current
    return current if current in armature.users_scene else next(iter(armature.users_scene), current)


def ancestors(obj: Object) -> Iterator[Object]:
    parent = obj.parent
    while parent:
        yield parent
        parent = parent.parent


def deforming_armatures(obj: Object) -> list[Object]:
    rigs = [each.object for each in obj.modifiers if isinstance(each, ArmatureModifier) and each.object]
    return [*rigs, obj.parent] if obj.parent and obj.parent_type == "ARMATURE" else rigs


def armature_of(obj: Object | None) -> Object | None:
    """The armature that an object is, or is a part of."""
    if obj is None:
        return None
    candidates = (obj, *ancestors(obj), *deforming_armatures(obj))
    previewed: Object | None = settings.of_object(obj).previewed
    return previewed or next((each for each in candidates if each.type == "ARMATURE"), None)


def models_in(scene: Scene) -> list[Object]:
    """By name, without the holders of previews."""
    found = (obj for obj in scene.objects if obj.type == "ARMATURE" and not settings.of_object(obj).previewed)
    return sorted(found, key=lambda obj: obj.name)


def main_of(armature: Object) -> Object:
    """The model that this one is a variant of, else itself."""
    main = armature_of(settings.of_model(armature).variant_of)
    return main if main and main.users_scene else armature


def variants_of(armature: Object) -> list[Object]:
    return [obj for obj in models_in(scene_of(armature)) if obj != armature and main_of(obj) == armature]


def nested_armature(inner: Object, outer: Object) -> Finding:
    message = f'The armature "{inner.name}" is inside the model "{outer.name}", and a model has one armature.'
    return codes.NESTED_ARMATURE(message, object=inner.name)


def choose(wanted: Object | str | None) -> Object:
    """The armature that is named, that `wanted` is a part of, or that is the scene's only one."""
    assert bpy.context.scene
    present = models_in(bpy.context.scene)
    names = listed(obj.name for obj in present)
    if wanted is not None:
        if armature := armature_of(bpy.data.objects.get(wanted) if isinstance(wanted, str) else wanted):
            return armature
        name = wanted if isinstance(wanted, str) else wanted.name
        message = f'"{name}" is no armature, nor a part of one; the scene has {names or "none"}.'
        raise BlockrigError(codes.UNKNOWN_ARMATURE(message))
    if not present:
        raise BlockrigError(codes.NO_ARMATURE("The scene has no armature, and a model needs exactly one."))
    outermost = [obj for obj in present if not armature_of(obj.parent)]
    outermost = [obj for obj in outermost if main_of(obj) == obj] or outermost
    if len(outermost) > 1:
        raise BlockrigError(codes.SEVERAL_ARMATURES(f"The scene has the armatures {names}, and none is chosen."))
    # An armature inside this one is reported when the model is read.
    return (outermost or present)[0]


def selected(context: bpy.types.Context) -> Object:
    """The model of the active object or of the selection, else the scene's only one."""
    objects = context.view_layer.objects if context.view_layer else None
    chosen = {armature_of(obj) for obj in (objects.selected if objects else ())} - {None}
    if (armature := armature_of(objects.active if objects else None)) and (armature in chosen or not chosen):
        return armature
    return choose(chosen.pop() if len(chosen) == 1 else None)


def active_bone_name(armature: Object, active: Object | None) -> str:
    """The bone that the `active` object hangs from, else the armature's active bone, else its only root."""
    data = data_of(armature)
    if active and active.parent == armature and active.parent_type == "BONE" and active.parent_bone in data.bones:
        return active.parent_bone
    bones: Any = data.edit_bones if armature.mode == "EDIT" else data.bones
    roots = [bones.active] if bones.active else [bone for bone in bones if not bone.parent]
    return str(roots[0].name) if len(roots) == 1 else ""


def in_collection(collection: bpy.types.Collection) -> Object:
    found = sorted({rig for obj in collection.all_objects if (rig := armature_of(obj))}, key=lambda rig: rig.name)
    if not found:
        raise BlockrigError(codes.NO_ARMATURE(f'The collection "{collection.name}" has no armature.'))
    if len(found) > 1:
        message = f'The collection "{collection.name}" has the armatures {listed(rig.name for rig in found)}.'
        raise BlockrigError(replace(codes.SEVERAL_ARMATURES(message), remedy="Give each its own collection."))
    return found[0]


def shown(context: bpy.types.Context) -> Object | None:
    """The model that the panels show. Fast enough to call while drawing, as it never walks a large scene twice."""
    if (armature := armature_of(context.active_object)) or context.scene is None:
        return armature
    scene = context.scene
    names = _armature_names(scene.session_uid, len(scene.objects), len(bpy.data.armatures))
    found = [scene.objects.get(name) for name in names]
    if not all(obj and obj.type == "ARMATURE" for obj in found):
        _armature_names.cache_clear()
        return shown(context)
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=1)
def _armature_names(scene_uid: int, *_counts: int) -> list[str]:
    scene = next(each for each in bpy.data.scenes if each.session_uid == scene_uid)
    return [obj.name for obj in models_in(scene)]
