"""Lets the contenders take turns, so that a machine whose speed drifts slows them all alike."""

import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

_MOST_ROUNDS = 7
_SECONDS = 30
"""No further round starts after this long."""


class Runner:
    """A process of `measure.py`, which idles until it is asked."""

    def __init__(self, questions, answers):
        self._questions, self._answers = questions, answers
        self.times = []

    def ask(self, figure):
        print(figure, file=self._questions, flush=True)
        if not (answer := self._answers.readline()):
            raise SystemExit(f"A contender stopped before it gave its {figure}.")
        return json.loads(answer)

    def take_turn(self):
        self.times += self.ask("times")

    @property
    def seconds(self):
        return statistics.median(self.times)


@contextmanager
def started(case, contender, folder=None):
    reading, writing = os.pipe()
    request = json.dumps({"case": case, "contender": contender, "folder": folder, "answers": writing})
    command = [sys.executable, Path(__file__).with_name("measure.py"), request]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "pass_fds": [writing]}
    with os.fdopen(reading) as answers, subprocess.Popen(command, text=True, **streams) as process:
        os.close(writing)
        runner = Runner(process.stdin, answers)
        # No other contender is timed while this one starts up.
        answers.readline()
        yield runner


def take_turns(first, *others):
    """The first also goes last, so that it surrounds a rival who has time for one run only."""
    start = time.monotonic()
    first.take_turn()
    for _ in range(_MOST_ROUNDS):
        for runner in (*others, first):
            runner.take_turn()
        if time.monotonic() - start > _SECONDS:
            break
