"""The one run that the Simulate panel shows, with the timer that steps it and the handlers that draw it.

All of it lives in Python. It knows its armature only by the `session_uid`, which outlasts renaming and Undo.
"""

import math
import time
from contextlib import ExitStack
from typing import Any

import bpy
import blf
import numpy as np
from bpy.types import Context, Object

from ...core.formats.bedrock.simulation.inputs import UserInputs, parse_inputs
from ...core.formats.bedrock.simulation.stage import FRAMES_PER_SECOND
from ...core.formats.bedrock.simulation.trace import trace_bytes
from ...core.report.findings import BlockrigError, Report
from ...exporters.bedrock import for_simulation
from ...scene import armatures
from ...scene.bedrock.collision_box import model_to_world
from ...scene.bedrock.live.controls import controls_of
from ...scene.bedrock.live.figure import Coat, Figures
from ...scene.bedrock.live.run import Choices, Run
from ...scene.bedrock.live.viewport import Painter
from ...scene.settings.bedrock.states import TREE
from .. import results
from ..texts import translated
from .simulation_state import can_simulate, window_state

_STEP_SECONDS = 1 / FRAMES_PER_SECOND
_MOST_STEPS_AT_ONCE = 12
"""On a computer that cannot keep up, the run slows down rather than freeze Blender."""
_PANEL_SECONDS = 0.1
"""The time between two redraws of the sidebar, which costs far more than the model does."""
_GAP = 0.5
"""The room in blocks between the model and a run that is drawn beside it."""
_CAPTION_PIXELS = 12
_MODES_THAT_CAN_BE_COVERED = ("OBJECT", "POSE")


class LiveView:
    """One run of one model. After `stop`, it still has the run's recording for Bake to Action."""

    def __init__(self, armature: Object, choices: Choices, report: Report) -> None:
        """Export the model and start to play it. On errors, raise `BlockrigError`."""
        self.armature_uid = armature.session_uid
        self.report = report
        self.run = Run(for_simulation.export(armature, report), choices)
        self.controls = {control.name: control for control in controls_of(self.run)}
        self._figures = Figures(self.run.model)
        self.is_shown = True
        self.is_paused = False
        self._user_has_edited = False
        self._armature_name = armature.name
        self._to_world = model_to_world(armature)
        self._beside = self._to_world.copy()
        self._beside[0, 3] += _width_of(self._figures.coats(self.run.frame)) + _GAP
        self._coats: tuple[int, list[Coat]] = (0, [])
        self._painter: Painter | None = None
        self._clock = self._panel_clock = time.perf_counter()
        self.timer = self.tick
        """Blender knows a timer by the very object, and each look-up of a method makes a new one."""
        self._undo = self._hook_into_blender()

    @property
    def inputs_to_keep(self) -> UserInputs:
        """The user's inputs for the next run. After an error there are none, since one of them may have caused it."""
        return self.run.choices.inputs if self.report.ok else {}

    def armature(self) -> Object | None:
        """Return the model's armature, or None if it is in no scene any more."""
        armature = bpy.data.objects.get(self._armature_name)
        if armature is None or armature.session_uid != self.armature_uid:
            armature = next((obj for obj in bpy.data.objects if obj.session_uid == self.armature_uid), None)
        if armature is None or not armature.users_collection:
            return None
        self._armature_name = armature.name
        return armature

    def set_input(self, name: str, molang: str) -> None:
        """Override an input, or with an empty text let it follow the scenario. Raise `BlockrigError` if wrong."""
        inputs = parse_inputs({name: molang or "0"})
        if molang:
            self.run.set_inputs({**self.run.choices.inputs, **inputs})
        else:
            self.run.set_inputs({name: each for name, each in self.run.choices.inputs.items() if name not in inputs})

    def toggle_pause(self) -> None:
        """Pause the run, or let it go on."""
        self.is_paused = not self.is_paused
        self._clock = time.perf_counter()

    def trace(self) -> str:
        """Return a trace that has only the latest frame."""
        header = {"entity": self.run.model.stage.definition.identifier, "scenario": self.run.choices.scenario}
        return trace_bytes(header, [self.run.frame]).decode()

    def advance_by(self, seconds: float) -> None:
        """Take the steps of some seconds. Errors are as in `advance`."""
        self.advance(round(seconds * FRAMES_PER_SECOND))

    def advance(self, steps: int) -> None:
        """Take some steps. If the entity's Molang fails, stop, list the error, and raise `BlockrigError`."""
        try:
            for _ in range(steps):
                self.run.step()
        except BlockrigError as error:
            self.report.merge(error.report)
            self.report.settle()
            self.stop()
            if armature := self.armature():
                results.remember(bpy.context, armature, self.report)
            raise

    def coats(self) -> list[Coat]:
        """Return what is drawn in the latest frame."""
        if self._coats[0] != self.run.steps:
            self._coats = self.run.steps, self._figures.coats(self.run.frame)
        return self._coats[1]

    def stop(self) -> None:
        """Take away the timer and the handlers, so that the 3D view shows the scene again."""
        self.is_shown = False
        self._painter = None
        self._undo.close()
        self.redraw("WINDOW", "UI")

    def redraw(self, *region_types: str) -> None:
        """Have Blender draw these regions of every 3D view again. State editors go along with the sidebar."""
        manager = bpy.context.window_manager
        for window in manager.windows if manager else ():
            for area in window.screen.areas:
                if "UI" in region_types and area.ui_type == TREE:
                    area.tag_redraw()
                for region in area.regions if area.type == "VIEW_3D" else ():
                    if region.type in region_types:
                        region.tag_redraw()

    def tick(self) -> float | None:
        """Catch up with the clock. Return the seconds until Blender's timer is to call this again, or None."""
        armature = self.armature()
        if armature is None or not can_simulate(armature):
            self.stop()
            return None
        now = time.perf_counter()
        due = math.floor((now - self._clock) / _STEP_SECONDS)
        self._clock += due * _STEP_SECONDS
        if self.is_paused:
            return _PANEL_SECONDS
        try:
            self.advance(min(due, _MOST_STEPS_AT_ONCE))
        except BlockrigError:
            return None
        if now - self._panel_clock >= _PANEL_SECONDS:
            self._panel_clock = now
            self.redraw("UI")
        self.redraw("WINDOW")
        return max(self._clock + _STEP_SECONDS - time.perf_counter(), 0.001)

    def _hook_into_blender(self) -> ExitStack:
        undo = ExitStack()
        bpy.app.timers.register(self.timer, first_interval=_STEP_SECONDS)
        undo.callback(_remove_timer, self.timer)
        view: Any = bpy.types.SpaceView3D
        for draw, stage in ((self._draw_model, "POST_VIEW"), (self._draw_caption, "POST_PIXEL")):
            undo.callback(view.draw_handler_remove, view.draw_handler_add(draw, (), "WINDOW", stage), "WINDOW")
        return undo

    def _covers_scene(self, context: Context) -> bool:
        """Return whether the run takes the place of the scene. It does not while the user works on anything else."""
        shown = armatures.model_in_panels(context)
        is_in_panels = shown is not None and armatures.main_of(shown).session_uid == self.armature_uid
        is_beside = window_state(context).beside or self._user_has_edited
        return is_in_panels and context.mode in _MODES_THAT_CAN_BE_COVERED and not is_beside

    def _draw_model(self) -> None:
        context: Any = bpy.context
        armature = self.armature()
        if armature is None or armatures.scene_of(armature) != context.scene:
            return
        if self._painter is None:
            self._painter = Painter()
        # Blender draws its handles over the run, and a drag on one must not change something that is out of sight.
        if any(each and each.bl_idname.startswith("TRANSFORM_OT_") for each in context.window.modal_operators):
            self._user_has_edited = True
        covers_scene = self._covers_scene(context)
        if covers_scene:
            background = context.preferences.themes[0].view_3d.space.gradients.high_gradient
            self._painter.cover_scene(self._to_world, background[:])
        self._painter.paint(self.coats(), self._to_world if covers_scene else self._beside)

    def _draw_caption(self) -> None:
        context: Any = bpy.context
        if self._covers_scene(context):
            size = _CAPTION_PIXELS * context.preferences.system.ui_scale
            entity = self.run.model.stage.definition.identifier
            blf.size(0, size)
            red, green, blue = context.preferences.themes[0].view_3d.space.text_hi
            blf.color(0, red, green, blue, 1)
            blf.position(0, size, size, 0)
            blf.draw(
                0,
                translated(
                    "Simulating {entity}. To see the scene again, click Stop under Blockrig > Simulate.", entity=entity
                ),
            )


def _remove_timer(function: Any) -> None:
    if bpy.app.timers.is_registered(function):
        bpy.app.timers.unregister(function)


def _width_of(coats: list[Coat]) -> float:
    """Return twice the farthest that the coats reach along the X axis, in blocks."""
    return 2 * max((float(np.abs(coat.triangles()[..., 0]).max()) for coat in coats), default=0.0)
