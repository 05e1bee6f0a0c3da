"""Draws the short lists among the Epic Fight and TiedUp settings, with a box for each entry.

`owner` is always a property group, and `list_name` is the name of one of its collection properties.
"""

from collections.abc import Iterator
from typing import Any

from bpy.types import UILayout

from ...operators.epicfight.lists import OWNER_MEMBER
from ..widgets import button


def owner_row(layout: UILayout, owner: Any) -> UILayout:
    """Return a new row whose buttons and menus work on `owner`."""
    row = layout.row(align=True)
    row.context_pointer_set(OWNER_MEMBER, owner)
    return row


def entry_boxes(layout: UILayout, owner: Any, list_name: str, *, heading: str) -> Iterator[tuple[Any, UILayout]]:
    """Yield each entry with a new box for it. The box starts with the entry's property `heading` and an X button."""
    for index, entry in enumerate(getattr(owner, list_name)):
        box = layout.box().column()
        row = owner_row(box, owner)
        row.use_property_split = False
        row.prop(entry, heading, text="")
        remove_button(row, list_name, index)
        yield entry, box


def remove_button(row: UILayout, list_name: str, index: int) -> None:
    """Draw the X button that removes one entry. `row` must come from `owner_row`."""
    button(row, "blockrig.remove_entry", {"listing": list_name, "index": index}, text="", icon="X", emboss=False)


def add_button(layout: UILayout, owner: Any, list_name: str, text: str) -> None:
    """Draw the button that adds an entry to the list."""
    button(owner_row(layout, owner), "blockrig.add_entry", {"listing": list_name}, text=text, icon="ADD")
