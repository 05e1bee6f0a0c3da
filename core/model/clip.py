"""The frame range and the settings of a clip. Its motion is sampled separately, by `core.motion`."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Generic, TypeVar

LONGEST_CLIP = 50_000
"""The largest number of frames that a clip may have."""


class Loop(StrEnum):
    """What a clip does when it reaches its end."""

    ONCE = "ONCE"
    """It stops."""
    LOOP = "LOOP"
    """It starts again."""
    HOLD = "HOLD"
    """It keeps its last pose."""


_Settings_co = TypeVar("_Settings_co", covariant=True)
_Other = TypeVar("_Other")


@dataclass(frozen=True)
class Clip(Generic[_Settings_co]):
    """The frame range and the settings of one clip. Code that works for every format takes a `Clip[object]`."""

    source: str
    """The name of the action or of the scene clip in Blender. Findings call the clip by this name."""
    name: str
    """The name to export it under: the clip's Name setting, or else the same as `source`."""
    first_frame: float
    last_frame: float
    fps: float
    loop: Loop = Loop.ONCE
    loop_is_guessed: bool = False
    """Whether the clip's Loop setting is Auto, so that the user did not choose `loop`."""
    happens_once: bool = False
    """Whether its Role setting, or else its name, says that it is not meant to repeat."""
    tolerance: float = 0.5
    """How far the exported clip may be from Blender's pose, in degrees. Half as many pixels are allowed."""
    keyed_bones: frozenset[str] = frozenset()
    """The names of the bones that the clip has curves for."""
    key_frames: tuple[float, ...] = ()
    """The frames of the keys of every curve that can change the pose."""
    step_frames: tuple[float, ...] = ()
    """The frames at which such a curve jumps to a new value, after a key with Constant interpolation."""
    rotation_keys: dict[str | None, tuple[float, ...]] = field(default_factory=dict)
    """The frames of the rotation keys, by the name of the bone. Those of the armature object are under None."""
    identifier: str = ""
    """The clip's Identifier setting. If it suits the target, it replaces the identifier that is made from `name`."""
    foreign: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Imported fields that Blockrig has no setting for and writes back, by the part of the file that they belong to."""
    format_settings: _Settings_co = field(kw_only=True)
    """The settings that only one family of formats has, or None before a family has read its own."""

    def with_settings(self, format_settings: _Other) -> "Clip[_Other]":
        """Return a copy of the clip that has these settings of a family."""
        copy: Clip[Any] = self
        return replace(copy, format_settings=format_settings)

    @property
    def length(self) -> float:
        """The duration of the clip in seconds."""
        return self.time_of(self.last_frame)

    def time_of(self, frame: float) -> float:
        """Return the seconds from the start of the clip to one of Blender's frames."""
        return (frame - self.first_frame) / self.fps

    def frame_at(self, time: float) -> float:
        """Return Blender's frame at `time` seconds into the clip, rounded to three decimals."""
        return round(self.first_frame + time * self.fps, 3)
