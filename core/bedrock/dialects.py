"""What Bedrock reads, and the part of it that GeckoLib does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    label: str
    geometry_path: str
    animation_path: str
    is_complete: bool
    """Whether it reads turned UVs, poly meshes, bindings, `pre` and `post`, and the playback fields."""


BEDROCK = Dialect("Bedrock", "models/entity/{model}.geo.json", "animations/{model}.animation.json", True)
GECKOLIB = Dialect(
    "GeckoLib", "assets/{namespace}/geo/{model}.geo.json", "assets/{namespace}/animations/{model}.animation.json", False
)
