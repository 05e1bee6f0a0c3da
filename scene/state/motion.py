"""Describes what decides an armature's poses during a clip."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from bpy.types import ID, Object

from .. import compat, settings
from ..read import evaluation_scene, fcurves
from ..read.clips import ClipEntry
from ..read.model import RestPose
from .keys import KeySummary
from .values import UnknownStateError, as_numbers, pointers_of, values_of

_READING_ONLY_TRANSFORMS = frozenset(
    {"ARMATURE", "CHILD_OF", "COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS", "DAMPED_TRACK", "FLOOR"}
    | {"IK", "LIMIT_DISTANCE", "LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "LOCKED_TRACK", "MAINTAIN_VOLUME"}
    | {"PIVOT", "STRETCH_TO", "TRACK_TO", "TRANSFORM"}
)
"""Any other constraint can read a mesh, a curve, a file or an action."""
_EVALUATED = frozenset({"matrix", "matrix_basis", "matrix_local", "matrix_world", "dimensions"})
"""These follow from other properties, and change with the current frame."""
_CLEARED = frozenset(fcurves.REST_VALUES) | _EVALUATED


class MotionState:
    """The state of one armature and of its `dependencies`, which start with the armature itself."""

    def __init__(self, armature: Object, rest: RestPose, dependencies: Sequence[ID]) -> None:
        self._armature = armature
        self._rest = rest
        self._dependencies = dependencies
        self._others = [block for block in dependencies[1:] if block != armature.data]
        self._curves_by_action: dict[tuple[Any, Any], list[Any]] = {}

    def of_clip(self, entry: ClipEntry) -> list[Any] | None:
        """Return all that decides the poses of a clip apart from its `Clip`, or None if that cannot be known."""
        if self._of_rig is None:
            return None
        try:
            return [self._of_rig, self._of_armature_animation(entry), *(self._of(each, entry) for each in self._others)]
        except UnknownStateError:
            return None

    @cached_property
    def _of_rig(self) -> tuple[Any, ...] | None:
        """What is the same for every clip."""
        armature, rest = self._armature, self._rest
        if evaluation_scene.needs_users_scene(self._dependencies) or any(map(fcurves.drivers_of, self._dependencies)):
            return None
        stored = settings.of_model(armature)
        try:
            return (
                self._of_object(armature, (), _CLEARED),
                self._of_bones(armature.data),
                fcurves.animation_of(armature.data) and self._of_animation(armature.data),  # type: ignore[arg-type]
                [rest.world, rest.to_model, rest.bone_matrices, rest.rest_values],
                [stored.ignore_transform, bool(stored.rest_action)],
            )
        except UnknownStateError:
            return None

    def _of_armature_animation(self, entry: ClipEntry) -> list[Any]:
        if entry.action is None:
            return [entry.spans_nla, self._of_animation(self._armature)]
        muted = [[curve.data_path, curve.array_index] for curve in entry.muted]
        return [entry.action.keys.digest, entry.action.has_disabled_curves and self._of_action(entry.action), muted]

    def _of(self, block: Any, entry: ClipEntry) -> list[Any]:
        """Return the state of another data-block during a clip."""
        partners = [each for each in entry.action.partners if each.block == block] if entry.action else []
        if partners:
            rest_values = self._rest.resting.of_partners.get(block, {})
            animation = [self._of_curves(partners[0].action, partners[0].slot), rest_values]
            animation += [self._of_strips(track.strips) for track in partners[0].tracks]
            overwritten = set(rest_values)
        else:
            animation, overwritten = self._of_animation(block), _paths_keyed_in_full(block)
        if isinstance(block, Object):
            return [animation, self._of_object(block, overwritten, _EVALUATED)]
        # The constraints that are known read nothing of a mesh or of any other data.
        return [animation, self._of_bones(block) if block.id_type == "ARMATURE" else None]

    def _of_object(self, obj: Any, overwritten: Collection[str], skipped_in_bones: frozenset[str]) -> list[Any]:
        """Return an object without its animation. The values at the paths `overwritten` have no effect."""
        parent = obj.parent
        if parent and (obj.parent_type not in ("OBJECT", "BONE") or parent.type == "CURVE"):
            raise UnknownStateError
        if obj == self._armature:
            overwritten = self._rest.rest_values.keys()
        state = [values_of(obj, _EVALUATED.union(overwritten)), parent and parent.name_full, _of_constraints(obj)]
        if obj.pose:
            # The other solver remembers earlier frames.
            if obj.pose.ik_solver != "LEGACY":
                raise UnknownStateError
            targets = list(map(fcurves.target_at, overwritten))
            for bone in obj.pose.bones:
                skipped = skipped_in_bones.union(name for owner, name in targets if owner == bone.name)
                state += [values_of(bone, skipped), _of_constraints(bone)]
        return [obj.data and obj.data.name_full, *state]

    def _of_bones(self, data: Any) -> list[Any]:
        # The model's own armature is posed whatever this setting says.
        state = [data == self._armature.data or data.pose_position]
        for bone in data.bones:
            related = [bone.parent, bone.bbone_custom_handle_start, bone.bbone_custom_handle_end]
            state += [values_of(bone), as_numbers(bone.matrix_local), bone.length, bone.use_connect]
            state += [each and each.name for each in related]
        return state

    def _of_animation(self, block: ID) -> list[Any]:
        animation = fcurves.animation_of(block)
        if animation is None:
            return []
        if animation.use_tweak_mode:
            raise UnknownStateError
        tracks = [[values_of(track), self._of_strips(track.strips)] for track in animation.nla_tracks]
        return [values_of(animation), self._of_curves(animation.action, compat.slot_of(animation)), tracks]

    def _of_strips(self, strips: Iterable[Any]) -> list[Any]:
        state = []
        for strip in strips:
            if strip.modifiers:
                raise UnknownStateError
            # A strip's time is that of the current frame, unless its own curve gives it.
            state += [values_of(strip, ["strip_time"] * (not strip.use_animated_time)), _of_all_curves(strip.fcurves)]
            state += [self._of_curves(strip.action, compat.slot_of(strip)), self._of_strips(strip.strips)]
        return state

    def _of_action(self, action: Any) -> list[Any]:
        return self._of_curves(action.action, action.slot)

    def _of_curves(self, action: Any, slot: compat.Slot) -> list[Any]:
        if action is None:
            return []
        if (action, slot) not in self._curves_by_action:
            curves = _of_all_curves(compat.curves_of(action, slot))
            self._curves_by_action[action, slot] = [action.use_frame_range, action.frame_range[:], *curves]
        return self._curves_by_action[action, slot]


def _of_all_curves(curves: Sequence[Any]) -> list[Any]:
    switches = [[curve.mute, curve.is_valid, bool(curve.group and curve.group.mute)] for curve in curves]
    return [KeySummary(curves).digest, repr(switches)]


def _of_constraints(owner: Any) -> list[Any]:
    state: list[Any] = []
    for constraint in owner.constraints:
        if constraint.type not in _READING_ONLY_TRANSFORMS:
            raise UnknownStateError
        for holder in (constraint, *getattr(constraint, "targets", ())):
            state.append(values_of(holder))
            for name, target in pointers_of(holder).items():
                if isinstance(target, Object):
                    sub_target = getattr(holder, name.removesuffix("target").removesuffix("object") + "subtarget", "")
                    # On anything but an armature, that is a group of vertices.
                    if sub_target and target.type != "ARMATURE":
                        raise UnknownStateError
                    state += [name, target.name_full]
    return state


def _paths_keyed_in_full(block: ID) -> set[str]:
    """Return the transforms of which the active action sets every axis, so that their present values do not matter."""
    animation = fcurves.animation_of(block)
    if animation is None or animation.nla_tracks or animation.action_influence != 1:
        return set()
    axes: dict[str, set[int]] = {}
    for curve in fcurves.evaluated_curves(compat.curves_of(animation.action, compat.slot_of(animation))):
        if curve.is_valid and not (curve.group and curve.group.mute):
            axes.setdefault(curve.data_path, set()).add(curve.array_index)
    sizes = {name: set(range(len(value))) for name, value in fcurves.REST_VALUES.items()}
    return {path for path, keyed in axes.items() if keyed == sizes.get(fcurves.target_at(path)[1])}
