"""Works out how a Bedrock material treats the alpha of its texture, and which material a texture needs."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from ....files.json_node import Node
from ....files.json_read import Json
from ....model.look import Look, MaterialTraits
from ....model.paint import Alpha

_OPAQUE = {"entity", "entity_static", "entity_nocull", "entity_change_color", "opaque", "opaque_block"}
# The game's own material definitions are not published, so those of its glowing and see-through mobs are listed.
_GLOWING = {
    *("spider", "enderman", "ender_dragon", "phantom", "drowned"),
    *("blaze_head", "blaze_body", "magma_cube", "glow_squid"),
}
_SEE_THROUGH = {"slime_outer", "charged_creeper", "breeze_wind"}
_SEE_THROUGH_LAYERS = {
    *("sulfur_cube_outer", "wither_boss_armor", "guardian_ghost", "player_spectator"),
    *("warden_bioluminescent_layer", "breeze_eyes", "creaking_eyes", "copper_golem_eyes"),
}
_ADDING = {"charged_creeper", "wither_boss_armor", "entity_beam_additive"}
_TWO_SIDED_BLENDS = {*_ADDING, "breeze_wind", "warden_bioluminescent_layer"}
_TINT_MASKS = {"sheep", "wolf", "cat", "tropicalfish", "armor_leather", "armor_leather_enchanted"}
_STACKING = {"horse", "horse_leather_armor", "llama", "tropicalfish"}
_SPRITES = {
    *("egg", "snowball", "ender_pearl", "eye_of_ender_signal", "xp_bottle"),
    *("splash_potion_enchanted", "lingering_potion_enchanted"),
}
"""These are on a flat cube whose back has the mirrored picture, so they must be one-sided."""
_CUT_OFF = 0.5
_SHOWN_WRONGLY = {
    Look.OPAQUE: Alpha.CLEAR | Alpha.BLENDED,
    Look.ALPHA_TEST: Alpha.BLENDED | Alpha.IGNORED,
    Look.BLEND: Alpha.IGNORED | Alpha.IGNORED_HIGH,
}
"""The kinds of texel that the game draws differently from Blender. A glowing material has its own use for alpha."""


def look_of(material: str, definitions: Iterable[Node]) -> Look:
    """Return what a material does with alpha. The arguments are those of `traits_of`."""
    return traits_of(material, definitions).look


def traits_of(material: str, definitions: Iterable[Node]) -> MaterialTraits:
    """Return how a material draws, going by the game's material that it derives from and by what it changes of that.

    `definitions` are the pack's .material files, whose keys have the form "name:parent".
    """
    defined = {}
    for definition in definitions:
        table = definition["materials"].value
        if isinstance(table, dict):
            for key, fields in table.items():
                child, _, parent = key.lower().partition(":")
                defined[child] = parent, fields if isinstance(fields, dict) else {}
    name = material.lower()
    changes = []
    # Each step removes its entry, so that materials which derive from one another cannot cause an endless loop.
    while name in defined:
        parent, fields = defined.pop(name)
        changes.append(fields)
        name = parent or name

    traits = _traits_by_name(name)
    for fields in reversed(changes):
        traits = _changed(traits, fields)
    return traits


def _traits_by_name(name: str) -> MaterialTraits:
    """Return the traits of one of the game's materials. One that is unknown draws every texel that has any alpha."""
    is_generic = name.startswith("entity") or name in _OPAQUE or name == "armor"
    masks_tint = "change_color" in name or "color_mask" in name or name in _TINT_MASKS
    if name == "entity_emissive":
        look = Look.EMISSIVE
    elif "emissive" in name or name in _GLOWING:
        look = Look.EMISSIVE_ALPHA_TEST
    elif "blend" in name or name in _SEE_THROUGH | _SEE_THROUGH_LAYERS | _ADDING:
        look = Look.BLEND
    else:
        look = Look.OPAQUE if name in _OPAQUE else Look.ALPHA_TEST
    is_two_sided = look in (Look.ALPHA_TEST, Look.EMISSIVE_ALPHA_TEST) or "nocull" in name or name in _TWO_SIDED_BLENDS
    return MaterialTraits(
        look=look,
        cut_off=_CUT_OFF if is_generic and look is Look.ALPHA_TEST and not masks_tint else 0.0,
        culls="one_sided" in name or name in _SPRITES or not (is_two_sided or name == "entity_change_color"),
        adds=name in _ADDING,
        masks_tint=masks_tint,
        # The charged creeper's controller has a solid white overlay, and yet its aura keeps its colour.
        takes_overlay=name not in _ADDING,
        scrolls=not is_generic or "beam" in name,
        stacks_textures="multitexture" in name or name.endswith("_masked") or name in _STACKING,
    )


def _changed(traits: MaterialTraits, fields: Json) -> MaterialTraits:
    """Return the traits of a material of a pack, which has these fields and a parent with those traits."""

    def has(word: str, inherited: bool) -> bool:
        """Return whether the material has a define or a state."""
        for key in ("-defines", "-states", "+defines", "+states", "defines", "states"):
            if isinstance(fields.get(key), list) and word in fields[key]:
                return not key.startswith("-")
        return inherited

    glows = has("USE_EMISSIVE", traits.look in (Look.EMISSIVE, Look.EMISSIVE_ALPHA_TEST))
    cuts = has("ALPHA_TEST", traits.look in (Look.ALPHA_TEST, Look.EMISSIVE_ALPHA_TEST))
    masks_tint = has("USE_COLOR_MASK", traits.masks_tint)
    if has("Blending", traits.look is Look.BLEND):
        look = Look.BLEND
    elif glows:
        look = Look.EMISSIVE_ALPHA_TEST if cuts else Look.EMISSIVE
    else:
        look = Look.ALPHA_TEST if cuts else Look.OPAQUE
    cut_off = _CUT_OFF if has("ALPHA_TEST", False) else traits.cut_off
    return replace(
        traits,
        look=look,
        cut_off=cut_off if cuts and not masks_tint else 0.0,
        culls=not has("DisableCulling", not traits.culls),
        adds=fields["blendDst"] == "One" if "blendDst" in fields else traits.adds,
        masks_tint=masks_tint,
        takes_overlay=has("USE_OVERLAY", traits.takes_overlay),
        scrolls=has("USE_UV_ANIM", traits.scrolls),
        stacks_textures=has("MASKED_MULTITEXTURE", has("USE_MULTITEXTURE", traits.stacks_textures)),
    )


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
