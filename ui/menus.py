"""Entries in Blender's own menus."""

from bpy.types import Context, Menu


def draw_export_entries(menu: Menu, _context: Context) -> None:
    assert menu.layout
    menu.layout.operator("blockrig.export_bedrock_geometry", text="Bedrock Geometry (.geo.json)")
    menu.layout.operator("blockrig.export_bedrock_animation", text="Bedrock Animation (.animation.json)")
    menu.layout.operator("blockrig.export_epicfight", text="Epic Fight / TiedUp Animation (.json)")
