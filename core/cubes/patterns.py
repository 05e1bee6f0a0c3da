"""The patterns of Quick Paint. They go by a texel's place in the model, so they run on from one cube to the next."""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, floats

Colour = tuple[float, float, float]
"""Red, green and blue from 0 to 1, in sRGB."""


@dataclass(frozen=True)
class Recipe:
    """What to fill cubes with."""

    style: str = "NOISE"
    """One of "NOISE", "PALETTE", "GRADIENT" and "STRIPES"."""
    colours: tuple[Colour, ...] = ((1, 1, 1),)
    """Noise has the first. A gradient runs from the first, at the top, to the second. Stripes take turns with those."""
    noise: float = 0
    """How much darker a texel can be at random, from 0 to 1."""
    axis: int = 2
    """The axis of Blender along which the colour of a gradient or of stripes changes."""
    width: int = 1
    """The width of a stripe in pixels."""
    seed: int = 0


def colours_at(recipe: Recipe, places: Floats) -> Floats:
    """Return the colour of each texel. `places` has their centres in pixels, and both have the shape (texels, 3)."""
    chance = np.random.default_rng(recipe.seed)
    colours = floats(recipe.colours)
    depth = places[:, recipe.axis].max() - places[:, recipe.axis]
    if recipe.style == "PALETTE":
        paint = chance.choice(colours, len(places))
    elif recipe.style == "GRADIENT":
        paint = colours[0] + np.outer(depth / (depth.max() or 1), colours[1] - colours[0])
    elif recipe.style == "STRIPES":
        # The last side lies on the edge of its stripe, and belongs to the one before.
        inner_depth = np.clip(depth, 0, max(depth.max() - 0.01, 0))
        paint = colours[(inner_depth // recipe.width % 2).astype(int)]
    else:
        paint = np.tile(colours[0], (len(places), 1))
    return np.asarray(paint * chance.uniform(1 - recipe.noise, 1, (len(places), 1)))
