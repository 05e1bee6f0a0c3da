"""Chooses the value that a property has in a clip that does not key it, although another clip does.

Blender leaves such a property as the last action set it, so its present value may say nothing about how the clip was
made. The present value counts only if no clip can have left it there. Where the choice is a guess, the user is told.

This covers the armature object's transform, its settings such as an influence or an IK switch, and all properties of
its partners. The transform of a bone is simply cleared.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, FCurve, Object

from ...core.linalg.arrays import floats
from ...core.report import codes
from ...core.report.findings import Finding
from .. import settings
from ..read import fcurves
from ..read.actions import RigAction
from .partners import actions_of_clips

_NEGLIGIBLE = 1e-4
"""The largest difference between two values of a property that counts as none, in the property's own unit."""
_PROBES = 65
_OVERSHOOT = 0.02
"""Between the frames that are probed, a curve may leave the range of their values by this share of it."""


class _Keys(NamedTuple):
    """The curves with which one clip animates one property."""

    clip: RigAction
    curves: list[FCurve]
    is_clip: bool = True
    """False for a partner's action that belongs to no clip. It can leave a value behind all the same."""


class _Guess(NamedTuple):
    """A property whose rest value may not be the one with which the clips that do not key it were made."""

    block: ID
    path: str
    keys: list[_Keys]
    """The clips that key it, starting with the one to blame."""


@dataclass(frozen=True)
class RestValues:
    """The rest value of each property that some clip keys, by its data path."""

    of_armature: dict[str, Any] = field(default_factory=dict)
    of_partners: dict[ID, dict[str, Any]] = field(default_factory=dict)
    guesses: list[_Guess] = field(default_factory=list)


def choose_rest_values(armature: Object, actions: Sequence[RigAction]) -> RestValues:
    """Return the rest values of the armature and of its partners. `actions` are the armature's own."""
    rest = RestValues()
    rest_action = settings.of_model(armature).rest_action
    clip_count = sum(action.action != rest_action for action in actions)
    for block, by_path in _keys_by_property(armature, actions).items():
        values = rest.of_armature if block == armature else rest.of_partners.setdefault(block, {})
        # The location comes last, because it goes with the choice of the rotation.
        was_turned_upright = False
        for path in sorted(by_path, key=lambda path: (path == "location", path)):
            # A curve can outlive its property, and not every custom property has a default.
            with suppress(ValueError, KeyError, TypeError):
                keyed_property = _KeyedProperty(block, path, by_path[path], clip_count)
                if _is_bone_transform(path):
                    value, is_guess = fcurves.REST_VALUES[fcurves.target_at(path)[1]], False
                elif path not in fcurves.REST_VALUES:
                    value, is_guess = keyed_property.setting_at_rest(armature)
                elif block == armature:
                    value, is_guess = keyed_property.armature_transform_at_rest(was_turned_upright)
                    was_turned_upright |= path != "scale" and value not in keyed_property.starts()
                    is_guess &= not settings.of_model(armature).ignore_transform
                else:
                    value, is_guess = keyed_property.partner_transform_at_rest()
                if value is not None:
                    values[path] = value
                if value is not None and is_guess:
                    rest.guesses.append(_Guess(block, path, keyed_property.most_blamed_first()))
    return rest


def object_rest_values(armature: Object, actions: Sequence[RigAction]) -> dict[str, Any]:
    """Return the rest value of each transform property of the armature object that the actions key, by its name."""
    values = choose_rest_values(armature, actions).of_armature
    return {name: value for name, value in values.items() if name in fcurves.REST_VALUES}


def rotation_modes(action: RigAction, rest: RestValues) -> dict[str, str]:
    """Return the rotation mode that the action's keys need, by data path, wherever only other clips key that mode."""
    modes = {}
    for path in rest.of_armature:
        if fcurves.target_at(path)[1] != "rotation_mode" or path in action.paths:
            continue
        for mode in (rest.of_armature[path], "XYZ", "QUATERNION", "AXIS_ANGLE"):
            if path.removesuffix("rotation_mode") + fcurves.rotation_property(mode) in action.paths:
                modes[path] = mode
                break
    return modes


def _keys_by_property(armature: Object, actions: Sequence[RigAction]) -> dict[ID, dict[str, list[_Keys]]]:
    """Return the keys of the armature and of its partners by data path, without the armature's bone transforms."""
    keyed: dict[ID, dict[str, list[_Keys]]] = defaultdict(lambda: defaultdict(list))
    for action in actions:
        if own_paths := {path for path in action.paths if not _is_bone_transform(path)}:
            _add_keys(keyed[armature], action, [curve for curve in action.curves if curve.data_path in own_paths])
        for partner in action.partners:
            _add_keys(keyed[partner.block], action, partner.curves if partner.is_for_this_clip else [])
    for block, by_path in keyed.items():
        if block != armature:
            _add_keys_of_no_clip(by_path, block, actions)
    return keyed


def _add_keys(by_path: dict[str, list[_Keys]], clip: RigAction, curves: Sequence[FCurve], is_clip: bool = True) -> None:
    for curve in curves:
        # Whether an object is hidden does not change how it moves.
        if curve.data_path.startswith("hide_"):
            continue
        keys = by_path[curve.data_path]
        if not keys or keys[-1].clip is not clip:
            keys.append(_Keys(clip, [], is_clip))
        keys[-1].curves.append(curve)


def _add_keys_of_no_clip(by_path: dict[str, list[_Keys]], block: ID, actions: Sequence[RigAction]) -> None:
    """Add the keys of the actions that a partner uses, but that are for none of the clips."""
    partners = [partner for action in actions for partner in action.partners if partner.block == block]
    of_clips = actions_of_clips(partners)
    for action, slot in dict.fromkeys(fcurves.used_actions(block)):
        if action not in of_clips:
            unpaired = RigAction(action, slot)
            _add_keys(by_path, unpaired, unpaired.curves, is_clip=False)


def _is_bone_transform(path: str) -> bool:
    bone, name = fcurves.target_at(path)
    return bool(bone) and name in fcurves.REST_VALUES


class _KeyedProperty:
    """One property with all the clips that key it. Each method that ends in `_at_rest` returns `(value, is_guess)`."""

    def __init__(self, block: ID, path: str, keys: list[_Keys], clip_count: int) -> None:
        self._block = block
        self._path = path
        self._present = block.path_resolve(path)
        self._numbers = self._as_numbers(self._present)
        self._keys = []
        for clip, curves, is_clip in keys:
            if within_array := [curve for curve in curves if curve.array_index < len(self._numbers)]:
                self._keys.append(_Keys(clip, within_array, is_clip))
        self._axes = sorted({curve.array_index for _, curves, _ in self._keys for curve in curves})
        complete = sum(is_clip and len(curves) >= len(self._axes) for _, curves, is_clip in self._keys)
        self._is_unkeyed_somewhere = complete < clip_count

    def setting_at_rest(self, armature: Object) -> tuple[Any, bool]:
        """Choose the present value if no clip can have left it, and otherwise the default.

        A number that the clips change, and that all of them start and end with, is chosen in place of the default.
        """
        if not self._keys:
            return None, False
        default = fcurves.default_of(self._block, self._path)
        is_mode = fcurves.target_at(self._path)[1] == "rotation_mode"
        if not self._may_be_left_over():
            value = tuple(self._numbers) if isinstance(default, tuple) else self._present
        elif isinstance(default, tuple):
            value = tuple(default[axis] if axis in self._axes else now for axis, now in enumerate(self._numbers))
        elif isinstance(default, str) or (number := self._returned_to()) is None:
            value = default
        else:
            value = number if isinstance(default, float) else round(number)
        if is_mode or not self._is_unkeyed_somewhere:
            return value, False
        # Even keys that hold this very value may have overwritten the one with which another clip was made.
        return value, not self._always_has(self._as_numbers(value)) or _can_move_bones(armature, self._path)

    def armature_transform_at_rest(self, was_turned_upright: bool) -> tuple[Any, bool]:
        """Choose the value with which the clips start, or of several the one that is nearest to Blender's default.

        The default itself is chosen if some clip does not key the property, and the armature has that value now or at
        the end of all the clips that do, as when it gets up from the ground. A location is only the model's origin,
        which changes no other clip. So it goes to the default only along with a rotation that `was_turned_upright`.
        """
        default = self._default_transform()
        starts = self.starts()
        ends = self._values_at(end=True)
        # A model can grow from nothing, so the scale at the end counts too.
        candidates = [*starts, *ends] if self._path == "scale" else list(starts)
        is_origin = self._path == "location" and not was_turned_upright
        is_default_now = _are_close(self._numbers, default)
        ends_at_default = bool(ends) and all(_are_close(end, default) for end in ends)
        if self._is_unkeyed_somewhere and not is_origin and (is_default_now or ends_at_default):
            candidates.append(default)
        if not candidates:
            return None, False
        value = self._nearest_to_default(candidates)
        if self._path == "location" or not self._is_unkeyed_somewhere:
            return value, False
        if _are_close(value, self._numbers):
            return value, not is_default_now and self._may_be_left_over()
        starts_there = not starts or any(_are_close(start, default) for start in starts)
        return value, not (starts_there and _are_close(value, default) and self._may_be_left_over())

    def partner_transform_at_rest(self) -> tuple[Any, bool]:
        """Choose the present value if no clip can have left it, and otherwise one with which a clip starts."""
        starts = self.starts()
        if not starts or (self._is_unkeyed_somewhere and not self._may_be_left_over()):
            return tuple(self._numbers), self._is_unkeyed_somewhere
        value = self._nearest_to_default(starts)
        stays_at_default = _are_close(value, self._default_transform()) and self._path != "location"
        return value, self._is_unkeyed_somewhere and not stays_at_default

    def starts(self) -> list[tuple[float, ...]]:
        """Return the value of a transform property on the first frame of each clip that keys it."""
        return self._values_at(end=False)

    def most_blamed_first(self) -> list[_Keys]:
        """Return the clips' keys, starting with those that hold a value other than the present one."""
        return sorted(self._keys, key=lambda keys: all(map(self._holds_present_value, keys.curves)))

    def _returned_to(self) -> float | None:
        """Return the number with which every clip starts and ends, or None if there is none or no clip leaves it."""
        ends = [curves[0].evaluate(frame) for clip, curves, _ in self._keys for frame in clip.frame_range]
        if max(ends) - min(ends) > _NEGLIGIBLE or self._always_has(ends[:1]):
            return None
        return ends[0]

    def _holds_present_value(self, curve: FCurve) -> bool:
        return _are_close(_value_range(curve), [self._numbers[curve.array_index]] * 2)

    def _values_at(self, end: bool) -> list[tuple[float, ...]]:
        """Return each clip's value at its start or its `end`, but no scale of zero, which is never a rest value."""
        by_axis = [
            {curve.array_index: curve.evaluate(clip.frame_range[end]) for curve in curves}
            for clip, curves, _ in self._keys
        ]
        # An axis that only other clips key may be left over from them too.
        filling = list(self._numbers)
        for axis in self._axes:
            default = fcurves.REST_VALUES[self._path][axis]
            choices = [keyed[axis] for keyed in by_axis if axis in keyed]
            filling[axis] = choices[int(np.abs(floats(choices) - default).argmin())]
        values = [tuple(keyed.get(axis, other) for axis, other in enumerate(filling)) for keyed in by_axis]
        return [value for value in values if self._path != "scale" or 0 not in value]

    def _default_transform(self) -> tuple[float, ...]:
        """Return Blender's default on the axes that are keyed, and the present value on the others."""
        default = fcurves.REST_VALUES[self._path]
        return tuple(default[axis] if axis in self._axes else now for axis, now in enumerate(self._numbers))

    def _nearest_to_default(self, values: list[tuple[float, ...]]) -> tuple[float, ...]:
        return min(values, key=lambda value: float(abs(floats(value) - fcurves.REST_VALUES[self._path]).sum()))

    def _may_be_left_over(self) -> bool:
        """Return whether playing the clips can have given the property its present value on every keyed axis."""
        axes = set()
        for _, curves, _ in self._keys:
            for curve in curves:
                lowest, highest = _value_range(curve)
                margin = _NEGLIGIBLE + _OVERSHOOT * (highest - lowest)
                if lowest - margin <= self._numbers[curve.array_index] <= highest + margin:
                    axes.add(curve.array_index)
            if len(axes) == len(self._axes):
                return True
        return False

    def _always_has(self, numbers: list[float]) -> bool:
        curves = [curve for _, curves, _ in self._keys for curve in curves]
        return all(_are_close(_value_range(curve), [numbers[curve.array_index]] * 2) for curve in curves)

    def _as_numbers(self, value: Any) -> list[float]:
        """Return a value of the property as its F-curves have it, with one number for each axis."""
        if isinstance(value, str):
            owner, name, _ = fcurves.owner_of(self._block, self._path)
            return [float(owner.bl_rna.properties[name].enum_items[value].value)]
        if hasattr(value, "__len__"):
            return [float(number) for number in value]
        return [float(value)]


def _value_range(curve: FCurve) -> tuple[float, float]:
    """Return the lowest and the highest value that the curve can give its property, on any frame."""
    start, end = curve.range()[:]
    frames = np.concatenate([np.linspace(start, end, _PROBES), fcurves.key_frames(curve)])
    values = [curve.evaluate(frame) for frame in frames.tolist()]
    lowest, highest = min(values), max(values)
    goes_on = curve.extrapolation == "LINEAR" or len(curve.modifiers) > 0
    if goes_on and highest - lowest > _NEGLIGIBLE:
        return -math.inf, math.inf
    return lowest, highest


def _are_close(first: Sequence[float], second: Sequence[float]) -> bool:
    return all(abs(one - other) <= _NEGLIGIBLE for one, other in zip(first, second, strict=True))


def _can_move_bones(armature: Object, path: str) -> bool:
    """Return whether a setting belongs to a constraint, or is read by a driver that the armature depends on."""
    if "constraints[" in path:
        return True
    for dependency in fcurves.dependencies(armature):
        for curve in fcurves.drivers_of(dependency):
            variables = curve.driver.variables if curve.driver else ()
            targets = [target for variable in variables for target in variable.targets]
            # A driver can reach the property from another data-block, as in `data["switch"]`.
            if any(target.data_path.endswith(path) or target.data_path.startswith(path) for target in targets):
                return True
    return False


def guess_findings(armature: Object, action: RigAction, rest: RestValues) -> Iterator[Finding]:
    """Yield a warning for each property that the action does not key, and whose rest value is a guess."""
    clip = action.action.name
    for block, path, keys in rest.guesses:
        axes = {curve.array_index for _, curves, _ in keys for curve in curves}
        played = [curve for partner in action.partners if partner.block == block for curve in partner.curves]
        if block == armature:
            played = action.curves
        others = [other.action.name for other, _, _ in keys if other.action != action.action]
        if not others or axes <= {curve.array_index for curve in played if curve.data_path == path}:
            continue

        value = (rest.of_armature if block == armature else rest.of_partners[block])[path]
        args = {"other": others[0], "clip": clip, "path": path, "object": block.name, "value": _as_text(path, value)}
        if block != armature:
            template = (
                '"{other}" animates {path} of "{object}", but the clip "{clip}" does not. It is exported with the '
                "value {value}, whatever value Blender shows."
            )
            remedy = "Key it for this clip too, in an action on an NLA track that has the clip's name."
            name = block.name if isinstance(block, Object) else None
            yield codes.UNKEYED_SETTING(template, args=args, remedy=remedy, object=name, clip=clip)
        elif path in fcurves.REST_VALUES:
            template = (
                'The clip "{other}" keys {path} of the armature object, but "{clip}" does not. That clip and the '
                "model's shape are exported with the value {value}, so they may be tipped or scaled in the game."
            )
            remedy = "Key the armature object in this clip too, as it should stand. Or move a root bone in its place."
            yield codes.UNKEYED_SETTING(template, args=args, remedy=remedy, object=armature.name, clip=clip)
        else:
            template = (
                'The clip "{other}" keys {path}, but "{clip}" does not. It is exported with the value {value}, '
                "which may not be the one that it was made with."
            )
            yield codes.UNKEYED_SETTING(template, args=args, bone=fcurves.target_at(path)[0], clip=clip)


def _as_text(path: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if path == "rotation_euler":
        return ", ".join(f"{round(math.degrees(angle), 2) + 0:g}°" for angle in value)
    numbers = value if isinstance(value, tuple) else (value,)
    return ", ".join(f"{round(number, 4) + 0:g}" for number in numbers)
