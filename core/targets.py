"""The table of targets: every game or mod that Blockrig exports to, and what each one can hold.

The Target menu, `--to`, `--pack`, the export dialogs and the panels all read this table. Enabling the add-on loads
this module, so it imports only the standard library.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto


class Feature(Flag):
    """Something that a target can hold. Code asks for a feature, and never compares a target's id."""

    CUBES = auto()
    """The model is made of textured cubes and locators, which are parented to bones."""
    POLY_MESH = auto()
    """A bone can carry a mesh of any shape beside its cubes."""
    UV_ROTATION = auto()
    """The UVs of a cube's face can be rotated by quarter turns."""
    BONE_BINDINGS = auto()
    """A bone can be bound to a bone of the entity that holds or wears the model."""
    SKINNED_MESH = auto()
    """The model is a mesh whose vertices are weighted to bones."""
    OWN_ARMATURE = auto()
    """The mod loads any armature. Without this, an Epic Fight dialect plays clips only on its built-in biped."""

    STILL = auto()
    """The model cannot move. A clip of one pose becomes a model of its own."""
    PLAYER_CLIPS = auto()
    """The clips play on the game's own player, so the rig must be a humanoid, and its meshes are not exported."""
    STEP_KEYS = auto()
    """A key can jump, because it has one value before its time and another after it."""
    EASED_KEYS = auto()
    """A key can name an easing curve."""
    PLAYBACK_FIELDS = auto()
    """A clip can have its own clock, blend weight and delays, and can override the clips before it."""
    MOLANG_SCRIPTS = auto()
    """The game runs the script of a timeline or particle event as Molang."""
    EFFECT_LISTS = auto()
    """Several sounds, particle effects or scripts can share one time stamp."""
    ATTACKS = auto()
    """A clip can be an attack, with phases and colliders, or a reaction to one."""
    ROOT_MOTION = auto()
    """A clip of the class Action moves the entity itself as far as its root travels."""
    MOVEMENT_CLIPS = auto()
    """A clip can follow the walking speed of the entity."""
    CLIP_ACTIONS = auto()
    """A clip's properties can play sounds, spawn particles, nudge joints and change its speed."""
    FIRST_PERSON = auto()
    """A clip can have a second clip and a camera for the first-person view."""

    NAMESPACE = auto()
    """The files lie in a namespace's folder."""
    SINGLE_FILE = auto()
    """The geometry or the clips can be exported alone, into one file of any name."""
    ENTITY_PACK = auto()
    """The pack itself makes the model an entity, an item, armour or a block, with no mod code."""
    VARIANTS = auto()
    """An entity can show the model of another armature while a condition holds."""
    ITEM_BINDINGS = auto()
    """Item files say which clip plays for which living motion, and which cloth an item has."""


@dataclass(frozen=True)
class Target:
    """One row of the table of targets."""

    id: str
    """The value of `--to`, and of the `to` argument of the API."""
    number: int
    """The number that .blend files store for this target. It must never change or be used again."""
    label: str
    description: str
    family: str
    """The name of the folder that holds this target's code in each layer."""
    front: str
    """The axis of Blender that the model's front must face."""
    features: Feature
    pack_setting: str = ""
    """The name of the model's setting that stores the kind of pack. It is empty if the target has no packs."""
    pack_kinds: tuple[str, ...] = ()
    """The values of `--pack` for this target, apart from "none"."""
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The options that this target takes although not every target does, each with its choices if it has any."""
    archives: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    """The suffixes that make `--out` the name of an archive, each with the defaults that it gives other options."""
    file_suffix: str = ""
    """For a target that writes one file, the suffix that makes `--out` the name of that file."""

    def has(self, feature: Feature) -> bool:
        """Return whether the target can hold `feature`."""
        return feature in self.features


GAME_VERSIONS = (
    *("1.16.5", "1.17.1", "1.18.2", "1.19.2", "1.19.3", "1.19.4", "1.20.1", "1.20.2", "1.20.4", "1.20.6", "1.21"),
    *("1.21.1", "1.21.2", "1.21.3", "1.21.4", "1.21.5", "1.21.6", "1.21.7", "1.21.8", "1.21.9", "1.21.10", "1.21.11"),
    *("26.1", "26.2", "26.3"),
)
"""The versions of Java Edition whose models Blockrig writes."""
_MODEL_PACKS = ("entity", "item", "armor", "block")
_JAVA_PACKS = ("resources", "data", "both")
_JAVA_ARCHIVES: Mapping[str, Mapping[str, bool]] = {".zip": {}, ".mcpack": {}, ".mcaddon": {}}
_EPIC_FIGHT_OPTIONS = {
    "namespace": (),
    "archive": (),
    "transition": (),
    "clip_format": ("attributes", "matrix"),
    "clip_class": (
        *("static", "movement", "action", "hit", "long_hit", "knockdown"),
        *("attack", "basic_attack", "dash_attack", "air_slash"),
    ),
}

_ROWS = (
    Target(
        id="bedrock",
        number=0,
        label="Bedrock",
        description="Minecraft Bedrock Edition",
        family="bedrock",
        front="-Y",
        features=Feature.CUBES
        | Feature.POLY_MESH
        | Feature.UV_ROTATION
        | Feature.BONE_BINDINGS
        | Feature.STEP_KEYS
        | Feature.PLAYBACK_FIELDS
        | Feature.MOLANG_SCRIPTS
        | Feature.EFFECT_LISTS
        | Feature.SINGLE_FILE
        | Feature.ENTITY_PACK
        | Feature.VARIANTS,
        pack_setting="pack",
        pack_kinds=_MODEL_PACKS,
        options={"namespace": (), "archive": (), "game_id": (), "creator": (), "behavior_pack": ()},
        archives={
            ".zip": {"behavior_pack": False},
            ".mcpack": {"behavior_pack": False},
            ".mcaddon": {"behavior_pack": True},
        },
    ),
    Target(
        id="geckolib",
        number=1,
        label="GeckoLib",
        description="The GeckoLib mod library for Java Edition",
        family="bedrock",
        front="-Y",
        features=Feature.CUBES | Feature.EASED_KEYS | Feature.NAMESPACE | Feature.SINGLE_FILE,
        pack_setting="pack",
        pack_kinds=_MODEL_PACKS,
        options={"namespace": (), "archive": ()},
        archives=_JAVA_ARCHIVES,
    ),
    Target(
        id="epicfight",
        number=2,
        label="Epic Fight",
        description="The Epic Fight mod",
        family="epicfight",
        front="+Y",
        features=Feature.SKINNED_MESH
        | Feature.OWN_ARMATURE
        | Feature.ATTACKS
        | Feature.ROOT_MOTION
        | Feature.FIRST_PERSON
        | Feature.NAMESPACE,
        pack_setting="java_pack",
        pack_kinds=_JAVA_PACKS,
        options=_EPIC_FIGHT_OPTIONS,
        archives=_JAVA_ARCHIVES,
    ),
    Target(
        id="tiedup",
        number=3,
        label="TiedUp",
        description="The TiedUp mod's dialect of Epic Fight's format",
        family="epicfight",
        front="+Y",
        features=Feature.MOVEMENT_CLIPS | Feature.CLIP_ACTIONS | Feature.NAMESPACE | Feature.ITEM_BINDINGS,
        pack_setting="java_pack",
        pack_kinds=_JAVA_PACKS,
        options=_EPIC_FIGHT_OPTIONS,
        archives=_JAVA_ARCHIVES,
    ),
    Target(
        id="bbmodel",
        number=4,
        label="Blockbench",
        description="A Blockbench project, which ModelEngine, BetterModel and Figura read too",
        family="blockbench",
        front="-Y",
        features=Feature.CUBES
        | Feature.POLY_MESH
        | Feature.UV_ROTATION
        | Feature.BONE_BINDINGS
        | Feature.STEP_KEYS
        | Feature.PLAYBACK_FIELDS,
        options={
            "project_format": ("generic", "bedrock", "geckolib"),
            "reader": ("any", "modelengine", "bettermodel", "figura"),
        },
        file_suffix=".bbmodel",
    ),
    Target(
        id="java",
        number=5,
        label="Java Model",
        description="A block or an item for a resource pack of Java Edition, which needs no mod",
        family="java",
        front="-Y",
        features=Feature.CUBES | Feature.UV_ROTATION | Feature.NAMESPACE | Feature.STILL,
        pack_setting="resource_pack",
        pack_kinds=("item", "block"),
        options={"namespace": (), "archive": (), "game_version": GAME_VERSIONS, "replaces": ()},
        archives={".zip": {}},
    ),
    Target(
        id="emote",
        number=6,
        label="Emotes",
        description="Player animations for Player Animation Library and Emotecraft",
        family="emote",
        front="-Y",
        features=Feature.NAMESPACE | Feature.PLAYER_CLIPS,
        options={"namespace": (), "bends": ()},
    ),
)

TARGETS: Mapping[str, Target] = {target.id: target for target in _ROWS}


def targets_with(feature: Feature) -> list[Target]:
    """Return the targets that can hold `feature`, in the order of the table."""
    return [target for target in TARGETS.values() if target.has(feature)]


def pack_choices() -> list[str]:
    """Return every value of `--pack`, for all targets together."""
    kinds = [kind for target in TARGETS.values() for kind in target.pack_kinds]
    return list(dict.fromkeys(["none", *kinds]))


def option_choices(option: str) -> list[str]:
    """Return every value that some target offers for `option`."""
    choices = [choice for target in TARGETS.values() for choice in target.options.get(option, ())]
    return list(dict.fromkeys(choices))
