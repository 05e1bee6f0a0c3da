"""Stands in for the game's player, who holds or wears an attachable but is in few packs."""

import json
from functools import cache, partial
from pathlib import Path

from ....files.file_tree import PackFile
from ....files.json_read import Json
from ....report.findings import Report
from ..entity import humanoid
from ..entity.definition import ROOTS
from ..merge import GEOMETRY_FIELD
from .definition import Definition, read_definition
from .packs import Packs
from .stage import PLAYER

_STRIDE = "math.cos(query.modified_distance_moved * 38.17) * query.modified_move_speed * 60"
_SWING = "math.sin(variable.attack_time * 180)"
_THIRD_PERSON = {
    "rightArm": {"rotation": [f"-15 * variable.is_holding_right - 0.5 * {_STRIDE} - 70 * {_SWING}", 0, 0]},
    "leftArm": {"rotation": [f"-15 * variable.is_holding_left + 0.5 * {_STRIDE}", 0, 0]},
    "rightLeg": {"rotation": [_STRIDE, 0, 0]},
    "leftLeg": {"rotation": [f"-{_STRIDE}", 0, 0]},
}
_FIRST_PERSON = {"rightArm": humanoid.FIRST_PERSON_ARM} | {
    bone: {"position": humanoid.FIRST_PERSON_ITEM} for bone in humanoid.HANDS.values()
}
_FIRST_PERSON_SWING = {"rightArm": {"position": [f"-6 * {_SWING}", 0, 0], "rotation": [f"-40 * {_SWING}", 0, 0]}}
"""The swings and the stride only resemble the game's."""


@cache
def plain_player() -> Definition:
    """Return a player without a texture, which walks, swings its arm and has the game's first-person pose."""
    files = {
        f"{folder}/player.json": PackFile(Path(folder, "player.json"), partial(str.encode, json.dumps(document)))
        for folder, document in _documents().items()
    }
    packs = Packs([files], [], (), Report())
    return read_definition(packs.definitions[PLAYER], packs, Report())


def _documents() -> dict[str, Json]:
    """Return the one file of each folder."""
    bones: dict[str, Json] = {}
    for name, (parent, pivot) in humanoid.pivots().items():
        bones[name] = {"name": name, "pivot": pivot} | ({"parent": parent} if parent else {})
    for name, (origin, size, corner) in humanoid.limbs().items():
        bones[name]["cubes"] = [{"origin": origin, "size": size, "uv": corner}]
    geometry = {"description": {"identifier": "geometry.holder"}, "bones": list(bones.values())}
    description = {
        "identifier": PLAYER,
        "geometry": {"default": "geometry.holder"},
        "animations": {name: f"animation.holder.{name}" for name in ("third", "first", "swing")},
        "scripts": {
            "variables": {"variable.attack_time": "public"},
            "animate": [
                {"third": "!query.is_first_person"},
                {"first": "query.is_first_person"},
                {"swing": "query.is_first_person"},
            ],
        },
        "render_controllers": ["controller.render.holder"],
    }
    clips = {
        "animation.holder.third": {"loop": True, "bones": _THIRD_PERSON},
        "animation.holder.first": {"loop": True, "bones": _FIRST_PERSON},
        "animation.holder.swing": {"loop": True, "bones": _FIRST_PERSON_SWING},
    }
    shown = [{"*": "!query.is_first_person"}, {"rightArm": "!query.is_first_person || !query.is_item_equipped"}]
    controller = {"geometry": "Geometry.default", "part_visibility": shown}
    return {
        "entity": {"format_version": "1.10.0", ROOTS["entity"]: {"description": description}},
        "models": {"format_version": "1.12.0", GEOMETRY_FIELD: [geometry]},
        "animations": {"animations": clips},
        "render_controllers": {"render_controllers": {"controller.render.holder": controller}},
    }
