"""The Simulate panel, which plays the model's exported behaviour in the 3D view."""

from typing import TYPE_CHECKING, Any

from bpy.types import Context, Object, UILayout

from ...operators import results
from ...operators.bedrock import simulation_state
from ...operators.texts import message_of, with_count
from ..base import ModelPanel
from ..widgets import button, checkboxes, paragraph, section

if TYPE_CHECKING:
    from ...operators.bedrock.live_view import LiveView

_MOST_INPUTS_IN_SIGHT = 12
_LABEL_SHARE = 0.55


class BLOCKRIG_PT_simulate(ModelPanel):
    """The scenario, the buttons that play it, the entity's inputs, and its states and clips."""

    bl_label = "Simulate"
    bl_options = {"DEFAULT_CLOSED"}
    family = "bedrock"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return simulation_state.can_simulate(armature)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        state = simulation_state.window_state(context)
        view = simulation_state.latest(armature)
        layout.prop(state, "scenario")
        _draw_transport(layout.row(align=True), view)
        checkboxes(layout, state, "beside")
        layout.operator("blockrig.bake_simulation", icon="ACTION")
        _draw_findings(layout, context, armature, view)
        if view is None or not view.is_shown:
            return
        layout.operator("blockrig.simulate_attack", icon="FORCE_CURVE")
        _draw_inputs(layout, state.inputs, view)
        # This comes last, since its height changes as the run goes on.
        _draw_activity(layout.box().column(align=True), view)


def _draw_transport(row: UILayout, view: "LiveView | None") -> None:
    if view is None or not view.is_shown:
        row.operator("blockrig.simulate", text="Play", icon="PLAY")
    else:
        text, icon = ("Play", "PLAY") if view.is_paused else ("Pause", "PAUSE")
        button(row, "blockrig.pause_simulation", {}, text=text, icon=icon)
        if view.is_paused:
            row.operator("blockrig.step_simulation", text="", icon="FRAME_NEXT")
        row.operator("blockrig.simulate", text="", icon="FILE_REFRESH")
    row.operator("blockrig.stop_simulation", text="Stop", icon="SNAP_FACE")


def _draw_findings(layout: UILayout, context: Context, armature: Object, view: "LiveView | None") -> None:
    """Point to the findings of the run. An error that stopped it had no button to open a popup, so it shows here."""
    if view is None:
        return
    if view.report.errors:
        box = layout.box()
        box.alert = True
        paragraph(box, context, message_of(view.report.errors[0]))
    elif view.is_shown and view.report.warnings and results.latest(armature):
        layout.label(
            text=with_count(len(view.report.warnings), "Check lists {count} warning", "Check lists {count} warnings"),
            icon="ERROR",
        )


def _draw_inputs(layout: UILayout, rows: Any, view: "LiveView") -> None:
    _draw_rows(layout, rows[:_MOST_INPUTS_IN_SIGHT], view)
    if len(rows) > _MOST_INPUTS_IN_SIGHT and (body := section(layout, "More Inputs", "more_inputs")):
        _draw_rows(body, rows[_MOST_INPUTS_IN_SIGHT:], view)


def _draw_rows(layout: UILayout, rows: list[Any], view: "LiveView") -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    for row in rows:
        control = view.controls[row.name]
        line = column.row(align=True)
        if control.widget == "text":
            line.prop(row, "text", text="", placeholder=control.label)
        else:
            line.prop(row, control.widget, text=control.label, slider=control.widget in ("share", "angle"))
        if row.name in view.run.choices.inputs:
            button(line, "blockrig.set_simulation_input", {"name": row.name}, text="", icon="LOOP_BACK")
        else:
            line.label(text="", icon="BLANK1")


def _draw_activity(column: UILayout, view: "LiveView") -> None:
    frame = view.run.frame
    _draw_pair(column, view.run.situation.title(), f"{frame.time:.1f} s", "TIME")
    for controller, state in frame.states.items():
        _draw_pair(column, _short_name(controller), state, "NODETREE")
    for clip, weight in frame.clips.items():
        _draw_pair(column, _short_name(clip), f"{weight:.2f}", "ACTION")
    if not frame.clips:
        column.label(text="No clip is playing", icon="BLANK1")


def _draw_pair(column: UILayout, name: str, value: str, icon: Any) -> None:
    split = column.split(factor=_LABEL_SHARE)
    split.label(text=name, icon=icon, translate=False)
    split.label(text=value, translate=False)


def _short_name(identifier: str) -> str:
    """Return "walk" for "animation.fox.walk", and "move" for "controller.animation.fox.move"."""
    return identifier.removeprefix("controller.").removeprefix("animation.").split(".", 1)[-1]


CLASSES = (BLOCKRIG_PT_simulate,)
