"""What each of Blockbench's model formats holds, and what it becomes in Blender."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from .choices import ProjectFormat


class Texturing(Enum):
    """Which texture a face shows."""

    OWN = auto()
    """The one that it names, if any."""
    OWN_OR_DEFAULT = auto()
    DEFAULT = auto()
    """The project's one texture, whatever it names."""


@dataclass(frozen=True)
class ModelFormat:
    """One value of `meta.model_format`."""

    label: str
    nearest: ProjectFormat = ProjectFormat.GENERIC
    """The format that a new project of such a model gets."""
    target: str = "bbmodel"
    """The id of the target that an import chooses."""
    is_block: bool = False
    texturing: Texturing = Texturing.DEFAULT
    has_uv_sizes: bool = False
    """Whether each texture has a UV size of its own."""
    has_strips: bool = True
    """Whether a tall image is an animation."""
    has_face_uvs: bool = True
    rounds_box_uvs: bool = True
    turns_cubes: bool = True
    turns_groups: bool = True
    has_clips: bool = True
    has_controllers: bool = False
    has_meshes: bool = False
    centre: tuple[float, float, float] = (0, 0, 0)
    """The point of the project that is the model's origin."""


GENERIC = ModelFormat("Generic Model", texturing=Texturing.OWN, has_uv_sizes=True, has_meshes=True)
_BEDROCK = ModelFormat("Bedrock Entity", ProjectFormat.BEDROCK, "bedrock", has_controllers=True)
_GECKOLIB = ModelFormat("GeckoLib Model", ProjectFormat.GECKOLIB, "geckolib", has_strips=False)
_BLOCK = ModelFormat(
    "Bedrock Block", target="bedrock", is_block=True, texturing=Texturing.OWN_OR_DEFAULT, has_clips=False
)
_OPTIFINE = ModelFormat("OptiFine Entity", texturing=Texturing.OWN_OR_DEFAULT, has_strips=False, has_clips=False)

MODEL_FORMATS = {
    "free": GENERIC,
    "bedrock": _BEDROCK,
    "bedrock_old": replace(_BEDROCK, label="Bedrock Legacy Model", has_face_uvs=False, turns_cubes=False),
    "bedrock_block": _BLOCK,
    "java_block": replace(
        _BLOCK, label="Java Block/Item", target="java", texturing=Texturing.OWN, turns_groups=False, centre=(8, 0, 8)
    ),
    "modded_entity": ModelFormat("Modded Entity", has_strips=False, has_face_uvs=False, rounds_box_uvs=False),
    "optifine_entity": replace(_OPTIFINE, has_uv_sizes=True),
    "optifine_part": replace(_OPTIFINE, label="OptiFine Part"),
    "skin": ModelFormat("Minecraft Skin", has_strips=False, has_face_uvs=False, turns_cubes=False, has_clips=False),
    "animated_entity_model": _GECKOLIB,
    "geckolib_model": _GECKOLIB,
}
IDS = {ProjectFormat.GENERIC: "free", ProjectFormat.BEDROCK: "bedrock", ProjectFormat.GECKOLIB: "animated_entity_model"}
"""The `meta.model_format` of a new project."""
