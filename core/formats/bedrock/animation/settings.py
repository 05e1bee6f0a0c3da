"""The settings and events that the user gives a Bedrock or GeckoLib clip, apart from its motion."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ....model.clip import Clip
from ....model.clip_roles import Role
from ....molang.language import Language


class EventKind(StrEnum):
    """What an event does: it plays a sound, starts a particle effect, or runs a script from the clip's timeline."""

    SOUND = "SOUND"
    PARTICLE = "PARTICLE"
    TIMELINE = "TIMELINE"


@dataclass(frozen=True)
class Event:
    """A sound, particle effect or script that fires at every marker of one name."""

    kind: EventKind
    marker: str
    """The name of the markers. It is empty for an event that was read from a file."""
    frames: tuple[float, ...]
    """The frames at which the event fires."""
    effect: str = ""
    """The short name by which the client entity lists the sound or particle effect."""
    locator: str = ""
    script: str = ""
    """The Molang or command of a timeline event, or the Molang that runs before a particle effect."""
    bind_to_actor: bool = True
    """Whether the particles move with the entity."""
    foreign: dict[str, Any] = field(default_factory=dict)
    """The imported fields that Blockrig does not model. They are written back as they are."""
    effect_id: str = ""
    """The game's id that the short name `effect` stands for in a pack, such as "mob.cat.meow"."""


@dataclass(frozen=True)
class BedrockClipSettings:
    """The settings of a clip that only Bedrock and GeckoLib have."""

    override_previous_animation: bool = False
    """Whether the bones that the clip names go back to rest before it applies."""
    molang: dict[str, str] = field(default_factory=dict)
    """The text of those of `anim_time_update`, `blend_weight`, `start_delay` and `loop_delay` that are set."""
    relative_to_entity: tuple[str, ...] = ()
    """The names of the bones that ignore the rotations of their ancestors in the game."""
    events: tuple[Event, ...] = ()
    expressions: dict[tuple[str, str], Any] = field(default_factory=dict)
    """The JSON with Molang that is written in place of keys, by bone name and channel name."""
    is_endless: bool = False
    """Whether the frame range only serves to preview Molang. Such a clip gets a length only if it also has keys."""
    condition: str = ""
    """The Play When setting: the Molang under which a pack plays the clip. If it is empty, the clip's name decides."""
    view: str = "AUTO"
    """The view in which a held item plays the clip: "FIRST", "THIRD", "BOTH", or "AUTO" to go by the clip's name."""
    language: Language = Language.BEDROCK
    """The Written For setting: whose rules the clip's stored Molang and imported tracks follow."""
    role: Role | None = None
    """The Role setting, or else the role that the clip has by its name among the model's clips."""
    has_no_role: bool = False
    """Whether the Role setting is None, so that the clip's name must not make it play."""
    stride: float = 0.0
    """The Stride setting in blocks, which is 0 if the stride is to be measured."""


BedrockClip = Clip[BedrockClipSettings]
