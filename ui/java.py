"""The panels and the menu entry for the block and item models of Java Edition."""

from bpy.types import Context, Object, UILayout

from ..operators.java import VIEWS, shown_view
from ..operators.texts import translated
from ..scene import settings
from ..scene.settings.bedrock.gear import EVERY_ADJUSTMENT
from .base import ModelPanel, folder_name
from .families import FamilyUI, MenuEntry
from .widgets import button, checkboxes, fields, section


class BLOCKRIG_PT_resource_pack(ModelPanel):
    """The version of the game, and what the model is in it."""

    bl_label = "Pack"
    family = "java"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        layout.prop(stored, "game_version", text="Version")
        layout.prop(stored, "resource_pack")
        if stored.resource_pack != "none":
            layout.prop(
                stored, "replaces", placeholder="Such as stone" if stored.resource_pack == "block" else "No item"
            )
            if stored.resource_pack == "block":
                layout.prop(stored, "facing")
            checkboxes(layout, stored, "archive")
        body = section(layout, "Textures", "java_textures")
        if body is None:
            return
        body.prop(stored, "particle_image")
        for index, texture in enumerate(stored.java_textures):
            box = body.box()
            row = box.row(align=True)
            row.prop(texture, "image", text="")
            if not texture.imported:
                button(row, "blockrig.toggle_animated_texture", {"index": index}, text="", icon="X")
            box.prop(texture, "frame_time")
            if texture.frame_time:
                checkboxes(box, texture, "interpolate")
        body.operator("blockrig.toggle_animated_texture", icon="ADD")


class BLOCKRIG_PT_display(ModelPanel):
    """The preset of the display slots, a button that previews each, and the numbers of the one that is previewed."""

    bl_label = "Display"
    bl_options = {"DEFAULT_CLOSED"}
    family = "java"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored, shown = settings.of_model(armature), shown_view(armature)
        preset = UILayout.enum_item_name(stored, "held_as", stored.held_as)
        layout.operator_menu_enum(
            "blockrig.set_display", "preset", text=translated("Shown As: {preset}", preset=preset)
        )
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for view, label, _ in VIEWS:
            button(grid, "blockrig.preview_display", {"view": view}, text=label, depress=view == shown)
        grid.operator("blockrig.remove_preview", text="No Preview", icon="X")
        if shown:
            fields(layout, getattr(stored, EVERY_ADJUSTMENT[shown]), "location_in_pixels", "rotation", "scale")
        for display in stored.displays:
            body = section(layout, UILayout.enum_item_name(display, "context", display.context), display.context)
            if body:
                fields(body, display, "translation", "rotation", "scale")
                button(body, "blockrig.toggle_display", {"where": display.context}, text="Remove", icon="X")
        layout.operator_menu_enum("blockrig.toggle_display", "where", text="Type a Slot's Numbers", icon="ADD")


def _draw_mesh(layout: UILayout, _armature: Object, obj: Object) -> None:
    stored = settings.of_object(obj)
    fields(layout, stored, "light_emission", "tint_index")
    if stored.tint_index >= 0:
        layout.prop_menu_enum(stored, "tinted_sides")
    checkboxes(layout, stored, "shade")


def _next_step(armature: Object, archive: str, was_sent: bool) -> str:
    if was_sent:
        return "In the game, switch it on under Options > Resource Packs. After a change, press F3 and T."
    if settings.of_model(armature).resource_pack == "none":
        return "These files are no pack by themselves. For one, choose Item or Block in the Pack panel."
    template = 'Put "{name}" into the game\'s folder resourcepacks, and switch it on under Options > Resource Packs.'
    return translated(template, name=archive or folder_name(armature))


UI = FamilyUI(
    classes=(BLOCKRIG_PT_resource_pack, BLOCKRIG_PT_display),
    finished_entries=(MenuEntry("blockrig.export_resource_pack", "Minecraft Java Resource Pack (.zip)"),),
    export_entries=(MenuEntry("blockrig.export_java", "Java Block / Item Model (pack folder)"),),
    draw_mesh=_draw_mesh,
    next_step=_next_step,
)
