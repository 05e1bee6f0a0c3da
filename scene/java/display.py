"""Reads how a model is displayed, and shows copies of it in one view, where a handle adjusts them."""

import itertools
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity import humanoid
from ...core.formats.bedrock.gear.hold import Adjustment
from ...core.formats.bedrock.gear.item_shape import guessed_preset
from ...core.formats.java.display import VIEW_OF_SLOT, Display
from ...core.linalg.arrays import Floats, floats
from ...core.model.model import Model
from .. import settings
from ..bedrock import hold_handle, preview_on_holder
from ..bedrock.read_settings import display_transforms
from ..build.objects import link_to_collections_of, select_only, translation_matrix
from ..read.members import SHAPE_TYPES, members
from ..settings.bedrock.gear import EVERY_ADJUSTMENT
from ..tools import previews
from .origin import origin_of

_DIRECTIONS = floats(list(itertools.product((-1, 0, 1), repeat=3)))
_ON_THE_HOLDER = {"THIRD": ("rightItem", humanoid.PIVOTS["rightitem"]), "HEAD": ("head", floats([0, 28, 0]))}
"""The holder's bone, and the origin of the view in pixels."""
_OUTLINES = {"GUI": (0.5,), "FIXED": (0.375, 0.3125), "SHELF": (0.15,), "GROUND": (0.5,)}
"""Half the side of each square that stands for the place, in blocks."""


def display_of(armature: Object, model: Model, pack: str | None) -> Display:
    """Return how a model is displayed in this kind of pack."""
    stored, origin = settings.of_model(armature), origin_of(armature)
    points = np.concatenate([part.mesh.positions for part in model.parts] or [np.zeros((1, 3))])
    # Only the outermost points decide how a model is fitted into a slot.
    points = points[np.unique((_DIRECTIONS @ points.T).argmax(axis=1))]
    preset: str | None = stored.held_as
    if stored.held_as in ("AUTO", ""):
        preset = "BLOCK" if pack == "block" else guessed_preset(model.name, points)
    given = {}
    if stored.held_as == "NONE":
        preset, given = None, dict(origin.display if origin else {})
    for name, fields in display_transforms(armature).items():
        slot = "on_shelf" if name == "shelf" else name
        given[slot] = {key: fields[key] for key in ("rotation", "translation", "scale")}
    groups = {view: getattr(stored, name) for view, name in EVERY_ADJUSTMENT.items()}
    adjustments = {view: Adjustment(own.location[:], own.rotation[:], own.scale) for view, own in groups.items()}
    return Display(preset, points, given, adjustments)


def show(armature: Object, view: str) -> Object | None:
    """Replace the model's preview with one of a view. Return the camera to look through, if the view has one."""
    previews.remove(armature)
    rest, _ = preview_on_holder.read_as_exported(armature)
    slot = next(slot for slot, own in VIEW_OF_SLOT.items() if own == view)
    to_handle, from_handle = display_of(armature, rest.model, settings.of_model(armature).resource_pack).halves(slot)
    bone, frame = "", floats(np.eye(4))
    if view in _ON_THE_HOLDER:
        holder, (bone, point) = preview_on_holder.new_holder(armature), _ON_THE_HOLDER[view]
        frame = translation_matrix(*minecraft_space.to_blender(point))
    elif view == "FIRST":
        holder = hold_handle.new_eye(armature, preview_on_holder.beside(armature))
        frame = floats(np.linalg.inv(hold_handle.CAMERA_TO_EYE))
    else:
        holder = _new_outline(armature, view)
    place = preview_on_holder.new_anchor_empty(armature, holder, bone, frame @ to_handle)
    handle = hold_handle.new_handle(armature, place, view)
    anchor = preview_on_holder.new_anchor_empty(armature, handle, "", from_handle @ rest.to_model)
    for member in members(armature):
        if member.obj.type in SHAPE_TYPES and not member.obj.hide_render:
            preview_on_holder.add_copy(member.obj, armature, preview_on_holder.Anchor(anchor, ""))
    select_only(armature)
    return holder if view == "FIRST" else None


def _new_outline(armature: Object, view: str) -> Object:
    """Return squares beside the model that are as large as the slot, the frame or the block of ground."""
    square: Floats = floats([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])
    square = minecraft_space.swap_yz(square) if view == "GROUND" else square
    points = np.concatenate([square * half for half in _OUTLINES[view]])
    mesh = bpy.data.meshes.new(view.title())
    mesh.from_pydata(points.tolist(), [(each, each // 4 * 4 + (each + 1) % 4) for each in range(len(points))], [])
    outline: Any = bpy.data.objects.new(view.title(), mesh)
    link_to_collections_of(outline, armature)
    outline.location = preview_on_holder.beside(armature) + floats([0, 0, 0 if view == "GROUND" else 0.5])
    outline.show_in_front = True
    previews.mark_as_preview(outline, armature)
    result: Object = outline
    return result
