"""Which objects belong to a model, and how each is attached."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from bpy.types import LayerCollection, Object, Scene

from .. import settings
from ..armatures import ancestors, data_of, deforming_armatures, pose_bones, scene_of
from . import fcurves

SHAPE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})


class Member(NamedTuple):
    obj: Object
    name: str
    bone: str | None = None
    """The bone at the top of its parent chain."""
    below_empty: Object | None = None
    is_deformed: bool = False


def members(armature: Object, rendered: set[Object] | None = None) -> list[Member]:
    """The rendered objects that hang below the armature or are deformed by it, by name."""
    widgets = {shape for bone in pose_bones(armature) if (shape := bone.custom_shape) and shape.parent_type != "BONE"}
    bones, found = set(data_of(armature).bones.keys()), []
    for obj in (rendered_objects(scene_of(armature)) if rendered is None else rendered) - widgets - {armature}:
        if (
            obj.parent == armature
            and obj.parent_type == "BONE"
            and not obj.modifiers
            and (bone := obj.parent_bone) in bones
        ):
            found.append(Member(obj, obj.name, bone))
        elif member := member_of(obj, armature):
            found.append(member)
    return sorted(found, key=attrgetter("name"))


def member_of(obj: Object, armature: Object) -> Member | None:
    chain = [obj, *ancestors(obj)]
    is_deformed = armature in deforming_armatures(obj)
    if armature not in chain:
        return Member(obj, obj.name, is_deformed=True) if is_deformed else None
    chain = chain[: chain.index(armature)]
    if any(link.type == "ARMATURE" for link in chain[1:]):
        return None
    top = chain[-1]
    bone = top.parent_bone if top.parent_type == "BONE" and top.parent_bone in data_of(armature).bones else None
    return Member(obj, obj.name, bone, next((link for link in chain[1:] if link.type == "EMPTY"), None), is_deformed)


def rendered_objects(scene: Scene) -> set[Object]:
    def shown_in(layer: LayerCollection) -> Iterator[Object]:
        if not layer.exclude and not layer.collection.hide_render:
            yield from layer.collection.objects
            for child in layer.children:
                yield from shown_in(child)

    return {
        obj
        for layer in scene.view_layers
        for obj in shown_in(layer.layer_collection)
        if not (obj.hide_render and _is_hidden(obj))
    }


def _is_hidden(obj: Object) -> bool:
    """An object that only some frames hide belongs to the model."""
    return not any(curve.data_path == "hide_render" for curve in (*fcurves.keyed_curves(obj), *fcurves.drivers_of(obj)))


def is_locator(member: Member) -> bool:
    return member.obj.type == "EMPTY" and member.bone is not None


def locator_name(obj: Object) -> str:
    return settings.of_object(obj).locator_name.strip() or obj.name


def locator_names(armature: Object) -> list[str]:
    return [locator_name(member.obj) for member in members(armature) if is_locator(member)]
