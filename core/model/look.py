"""How a material treats the alpha of its texture."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class MaterialTraits:
    """All that is known of how a material draws."""

    look: Look = Look.ALPHA_TEST
    cut_off: float = 0.0
    """A texel with less alpha is cut out. It counts for `ALPHA_TEST` and `BLEND`."""
    culls: bool = False
    """Whether the backs of faces are left out."""
    adds: bool = False
    """Whether a blended colour is added to what lies behind it, as light is."""
    masks_tint: bool = False
    """Whether a texel takes only as much of the tint as its alpha says."""
    takes_overlay: bool = True
    """Whether a render controller's `overlay_color` is mixed in."""
    scrolls: bool = True
    """Whether it obeys a render controller's `uv_anim`."""
    stacks_textures: bool = False
    """Whether a render controller's further textures lie over the first."""
