"""Finds the armature that an object belongs to, or that the user means. A model is always exactly one armature.

Enabling the add-on loads this module, so it must not import numpy or any module that does.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, cast

import bpy
from bpy.types import Armature, ArmatureModifier, Object, PoseBone, Scene

from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding
from ..core.report.templates import listed
from ..core.targets import TARGETS
from . import settings

YIELDING_CONSTRAINT = "Follow the Bend"
"""The name of a starter's constraint that switches itself off on a bone that is moved by its keys."""


def data_of(armature: Object) -> Armature:
    """Return `armature.data`, typed as an armature."""
    return cast(Armature, armature.data)


def pose_bones(armature: Object) -> list[PoseBone]:
    """Return the armature's pose bones. The list is empty until Blender has built the pose."""
    return list(armature.pose.bones) if armature.pose else []


def scene_of(armature: Object) -> Scene:
    """Return the current scene, unless the armature is only in other scenes. Then return the first of those."""
    current = bpy.context.scene
    assert current
    # Asking for an object's scenes makes Blender list all their objects.
    scenes = armature.users_scene if len(bpy.data.scenes) > 1 else ()
    if not scenes or current in scenes:
        return current
    return scenes[0]


def ancestors(obj: Object) -> Iterator[Object]:
    """Yield the object's parent, then the parent of that, and so on."""
    parent = obj.parent
    while parent:
        yield parent
        parent = parent.parent


def deforming_armatures(obj: Object) -> list[Object]:
    """Return the armatures that deform `obj`, through an Armature modifier or as a parent of the type Armature."""
    found = [
        modifier.object for modifier in obj.modifiers if isinstance(modifier, ArmatureModifier) and modifier.object
    ]
    if obj.parent and obj.parent_type == "ARMATURE":
        found.append(obj.parent)
    return found


def armature_of(obj: Object | None) -> Object | None:
    """Return the armature of the model that `obj` belongs to, or None if it belongs to none.

    That is the object itself, the nearest armature among its parents, or an armature that deforms it. An object that
    was added for a preview belongs to the model that it previews.
    """
    if obj is None:
        return None
    previewed: Object | None = settings.of_object(obj).previewed
    if previewed:
        return previewed
    for candidate in (obj, *ancestors(obj), *deforming_armatures(obj)):
        if candidate.type == "ARMATURE":
            return candidate
    return None


def models_in(scene: Scene) -> list[Object]:
    """Return the scene's armatures sorted by name, without those that were added for a preview."""
    found = (obj for obj in scene.objects if obj.type == "ARMATURE" and not settings.of_object(obj).previewed)
    return sorted(found, key=lambda obj: obj.name)


def main_of(armature: Object) -> Object:
    """Return the model that `armature` is a variant of, or `armature` itself if it is no variant."""
    main = armature_of(settings.of_model(armature).variant_of)
    # The setting keeps an object alive after the user has deleted it from every scene.
    if main and main.users_scene:
        return main
    return armature


def faces_plus_y(armature: Object) -> bool:
    """Return whether the model's target wants its front to face +Y, and not -Y."""
    target = TARGETS.get(settings.of_model(armature).target)
    return target is not None and target.front == "+Y"


def variants_of(armature: Object) -> list[Object]:
    """Return the armatures of the same scene that are variants of this one, sorted by name."""
    return [obj for obj in models_in(scene_of(armature)) if obj != armature and main_of(obj) == armature]


def choose(wanted: Object | str | None) -> Object:
    """Return the armature of `wanted`, which is an object or its name. For None, return the scene's only model.

    Raise `BlockrigError` if there is no such armature, or if the scene has several to choose from.
    """
    assert bpy.context.scene
    models = models_in(bpy.context.scene)
    if wanted is None:
        return _only_model(models)
    if isinstance(wanted, str):
        name = wanted
        armature = armature_of(bpy.data.objects.get(wanted))
    else:
        name = wanted.name
        armature = armature_of(wanted)
    if armature is None:
        raise BlockrigError(_unknown_armature(name, models))
    return armature


def _unknown_armature(name: str, models: list[Object]) -> Finding:
    if not models:
        template = '"{name}" is neither an armature nor a part of one, and the scene has no armature.'
        remedy = "Add an armature, and parent the model's objects to its bones."
        return codes.UNKNOWN_ARMATURE(template, args={"name": name}, remedy=remedy)
    template = '"{name}" is neither an armature nor a part of one. The armatures of the scene are: {armatures}.'
    return codes.UNKNOWN_ARMATURE(template, args={"name": name, "armatures": listed(obj.name for obj in models)})


def _only_model(models: list[Object]) -> Object:
    """Return the one armature among `models` that is neither inside another model nor a variant of one."""
    if not models:
        raise BlockrigError(codes.NO_ARMATURE("The scene has no armature, and a model needs exactly one."))
    # An armature inside the chosen one is reported later, when the model is read.
    outermost = [obj for obj in models if not armature_of(obj.parent)]
    main_models = [obj for obj in outermost if main_of(obj) == obj]
    candidates = main_models or outermost
    if len(candidates) > 1:
        template = "The scene has the armatures {armatures}, and it is not clear which one you mean."
        raise BlockrigError(codes.SEVERAL_ARMATURES(template, args={"armatures": listed(obj.name for obj in models)}))
    return candidates[0] if candidates else models[0]


def model_of_selection(context: bpy.types.Context) -> Object:
    """Return the model of the active object, or else of the selection, or else the scene's only model.

    The active object does not count if only other models are selected. Raise `BlockrigError` as `choose` does.
    """
    objects = context.view_layer.objects if context.view_layer else None
    if not objects:
        return choose(None)
    selected_models = {armature_of(obj) for obj in objects.selected} - {None}
    active_model = armature_of(objects.active)
    if active_model and (active_model in selected_models or not selected_models):
        return active_model
    if len(selected_models) == 1:
        return choose(selected_models.pop())
    return choose(None)


def model_in_collection(collection: bpy.types.Collection) -> Object:
    """Return the model that the collection's objects belong to. Raise `BlockrigError` unless there is exactly one."""
    found = {armature_of(obj) for obj in collection.all_objects}
    models = sorted(filter(None, found), key=lambda armature: armature.name)
    if not models:
        template = 'The collection "{collection}" has no armature and no part of one, so it has no model to export.'
        remedy = "Move the model's armature into the collection."
        raise BlockrigError(codes.NO_ARMATURE(template, args={"collection": collection.name}, remedy=remedy))
    if len(models) > 1:
        template = 'The collection "{collection}" has the armatures {armatures}, but it can export only one model.'
        args = {"collection": collection.name, "armatures": listed(armature.name for armature in models)}
        raise BlockrigError(codes.SEVERAL_ARMATURES(template, args=args, remedy="Give each model its own collection."))
    return models[0]


def model_in_panels(context: bpy.types.Context) -> Object | None:
    """Return the model that the panels show: that of the active object, or else the scene's only one, or else None.

    This is fast enough to call on every redraw, because the search through the scene's objects is cached.
    """
    armature = armature_of(context.active_object)
    if armature:
        return armature
    scene = context.scene
    if scene is None:
        return None
    names = _model_names(scene.session_uid, len(scene.objects), len(bpy.data.armatures))
    models = [scene.objects.get(name) for name in names]
    if not all(obj and obj.type == "ARMATURE" for obj in models):
        # An armature was renamed or replaced, which the counts do not show.
        _model_names.cache_clear()
        return model_in_panels(context)
    return models[0] if len(models) == 1 else None


@lru_cache(maxsize=1)
def _model_names(scene_uid: int, _object_count: int, _armature_count: int) -> list[str]:
    """Return the names of a scene's models. The counts are only a part of the cache's key."""
    scene = next(scene for scene in bpy.data.scenes if scene.session_uid == scene_uid)
    return [obj.name for obj in models_in(scene)]


def active_bone_name(armature: Object, active: Object | None) -> str:
    """Return the name of the bone that the user is working on, or "" if that is not clear.

    That is the parent bone of the `active` object, or else the armature's active bone, or else its only root bone.
    """
    data = data_of(armature)
    if active and active.parent == armature and active.parent_type == "BONE" and active.parent_bone in data.bones:
        return active.parent_bone
    bones: Any = data.edit_bones if armature.mode == "EDIT" else data.bones
    if bones.active:
        return str(bones.active.name)
    roots = [bone for bone in bones if not bone.parent]
    return str(roots[0].name) if len(roots) == 1 else ""


def active_constraints(bone: Any) -> list[Any]:
    """Return the constraints of a pose bone that can overrule its keys."""
    return [each for each in bone.constraints if each.enabled and each.influence and each.name != YIELDING_CONSTRAINT]
