"""Shows how far a batch is: as a bar on a terminal, and as a plain line for each file anywhere else."""

import os
from typing import TextIO

from .results import InputResult

_BAR_WIDTH = 24


class Progress:
    """The progress through `total` files, printed to `stream`."""

    def __init__(self, total: int, stream: TextIO) -> None:
        self._total = total
        self._stream = stream
        self._has_bar = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._done = 0
        self._drawn = ""

    def finished(self, result: InputResult) -> None:
        """Count one more file as done."""
        self._done += 1
        if not self._has_bar:
            self.say(f"[{self._done}/{self._total}] {result.status} {result.path}")

    def show(self, current: str) -> None:
        """Draw the bar, with the name of the file that is being waited for."""
        if not self._has_bar:
            return
        bar = ("#" * (_BAR_WIDTH * self._done // self._total)).ljust(_BAR_WIDTH, "-")
        # A line that wraps could not be drawn over.
        columns = os.get_terminal_size(self._stream.fileno()).columns or 80
        self._draw(f"[{bar}] {self._done}/{self._total} {current}"[: columns - 1])

    def say(self, line: str) -> None:
        """Print a line in place of the bar, which is drawn again below it."""
        self.clear()
        print(line, file=self._stream, flush=True)

    def clear(self) -> None:
        """Remove the bar."""
        self._draw("")

    def _draw(self, text: str) -> None:
        if text != self._drawn:
            # The old text is erased with spaces, because older Windows consoles would print an escape code.
            print(f"\r{' ' * len(self._drawn)}\r{text}", end="", file=self._stream, flush=True)
            self._drawn = text
