"""Stamps stored settings with their data version, and brings those of an older version up to date.

The data version is independent of Blockrig's release number. Armatures, actions and objects each carry their own, so
it travels with them when they are appended. The settings of bones and scene clips have the version of their armature.
"""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import ID, Armature


def _to_version_2(owner: Any) -> None:
    """Untick Enable Attachables on an imported entity that never had it, unless the user has asked for equipment.

    Version 1 left it ticked. The default of each new setting means what version 1 did without it.
    """
    stored = owner.blockrig
    entity = getattr(stored, "imported_entity", "")
    if '"minecraft:client_entity"' in entity and '"enable_attachables"' not in entity and not stored.uses_equipment:
        stored.enable_attachables = False


MIGRATIONS: list[Callable[[ID], None]] = [_to_version_2]
"""The functions that update an armature, an action or an object: the first from version 1 to 2, the next to 3."""


def current_version() -> int:
    """Return the data version that this release of Blockrig writes."""
    return 1 + len(MIGRATIONS)


def data_blocks() -> Iterator[Any]:
    """Yield every data-block of the open file that can have settings: the armatures, actions and objects."""
    yield from bpy.data.armatures
    yield from bpy.data.actions
    yield from bpy.data.objects


def has_settings(owner: Any) -> bool:
    """Return whether a data-block or a bone has stored settings. Unlike reading `owner.blockrig`, this adds none."""
    return bool(owner.is_property_set("blockrig", ghost=False))


def is_newer(owner: Any) -> bool:
    """Return whether a data-block's settings were saved by a later data version than this release knows."""
    return has_settings(owner) and owner.blockrig.data_version > current_version()


@persistent  # type: ignore[untyped-decorator]
def stamp(*_arguments: object) -> None:
    """Before saving, give the current version to all settings that have none, since this release made them."""
    for owner in _owners_with_settings():
        if not owner.blockrig.is_property_set("data_version"):
            owner.blockrig.data_version = current_version()


@persistent  # type: ignore[untyped-decorator]
def upgrade(*_arguments: object) -> None:
    """Run the migrations on all settings of an older version.

    This runs after loading a file, and before each export or import, since data can be appended or linked at any time.
    """
    for owner in _owners_with_settings():
        stored = owner.blockrig
        while stored.is_property_set("data_version") and stored.data_version < current_version():
            version = max(stored.data_version, 1)
            MIGRATIONS[version - 1](owner)
            stored.data_version = version + 1


def _owners_with_settings() -> Iterator[Any]:
    """Yield the data-blocks that have settings, either themselves or on a bone."""
    for owner in data_blocks():
        if has_settings(owner) or (isinstance(owner, Armature) and any(map(has_settings, owner.bones))):
            yield owner
