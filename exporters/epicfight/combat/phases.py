"""Suggests the phases of attacks from the speed of their blades, and puts markers on them."""

import math
from collections.abc import Collection
from typing import Any

from bpy.types import Object

from ....core.formats.epicfight.dialects import EPIC_FIGHT
from ....core.formats.epicfight.model import armature as joints
from ....core.formats.epicfight.settings import PHASE_TIMES
from ....core.model.clip import Clip
from ....core.options import Options
from ....core.report import codes
from ....core.report.findings import BlockrigError, Report
from ....scene.read.clips import ClipEntry, markers_of
from ....scene.rig import open_rig
from ...sampling import sampling_skeleton
from ...settings import resolve_settings
from ..convert import read_game_model
from .swings import SwingCheck

_SECONDS_TO_RECOVER = 0.2
"""How long after its last hit an attack can give way to the next."""


def suggest(armature: Object, clip_names: Collection[str]) -> Report:
    """Replace the phases of these clips. One that has no trail gets one for each hit of a hand."""
    report, found = Report(), []
    with open_rig(armature) as rig:
        settings = resolve_settings(EPIC_FIGHT.target, Options(geometry=False, pack="none"), rig, Report())
        game_model = read_game_model(EPIC_FIGHT.target, rig, settings, report)
        if game_model is None:
            raise BlockrigError(report)
        swings = SwingCheck(armature, game_model)
        skeleton = sampling_skeleton(game_model.model, joints.kept_bones(game_model.model))
        for entry in (each for each in rig.clip_entries() if each.name in clip_names):
            clip = rig.read_clip(entry, None, can_loop=False)
            try:
                found.append((entry, clip, *swings.hits_in(rig.sample(entry, clip, skeleton))))
            except BlockrigError as error:
                report.merge(error.report)
    for entry, clip, joint, hits in found:
        if hits:
            _store(entry, markers_of(armature, entry), clip, joint, hits)
        else:
            template = 'Nothing swings fast in "{clip}", so no hit can be suggested.'
            remedy = "Go to the frame where the hit starts, and click Add Phase."
            report.add(codes.WEAK_HIT(template, args={"clip": entry.name}, remedy=remedy, clip=entry.name))
    report.settle()
    return report


def _store(entry: ClipEntry, markers: Any, clip: Clip[None], joint: str, hits: list[tuple[float, float]]) -> None:
    stored: Any = entry.settings
    old_markers = {getattr(phase, time) for phase in stored.phases for time in PHASE_TIMES}
    trails = stored.layer.trails
    for index in reversed(range(len(trails))):
        if {trails[index].marker, trails[index].end_marker} <= old_markers - {""}:
            trails.remove(index)
    has_trails = bool(trails)
    old_markers -= {name for each in (*trails, *stored.triggers) for name in (each.marker, each.end_marker)}
    # A scene's markers may serve other clips too.
    for marker in [each for each in markers if each.name in old_markers and entry.action]:
        markers.remove(marker)
    stored.phases.clear()

    def marker_at(frame: float, name: str) -> str:
        marker = markers.get(name) or markers.new(name)
        marker.frame = min(max(int(frame), math.ceil(clip.first_frame)), math.floor(clip.last_frame))
        return str(marker.name)

    prefix, last_end = "" if entry.action else f"{entry.name}_", clip.first_frame
    for number, (start, end) in enumerate(hits, 1):
        phase = stored.phases.add()
        first = max(math.floor(clip.frame_at(start) + 1e-3), last_end)
        last_end = max(math.ceil(clip.frame_at(end) - 1e-3), first + 1)
        phase.pre_delay = marker_at(first, f"{prefix}hit_{number}")
        phase.contact = marker_at(last_end, f"{prefix}hit_end_{number}")
        phase.hand = "OFF_HAND" if joint == "Tool_L" else "MAIN_HAND"
        if not joint.startswith("Tool_"):
            phase.joint = joint
        elif not has_trails:
            trail = trails.add()
            trail.marker, trail.end_marker, trail.joint, trail.hand = phase.pre_delay, phase.contact, joint, phase.hand
    stored.phases[-1].recovery = marker_at(last_end + _SECONDS_TO_RECOVER * clip.fps, f"{prefix}recovery")
