"""Hands .blend files to worker processes, and writes their results in the order of the files.

Workers read the scene and fit the clips side by side. Each then waits until the files before its own are written, and
only then looks at the output folder. So the pack gets the same bytes whatever the number of workers.
"""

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

from ...core.files.file_set import PreparedFiles, claim_key
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import by_count
from . import messages
from .inputs import BlendInput
from .messages import Message
from .process import Events, Worker
from .progress import Progress
from .results import BatchReport, InputResult
from .unchanged import UnchangedSources

_POLL_SECONDS = 0.1
"""The longest time until Ctrl-C or a passed time limit is noticed."""


class NoWorkerError(Exception):
    """No worker can be started, so none of the files can be exported."""


class Batch:
    """One export of many .blend files.

    `command` starts a worker, which is sent `task` along with each path. `time_limit` is in seconds. For each file, it
    counts from the moment when all the files before it are done.
    """

    def __init__(
        self, inputs: Sequence[BlendInput], command: Sequence[str], task: Message, jobs: int, time_limit: float | None
    ) -> None:
        self._inputs = inputs
        self._command = command
        self._task = task
        self._jobs = jobs
        self._time_limit = time_limit or math.inf
        self._report = BatchReport()
        self._progress = Progress(len(inputs), sys.stderr)
        self._events: Events = SimpleQueue()
        # A script can read anything.
        may_skip = task["options"]["cache"] and not task["run_scripts"]
        self._unchanged = UnchangedSources(task, command) if may_skip else None
        self._skipped = {
            index: skipped
            for index, blend in enumerate(inputs)
            if self._unchanged and not blend.fault and (skipped := self._unchanged.skipped(blend.path))
        }
        self._used_files: dict[int, list[str] | None] = {}
        """The libraries and images of each input that a worker has opened."""
        self._ready = {index: _failed(blend.fault) for index, blend in enumerate(inputs) if blend.fault}
        """The results that are not written yet, by the index of their input."""
        self._ready |= {index: skipped.prepared for index, skipped in self._skipped.items()}
        self._unassigned = deque(index for index in range(len(inputs)) if index not in self._ready)
        self._workers: dict[Worker, int | None] = {}
        """Each worker with the index of the input that it is on, or None if it is idle."""
        self._last_released = -1
        """The index of the last input whose worker was told that the earlier files are written."""
        self._deadline = math.inf
        self._writers: dict[str, str] = {}
        """The .blend that first wrote each file of the pack, by the file's `claim_key`."""
        self._is_interrupted = False

    def run(self) -> BatchReport:
        """Export all the files, or as many as are done before Ctrl-C, and return their reports."""
        results = self._report.results
        with ExitStack() as undo:
            undo.enter_context(_on_interrupt(self._interrupt))
            scratch = undo.enter_context(tempfile.TemporaryDirectory(prefix="blockrig-", ignore_cleanup_errors=True))
            undo.callback(self._progress.clear)
            undo.callback(self._stop_workers)
            while len(results) < len(self._inputs) and not self._is_interrupted:
                self._assign_inputs(scratch)
                current = len(results)
                if current in self._ready:
                    self._commit(current, self._ready.pop(current))
                else:
                    self._wait_for(current)

        remaining = self._inputs[len(results) :]
        if remaining:
            results += [InputResult(blend.path, None) for blend in remaining]
            template = by_count(
                len(remaining),
                "The batch was stopped before its last file was exported.",
                "The batch was stopped before its last {count} files were exported.",
            )
            self._report.add(codes.INTERRUPTED(template, args={"count": len(remaining)}))
        if self._unchanged:
            self._unchanged.keep()
        return self._report

    def _interrupt(self) -> None:
        # The main loop stops at its next round, so that the files of one export are still written whole.
        self._is_interrupted = True

    def _assign_inputs(self, scratch: str) -> None:
        """Give the next inputs to the idle workers, and start more workers up to the number of jobs."""
        while self._unassigned:
            idle = next((worker for worker, index in self._workers.items() if index is None), None)
            if idle is None and len(self._workers) >= self._jobs:
                return
            try:
                worker = idle or Worker(self._command, scratch, self._events)
            except OSError as error:
                if not self._workers:
                    raise NoWorkerError(f'"{self._command[0]}" cannot be started ({error.strerror}).') from error
                # The system allows no more processes, so the ones that run do all the work.
                self._jobs = len(self._workers)
                return
            index = self._workers[worker] = self._unassigned.popleft()
            worker.send("export", path=str(self._inputs[index].path), task=self._task)

    def _wait_for(self, current: int) -> None:
        """Let the worker of the first unwritten input go on, and handle the next message of any worker."""
        worker = next((worker for worker, index in self._workers.items() if index == current), None)
        if worker and current != self._last_released:
            worker.send("earlier_files_written")
            self._last_released = current
            self._deadline = time.monotonic() + self._time_limit
        self._progress.show(self._inputs[current].path.name)
        with suppress(Empty):
            self._handle(*self._events.get(timeout=_POLL_SECONDS))
        if worker and self._workers.get(worker) == current and time.monotonic() > self._deadline:
            self._dismiss(worker)
            template = "Blender was still working on this file after the time limit of {seconds} s, and was stopped."
            self._ready[current] = _failed(codes.EXPORT_CRASHED(template, args={"seconds": f"{self._time_limit:g}"}))

    def _handle(self, worker: Worker, message: Message) -> None:
        kind, index = message["kind"], self._workers.get(worker)
        if kind == "log":
            self._progress.say(message["line"])
        elif kind == "unavailable":
            raise NoWorkerError(message["reason"])
        elif kind == "prepared" and index is not None:
            self._ready[index] = messages.unpacked(message)
            self._used_files[index] = message["used_files"]
            self._workers[worker] = None
        elif kind == "ended" and index is not None:
            template = "Blender ended while it was working on this file ({how}), so nothing was written for it."
            self._ready[index] = _failed(codes.EXPORT_CRASHED(template, args={"how": message["how"]}))
        if worker in self._workers and (kind == "ended" or message.get("retires")):
            self._dismiss(worker)

    def _dismiss(self, worker: Worker) -> None:
        worker.stop()
        del self._workers[worker]

    def _commit(self, index: int, prepared: PreparedFiles) -> None:
        blend, skipped = self._inputs[index], self._skipped.pop(index, None)
        report = prepared.commit(self._writers, source=str(blend.path))
        if skipped and report.ok:
            written = report.written
            report.files, report.unchanged = skipped.files, [path for path in skipped.files if path not in written]
        if self._unchanged:
            self._unchanged.note(blend.path, prepared, skipped.used_files if skipped else self._used_files.get(index))
        for path in report.files:
            self._writers.setdefault(claim_key(path), str(blend.path))
        report.findings = [replace(finding, file=finding.file or str(blend.path)) for finding in report.findings]
        result = InputResult(blend.path, report)
        self._report.add_result(result)
        self._progress.finished(result)

    def _stop_workers(self) -> None:
        for worker in self._workers:
            worker.stop()
        while not self._events.empty():
            _, message = self._events.get()
            if message["kind"] == "log":
                self._progress.say(message["line"])


def _failed(finding: Finding) -> PreparedFiles:
    return PreparedFiles(Report(findings=[finding]))


@contextmanager
def _on_interrupt(react: Callable[[], None]) -> Iterator[None]:
    """Call `react` in place of the usual handlers of Ctrl-C and of a request to terminate."""
    with ExitStack() as undo:
        # Python lets only the main thread handle signals.
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                # Python cannot put back a handler of Blender's own, and returns None for it.
                previous = signal.signal(number, lambda *_: react())
                undo.callback(signal.signal, number, signal.SIG_DFL if previous is None else previous)
        yield
