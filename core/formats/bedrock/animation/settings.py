"""What the user says about a Bedrock or GeckoLib clip, apart from its motion."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ....model.clip import Clip


class EventKind(StrEnum):
    SOUND = "SOUND"
    PARTICLE = "PARTICLE"
    TIMELINE = "TIMELINE"


@dataclass(frozen=True)
class Event:
    kind: EventKind
    marker: str
    frames: tuple[float, ...]
    """Where the markers of that name stand."""
    effect: str = ""
    locator: str = ""
    script: str = ""
    bind_to_actor: bool = True
    foreign: dict[str, Any] = field(default_factory=dict)
    effect_id: str = ""
    """What the short name `effect` stands for in a pack."""


@dataclass(frozen=True)
class BedrockClipSettings:
    override_previous_animation: bool = False
    molang: dict[str, str] = field(default_factory=dict)
    """`anim_time_update`, `blend_weight`, `start_delay` and `loop_delay`, where they are set."""
    relative_to_entity: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    expressions: dict[tuple[str, str], Any] = field(default_factory=dict)
    """By bone and channel, what is written instead of keys."""
    is_endless: bool = False
    """The frame range is only a preview's, and no length is written."""
    condition: str = ""
    view: str = "AUTO"


BedrockClip = Clip[BedrockClipSettings]
