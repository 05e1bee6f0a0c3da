"""Runs long work a little at a time, so that the window shows its progress and Esc can cancel it."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ..core.report.findings import BlockrigError, Report
from ..core.steps import Steps
from .base import OperatorResult
from .texts import translated

_SECONDS_UNSEEN = 0.3
"""Work that is done within this time shows no progress."""
_SECONDS_AT_A_TIME = 0.1
_SECONDS_BETWEEN = 0.005


@dataclass
class _Work:
    doing: str
    steps: Steps[Report]
    when_done: Callable[[Context, Report], OperatorResult]
    undo: ExitStack
    """Ends the steps, and takes the signs of progress away."""
    share: float = 0


def report_of(steps: Steps[Report]) -> Steps[Report]:
    """Return the same steps, which return their report even if it has errors."""
    try:
        return (yield from steps)
    except BlockrigError as error:
        return error.report


class LongWork(Operator):
    """An operator whose `execute` hands its work to `start`."""

    _work: _Work

    def start(
        self, context: Context, doing: str, steps: Steps[Report], when_done: Callable[[Context, Report], OperatorResult]
    ) -> OperatorResult:
        """Begin the work, which `doing` names, such as "Exporting". A script's call returns only when it is done."""
        undo = ExitStack()
        self._work = _Work(doing, undo.enter_context(closing(report_of(steps))), when_done, undo)
        can_wait = self.options.is_invoke and not (self.options.is_repeat or bpy.app.background) and context.window
        if not can_wait:
            return self._go_on(context, math.inf)
        # After its file browser, Blender makes an undo step at once, which must not hold half of the work.
        if "UNDO" not in self.bl_options and (result := self._go_on(context, _SECONDS_UNSEEN)) != {"RUNNING_MODAL"}:
            return result
        manager: Any = context.window_manager
        workspace: Any = context.workspace
        undo.callback(manager.event_timer_remove, manager.event_timer_add(_SECONDS_BETWEEN, window=context.window))
        manager.progress_begin(0, 1)
        undo.callback(manager.progress_end)
        undo.callback(workspace.status_text_set, None)
        manager.modal_handler_add(self)
        self._show_progress(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> OperatorResult:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, translated("Cancelled. Nothing was changed"))
            return {"CANCELLED"}
        # The scene is being read or built, so no other event may reach it.
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        result = self._go_on(context, _SECONDS_AT_A_TIME)
        if result == {"RUNNING_MODAL"}:
            self._show_progress(context)
        return result

    def cancel(self, _context: Context) -> None:
        # Blender also calls this when a file browser is closed, before any work has begun.
        if hasattr(self, "_work"):
            self._work.undo.close()

    def _go_on(self, context: Context, seconds: float) -> OperatorResult:
        work, end = self._work, time.monotonic() + seconds
        try:
            work.share = next(work.steps)
            while time.monotonic() < end:
                work.share = next(work.steps)
        except StopIteration as done:
            work.undo.close()
            return work.when_done(context, done.value)
        except BaseException:
            work.undo.close()
            raise
        return {"RUNNING_MODAL"}

    def _show_progress(self, context: Context) -> None:
        assert context.window_manager and context.workspace
        context.window_manager.progress_update(self._work.share)
        context.workspace.status_text_set(
            translated(
                "{doing}: {share:.0%}. Press Esc to cancel.", doing=translated(self._work.doing), share=self._work.share
            )
        )
