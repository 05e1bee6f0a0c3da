"""A worker process, as the batch sees it."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from . import messages
from .messages import Message

Events = SimpleQueue[tuple["Worker", Message]]
"""Their messages, along with `log` for a line that one printed and `ended` when one is gone."""

_PATIENCE = 5
"""Seconds."""


class Worker:
    def __init__(self, command: Sequence[str], scratch: str, events: Events) -> None:
        self._events = events
        # Ctrl-C is for the batch alone, which would otherwise take it for a crash.
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # numpy's idle threads would spin on the other workers' cores. A killed Blender leaves its temporary folder.
            env={"OPENBLAS_NUM_THREADS": "1"} | os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
            start_new_session=True,
            creationflags=flags,
        )
        self._readers = [Thread(target=read, daemon=True) for read in (self._read_messages, self._read_log)]
        for reader in self._readers:
            reader.start()

    def send(self, kind: str, **fields: object) -> None:
        assert self._process.stdin
        # If it is dead, `ended` says so.
        with suppress(OSError):
            messages.send(self._process.stdin, kind, **fields)

    def stop(self) -> None:
        """A worker writes no file, so it can be killed at any moment."""
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        for reader in self._readers:
            reader.join(_PATIENCE)

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for message in messages.received(pipe):
                self._events.put((self, message))
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_PATIENCE)
        self._events.put((self, {"kind": "ended", "how": _ending(self._process.returncode)}))

    def _read_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            for line in pipe:
                if line.strip() and b"Read blend:" not in line:
                    self._events.put((self, {"kind": "log", "line": line.decode(errors="replace").rstrip()}))


def _ending(status: int | None) -> str:
    if status is None:
        return "no answer"
    with suppress(ValueError):
        return signal.Signals(-status).name
    return f"exit status {status}"
