"""Inside a worker process: prepares one file after another, and writes none."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from ...core.files import turns
from ...core.files.file_set import Prepared
from ...core.report import codes
from ...core.report.findings import Report
from . import messages
from .messages import Message


class Server:
    def __init__(self) -> None:
        # The pipes move out of reach of what Blender or a file's script prints or reads.
        self._requests = messages.received(os.fdopen(os.dup(0), "rb"))
        self._answers = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def refuse(self, reason: str) -> None:
        messages.send(self._answers, "unavailable", reason=reason)

    def serve(self, prepare: Callable[[Path, Message], Prepared], is_spent: Callable[[Message], bool]) -> None:
        """`is_spent` tells whether the last file may have left something behind that would change the next."""
        while True:
            request = self._next()
            wait = cache(self._next)
            try:
                prepared = turns.in_turn(partial(prepare, Path(request["path"]), request["task"]), wait)
                spent = is_spent(request["task"])
            except Exception as error:
                traceback.print_exc()
                finding = codes.EXPORT_CRASHED(f"The export stopped on {type(error).__name__}: {error}.")
                prepared, spent = Prepared(Report(findings=[finding])), True
            sys.stdout.flush()
            wait()
            try:
                messages.send(self._answers, "prepared", spent=spent, **messages.packed(prepared))
            except OSError:
                os._exit(1)

    def _next(self) -> Message:
        if (request := next(self._requests, None)) is None:
            # The batch is gone. There is nothing to save, and Blender can hang on a proper exit.
            os._exit(0)
        return request
