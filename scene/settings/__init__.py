"""The settings that Blockrig stores in a .blend, as the property `blockrig` of armatures, actions, bones and objects.

`model.py`, `clip.py` and `parts.py` have the settings that any target can use. Those of one family of formats are in
the module of that name, and are mixed into the same groups.

Blender stores a setting by its name and an enum item by its number, so neither may ever change.
Only the properties of `in_pixels.py` have callbacks, and that module says why no others may.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.props import PointerProperty
from bpy.types import Action, Bone, EditBone, Object

from ...core.files import json_read
from ...core.files.json_read import Json
from . import bedrock, epicfight, java, retargeting, versions
from .bedrock import BlockrigDisplay, BlockrigEvent, BlockrigExpression
from .clip import BlockrigClip, BlockrigSharedClip
from .common import BlockrigBoneName, enum_items, target_items
from .model import WIDE_ROTATIONS, BlockrigModel
from .parts import BlockrigBone, BlockrigObject

__all__ = [
    "WIDE_ROTATIONS",
    "BlockrigClip",
    "BlockrigDisplay",
    "BlockrigEvent",
    "BlockrigExpression",
    "BlockrigModel",
    "BlockrigObject",
    "enum_items",
    "target_items",
]

# A group must be registered before any group that holds it.
_CLASSES = (
    BlockrigBoneName,
    *bedrock.CLASSES,
    *epicfight.CLASSES,
    *java.CLASSES,
    *retargeting.CLASSES,
    BlockrigClip,
    BlockrigSharedClip,
    BlockrigModel,
    BlockrigBone,
    BlockrigObject,
)
_GROUP_BY_OWNER_TYPE = {
    "Action": BlockrigClip,
    "Armature": BlockrigModel,
    "Bone": BlockrigBone,
    "EditBone": BlockrigBone,
    "Object": BlockrigObject,
}


@contextmanager
def registered() -> Iterator[None]:
    """Register the settings while the context lasts, unless this or another copy of Blockrig already has."""
    with ExitStack() as undo:
        if "blockrig" not in Action.bl_rna.properties:
            for group in _CLASSES:
                bpy.utils.register_class(group)
                undo.callback(bpy.utils.unregister_class, group)
            for type_name, owned_group in _GROUP_BY_OWNER_TYPE.items():
                owner_type = getattr(bpy.types, type_name)
                owner_type.blockrig = PointerProperty(type=owned_group)
                undo.callback(delattr, owner_type, "blockrig")
        yield


@contextmanager
def registered_and_upgraded() -> Iterator[None]:
    """Make the settings readable and up to date for an export or an import, even if the add-on is not enabled."""
    with registered():
        versions.upgrade()
        yield


def parse_stored_json(text: str, culprit: str) -> Json:
    """Return the JSON object that a text setting holds. An empty text gives an empty object.

    Raise `BlockrigError` if the text cannot be parsed. Its finding has `culprit` in place of a file's name.
    """
    if not text:
        return {}
    return json_read.parse(text.encode(), Path(culprit)).content


def json_to_store(fields: Json) -> str:
    """Return a JSON object as the text for a setting. An empty object gives an empty text."""
    return json.dumps(fields) if fields else ""


def of_model(armature: Object) -> BlockrigModel:
    """Return the settings of an armature object's model. They are stored on its data."""
    return armature.data.blockrig  # type: ignore[union-attr, no-any-return]


def of_action(action: Action) -> BlockrigClip:
    """Return the settings of the clip that an action becomes."""
    return action.blockrig  # type: ignore[attr-defined, no-any-return]


def of_bone(bone: Bone | EditBone) -> BlockrigBone:
    """Return the settings of a bone."""
    return bone.blockrig  # type: ignore[union-attr, no-any-return]


def of_object(obj: Object) -> BlockrigObject:
    """Return the settings of a cube, mesh or locator."""
    return obj.blockrig  # type: ignore[attr-defined, no-any-return]
