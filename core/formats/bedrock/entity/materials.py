"""Works out how a Bedrock material treats the alpha of its texture, and which material a texture needs."""

from collections.abc import Iterable
from functools import lru_cache

from ....files.json_node import Node
from ....model.look import Look
from ....model.paint import Alpha

_OPAQUE = {"entity", "entity_static", "entity_nocull", "entity_change_color", "opaque", "opaque_block"}
# The game's own material definitions are not published, so those of its glowing and see-through mobs are listed.
_GLOWING = {
    *("spider", "enderman", "ender_dragon", "phantom", "drowned"),
    *("blaze_head", "blaze_body", "magma_cube", "glow_squid"),
}
_SEE_THROUGH = {"slime_outer", "charged_creeper", "breeze_wind"}
_SHOWN_WRONGLY = {
    Look.OPAQUE: Alpha.CLEAR | Alpha.BLENDED,
    Look.ALPHA_TEST: Alpha.BLENDED | Alpha.IGNORED,
    Look.BLEND: Alpha.IGNORED | Alpha.IGNORED_HIGH,
}
"""The kinds of texel that the game draws differently from Blender. A glowing material has its own use for alpha."""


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


@lru_cache
def shown_wrongly(material: str, alpha: Alpha) -> Alpha:
    """Return those of the kinds of texel that a material draws differently from Blender.

    Nothing is known of a material that a pack defines, or of one that takes alpha as a mask, so these fail at none.
    """
    name = material.lower()
    is_known = name in _OPAQUE or name in _SEE_THROUGH or name == "armor" or name.startswith("entity_alpha")
    if not is_known or "color" in name:
        return Alpha(0)
    return alpha & _SHOWN_WRONGLY.get(look_of(name, ()), Alpha(0))


def material_for(alpha: Alpha, cut_out: str) -> str:
    """Return the material that shows these kinds of texel best. It is `cut_out` unless that would not do."""
    if Alpha.BLENDED in alpha:
        return "entity_alphablend"
    if Alpha.IGNORED in alpha and Alpha.CLEAR not in alpha:
        # Like Blender and the cut-out, this one draws the backs of faces.
        return "entity_nocull"
    return cut_out
