"""Starts a worker process, sends it requests, and collects what it answers and prints."""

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
"""The messages of all workers. The queue also gets `log` for a line that one prints, and `ended` when one is gone."""

_EXIT_SECONDS = 5
"""How long to wait for a process that has closed its pipes, or for the threads that read them."""


class Worker:
    """A running worker process. It keeps its temporary files in the folder `scratch`."""

    def __init__(self, command: Sequence[str], scratch: str, events: Events) -> None:
        self._events = events
        # The idle threads of numpy would spin on the cores of the other workers.
        environment = {"OPENBLAS_NUM_THREADS": "1"} | os.environ
        # A Blender that is killed leaves its temporary folder behind, so that goes where the batch cleans up.
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)
        # The worker gets a process group of its own. If Ctrl-C reached it, the batch would take that for a crash.
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
        self._readers = [Thread(target=read, daemon=True) for read in (self._read_messages, self._read_log)]
        for reader in self._readers:
            reader.start()

    def send(self, kind: str, **fields: object) -> None:
        """Send the worker a message."""
        assert self._process.stdin
        # If the worker is dead, the event `ended` says so.
        with suppress(OSError):
            messages.send(self._process.stdin, kind, **fields)

    def stop(self) -> None:
        """Kill the process. That is safe at any moment, because a worker writes no file."""
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        for reader in self._readers:
            reader.join(_EXIT_SECONDS)

    def _read_messages(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for message in messages.received(pipe):
                self._events.put((self, message))
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        self._events.put((self, {"kind": "ended", "how": _ending(self._process.returncode)}))

    def _read_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            for line in pipe:
                if line.strip() and b"Read blend:" not in line:
                    self._events.put((self, {"kind": "log", "line": line.decode(errors="replace").rstrip()}))


def _ending(status: int | None) -> str:
    """Return how a process ended, such as "SIGABRT" or "exit status 1"."""
    if status is None:
        return "no answer"
    with suppress(ValueError):
        return signal.Signals(-status).name
    return f"exit status {status}"
