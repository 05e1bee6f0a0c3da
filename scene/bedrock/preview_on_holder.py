"""Preview on Holder shows copies of an item or a piece of armour on a humanoid, where the game will put it.

For each bone that the game attaches to the holder, an Empty is parented to the holder: the anchor. The copy of a mesh
is a child of its bone's anchor. A constraint gives it the transform that the original has in the attachable's rig.
If a preset poses the item, its anchors hang from a handle, which is an Empty that the model's adjustments drive.
"""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity import attachable, humanoid
from ...core.formats.bedrock.gear.hold import pose_halves
from ...core.formats.bedrock.geometry.write import bone_outline
from ...core.linalg.arrays import Floats, floats
from ...core.linalg.transform_stack import NO_PARENT
from ...core.motion.skeleton import Skeleton
from ...core.report.findings import Report
from .. import settings, temporary
from ..armatures import choose
from ..build.objects import as_matrix, link_to_collections_of, select_only, set_bone_parent, translation_matrix
from ..read.actions import own_actions
from ..read.members import SHAPE_TYPES, members
from ..read.model import RestPose, read_rest
from ..tools import previews
from . import hold_handle, read_settings, starters
from .game_skeleton import game_skeleton

_NEW_HOLDER_OFFSET = (-1.75, 0, 0)
"""Where a new holder stands in the world, in blocks from the attachable."""
_ANCHOR_DISPLAY_SIZE = 0.01


@dataclass(frozen=True)
class Anchor:
    """An Empty on the holder, and the space in the attachable's rig that it stands in for."""

    empty: Object
    space_bone: str
    """The attachable's bone whose space the Empty stands in for. It is "" for the space of the armature itself."""


@dataclass(frozen=True)
class _Place:
    """A bone of the holder in the game, and its matrix at rest. `bone` is empty if Blender's holder has none for it."""

    bone: str
    matrix: Floats


def show(armature: Object, hand: str, holder_name: str, view: str = "THIRD", is_posed: bool = False) -> Object | None:
    """Replace the model's preview with copies of its meshes on a holder. The model itself does not change.

    `hand` is "main_hand" or "off_hand". If `holder_name` names no other armature, a humanoid is added as the holder.
    The copies follow both rigs as they play. With `is_posed`, an item is held as its preset says. In the view "FIRST",
    the holder is a camera that stands for the player's eye, and is returned.
    """
    holder = choose(holder_name) if holder_name else None
    previews.remove(armature)
    rest, skeleton = read_as_exported(armature)
    outline = bone_outline(rest.model, skeleton)
    kind = "armor" if settings.of_model(armature).pack == "armor" else "item"
    attachment = read_settings.attachment(armature, rest.model, outline, kind)
    exported_bones = attachment.applied(attachable.with_bindings(rest.model, outline))

    if view == "FIRST":
        holder = hold_handle.new_eye(armature, beside(armature))
        places = {bone.lower(): _Place("", humanoid.hand_before_the_eye(slot)) for slot, bone in humanoid.HANDS.items()}
        to_holder = np.linalg.inv(hold_handle.CAMERA_TO_EYE)
    else:
        holder = new_holder(armature) if holder is None or holder == armature else holder
        holder_rest, holder_skeleton = read_as_exported(holder)
        places = {joint.name.lower(): _Place(joint.name, joint.rest_matrix) for joint in holder_skeleton.joints}
        to_holder = np.linalg.inv(holder_rest.to_model)
    hooks = humanoid.hooks(exported_bones, places, hand)
    points = np.concatenate([np.empty((0, 3)), *(part.mesh.positions for part in rest.model.parts)])
    hold = read_settings.hold(armature, rest.model, points) if is_posed else None

    anchors: dict[str, Anchor] = {}
    for joint in skeleton.joints:
        parent = None if joint.parent == NO_PARENT else skeleton.joints[joint.parent]
        hook = hooks.get(joint.name)
        if hook is None:
            # The bone follows its own parent in the game too.
            assert parent
            anchors[joint.name] = anchors[parent.name]
            continue
        # `to_game_parent` leads from the space of the bone's parent in Blender to that of its parent in the file.
        to_game_parent: Floats
        if parent:
            space_bone = parent.name
            offset = hook.offset
            to_game_parent = np.linalg.inv(parent.rest_matrix) @ rest.to_model @ rest.bone_matrices[parent.name]
        else:
            space_bone = ""
            offset = hook.offset + attachment.shifts.get(joint.name, 0)
            to_game_parent = rest.to_model
        place = places.get(hook.holder_bone or "", _Place("", np.eye(4)))
        in_place = translation_matrix(*minecraft_space.to_blender(offset)) @ to_game_parent
        if hold and parent is None:
            to_handle, from_handle = pose_halves(hold.preset, view, points, hand)
            # In first person, a pose counts from the eye, and not from the hand.
            frame = to_holder @ (to_handle if view == "FIRST" else place.matrix @ to_handle)
            handle = hold_handle.new_handle(armature, new_anchor_empty(armature, holder, place.bone, frame), view)
            empty = new_anchor_empty(armature, handle, "", from_handle @ in_place)
        else:
            empty = new_anchor_empty(armature, holder, place.bone, to_holder @ place.matrix @ in_place)
        anchors[joint.name] = Anchor(empty, space_bone)

    _add_copies(armature, anchors)
    select_only(armature)
    return holder if view == "FIRST" else None


def read_as_exported(armature: Object) -> tuple[RestPose, Skeleton]:
    """Return a model's rest pose, and the skeleton that an export to Bedrock would give it."""
    with temporary.scene_preserved(armature):
        actions = own_actions(armature)
        rest = read_rest(armature, actions, Report())
        return rest, game_skeleton(armature, rest, actions)


def beside(armature: Object) -> Floats:
    """Return the point in the world at which a model's preview stands."""
    return floats(floats(armature.matrix_world.translation) + _NEW_HOLDER_OFFSET)


def new_holder(armature: Object) -> Object:
    """Return a new humanoid that stands beside the model and is a part of its preview."""
    holder = starters.humanoid(slim=False, outer_layer=False)
    holder.name = "Holder"
    holder.location = beside(armature).tolist()
    for obj in (holder, *holder.children):
        previews.mark_as_preview(obj, armature)
    return holder


def new_anchor_empty(armature: Object, holder: Object, holder_bone: str, matrix: Floats) -> Object:
    """Return a new Empty on a bone of the holder, or on the holder itself if `holder_bone` is "".

    `matrix` has shape (4, 4), and is where the Empty rests in the holder's armature space.
    """
    empty = bpy.data.objects.new("Holder Anchor", None)
    link_to_collections_of(empty, armature)
    empty.empty_display_size = _ANCHOR_DISPLAY_SIZE
    # The matrix goes into the parent inverse, which can hold a shear. The object's own transform cannot.
    if holder_bone:
        set_bone_parent(empty, holder, holder_bone, matrix)
    else:
        empty.parent = holder
        empty.matrix_parent_inverse = as_matrix(matrix)
    previews.mark_as_preview(empty, armature)
    return empty


def _add_copies(armature: Object, anchors: dict[str, Anchor]) -> None:
    hidden_parts = settings.of_model(armature).hidden_parts
    hidden = set(hidden_parts.all_objects) if hidden_parts and hidden_parts.hide_render else set()
    for member in members(armature):
        if member.obj.type in SHAPE_TYPES and member.bone and member.bone in anchors and member.obj not in hidden:
            add_copy(member.obj, armature, anchors[member.bone])


def add_copy(original: Object, armature: Object, anchor: Anchor) -> None:
    """Add a copy of `original` that stands to the anchor as the original stands to the anchor's `space_bone`."""
    copy: Any = previews.preview_copy(original, armature, f"{original.name} on Holder")
    copy.parent = anchor.empty
    copy.parent_type = "OBJECT"
    copy.matrix_parent_inverse.identity()
    constraint = copy.constraints.new("COPY_TRANSFORMS")
    constraint.target = original
    constraint.target_space = "CUSTOM"
    constraint.owner_space = "LOCAL"
    constraint.space_object = armature
    constraint.space_subtarget = anchor.space_bone
