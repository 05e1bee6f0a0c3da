"""What the user says about a clip, apart from its motion."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ..formats.epicfight.settings import EpicFightClipSettings

LONGEST_CLIP = 50_000
"""Frames."""


class Loop(StrEnum):
    ONCE = "ONCE"
    LOOP = "LOOP"
    HOLD = "HOLD"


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


@dataclass(frozen=True)
class Clip:
    source: str
    """The action's name, or the scene clip's."""
    name: str
    first_frame: float
    last_frame: float
    fps: float
    loop: Loop = Loop.ONCE
    loop_is_guessed: bool = False
    tolerance: float = 0.5
    keyed_bones: frozenset[str] = frozenset()
    key_frames: tuple[float, ...] = ()
    """Every frame where a curve that matters has a key."""
    step_frames: tuple[float, ...] = ()
    """Those of them that end a constant stretch."""
    rotation_keys: dict[str | None, tuple[float, ...]] = field(default_factory=dict)
    """By bone, with the armature object under None."""
    identifier: str = ""
    """An exact identifier, used if it suits the target."""
    foreign: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Imported fields that Blockrig does not model, by where they belong."""
    bedrock: BedrockClipSettings = field(default_factory=BedrockClipSettings)
    epicfight: EpicFightClipSettings = field(default_factory=EpicFightClipSettings)

    @property
    def length(self) -> float:
        return self.time_of(self.last_frame)

    def time_of(self, frame: float) -> float:
        return (frame - self.first_frame) / self.fps

    def frame_at(self, time: float) -> float:
        return round(self.first_frame + time * self.fps, 3)
