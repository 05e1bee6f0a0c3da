"""Where Bedrock and GeckoLib keep their files. What each of them can hold is in the table of targets."""

from dataclasses import dataclass, replace

from ...targets import TARGETS, Feature, Target


@dataclass(frozen=True)
class Dialect:
    """A target of the Bedrock family, with the paths of its files inside a pack as patterns for `str.format`."""

    target: Target
    geometry_path: str
    animation_path: str
    needs_clip_prefix: bool
    """Whether a clip's identifier must start with "animation."."""
    version_5: "Dialect | None" = None
    """The dialect to use in its place if the model has GeckoLib 5 Folders switched on."""


BEDROCK = Dialect(
    TARGETS["bedrock"],
    geometry_path="models/entity/{model}.geo.json",
    animation_path="animations/{model}.animation.json",
    needs_clip_prefix=True,
)
BLOCK = replace(
    BEDROCK,
    target=replace(BEDROCK.target, label="Bedrock (block)", features=BEDROCK.target.features & ~Feature.POLY_MESH),
    geometry_path="models/blocks/{model}.geo.json",
)
"""The dialect of a Bedrock block, which cannot have a poly mesh."""
GECKOLIB_5 = Dialect(
    TARGETS["geckolib"],
    geometry_path="assets/{namespace}/geckolib/models/{model}.geo.json",
    animation_path="assets/{namespace}/geckolib/animations/{model}.animation.json",
    needs_clip_prefix=False,
)
GECKOLIB = replace(
    GECKOLIB_5,
    geometry_path="assets/{namespace}/geo/{model}.geo.json",
    animation_path="assets/{namespace}/animations/{model}.animation.json",
    version_5=GECKOLIB_5,
)
DIALECTS = {dialect.target.id: dialect for dialect in (BEDROCK, GECKOLIB)}
"""The usual dialect of each target, by the target's id."""
