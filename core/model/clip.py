"""What the user says about a clip, apart from its motion."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Generic, TypeVar

LONGEST_CLIP = 50_000
"""Frames."""


class Loop(StrEnum):
    ONCE = "ONCE"
    LOOP = "LOOP"
    HOLD = "HOLD"


_Settings_co = TypeVar("_Settings_co", covariant=True)
_Other = TypeVar("_Other")


@dataclass(frozen=True)
class Clip(Generic[_Settings_co]):
    """The frame range and the settings of one clip. Code that works for every format takes a `Clip[object]`."""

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
    format_settings: _Settings_co = field(kw_only=True)
    """The settings that only one family of formats has, or None before a family has read its own."""

    def with_settings(self, format_settings: _Other) -> "Clip[_Other]":
        """Return a copy of the clip that has these settings of a family."""
        copy: Clip[Any] = self
        return replace(copy, format_settings=format_settings)

    @property
    def length(self) -> float:
        return self.time_of(self.last_frame)

    def time_of(self, frame: float) -> float:
        return (frame - self.first_frame) / self.fps

    def frame_at(self, time: float) -> float:
        return round(self.first_frame + time * self.fps, 3)
