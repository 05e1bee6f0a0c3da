"""How a material treats the alpha of its texture."""

from enum import StrEnum


class Look(StrEnum):
    """What the alpha of a texel does in the game."""

    OPAQUE = "opaque"
    """The alpha is ignored."""
    ALPHA_TEST = "alpha test"
    """A texel with no alpha is cut out, and every other texel is solid."""
    BLEND = "blend"
    """A texel is as see-through as its alpha says."""
    EMISSIVE = "emissive"
    """The lower the alpha is, the more the colour glows."""
    EMISSIVE_ALPHA_TEST = "emissive alpha test"
    """As `EMISSIVE`, but a texel with no alpha and no colour is cut out."""
