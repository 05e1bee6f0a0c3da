"""Objects that only preview a model. No export or render sees them."""

from typing import Any

import bpy
from bpy.types import Object

from .. import settings
from ..armatures import scene_of
from ..build.objects import link_beside


def mark(obj: Object, armature: Object) -> None:
    settings.of_object(obj).previewed = armature
    obj.hide_render = True


def copy_of(original: Object, armature: Object, name: str) -> Object:
    """With the same data, and without animation or constraints."""
    copy: Any = original.copy()
    link_beside(copy, armature)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.name, copy.hide_select = name, True
    mark(copy, armature)
    return copy  # type: ignore[no-any-return]


def remove(armature: Object) -> None:
    """With whatever was made for the preview alone."""
    doomed: set[Any] = {obj for obj in scene_of(armature).objects if settings.of_object(obj).previewed == armature}
    while doomed:
        used = {block for owner in doomed for block in _used_by(owner)} - doomed
        bpy.data.batch_remove(list(doomed))
        doomed = {block for block in used if block and not block.users}


def _used_by(block: Any) -> list[Any]:
    nodes = block.node_tree.nodes if getattr(block, "node_tree", None) else ()
    images = [getattr(node, "image", None) for node in nodes]
    action = getattr(getattr(block, "animation_data", None), "action", None)
    is_ours = action and not settings.of_action(action).export
    return [getattr(block, "data", None), *getattr(block, "materials", ()), *images, action if is_ours else None]
