"""Plays clips and animation controllers, each with a clock of its own, into the pose of a frame."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ....linalg.arrays import Floats
from ....model.clip import Loop
from ....report import codes
from ....report.findings import BlockrigError
from ..animation.player_fast import FramePlayer
from ..animation.settings import EventKind
from ..entity.controllers import AnimationController, Entry, State
from .definition import Animation, Clip, Definition
from .frames import ClipTurn, Effect, Frame, Switch
from .pose import Pose
from .scope import EntityScope

ANIM_TIME = "query.anim_time"
DELTA_TIME = "query.delta_time"
STATE_QUERIES = ("query.state_time", "query.all_animations_finished", "query.any_animation_finished")
"""The queries that a state has its own values of."""
_DECIMALS = 9
"""A sum of frame lengths is rounded to this many decimals before it is compared with a time from a file."""
_LATEST_CLOCK = 1e9
_SHORTEST_ROUND = 1e-6
_LENGTH_OF_A_MISSING_CLIP = 1.0
"""In seconds. Without a length, a state that waits for such a clip would be left at once, unlike in the game."""
_WORK_OF_A_TURN = 40
"""To play a clip or a controller takes about as long as this many steps of Molang."""
_WORK_IN_A_FRAME = 20_000
_SPARE_WORK = 500_000
"""How many steps some busy frames may take together, beyond `_WORK_IN_A_FRAME` for each."""


class Context:
    """What the clips and controllers of one entity share. `frame`, `rest` and `seconds` are set for each frame."""

    frame: Frame
    rest: Floats
    """What `this` has beyond the pose, as `pose.rest_channels` gives it."""
    seconds: float
    """The time since the last frame."""

    def __init__(self, definition: Definition, scope: EntityScope, rows: dict[str, int]) -> None:
        self.definition = definition
        self.scope = scope
        self.instances = itertools.count()
        self._rows = rows
        self._allowed_work = _SPARE_WORK
        self._players: dict[Clip, FramePlayer] = {}

    def start_frame(self, frame: Frame, rest: Floats, seconds: float) -> None:
        """Begin a frame, which may do some more work."""
        self.frame, self.rest, self.seconds = frame, rest, seconds
        self._allowed_work = min(self._allowed_work, self.scope.work + _SPARE_WORK) + _WORK_IN_A_FRAME

    def count_work(self, steps: int, controller: AnimationController | None) -> None:
        """Add to the work done. Raise `BlockrigError` if there has been so much that the run would hardly end."""
        self.scope.work += steps
        if self.scope.work > self._allowed_work:
            place = controller.node if controller else self.definition.description
            template = (
                'The Molang and the controllers of "{entity}" take more than {most} steps in each frame, so the '
                "simulation is stopped at {time} s."
            )
            args = {
                "entity": self.definition.identifier,
                "most": str(_WORK_IN_A_FRAME),
                "time": f"{self.frame.time:.2f}",
            }
            raise BlockrigError(place.finding(template, codes.ENDLESS_SIMULATION, args=args))

    def player_of(self, clip: Clip) -> FramePlayer:
        """Return the player of a clip, which all its instances share."""
        if clip not in self._players:
            self._players[clip] = FramePlayer(clip.file_clip.curves, self._rows)
        return self._players[clip]


@dataclass(frozen=True)
class Weight:
    """The weight that reaches a clip or a controller, in three factors. A clock runs unless `of_entries` is 0."""

    of_entries: float = 1.0
    of_fades: float = 1.0
    of_mixes: float = 1.0
    """The share of a pose that is summed apart and then mixed in. It is reported, but not applied by the clip."""


class Playlist:
    """A list of clips and controllers that have started together: those of an entity, or those of a state."""

    def __init__(self, animations: Iterable[tuple[Animation, Entry]], context: Context) -> None:
        self._context = context
        self._entries = [
            (PlayingClip(each, context) if isinstance(each, Clip) else RunningController(each, context), entry)
            for each, entry in animations
        ]

    def play(self, pose: Pose, weight: Weight, own_queries: dict[str, float]) -> None:
        """Add each entry to the pose. `own_queries` are set for the entries' weights."""
        scope = self._context.scope
        for playing, entry in self._entries:
            if entry.expression is None:
                playing.play(pose, weight)
                continue
            scope.values.update(own_queries)
            if own_weight := scope.number_of(entry.expression, 0.0):
                playing.play(pose, Weight(weight.of_entries * own_weight, weight.of_fades, weight.of_mixes))
            else:
                playing.pause()

    def finished(self, state_time: float) -> list[bool]:
        """Return whether each entry will have run through once in this frame."""
        return [playing.is_finishing(state_time) for playing, _ in self._entries]


class PlayingClip:
    """One instance of a clip."""

    def __init__(self, clip: Clip, context: Context) -> None:
        self._clip = clip
        self._context = context
        self._instance = next(context.instances)
        self._length = clip.file_clip.length
        self._loop = clip.file_clip.loop
        self._update = clip.fields.get("anim_time_update")
        self._blend_weight = clip.fields.get("blend_weight")
        # A clip that fades itself in by its own clock would otherwise never start.
        self._runs_at_no_weight = bool(self._blend_weight and ANIM_TIME in self._blend_weight.tree.names())
        self._counts_from_itself = self._update is None or ANIM_TIME in self._update.tree.names()
        self._clock = 0.0
        self._last_unwrapped = -math.inf
        self._wait: float | None = None
        """The seconds that remain of a delay. It is None before the first frame."""
        self._has_started = False
        self._has_run_through = False
        self._is_paused = False

    def pause(self) -> None:
        """Say that the clip has no weight in this frame, so that its clock stands."""
        self._is_paused = True

    def is_finishing(self, state_time: float) -> bool:
        """Return whether the clip has run through once, or will in this frame. A paused one goes by `state_time`."""
        if self._has_run_through or not self._length:
            return True
        if self._is_paused:
            return round(state_time, _DECIMALS) >= self._length
        is_running = self._has_started and not self._update
        return is_running and round(self._clock + self._context.seconds, _DECIMALS) >= self._length

    def play(self, pose: Pose, weight: Weight) -> None:
        """Move the clock on, and add the clip to the pose."""
        context, scope = self._context, self._context.scope
        scope.work += _WORK_OF_A_TURN
        scope.values[ANIM_TIME] = self._clock
        own_weight = 1.0 if self._runs_at_no_weight else scope.number_of(self._blend_weight)
        self._is_paused = not own_weight
        if self._is_paused:
            return
        self._advance()
        time = scope.values[ANIM_TIME] = round(self._clock, _DECIMALS)
        if self._runs_at_no_weight:
            own_weight = scope.number_of(self._blend_weight)
        applied = weight.of_entries * weight.of_fades * own_weight
        contributes = self._has_started and (self._loop is not Loop.ONCE or time <= self._length)
        values = None
        if contributes and applied:
            player = context.player_of(self._clip)
            if self._clip.file_clip.override_previous_animation:
                pose.reset(player.bones)
            scope.place = self._clip.file_clip.node
            values = player.values_at(time, scope, context.rest, pose.values)
            pose.add(player, values, applied)
        turn = ClipTurn(self._clip, self._instance, applied * weight.of_mixes, time, contributes, values)
        context.frame.turns.append(turn)

    def _advance(self) -> None:
        """Move the clock on by one frame, and fire the events that it passes."""
        scope, seconds = self._context.scope, self._context.seconds
        if self._wait is None:
            self._wait, seconds = scope.number_of(self._clip.fields.get("start_delay"), 0.0), 0.0
        start = self._clock if self._has_started else -math.inf
        if self._wait > 0:
            self._wait -= seconds
            if round(self._wait, _DECIMALS) > 0:
                return
            seconds, self._wait = max(-self._wait, 0.0), 0.0
            self._clock, start = 0.0, -math.inf
        self._has_started = True
        clock = self._next_clock(seconds)
        is_over = round(clock, _DECIMALS) >= self._length
        self._has_run_through |= is_over
        if self._loop is Loop.LOOP and self._length > _SHORTEST_ROUND:
            self._go_round(start, clock)
            return
        self._clock = self._length if is_over and self._length and self._loop is Loop.HOLD else clock
        self._fire(start, min(clock, self._length))

    def _go_round(self, start: float, clock: float) -> None:
        """Wrap the clock of a looping clip, or begin its delay if it has just passed its end."""
        # A clock that is set anew in each frame, such as the distance walked, never learns that it was wrapped.
        is_forwards = clock >= (start if self._counts_from_itself else self._last_unwrapped)
        self._last_unwrapped = clock
        rounds = math.floor(round(clock / self._length, _DECIMALS))
        self._clock = clock - rounds * self._length
        has_passed_the_end = rounds > 0 and (self._counts_from_itself or self._clock < start)
        if not (is_forwards and has_passed_the_end):
            self._fire(start if is_forwards else math.inf, self._clock)
            return
        self._fire(start, self._length)
        wait = self._context.scope.number_of(self._clip.fields.get("loop_delay"), 0.0)
        if round(wait - self._clock, _DECIMALS) > 0:
            self._clock, self._wait = self._length, wait - self._clock
            return
        self._clock -= max(wait, 0.0)
        self._fire(-math.inf, self._clock)

    def _next_clock(self, seconds: float) -> float:
        if self._update is None:
            return self._clock + seconds
        values = self._context.scope.values
        usual = values[DELTA_TIME]
        values[ANIM_TIME], values[DELTA_TIME] = self._clock, seconds
        clock = self._context.scope.number_of(self._update, 0.0)
        values[DELTA_TIME] = usual
        return min(max(clock, -_LATEST_CLOCK), _LATEST_CLOCK)

    def _fire(self, after: float, until: float) -> None:
        """Run the scripts and start the effects whose times lie in this span."""
        if not self._clip.file_clip.events:
            return
        after, until = round(after, _DECIMALS), round(until, _DECIMALS)
        for time, script in self._clip.timeline.items():
            if after < time <= until:
                self._context.scope.values[ANIM_TIME] = until
                self._context.scope.run(script)
        for time, event in self._clip.file_clip.events:
            if after < time <= until and event.kind is not EventKind.TIMELINE:
                self._context.frame.effects.append(Effect(event.kind.lower(), event.effect, event.locator))


class _RunningState:
    """A state from the frame in which it is entered, until it has faded out."""

    def __init__(self, state: State, context: Context) -> None:
        self.state = state
        self.time = 0.0
        self._context = context
        animations = context.definition.animations
        known = [entry for entry in state.animations if entry.name.lower() in animations]
        self.playlist = Playlist(((animations[entry.name.lower()], entry) for entry in known), context)
        self._queries: dict[str, float] = {}
        self._waits_for_missing_clip = False
        if context.definition.missing_in(state):
            # If anything else in the state takes time, that is a better guess at the state's length.
            others = [animations[entry.name.lower()] for entry in known]
            self._waits_for_missing_clip = all(isinstance(each, Clip) and not each.file_clip.length for each in others)

    def finished(self, time: float) -> list[bool]:
        """Return whether each clip and controller will have run through once, `time` seconds into the state."""
        finished = self.playlist.finished(time)
        if self._waits_for_missing_clip:
            finished.append(round(time, _DECIMALS) >= _LENGTH_OF_A_MISSING_CLIP)
        return finished

    def start_frame(self) -> None:
        """Set the state's queries and variables for this frame."""
        scope, time = self._context.scope, round(self.time, _DECIMALS)
        finished = self.finished(time)
        self._queries = dict(zip(STATE_QUERIES, (time, float(all(finished)), float(any(finished))), strict=True))
        self._queries[ANIM_TIME] = time
        scope.values.update(self._queries)
        for variable in self.state.variables:
            value = scope.number_of(variable.input, 0.0)
            scope.values[variable.name] = float(np.interp(value, *variable.curve)) if variable.curve else value

    def enter(self) -> None:
        self._context.scope.run(self.state.on_entry)
        self._context.frame.effects += [Effect(each.kind, each.effect, each.locator) for each in self.state.effects]

    def play(self, pose: Pose, weight: Weight) -> None:
        self._context.scope.values.update(self._queries)
        self.playlist.play(pose, weight, self._queries)


class RunningController:
    """One instance of an animation controller."""

    def __init__(self, controller: AnimationController, context: Context) -> None:
        self._controller = controller
        self._context = context
        self._current: _RunningState | None = None
        self._fading: _RunningState | None = None
        """The state that was left last, while it fades out."""

    def pause(self) -> None:
        """Do nothing, because a controller without weight simply does not run."""

    def is_finishing(self, _state_time: float) -> bool:
        """Return whether all the clips of the current state have run through once, or will in this frame."""
        current = self._current
        return current is not None and all(current.finished(current.time + self._context.seconds))

    def play(self, pose: Pose, weight: Weight) -> None:
        """Take at most one transition, and add the current state and any fading one to the pose."""
        context, controller = self._context, self._controller
        context.count_work(_WORK_OF_A_TURN, controller)
        if controller.initial_state is None:
            return
        is_first_frame = self._current is None
        current = self._current or _RunningState(controller.initial_state, context)
        if not is_first_frame:
            current.time += context.seconds
        if self._fading:
            self._fading.time += context.seconds
        if is_first_frame and controller.always_enters_initial_state:
            current.enter()
        current.start_frame()
        following = self._next_state(current)
        if is_first_frame and not following and not controller.always_enters_initial_state:
            current.enter()
        current = self._current = following or current
        context.frame.states[controller.identifier] = current.state.name
        self._play_states(current, pose, weight)

    def _next_state(self, current: _RunningState) -> _RunningState | None:
        """Take the first transition whose condition holds, if there is one, and return the state that it enters."""
        context = self._context
        for transition in current.state.transitions:
            target = self._controller.states.get(transition.name.lower())
            if target and context.scope.number_of(transition.expression, 0.0 if transition.expression else 1.0):
                context.scope.run(current.state.on_exit)
                context.frame.switches.append(Switch(self._controller, current.state, target, transition))
                self._fading = current if current.state.fade else None
                following = _RunningState(target, context)
                following.enter()
                following.start_frame()
                return following
        return None

    def _play_states(self, current: _RunningState, pose: Pose, weight: Weight) -> None:
        fading, seconds = self._fading, round(current.time, _DECIMALS)
        if fading is None or fading.state.fade is None or seconds >= fading.state.fade[0][-1]:
            self._fading = None
            current.play(pose, weight)
            return
        old_share = float(np.interp(seconds, *fading.state.fade))
        if seconds:
            fading.start_frame()
        entries, fades, mixes = weight.of_entries, weight.of_fades, weight.of_mixes
        if fading.state.fades_by_shortest_path:
            new_pose = pose.copy()
            fading.play(pose, Weight(entries, fades, mixes * old_share))
            current.play(new_pose, Weight(entries, fades, mixes * (1 - old_share)))
            pose.mix_with(new_pose, 1 - old_share)
        else:
            fading.play(pose, Weight(entries, fades * old_share, mixes))
            current.play(pose, Weight(entries, fades * (1 - old_share), mixes))
