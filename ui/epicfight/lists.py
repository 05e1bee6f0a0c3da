"""Short lists of settings, drawn as a box for each entry."""

from collections.abc import Iterator
from typing import Any

from bpy.types import UILayout

from ...operators.epicfight import OWNER
from ..base import button


def owned_by(layout: UILayout, owner: Any) -> UILayout:
    """A row whose buttons and menus work on `owner`."""
    row = layout.row(align=True)
    row.context_pointer_set(OWNER, owner)
    return row


def entries(layout: UILayout, owner: Any, listing: str, title: str) -> Iterator[tuple[Any, UILayout]]:
    """Each entry with its box, which is headed by the setting `title` and a button to remove it."""
    for index, entry in enumerate(getattr(owner, listing)):
        box = layout.box().column()
        row = owned_by(box, owner)
        row.use_property_split = False
        row.prop(entry, title, text="")
        remove_button(row, listing, index)
        yield entry, box


def remove_button(row: UILayout, listing: str, index: int) -> None:
    button(row, "blockrig.remove_entry", {"listing": listing, "index": index}, text="", icon="X", emboss=False)


def add_button(layout: UILayout, owner: Any, listing: str, text: str) -> None:
    button(owned_by(layout, owner), "blockrig.add_entry", {"listing": listing}, text=text, icon="ADD")


def props(layout: UILayout, owner: Any, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)
