"""Reads the keys of many F-curves in one pass, for their digest and their frames."""

import hashlib
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core.linalg.arrays import floats
from ..read import fcurves
from .values import values_of

_EASING_PROPERTIES = ("easing", "back", "amplitude", "period")
_NO_HANDLES = bytes([fcurves.CONSTANT, fcurves.LINEAR])


class KeySummary:
    """What is needed of some curves before they are evaluated. A project has tens of thousands, so this is lean."""

    def __init__(self, curves: Iterable[FCurve]) -> None:
        self._digest = hashlib.sha256()
        self._frames_by_path: dict[str, set[bytes]] = {}
        """The frames of each curve's keys, as the bytes of 32-bit floats. Most curves have the same ones."""
        self._known_frames: dict[bytes, bytes] = {}
        self._steps: set[float] = set()
        self.modified: list[FCurve] = []
        """The curves that have modifiers."""
        for curve in curves:
            self._add(curve)

    @property
    def digest(self) -> str:
        """A text that changes with anything that decides a value of the curves."""
        return self._digest.hexdigest()

    def key_frames(self) -> tuple[float, ...]:
        """Return the rising frames on which any curve has a key."""
        return _frames_in(self._known_frames)

    def step_frames(self) -> tuple[float, ...]:
        """Return the rising frames on which any curve jumps."""
        return tuple(sorted(self._steps))

    def rotation_keys(self) -> dict[str | None, tuple[float, ...]]:
        """Return the frames of the rotation keys by bone, with those of the object itself under None."""
        by_bone: dict[str | None, frozenset[bytes]] = {}
        for path, frames in self._frames_by_path.items():
            bone, name = fcurves.target_at(path)
            if name in fcurves.ROTATION_PROPERTIES:
                by_bone[bone] = by_bone.get(bone, frozenset()).union(frames)
        as_tuples = {frames: _frames_in(frames) for frames in set(by_bone.values())}
        return {bone: as_tuples[frames] for bone, frames in by_bone.items()}

    def _add(self, curve: Any) -> None:
        path, points = curve.data_path, curve.keyframe_points
        if count := len(points):
            coordinates = _read(points, "co", "f", 2 * count)
            modes = _read(points, "interpolation", "i", count)
            self._digest.update(modes)
            if modes.tobytes().strip(_NO_HANDLES):
                self._add_handles(points, count, has_easings=max(modes) > fcurves.BEZIER)
            if fcurves.CONSTANT in modes:
                self._steps.update(fcurves.step_frames(curve).tolist())
        else:
            coordinates = _read(curve.sampled_points, "co", "f", 2 * len(curve.sampled_points))
        self._digest.update(coordinates)
        self._digest.update(f"{path} {curve.array_index} {curve.extrapolation} {count}\n".encode())
        if curve.modifiers:
            self.modified.append(curve)
            self._digest.update(repr([_state_of_modifier(each) for each in curve.modifiers]).encode())

        frames = coordinates[::2].tobytes()
        self._frames_by_path.setdefault(path, set()).add(self._known_frames.setdefault(frames, frames))

    def _add_handles(self, points: Any, count: int, has_easings: bool) -> None:
        self._digest.update(_read(points, "handle_left", "f", 2 * count))
        self._digest.update(_read(points, "handle_right", "f", 2 * count))
        if has_easings:
            self._digest.update(repr([[getattr(key, name) for name in _EASING_PROPERTIES] for key in points]).encode())


def _read(items: Any, name: str, typecode: str, length: int) -> "array[Any]":
    values = array(typecode, (0,)) * length
    items.foreach_get(name, values)
    return values


def _frames_in(frame_lists: Iterable[bytes]) -> tuple[float, ...]:
    return tuple(np.unique(floats(np.frombuffer(b"".join(frame_lists), dtype=np.float32))).tolist())


def _state_of_modifier(modifier: Any) -> list[Any]:
    # An Envelope has points.
    return [values_of(modifier), *map(values_of, getattr(modifier, "control_points", ()))]
