"""Copies settings into plain values and puts them back, so that a failed import can leave them as they were."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from bpy.types import PropertyGroup

from .versions import data_blocks, has_settings


def values_of(group: Any) -> dict[str, Any]:
    """Return the settings of a property group that have been set. Groups become dictionaries, and arrays lists."""
    values = {}
    for name, _description in _properties_of(group):
        if group.is_property_set(name, ghost=False):
            values[name] = _plain_value(getattr(group, name))
    return values


def restore(group: Any, values: dict[str, Any]) -> None:
    """Give a property group the `values` that `values_of` returned, and unset all its other settings."""
    for name, description in _properties_of(group):
        if name not in values:
            group.property_unset(name)
        elif description.type == "COLLECTION":
            collection = getattr(group, name)
            collection.clear()
            for item_values in values[name]:
                restore(collection.add(), item_values)
        elif isinstance(values[name], dict):
            restore(getattr(group, name), values[name])
        else:
            setattr(group, name, values[name])


def remember_all(undo: ExitStack) -> None:
    """Make `undo` restore the present settings of every armature, bone, action and object."""
    blocks = list(data_blocks())
    before = {key: values_of(owner.blockrig) for key, owner in _with_settings_by_key(blocks)}

    def put_back() -> None:
        for key, owner in _with_settings_by_key(blocks):
            old_values = before.get(key, {})
            if values_of(owner.blockrig) != old_values:
                restore(owner.blockrig, old_values)

    undo.callback(put_back)


def _properties_of(group: Any) -> list[tuple[str, Any]]:
    """Return the name and Blender's description of each setting of a group."""
    # The first property of any group is `rna_type`, which is not a setting.
    return [(name, each) for name, each in group.bl_rna.properties.items()[1:] if not each.is_skip_save]


def _plain_value(value: Any) -> Any:
    if isinstance(value, PropertyGroup):
        return values_of(value)
    if hasattr(value, "__len__") and not isinstance(value, str):
        return [_plain_value(item) for item in value]
    return value


def _with_settings_by_key(blocks: list[Any]) -> Iterator[tuple[tuple[int, str], Any]]:
    """Yield each of these data-blocks and their bones that has settings, after a key by which to find it again."""
    for block in blocks:
        if has_settings(block):
            yield (block.session_uid, ""), block
        # A bone is known by its name, because Edit mode replaces the bones with new ones.
        for bone in getattr(block, "bones", ()):
            if has_settings(bone):
                yield (block.session_uid, bone.name), bone
