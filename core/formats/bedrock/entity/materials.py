"""Works out how a Bedrock material treats the alpha of its texture."""

from collections.abc import Iterable

from ....files.json_node import Node
from ....model.look import Look

_OPAQUE = {"entity", "entity_static", "entity_nocull", "entity_change_color", "opaque", "opaque_block"}
# The game's own material definitions are not published, so those of its glowing and see-through mobs are listed.
_GLOWING = {
    *("spider", "enderman", "ender_dragon", "phantom", "drowned"),
    *("blaze_head", "blaze_body", "magma_cube", "glow_squid"),
}
_SEE_THROUGH = {"slime_outer", "charged_creeper", "breeze_wind"}


def look_of(material: str, definitions: Iterable[Node]) -> Look:
    """Return what a material does with alpha, going by the name of the game's material that it derives from.

    `definitions` are the pack's .material files, whose keys have the form "name:parent".
    """
    parents = {}
    for definition in definitions:
        table = definition["materials"].value
        if isinstance(table, dict):
            for key in table:
                child, _, parent = key.lower().partition(":")
                parents[child] = parent
    name = material.lower()
    # Each step removes its entry, so that materials which derive from one another cannot cause an endless loop.
    while parent := parents.pop(name, ""):
        name = parent

    if name == "entity_emissive":
        return Look.EMISSIVE
    if "emissive" in name or name in _GLOWING:
        return Look.EMISSIVE_ALPHA_TEST
    if "blend" in name or name in _SEE_THROUGH:
        return Look.BLEND
    return Look.OPAQUE if name in _OPAQUE else Look.ALPHA_TEST
