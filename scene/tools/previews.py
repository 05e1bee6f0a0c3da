"""Makes and removes the objects that only preview a model. Exports and renders leave them out."""

from typing import Any, cast

import bpy
from bpy.types import Object

from .. import settings
from ..armatures import scene_of
from ..build.objects import link_to_collections_of


def mark_as_preview(obj: Object, armature: Object) -> None:
    """Make `obj` a part of the model's preview, so that it is hidden from render and removed with the preview."""
    settings.of_object(obj).previewed = armature
    obj.hide_render = True


def preview_copy(original: Object, armature: Object, name: str) -> Object:
    """Return a copy of `original` for the model's preview.

    The copy shares the original's data. It has no animation or constraints, and cannot be selected.
    """
    copy = cast(Object, original.copy())
    link_to_collections_of(copy, armature)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.name = name
    copy.hide_select = True
    mark_as_preview(copy, armature)
    return copy


def hang_copies(copies: dict[Object, Object], armature_copy: Object) -> None:
    """Have the copies of a model's objects, given by their originals, follow the copy of its armature."""
    for part in copies.values():
        # Setting the parent resets these three.
        parent_type = part.parent_type
        parent_bone = part.parent_bone
        parent_inverse = part.matrix_parent_inverse.copy()
        part.parent = copies.get(part.parent, armature_copy)  # type: ignore[arg-type]
        part.parent_type = parent_type
        part.parent_bone = parent_bone
        part.matrix_parent_inverse = parent_inverse
        for modifier in part.modifiers:
            if modifier.type == "ARMATURE":
                modifier.object = armature_copy  # type: ignore[attr-defined]


def remove(armature: Object) -> bool:
    """Delete the objects of the model's preview, and the data-blocks that nothing else uses. Say if it had one."""
    to_delete: set[Any] = {obj for obj in scene_of(armature).objects if settings.of_object(obj).previewed == armature}
    had_preview = bool(to_delete)
    while to_delete:
        used = {block for owner in to_delete for block in _data_blocks_used_by(owner)} - to_delete
        bpy.data.batch_remove(list(to_delete))
        to_delete = {block for block in used if not block.users}
    return had_preview


def _data_blocks_used_by(owner: Any) -> list[Any]:
    """Return the data, materials, images and action of a data-block of any type. A clip's action is left out."""
    blocks = [getattr(owner, "data", None), *getattr(owner, "materials", ())]
    if node_tree := getattr(owner, "node_tree", None):
        blocks += [getattr(node, "image", None) for node in node_tree.nodes]
    animation = getattr(owner, "animation_data", None)
    if animation and animation.action and not settings.of_action(animation.action).export:
        blocks.append(animation.action)
    return [block for block in blocks if block]
