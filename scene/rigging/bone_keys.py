"""Gives a bone the motion of an object: with the same keys where that is exact, and else with fitted ones."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, floats
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.clip import Clip
from ...core.model.model import Bone, Model
from ...core.motion.blender_keys import BoneKeys, fit_keyframes
from ...core.motion.skeleton import skeleton_of
from ...core.report.findings import Report
from .. import temporary
from ..armatures import scene_of
from ..clip_tools.curves import path_of, transform_keys
from ..read import fcurves
from ..read.evaluation_scene import temporary_scene
from .object_clips import Playing

_DEGREES = 0.04
"""The error of fitted keys, which comes on top of that of an export."""
_KEY_SETTINGS = ("interpolation", "easing", "handle_left_type", "handle_right_type", "back", "amplitude", "period")


@dataclass(frozen=True, eq=False)
class Pivot:
    """An object that gets a bone."""

    obj: Object
    bone: str
    world: Floats
    """Its matrix at rest."""
    rest_matrix: Floats
    values: dict[str, Floats]
    """Its own transform properties at rest, of those that are keyed."""
    unit: float | None
    """What one unit of its location is in the world, or None if its curves cannot serve the bone as they are."""


def axes_and_unit(
    obj: Object, world: Floats, values: Mapping[str, Floats], curves: list[FCurve]
) -> tuple[Floats, float | None]:
    """Return the axes for the bone of an object that is at rest now, and its `Pivot.unit`."""
    space = (world @ np.linalg.pinv(floats(obj.matrix_basis)))[:3, :3]
    unit = float(np.cbrt(np.linalg.det(space)))
    is_unturned = obj.matrix_basis.to_quaternion().angle < 1e-5 or values.keys() <= {"location"}
    is_plain = not (obj.constraints or fcurves.drivers_of(obj) or obj.rigid_body) and obj.parent_type == "OBJECT"
    is_plain &= all(each.type == "CYCLES" for curve in curves for each in curve.modifiers)
    is_plain &= not any(curve.data_path.startswith("delta_") or curve.sampled_points for curve in curves)
    is_plain &= not any(obj.delta_rotation_euler[:]) and obj.delta_rotation_quaternion.angle < 1e-6
    if is_plain and is_unturned and unit > 0 and np.allclose(space.T @ space, unit**2 * np.eye(3), atol=1e-5 * unit**2):
        return space / unit, unit
    return rotations.nearest_rotation(world[:3, :3] + 1e-12 * np.eye(3)), None


def copy_curves(pivot: Pivot, curves: list[FCurve], holder: Any) -> None:
    """Add an object's transform curves to an action, as those of its bone."""
    assert pivot.unit
    for old in (each for each in curves if each.data_path in pivot.values):
        name, index = old.data_path, old.array_index
        new = holder.fcurves.new(path_of(pivot.bone, name), index=index)
        new.group = holder.groups.get(pivot.bone) or holder.groups.new(pivot.bone)
        new.extrapolation, new.auto_smoothing = old.extrapolation, old.auto_smoothing
        new.keyframe_points.add(len(old.keyframe_points))
        for old_key, new_key in zip(old.keyframe_points, new.keyframe_points, strict=True):
            for setting in (*_KEY_SETTINGS, "co", "handle_left", "handle_right"):
                setattr(new_key, setting, getattr(old_key, setting))
        for modifier in old.modifiers:
            cycles = new.modifiers.new("CYCLES")
            for setting in ("mode_before", "mode_after", "cycles_before", "cycles_after", "mute"):
                setattr(cycles, setting, getattr(modifier, setting))
        rest = pivot.values[name][index]
        factor = {"location": pivot.unit, "scale": 1 / (rest or 1)}.get(name, 1)
        transform_keys(new, np.diag([1, factor]), floats([0, -rest * factor if name == "location" else 0]))


def fitted_keys(
    wanted: list[Pivot], pivots: Mapping[Object, Pivot], playing: Playing, clip: Clip[None]
) -> dict[str, BoneKeys]:
    """Return keys for the bones of the `wanted` objects, from what Blender shows while a clip plays."""
    bones = tuple(
        Bone(each.bone, NO_PARENT, each.rest_matrix, each.rest_matrix[:3, 3] + each.rest_matrix[:3, 1])
        for each in wanted
    )
    skeleton = skeleton_of(Model("", "", bones), range(len(bones)))
    with ExitStack() as undo:
        for obj, (action, slot) in playing.items():
            for name in pivots[obj].values if obj in pivots else ():
                temporary.remember(undo, obj, name)
            temporary.play_action_alone(undo, obj, action, slot)
        scene = undo.enter_context(temporary_scene(scene_of(wanted[0].obj), [each.obj for each in wanted]))

        def bases_at(frames: Floats) -> tuple[Floats, Floats]:
            bases = floats(
                [[_basis(each, pivots, graph) for each in wanted] for graph in map(scene.go_to, frames.tolist())]
            )
            return bases, np.ones((*bases.shape[:2], 3))

        fitted = fit_keyframes(clip, skeleton, ["QUATERNION"] * len(bones), bases_at, Report(), _DEGREES)
    return {each.bone: keys for each, keys in zip(wanted, fitted, strict=True)}


def _basis(pivot: Pivot, pivots: Mapping[Object, Pivot], depsgraph: Any) -> Floats:
    def deformation(each: Pivot) -> Floats:
        return np.asarray(floats(each.obj.evaluated_get(depsgraph).matrix_world) @ np.linalg.pinv(each.world))

    parent = pivots.get(pivot.obj.parent) if pivot.obj.parent else None
    own = np.linalg.pinv(deformation(parent)) @ deformation(pivot) if parent else deformation(pivot)
    return np.asarray(np.linalg.inv(pivot.rest_matrix) @ own @ pivot.rest_matrix)
