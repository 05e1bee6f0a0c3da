"""Turns the texels of a surface into the colours that are seen, as a material of the game does."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats
from ..model.look import Look, MaterialTraits

Colour = tuple[float, float, float, float]
"""Red, green, blue and alpha, each usually from 0 to 1."""


@dataclass(frozen=True)
class Finish:
    """A material, with the colours and the light that a render controller gives it."""

    traits: MaterialTraits
    tint: Colour = (1.0, 1.0, 1.0, 1.0)
    overlay: Colour = (0.0, 0.0, 0.0, 0.0)
    """A colour that is mixed in by its alpha."""
    ignores_lighting: bool = False
    light_multiplier: float = 1.0

    def colours(self, texels: Floats, brightness: Floats) -> Floats:
        """Return the RGBA of `texels`, of shape (n, 4), in light of shape (n,). The alpha is how much each covers."""
        traits = self.traits
        colour, alpha = texels[:, :3], texels[:, 3:]
        tint = np.array(self.tint[:3])
        colour = colour * (1 + (tint - 1) * alpha if traits.masks_tint else tint)
        if traits.takes_overlay and (share := min(max(self.overlay[3], 0.0), 1.0)):
            colour = colour + (np.array(self.overlay[:3]) - colour) * share

        light = self.light_multiplier * (1.0 if self.ignores_lighting else brightness[:, None])
        if traits.look in (Look.EMISSIVE, Look.EMISSIVE_ALPHA_TEST):
            light = 1 + (light - 1) * alpha
        return np.column_stack([colour * light, self._cover(texels)]).clip(0, 1)

    def _cover(self, texels: Floats) -> Floats:
        look, alpha = self.traits.look, texels[:, 3]
        if look is Look.BLEND:
            return np.asarray(np.where(alpha >= self.traits.cut_off, alpha, 0) * self.tint[3])
        if look is Look.ALPHA_TEST:
            return np.asarray((alpha > 0) & (alpha >= self.traits.cut_off), dtype=float)
        if look is Look.EMISSIVE_ALPHA_TEST:
            return np.asarray(texels.any(axis=1), dtype=float)
        return np.ones(len(texels))
