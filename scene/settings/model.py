"""The settings of a model."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Collection, PropertyGroup

from ...core.constants import LARGEST_TEXTURE
from ...core.targets import TARGETS
from .. import compat
from . import bedrock, blockbench, clip_choice, emote, epicfight, java
from .clip import BlockrigClip, BlockrigSharedClip
from .common import foreign_fields, target_items
from .retargeting import BlockrigRetargeting

WIDE_ROTATIONS = (
    ("split", "Split", "Add keys and keep the whole turn", 0),
    ("error", "Error", "Refuse to export, and name the bone and the frames", 1),
)


class BlockrigModel(
    PropertyGroup,
    bedrock.ModelProperties,
    epicfight.ModelProperties,
    blockbench.ModelProperties,
    java.ModelProperties,
    emote.ModelProperties,
):
    """The settings of a whole model. They are stored on the data of its armature."""

    data_version: IntProperty(default=1, options={"HIDDEN"})
    target: EnumProperty(
        name="Target", description="The game or the program that the model is for", items=target_items(TARGETS.values())
    )
    name: StringProperty(name="Name", description="The model's name in the game. If empty, the armature's name is used")
    namespace: StringProperty(name="Namespace", description="The pack's namespace. If empty, the model's name is used")
    texture_size: IntVectorProperty(
        name="Texture Size",
        description="The width and height in texels. At zero, the size of the material's image is used, or else 64",
        size=2,
        min=0,
        max=LARGEST_TEXTURE,
    )
    ignore_transform: BoolProperty(
        name="Ignore Object Transform",
        description="Leave out the armature's own rotation, scale and motion, as for an item held by another rig",
    )

    # The Clips panel
    scene_clips: CollectionProperty(type=BlockrigClip)
    shared_clips: CollectionProperty(type=BlockrigSharedClip)
    clip_mark: StringProperty(description="The mark of the actions that were imported for it", options={"HIDDEN"})
    came_with_clips: BoolProperty(description="It was imported along with its clips", options={"HIDDEN"})
    active_action: IntProperty(name="Clip", description="Select a clip to see its settings")
    clicked_action: IntProperty(
        name="Clip",
        description="Select a clip to see its settings",
        options={"SKIP_SAVE"},
        get=clip_choice.get_row,
        set=clip_choice.set_row,
    )
    active_scene_clip: IntProperty(name="Scene Clip", description="Select a clip to see its settings")
    retargeting: PointerProperty(type=BlockrigRetargeting)

    # The Pack panel of any family
    display_name: StringProperty(
        name="Display Name", description="The name that players see. If empty, the model's name is used"
    )
    archive: BoolProperty(name="Archive", description="Also write the pack as one file, beside the folder")

    # The Export panel
    folder: StringProperty(
        name="Folder",
        description="The pack's folder. Start with // for a path beside this file",
        subtype="DIR_PATH",
        options=compat.relative_path_options(),
    )
    wide_rotations: EnumProperty(
        name="Wide Rotations",
        description="What to do about a turn of 180° or more between two keys",
        items=WIDE_ROTATIONS,
    )
    export_on_save: BoolProperty(name="Export on Save", description="Export whenever this file is saved")

    # The As in the Game panel
    is_in_opening_pose: BoolProperty(description="Its bones have their imported standing pose", options={"HIDDEN"})
    layers: PointerProperty(description="The objects that are only for show", type=Collection, options={"HIDDEN"})
    hidden_parts: PointerProperty(
        description="The collection that is exported even while it is disabled in renders",
        type=Collection,
        options={"HIDDEN"},
    )

    # Only an import or the conversion of an Mcblend project sets these.
    identifier: StringProperty(name="Identifier", description="The model's exact id. If empty, it is made from Name")
    world_origin: BoolProperty(
        name="World Origin", description="Use the world's origin as the model's origin, in place of the armature's"
    )
    is_from_mcblend: BoolProperty(options={"HIDDEN"})
    rest_action: PointerProperty(
        name="Rest Pose", description="Export this action's pose at frame 0 as the rest pose", type=Action
    )
    foreign: foreign_fields()
