"""Pauses Python's garbage collector, which goes over every object again and again while many are being made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """Pause the collector for the length of a `with` block, or of a decorated function.

    Only objects that refer to one another in a cycle wait to be freed, so the work must not make large cycles.
    """
    was_enabled = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()
