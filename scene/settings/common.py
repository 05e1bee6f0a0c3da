"""What the groups of settings share."""

from collections.abc import Iterable
from typing import Any

from bpy.props import StringProperty
from bpy.types import PropertyGroup

from ...core.targets import Target


def foreign_fields() -> Any:
    return StringProperty(description="Imported fields that Blockrig does not model, as JSON", options={"HIDDEN"})


def choices(*names: str) -> list[tuple[str, str, str, int]]:
    """Enum items for the game's own words. They are stored by position, so new ones go last."""
    return [(name, name.replace("_", " ").title(), "", number) for number, name in enumerate(names)]


def target_items(targets: Iterable[Target]) -> list[tuple[str, str, str, int]]:
    """Return the items of a Target menu that offers these targets."""
    return [(target.id, target.label, target.description, target.number) for target in targets]


class BlockrigBoneName(PropertyGroup):
    """An item of a list of bones. `name` is the bone's."""
