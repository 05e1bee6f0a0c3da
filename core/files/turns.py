"""Lets the exports of a batch run side by side, with the result that they would have one after the other.

An export works ahead until it needs a file that the whole pack shares, which is after its clips are fitted. There it
waits for its turn, which comes when all before it are written. If anything that it read early has changed by then,
it starts again.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import TypeVar

_Result = TypeVar("_Result")
_waiter: ContextVar[Callable[[], object] | None] = ContextVar("waiter", default=None)


class _OutdatedError(Exception):
    pass


class Turn:
    """Outside `in_turn`, it has always come."""

    def __init__(self) -> None:
        self._waiter = _waiter.get()
        self._assumptions: list[Callable[[], bool]] = []
        self._postponed: list[Callable[[], object]] = []

    @property
    def has_come(self) -> bool:
        return self._waiter is None

    def assume(self, still_holds: Callable[[], bool]) -> None:
        self._assumptions.append(still_holds)

    def postpone(self, step: Callable[[], object]) -> None:
        self._postponed.append(step)

    def wait(self) -> None:
        if self._waiter is None:
            return
        self._waiter()
        self._waiter = None
        if not all(still_holds() for still_holds in self._assumptions):
            raise _OutdatedError
        for step in self._postponed:
            step()


def in_turn(prepare: Callable[[], _Result], wait: Callable[[], object]) -> _Result:
    """`wait` returns once the turn has come, and at once if it is called again."""
    token = _waiter.set(wait)
    try:
        with suppress(_OutdatedError):
            return prepare()
        # Nobody else writes during this export's turn, so the second attempt holds.
        return prepare()
    finally:
        _waiter.reset(token)
