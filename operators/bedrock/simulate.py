"""The buttons of the Simulate panel. Without a window no timer runs, so a script steps the run itself."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Operator

from ...core.report.findings import BlockrigError, Report
from ...scene import armatures
from .. import results
from ..base import ModelOperator, OperatorResult, report_findings, require, shown_armature
from ..texts import translated
from . import simulation_state
from .simulation_state import SCENARIOS, can_simulate, window_state

if TYPE_CHECKING:
    from .live_view import LiveView

_LONGEST_SECONDS = 600


class _ExportingOperator(ModelOperator):
    """An operator that exports the model into memory."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if context is None or not super().poll(context):
            return False
        return require(
            cls, can_simulate(shown_armature(context)), "Only a Bedrock entity, item or armour can be simulated"
        )


class _RunOperator(Operator):
    """An operator that acts on the run that is playing or paused."""

    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return require(cls, simulation_state.shown(), "Click Play first")

    def act(self, view: "LiveView") -> None:
        """Do the operator's work. Raise `BlockrigError` to cancel."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        view = simulation_state.latest()
        assert view
        try:
            self.act(view)
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        view.redraw("WINDOW", "UI")
        return {"FINISHED"}


class BLOCKRIG_OT_simulate(_ExportingOperator):
    """Export the model into memory as it is now, and play it from the start as the game would"""

    bl_idname = "blockrig.simulate"
    bl_label = "Play Simulation"

    if TYPE_CHECKING:
        scenario: str
    else:
        scenario: EnumProperty(
            name="Scenario", description="If not given, the panel's is used", items=SCENARIOS, options={"SKIP_SAVE"}
        )

    def execute(self, context: Context) -> OperatorResult:
        from ...scene.bedrock.live.run import Choices
        from .live_view import LiveView

        shown = shown_armature(context)
        state = window_state(context)
        previous = simulation_state.latest(shown)
        if view := simulation_state.shown():
            view.stop()
        if self.properties.is_property_set("scenario"):
            state.scenario = self.scenario
        report = Report()
        try:
            choices = Choices(state.scenario, previous.inputs_to_keep if previous else {})
            simulation_state.remember(context, LiveView(armatures.main_of(shown), choices, report))
        except BlockrigError as error:
            report.merge(error.report)
        report.settle()
        results.remember(context, shown, report)
        # A popup of warnings would hide the model on every run, so the panel counts them.
        return report_findings(self, report.errors) if report.errors else {"FINISHED"}


class BLOCKRIG_OT_pause_simulation(_RunOperator):
    """Pause the run, or let it go on"""

    bl_idname = "blockrig.pause_simulation"
    bl_label = "Pause Simulation"

    def act(self, view: "LiveView") -> None:
        view.toggle_pause()


class BLOCKRIG_OT_step_simulation(_RunOperator):
    """Move the run on by one frame of the game"""

    bl_idname = "blockrig.step_simulation"
    bl_label = "Step Simulation"

    if TYPE_CHECKING:
        seconds: float
    else:
        seconds: FloatProperty(
            name="Seconds",
            description="How far to go on",
            default=1 / 60,
            min=0,
            max=_LONGEST_SECONDS,
            options={"SKIP_SAVE"},
        )

    def act(self, view: "LiveView") -> None:
        view.advance_by(self.seconds)


class BLOCKRIG_OT_stop_simulation(_RunOperator):
    """Stop the run, and show the scene again"""

    bl_idname = "blockrig.stop_simulation"
    bl_label = "Stop Simulation"
    bl_options = set()

    def act(self, view: "LiveView") -> None:
        view.stop()


class BLOCKRIG_OT_simulate_attack(_RunOperator):
    """Strike once, by raising variable.attack_time from 0 to 1 as the game does"""

    bl_idname = "blockrig.simulate_attack"
    bl_label = "Attack"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        view = simulation_state.shown()
        reason = "Nothing reads variable.attack_time. Set a clip's Play When to v.attack_time > 0"
        return super().poll(context) and require(cls, view and view.run.can_attack, reason)

    def act(self, view: "LiveView") -> None:
        view.run.attack()


class BLOCKRIG_OT_set_simulation_input(_RunOperator):
    """Let this input follow the scenario again"""

    bl_idname = "blockrig.set_simulation_input"
    bl_label = "Set Input"

    if TYPE_CHECKING:
        name: str
        value: str
    else:
        name: StringProperty(name="Name", description="A query or a variable", options={"SKIP_SAVE"})
        value: StringProperty(name="Value", description="Molang, or nothing for the scenario's", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return require(cls, simulation_state.latest(), "Click Play first")

    def act(self, view: "LiveView") -> None:
        view.set_input(self.name, self.value)


class BLOCKRIG_OT_bake_simulation(_ExportingOperator):
    """Keep the latest run, with your changes to its inputs, as an action for rendering. The action is not exported"""

    bl_idname = "blockrig.bake_simulation"
    bl_label = "Bake to Action"
    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:
        seconds: float
    else:
        seconds: FloatProperty(
            name="Seconds",
            description="How much to keep. With 0, it is as much as has played, or else the scenario's own length",
            min=0,
            max=_LONGEST_SECONDS,
            soft_max=30,
            options={"SKIP_SAVE"},
        )

    def execute(self, context: Context) -> OperatorResult:
        from ...exporters.bedrock.for_simulation import export
        from ...scene import temporary
        from ...scene.bedrock.live.bake import bake
        from ...scene.bedrock.live.run import Choices

        shown = shown_armature(context)
        view = simulation_state.latest(shown)
        scenario = window_state(context).scenario
        recording: Any = {0: Choices(scenario, view.inputs_to_keep if view else {})}
        played = 0.0
        # After Stop, the user may have picked another scenario to bake.
        if view and view.run.choices.scenario == scenario:
            recording, played = view.run.recording, view.run.frame.time
        if playing := simulation_state.shown():
            playing.stop()
        export_report, report = Report(), Report()
        try:
            with temporary.out_of_edit_mode():
                model = export(armatures.main_of(shown), export_report)
                seconds = self.seconds or min(played, _LONGEST_SECONDS) or model.stage.scenario_named(scenario).seconds
                actions = bake(model, recording, seconds, report)
                temporary.update_view_layer()
        except BlockrigError as error:
            export_report.merge(error.report)
            export_report.settle()
            results.remember(context, shown, export_report)
            return report_findings(self, export_report.errors)
        self.seconds = seconds
        first, last = actions[0].frame_range
        summary = translated(
            'Baked "{clip}" on the frames {first:g} to {last:g}', clip=actions[0].action.name, first=first, last=last
        )
        return report_findings(self, report.findings, summary)


CLASSES = (
    BLOCKRIG_OT_simulate,
    BLOCKRIG_OT_pause_simulation,
    BLOCKRIG_OT_step_simulation,
    BLOCKRIG_OT_stop_simulation,
    BLOCKRIG_OT_simulate_attack,
    BLOCKRIG_OT_set_simulation_input,
    BLOCKRIG_OT_bake_simulation,
)
