"""The properties and enum items that several groups of settings use."""

from collections.abc import Iterable
from typing import Any

from bpy.props import FloatVectorProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.targets import Target

EnumItem = tuple[str, str, str, int]
"""An item of an `EnumProperty`: its identifier, its label, its tooltip, and the number that a .blend stores."""


def foreign_fields() -> Any:
    """Return the hidden property that keeps the imported fields which have no setting, so that an export has them."""
    return StringProperty(description="Imported fields that Blockrig has no setting for, as JSON", options={"HIDDEN"})


def opening_pose() -> Any:
    """Return the hidden property with the location, the quaternion and the scale that something was imported with."""
    return FloatVectorProperty(description="The pose in which the entity stands", size=10, options={"HIDDEN"})


def enum_items(*names: str) -> list[EnumItem]:
    """Return enum items for words of the game. They are numbered by their position, so a new one must go last."""
    return [(name, name.replace("_", " ").title(), "", number) for number, name in enumerate(names)]


def target_items(targets: Iterable[Target]) -> list[EnumItem]:
    """Return the items of a Target menu that offers these targets."""
    return [(target.id, target.label, target.description, target.number) for target in targets]


class BlockrigBoneName(PropertyGroup):
    """An entry of a list of bones. Its `name` is the name of the bone."""
