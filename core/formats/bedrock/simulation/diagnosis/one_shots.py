"""Finds a clip that should play once from its start to its end, and is cut off or does not start again."""

from collections.abc import Iterator
from dataclasses import replace

from .....model.clip import Loop
from .....report import codes
from .....report.findings import Finding
from ..definition import Clip
from ..frames import ClipTurn, Frame
from ..stage import Simulation

_UNSEEN_SECONDS = 0.1
_UNSEEN_SHARE = 0.15
"""The end of a clip is not missed if it is shorter than these seconds, or than this share of the clip."""
_LONG_AFTER_THE_END = 1.0


class OneShotWatcher:
    """Follows each instance of a clip that does not loop."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._playing: dict[int, ClipTurn] = {}
        self._stopped: set[int] = set()
        """The instances that have played, and then had no weight."""
        self._found: dict[tuple[Clip, str], Finding] = {}

    def watch(self, frame: Frame) -> None:
        """Compare the clips that play with those of the last frame."""
        last = self._playing
        # A clip with a clock of its own is no matter of seconds.
        self._playing = {
            turn.instance: turn
            for turn in frame.turns
            if turn.clip.file_clip.loop is not Loop.LOOP and "anim_time_update" not in turn.clip.fields
        }
        for instance in last.keys() - self._playing.keys():
            self._stopped.add(instance)
            self._look_at_the_end(last[instance], frame)
        for instance, turn in self._playing.items():
            if instance in self._stopped and instance not in last and turn.clip.is_one_shot and turn.clock:
                template = (
                    'The clip "{clip}" is asked for again at {time} s, but a weight does not start a clip anew. It '
                    "will play from its start only once."
                )
                args = {"clip": turn.clip.identifier, "time": f"{frame.time:.2f}"}
                self._add(turn, turn.clip.file_clip.node.finding(template, codes.NEVER_PLAYS_AGAIN, args=args))
            elif not turn.contributes and turn.clock > 0:
                self._look_after_the_end(turn, frame)

    def findings(self) -> Iterator[Finding]:
        """Yield one finding for each clip and each kind of fault."""
        yield from self._found.values()

    def _look_at_the_end(self, turn: ClipTurn, frame: Frame) -> None:
        length = turn.clip.file_clip.length
        is_missed = length - turn.clock > max(_UNSEEN_SECONDS, _UNSEEN_SHARE * length)
        # Death may break off anything, and so may the tour when it moves on.
        start, _ = self._simulation.scenario.part_at(frame.time - turn.clock)
        is_interrupted = start != self._simulation.scenario.part_at(frame.time)[0]
        if is_missed and turn.clock and not is_interrupted and self._simulation.entity.scope.values["query.is_alive"]:
            template = 'The clip "{clip}" is cut off at {time} s, after {played} of its {length} seconds.'
            args = {
                "clip": turn.clip.identifier,
                "time": f"{frame.time:.2f}",
                "played": f"{turn.clock:.2f}",
                "length": f"{length:.2f}",
            }
            self._add(turn, turn.clip.file_clip.node.finding(template, codes.CUT_OFF, args=args))

    def _look_after_the_end(self, turn: ClipTurn, frame: Frame) -> None:
        clip = turn.clip.file_clip
        if not clip.bones or (turn.clip, codes.CLIP_HAS_ENDED.name) in self._found:
            return
        if not clip.length:
            template = 'The clip "{clip}" has no length and does not loop, so it shows for only one frame.'
            args = {"clip": clip.identifier}
            remedy = 'Set its "loop" to true.'
            self._add(turn, clip.node.finding(template, codes.NEVER_PLAYS_AGAIN, args=args, remedy=remedy))
        elif turn.clock > clip.length + _LONG_AFTER_THE_END:
            template = (
                'The clip "{clip}" is still asked for at {time} s, but it plays only once, so it has not moved '
                "anything since its {length} seconds were over."
            )
            args = {"clip": clip.identifier, "time": f"{frame.time:.2f}", "length": f"{clip.length:.2f}"}
            self._add(turn, clip.node.finding(template, codes.CLIP_HAS_ENDED, args=args))

    def _add(self, turn: ClipTurn, finding: Finding) -> None:
        self._found.setdefault((turn.clip, finding.code), replace(finding, clip=turn.clip.identifier))
