"""Where Bedrock and GeckoLib keep their files. What each of them can hold is in the table of targets."""

from dataclasses import dataclass, replace

from ...molang.language import Language
from ...targets import TARGETS, Feature, Target


@dataclass(frozen=True)
class Dialect:
    """A target of the Bedrock family, with the paths of its files inside a pack as patterns for `str.format`."""

    target: Target
    geometry_path: str
    animation_path: str
    needs_clip_prefix: bool
    """Whether a clip's identifier must start with "animation."."""
    language: Language = Language.BEDROCK
    """Whose rules the clips are read by."""
    texture_path: str = ""
    """The path of a mod's texture, without its suffix."""
    pack_formats: tuple[int, int] | None = None
    """The first and the last format of the resource packs of Java Edition, unless the usual ones fit."""
    version_5: "Dialect | None" = None
    """The dialect to use in its place if the model has GeckoLib 5 Folders switched on."""

    def in_default_folders(self, kind: str) -> "Dialect":
        """Return the dialect with the folders in which GeckoLib's `DefaultedGeoModel` looks for this kind of pack."""
        folder = "item/armor" if kind == "armor" else kind
        return replace(self.in_sub_folder(folder), texture_path=self.texture_path.replace("{kind}", folder))

    def in_sub_folder(self, folder: str) -> "Dialect":
        """Return the dialect that has the model and its clips in this sub-folder of their usual folders."""
        return replace(
            self,
            geometry_path=self.geometry_path.replace("{model}", f"{as_pattern(folder)}/{{model}}"),
            animation_path=self.animation_path.replace("{model}", f"{as_pattern(folder)}/{{model}}"),
        )


def as_pattern(path: str) -> str:
    """Return the pattern for `str.format` that gives exactly this path."""
    return path.replace("{", "{{").replace("}", "}}")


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
    language=Language.GECKOLIB,
    texture_path="assets/{namespace}/textures/{kind}/{texture}",
    # From Minecraft 1.21.5, where GeckoLib 5 starts, to 26.2.
    pack_formats=(55, 88),
)
GECKOLIB = replace(
    GECKOLIB_5,
    geometry_path="assets/{namespace}/geo/{model}.geo.json",
    animation_path="assets/{namespace}/animations/{model}.animation.json",
    pack_formats=None,
    version_5=GECKOLIB_5,
)
DIALECTS = {dialect.target.id: dialect for dialect in (BEDROCK, GECKOLIB)}
"""The usual dialect of each target, by the target's id."""


def language_of(target_id: str | None) -> Language:
    """Return whose rules the files of this target are read by. None stands for a file that suits either."""
    return DIALECTS[target_id].language if target_id else Language.BEDROCK
