"""What the files of a mob, an item and a block have in common."""

from ....files.json_read import Json

_FORMAT_VERSION = "1.21.0"
_NAME_PREFIXES = {"entity": "entity", "item": "item", "armor": "item", "block": "tile"}


def name_key(kind: str, identifier: str) -> str:
    """Return the key under which a language file has the name of what a pack of this kind defines."""
    return f"{_NAME_PREFIXES[kind]}.{identifier}.name"


def prefixed(components: Json) -> Json:
    """Return components with the game's namespace before their names."""
    return {f"minecraft:{name}": component for name, component in components.items()}


def definition(kind: str, description: Json, components: Json, **other_fields: object) -> Json:
    """Return the file of an "entity", an "item" or a "block". Of the other fields, the empty ones are left out."""
    content: Json = {"description": description, "components": prefixed(components)}
    content |= {key: value for key, value in other_fields.items() if value}
    return {"format_version": _FORMAT_VERSION, f"minecraft:{kind}": content}
