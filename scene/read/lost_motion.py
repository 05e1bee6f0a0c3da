"""Finds motion and poses that Blender shows, but that an export cannot carry to the game."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Object

from ...core.linalg.arrays import floats, is_in_range
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import by_count, frame_text, listed
from .. import compat, opening
from ..armatures import ancestors, pose_bones
from . import fcurves
from .actions import RigAction
from .members import member_of

_NEGLIGIBLE = 1e-4
"""The largest difference between two values of a property that is not worth a warning, in the property's own unit."""


def object_findings(armature: Object, objects: Iterable[Object]) -> Iterator[Finding]:
    """Yield a warning for each animation, shape key and modifier of these objects that the game will not show.

    The parents between the objects and the armature are checked too, whether or not they are exported.
    """
    for obj in _with_parents(objects, armature):
        yield from _own_motion(obj, armature)
        shape_keys = getattr(obj.data, "shape_keys", None)
        # The first shape key is the basis, which changes nothing.
        if shape_keys and len(shape_keys.key_blocks) > 1:
            template = (
                '"{object}" has shape keys, which the game cannot play. It keeps the shape that it has on the start '
                "frame."
            )
            yield codes.SHAPE_KEYS(template, args={"object": obj.name}, object=obj.name)
        for modifier in obj.modifiers:
            if modifier.show_viewport != modifier.show_render and modifier.type != "ARMATURE":
                template = (
                    'The modifier "{modifier}" of "{object}" is on for only one of the viewport and the render. The '
                    "object is exported as the viewport shows it."
                )
                args = {"modifier": modifier.name, "object": obj.name}
                yield codes.MODIFIER_DIFFERS(template, args=args, object=obj.name)


def _with_parents(objects: Iterable[Object], armature: Object) -> list[Object]:
    """Return the objects and their parents below the armature, each once."""
    found = []
    for obj in objects:
        found.append(obj)
        for parent in ancestors(obj):
            if parent == armature:
                break
            found.append(parent)
    return list(dict.fromkeys(found))


def _own_motion(obj: Object, armature: Object) -> Iterator[Finding]:
    """Yield one warning if something other than its bone can move or deform the object."""
    remedy = None
    if fcurves.evaluated_curves(fcurves.keyed_curves(obj)) or fcurves.drivers_of(obj):
        template = '"{object}" has keys or drivers of its own. The game animates only bones, so they will not play.'
        remedy = (
            "Give it a bone of its own, and animate that bone. If it was keyed by mistake, select it and choose "
            "Object > Animation > Clear Keyframes."
        )
    elif any(constraint.enabled and fcurves.constraint_targets(constraint) for constraint in obj.constraints):
        template = '"{object}" has a constraint. The game animates only bones, so the constraint will not move it.'
        remedy = "Give it a bone of its own, and put the constraint on that bone."
    elif _has_modifier_target_off_its_bone(obj, armature):
        template = (
            'A modifier of "{object}" uses an object that is not on the same bone. The game animates only bones, so '
            '"{object}" will keep its rest shape when the two move apart.'
        )
        remedy = "Apply the modifier, or parent both objects to the same bone."
    else:
        return
    yield codes.OBJECT_ANIMATED(template, args={"object": obj.name}, remedy=remedy, object=obj.name)


def _has_modifier_target_off_its_bone(obj: Object, armature: Object) -> bool:
    bone = _parent_bone(obj, armature)
    if not bone:
        return False
    return any(_parent_bone(target, armature) != bone for target in fcurves.modifier_targets(obj))


def _parent_bone(obj: Object, armature: Object) -> str | None:
    if obj == armature:
        return None
    member = member_of(obj, armature)
    return member.bone if member else None


def motion_outside_clip(action: RigAction, dependencies: Sequence[ID]) -> Iterator[Finding]:
    """Yield a warning for each dependency, such as an IK target, whose own action moves it outside the clip's frames.

    `dependencies` is the result of `fcurves.dependencies`, which starts with the armature itself.
    """
    if action.action.use_frame_range:
        return
    first, last = action.frame_range
    armature_animation = fcurves.animation_of(dependencies[0])
    is_active = armature_animation is not None and armature_animation.action == action.action
    # A target's action plays along with every clip, but it was probably keyed for the armature's active action.
    if not is_active and first != last:
        return

    clip = action.action.name
    for block in dependencies[1:]:
        animation = fcurves.animation_of(block)
        if not animation or animation.action in (None, action.action):
            continue
        curves = fcurves.evaluated_curves(compat.curves_of(animation.action, compat.slot_of(animation)))
        if not any(_moves_outside(curve, first, last) for curve in curves):
            continue
        if first == last:
            template = (
                'The clip "{clip}" is only one frame long, but "{object}" moves its bones on other frames too. That '
                "motion is not exported."
            )
        else:
            template = (
                'The clip "{clip}" covers the frames {first} to {last}, but "{object}" moves its bones on other '
                "frames too. That motion is not exported."
            )
        args = {"clip": clip, "first": frame_text(first), "last": frame_text(last), "object": block.name}
        yield codes.MOTION_OUTSIDE_CLIP(template, args=args, object=block.name, clip=clip)


def _moves_outside(curve: FCurve, first: float, last: float) -> bool:
    """Return whether a key outside these frames has another value than the curve has at the nearer end of them."""
    for frame in fcurves.key_frames(curve).tolist():
        if first <= frame <= last:
            continue
        nearer_end = first if frame < first else last
        if abs(curve.evaluate(frame) - curve.evaluate(nearer_end)) > _NEGLIGIBLE:
            return True
    return False


def unkeyed_poses(armature: Object, actions: list[RigAction]) -> Iterator[Finding]:
    """Yield a finding for each bone location, rotation or scale that is posed, but that no action or driver animates.

    An axis that any of the `actions` keys does not count, since its value is merely left over from that action. Nor
    does the pose in which an imported entity opened, since the game's own clips give it that.
    """
    curves = itertools.chain(fcurves.drivers_of(armature), *(action.curves for action in actions))
    animated: set[tuple[str | None, str, int]] = set()

    def is_animated(*channel: Any) -> bool:
        # The first action usually keys all that is posed, so the others need not be read.
        while channel not in animated and (curve := next(curves, None)):
            animated.add((*fcurves.target_of(curve), curve.array_index))
        return channel in animated

    for bone in pose_bones(armature):
        for name in fcurves.transform_properties(bone):
            value = getattr(bone, name)[:]
            rest_value = fcurves.REST_VALUES[name]
            if value == rest_value or opening.is_as_opened(bone, name):
                continue
            unkeyed_axes = [axis for axis in range(len(value)) if not is_animated(bone.name, name, axis)]
            if not unkeyed_axes:
                continue
            offsets = (floats(value) - rest_value)[unkeyed_axes]
            args = {"bone": bone.name, "channel": name.partition("_")[0]}
            if not is_in_range(offsets):
                template = (
                    'The {channel} of the bone "{bone}" has a value that is a million or more, or is not a number.'
                )
                remedy = "In Pose Mode, select the bone and use Pose > Clear Transform > All."
                yield codes.NOT_FINITE(template, args=args, remedy=remedy, bone=bone.name)
            elif (np.abs(offsets) > _NEGLIGIBLE).any():
                template = (
                    'The {channel} of the bone "{bone}" is posed, but no action keys it. The game will show it at rest.'
                )
                yield codes.UNKEYED_POSE(template, args=args, bone=bone.name)


def dead_keys(armature: Object, action: RigAction) -> Iterator[Finding]:
    """Yield warnings for keys that move nothing: those of a missing bone, and those of another rotation mode."""
    clip = action.action.name
    bones = {bone.name: bone for bone in pose_bones(armature)}
    keyed = set(map(fcurves.target_at, action.paths))

    missing = sorted({name for name, _ in keyed if name and name not in bones})
    if missing:
        template = by_count(
            len(missing),
            'The action "{clip}" keys the bone {bones}, which the armature does not have. Those keys move nothing.',
            'The action "{clip}" keys the bones {bones}, which the armature does not have. Those keys move nothing.',
        )
        remedy = "Give a bone that name again, or delete those keys."
        yield codes.DEAD_KEYS(template, args={"clip": clip, "bones": listed(missing)}, remedy=remedy, clip=clip)

    for name, bone in bones.items():
        if (name, fcurves.rotation_property(bone.rotation_mode)) in keyed:
            continue
        if any((name, rotation) in keyed for rotation in fcurves.ROTATION_PROPERTIES):
            template = (
                'The action "{clip}" keys the rotation of the bone "{bone}" in a rotation mode that the bone is not '
                "in. Those keys move nothing."
            )
            remedy = "Set the bone's rotation Mode back to that of the keys, or delete those keys."
            yield codes.DEAD_KEYS(template, args={"clip": clip, "bone": name}, remedy=remedy, bone=name, clip=clip)
