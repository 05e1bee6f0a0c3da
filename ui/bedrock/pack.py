"""The Pack panel: what a Bedrock or GeckoLib pack makes of the model, and whether equipment will show on it."""

from bpy.types import Context, Menu, Object, UILayout

from ...scene import settings
from ..base import ModelPanel, button, checkboxes, has_cubes, paragraph, section


class BLOCKRIG_MT_bindings(Menu):
    bl_label = "Bind To"

    def draw(self, _context: Context | None) -> None:
        from ...core.formats.bedrock.entity import humanoid
        from ...core.formats.bedrock.entity.equipment import BONES

        assert self.layout
        for binding, text in (
            ("", "Nothing"),
            (humanoid.BY_SLOT, "The Hand That Holds It"),
            *zip(BONES, BONES, strict=True),
        ):
            button(self.layout, "blockrig.set_binding", {"binding": binding}, text=text)


class BLOCKRIG_PT_pack(ModelPanel):
    bl_label = "Pack"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return has_cubes(armature)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...core.formats.bedrock.entity.definition import default_material
        from ...core.formats.bedrock.identifiers import model_name

        stored = settings.of_model(armature)
        if stored.target == "geckolib":
            layout.prop(stored, "pack")
            checkboxes(layout, stored, "geckolib_5", *["archive"] * (stored.pack != "none"))
            return
        if stored.variant_of:
            for name in ("variant_of", "variant_condition", "material"):
                layout.prop(stored, name)
            paragraph(layout, context, f'It is exported along with "{stored.variant_of.name}", into that pack.')
            return
        layout.prop(stored, "pack")
        if stored.pack == "none":
            layout.prop(stored, "variant_of")
            return
        name = model_name(stored.name or armature.name)
        layout.prop(stored, "game_id", placeholder=f"{stored.namespace or name}:{name}")
        layout.prop(stored, "display_name", text="Shown As", placeholder=name.replace("_", " ").title())
        if stored.pack != "block":
            layout.prop(stored, "material", placeholder=default_material(stored.pack))
        if stored.pack == "armor":
            layout.prop(stored, "armor_slot")
        is_attachable = stored.pack in ("item", "armor")
        checkboxes(layout, stored, "behavior_pack", "archive", *["as_modelled"] * is_attachable)
        if is_attachable:
            row = layout.row(align=True)
            row.operator("blockrig.preview_on_holder", icon="ARMATURE_DATA")
            row.operator("blockrig.remove_preview", text="", icon="X")
        if stored.pack == "block":
            _draw_displays(layout, stored)


def _draw_displays(layout: UILayout, stored: settings.BlockrigModel) -> None:
    for display in stored.displays:
        if body := section(layout, UILayout.enum_item_name(display, "context", display.context), display.context):
            for name in ("translation", "rotation", "scale", "rotation_pivot", "scale_pivot"):
                body.prop(display, name)
            checkboxes(body, display, *["fit_to_frame"] * (display.context == "gui"))
            button(body, "blockrig.toggle_display", {"where": display.context}, text="Remove", icon="X")
    layout.operator_menu_enum("blockrig.toggle_display", "where", icon="ADD")


class BLOCKRIG_PT_equipment(ModelPanel):
    bl_label = "Equipment"
    bl_parent_id = "BLOCKRIG_PT_pack"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        stored = settings.of_model(armature)
        return stored.target == "bedrock" and stored.pack in ("none", "entity")

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        from ...core.formats.bedrock.entity.equipment import Shows
        from ...scene.bedrock import read_settings

        icons = {Shows.YES: "CHECKMARK", Shows.PARTLY: "ERROR", Shows.NO: "CANCEL"}
        wearer = read_settings.wearer(armature)
        table = layout.box()
        for row in wearer.table():
            column = table.column(align=True)
            split = column.split(factor=0.6)
            split.label(text=row.slot, icon=icons[row.shows])  # type: ignore[arg-type]
            split.label(text=row.shows.title())
            if row.why:
                paragraph(column, context, row.why)
        if wearer.missing_bones() or wearer.missing_locators():
            layout.operator("blockrig.add_missing_bones", icon="BONE_DATA")
        names = ("uses_equipment", "enable_attachables", "hide_armor", "held_item_ignores_lighting")
        checkboxes(layout, settings.of_model(armature), *names)


CLASSES = (BLOCKRIG_MT_bindings, BLOCKRIG_PT_pack, BLOCKRIG_PT_equipment)
