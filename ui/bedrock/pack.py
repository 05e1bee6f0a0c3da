"""The Pack panel for Bedrock and GeckoLib, with its Equipment subpanel."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...core.targets import Feature
from ...operators.texts import translated
from ...scene import settings
from ...scene.settings import BlockrigModel
from ...scene.settings.bedrock.gear import ADJUSTMENTS, HANDLE_MARK
from ..base import ModelPanel, target_of
from ..widgets import button, checkboxes, fields, paragraph, section
from . import mob
from .hold_gizmos import handle_of


class BLOCKRIG_PT_pack(ModelPanel):
    """The kind of pack that is written around the model, and the settings of that kind."""

    bl_label = "Pack"
    bl_options = {"DEFAULT_CLOSED"}
    family = "bedrock"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        if not target_of(armature).has(Feature.ENTITY_PACK):
            _draw_geckolib_pack(layout, stored)
        elif stored.variant_of:
            fields(layout, stored, "variant_of", "variant_condition", "material")
            paragraph(
                layout,
                context,
                translated('This model is exported into the pack of "{name}".', name=stored.variant_of.name),
            )
        elif stored.pack == "none":
            fields(layout, stored, "pack", "variant_of")
        else:
            _draw_bedrock_pack(layout, context, armature)


def _draw_geckolib_pack(layout: UILayout, stored: BlockrigModel) -> None:
    layout.prop(stored, "pack")
    switches = ["geckolib_5", "default_folders"]
    if stored.pack != "none":
        switches.append("archive")
    checkboxes(layout, stored, *switches)


def _draw_bedrock_pack(layout: UILayout, context: Context, armature: Object) -> None:
    stored = settings.of_model(armature)
    layout.prop(stored, "pack")
    if stored.pack == "armor":
        layout.prop(stored, "armor_slot")

    checkboxes(layout, stored, "behavior_pack", "archive")
    if stored.pack == "item":
        _draw_item(layout, context, armature)
    elif stored.pack == "armor":
        if stored.behavior_pack:
            fields(layout.column(align=True), stored, "protection", "durability")
        checkboxes(layout, stored, "as_modelled")
        row = layout.row(align=True)
        row.operator("blockrig.preview_on_holder", icon="ARMATURE_DATA")
        row.operator("blockrig.remove_preview", text="", icon="X")
    elif stored.pack == "block":
        if stored.behavior_pack:
            checkboxes(layout, stored, "faces_player")
        _draw_display_transforms(layout, stored)
    if body := section(layout, "Advanced", "pack_names"):
        _draw_names(body, armature)


def _draw_names(layout: UILayout, armature: Object) -> None:
    from ...core.formats.bedrock.entity.definition import default_material
    from ...core.formats.bedrock.identifiers import model_name

    stored = settings.of_model(armature)
    name = model_name(stored.name or armature.name)
    layout.prop(stored, "game_id", placeholder=f"{stored.creator or stored.namespace or name}:{name}")
    layout.prop(stored, "creator", text="Creator", placeholder="To publish: you_project")
    layout.prop(stored, "display_name", text="Shown As", placeholder=name.replace("_", " ").title())
    if stored.pack != "block":
        layout.prop(stored, "material", placeholder=default_material(stored.pack))


def _draw_item(layout: UILayout, context: Context, armature: Object) -> None:
    from ...core.formats.bedrock.behavior.item import LASTING, STRIKING

    stored = settings.of_model(armature)
    checkboxes(layout, stored, "as_modelled")
    if not stored.as_modelled:
        preset = UILayout.enum_item_name(stored, "held_as", stored.held_as)
        layout.operator_menu_enum("blockrig.set_hold", "preset", text=translated("Held As: {preset}", preset=preset))
    if stored.behavior_pack:
        # Without a preset, the name and the shape decide whether the item is a weapon.
        numbers = layout.column(align=True)
        if stored.held_as in ("AUTO", "NONE", *STRIKING):
            numbers.prop(stored, "weapon_damage")
        if stored.held_as in ("AUTO", "NONE", *LASTING):
            numbers.prop(stored, "durability")
    row = layout.row(align=True)
    button(row, "blockrig.preview_on_holder", {"view": "THIRD"}, text="On Holder", icon="ARMATURE_DATA")
    button(row, "blockrig.preview_on_holder", {"view": "FIRST"}, text="First Person", icon="VIEW_CAMERA")
    row.operator("blockrig.remove_preview", text="", icon="X")
    if stored.as_modelled or stored.held_as == "NONE":
        return
    handle = handle_of(context)
    for view, name in ADJUSTMENTS.items():
        is_previewed = handle is not None and handle[HANDLE_MARK] == view
        label = "First Person" if view == "FIRST" else "Third Person"
        if is_previewed:
            layout.label(text=label)
        if body := layout if is_previewed else section(layout, label, name):
            fields(body, getattr(stored, name), "location_in_pixels", "rotation", "scale")


def _draw_display_transforms(layout: UILayout, stored: BlockrigModel) -> None:
    for display in stored.displays:
        label = UILayout.enum_item_name(display, "context", display.context)
        body = section(layout, label, display.context)
        if body is None:
            continue
        fields(body, display, "translation", "rotation", "scale", "rotation_pivot", "scale_pivot")
        if display.context == "gui":
            checkboxes(body, display, "fit_to_frame")
        button(body, "blockrig.toggle_display", {"where": display.context}, text="Remove", icon="X")
    layout.operator_menu_enum("blockrig.toggle_display", "where", icon="ADD")


class BLOCKRIG_PT_equipment(ModelPanel):
    """A table that says for each slot whether the game will show equipment on the entity, and why not."""

    bl_label = "Equipment"
    bl_parent_id = "BLOCKRIG_PT_pack"
    bl_options = {"DEFAULT_CLOSED"}
    family = "bedrock"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return target_of(armature).has(Feature.ENTITY_PACK) and settings.of_model(armature).pack in ("none", "entity")

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...core.formats.bedrock.entity.equipment import Shows
        from ...scene.bedrock import read_settings

        icons: dict[Shows, Any] = {Shows.YES: "CHECKMARK", Shows.PARTLY: "ERROR", Shows.NO: "CANCEL"}
        wearer = read_settings.wearer(armature)
        table = layout.box()
        for row in wearer.table():
            column = table.column(align=True)
            split = column.split(factor=0.6)
            split.label(text=row.slot, icon=icons[row.shows])
            split.label(text={Shows.YES: "Yes", Shows.PARTLY: "Partly", Shows.NO: "No"}[row.shows])
            if row.why:
                paragraph(column, context, row.why)
        if wearer.missing_bones() or wearer.missing_locators():
            layout.operator("blockrig.add_missing_bones", icon="BONE_DATA")
        switches = ("uses_equipment", "enable_attachables", "hide_armor", "held_item_ignores_lighting")
        checkboxes(layout, settings.of_model(armature), *switches)


def next_step(armature: Object, archive: str, was_sent: bool) -> str:
    """Return how to get what was exported into the game."""
    stored = settings.of_model(armature)
    if not target_of(armature).has(Feature.ENTITY_PACK):
        return "These files belong in the resources of a mod that uses GeckoLib."
    if was_sent:
        return "In a world's settings, activate the pack and allow cheats. After a change, open the world again."
    if archive:
        template = 'Double-click "{name}". Then activate the pack in a world\'s settings, and allow cheats.'
        return translated(template, name=archive)
    if stored.pack == "none":
        return "These files are no pack by themselves. For one, use File > Export > Minecraft Add-on."
    return "Click Send to Minecraft, or tick Archive in the Pack panel to get a file to share."


CLASSES = (BLOCKRIG_PT_pack, *mob.CLASSES, BLOCKRIG_PT_equipment)
