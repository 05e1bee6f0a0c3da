"""A model that behaves over time, and the choice of the moments that a picture of it shows."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import Floats
from . import rasterizer
from .lens import Lens
from .rasterizer import TexturedTriangles, View

SECONDS_TO_SETTLE = 10.0
"""How long a recording must be for `settled`."""
SECONDS_TO_LOOP = 22.0
"""How long a recording must be for `loop`."""
_SECONDS_BETWEEN_TRIES = 0.25
_SECONDS_BEFORE_A_LOOP = 2.0
_LONGEST_LOOP = 10.0
_UNEVEN_LOOP = (1.0, 6.0)
"""The least and the most seconds that are shown of a motion which does not repeat."""
_SECONDS_TO_FADE_IN = 0.5
_SEAM_IN_FRAMES = 0.6
"""A motion repeats if it comes back to within what it moves in this many frames. A period is seldom whole frames."""
_STILL = 1e-4
_NOTICEABLE = 1.0
_SHARE_OF_MOTION = 0.6
"""How much the choice of a sheet's moments goes by motion. The rest goes by time."""


@dataclass(frozen=True, eq=False)
class Moment:
    """One frame of a recording."""

    time: float
    part: tuple[float, str]
    """The second at which this part of the scenario began, and its name."""
    states: str
    """The names of the states that are on, for a label."""
    situation: Hashable
    """What changes in steps, such as the states and the hidden parts."""
    is_passing: bool
    """Whether a clip is under way that plays only once."""
    numbers: Floats
    """What changes gradually, of shape (n,) in every frame. A change of 1 is about as visible as a move by a pixel."""
    surfaces: Callable[[], Sequence[TexturedTriangles]]
    holder_surfaces: Callable[[], Sequence[TexturedTriangles]]


@dataclass(frozen=True, eq=False)
class Recording:
    """The frames of a run, at even intervals from the time 0."""

    name: str
    heading: float
    moments: Sequence[Moment]
    seconds: float
    """The length of the scenario. The moments can go on beyond it."""
    lens: Lens | None = None
    plays_once: bool = False
    """Whether it is one course of events, which has no usual moment and no round."""

    def view_of(self, moment: Moment, label: str, turn: float = 0) -> View:
        """Return the view of a moment, from `turn` degrees beyond the usual heading."""
        return self._view([*moment.holder_surfaces(), *moment.surfaces()], label, turn)

    def shows(self, moment: Moment) -> bool:
        """Return whether anything of the model itself can be seen at a moment."""
        turns = (0,) if self.lens else (0, 180)
        return any(rasterizer.shows_anything(self._view(moment.surfaces(), "", turn)) for turn in turns)

    def settled(self) -> Moment | None:
        """Return the moment that shows the model as it usually stands, or None if it is never to be seen.

        That is the last one in the commonest situation of the second half, so a spawn or a blink is passed over.
        """
        tries = self._tries()
        late = tries[len(tries) // 2 :]
        counts = Counter(moment.situation for moment in late)
        late = sorted(late, key=lambda moment: (not moment.is_passing, counts[moment.situation], moment.time))
        if found := next(filter(self.shows, reversed(late)), None):
            return found
        # A model that is soon gone is shown halfway through its life.
        early = list(filter(self.shows, tries[: len(tries) // 2]))
        return early[len(early) // 2] if early else None

    def is_ever_seen(self) -> bool:
        """Return whether anything of the model can be seen at some time."""
        return any(map(self.shows, self._tries()))

    def parts(self) -> list[list[Moment]]:
        """Return the moments of each part of the scenario."""
        moments = (moment for moment in self.moments if moment.time <= self.seconds)
        return [list(group) for _, group in itertools.groupby(moments, key=lambda moment: moment.part)]

    def loop(self, keeps_the_start: bool) -> Sequence[Moment]:
        """Return the moments of one round of the motion, followed by the first of the next round.

        If the motion does not repeat, that is the stretch whose ends are most alike. If it comes to a stop, it is the
        whole scenario. With `keeps_the_start`, it is also the whole scenario if a round lacks something of that.
        """
        whole = [moment for moment in self.moments if moment.time <= self.seconds]
        late = [moment for moment in self.moments if moment.time >= _SECONDS_BEFORE_A_LOOP]
        if self.plays_once or len(self.parts()) > 1:
            return whole
        numbers = _numbers_of(late)
        if np.abs(numbers[len(late) // 2 :] - numbers[-1]).max(initial=0) < _STILL:
            return whole
        start, length = _best_round(numbers, late[1].time - late[0].time)
        one_round = late[start : start + length + 1]
        opening = [moment for moment in whole if moment.time >= _SECONDS_TO_FADE_IN]
        return whole if keeps_the_start and _has_more(opening, one_round) else one_round

    def _tries(self) -> Sequence[Moment]:
        return self.moments[:: round(_SECONDS_BETWEEN_TRIES / self.moments[1].time)]

    def _view(self, surfaces: Sequence[TexturedTriangles], label: str, turn: float) -> View:
        if self.lens:
            return View(surfaces, self.heading, label, pitch=0, lens=self.lens)
        return View(surfaces, self.heading + turn, label)


def is_still(moments: Sequence[Moment]) -> bool:
    """Return whether nothing changes in these moments."""
    return bool(np.ptp(_numbers_of(moments), axis=0).max(initial=0) < _STILL)


def telling(moments: Sequence[Moment], count: int) -> list[Moment]:
    """Return `count` moments in order. They lie closer where more happens, and have each situation if there is room."""
    steps = np.linalg.norm(np.diff(_numbers_of(moments), axis=0), axis=1)
    # A jump would draw many moments to one frame, so a step counts only as far as its neighbours move too.
    padded = np.pad(steps, 1)
    steps = np.minimum(steps, padded[:-2] + padded[2:])
    if (steps > _STILL).any():
        steps = _SHARE_OF_MOTION * steps / steps.mean()
    progress = np.concatenate([[0], np.cumsum(steps + 1 - _SHARE_OF_MOTION)])
    indices = np.interp(np.linspace(0, progress[-1], count), progress, np.arange(len(moments)))
    chosen = np.rint(indices).astype(int).tolist()

    for situation, group in itertools.groupby(range(len(moments)), key=lambda index: moments[index].situation):
        counts = Counter(moments[index].situation for index in chosen)
        spare = [index for index in chosen[1:] if counts[moments[index].situation] > 1]
        if situation not in counts and spare:
            span = list(group)
            middle = span[len(span) // 2]
            chosen[chosen.index(spare[np.abs(np.subtract(spare, middle)).argmin()], 1)] = middle
    return [moments[index] for index in sorted(chosen)]


def _numbers_of(moments: Sequence[Moment]) -> Floats:
    """Return those of the moments' numbers that change, with shape (moments, n)."""
    numbers = np.stack([moment.numbers for moment in moments])
    return np.asarray(numbers[:, np.ptp(numbers, axis=0) > 0])


def _best_round(numbers: Floats, interval: float) -> tuple[int, int]:
    """Return the start and the length in frames of the best loop. `interval` is a frame's length in seconds."""
    squares = (numbers * numbers).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * numbers @ numbers.T, 0))
    longest = round(_LONGEST_LOOP / interval)
    # The later frames decide, since the first may still belong to a clip that plays once.
    misfits = np.array([np.diagonal(distances, length)[-longest:].mean() for length in range(longest + 1)])
    repeating = np.flatnonzero(misfits[2:] <= _SEAM_IN_FRAMES * misfits[1]) + 2
    if len(repeating):
        length = int(repeating[0])
        length += int(misfits[length : length + 2].argmin())
    else:
        least, most = (round(seconds / interval) for seconds in _UNEVEN_LOOP)
        length = least + int(misfits[least:most].argmin())
    # Three frames in a row must fit, so that the motion goes on in the same direction.
    seams = np.convolve(np.diagonal(distances, length), np.ones(3), "valid")
    first = max(len(seams) - longest, 0)
    return first + int(seams[first:].round(2).argmin()), length


def _has_more(moments: Sequence[Moment], one_round: Sequence[Moment]) -> bool:
    """Return whether the moments have a situation or a pose that is far from all of the round's."""
    if {moment.situation for moment in moments} - {moment.situation for moment in one_round}:
        return True
    numbers, repeated = (np.stack([moment.numbers for moment in each]) for each in (moments, one_round))
    low, high = repeated.min(axis=0), repeated.max(axis=0)
    slack = _NOTICEABLE + (high - low) / 2
    return bool(((numbers < low - slack) | (numbers > high + slack)).any())
