"""The settings that only Blockbench projects use."""

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty

from ...core.formats.blockbench.choices import ProjectFormat, Reader
from .bedrock import BlockrigImportedTexture

FORMATS = (
    (ProjectFormat.GENERIC.value, "Generic", "A Generic Model, which server plugins and Figura read", 0),
    (ProjectFormat.BEDROCK.value, "Bedrock", "A Bedrock Entity, with one texture, Molang and controllers", 1),
    (ProjectFormat.GECKOLIB.value, "GeckoLib", "A model for Blockbench's GeckoLib plugin, with one texture", 2),
)
READERS = (
    (Reader.ANY.value, "Any", "Follow no particular program's rules", 0),
    (Reader.MODEL_ENGINE.value, "ModelEngine", "Give freely turned cubes groups of their own, and check the rest", 1),
    (Reader.BETTER_MODEL.value, "BetterModel", "Check the project against BetterModel's rules", 2),
    (Reader.FIGURA.value, "Figura", "Write keys in place of Molang, and check the rest", 3),
)


class ModelProperties:
    """This family's part of `BlockrigModel`."""

    project_format: EnumProperty(name="Format", description="The project's model format", items=FORMATS)
    project_reader: EnumProperty(name="Preset", description="The program that is to read the project", items=READERS)
    project_molang: BoolProperty(
        name="Keep Molang", description="Write Molang into a Generic Model as it is. Not every program can read that"
    )
    project: StringProperty(description="The imported project without its images, as JSON", options={"HIDDEN"})
    project_path: StringProperty(description="The file that the project was imported from", options={"HIDDEN"})
    project_textures: CollectionProperty(type=BlockrigImportedTexture, options={"HIDDEN"})


class ClipProperties:
    """This family's part of `BlockrigClip`."""

    project_clip: StringProperty(
        description="The UUID of the imported animation, and the checksums of its keys, as JSON", options={"HIDDEN"}
    )


class PartProperties:
    """This family's part of `BlockrigBone`."""

    project_uuid: StringProperty(description="The UUID of the imported group or element", options={"HIDDEN"})


class ObjectProperties(PartProperties):
    """This family's part of `BlockrigObject`."""

    was_hidden: BoolProperty(description="Whether the imported cube or mesh was hidden", options={"HIDDEN"})
