"""The poses that Blender evaluated for a clip, and the batches in which a long clip is worked through."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..linalg.arrays import Floats, Ints

_POSES_AT_ONCE = 20_000
"""The number of joints times samples in a batch. So many transforms still fit into the processor's cache."""
_FEWEST_SAMPLES_AT_ONCE = 100


def batch_slices(samples: int, joints: int, first: int = 0) -> list[slice]:
    """Return slices that divide the samples from `first` up to `samples` into batches of about equal size."""
    largest_batch = max(_POSES_AT_ONCE // joints, _FEWEST_SAMPLES_AT_ONCE)
    count = math.ceil((samples - first) / largest_batch)
    bounds = np.linspace(first, samples, count + 1).astype(int).tolist()
    return [slice(start, stop) for start, stop in itertools.pairwise(bounds)]


class OwnChannels(NamedTuple):
    """The bones' own rotation, location and scale channels, expressed along the axes of model space."""

    rotation: Floats
    """Unit quaternions, with shape (4, bones + 1, samples)."""
    offset: Floats
    """The location in blocks, with shape (3, bones + 1, samples)."""
    scale: Floats
    """The scale, with shape (3, bones + 1, samples). It is positive, and the same on all three axes."""


@dataclass(frozen=True, eq=False)
class Samples:
    """The poses of every bone of a model at some frames.

    The last two axes of each array are (bones + 1, samples). The armature object comes after the last bone, so the
    index -1 reaches it.
    """

    deformations: Floats
    """A stack of the transforms that take a point of each bone from its rest position to its pose, in model space."""
    own_deformations: Floats
    """The same for the bone's own location, rotation and scale alone, without its parents and constraints."""
    scale_signs: Floats
    """The sign of the bone's own scale along each of its axes, with shape (3, bones + 1, samples)."""
    own_channels: OwnChannels | None = None
    """The bones' channels, if nothing else moves the rig and every scale is uniform. They save splitting matrices."""

    @staticmethod
    def joined(batches: "Sequence[Samples]", order: Ints) -> "Samples":
        """Return the samples of all batches as one. Its sample `i` is sample `order[i]` of the batches laid end to end.

        A single batch must be in order already.
        """
        if len(batches) == 1:
            return batches[0]
        return _JoinedSamples(batches, order)

    def only(self, samples: Ints) -> "Samples":
        """Return a copy that has only these samples."""
        channels = self.own_channels and OwnChannels(*(array[..., samples] for array in self.own_channels))
        arrays = self.deformations, self.own_deformations, self.scale_signs
        deformations, own_deformations, scale_signs = (array[..., samples] for array in arrays)
        return Samples(deformations, own_deformations, scale_signs, channels)

    def map_batches(self, function: "Callable[[Samples], Floats]") -> Floats:
        """Return `function(self)`, computed one batch at a time if the samples were joined from several.

        The function must treat each sample independently, and return an array whose last axis is the samples.
        """
        return function(self)


class _JoinedSamples(Samples):
    """Samples from several batches. The arrays are large and seldom all needed, so each is joined on first use."""

    _batches: Sequence[Samples]
    _order: Ints

    def __init__(self, batches: Sequence[Samples], order: Ints) -> None:
        channels = [batch.own_channels for batch in batches if batch.own_channels]
        own_channels = None
        if len(channels) == len(batches):
            own_channels = OwnChannels(*(_join(arrays, order) for arrays in zip(*channels, strict=True)))
        # The base class is frozen, so its fields cannot be assigned in the usual way.
        vars(self).update(_batches=batches, _order=order, own_channels=own_channels)

    @cached_property
    def deformations(self) -> Floats:
        return self.map_batches(lambda batch: batch.deformations)

    @cached_property
    def own_deformations(self) -> Floats:
        return self.map_batches(lambda batch: batch.own_deformations)

    @cached_property
    def scale_signs(self) -> Floats:
        return self.map_batches(lambda batch: batch.scale_signs)

    def map_batches(self, function: Callable[[Samples], Floats]) -> Floats:
        return _join([function(batch) for batch in self._batches], self._order)


def _join(arrays: Sequence[Floats], order: Ints) -> Floats:
    return np.concatenate(arrays, axis=-1).take(order, axis=-1)
