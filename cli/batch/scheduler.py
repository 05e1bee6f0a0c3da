"""Hands sources to workers, and writes what they prepare in the order of the sources."""

import math
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from ...core.files.file_set import Prepared, claim_key
from ...core.report import codes
from ...core.report.findings import Finding, Report, counted
from . import messages
from .inputs import BlendInput
from .messages import Message
from .process import Events, Worker
from .progress import Progress
from .results import BatchReport, SourceResult

_HEARTBEAT = 0.1
"""Seconds until Ctrl-C is noticed."""


class NoWorkerError(Exception):
    """No file can be exported, whichever it is."""


class Batch:
    """`command` starts a worker, which is given `task` along with each path.

    `time_limit` is in seconds, and counts from when all the sources before are done.
    """

    def __init__(
        self, sources: Sequence[BlendInput], command: Sequence[str], task: Message, jobs: int, time_limit: float | None
    ) -> None:
        self._sources, self._command, self._task, self._jobs = sources, command, task, jobs
        self._report, self._progress = BatchReport(), Progress(len(sources), sys.stderr)
        self._events: Events = SimpleQueue()
        self._unassigned = deque(index for index, source in enumerate(sources) if not source.fault)
        self._ready = {index: _failed(source.fault) for index, source in enumerate(sources) if source.fault}
        self._workers: dict[Worker, int | None] = {}
        """Each with the index of the source that it is on."""
        self._last_turn, self._time_limit, self._deadline = -1, time_limit or math.inf, math.inf
        self._claims: dict[str, str] = {}
        self._is_interrupted = False

    def run(self) -> BatchReport:
        with ExitStack() as undo:
            undo.enter_context(_on_interrupt(self._interrupt))
            scratch = undo.enter_context(tempfile.TemporaryDirectory(prefix="blockrig-", ignore_cleanup_errors=True))
            undo.callback(self._progress.clear)
            undo.callback(self._stop_workers)
            while (current := len(self._report.sources)) < len(self._sources) and not self._is_interrupted:
                self._assign(scratch)
                if current in self._ready:
                    self._commit(self._sources[current], self._ready.pop(current))
                    continue
                self._give_turn(current)
                self._progress.show(self._sources[current].path.name)
                with suppress(Empty):
                    self._handle(*self._events.get(timeout=_HEARTBEAT))
                self._stop_if_late(current)
        if rest := self._sources[len(self._report.sources) :]:
            self._report.sources += [SourceResult(source.path, None) for source in rest]
            self._report.add(codes.INTERRUPTED(f"The batch was stopped with {counted(len(rest), 'source')} to go."))
        return self._report

    def _interrupt(self) -> None:
        """Only noted, so that a source's files are written whole."""
        self._is_interrupted = True

    def _assign(self, scratch: str) -> None:
        while self._unassigned:
            worker = next((each for each, index in self._workers.items() if index is None), None)
            if worker is None and len(self._workers) >= self._jobs:
                return
            try:
                worker = worker or Worker(self._command, scratch, self._events)
            except OSError as error:
                if not self._workers:
                    raise NoWorkerError(f'"{self._command[0]}" cannot be started ({error.strerror}).') from error
                self._jobs = len(self._workers)
                return
            self._workers[worker] = index = self._unassigned.popleft()
            worker.send("export", path=str(self._sources[index].path), task=self._task)

    def _give_turn(self, current: int) -> None:
        for worker, index in self._workers.items():
            if index == current != self._last_turn:
                worker.send("turn")
                self._last_turn, self._deadline = current, time.monotonic() + self._time_limit

    def _stop_if_late(self, current: int) -> None:
        late = [each for each, index in self._workers.items() if index == current and time.monotonic() > self._deadline]
        for worker in late:
            self._dismiss(worker)
            message = f"Blender was still on this file after the time limit of {self._time_limit:g} s."
            self._ready[current] = _failed(codes.EXPORT_CRASHED(message))

    def _handle(self, worker: Worker, message: Message) -> None:
        kind, index = message["kind"], self._workers.get(worker)
        if kind == "log":
            self._progress.say(message["line"])
        elif kind == "unavailable":
            raise NoWorkerError(message["reason"])
        elif kind == "prepared" and index is not None:
            self._ready[index], self._workers[worker] = messages.unpacked(message), None
        elif kind == "ended" and index is not None:
            self._ready[index] = _failed(codes.EXPORT_CRASHED(f"Blender ended on this file ({message['how']})."))
        if worker in self._workers and (kind == "ended" or message.get("spent")):
            self._dismiss(worker)

    def _dismiss(self, worker: Worker) -> None:
        worker.stop()
        del self._workers[worker]

    def _commit(self, source: BlendInput, prepared: Prepared) -> None:
        report = prepared.commit(self._claims)
        for path in report.files:
            self._claims.setdefault(claim_key(path), f'"{source.path}"')
        report.findings = [_naming(source, finding) for finding in report.findings]
        self._report.add_source(result := SourceResult(source.path, report))
        self._progress.finished(result)

    def _stop_workers(self) -> None:
        for worker in self._workers:
            worker.stop()
        while not self._events.empty():
            if (message := self._events.get()[1])["kind"] == "log":
                self._progress.say(message["line"])


def _failed(finding: Finding) -> Prepared:
    return Prepared(Report(findings=[finding]))


def _naming(source: BlendInput, finding: Finding) -> Finding:
    if finding.file and finding.code == codes.OUTPUT_CLASH.name:
        return replace(finding, message=f'{finding.message} "{source.path}" would replace it.')
    return replace(finding, file=finding.file or str(source.path))


@contextmanager
def _on_interrupt(react: Callable[[], None]) -> Iterator[None]:
    with ExitStack() as undo:
        for number in (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ():
            # Python cannot put back a handler of Blender's own, and gives None for it.
            previous = signal.signal(number, lambda *_: react())
            undo.callback(signal.signal, number, signal.SIG_DFL if previous is None else previous)
        yield
