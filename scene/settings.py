"""The settings that Blockrig stores in a .blend, each on the data that it describes.

Blender stores an enum by its number and a setting by its name, so neither may ever change.
No setting has a callback: Blender 4 never lets go of one, and then crashes at exit as a Python module.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import (
    BoolProperty,
    BoolVectorProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Bone, EditBone, Object, PropertyGroup

from ..core import jsontext
from ..core.jsontext import Json
from ..core.motion.gauge import DEFAULT_TOLERANCE, TOLERANCE_RANGE
from . import compat

DATA_VERSION = 1
LARGEST_TEXTURE = 16384

TARGETS = (
    ("bedrock", "Bedrock", "Minecraft Bedrock Edition", 0),
    ("geckolib", "GeckoLib", "The GeckoLib mod library for Java Edition", 1),
    ("epicfight", "Epic Fight", "The Epic Fight mod", 2),
    ("tiedup", "TiedUp", "The TiedUp mod's dialect of Epic Fight's format", 3),
)
WIDE_ROTATIONS = (
    ("split", "Split", "Add keys and keep the whole turn", 0),
    ("error", "Error", "Refuse to export, and name the bone and the frames", 1),
)
CLIP_CLASSES = (
    ("STATIC", "Static", "A pose or a loop at a fixed pace", 0),
    ("MOVEMENT", "Movement", "A gait that follows the entity's speed (TiedUp)", 1),
    ("ACTION", "Action", "A one-shot that can move the entity", 2),
    ("IMPORTED", "As Imported", "Another class, with the constructor that it came with", 3),
)
_LOOPS = (
    ("AUTO", "Auto", "Loop if the action is cyclic, has a Cycles modifier or is a single pose", 0),
    ("ONCE", "Once", "Play once", 1),
    ("LOOP", "Loop", "Start again at the end", 2),
    ("HOLD", "Hold", "Play once and keep the last pose (Bedrock and GeckoLib)", 3),
)
_EVENT_KINDS = (
    ("SOUND", "Sound", "Play a sound effect", "SPEAKER", 0),
    ("PARTICLE", "Particle", "Start a particle effect", "PARTICLES", 1),
    ("TIMELINE", "Timeline", "Run Molang or a command", "SCRIPT", 2),
)
_CHANNELS = (
    ("rotation", "Rotation", "In degrees", 0),
    ("position", "Position", "In pixels", 1),
    ("scale", "Scale", "", 2),
)
_FOREIGN = "Imported fields that Blockrig does not model, as JSON"
_RANGES = (
    ("SCENE", "Scene Range", "From the scene's start frame to its end frame", 0),
    ("NLA", "NLA Strips", "From the first unmuted strip to the last", 1),
)


class BlockrigEvent(PropertyGroup):
    if TYPE_CHECKING:
        kind: str
        marker: str
        effect: str
        locator: str
        script: str
        bind_to_actor: bool
        offset: float
        foreign: str
    else:
        kind: EnumProperty(name="Kind", items=_EVENT_KINDS)
        marker: StringProperty(name="Marker", description="The event fires at every marker of this name")
        effect: StringProperty(name="Effect", description="The effect's short name in the client entity")
        locator: StringProperty(name="Locator", description="Where the effect starts")
        script: StringProperty(name="Script", description="Molang statements, such as v.size = 2;")
        bind_to_actor: BoolProperty(name="Follow Entity", description="The particles move with it", default=True)
        offset: FloatProperty(name="Offset", description="Frames after the marker, which sits on a whole frame")
        foreign: StringProperty(description=_FOREIGN, options={"HIDDEN"})


class BlockrigExpression(PropertyGroup):
    """Molang for one channel of one bone. Its keys are only a preview, for as long as they stay untouched."""

    if TYPE_CHECKING:
        bone: str
        channel: str
        x: str
        y: str
        z: str
        imported: str
        previewed: str
        fingerprint: str
    else:
        bone: StringProperty(name="Bone")
        channel: EnumProperty(name="Channel", items=_CHANNELS)
        x: StringProperty(name="X", description="Molang or a number, in the game's axes and units")
        y: StringProperty(name="Y", description="Molang or a number, in the game's axes and units")
        z: StringProperty(name="Z", description="Molang or a number, in the game's axes and units")
        imported: StringProperty(description="The channel's JSON as it came", options={"HIDDEN"})
        previewed: StringProperty(description="The JSON that the keys were made from", options={"HIDDEN"})
        fingerprint: StringProperty(description="Of those keys", options={"HIDDEN"})


class BlockrigInput(PropertyGroup):
    """`name` is a query's or a variable's."""

    if TYPE_CHECKING:
        value: str
    else:
        value: StringProperty(name="Value", description="A number or Molang for the preview. Empty uses the default")


class BlockrigBoneName(PropertyGroup):
    """An item of a list of bones. `name` is the bone's."""


class BlockrigClip(PropertyGroup):
    if TYPE_CHECKING:
        data_version: int
        export: bool
        loop: str
        tolerance: float
        single_pose: bool
        frame_range: str
        override_previous_animation: bool
        anim_time_update: str
        blend_weight: str
        start_delay: str
        loop_delay: str
        relative_to_entity: Any
        events: Any
        clip_class: str
        transition: float
        input_lock: float
        overlay: bool
        identifier: str
        expressions: Any
        endless: bool
        imported_command: str
        properties_json: str
        foreign: str
    else:
        data_version: IntProperty(default=1, options={"HIDDEN"})
        name: StringProperty(name="Name", description="The clip's name in the game. Empty uses the action's")
        export: BoolProperty(name="Export", description="Export this clip", default=True)
        loop: EnumProperty(name="Loop", items=_LOOPS)
        tolerance: FloatProperty(
            name="Tolerance",
            description="Degrees, and half as many pixels, that this clip may be off. At 0.5, the export's applies",
            default=DEFAULT_TOLERANCE,
            min=TOLERANCE_RANGE[0],
            max=TOLERANCE_RANGE[1],
            soft_max=5,
        )
        single_pose: BoolProperty(name="Single Pose", description="Export only the first frame")
        frame_range: EnumProperty(name="Range", description="The frames of a scene clip", items=_RANGES)
        override_previous_animation: BoolProperty(
            name="Override Previous", description="Reset the keyed bones to rest before this clip applies"
        )
        anim_time_update: StringProperty(name="Time Update", description="Molang for the clip's clock")
        blend_weight: StringProperty(name="Blend Weight", description="Molang for how strongly it applies")
        start_delay: StringProperty(name="Start Delay", description="Molang for seconds before the first play")
        loop_delay: StringProperty(name="Loop Delay", description="Molang for seconds between repeats")
        relative_to_entity: CollectionProperty(type=BlockrigBoneName)
        events: CollectionProperty(type=BlockrigEvent)
        clip_class: EnumProperty(name="Class", items=CLIP_CLASSES)
        transition: FloatProperty(name="Transition", description="Seconds to blend in", default=0.15, min=0, max=60)
        input_lock: FloatProperty(
            name="Input Lock",
            description="Seconds that an Action clip locks input. Negative uses the clip's length",
            default=-1,
            min=-1,
            max=3600,
        )
        overlay: BoolProperty(name="Overlay", description="Write every keyed joint, even one that stays at rest")
        identifier: StringProperty(name="Identifier", description="The exact id. Empty makes one from the names")
        expressions: CollectionProperty(type=BlockrigExpression)
        endless: BoolProperty(name="Endless", description="The frames are only a preview: write no length")
        imported_command: StringProperty(name="Constructor", description="Written with the clip's id put in")
        properties_json: StringProperty(name="Properties", description="The clip's properties, as a JSON object")
        foreign: StringProperty(description=_FOREIGN, options={"HIDDEN"})


class BlockrigModel(PropertyGroup):
    if TYPE_CHECKING:
        data_version: int
        namespace: str
        texture_size: Any
        ignore_transform: bool
        scene_clips: Any
        active_action: int
        active_scene_clip: int
        target: str
        folder: str
        wide_rotations: str
        export_on_save: bool
        identifier: str
        world_origin: bool
        is_from_mcblend: bool
        rest_action: Action | None
        molang_inputs: Any
        molang_script: str
        foreign: str
    else:
        data_version: IntProperty(default=1, options={"HIDDEN"})
        name: StringProperty(name="Name", description="The model's name in the game. Empty uses the armature's")
        namespace: StringProperty(name="Namespace", description="The pack's namespace. Empty uses the model's name")
        texture_size: IntVectorProperty(
            name="Texture Size",
            description="Width and height in texels. Zero uses the material's image, or else 64",
            size=2,
            min=0,
            max=LARGEST_TEXTURE,
        )
        ignore_transform: BoolProperty(
            name="Ignore Object Transform",
            description="Leave out the armature's own rotation, scale and motion, as for an item held by another rig",
        )
        scene_clips: CollectionProperty(type=BlockrigClip)
        active_action: IntProperty(name="Clip", description="Select to see its settings")
        active_scene_clip: IntProperty(name="Scene Clip", description="Select to see its settings")
        target: EnumProperty(name="Target", items=TARGETS)
        folder: StringProperty(
            name="Folder",
            description="The pack's folder. Start with // for a path beside this file",
            subtype="DIR_PATH",
            options=compat.relative_path_options(),
        )
        wide_rotations: EnumProperty(
            name="Wide Rotations", description="A turn of 180° or more between two keys", items=WIDE_ROTATIONS
        )
        export_on_save: BoolProperty(name="Export on Save", description="Export whenever this file is saved")
        identifier: StringProperty(name="Identifier", description="The exact id. Empty makes one from the name")
        world_origin: BoolProperty(name="World Origin", description="The origin is the world's, not the armature's")
        is_from_mcblend: BoolProperty(options={"HIDDEN"})
        rest_action: PointerProperty(
            name="Rest Pose", description="Export this action's pose at frame 0 as the rest pose", type=Action
        )
        molang_inputs: CollectionProperty(type=BlockrigInput)
        molang_script: StringProperty(name="Script", description="Molang that sets variables before each preview frame")
        foreign: StringProperty(description=_FOREIGN, options={"HIDDEN"})


class BlockrigBone(PropertyGroup):
    if TYPE_CHECKING:
        binding: str
        keep_rotation: bool
        rest_rotation: Any
        always_export: bool
        foreign: str
    else:
        binding: StringProperty(name="Binding", description="The holder's bone to hang from: its name, or Molang")
        keep_rotation: BoolProperty(
            name="Keep Rest Rotation", description="Write the bone's direction and roll as its rest rotation"
        )
        rest_rotation: FloatVectorProperty(
            name="Rest Rotation", description="The file's angles in degrees, which animations add to", subtype="XYZ"
        )
        always_export: BoolProperty(name="Always Export", description="Even with no parent, child or object")
        foreign: StringProperty(description=_FOREIGN, options={"HIDDEN"})


class BlockrigObject(PropertyGroup):
    if TYPE_CHECKING:
        inflate: float
        poly_mesh: bool
        locator_name: str
        ignore_inherited_scale: bool
        negative_size: Any
        foreign: str
    else:
        inflate: FloatProperty(
            name="Inflate",
            description="Pixels of the mesh, on every side, that are padding and take no room in a box UV",
            min=-1000,
            max=1000,
        )
        poly_mesh: BoolProperty(name="Poly Mesh", description="Export any shape. Mojang deprecates this")
        locator_name: StringProperty(name="Locator", description="Its name in the game. Empty uses the object's")
        ignore_inherited_scale: BoolProperty(name="Ignore Inherited Scale", description="Effects keep their size")
        negative_size: BoolVectorProperty(
            name="Negative Size", description="Write the cube inside out along these axes", subtype="XYZ"
        )
        foreign: StringProperty(description=_FOREIGN, options={"HIDDEN"})


_CLASSES = (
    BlockrigEvent,
    BlockrigExpression,
    BlockrigInput,
    BlockrigBoneName,
    BlockrigClip,
    BlockrigModel,
    BlockrigBone,
    BlockrigObject,
)
_OWNERS = {
    "Action": BlockrigClip,
    "Armature": BlockrigModel,
    "Bone": BlockrigBone,
    "EditBone": BlockrigBone,
    "Object": BlockrigObject,
}


@contextmanager
def registered() -> Iterator[None]:
    """Make the settings readable, unless this or an installed copy of Blockrig has already."""
    with ExitStack() as undo:
        if "blockrig" not in Action.bl_rna.properties:
            for group in _CLASSES:
                bpy.utils.register_class(group)
                undo.callback(bpy.utils.unregister_class, group)
            for owner, stored in _OWNERS.items():
                getattr(bpy.types, owner).blockrig = PointerProperty(type=stored)
                undo.callback(delattr, getattr(bpy.types, owner), "blockrig")
        yield


def stored_json(text: str, culprit: str) -> Json:
    return jsontext.parse(text.encode(), Path(culprit)).content if text else {}


def as_stored(fields: Json) -> str:
    return json.dumps(fields) if fields else ""


def of_model(armature: Object) -> BlockrigModel:
    return armature.data.blockrig  # type: ignore[union-attr, no-any-return]


def of_action(action: Action) -> BlockrigClip:
    return action.blockrig  # type: ignore[attr-defined, no-any-return]


def of_bone(bone: Bone | EditBone) -> BlockrigBone:
    return bone.blockrig  # type: ignore[union-attr, no-any-return]


def of_object(obj: Object) -> BlockrigObject:
    return obj.blockrig  # type: ignore[attr-defined, no-any-return]
