"""How a Bedrock material treats a texture's alpha."""

from collections.abc import Iterable

from ....files.json_node import Node
from ....model.look import Look

_OPAQUE = {"entity", "entity_static", "entity_nocull", "entity_change_color", "opaque", "opaque_block"}
# The game's own material definitions are not published, so its glowing and see-through mobs are listed.
_GLOWING = {
    "spider",
    "enderman",
    "ender_dragon",
    "phantom",
    "drowned",
    "blaze_head",
    "blaze_body",
    "magma_cube",
    "glow_squid",
}
_SEE_THROUGH = {"slime_outer", "charged_creeper", "breeze_wind"}


def look_of(material: str, definitions: Iterable[Node]) -> Look:
    """`definitions` are a pack's .material files, whose keys read "name:parent"."""
    tables = [each["materials"].value for each in definitions]
    parents = dict(key.lower().partition(":")[::2] for table in tables if isinstance(table, dict) for key in table)
    name = material.lower()
    while parent := parents.pop(name, ""):
        name = parent
    if "emissive" in name or name in _GLOWING:
        return Look.EMISSIVE if name == "entity_emissive" else Look.EMISSIVE_ALPHA_TEST
    if "blend" in name or name in _SEE_THROUGH:
        return Look.BLEND
    return Look.OPAQUE if name in _OPAQUE else Look.ALPHA_TEST
