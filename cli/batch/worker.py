"""The inside of a worker process, which prepares the export of one .blend after another and writes no file."""

import os
import sys
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ...core.files.file_set import PreparedFiles
from ...core.report import codes
from ...core.report.findings import Report
from . import messages
from .messages import Message

Prepare = Callable[[Path, Message, Callable[[], object]], PreparedFiles]
"""Prepares an export. It takes the .blend, the batch's task, and a function that waits for the earlier files."""


class Server:
    """Reads the batch's requests from standard input, and answers on standard output."""

    def __init__(self) -> None:
        # The pipes get new descriptors, so that Blender or a file's script cannot print into them or read from them.
        self._requests = messages.received(os.fdopen(os.dup(0), "rb"))
        self._answers = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def refuse(self, reason: str) -> None:
        """Tell the batch that this process cannot export anything."""
        messages.send(self._answers, "unavailable", reason=reason)

    def serve(
        self, prepare: Prepare, must_retire: Callable[[Message], bool], used_files: Callable[[], list[str] | None]
    ) -> None:
        """Answer requests until the batch is gone, and then end the process.

        `must_retire` is called with the task after each file. It returns whether that file may have left something
        behind that would change the next export. `used_files` returns the other files that the open one reads.
        """
        while True:
            request = self._next_request()
            # The batch says only once that the earlier files are written, so a second wait returns at once.
            wait_for_earlier_files = cache(self._next_request)
            try:
                prepared = prepare(Path(request["path"]), request["task"], wait_for_earlier_files)
                retires, used = must_retire(request["task"]), used_files()
            except Exception as error:
                traceback.print_exc()
                template = "The export stopped on an unexpected {kind} ({cause}), so nothing was written for this file."
                finding = codes.EXPORT_CRASHED(template, args={"kind": type(error).__name__, "cause": error})
                prepared, retires, used = PreparedFiles(Report(findings=[finding])), True, None
            sys.stdout.flush()
            # An export that failed early has not waited, and its message must not be taken for the next request.
            wait_for_earlier_files()
            try:
                messages.send(self._answers, "prepared", retires=retires, used_files=used, **messages.packed(prepared))
            except OSError:
                os._exit(1)

    def _next_request(self) -> Message:
        request = next(self._requests, None)
        if request is None:
            # The batch is gone. There is nothing to save, and Blender can hang on a proper exit.
            os._exit(0)
        return request
