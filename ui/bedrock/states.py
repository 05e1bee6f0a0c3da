"""The States panel of the 3D view, and the sidebar of the state editor."""

from typing import Any

import bpy
from bpy.types import Context, Object, Panel, UILayout, UIList

from ...operators.bedrock import simulation_state
from ...operators.bedrock.states import active_state, active_use, edited_tree
from ...operators.texts import translated
from ...scene import armatures, settings
from ...scene.settings.bedrock.states import draw_played, is_spare
from ..base import ModelPanel
from ..widgets import button, checkboxes, fields, paragraph, section


class BLOCKRIG_UL_graphs(UIList):
    """The list of the model's state graphs."""

    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, use: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        layout.use_property_split = False
        layout.prop(use, "name", text="", emboss=False, icon="IMPORT" if use.identifier else "NODETREE")


class BLOCKRIG_PT_states(ModelPanel):
    """The model's state graphs, for those who want more than the roles do."""

    bl_label = "States"
    bl_parent_id = "BLOCKRIG_PT_advanced_clips"
    bl_options = {"DEFAULT_CLOSED"}
    family = "bedrock"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return simulation_state.can_simulate(armature)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        is_mob = settings.of_model(armatures.main_of(armature)).pack in ("none", "entity")
        if is_mob and stored.plays_roles:
            layout.operator("blockrig.graphs_from_roles", icon="NODETREE")
        if not stored.state_graphs and stored.plays_roles:
            layout.operator("blockrig.add_graph", text="Add an Empty Graph", icon="ADD")
            return
        row = layout.row()
        row.template_list("BLOCKRIG_UL_graphs", "", stored, "state_graphs", stored, "active_graph", rows=4)
        buttons = row.column(align=True)
        buttons.operator("blockrig.add_graph", text="", icon="ADD")
        buttons.operator("blockrig.remove_graph", text="", icon="REMOVE")
        use = active_use(armature)
        # An imported controller runs when and where its entity says.
        if use and not use.identifier:
            button(buttons, "blockrig.move_graph", {"step": -1}, text="", icon="TRIA_UP")
            button(buttons, "blockrig.move_graph", {"step": 1}, text="", icon="TRIA_DOWN")
            checkboxes(layout, use, "runs_by_itself")
        layout.operator("blockrig.edit_graph", icon="NODETREE")
        if is_mob:
            checkboxes(layout, stored, "plays_roles")


class BLOCKRIG_PT_state(Panel):
    """The settings of the active state."""

    bl_label = "State"
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "UI"
    bl_category = "State"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        return edited_tree(context) is not None

    def draw(self, context: Context) -> None:
        assert self.layout
        tree = edited_tree(context)
        if not any(use.tree == tree for data in bpy.data.armatures for use in data.blockrig.state_graphs):  # type: ignore[attr-defined]
            paragraph(self.layout, context, "No model has this graph, so it is not exported.")
            self.layout.operator("blockrig.add_graph", text="Give It to the Selected Model", icon="ADD")
        if node := active_state(context):
            draw_state(self.layout, context, node)
        else:
            paragraph(self.layout, context, "Select a state, or add one with Add > State.")


def draw_state(layout: UILayout, context: Context, node: Any) -> None:
    """Draw all the settings of a state, with its transitions."""
    layout.prop(node, "label", text="Name", placeholder=node.name)
    if not node.is_initial:
        layout.operator("blockrig.set_first_state", icon="PLAY")
    for index, played in enumerate(node.played):
        column = layout.box().column(align=True)
        row = column.row(align=True)
        draw_played(row, played)
        _draw_remove_button(row, "played", index)
        _draw_molang(column, context, played, "weight", "Weight: 1")
        if played.action:
            column.prop(played, "takes_over")
    row = layout.row(align=True)
    button(row, "blockrig.add_state_item", {"owner": "played"}, text="Clip", icon="ADD")
    button(row, "blockrig.add_state_item", {"owner": "graphs"}, text="Graph", icon="ADD")
    fields(layout.row(), node, "fade", "fades_the_short_way")
    for index, socket in enumerate(node.outputs):
        if not is_spare(socket):
            _draw_transition(layout.box().column(align=True), context, socket, index)
    if body := section(layout, "Scripts and Effects", "state_extras", len(node.scripts) + len(node.effects)):
        _draw_extras(body, context, node)


def _draw_transition(layout: UILayout, context: Context, socket: Any, number: int) -> None:
    from ...scene.bedrock.states.read import target_of

    row = layout.row(align=True)
    target = target_of(socket)
    row.alert = not target
    row.label(
        text=translated('To "{state}" when' if socket.terms else 'To "{state}" at once', state=target)
        if target
        else "To no state",
        icon="FORWARD",
    )
    look = {"text": "", "emboss": False}
    button(row, "blockrig.add_state_item", {"owner": "terms", "transition": number}, icon="ADD", **look)
    if number:
        button(row, "blockrig.raise_state_item", {"owner": "outputs", "index": number}, icon="TRIA_UP", **look)
    _draw_remove_button(row, "outputs", number)
    for index, term in enumerate(socket.terms):
        row = layout.row(align=True)
        negation = row.row(align=True)
        negation.ui_units_x = 2
        negation.prop(term, "is_negated", toggle=True)
        row.prop(term, "kind", text="")
        if term.kind == "LASTED":
            row.prop(term, "seconds", text="")
        _draw_remove_button(row, "terms", index, number)
        if term.kind == "MOLANG":
            _draw_molang(
                layout, context, term, "molang", "q.health < 5", len(socket.terms) == 1 and not term.is_negated
            )


def _draw_extras(layout: UILayout, context: Context, node: Any) -> None:
    for index, line in enumerate(node.scripts):
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(line, "when", text="")
        _draw_remove_button(row, "scripts", index)
        _draw_molang(column, context, line, "molang", "v.is_angry = 1;")
    for index, effect in enumerate(node.effects):
        column = layout.box().column(align=True)
        row = column.row(align=True)
        for kind in ("SOUND", "PARTICLE"):
            row.prop_enum(effect, "kind", kind)
        _draw_remove_button(row, "effects", index)
        fields(column, effect, "effect", "effect_id", "locator")
        if effect.kind == "PARTICLE":
            fields(column, effect, "script", "bind_to_actor")
    row = layout.row(align=True)
    button(row, "blockrig.add_state_item", {"owner": "scripts"}, text="Script", icon="ADD")
    button(row, "blockrig.add_state_item", {"owner": "effects"}, text="Effect", icon="ADD")


def _draw_molang(
    layout: UILayout, context: Context, owner: Any, name: str, example: str, is_alone: bool = True
) -> None:
    """Draw a field for Molang, and below it what is wrong with the text so far."""
    from ...core.formats.bedrock.states.terms import fault_of, unknown_query_in

    text = getattr(owner, name).strip()
    fault = fault_of(text, is_alone) if text else None
    if not fault and (query := unknown_query_in(text)):
        fault = translated("The game has no {query}.", query=query)
    column = layout.column(align=True)
    column.alert = fault is not None
    column.prop(owner, name, text="", placeholder=example)
    if fault:
        paragraph(column, context, fault)


def _draw_remove_button(layout: UILayout, owner: str, index: int, transition: int = 0) -> None:
    item = {"owner": owner, "index": index, "transition": transition}
    button(layout, "blockrig.remove_state_item", item, text="", icon="X", emboss=False)


CLASSES = (BLOCKRIG_UL_graphs, BLOCKRIG_PT_states, BLOCKRIG_PT_state)
