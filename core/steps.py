"""Long work as a generator that pauses between its steps, so that a window can show progress and can cancel it.

The generator yields the share of the work that is done, from 0 to 1, and returns its result. Closing it cancels the
work: its `with` blocks then put everything back, as they do after an error.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

_Result = TypeVar("_Result")

Steps = Generator[float, None, _Result]


def finish(steps: Steps[_Result], progress: Callable[[float], object] | None = None) -> _Result:
    """Do all the steps at once, and return their result. `progress` is called with each share."""
    with closing(steps):
        while True:
            try:
                share = next(steps)
            except StopIteration as end:
                result: _Result = end.value
                return result
            if progress:
                progress(share)


def as_part(steps: Steps[_Result], index: int, count: int) -> Steps[_Result]:
    """Return the same steps as one of `count` equal parts of a larger work."""
    with closing(steps):
        while True:
            try:
                share = next(steps)
            except StopIteration as end:
                result: _Result = end.value
                return result
            yield (index + share) / count
