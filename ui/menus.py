"""Blockrig's entries in File > Export, File > Import and the Add menu."""

from itertools import chain

from bpy.types import Context, Menu, UILayout

from ..operators.editing.adding import offered_starters
from ..operators.importing import DROP_SUFFIXES
from ..operators.texts import translated
from .families import all_uis
from .widgets import button

_LOCATOR_LABELS = {
    "locator": "For Effects",
    "lead": "lead: Where a Lead Is Tied",
    "lead_hold": "lead_hold: Where It Holds One",
}
"""The entries of the Add Locator menu, by the name that the new locator gets."""


def draw_export_entries(menu: Menu, _context: Context) -> None:
    """Draw the export dialogs of every family into File > Export."""
    assert menu.layout
    families = all_uis().values()
    for entries in ([each.finished_entries for each in families], [each.export_entries for each in families]):
        menu.layout.separator()
        for entry in chain.from_iterable(entries):
            menu.layout.operator(entry.operator, text=entry.text)


def draw_import_entries(menu: Menu, _context: Context) -> None:
    """Draw the import dialog and the Mcblend conversion into File > Import."""
    assert menu.layout
    suffixes = ", ".join(DROP_SUFFIXES)
    menu.layout.operator(
        "blockrig.import_files", text=translated("Minecraft Model, Animation or Pack ({suffixes})", suffixes=suffixes)
    )
    menu.layout.operator("blockrig.convert_mcblend", text="Mcblend Project in This File")


def draw_add_entry(menu: Menu, _context: Context) -> None:
    """Draw the Blockrig submenu into the 3D Viewport's Add menu."""
    assert menu.layout
    menu.layout.menu("BLOCKRIG_MT_add", icon="MESH_CUBE")


def draw_starters(layout: UILayout) -> None:
    """Draw a button for each model to start from."""
    for starter in offered_starters():
        button(layout, "blockrig.add_model", {"kind": starter.id}, text=starter.label, icon=starter.icon)


class BLOCKRIG_MT_add(Menu):
    """Add a model to start from, or a cube or locator on the active bone"""

    bl_label = "Blockrig"

    def draw(self, _context: Context | None) -> None:
        assert self.layout
        draw_starters(self.layout)
        self.layout.separator()
        self.layout.operator("blockrig.add_cube", text="Cube", icon="MESH_CUBE")
        self.layout.menu("BLOCKRIG_MT_add_locator", text="Locator", icon="EMPTY_ARROWS")


class BLOCKRIG_MT_add_locator(Menu):
    """Add a point on the active bone where effects or leads attach"""

    bl_label = "Add Locator"

    def draw(self, _context: Context | None) -> None:
        assert self.layout
        for name, label in _LOCATOR_LABELS.items():
            button(self.layout, "blockrig.add_locator", {"name": name}, text=label)


CLASSES = (BLOCKRIG_MT_add, BLOCKRIG_MT_add_locator)
