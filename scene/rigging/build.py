"""Builds the armature and its clips, for good or for the time of one export."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import affine, floats
from ...core.model.clip import Clip
from ...core.names import new_root_name
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding
from ...core.report.templates import listed
from .. import compat, focus, settings, temporary
from ..armatures import ancestors, armature_of, pose_bones, scene_of
from ..build.keyframes import new_clip_action, stash, write_keys
from ..build.objects import BonePlan, new_armature, set_bone_parent, upright_rest_matrix
from ..playback import ownership
from ..read import clips, fcurves
from ..read.actions import RigAction
from ..read.members import rendered_objects
from .bone_keys import Pivot, axes_and_unit, copy_curves, fitted_keys
from .object_clips import Playing, clips_of, curves_in, rest_values, strip_findings

_SHAPES = ("MESH", "CURVE", "SURFACE", "FONT")
_BONE_LENGTH = 0.25
_LONGEST_NAME = 55
"""In bytes, which leaves room for a number in a bone's name."""


def loose_objects(selected: Sequence[Object] = ()) -> list[Object]:
    """Return the shapes and Empties to rig, parents first: the trees of the `selected` ones, or without any, all."""
    assert bpy.context.scene
    shapes = [obj for obj in rendered_objects(bpy.context.scene) if obj.type in _SHAPES and not armature_of(obj)]
    tops = {[obj, *ancestors(obj)][-1] for obj in shapes}
    tops = tops & {[obj, *ancestors(obj)][-1] for obj in selected} or tops
    objects = sorted(tops, key=lambda obj: obj.name)
    for obj in objects:
        objects += [each for each in obj.children if each.type in (*_SHAPES, "EMPTY") or each.children]
    return objects


def rig_for_good(objects: Sequence[Object]) -> tuple[Object, list[Finding]]:
    """Return a new armature that carries the objects and plays their motion, with warnings about what it cannot."""
    with ExitStack() as undo:
        rigging = _Rigging(objects, undo)
        undo.pop_all()
    rigging.finish()
    return rigging.armature, rigging.warnings


@contextmanager
def rigged_for_now(objects: Sequence[Object]) -> Iterator[tuple[Object, list[Finding]]]:
    """Yield the same, and afterwards put everything back."""
    view_layer = bpy.context.view_layer
    assert view_layer
    with ExitStack() as undo:
        undo.callback(temporary.update_view_layer)
        undo.enter_context(temporary.in_mode("OBJECT"))
        undo.callback(setattr, view_layer.objects, "active", view_layer.objects.active)
        for obj in view_layer.objects.selected:
            undo.callback(obj.select_set, True)
        rigging = _Rigging(objects, undo)
        yield rigging.armature, rigging.warnings


class _Rigging:
    """One new armature. Making it pushes the undoing of every change onto `undo`."""

    def __init__(self, objects: Sequence[Object], undo: ExitStack) -> None:
        if not objects:
            template = "The scene has no mesh that is outside a model, so there is nothing to rig."
            raise BlockrigError(codes.NO_ARMATURE(template, remedy="Add a model with Add > Blockrig."))
        if linked := [obj.name for obj in objects if obj.library]:
            template = "These objects are linked from another file, so they cannot be parented to bones: {objects}."
            raise BlockrigError(
                codes.OUT_OF_REACH(template, args={"objects": listed(linked)}, remedy="Make them local.")
            )
        self._objects, self._undo = objects, undo
        self._clips = clips_of(objects)
        self._old = {action: None for playing in self._clips.values() for action, _ in playing.values()}
        curves = [curve for action in self._old for curve in compat.all_curves_of(action)]
        self._lost = [each for each in curves if each.data_path.removeprefix("delta_") not in fcurves.REST_VALUES]
        self.warnings = [*_lost_key_findings(self._lost), *strip_findings(objects)]
        self._groups = [obj for obj in objects if obj.type == "EMPTY" and obj.children]
        """An Empty that holds nothing stays, as a locator."""
        self._made: list[Any] = []
        undo.callback(bpy.data.batch_remove, self._made)
        values = {obj: self._put_at_rest(obj) for obj in objects}
        temporary.update_view_layer()
        self._worlds = {obj: floats(obj.matrix_world) for obj in objects}
        self._pivots: dict[Object, Pivot] = {}
        for obj in (each for each in objects if _needs_a_bone(each, bool(values[each]))):
            self._pivots[obj] = self._pivot(obj, values[obj])
        self.armature = self._new_armature()
        self._actions = {name: self._new_clip(name, playing) for name, playing in self._clips_to_make().items()}
        for obj in objects:
            self._attach(obj)
        temporary.update_view_layer()

    def finish(self) -> None:
        """Remove what the bones and the clips have replaced."""
        for obj in self._objects:
            obj.animation_data_clear()
            obj.constraints.clear()
        kept: Any = {curve.id_data for curve in self._lost}
        bpy.data.batch_remove(
            [*self._groups, *(each for each in self._old if each not in kept and each.users == each.use_fake_user)]
        )
        for action in kept:
            action.use_fake_user, action.name = True, f"{action.name} (objects)"
        for name, each in self._actions.items():
            each.action.name = name
            settings.of_action(each.action).name = ""
        if self._actions:
            focus.play(self.armature, list(self._actions.values())[-1])

    def _put_at_rest(self, obj: Object) -> dict[str, Any]:
        values = rest_values(obj, list(self._clips.values()))
        for name in values:
            temporary.remember(self._undo, obj, name)
        if obj.animation_data:
            temporary.play_action_alone(self._undo, obj, None, None)
        for name, value in values.items():
            setattr(obj, name, value)
        return values

    def _pivot(self, obj: Object, values: dict[str, Any]) -> Pivot:
        curves = [curve for playing in self._clips.values() for curve in curves_in(playing, obj)]
        world = self._worlds[obj]
        axes, unit = axes_and_unit(obj, world, values, curves)
        # The games cannot tell names apart by their letter case.
        stem = obj.name.encode()[:_LONGEST_NAME].decode(errors="ignore")
        taken = {each.bone.lower() for each in self._pivots.values()}
        names = chain([stem], (f"{stem}_{number}" for number in count(2)))
        name = next(each for each in names if each.lower() not in taken)
        return Pivot(obj, name, world, affine(axes, world[:3, 3]), values, unit)

    def _new_armature(self) -> Object:
        tops = [obj for obj in self._objects if obj.parent is None]
        root, plans, scene = None, [], scene_of(tops[0])
        if len(tops) > 1:
            root = new_root_name([each.bone for each in self._pivots.values()])
            plans.append(BonePlan(root, None, upright_rest_matrix(np.zeros(3)), _BONE_LENGTH))
        for obj, pivot in self._pivots.items():
            plans.append(
                BonePlan(
                    pivot.bone, self._pivots[obj.parent].bone if obj.parent else root, pivot.rest_matrix, _BONE_LENGTH
                )
            )
        name = tops[0].name if len(tops) == 1 else Path(bpy.data.filepath).stem or "model"
        armature = new_armature(
            f"{name}_rig" if name in bpy.data.objects else name,
            plans,
            scene.collection,
        )
        self._made += [armature, armature.data]
        settings.of_model(armature).name = name
        modes = {each.bone: each.obj.rotation_mode for each in self._pivots.values() if each.unit}
        for bone in pose_bones(armature):
            bone.rotation_mode = modes.get(bone.name, "QUATERNION")
        return armature

    def _clips_to_make(self) -> dict[str, Playing]:
        is_driven = any(obj.constraints or obj.rigid_body or fcurves.drivers_of(obj) for obj in self._objects)
        return self._clips or ({"animation": {}} if is_driven else {})

    def _new_clip(self, name: str, playing: Playing) -> RigAction:
        scene = bpy.context.scene
        assert scene
        played = [RigAction(*each) for each in playing.values()]
        ranges = [each.frame_range for each in played] or [(scene.frame_start, scene.frame_end)]
        first, last = min(each[0] for each in ranges), max(each[1] for each in ranges)
        action = new_clip_action(name, self.armature, first, last)
        self._made.append(action.action)
        settings.of_action(action.action).name = name
        action.action.use_cyclic = any(each.action.use_cyclic for each in played)
        for title, frame in dict.fromkeys(
            (marker.name, marker.frame) for each in played for marker in each.action.pose_markers
        ):
            action.action.pose_markers.new(title).frame = frame
        for pivot in (each for each in self._pivots.values() if each.unit):
            copy_curves(pivot, curves_in(playing, pivot.obj), compat.fcurve_container(action.action, action.slot))
        if others := [each for each in self._pivots.values() if not each.unit and _can_move(each.obj, playing)]:
            curves = [curve for obj in playing for curve in curves_in(playing, obj)]
            keys, steps = (
                tuple(np.unique(np.concatenate([[], *map(read, curves)])))
                for read in (fcurves.key_frames, fcurves.step_frames)
            )
            clip = Clip(
                name,
                name,
                first,
                last,
                clips.frame_rate(self.armature),
                key_frames=keys,
                step_frames=steps,
                format_settings=None,
            )
            write_keys(action, fitted_keys(others, self._pivots, playing, clip))
        ownership.mark_as_own(self.armature, action.action)
        stash(self.armature, action)
        return action

    def _attach(self, obj: Object) -> None:
        """Parent an object to its bone, where it rests. What moved it is switched off."""
        # Setting a parent clears the parent inverse, so that is put back last.
        self._undo.callback(setattr, obj, "matrix_parent_inverse", obj.matrix_parent_inverse.copy())
        for name in ("parent_bone", "parent_type", "parent"):
            temporary.remember(self._undo, obj, name)
        # Blender complains of a bone as the parent type once the parent is no armature.
        self._undo.callback(setattr, obj, "parent_type", "OBJECT")
        for each in (*obj.constraints, *fcurves.drivers_of(obj)):
            temporary.override(self._undo, each, "mute", True)
        if obj.rigid_body:
            temporary.override(self._undo, obj.rigid_body, "kinematic", True)
        if obj in self._groups:
            obj.parent = None
            return
        bone = self._pivots[obj if obj in self._pivots or obj.parent is None else obj.parent].bone
        set_bone_parent(obj, self.armature, bone, self._worlds[obj] @ np.linalg.pinv(floats(obj.matrix_basis)))


def _lost_key_findings(curves: Sequence[Any]) -> Iterator[Finding]:
    if curves:
        template = "A bone cannot play the keys of these properties, so they stay in actions of their own: {paths}."
        paths = listed(dict.fromkeys(curve.data_path for curve in curves))
        yield codes.LEFT_AS_IT_WAS(template, args={"paths": paths}, remedy="To hide a part, scale its bone to zero.")


def _needs_a_bone(obj: Object, is_keyed: bool) -> bool:
    """Return whether an object is more than a still cube of a group, or a still locator."""
    if is_keyed or obj.children or obj.parent is None or _can_move(obj, {}):
        return True
    return obj.type != "EMPTY" and obj.parent.type != "EMPTY"


def _can_move(obj: Object, playing: Playing) -> bool:
    return bool(obj in playing or obj.constraints or obj.rigid_body or fcurves.drivers_of(obj))
