"""The settings of an Epic Fight or TiedUp clip, item or piece of cloth, as plain data.

A setting gives a time within a clip as the name of a marker. An empty name means that no marker is chosen.
Enabling the add-on loads this module, so it must stay light.
"""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from ...files.json_read import Json
from ...model.clip import Clip


class ClipClass(StrEnum):
    """The Java class that the mod makes a clip with, which decides how the clip plays."""

    STATIC = "STATIC"
    MOVEMENT = "MOVEMENT"
    ACTION = "ACTION"
    IMPORTED = "IMPORTED"
    """Any other class. The clip keeps the constructor that it was imported with."""
    HIT = "HIT"
    LONG_HIT = "LONG_HIT"
    KNOCKDOWN = "KNOCKDOWN"
    ATTACK = "ATTACK"
    BASIC_ATTACK = "BASIC_ATTACK"
    DASH_ATTACK = "DASH_ATTACK"
    AIR_SLASH = "AIR_SLASH"

    @classmethod
    def _missing_(cls, value: object) -> "ClipClass | None":
        """Blender reads a stored class that only a newer release has as "". It counts as the default."""
        return cls.STATIC if value == "" else None

    @property
    def java_name(self) -> str:
        """Return the name of the class without its package, such as "LongHitAnimation"."""
        return f"{self.title().replace('_', '')}Animation"

    @property
    def is_attack(self) -> bool:
        """Return whether a clip of this class has attack phases."""
        return self in (ClipClass.ATTACK, ClipClass.BASIC_ATTACK, ClipClass.DASH_ATTACK, ClipClass.AIR_SLASH)

    @property
    def is_action(self) -> bool:
        """Return whether a clip of this class can move the entity. An imported class is assumed to."""
        return self not in (ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.HIT)


PHASE_TIMES = ("start", "antic", "pre_delay", "contact", "recovery", "end")
"""The mod's names for the six times of an attack phase, in order. The hit lasts from "pre_delay" to "contact"."""


@dataclass(frozen=True)
class Phase:
    """One hit of an attack."""

    markers: tuple[str, ...] = ("",) * len(PHASE_TIMES)
    """The marker for each of the six times of a phase."""
    hand: str = "MAIN_HAND"
    joint: str = ""
    """The joint that carries the collider. If it is empty, the hand's Tool joint does."""
    collider: str = ""
    """The id of a collider preset. If it is empty, the weapon's collider is used."""
    box: tuple[float, ...] = ()
    """The size and the centre of a box that replaces the preset, as six numbers in the game's axes."""
    box_count: int = 1
    """How many copies of the box follow the swing within one tick."""


@dataclass(frozen=True)
class Trigger:
    """An event of a clip: a sound, a particle, an effect or damage."""

    when: str
    """BEGIN or END of the clip, at each MARKER of a name, or on every tick of the WINDOW between two markers."""
    markers: tuple[str, str]
    """The event's marker, and the marker that ends a window."""
    side: str
    """Where the event runs, which is one of `choices.EVENT_SIDES`."""
    action: Json
    """What happens, as the file holds it."""


@dataclass(frozen=True)
class Trail:
    """The streak that a weapon draws during a part of a clip."""

    markers: tuple[str, str]
    """The markers at which it starts and ends."""
    fields: Json
    """Its entry in the layer file, without the times."""


@dataclass(frozen=True)
class Layer:
    """The settings that go into a clip's layer file."""

    fields: Json = field(default_factory=dict)
    """The "layer" and the "priority", where they are set."""
    masks: tuple[tuple[str, str], ...] = ()
    """Pairs of a living motion and the name of the joint mask that applies during it."""
    trails: tuple[Trail, ...] = ()
    composite: "Layer | None" = None
    """The upper half of a multilayer. The other fields, but for the trails, are then its base."""


@dataclass(frozen=True)
class Binding:
    """A rule that makes a TiedUp item play a clip."""

    role: str
    """FULL_BODY or OVERLAY to play during the living motion, or on_equip or on_unequip to play once."""
    motion: str
    item: str
    joints: tuple[str, ...] = ()
    """The joints that an overlay drives. If there are none, it drives those that the clip moves."""


@dataclass(frozen=True)
class FirstPerson:
    """The settings that go into a clip's first-person file."""

    action: str = ""
    """The name of the action that the player sees in place of the clip."""
    camera: str = ""
    """The name of the object whose motion is added to the player's view."""
    fields: Json = field(default_factory=dict)
    """The other fields of the file."""


@dataclass(frozen=True)
class EpicFightClipSettings:
    """The settings of a clip that only Epic Fight and TiedUp have."""

    clip_class: ClipClass = ClipClass.STATIC
    transition: float = 0.15
    """The seconds that the clip takes to blend in."""
    input_lock: float | None = None
    """The seconds for which an Action clip locks the player's input. None stands for the clip's length."""
    overlay: bool = False
    """Whether every keyed joint gets a track, even one that stays at rest."""
    imported_command: str = ""
    """The `invocation_command` that the clip was imported with."""
    properties: Json = field(default_factory=dict)
    """The properties that were imported, or typed as JSON into Others."""
    values: Json = field(default_factory=dict)
    """The properties that come from the panel's controls and need no marker."""
    loop_section: tuple[str, str] = ("", "")
    """The markers between which the clip repeats."""
    triggers: tuple[Trigger, ...] = ()
    phases: tuple[Phase, ...] = ()
    layer: Layer = field(default_factory=Layer)
    bindings: tuple[Binding, ...] = ()
    first_person: FirstPerson = field(default_factory=FirstPerson)
    markers: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """The frames of the clip's markers in rising order, by name. Several markers can have the same name."""
    imported_late: frozenset[float] = frozenset()
    """The frames of those markers that were after the clip's end in the imported file, and have not been moved."""
    is_class_chosen: bool = False
    """Whether the user, an import or an option has set the class, and it is not just the default."""
    has_bedrock_events: bool = False
    """Whether the clip has events that were made for Bedrock, which these mods cannot play."""


EpicFightClip = Clip[EpicFightClipSettings]


def with_overrides(
    settings: EpicFightClipSettings, clip_class: str | None, transition: float | None
) -> EpicFightClipSettings:
    """Return a clip's settings with the class and the transition that an export's options give to every clip."""
    if clip_class:
        settings = replace(settings, clip_class=ClipClass(clip_class.upper()), is_class_chosen=True)
    if transition is not None:
        settings = replace(settings, transition=transition)
    return settings


@dataclass(frozen=True)
class Item:
    """A TiedUp item that clips and cloth can be bound to."""

    name: str
    header: Json
    """The type, display name, model and regions for the item's file, where they are set."""
    pose_priority: int = 0
    """Which item's overlay wins a joint in the preview. The higher one does. It is never written."""
    imported: Json = field(default_factory=dict)
    """The file that it was imported from."""


@dataclass(frozen=True)
class Cloth:
    """The settings of a mesh that the mod simulates as cloth."""

    pin_group: str
    """The vertex group whose weights hold the cloth to its bones. A weight of 1 pins a vertex, and 0 frees it."""
    item: str = ""
    """The item that has this cloth. If it is empty, the model's first item does."""
    joint: str = ""
    """The joint that the cloth is attached to. If it is empty, the one that carries the pinned vertices is used."""
    collider: str = "BIPED"
    gravity: float = 0.0
    softness: float = 0.0
    """The compliance of the bending constraints, where 0 is stiff."""
    fields: Json = field(default_factory=dict)
    """Further fields for the mesh's `cloth_info`."""
