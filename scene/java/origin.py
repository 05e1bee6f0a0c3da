"""Stores and reads the file that a model was imported from."""

import json
from dataclasses import asdict, dataclass

from bpy.types import Object

from ...core.files.json_read import Json
from .. import settings


@dataclass(frozen=True)
class Origin:
    """An imported model."""

    identifier: str
    """It is empty if the file lay in no pack."""
    name: str
    """The name that the model got in Blender."""
    document: Json
    elements: list[Json]
    """Its own, or else its parents'."""
    groups: list[str]
    """The bone that each element got."""
    textures: dict[str, str]
    """The id that each of its variables and its parents' leads to."""
    display: Json
    fields: Json
    is_flat: bool


def store_origin(armature: Object, origin: Origin) -> None:
    """Keep what a model was imported from in the .blend."""
    settings.of_model(armature).java_model = json.dumps(asdict(origin))


def origin_of(armature: Object) -> Origin | None:
    """Return what a model was imported from, or None if it was not imported as a model of Java Edition."""
    stored = settings.of_model(armature).java_model
    return Origin(**json.loads(stored)) if stored else None
