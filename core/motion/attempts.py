"""The times on which a clip's keys may lie: anywhere, on ticks, or on a grid. The fitter tries one after another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..cubes import minecraft_space
from ..linalg.arrays import Floats, Ints
from ..steps import Steps
from .encoding import Encoding
from .keys import budget
from .keys.curves import Curves
from .pose_error import PoseErrorMeter
from .shelf import Shelf
from .timeline import Timeline


@dataclass(frozen=True, eq=False)
class Window:
    """One window of an attempt."""

    timeline: Timeline
    """The samples at which the error is measured."""
    curves: Curves
    candidates: Ints | None = None
    """The indices of those samples that `curves` has, unless it has all."""


class Attempt:
    """The windows of a clip, for keys at `rate` even times in a second, or with None wherever the encoding allows."""

    def __init__(
        self,
        sampled: Sequence[Callable[[], Timeline]],
        parents: list[int],
        meter: PoseErrorMeter,
        encoding: Encoding,
        rate: int | None,
    ) -> None:
        self._sampled = sampled
        self._parents = parents
        self._meter = meter
        self._encoding = encoding
        self._rate = rate
        self._only_window = self._window_of(sampled[0]()) if len(sampled) == 1 else None

    def windows(self) -> Iterator[Window]:
        """Yield each window. Those of a long clip are worked out anew each time."""
        if self._only_window:
            yield self._only_window
            return
        last_angles = None
        for timeline in self._sampled:
            window = self._window_of(timeline())
            position, rotation, scale = window.curves.values
            if rotation.shape[-1] == 3 and last_angles is not None:
                rotation = minecraft_space.nearest_equivalent(rotation, last_angles)
            last_angles = rotation[-1]
            yield replace(window, curves=replace(window.curves, values=(position, rotation, scale)))

    def by_joints(self) -> Steps[list[Callable[[], Curves]]]:
        """Return a function for each group of joints, which gives its curves over the whole clip.

        A group is about as large as a window. As its keys are chosen in one go, they take no notice of the windows.
        """
        if only := self._only_window:
            return [lambda: only.curves]
        joint_count, shelf = len(self._parents), Shelf()
        size = max(joint_count // len(self._sampled), 1)
        pieces: dict[int, list[Callable[[], Curves]]] = {start: [] for start in range(0, joint_count, size)}
        for number, window in enumerate(self.windows()):
            yield number / len(self._sampled)
            for start, own in pieces.items():
                own.append(shelf.put(window.curves.of_joints(slice(start, start + size))))
        return [partial(_joined, own) for own in pieces.values()]

    def _window_of(self, sampled: Timeline) -> Window:
        encoding = self._encoding
        if self._rate:
            timeline, candidates = sampled.with_grid(self._rate)
            values = encoding.rotation_values(timeline.local.rotation)[candidates]
            return Window(timeline, self._curves_of(timeline.only(candidates), values), candidates)
        if encoding.tick:
            timeline = sampled.on_ticks(encoding.tick)
            return Window(timeline, self._curves_of(timeline, encoding.rotation_values(timeline.local.rotation)))
        sensitivity = budget.sensitivity_of(self._parents, sampled.local, self._meter)
        timeline, values = sampled.refined_for(encoding, np.max(sensitivity.largest[budget.ROTATION], axis=1))
        return Window(timeline, self._curves_of(timeline, values, sensitivity if timeline is sampled else None))

    def _curves_of(
        self, timeline: Timeline, rotation_values: Floats, sensitivity: budget.Sensitivity | None = None
    ) -> Curves:
        local = timeline.local
        sensitivity = sensitivity or budget.sensitivity_of(self._parents, local, self._meter)
        values = (local.position, rotation_values, local.scale)
        return Curves(timeline.times, timeline.unsplittable, values, sensitivity)


def _joined(pieces: Sequence[Callable[[], Curves]]) -> Curves:
    return Curves.joined([piece() for piece in pieces])
