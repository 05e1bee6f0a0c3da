"""The files that make the game show a model: block states, item definitions, overrides and `pack.mcmeta`."""

from pathlib import Path

from ...files.json_node import Node, as_number
from ...files.json_read import Json
from .versions import GameVersion

PLAIN_ITEM = "minecraft:stick"
SOLID_BLOCK, OPEN_BLOCK = "minecraft:white_glazed_terracotta", "minecraft:stonecutter"
"""The blocks that are replaced if the user names none. Both face the player, and only one hides its neighbours."""
_HORIZONTAL = {"north": {}, "east": {"y": 90}, "south": {"y": 180}, "west": {"y": 270}}
_TURNS: dict[str, dict[str, Json]] = {"FOUR": _HORIZONTAL, "SIX": _HORIZONTAL | {"up": {"x": 270}, "down": {"x": 90}}}
_FACING_BLOCKS = {
    "FOUR": (
        *("glazed_terracotta", "furnace", "smoker", "carved_pumpkin", "jack_o_lantern", "loom", "lectern"),
        *("stonecutter", "beehive", "bee_nest", "anvil", "campfire", "chiseled_bookshelf", "ladder"),
        *("_stairs", "_door", "_trapdoor", "_fence_gate"),
    ),
    "SIX": ("barrel", "dispenser", "dropper", "observer", "end_rod", "lightning_rod", "amethyst_cluster"),
}
"""The ends of the names of blocks that have the property "facing"."""
_HANDHELD = ("stick", "bone", "_rod", "_sword", "_axe", "_pickaxe", "_shovel", "_hoe", "mace")
_FLAT = (
    *("minecraft:stick", "minecraft:bone", "blaze_rod", "_sword", "_axe", "_pickaxe", "_shovel", "_hoe", "paper"),
    *("feather", "flint", "diamond", "emerald", "_ingot", "_nugget", "_dye", "minecraft:apple", "minecraft:book"),
)
"""The ends of the ids of items whose own model is known to be one flat picture of their name."""
_FIRST_WITH_RANGE = "1.21.9"
_WHITE = -1


def format_fields(version: GameVersion) -> Json:
    """Return the fields of `pack.mcmeta` that say which version the pack is for."""
    if version.is_from(_FIRST_WITH_RANGE):
        return {"min_format": version.pack_format, "max_format": version.pack_format}
    return {"pack_format": version.pack_format}


def block_states(block: str, model: str, facing: str) -> Json:
    """Return the states that show a model for a block. `facing` is "AUTO", "NONE", "FOUR" or "SIX"."""
    if facing == "AUTO":
        facing = next((ways for ways, ends in _FACING_BLOCKS.items() if block.endswith(ends)), "NONE")
    variants = {f"facing={side}": {"model": model} | turn for side, turn in _TURNS.get(facing, {}).items()}
    return {"variants": variants or {"": {"model": model}}}


def item_definition(model: str, tint_count: int) -> Json:
    """Return the definition that shows a model. Its tinted faces are white until the item is dyed."""
    tints = {"tints": [{"type": "minecraft:dye", "default": _WHITE}] * tint_count} if tint_count else {}
    return {"model": {"type": "minecraft:model", "model": model} | tints}


def is_known_as_flat(item: str) -> bool:
    """Return whether `flat_model` is sure to look like the game's own model of an item."""
    return item.endswith(_FLAT)


def flat_model(item: str) -> Json:
    """Return the model that a game's item has if it is one flat picture."""
    namespace, _, name = item.partition(":")
    parent = "minecraft:item/handheld" if name.endswith(_HANDHELD) else "minecraft:item/generated"
    return {"parent": parent, "textures": {"layer0": f"{namespace}:item/{name}"}}


def with_override(existing: Json, item: str, model: str) -> tuple[Json, int]:
    """Return the model of a game's flat item with an override for `model`, and the number that chooses that."""
    document = existing or flat_model(item)
    overrides = Node(document, Path(f"{item.partition(':')[2]}.json"))["overrides"].items()
    numbers = {each["model"].text(): as_number(each["predicate"]["custom_model_data"].value) for each in overrides}
    if own := numbers.get(model):
        return document, round(own)
    # The last override that is not above the item's number wins, so a new one goes last.
    number = round(max(filter(None, numbers.values()), default=0)) + 1
    added = {"predicate": {"custom_model_data": number}, "model": model}
    return document | {"overrides": [*(each.value for each in overrides), added]}, number


def without_override(document: Json, model: str) -> Json:
    """Return the model of a game's item without the overrides for `model`."""
    overrides = Node(document, Path())["overrides"].items()
    return document | {"overrides": [each.value for each in overrides if each["model"].value != model]}


def give_command(item: str, version: GameVersion, definition: str = "", number: int = 0) -> str:
    """Return the command for an item, which may show a `definition` or the override with a `number`."""
    if definition:
        return f'/give @s {item}[item_model="{definition}"]'
    if number:
        return f"/give @s {item}" + (
            f"[custom_model_data={number}]" if version.is_from("1.20.6") else f"{{CustomModelData:{number}}}"
        )
    return f"/give @s {item}"
