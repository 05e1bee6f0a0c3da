"""Reads an action or a range of the scene as a `Clip`: its frames, its settings and where its keys are.

`dependencies` is always the result of `fcurves.dependencies`, which starts with the armature itself.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from bpy.types import ID, FCurve, NlaStrip, Object, Scene

from ...core.constants import DEFAULT_TOLERANCE
from ...core.linalg.arrays import Floats
from ...core.model import clip_roles
from ...core.model.clip import LONGEST_CLIP, Clip, Loop
from ...core.model.clip_roles import Role
from ...core.report import codes
from ...core.report.findings import Finding
from .. import compat, settings
from ..armatures import scene_of
from ..playback import cycles
from ..settings import BlockrigClip
from . import fcurves
from .actions import RigAction

_TimedCurve = tuple[FCurve, Callable[[Floats], Floats]]
"""An F-curve, and the function that converts its frames to the scene's. They differ for a curve in an NLA strip."""
_FLOAT32_DECIMALS = 6
"""Rounding one of Blender's 32-bit settings to this many decimals gives the number that the user typed."""


@dataclass(frozen=True)
class ClipEntry:
    """Something that can be exported as a clip: an action, or a range of frames in which the scene plays as it is."""

    name: str
    """The name of the action or of the scene clip."""
    settings: BlockrigClip | None
    """The stored settings, or None to use the defaults."""
    action: RigAction | None = None
    """The action, or None for a scene clip."""
    spans_nla: bool = False
    """Whether a scene clip covers the armature's NLA strips, and not the scene's frame range."""
    muted: tuple[FCurve, ...] = ()
    """The curves to mute while the clip is sampled, so that their channels stay at rest."""
    is_switched_on: bool = True
    """Whether the clip is exported when the user names no clips."""

    @property
    def why_skipped(self) -> Finding | None:
        """The reason why the entry's action is not the armature's own, or None if it is."""
        return self.action.why_skipped if self.action else None


def action_entry(action: RigAction) -> ClipEntry:
    """Return the entry for an action, with the settings that are stored on it."""
    stored = settings.of_action(action.action)
    return ClipEntry(action.action.name, stored, action, is_switched_on=stored.export)


def scene_entries(armature: Object) -> list[ClipEntry]:
    """Return an entry for each of the model's Scene and NLA Clips."""
    return [
        ClipEntry(stored.name or "scene", stored, spans_nla=stored.frame_range == "NLA", is_switched_on=stored.export)
        for stored in settings.of_model(armature).scene_clips
    ]


def markers_of(armature: Object, entry: ClipEntry) -> Any:
    """Return the markers that place a clip's events: the action's pose markers, or the scene's for a scene clip."""
    if entry.action:
        return entry.action.action.pose_markers
    return scene_of(armature).timeline_markers


def frame_rate(armature: Object) -> float:
    """Return how many frames of an action play in one second of the armature's scene, with its Time Stretching."""
    return frame_rate_of(scene_of(armature))


def frame_rate_of(scene: Scene) -> float:
    """Return the same for a scene that may have no armature yet."""
    render = scene.render
    return render.fps / round(render.fps_base, _FLOAT32_DECIMALS) * render.frame_map_old / render.frame_map_new


def read_clip(
    armature: Object, entry: ClipEntry, dependencies: Sequence[ID], tolerance: float | None, can_loop: bool = True
) -> Clip[None]:
    """Return the clip for an entry, without the settings of any format.

    `tolerance` is that of the export, in degrees. It applies unless the clip has a Tolerance other than the default.
    Without `can_loop`, the game plays the clip once whatever it is called, so its name does not make it a loop.
    """
    stored = entry.settings
    name, identifier = name_and_identifier(entry)
    first_frame, last_frame = key_range = _frame_range(armature, entry)
    if stored and stored.single_pose:
        last_frame = first_frame

    loop_is_guessed = can_loop
    role = chosen_role(stored)
    lasts = role in clip_roles.LOOPING if role else clip_roles.is_lasting(name)
    # A choice that only a newer release has reads as "".
    if stored and stored.loop not in ("AUTO", ""):
        loop = Loop(stored.loop)
        loop_is_guessed = False
    elif first_frame == last_frame or _is_cyclic(entry) or (can_loop and lasts):
        loop = Loop.LOOP
    else:
        loop = Loop.ONCE
    repeats_keys = False
    if entry.action and loop is Loop.LOOP and first_frame != last_frame and _has_cycles(entry.action):
        first_frame, last_frame = entry.action.loop_range
        repeats_keys = (first_frame, last_frame) != key_range

    if stored and stored.tolerance != DEFAULT_TOLERANCE:
        tolerance = round(stored.tolerance, _FLOAT32_DECIMALS) or tolerance

    timed_curves: list[_TimedCurve]
    if entry.action and not repeats_keys:
        keys = entry.action.keys
        keyed_bones, rotation_keys = entry.action.keyed_bones, keys.rotation_keys()
        key_frames, step_frames, timed_curves = keys.key_frames(), keys.step_frames(), []
    else:
        if entry.action:
            timed_curves = [
                (curve, partial(cycles.repeated_frames, curve, first_frame, last_frame))
                for curve in entry.action.curves
            ]
        else:
            timed_curves = list(playing_curves(armature))
        keyed_bones = {bone for curve, _ in timed_curves if (bone := fcurves.target_of(curve)[0])}
        key_frames, step_frames, rotation_keys = (), (), _rotation_keys(timed_curves)
    timed_curves += _dependency_curves(entry, dependencies)
    return Clip(
        source=entry.name,
        name=name,
        first_frame=float(first_frame),
        last_frame=float(last_frame),
        fps=frame_rate(armature),
        loop=loop,
        loop_is_guessed=loop_is_guessed,
        happens_once=role not in clip_roles.LOOPING if role else clip_roles.is_one_shot(name),
        tolerance=tolerance or DEFAULT_TOLERANCE,
        keyed_bones=frozenset(keyed_bones),
        key_frames=_scene_frames(timed_curves, fcurves.key_frames, key_frames),
        step_frames=_scene_frames(timed_curves, fcurves.step_frames, step_frames),
        rotation_keys=rotation_keys,
        identifier=identifier,
        foreign=settings.parse_stored_json(stored.foreign, entry.name) if stored else {},
        format_settings=None,
    )


def chosen_role(stored: BlockrigClip | None) -> Role | None:
    """Return the role that a clip's Role setting names, if it names one."""
    # A choice that only a newer release has reads as "".
    return Role(stored.role) if stored and stored.role not in ("AUTO", "NONE", "") else None


def name_and_identifier(entry: ClipEntry) -> tuple[str, str]:
    """Return the name that the clip is exported under, and its Identifier, which may be empty."""
    if entry.action and entry.action.shared_name:
        # Under its own identifier, it would replace the clip of the model that it was made for.
        return entry.action.shared_name, ""
    if entry.settings is None:
        return entry.name, ""
    return entry.settings.name.strip() or entry.name, entry.settings.identifier.strip()


def length_findings(armature: Object, entry: ClipEntry, frames: float | None = None) -> Iterator[Finding]:
    """Yield an error if the clip is too long to sample. Without `frames`, go by its range, which is quick to read."""
    if frames is None:
        first, last = _frame_range(armature, entry)
        frames = 0 if entry.settings and entry.settings.single_pose else last - first
    if frames > LONGEST_CLIP:
        template = 'The clip "{clip}" is {frames} frames long, and the limit is {limit}.'
        args = {"clip": entry.name, "frames": f"{frames:.0f}", "limit": LONGEST_CLIP}
        remedy = None if entry.action else "Shorten the scene's frame range, or the NLA strips that the clip covers."
        yield codes.CLIP_TOO_LONG(template, args=args, remedy=remedy, clip=entry.name)


def _frame_range(armature: Object, entry: ClipEntry) -> tuple[float, float]:
    if entry.action:
        return entry.action.frame_range
    if entry.spans_nla:
        strips = fcurves.strips_of(armature.animation_data, unmuted=True)
        if strips:
            return min(strip.frame_start for strip in strips), max(strip.frame_end for strip in strips)
    scene = scene_of(armature)
    time_stretching = scene.render.frame_map_old / scene.render.frame_map_new
    return scene.frame_start * time_stretching, scene.frame_end * time_stretching


def _is_cyclic(entry: ClipEntry) -> bool:
    """Return whether the entry's action has Cyclic Animation ticked, or a Cycles modifier on one of its curves."""
    if entry.action is None:
        return False
    return entry.action.action.use_cyclic or _has_cycles(entry.action)


def _has_cycles(action: RigAction) -> bool:
    return any(map(cycles.modifier_of, [*action.keys.modified, *action.partner_curves]))


def _dependency_curves(entry: ClipEntry, dependencies: Sequence[ID]) -> list[_TimedCurve]:
    """Return the curves that animate the armature's dependencies, such as its IK targets, while the clip plays."""
    partners = {partner.block: partner for partner in entry.action.partners} if entry.action else {}
    curves: list[_TimedCurve] = []
    for block in dependencies[1:]:
        if block in partners:
            curves += _at_scene_time(partners[block].action_curves)
            curves += _strip_curves(partners[block].strips)
        else:
            curves += playing_curves(block)
    return curves


def playing_curves(block: ID) -> Iterator[_TimedCurve]:
    """Yield the curves of the active action and of the NLA strips of `block`, without those that are muted."""
    animation = fcurves.animation_of(block)
    if not animation:
        return
    yield from _at_scene_time(fcurves.evaluated_curves(compat.curves_of(animation.action, compat.slot_of(animation))))
    yield from _strip_curves(fcurves.strips_of(animation, unmuted=True))


def _strip_curves(strips: Sequence[NlaStrip]) -> Iterator[_TimedCurve]:
    for strip in strips:
        for curve in fcurves.evaluated_curves(compat.curves_of(strip.action, compat.slot_of(strip))):
            yield curve, partial(fcurves.scene_frames, strip)


def _at_scene_time(curves: Sequence[FCurve]) -> list[_TimedCurve]:
    """Return these curves, whose frames are the scene's already, with a conversion that changes nothing."""
    return [(curve, np.asarray) for curve in curves]


def _scene_frames(
    curves: Sequence[_TimedCurve], frames_of: Callable[[FCurve], Floats], known: tuple[float, ...] = ()
) -> tuple[float, ...]:
    """Return the rising scene frames that `frames_of` finds in any of the curves, along with those already `known`."""
    if not curves:
        return known
    frames = np.concatenate([known, *(to_scene(frames_of(curve)) for curve, to_scene in curves)])
    return tuple(np.unique(frames).tolist())


def _rotation_keys(curves: Sequence[_TimedCurve]) -> dict[str | None, tuple[float, ...]]:
    """Return the frames of the rotation keys by bone, with those of the armature object under None."""
    by_bone = defaultdict(list)
    for curve, to_scene in curves:
        bone, name = fcurves.target_of(curve)
        if name in fcurves.ROTATION_PROPERTIES:
            by_bone[bone].append((curve, to_scene))
    return {bone: _scene_frames(bone_curves, fcurves.key_frames) for bone, bone_curves in by_bone.items()}
