"""Stand-ins for the game's plainest parents, so that most models can be read without the game's files."""

from collections.abc import Sequence
from functools import cache

from ...files.json_read import Json
from .boxes import SIDES
from .display import BLOCK_PRESET, FLAT_ITEM, HANDHELD_ITEM

FLAT = "minecraft:builtin/generated"
"""The parent from whose children's layers the game builds a flat item."""
_BLOCK = "minecraft:block/block"
_AROUND = ("north", "east", "south", "west")


def _box(top: str, bottom: str, around: str, low: float = 0, high: float = 16, **others: str) -> Json:
    variables = dict.fromkeys(_AROUND, around) | {"up": top, "down": bottom} | others
    faces = {side: {"texture": f"#{variables[side]}"} for side in SIDES}
    for side, face in faces.items():
        if (side != "up" or high == 16) and (side != "down" or low == 0):
            face["cullface"] = side
    element = {"from": [0, low, 0], "to": [16, high, 16], "faces": faces}
    return {"parent": _BLOCK, "textures": {"particle": f"#{variables['north']}"}, "elements": [element]}


def _sheet(variable: str, start: Sequence[float], end: Sequence[float], **fields: object) -> Json:
    sides = ("east", "west") if start[0] == end[0] else ("north", "south")
    faces = {side: {"uv": [0, 0, 16, 16], "texture": f"#{variable}"} for side in sides}
    return {"from": list(start), "to": list(end), "shade": False, "faces": faces, **fields}


def _plant(variable: str, elements: list[Json]) -> Json:
    return {"ambientocclusion": False, "textures": {"particle": f"#{variable}"}, "elements": elements}


def _tinted(model: Json) -> Json:
    for element in model["elements"]:
        for face in element["faces"].values():
            face["tintindex"] = 0
    return model


def _cross() -> Json:
    turn = {"origin": [8, 8, 8], "axis": "y", "angle": 45, "rescale": True}
    spans = ((0.8, 0, 8), (15.2, 16, 8)), ((8, 0, 0.8), (8, 16, 15.2))
    return _plant("cross", [_sheet("cross", *span, rotation=turn) for span in spans])


def flat_elements(layers: Sequence[str]) -> list[Json]:
    """Return the front and the back of a flat item with these variables. The game also gives each texel sides."""
    return [
        {
            "name": layer,
            # Later layers lie on top.
            "from": [0, 0, 7.5 - number / 100],
            "to": [16, 16, 8.5 + number / 100],
            "faces": {
                "north": {"uv": [16, 0, 0, 16], "texture": f"#{layer}", "tintindex": number},
                "south": {"uv": [0, 0, 16, 16], "texture": f"#{layer}", "tintindex": number},
            },
        }
        for number, layer in enumerate(layers)
    ]


@cache
def plain_parents() -> dict[str, Json]:
    """Return the models by their ids."""
    rows = [span for at in (4, 12) for span in (((at, -1, 0), (at, 15, 16)), ((0, -1, at), (16, 15, at)))]
    blocks: dict[str, Json] = {
        "block": {"display": BLOCK_PRESET},
        "thin_block": {"parent": _BLOCK},
        "cube": _box("up", "down", "north", east="east", south="south", west="west"),
        "cube_all": _box("all", "all", "all"),
        "leaves": _tinted(_box("all", "all", "all")),
        "cube_column": _box("end", "end", "side"),
        "cube_column_horizontal": _box("end", "end", "side"),
        "cube_top": _box("top", "side", "side"),
        "cube_bottom_top": _box("top", "bottom", "side"),
        "orientable": _box("top", "top", "side", north="front"),
        "orientable_with_bottom": _box("top", "bottom", "side", north="front"),
        "slab": _box("top", "bottom", "side", high=8),
        "slab_top": _box("top", "bottom", "side", low=8),
        "carpet": _box("wool", "wool", "wool", high=1),
        "cross": _cross(),
        "tinted_cross": _tinted(_cross()),
        "crop": _plant("crop", [_sheet("crop", *span) for span in rows]),
    }
    blocks["cube_column_horizontal"]["elements"][0]["faces"]["up"]["rotation"] = 180
    return {f"minecraft:block/{name}": model for name, model in blocks.items()} | {
        FLAT: {},
        "minecraft:builtin/entity": {},
        "minecraft:item/generated": {"parent": FLAT, "gui_light": "front", "display": FLAT_ITEM},
        "minecraft:item/handheld": {"parent": "minecraft:item/generated", "display": HANDHELD_ITEM},
    }
