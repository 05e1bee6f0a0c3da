"""Turn Around: lets a model face the other way, with all its clips.

A bone's keys are along its own axes, which turn with it. So most keys need no change.
"""

import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object
from mathutils import Matrix, Quaternion

from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, floats
from ...core.molang.channel_translation import with_axes_negated
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import listed
from .. import compat, molang, settings, temporary
from ..armatures import ancestors, data_of, deforming_armatures
from ..build.objects import as_matrix, bone_parent_matrix
from ..clip_tools.curves import transform_keys
from ..read import fcurves
from ..read.actions import RigAction, own_actions

_HALF_TURN = np.diag([-1.0, -1, 1])
_SIGNS_OF_A_TURNED_ROTATION = {
    "rotation_euler": (-1, -1, 1),
    "rotation_quaternion": (1, -1, -1, 1),
    "rotation_axis_angle": (1, -1, -1, 1),
}


def turn_around(armature: Object) -> None:
    """Turn a model half round about the upright through its origin."""
    actions = own_actions(armature)
    outsiders = _outsiders(armature)
    if linked := [
        each.name
        for each in (armature, armature.data, *outsiders, *(own.action for own in actions))
        if each and each.library
    ]:
        template = "These are linked from another file, so they cannot be turned: {names}."
        raise BlockrigError(codes.OUT_OF_REACH(template, args={"names": listed(linked)}, remedy="Make them local."))
    curves = [curve for action in actions for curve in compat.curves_of(action.action, action.slot)]
    own_curves = [curve for curve in curves if fcurves.target_of(curve)[0] is None]
    centre = floats(armature.location)
    if any(curve.data_path in _SIGNS_OF_A_TURNED_ROTATION for curve in own_curves):
        # The data turns about its own Z, and the object's rotations are mirrored to match.
        turn: Floats = _HALF_TURN
        for name, signs in _SIGNS_OF_A_TURNED_ROTATION.items():
            _multiply(armature, own_curves, name, floats(signs), np.zeros(len(signs)))
    else:
        axes = rotations.nearest_rotation(floats(armature.matrix_world)[:3, :3])
        turn = axes.T @ _HALF_TURN @ axes
    if any(curve.data_path == "location" for curve in own_curves):
        # Travel starts from where the model stands, and not from where it happens to be on this frame.
        first = next(curve for curve in own_curves if curve.data_path == "location").range()[0]
        for curve in (each for each in own_curves if each.data_path == "location"):
            centre[curve.array_index] = curve.evaluate(first)
        _turn_place(armature, own_curves, centre)

    _turn_data(armature, affine(turn, np.zeros(3)), curves)
    for obj in outsiders:
        _turn_object(obj, centre)
    for action in actions:
        _turn_molang(action)
    temporary.update_view_layer()


def _outsiders(armature: Object) -> list[Object]:
    """Return the top parents of the skinned meshes and IK targets that do not hang on the armature."""
    skinned = [obj for obj in bpy.data.objects if armature in deforming_armatures(obj)]
    involved = [each for each in (*skinned, *fcurves.dependencies(armature)) if isinstance(each, Object)]
    own_top = [armature, *ancestors(armature)][-1]
    return [top for top in dict.fromkeys([obj, *ancestors(obj)][-1] for obj in involved) if top != own_top]


def _turn_data(armature: Object, turn: Floats, curves: list[FCurve]) -> None:
    def spaces() -> Iterator[Floats]:
        for obj in children:
            yield bone_parent_matrix(armature, obj.parent_bone, posed=False) if obj.parent_type == "BONE" else np.eye(4)

    children, data = armature.children, data_of(armature)
    before = list(spaces())
    data.transform(as_matrix(turn))
    data.update_tag()
    temporary.update_view_layer()
    for obj, old, new in zip(children, before, spaces(), strict=True):
        obj.matrix_parent_inverse = as_matrix(np.linalg.inv(new) @ turn @ old @ floats(obj.matrix_parent_inverse))
    assert armature.pose
    for bone in data.bones:
        stored = settings.of_bone(bone)
        if any(stored.rest_rotation):
            stored.rest_rotation = floats(stored.rest_rotation) * (-1, 1, -1)
        # Without Local Location, a bone moves along its parent's axes, or else along the armature's.
        if not (bone.use_local_location or bone.parent):
            own = [curve for curve in curves if fcurves.target_of(curve)[0] == bone.name]
            _multiply(armature.pose.bones[bone.name], own, "location", np.diagonal(turn)[:3].round(), np.zeros(3))


def _turn_object(obj: Object, centre: Floats) -> None:
    animation = obj.animation_data
    played = [(strip.action, compat.slot_of(strip)) for strip in fcurves.strips_of(animation, unmuted=False)]
    played += [(animation.action, compat.slot_of(animation))] if animation else []
    played += [
        (each, slot) for each in bpy.data.actions for slot in compat.object_slots(each) if compat.slot_is_for(slot, obj)
    ]
    _turn_place(
        obj,
        [curve for action, slot in dict.fromkeys(played) if action for curve in compat.curves_of(action, slot)],
        centre,
    )
    # A delta rotation comes after the object's own, whatever keys that has.
    half_turn = Quaternion((0, 0, 1), math.pi)
    obj.delta_rotation_quaternion = half_turn @ obj.delta_rotation_quaternion
    order: Any = obj.delta_rotation_euler.order
    obj.delta_rotation_euler = (Matrix.Rotation(math.pi, 3, "Z") @ obj.delta_rotation_euler.to_matrix()).to_euler(order)


def _turn_place(obj: Object, curves: list[FCurve], centre: Floats) -> None:
    _multiply(obj, curves, "location", np.diagonal(_HALF_TURN), centre - _HALF_TURN @ centre)


def _multiply(owner: Any, curves: list[FCurve], name: str, factors: Floats, shifts: Floats) -> None:
    """Replace each component of a property, and of its keys, with `value * factor + shift`."""
    setattr(owner, name, (floats(getattr(owner, name)) * factors + shifts).tolist())
    for curve in curves:
        if fcurves.target_of(curve)[1] == name and curve.array_index < len(factors):
            transform_keys(curve, np.diag([1, factors[curve.array_index]]), floats([0, shifts[curve.array_index]]))


def _turn_molang(action: RigAction) -> None:
    """Molang is in the game's axes, so it must say the opposite for its keys to stay its preview."""
    for expression in settings.of_action(action.action).expressions:
        if expression.channel != "scale":
            was_previewed, fingerprint = molang.is_previewed(action, expression), expression.fingerprint
            molang.store_imported(expression, with_axes_negated(molang.value_of(expression), "xz"))
            if was_previewed:
                molang.mark_previewed(action, expression)
                expression.fingerprint = fingerprint
