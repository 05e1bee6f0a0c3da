"""What Bedrock reads, and the part of it that GeckoLib does."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Dialect:
    label: str
    geometry_path: str
    animation_path: str
    is_complete: bool
    """Whether it reads turned UVs, bindings, `pre` and `post`, and the playback fields."""
    has_poly_meshes: bool = False


BEDROCK = Dialect("Bedrock", "models/entity/{model}.geo.json", "animations/{model}.animation.json", True, True)
BLOCK = replace(BEDROCK, label="a block", geometry_path="models/blocks/{model}.geo.json", has_poly_meshes=False)
GECKOLIB = Dialect(
    "GeckoLib", "assets/{namespace}/geo/{model}.geo.json", "assets/{namespace}/animations/{model}.animation.json", False
)
GECKOLIB_5 = replace(
    GECKOLIB,
    geometry_path="assets/{namespace}/geckolib/models/{model}.geo.json",
    animation_path="assets/{namespace}/geckolib/animations/{model}.animation.json",
)
