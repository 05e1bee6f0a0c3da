"""Turns actions and scene ranges, with their settings, into clips."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, Object

from ...core.constants import DEFAULT_TOLERANCE
from ...core.linalg.arrays import Floats
from ...core.model.clip import Clip, Loop
from ...core.report.findings import Finding
from .. import compat, settings
from ..armatures import scene_of
from ..settings import BlockrigClip
from . import fcurves
from .actions import RigAction

_PlacedCurve = tuple[FCurve, Callable[[Floats], Floats]]
"""A curve, and what takes its frames to the scene's."""


@dataclass(frozen=True)
class ClipEntry:
    """An action, or else whatever the scene plays. One without settings has the defaults."""

    name: str
    settings: BlockrigClip | None
    action: RigAction | None = None
    spans_nla: bool = False
    muted: tuple[FCurve, ...] = ()
    is_switched_on: bool = True

    @property
    def why_skipped(self) -> Finding | None:
        """The reason why the entry's action is not the armature's own, or None if it is."""
        return self.action.why_skipped if self.action else None


def action_entry(action: RigAction) -> ClipEntry:
    stored = settings.of_action(action.action)
    return ClipEntry(action.action.name, stored, action, is_switched_on=stored.export)


def scene_entries(armature: Object) -> list[ClipEntry]:
    stored = settings.of_model(armature).scene_clips
    return [
        ClipEntry(each.name or "scene", each, spans_nla=each.frame_range == "NLA", is_switched_on=each.export)
        for each in stored
    ]


def companions(source: ClipEntry, inputs: Sequence[ID]) -> list[tuple[Object, compat.Slot]]:
    """The other objects that have a slot of their own in the clip's action, such as an IK target."""
    if source.action is None:
        return []
    slots = [slot for slot in compat.object_slots(source.action.action) if slot != source.action.slot]
    objects = [block for block in inputs[1:] if isinstance(block, Object)]
    return [(obj, slot) for obj in objects for slot in slots if compat.slot_is_for(slot, obj)]


def read_clip(armature: Object, source: ClipEntry, inputs: Sequence[ID], tolerance: float | None) -> Clip[None]:
    """`inputs` are the armature's dependencies, itself first."""
    stored = source.settings
    first, last = _frame_range(armature, source)
    if stored and stored.single_pose:
        last = first
    own = [(curve, np.asarray) for curve in source.action.curves] if source.action else list(_placed_curves(armature))
    others = [each for block in inputs[1:] for each in _placed_curves(block)]
    if source.action:
        slots = [slot for _, slot in companions(source, inputs)]
        others += [(curve, np.asarray) for slot in slots for curve in compat.curves_of(source.action.action, slot)]
    chosen_loop = stored.loop if stored else "AUTO"
    guessed_loop = Loop.LOOP if first == last or _is_cyclic(source) else Loop.ONCE
    own_tolerance = round(stored.tolerance, 6) if stored and stored.tolerance != DEFAULT_TOLERANCE else None
    return Clip(
        source=source.name,
        name=(stored.name.strip() if stored else "") or source.name,
        first_frame=float(first),
        last_frame=float(last),
        fps=frame_rate(armature),
        loop=guessed_loop if chosen_loop == "AUTO" else Loop(chosen_loop),
        loop_is_guessed=chosen_loop == "AUTO",
        tolerance=own_tolerance or tolerance or DEFAULT_TOLERANCE,
        keyed_bones=frozenset(bone for curve, _ in own if (bone := fcurves.target_of(curve)[0])),
        key_frames=_frames(own + others, fcurves.key_frames),
        step_frames=_frames(own + others, fcurves.step_frames),
        rotation_keys=_rotation_keys(own),
        identifier=stored.identifier.strip() if stored else "",
        foreign=settings.stored_json(stored.foreign, source.name) if stored else {},
        format_settings=None,
    )


def frame_rate(armature: Object) -> float:
    """Time Stretching slows an action down along with everything else."""
    render = scene_of(armature).render
    return render.fps / round(render.fps_base, 6) * render.frame_map_old / render.frame_map_new


def _frame_range(armature: Object, source: ClipEntry) -> tuple[float, float]:
    if source.action:
        return source.action.frame_range
    if source.spans_nla and (strips := fcurves.strips_of(armature.animation_data, unmuted=True)):
        return min(strip.frame_start for strip in strips), max(strip.frame_end for strip in strips)
    scene = scene_of(armature)
    stretch = scene.render.frame_map_old / scene.render.frame_map_new
    return scene.frame_start * stretch, scene.frame_end * stretch


def _is_cyclic(source: ClipEntry) -> bool:
    if source.action is None:
        return False
    modifiers = [modifier for curve in source.action.curves for modifier in curve.modifiers if not modifier.mute]
    return source.action.action.use_cyclic or any(modifier.type == "CYCLES" for modifier in modifiers)


def _placed_curves(block: ID) -> Iterator[_PlacedCurve]:
    """The curves that animate `block` as the scene stands."""
    if animation := fcurves.animation_of(block):
        for curve in fcurves.playing(compat.curves_of(animation.action, compat.slot_of(animation))):
            yield curve, np.asarray
        for strip in fcurves.strips_of(animation, unmuted=True):
            for curve in fcurves.playing(compat.curves_of(strip.action, compat.slot_of(strip))):
                yield curve, partial(fcurves.scene_frames, strip)


def _frames(placed: Sequence[_PlacedCurve], frames_of: Callable[[FCurve], Floats]) -> tuple[float, ...]:
    return tuple(np.unique(np.concatenate([[], *(place(frames_of(curve)) for curve, place in placed)])).tolist())


def _rotation_keys(placed: Sequence[_PlacedCurve]) -> dict[str | None, tuple[float, ...]]:
    by_bone = defaultdict(list)
    for curve, place in placed:
        bone, name = fcurves.target_of(curve)
        if name in fcurves.ROTATION_PROPERTIES:
            by_bone[bone].append((curve, place))
    return {bone: _frames(each, fcurves.key_frames) for bone, each in by_bone.items()}


def markers_of(armature: Object, source: ClipEntry) -> Any:
    return source.action.action.pose_markers if source.action else scene_of(armature).timeline_markers
