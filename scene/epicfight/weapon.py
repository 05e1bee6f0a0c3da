"""Puts a weapon into the biped's hand, and fits the handles of its hit box and its trail to it."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import Floats, affine, floats, transformed
from .. import settings, temporary
from ..armatures import data_of
from ..build.objects import as_matrix, bone_parent_matrix, delete_with_mesh, new_part, set_bone_parent
from ..modelling.cube_in_pixels import matrix_at_rest
from ..tools.selection import model_meshes

HAND = "Tool_R"
_LEAST_HALF_SIZE = 0.3
"""A box as thin as a blade would slip past its target between two ticks. Those of published packs have 0.4."""
_BLADE_START = 0.15
"""The share of the weapon's reach at which its trail starts."""
_END_SIZE = 0.04


def in_hand(obj: Object | None, armature: Object) -> Floats | None:
    """Return an object's matrix along the axes of the hand's joint, or None unless it hangs from that."""
    matrix, top = np.eye(4), obj
    while top is not None and top != armature:
        matrix = floats(top.matrix_parent_inverse) @ floats(top.matrix_basis) @ matrix
        if top.parent == armature and top.parent_type == "BONE" and top.parent_bone == HAND:
            return np.asarray(
                np.linalg.inv(_hand_matrix(armature)) @ bone_parent_matrix(armature, HAND, False) @ matrix
            )
        top = top.parent
    return None


def held_meshes(armature: Object) -> list[Object]:
    """Return the meshes that are in the hand."""
    meshes = (obj for obj in armature.children_recursive if obj.type == "MESH")
    return [obj for obj in meshes if in_hand(obj, armature) is not None and not settings.of_object(obj).previewed]


def put_in_hand(meshes: list[Object], armature: Object) -> None:
    """Parent loose meshes to the hand, with the origin of the first as the grip and their longest way as the blade."""
    temporary.update_view_layer()
    grip = floats(meshes[0].matrix_world.normalized())
    _hold(meshes, [np.linalg.inv(grip) @ floats(obj.matrix_world) for obj in meshes], armature)


def copy_into_hand(model: Object, armature: Object) -> list[Object]:
    """Put copies of another model's meshes into the hand, in place of its earlier ones. Return the copies.

    That model's origin is the grip.
    """
    for earlier in [obj for obj in armature.children if settings.of_object(obj).held_copy_of == model]:
        delete_with_mesh(earlier)
    originals, shown = model_meshes(model), bpy.context.evaluated_depsgraph_get()
    meshes = [bpy.data.meshes.new_from_object(obj.evaluated_get(shown)) for obj in originals]
    copies = [
        new_part(f"{obj.name}_held", mesh, armature, HAND, np.eye(4))
        for obj, mesh in zip(originals, meshes, strict=True)
    ]
    for copy in copies:
        settings.of_object(copy).held_copy_of = model
    if copies:
        _hold(copies, [matrix_at_rest(obj) for obj in originals], armature)
    return copies


def item_of(obj: Object) -> Object | None:
    """Return the model that a mesh in the hand is a copy of, unless that has been deleted."""
    item: Object | None = settings.of_object(obj).held_copy_of
    return item if item and item.users_scene and model_meshes(item) else None


def outdated_items(armature: Object) -> list[Object]:
    """Return the models whose copies in the hand no longer have their outline, which is what the hit box goes by."""
    held, shown = held_meshes(armature), bpy.context.evaluated_depsgraph_get()
    outdated = []
    for item in filter(None, dict.fromkeys(map(item_of, held))):
        copied = [_corners(obj, floats(in_hand(obj, armature))) for obj in held if item_of(obj) == item]
        own = np.concatenate([_corners(obj.evaluated_get(shown), matrix_at_rest(obj)) for obj in model_meshes(item)])
        then, now = np.concatenate(copied), transformed(_to_hand(own), own)
        if not np.allclose([then.min(axis=0), then.max(axis=0)], [now.min(axis=0), now.max(axis=0)], atol=1e-3):
            outdated.append(item)
    return outdated


def _hold(meshes: list[Object], matrices: list[Floats], armature: Object) -> None:
    """Parent meshes to the hand. Their matrices are in a space whose origin is the grip."""
    to_hand = _to_hand(np.concatenate([_corners(obj, matrix) for obj, matrix in zip(meshes, matrices, strict=True)]))
    for obj, matrix in zip(meshes, matrices, strict=True):
        set_bone_parent(obj, armature, HAND, _hand_matrix(armature))
        obj.matrix_basis = as_matrix(to_hand @ matrix)


def _to_hand(points: Floats) -> Floats:
    """Return the rotation that lays a weapon with these vertices along the axes of the hand's joint."""
    _, edge, along = np.eye(3)[np.argsort(np.ptp(points, axis=0).round(4), kind="stable")]
    bulk = (points.min(axis=0) + points.max(axis=0)).round(4)
    along = along if bulk @ along >= 0 else -along
    # The joint's Y axis points up, and the head of an axe is to point down, so that it leads in a chop.
    edge = edge if bulk @ edge <= 0 else -edge
    return affine(floats([np.cross(edge, -along), edge, -along]), np.zeros(3))


def chosen_meshes(armature: Object) -> list[Object]:
    """Return the selected meshes in the hand, or else the visible ones. The hand may hold several weapons."""
    held = held_meshes(armature)
    meshes = [obj for obj in held if obj.select_get() or (obj.parent in held and obj.parent.select_get())]
    return meshes or [obj for obj in held if obj.visible_get()]


def fit(stored: Any, armature: Object) -> list[Object]:
    """Give a move set handles around a weapon, or without any, at its numbers. Return its `chosen_meshes`."""
    temporary.update_view_layer()
    meshes = chosen_meshes(armature)
    if meshes:
        points = np.concatenate([_corners(obj, floats(in_hand(obj, armature))) for obj in meshes])
        low, high = points.min(axis=0), points.max(axis=0)
        tip = points[points[:, 2] <= low[2] + 1e-3].mean(axis=0)
        # What is behind the hand does not strike.
        high[2] = max(min(high[2], 0), low[2])
        stored.box_center, stored.box_size = (low + high) / 2, np.maximum((high - low) / 2, _LEAST_HALF_SIZE)
        stored.trail_start, stored.trail_end = tip * _BLADE_START, tip
    for obj in held_meshes(armature):
        # The game draws the item's own model.
        settings.of_object(obj).preview_only = True

    box = _handle(
        stored, "box_handle", "Hit Box", armature, affine(np.diag(stored.box_size), floats(stored.box_center))
    )
    box.empty_display_type, box.empty_display_size = "CUBE", 1
    for name, label in (("trail_start", "Trail Start"), ("trail_end", "Trail End")):
        end = _handle(stored, f"{name}_handle", label, armature, affine(np.eye(3), floats(getattr(stored, name))))
        end.empty_display_type, end.empty_display_size, end.show_in_front = "SPHERE", _END_SIZE, True
    return meshes


def _handle(stored: Any, name: str, label: str, armature: Object, matrix: Floats) -> Any:
    """Return the Empty in the move set's property `name` at this place in the hand. It is made if need be."""
    handle = getattr(stored, name)
    if in_hand(handle, armature) is None:
        handle = new_part(label, None, armature, HAND, matrix, _hand_matrix(armature))
        setattr(stored, name, handle)
    set_bone_parent(handle, armature, HAND, _hand_matrix(armature))
    handle.matrix_basis = as_matrix(matrix)
    # The game's box lies along the joint's axes.
    handle.lock_rotation = (True, True, True)
    handle.hide_render = True
    return handle


def _hand_matrix(armature: Object) -> Floats:
    return floats(data_of(armature).bones[HAND].matrix_local)


def _corners(obj: Any, matrix: Floats) -> Floats:
    return transformed(matrix, floats([vertex.co for vertex in obj.data.vertices] or [(0, 0, 0)]))
