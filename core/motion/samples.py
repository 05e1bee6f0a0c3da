"""Blender's evaluated poses, in batches."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..linalg.arrays import Floats, Ints

_POSES_AT_ONCE = 20_000
_FEWEST_SAMPLES_AT_ONCE = 100


def stretches(samples: int, joints: int, first: int = 0) -> list[slice]:
    """Rows to work on at once: few enough to stay in the processor's cache, however long the clip."""
    count = -(-(samples - first) // max(_POSES_AT_ONCE // joints, _FEWEST_SAMPLES_AT_ONCE))
    ends = np.linspace(first, samples, count + 1).astype(int).tolist()
    return list(itertools.starmap(slice, itertools.pairwise(ends)))


class Turns(NamedTuple):
    """The bones' own transforms where they are all there is, and the scale is even. Along the model's axes."""

    rotation: Floats
    offset: Floats
    scale: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """Blender's evaluated poses. Every array ends in bone and sample, and the armature object follows the last bone."""

    deformations: Floats
    """As planes: what takes a point of the bone from rest to its pose, in model space."""
    own_deformations: Floats
    """The same from the bone's own location, rotation and scale alone: no parent and no constraint."""
    scale_signs: Floats
    turns: Turns | None = None

    @staticmethod
    def joined(batches: "Sequence[Samples]", order: Ints) -> "Samples":
        """The samples of all the batches, in this order."""
        return batches[0] if len(batches) == 1 else _Joined(batches, order)

    def mapped(self, by_sample: "Callable[[Samples], Floats]") -> Floats:
        """For a function that takes each sample by itself, and keeps the samples along the last axis."""
        return by_sample(self)


def _in_order(arrays: Sequence[Floats], order: Ints) -> Floats:
    """Joins them along the last axis."""
    return np.concatenate(arrays, axis=-1).take(order, axis=-1)


class _Joined(Samples):
    """The arrays are large, and a clip seldom needs them all, so each is put together when it is asked for."""

    _batches: Sequence[Samples]
    _order: Ints

    def __init__(self, batches: Sequence[Samples], order: Ints) -> None:
        turns = [batch.turns for batch in batches if batch.turns]
        joined = (_in_order(each, order) for each in zip(*turns, strict=True))
        vars(self).update(_batches=batches, _order=order, turns=Turns(*joined) if len(turns) == len(batches) else None)

    @cached_property
    def deformations(self) -> Floats:
        return self.mapped(lambda batch: batch.deformations)

    @cached_property
    def own_deformations(self) -> Floats:
        return self.mapped(lambda batch: batch.own_deformations)

    @cached_property
    def scale_signs(self) -> Floats:
        return self.mapped(lambda batch: batch.scale_signs)

    def mapped(self, by_sample: Callable[[Samples], Floats]) -> Floats:
        return _in_order([by_sample(batch) for batch in self._batches], self._order)
