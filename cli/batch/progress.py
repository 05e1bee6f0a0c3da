"""A bar on a terminal, and a plain line for each file anywhere else."""

import os
from typing import TextIO

from .results import SourceResult

_BAR = 24


class Progress:
    def __init__(self, total: int, stream: TextIO) -> None:
        self._total, self._stream, self._done, self._drawn = total, stream, 0, ""
        self._has_bar = stream.isatty() and os.environ.get("TERM") != "dumb"

    def finished(self, result: SourceResult) -> None:
        self._done += 1
        if not self._has_bar:
            self.say(f"[{self._done}/{self._total}] {result.status} {result.path}")

    def show(self, current: str) -> None:
        if self._has_bar:
            filled = _BAR * self._done // self._total
            # One that wraps could not be drawn over.
            columns = os.get_terminal_size(self._stream.fileno()).columns or 80
            self._draw(f"[{'#' * filled:-<{_BAR}}] {self._done}/{self._total} {current}"[: columns - 1])

    def say(self, line: str) -> None:
        self.clear()
        print(line, file=self._stream, flush=True)

    def clear(self) -> None:
        self._draw("")

    def _draw(self, text: str) -> None:
        if text != self._drawn:
            # Spaces rather than an escape code, which older Windows consoles would print.
            print(f"\r{' ' * len(self._drawn)}\r{text}", end="", file=self._stream, flush=True)
            self._drawn = text
