"""Entries in Blender's own menus."""

from bpy.types import Context, Menu

from .base import button


def draw_export_entries(menu: Menu, _context: Context) -> None:
    assert menu.layout
    menu.layout.operator("blockrig.export_bedrock_geometry", text="Bedrock Geometry (.geo.json)")
    menu.layout.operator("blockrig.export_bedrock_animation", text="Bedrock Animation (.animation.json)")
    menu.layout.operator("blockrig.export_epicfight", text="Epic Fight / TiedUp Animation (.json)")


def draw_import_entries(menu: Menu, _context: Context) -> None:
    assert menu.layout
    menu.layout.operator("blockrig.import_files", text="Minecraft Model, Animation or Pack (.json, .mcpack)")
    menu.layout.operator("blockrig.convert_mcblend", text="Mcblend Project in This File")


def draw_add_entry(menu: Menu, _context: Context) -> None:
    assert menu.layout
    menu.layout.menu("BLOCKRIG_MT_add", icon="MESH_CUBE")


class BLOCKRIG_MT_add(Menu):
    bl_label = "Blockrig"

    def draw(self, _context: Context | None) -> None:
        assert self.layout
        self.layout.operator_enum("blockrig.add_model", "kind")
        self.layout.separator()
        self.layout.operator("blockrig.add_cube", text="Cube", icon="MESH_CUBE")
        self.layout.menu("BLOCKRIG_MT_add_locator", text="Locator", icon="EMPTY_ARROWS")


class BLOCKRIG_MT_add_locator(Menu):
    bl_label = "Add Locator"

    def draw(self, _context: Context | None) -> None:
        assert self.layout
        for name, text in (
            ("locator", "For Effects"),
            ("lead", "lead: Where a Lead Is Tied"),
            ("lead_hold", "lead_hold: Where It Holds One"),
        ):
            button(self.layout, "blockrig.add_locator", {"name": name}, text=text)


CLASSES = (BLOCKRIG_MT_add, BLOCKRIG_MT_add_locator)
