"""The buttons of the States panel and of the state editor."""

from functools import partial
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Object, Operator

from ...core.report.findings import BlockrigError
from ...scene import settings
from ...scene.settings.bedrock.states import STATE, TREE
from ..base import ModelOperator, OperatorResult, report_findings, require, shown_armature
from ..texts import translated

_LISTS = (
    ("played", "Clip", "Play another clip in this state"),
    ("graphs", "Graph", "Run another of the model's graphs in this state"),
    ("scripts", "Script", "Run Molang when the state is entered or left"),
    ("effects", "Effect", "Start a sound or particles when the state is entered"),
    ("terms", "Condition", "Wait for one more thing"),
    ("outputs", "Transition", ""),
)
_EDITOR_SHARE = 0.5
_DRAWING_SECONDS = 0.3


def active_use(armature: Object) -> Any:
    """Return the graph that is highlighted in the States panel, or None."""
    stored = settings.of_model(armature)
    return stored.state_graphs[stored.active_graph] if 0 <= stored.active_graph < len(stored.state_graphs) else None


def edited_tree(context: Context | None) -> Any:
    """Return the state graph that the node editor of this context shows, or None."""
    tree = getattr(context and context.space_data, "edit_tree", None)
    return tree if tree and tree.bl_idname == TREE else None


def active_state(context: Context | None) -> Any:
    """Return the state that a button is about: the context's `node` if it has one, and else the editor's active one."""
    tree = edited_tree(context)
    node = getattr(context, "node", None) or (tree and tree.nodes.active)
    return node if node and node.bl_idname == STATE else None


def show_in_editor(context: Context, tree: Any) -> None:
    """Show a tree in a state editor, which is split off the current area if the screen has none."""
    if bpy.app.background or context.screen is None or context.area is None:
        return
    areas: list[Any] = list(context.screen.areas)
    area: Any = next((each for each in areas if each.ui_type == TREE), None)
    if area is None:
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=_EDITOR_SHARE - 0.01)
        # An area that is too small is not split.
        area = next((each for each in context.screen.areas if each not in areas), context.area)
        area.ui_type = TREE
        area.spaces.active.show_region_ui = True
    area.spaces.active.node_tree = tree
    # One of Blender's overlays calls each link that closes a circle invalid, but going round is what states are for.
    area.spaces.active.overlay.show_overlays = False
    bpy.app.timers.register(partial(_fit_view, context.window, area), first_interval=_DRAWING_SECONDS)


def _fit_view(window: Any, area: Any) -> float | None:
    """Show all the nodes and the tab State. Return the seconds to wait if the editor has not been drawn yet."""
    is_open = window in bpy.context.window_manager.windows[:] and area in window.screen.areas[:]  # type: ignore[union-attr]
    tree = area.spaces.active.edit_tree if is_open and area.ui_type == TREE else None
    if tree is None or not tree.nodes:
        return None
    if not any(node.dimensions.x for node in tree.nodes):
        return _DRAWING_SECONDS
    regions = {region.type: region for region in area.regions}
    if area.spaces.active.show_region_ui and not regions["UI"].is_property_readonly("active_panel_category"):
        regions["UI"].active_panel_category = "State"
        regions["UI"].tag_redraw()
    with bpy.context.temp_override(window=window, area=area, region=regions["WINDOW"]):
        bpy.ops.node.view_all()
    return None


class _GraphsOperator(ModelOperator):
    """An operator that changes the model's list of graphs."""

    bl_options = {"REGISTER", "UNDO"}


class BLOCKRIG_OT_graphs_from_roles(_GraphsOperator):
    """Turn the roles of the clips into state graphs that do the same, and that you can edit"""

    bl_idname = "blockrig.graphs_from_roles"
    bl_label = "Make Graphs from Roles"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if not (context and super().poll(context)):
            return False
        return require(cls, settings.of_model(shown_armature(context)).plays_roles, "Tick Play Clips by Role first")

    def execute(self, context: Context) -> OperatorResult:
        from ...exporters.bedrock.for_simulation import graphs_of_roles
        from ...scene.bedrock.states.build import add_graph
        from ...scene.playback.roles import listed_roles

        armature = shown_armature(context)
        try:
            graphs = graphs_of_roles(armature)
        except BlockrigError as error:
            return report_findings(self, error.report.errors)
        if not graphs:
            self.report({"ERROR"}, translated("No clip is played by its role. Give one a Role in the Clips panel."))
            return {"CANCELLED"}
        stored = settings.of_model(armature)
        played = [each for graph in graphs for state in graph.states for each in state.played]
        # A role also gives a clip its loop and its stride, which must outlast a change of its name.
        for name, role in listed_roles(armature).items():
            action = bpy.data.actions.get(name)
            if action and action.is_editable and any(name == each.clip for each in played):
                settings.of_action(action).role = role
        # The roles played before the graphs that the model has already.
        for index, graph in enumerate(graphs):
            add_graph(armature, graph)
            stored.state_graphs.move(len(stored.state_graphs) - 1, index)
        stored.plays_roles, stored.active_graph = False, 0
        show_in_editor(context, stored.state_graphs[0].tree)
        return report_findings(self, [], "The graphs now decide when the clips play")


class BLOCKRIG_OT_add_graph(_GraphsOperator):
    """Add a state graph to the model. In the state editor, that is the graph on show"""

    bl_idname = "blockrig.add_graph"
    bl_label = "Add Graph"

    def execute(self, context: Context) -> OperatorResult:
        from ...core.formats.bedrock.mob.role_controllers import FADE
        from ...core.formats.bedrock.states.graph import Graph, GraphState
        from ...scene.bedrock.states.build import add_graph, add_tree

        armature = shown_armature(context)
        if tree := edited_tree(context):
            use = add_tree(armature, "states", tree)
        else:
            use = add_graph(armature, Graph("states", (GraphState("default", fade=FADE),), "default"))
        stored = settings.of_model(armature)
        stored.active_graph = len(stored.state_graphs) - 1
        show_in_editor(context, use.tree)
        return {"FINISHED"}


class _ActiveGraphOperator(_GraphsOperator):
    """An operator on the graph that is highlighted in the States panel."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if not (context and super().poll(context)):
            return False
        return require(cls, active_use(shown_armature(context)) is not None, "Select a graph in the States panel")


class BLOCKRIG_OT_edit_graph(_ActiveGraphOperator):
    """Show the graph in the state editor"""

    bl_idname = "blockrig.edit_graph"
    bl_label = "Edit Graph"

    def execute(self, context: Context) -> OperatorResult:
        show_in_editor(context, active_use(shown_armature(context)).tree)
        return {"FINISHED"}


class BLOCKRIG_OT_remove_graph(_ActiveGraphOperator):
    """Take the graph off the model. Without any graph, the roles play the clips again"""

    bl_idname = "blockrig.remove_graph"
    bl_label = "Remove Graph"

    def execute(self, context: Context) -> OperatorResult:
        stored = settings.of_model(shown_armature(context))
        stored.state_graphs.remove(stored.active_graph)
        stored.active_graph = max(stored.active_graph - 1, 0)
        if not stored.state_graphs:
            stored.plays_roles = True
        return {"FINISHED"}


class BLOCKRIG_OT_move_graph(_ActiveGraphOperator):
    """Move the graph in the list. A later graph plays on top of the earlier ones"""

    bl_idname = "blockrig.move_graph"
    bl_label = "Move Graph"

    if TYPE_CHECKING:
        step: int
    else:
        step: IntProperty(name="Step", description="How many places to move it down", default=1)

    def execute(self, context: Context) -> OperatorResult:
        stored = settings.of_model(shown_armature(context))
        place = min(max(stored.active_graph + self.step, 0), len(stored.state_graphs) - 1)
        stored.state_graphs.move(stored.active_graph, place)
        stored.active_graph = place
        return {"FINISHED"}


class _StateOperator(Operator):
    """An operator that changes the active state of the editor."""

    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return require(cls, active_state(context) is not None, "Select a state")

    def change(self, node: Any) -> None:
        """Make the change."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        self.change(active_state(context))
        if context.area:
            context.area.tag_redraw()
        return {"FINISHED"}


class BLOCKRIG_OT_set_first_state(_StateOperator):
    """Have the graph start in this state"""

    bl_idname = "blockrig.set_first_state"
    bl_label = "Make This the First State"

    def change(self, node: Any) -> None:
        for other in node.id_data.nodes:
            if other.bl_idname == STATE:
                other.is_initial = other == node


class _ItemProperties:
    """The properties of an operator on one of the lists of the active state."""

    if TYPE_CHECKING:
        owner: str
        transition: int
        index: int
    else:
        owner: EnumProperty(name="List", description="The name of the list", items=_LISTS)
        transition: IntProperty(name="Transition", description="For a condition, the number of its transition")
        index: IntProperty(name="Index", description="The place in the list, from 0")

    def list_of(self, node: Any) -> Any:
        """Return the collection that the operator is about."""
        if self.owner == "terms":
            return node.outputs[self.transition].terms
        return node.played if self.owner == "graphs" else getattr(node, self.owner)


class BLOCKRIG_OT_add_state_item(_ItemProperties, _StateOperator):
    """Add this to the state"""

    bl_idname = "blockrig.add_state_item"
    bl_label = "Add"

    def change(self, node: Any) -> None:
        if self.owner == "outputs":
            node.add_output()
            return
        item = self.list_of(node).add()
        if self.owner == "graphs":
            item.is_graph = True


class BLOCKRIG_OT_remove_state_item(_ItemProperties, _StateOperator):
    """Remove this from the state"""

    bl_idname = "blockrig.remove_state_item"
    bl_label = "Remove"

    def change(self, node: Any) -> None:
        items = self.list_of(node)
        items.remove(items[self.index] if self.owner == "outputs" else self.index)
        if not node.outputs or node.outputs[-1].is_linked:
            node.add_output()


class BLOCKRIG_OT_raise_state_item(_ItemProperties, _StateOperator):
    """Move this up. The first transition whose conditions hold is taken"""

    bl_idname = "blockrig.raise_state_item"
    bl_label = "Move Up"

    def change(self, node: Any) -> None:
        self.list_of(node).move(self.index, max(self.index - 1, 0))


CLASSES = (
    *(BLOCKRIG_OT_graphs_from_roles, BLOCKRIG_OT_add_graph, BLOCKRIG_OT_edit_graph),
    *(BLOCKRIG_OT_remove_graph, BLOCKRIG_OT_move_graph, BLOCKRIG_OT_set_first_state),
    *(BLOCKRIG_OT_add_state_item, BLOCKRIG_OT_remove_state_item, BLOCKRIG_OT_raise_state_item),
)
