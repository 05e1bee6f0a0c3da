"""What the user says about an Epic Fight or TiedUp clip, mesh or item. Times are given by markers."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from ...files.json_read import Json
from ...model.clip import Clip


class ClipClass(StrEnum):
    STATIC = "STATIC"
    MOVEMENT = "MOVEMENT"
    ACTION = "ACTION"
    IMPORTED = "IMPORTED"
    """Any other class, whose constructor is kept as it came."""
    HIT = "HIT"
    LONG_HIT = "LONG_HIT"
    KNOCKDOWN = "KNOCKDOWN"
    ATTACK = "ATTACK"
    BASIC_ATTACK = "BASIC_ATTACK"
    DASH_ATTACK = "DASH_ATTACK"
    AIR_SLASH = "AIR_SLASH"

    @property
    def java_name(self) -> str:
        return f"{self.title().replace('_', '')}Animation"

    @property
    def is_attack(self) -> bool:
        return self is ClipClass.AIR_SLASH or self.endswith("ATTACK")

    @property
    def is_action(self) -> bool:
        """Whether it can move the entity."""
        return self not in (ClipClass.STATIC, ClipClass.MOVEMENT, ClipClass.HIT)


PHASE_MARKS = ("start", "antic", "pre_delay", "contact", "recovery", "end")


@dataclass(frozen=True)
class Phase:
    markers: tuple[str, ...] = ("",) * len(PHASE_MARKS)
    hand: str = "MAIN_HAND"
    joint: str = ""
    collider: str = ""
    box: tuple[float, ...] = ()
    """Size and centre, in place of a preset."""
    box_count: int = 1


@dataclass(frozen=True)
class Trigger:
    when: str
    """BEGIN, END, MARKER or WINDOW."""
    markers: tuple[str, str]
    side: str
    action: Json


@dataclass(frozen=True)
class Trail:
    markers: tuple[str, str]
    fields: Json


@dataclass(frozen=True)
class Layer:
    fields: Json = field(default_factory=dict)
    masks: tuple[tuple[str, str], ...] = ()
    """A living motion and a mask."""
    trails: tuple[Trail, ...] = ()


@dataclass(frozen=True)
class Binding:
    role: str
    """FULL_BODY, OVERLAY, on_equip or on_unequip."""
    motion: str
    item: str
    joints: tuple[str, ...] = ()


@dataclass(frozen=True)
class FirstPerson:
    action: str = ""
    camera: str = ""
    fields: Json = field(default_factory=dict)


@dataclass(frozen=True)
class EpicFightClipSettings:
    clip_class: ClipClass = ClipClass.STATIC
    transition: float = 0.15
    input_lock: float | None = None
    """Seconds; the clip's length if not set."""
    overlay: bool = False
    imported_command: str = ""
    properties: Json = field(default_factory=dict)
    """Those given as JSON."""
    values: Json = field(default_factory=dict)
    """Those of the panel that need no marker."""
    loop_section: tuple[str, str] = ("", "")
    triggers: tuple[Trigger, ...] = ()
    phases: tuple[Phase, ...] = ()
    layer: Layer = field(default_factory=Layer)
    bindings: tuple[Binding, ...] = ()
    first_person: FirstPerson = field(default_factory=FirstPerson)
    markers: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """Frames by name."""
    has_bedrock_events: bool = False
    """Whether the clip has events that were made for Bedrock, which these mods cannot play."""


EpicFightClip = Clip[EpicFightClipSettings]


def with_overrides(
    settings: EpicFightClipSettings, clip_class: str | None, transition: float | None
) -> EpicFightClipSettings:
    """Return a clip's settings with the class and the transition that an export's options give to every clip."""
    if clip_class:
        settings = replace(settings, clip_class=ClipClass(clip_class.upper()))
    if transition is not None:
        settings = replace(settings, transition=transition)
    return settings


@dataclass(frozen=True)
class Item:
    name: str
    header: Json
    pose_priority: int = 0


@dataclass(frozen=True)
class Cloth:
    pin_group: str
    item: str = ""
    joint: str = ""
    collider: str = "BIPED"
    gravity: float = 0.0
    softness: float = 0.0
    fields: Json = field(default_factory=dict)
