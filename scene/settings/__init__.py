"""The settings that Blockrig stores in a .blend, each on the data that it describes.

Blender stores an enum by its number and a setting by its name, so neither may ever change.
No setting has a callback: Blender 4 never lets go of one, and then crashes at exit as a Python module.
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
from . import epicfight, versions
from .clip import CLIP_CLASSES, BlockrigClip, BlockrigEvent, BlockrigExpression
from .common import BlockrigBoneName, choices, target_items
from .model import JAVA_PACKS, WIDE_ROTATIONS, BlockrigDisplay, BlockrigInput, BlockrigModel
from .parts import BlockrigBone, BlockrigObject

__all__ = [
    "CLIP_CLASSES",
    "JAVA_PACKS",
    "WIDE_ROTATIONS",
    "BlockrigClip",
    "BlockrigDisplay",
    "BlockrigExpression",
    "BlockrigModel",
    "choices",
    "target_items",
]

_CLASSES = (
    BlockrigEvent,
    BlockrigExpression,
    BlockrigInput,
    BlockrigBoneName,
    *epicfight.CLASSES,
    BlockrigClip,
    BlockrigDisplay,
    BlockrigModel,
    BlockrigBone,
    BlockrigObject,
)
_OWNERS = {
    "Action": BlockrigClip,
    "Armature": BlockrigModel,
    "Bone": BlockrigBone,
    "EditBone": BlockrigBone,
    "Object": BlockrigObject,
}


@contextmanager
def registered() -> Iterator[None]:
    """Make the settings readable, unless this or an installed copy of Blockrig has already."""
    with ExitStack() as undo:
        if "blockrig" not in Action.bl_rna.properties:
            for group in _CLASSES:
                bpy.utils.register_class(group)
                undo.callback(bpy.utils.unregister_class, group)
            for owner, stored in _OWNERS.items():
                getattr(bpy.types, owner).blockrig = PointerProperty(type=stored)
                undo.callback(delattr, getattr(bpy.types, owner), "blockrig")
        yield


@contextmanager
def in_use() -> Iterator[None]:
    """Around an export or an import: readable and up to date, also where the add-on is not enabled."""
    with registered():
        versions.upgrade()
        yield


def stored_json(text: str, culprit: str) -> Json:
    return json_read.parse(text.encode(), Path(culprit)).content if text else {}


def as_stored(fields: Json) -> str:
    return json.dumps(fields) if fields else ""


def of_model(armature: Object) -> BlockrigModel:
    return armature.data.blockrig  # type: ignore[union-attr, no-any-return]


def of_action(action: Action) -> BlockrigClip:
    return action.blockrig  # type: ignore[attr-defined, no-any-return]


def of_bone(bone: Bone | EditBone) -> BlockrigBone:
    return bone.blockrig  # type: ignore[union-attr, no-any-return]


def of_object(obj: Object) -> BlockrigObject:
    return obj.blockrig  # type: ignore[attr-defined, no-any-return]
