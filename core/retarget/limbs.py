"""Finds the pairs of limbs of a rig, and the joints of each limb, by their shape, their motion and their names."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats, dots, lengths, normalized
from . import hints
from .body import Body

_SHORTEST_LIMB = 0.14
"""As a share of the rig's size."""
_LEAST_LIKENESS = 0.8
_MOST_PAIRS = 8
_DEEPEST_TIP = 2
"""The tip of a bone counts as the end of a limb only this near to the trunk. Further out, it may be a weapon's."""
_LONGEST_CHAIN = 12
_ONE_PIECE_COST = 1.0
_NAME_BONUS = 0.6


@dataclass(frozen=True, eq=False)
class Chain:
    """The bones from the trunk to the far end of a limb."""

    bones: list[int]
    points: Floats
    """The head of each bone and then the end, in each pose, with shape (poses, bones + 1, 3)."""

    @property
    def reach(self) -> float:
        """How far its end gets from its start."""
        return float(lengths(self.points[:, -1] - self.points[:, 0]).max())


@dataclass(frozen=True, eq=False)
class Limb:
    """A chain with the places in it of the hip or shoulder, the knee or elbow if it has one, and the ankle or wrist."""

    chain: Chain
    joints: tuple[int, ...]
    cost: float

    @property
    def points(self) -> Floats:
        """Where the joints are in each pose, with shape (poses, joints, 3)."""
        return self.chain.points[:, list(self.joints)]

    @property
    def bones(self) -> list[int]:
        """The bone that starts at each joint. The end of a limb in one piece has none that matters."""
        places = self.joints if len(self.joints) == 3 else self.joints[:1]
        return [self.chain.bones[place] for place in places if place < len(self.chain.bones)]


def chain_from(body: Body, poses: Floats, start: int) -> Chain:
    """Return the chain from a bone to whatever gets farthest from it."""
    depth, origin = len(body.path_to(start)), body.heads_in(poses, start)
    best, farthest, end = start, -1.0, origin
    for bone in body.below(start):
        is_near = len(body.path_to(bone)) - depth <= _DEEPEST_TIP
        for points in (body.heads_in(poses, bone), body.tips_in(poses, bone))[: 1 + is_near]:
            distance = float(lengths(points - origin).max())
            # A foot gets hardly farther than its shin does. Nor does an outer layer, but that has no joint of its own.
            is_next_joint = (
                body.parents.get(bone) == best and lengths(body.heads[bone] - body.heads[best]) > distance / 20
            )
            if distance > farthest * (0.95 if is_next_joint else 1.04):
                best, farthest = bone, max(distance, farthest)
                end = body.tips_in(poses, bone) if is_near else points
    bones = body.path_to(best)[depth - 1 :][:_LONGEST_CHAIN]
    return Chain(bones, np.stack([*(body.heads_in(poses, bone) for bone in bones), end], axis=1))


def pairs_of_chains(body: Body, poses: Floats) -> list[tuple[Chain, Chain]]:
    """Return the longest pairs of chains that start at one bone and are alike."""
    pairs = []
    for branches in (each for each in body.children.values() if len(each) > 1):
        chains = [chain_from(body, poses, start) for start in branches]
        long = sorted(
            (each for each in chains if each.reach > _SHORTEST_LIMB * body.size), key=lambda each: -each.reach
        )
        for first, second in itertools.combinations(long[:_MOST_PAIRS], 2):
            is_alike = second.reach > _LEAST_LIKENESS * first.reach and abs(len(first.bones) - len(second.bones)) <= 2
            if is_alike or _are_named_as_a_pair(body, first, second):
                pairs.append((first, second))
    return sorted(pairs, key=lambda pair: -pair[1].reach)[: 4 * _MOST_PAIRS]


def _are_named_as_a_pair(body: Body, first: Chain, second: Chain) -> bool:
    return hints.side_of(body.names[first.bones[0]]) * hints.side_of(body.names[second.bones[0]]) < 0


def as_limbs(body: Body, pair: tuple[Chain, Chain], kind: str) -> tuple[Limb, Limb] | None:
    """Return a pair of chains with the joints that suit an "arm" or a "leg" best, unless those make them unlike."""
    first, second = (min(_readings(body, *chains, kind), key=lambda limb: limb.cost) for chains in (pair, pair[::-1]))
    sizes = [lengths(np.diff(limb.points[0], axis=0)) for limb in (first, second)]
    is_alike = len(first.joints) == len(second.joints) and np.allclose(sizes[0], sizes[1], rtol=0.12)
    return (first, second) if is_alike or _are_named_as_a_pair(body, *pair) else None


def _readings(body: Body, chain: Chain, other: Chain, kind: str) -> Iterator[Limb]:
    """Yield each way to put joints into a chain, with a cost for how unlike a limb that makes it."""
    count, points = len(chain.bones), chain.points
    gaps = lengths(points[:, :, None] - points[:, None])
    mean_gaps = gaps.mean(axis=0)
    along = np.concatenate([[0], np.cumsum(np.diagonal(mean_gaps, 1))])

    def named(place: int, hint: str) -> bool:
        return place < count and hints.suggests(body.names[chain.bones[place]], hint)

    for joints in (*itertools.combinations(range(count + 1), 3), *((start, count) for start in range(count))):
        pieces = list(itertools.pairwise(joints))
        sizes = [float(mean_gaps[piece]) for piece in pieces]
        start, end, length = joints[0], joints[-1], float(np.sum(sizes))
        if min(sizes) <= 0.1 * chain.reach or any(named(place, "holder") for place in joints[:-1]):
            continue
        # A collarbone may come before a limb and a hand after it, but neither is long.
        cost = 1.5 * max(float(along[start]) / length - (0.4 if kind == "arm" else 0.3), 0) + 0.01 * start
        cost += max((along[-1] - along[end]) / length - 0.4, 0)
        half_width = float(lengths(points[:, start] - other.points[:, min(start, len(other.bones))]).mean()) / 2
        cost += 0.7 * max(1 - half_width / length / (0.22 if kind == "arm" else 0.06), 0.0)
        cost -= _NAME_BONUS * named(start, f"upper {kind}")
        for (first, last), size in zip(pieces, sizes, strict=True):
            # A piece may have a twist bone in it, but no joint that bends.
            cost += 10 * float(gaps[:, first, last].std()) / size + 3 * ((along[last] - along[first]) / size - 1)
        if len(joints) == 2:
            yield Limb(chain, joints, cost + _ONE_PIECE_COST)
            continue
        upper, lower = (normalized(points[:, last] - points[:, first]) for first, last in pieces)
        bends: Floats = np.arccos(np.clip(dots(upper, lower), -1, 1))
        cost += abs(math.log(sizes[0] / sizes[1] / 1.05)) + 0.5 * float(bends.min()) - min(float(bends.std()), 0.3)
        cost -= _NAME_BONUS * (named(joints[1], f"lower {kind}") + named(end, f"end of {kind}"))
        if end == count:
            cost += 0.25 * (count > 2)
        elif len(body.children[chain.bones[end]]) > 2:
            # Fingers start here.
            cost -= 0.3
        yield Limb(chain, joints, cost)
    yield Limb(chain, (0, count), math.inf)
