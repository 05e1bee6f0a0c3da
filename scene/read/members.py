"""Finds the members of a model: the objects that are parented to its armature or deformed by it."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene

from .. import settings
from ..armatures import ancestors, data_of, deforming_armatures, pose_bones, scene_of
from ..settings.versions import has_settings
from . import fcurves

SHAPE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
"""The types of object that Blender can turn into a mesh."""


class Member(NamedTuple):
    """An object of a model, and how it is attached to the armature."""

    obj: Object
    name: str
    """The object's name, kept here because reading it from Blender is slow."""
    bone: str | None = None
    """The bone that the object is parented to, directly or through other objects."""
    parent_empty: Object | None = None
    """The nearest Empty among the parents between the object and the armature."""
    is_deformed: bool = False
    """Whether the armature deforms the object."""


def members(armature: Object, rendered: set[Object] | None = None) -> list[Member]:
    """Return the rendered objects that are parented to the armature or deformed by it, sorted by name.

    `rendered` is the result of `rendered_objects`, if the caller has it already.
    """
    if rendered is None:
        rendered = rendered_objects(scene_of(armature))
    bone_names = set(data_of(armature).bones.keys())
    found = []
    for obj in rendered - _custom_shapes(armature) - {armature}:
        # Most objects are parented directly to a bone. For those, this gives what `member_of` does, but faster.
        if obj.parent == armature and obj.parent_type == "BONE" and not obj.modifiers:
            bone = obj.parent_bone
            if bone in bone_names:
                found.append(Member(obj, obj.name, bone))
                continue
        member = member_of(obj, armature)
        if member:
            found.append(member)
    return sorted(found, key=attrgetter("name"))


def _custom_shapes(armature: Object) -> set[Object]:
    """Return the objects that only serve to display bones. One that is parented to a bone is a real part too."""
    shapes = [bone.custom_shape for bone in pose_bones(armature)]
    return {shape for shape in shapes if shape and shape.parent_type != "BONE"}


def member_of(obj: Object, armature: Object) -> Member | None:
    """Return how `obj` is attached to the armature, or None if it is not, or if another armature lies between them.

    `obj` must not be the armature itself.
    """
    parents = list(ancestors(obj))
    is_deformed = armature in deforming_armatures(obj)
    if armature not in parents:
        return Member(obj, obj.name, is_deformed=True) if is_deformed else None

    between = parents[: parents.index(armature)]
    if any(parent.type == "ARMATURE" for parent in between):
        return None
    child_of_armature = between[-1] if between else obj
    bone = None
    if child_of_armature.parent_type == "BONE" and child_of_armature.parent_bone in data_of(armature).bones:
        bone = child_of_armature.parent_bone
    nearest_empty = next((parent for parent in between if parent.type == "EMPTY"), None)
    return Member(obj, obj.name, bone, nearest_empty, is_deformed)


def rendered_objects(scene: Scene) -> set[Object]:
    """Return the objects that any view layer of the scene renders, including those whose visibility is animated.

    The hidden parts of an imported entity count as rendered, and its layers do not.
    """
    hidden_parts = {data.blockrig.hidden_parts for data in bpy.data.armatures if has_settings(data)}  # type: ignore[attr-defined]
    rendered = set()
    for view_layer in scene.view_layers:
        for obj in _in_rendered_collections(view_layer.layer_collection, hidden_parts):
            if (not obj.hide_render or _has_animated_render_visibility(obj)) and not is_only_for_show(obj):
                rendered.add(obj)
    return rendered


def is_only_for_show(obj: Object) -> bool:
    """Return whether the object belongs to a layer of an imported entity."""
    return has_settings(obj) and settings.of_object(obj).only_for_show


def _in_rendered_collections(layer: LayerCollection, hidden_parts: set[Collection]) -> Iterator[Object]:
    if layer.exclude or (layer.collection.hide_render and layer.collection not in hidden_parts):
        return
    yield from layer.collection.objects
    for child in layer.children:
        yield from _in_rendered_collections(child, hidden_parts)


def _has_animated_render_visibility(obj: Object) -> bool:
    return any(curve.data_path == "hide_render" for curve in (*fcurves.keyed_curves(obj), *fcurves.drivers_of(obj)))


def is_locator(member: Member) -> bool:
    """Return whether the member is a locator, which is an Empty that is parented to a bone."""
    return member.obj.type == "EMPTY" and member.bone is not None


def locator_name(obj: Object) -> str:
    """Return the name that a locator has in the game: its Locator setting, or else the object's name."""
    return settings.of_object(obj).locator_name.strip() or obj.name


def locator_names(armature: Object) -> list[str]:
    """Return the names that the model's locators have in the game."""
    return [locator_name(member.obj) for member in members(armature) if is_locator(member)]
