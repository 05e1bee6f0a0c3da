"""Chains a fighter's attacks against a dummy that stands ahead on +Y, and works out which hits land."""

import itertools
from dataclasses import dataclass

import numpy as np

from ....linalg.arrays import Floats, affine, floats, normalized, transformed
from ....report import codes
from ....report.findings import Finding
from ..combat.move_set import Vector
from ..settings import ClipClass
from .fighter import Fighter, Move
from .played_clip import blended, poses_of, rest_rows

FRAMES_PER_SECOND = 60
USUAL_DISTANCE = 2.0
DUMMY_SIZE = floats([0.3, 0.3, 0.975])
"""Half of the box of a zombie."""
_CLOSEST = 0.6
"""The distance at which the fighter's box touches the dummy's."""
_SECONDS_OF_STANCE = 0.4
_USUAL_TRANSITION = 0.15
_FRAMES_PER_TICK = 3
_LONGEST_SECONDS = 30
"""No more of a clip or a transition is played."""


@dataclass(frozen=True, eq=False)
class Hit:
    """One phase of an attack, as it went."""

    clip: str
    number: int
    joint: str
    frames: range
    boxes: Floats
    """For each of the frames, the matrix that takes the cube from -1 to 1 onto the collider."""
    landing: int | None
    """The first frame in which the collider touches the dummy."""

    @property
    def finding(self) -> Finding:
        """The note that tells whether it lands."""
        args = {"number": self.number, "clip": self.clip}
        if self.landing is None:
            return codes.HIT_MISSES('Hit {number} of "{clip}" misses the dummy.', args=args)
        return codes.HIT_LANDS('Hit {number} of "{clip}" lands on the dummy.', args=args)


@dataclass(frozen=True, eq=False)
class Ribbon:
    """The trail that one swing leaves."""

    frames: range
    lines: Floats
    """The two ends of the blade in each of the frames, with shape (frames, 2, 3)."""
    color: Vector
    lifetime: int
    """For how many frames each piece of it stays."""


class Fight:
    """The frames of one fight. `distance` is that from the fighter's origin to the dummy's, at the start."""

    def __init__(self, fighter: Fighter, distance: float) -> None:
        self.fighter = fighter
        self.dummy = affine(np.diag(DUMMY_SIZE), floats([0, distance, DUMMY_SIZE[2]]))
        """The matrix that takes the cube from -1 to 1 onto the dummy."""
        self._distance = distance
        self.rows = self._stance(0, _count(_SECONDS_OF_STANCE))
        """The pose in each frame, with shape (frames, joints, 10)."""
        self.places = np.zeros((len(self.rows), 3))
        """Where the fighter stands in each frame."""
        self.attacks: list[tuple[Move, int, range]] = []
        """Each attack, with the first frame of its transition and the frames of its clip."""
        for move in fighter.attacks:
            self._add_attack(move, is_last=move is fighter.attacks[-1])
        self._return_to_stance()
        self.poses = poses_of(self.rows, fighter.skeleton)
        """The joints' matrices in the world, with shape (frames, joints, 4, 4)."""
        self.poses[..., :3, 3] += self.places[:, None]
        self.hits = [hit for move, _, frames in self.attacks for hit in self._hits_of(move, frames)]
        self.ribbons = [ribbon for move, _, frames in self.attacks for ribbon in self._ribbons_of(move, frames)]

    def path_of(self, joint: str) -> Floats:
        """Return a joint's matrix in each frame. An unknown joint stands for the root."""
        names = self.fighter.skeleton.names
        return self.poses[:, names.index(joint) if joint in names else 0]

    def _stance(self, first: int, count: int) -> Floats:
        rows, stance = rest_rows(self.fighter.skeleton, count), self.fighter.stance
        if stance:
            times = (first + np.arange(count)) / FRAMES_PER_SECOND % (stance.clip.length or 1)
            rows = self._laid_over(rows, stance.clip.rows_at(times), stance)
        return rows

    def _laid_over(self, lower: Floats, upper: Floats, move: Move) -> Floats:
        if move.driven is None:
            return upper
        is_driven = np.array([name in move.driven for name in self.fighter.skeleton.names])
        return np.where(is_driven[:, None], upper, lower)

    def _add_attack(self, move: Move, is_last: bool) -> None:
        clip, constructor, stance = move.clip, move.clip.constructor, self.fighter.stance
        phases = constructor.phases if constructor else ()
        # The next attack of a combo can start at the recovery of the last phase.
        seconds = min(phases[-1].times[4], clip.length) if phases and not is_last else clip.length
        times = np.minimum(np.arange(_count(seconds) + 1) / FRAMES_PER_SECOND, seconds)
        moves_entity = (constructor.clip_class if constructor else ClipClass.IMPORTED).is_action
        rows, travel = (
            clip.with_root_motion(times) if moves_entity else (clip.rows_at(times), np.zeros((len(times), 3)))
        )
        transition = constructor.transition if constructor and constructor.transition is not None else _USUAL_TRANSITION
        start, fade = len(self.rows), _count(transition)
        beneath = self._stance(start + fade, len(rows))
        rows = self._laid_over(beneath, rows, move)
        if stance and stance.driven is not None and stance.priority > move.priority:
            rows = self._laid_over(rows, beneath, stance)

        link = blended(self.rows[-1], rows[0], np.arange(1, fade + 1) / (fade + 1))
        places = [self.places[-1]] * (fade + 1)
        for step in np.diff(travel, axis=0):
            places.append(self._stopped(places[-1], places[-1] + step))
        self.rows = np.concatenate([self.rows, link, rows])
        self.places = np.concatenate([self.places, places])
        self.attacks.append((move, start, range(start + fade, len(self.rows))))

    def _stopped(self, before: Floats, after: Floats) -> Floats:
        """Return where a step ends, if the dummy is in its way."""
        limit = self._distance - _CLOSEST
        if abs(after[0]) < _CLOSEST and before[1] <= limit < after[1]:
            return floats([after[0], limit, after[2]])
        return after

    def _return_to_stance(self) -> None:
        stance = self.fighter.stance
        constructor = stance and stance.clip.constructor
        fade = _count(constructor.transition or 0 if constructor else _USUAL_TRANSITION)
        count = fade + _count(_SECONDS_OF_STANCE)
        shares = np.minimum(np.arange(1, count + 1) / (fade + 1), 1)
        self.rows = np.concatenate([self.rows, blended(self.rows[-1], self._stance(len(self.rows), count), shares)])
        self.places = np.concatenate([self.places, self.places[-1] * (1 - shares[:, None] * (0, 0, 1))])

    def _hits_of(self, move: Move, frames: range) -> list[Hit]:
        hits = []
        for number, phase in enumerate(move.clip.constructor.phases if move.clip.constructor else (), 1):
            active = _between(frames, *phase.times[2:4])
            collider, box = self.fighter.collider, phase.settings.box
            size, center = (box[:3], box[3:]) if box else (collider.size, collider.center)
            boxes = self.path_of(phase.settings.joint)[list(active)] @ affine(np.diag(size), floats(center))
            touching = (frame for frame, each in zip(active, boxes, strict=True) if boxes_overlap(each, self.dummy))
            hits.append(Hit(move.clip.name, number, phase.settings.joint, active, boxes, next(touching, None)))
        return hits

    def _ribbons_of(self, move: Move, frames: range) -> list[Ribbon]:
        ribbons = []
        for streak in move.streaks:
            active, ends = _between(frames, streak.start, streak.end), floats([streak.line.start, streak.line.end])
            lines = floats([transformed(self.path_of(streak.joint)[frame], ends) for frame in active])
            ribbons.append(Ribbon(active, lines, streak.color, streak.line.lifetime * _FRAMES_PER_TICK))
        return [ribbon for ribbon in ribbons if len(ribbon.frames) > 1]


def boxes_overlap(first: Floats, second: Floats) -> bool:
    """Return whether two boxes, each given as the matrix of the cube from -1 to 1, have a point in common."""
    edges, other_edges = first[:3, :3].T, second[:3, :3].T
    crossed = [np.cross(edge, other) for edge, other in itertools.product(edges, other_edges)]
    axes = normalized(floats([*edges, *other_edges, *crossed]))
    reach = np.abs(axes @ edges.T).sum(axis=1) + np.abs(axes @ other_edges.T).sum(axis=1)
    return bool((np.abs(axes @ (first[:3, 3] - second[:3, 3])) <= reach + 1e-9).all())


def _count(seconds: float) -> int:
    return round(min(max(seconds, 0), _LONGEST_SECONDS) * FRAMES_PER_SECOND)


def _between(frames: range, start: float, end: float) -> range:
    """Return those of a clip's frames that lie between two of its times."""
    return frames[_count(start) : _count(end) + 1]
