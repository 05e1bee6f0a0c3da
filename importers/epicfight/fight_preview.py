"""Watch the Fight: a copy of the rig plays a fight on the timeline, with its collider, its trails and a dummy."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.formats.epicfight.fight import drawing
from ...core.formats.epicfight.fight.fight import FRAMES_PER_SECOND, Fight, Ribbon
from ...core.linalg.arrays import Floats, floats, transformed
from ...scene import compat
from ...scene.armatures import scene_of
from ...scene.build.objects import link_to_collections_of, set_bone_parent
from ...scene.read import clips
from ...scene.tools import previews
from .clips import as_keys
from .overlays import playing_copy, preview_action

_FRAMES_OF_A_PIECE = 3
"""A trail appears and fades in pieces of this many of the fight's frames."""
_HURT_GROWTH = np.diag([1.02, 1.02, 1.02, 1])
_DISTANCE_AHEAD = 2.5
"""The copy stands ahead of the rig as well as beside it, because a fight is best seen from the side."""


def show(armature: Object, fight: Fight) -> None:
    """Replace the rig's preview with the fight, and set the scene's preview range to it."""
    skeleton, scene = fight.fighter.skeleton, scene_of(armature)
    step = clips.frame_rate(armature) / FRAMES_PER_SECOND
    rows = fight.rows.copy()
    rows[:, 0, :3] += fight.places @ skeleton.rest_matrices[0, :3, :3]
    frames = np.arange(len(rows)) * step
    copy, _ = playing_copy(
        armature, "Fight Preview", {name: as_keys(frames, rows[:, joint]) for joint, name in enumerate(skeleton.names)}
    )
    copy.location.y += _DISTANCE_AHEAD
    copy.show_in_front = False
    stage = _Stage(armature, copy, step)
    stage.add_box("Dummy", fight.dummy, drawing.DUMMY_COLOUR)
    for hit in filter(lambda each: each.frames, fight.hits):
        joint = skeleton.names.index(hit.joint) if hit.joint in skeleton.names else 0
        at_rest = skeleton.rest_matrices[joint] @ np.linalg.inv(fight.poses[hit.frames[0], joint]) @ hit.boxes[0]
        box = stage.add_box("Collider", at_rest, drawing.COLLIDER_COLOUR, hit.frames)
        set_bone_parent(box, copy, skeleton.names[joint], np.eye(4))
        if hit.landing is not None:
            hurt = range(hit.landing, hit.landing + drawing.HURT_FRAMES)
            stage.add_box("Dummy Hit", fight.dummy @ _HURT_GROWTH, drawing.HURT_COLOUR, hurt)
    for ribbon in fight.ribbons:
        stage.add_trail(ribbon)
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = 0, math.ceil(frames[-1])
    scene.frame_set(0)


class _Stage:
    """Adds the objects around the copy. `step` is the scene's frames in one of the fight's."""

    def __init__(self, armature: Object, copy: Object, step: float) -> None:
        self._armature = armature
        self._copy = copy
        self._step = step
        self._materials: dict[tuple[float, ...], Any] = {}

    def add_box(self, name: str, matrix: Floats, colour: tuple[float, ...], frames: range | None = None) -> Object:
        return self._add(name, transformed(matrix, drawing.CUBE_CORNERS), drawing.CUBE_FACES, colour, frames)

    def add_trail(self, ribbon: Ribbon) -> None:
        # Solid shading would draw the back of a transparent sheet black.
        colour = (*(floats(ribbon.color) / 255).tolist(), 1.0)
        for first in range(0, len(ribbon.lines) - 1, _FRAMES_OF_A_PIECE):
            lines = ribbon.lines[first : first + _FRAMES_OF_A_PIECE + 1]
            quads = [(2 * line, 2 * line + 1, 2 * line + 3, 2 * line + 2) for line in range(len(lines) - 1)]
            start = ribbon.frames[first + len(lines) - 1]
            self._add("Trail", lines.reshape(-1, 3), quads, colour, range(start, start + ribbon.lifetime))

    def _add(
        self, name: str, points: Floats, faces: Sequence[Sequence[int]], colour: tuple[float, ...], frames: range | None
    ) -> Object:
        """Return a new mesh that shows only during the `frames`, if any are given."""
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(points.tolist(), [], faces)
        if colour not in self._materials:
            self._materials[colour] = bpy.data.materials.new(name)
            self._materials[colour].diffuse_color = colour
        mesh.materials.append(self._materials[colour])
        obj: Any = bpy.data.objects.new(name, mesh)
        link_to_collections_of(obj, self._armature)
        obj.parent, obj.hide_select, obj.color = self._copy, True, colour
        previews.mark_as_preview(obj, self._armature)
        if frames is not None:
            action = preview_action(obj)
            points_of = compat.fcurve_container(action.action, action.slot).fcurves.new("hide_viewport").keyframe_points
            # The timeline shows whole frames, so even the shortest hit gets one.
            first = round(frames.start * self._step)
            for frame, is_hidden in ((first - 1, 1), (first, 0), (max(round(frames[-1] * self._step), first) + 1, 1)):
                points_of.insert(frame, is_hidden).interpolation = "CONSTANT"
            compat.assign_action(obj.animation_data_create(), action.action, action.slot)
        return obj  # type: ignore[no-any-return]
