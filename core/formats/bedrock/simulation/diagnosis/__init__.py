"""Finds the faults that only a run can show. Each module has a watcher that looks at one frame after another."""

from collections.abc import Iterator

from .....report.findings import Finding
from ..frames import Frame
from ..stage import Simulation, Stage
from .jumps import JumpWatcher
from .one_shots import OneShotWatcher
from .states import StateWatcher
from .unused import UseWatcher


class Diagnosis:
    """The watchers of one run."""

    def __init__(self, stage: Stage, simulation: Simulation) -> None:
        self._watchers = (
            StateWatcher(stage, simulation),
            OneShotWatcher(simulation),
            JumpWatcher(simulation),
            UseWatcher(stage, simulation),
        )

    def watch(self, frame: Frame) -> Frame:
        """Look at the frame that the simulation has just given, and return it."""
        for watcher in self._watchers:
            watcher.watch(frame)
        return frame

    def findings(self) -> Iterator[Finding]:
        """Yield what the frames so far have shown."""
        for watcher in self._watchers:
            yield from watcher.findings()
