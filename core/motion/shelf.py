"""Keeps the windows of a long clip in a temporary file, so that only one of them is in memory at a time."""

import pickle
import tempfile
import weakref
from collections.abc import Callable
from functools import cached_property, partial
from typing import IO, Any, TypeVar

import numpy as np

from ..report import codes
from ..report.findings import BlockrigError

_Value = TypeVar("_Value")


class Shelf:
    """A temporary file without a name, which goes when the last of its values is no longer needed."""

    def put(self, value: _Value) -> Callable[[], _Value]:
        """Store a value, and return the function that reads a copy of it."""
        try:
            offset = self._file.seek(0, 2)
            _Pickler(self._file, pickle.HIGHEST_PROTOCOL).dump(value)
            self._file.flush()
        except OSError as error:
            template = "A long clip needs room in the temporary folder, which cannot be written ({cause})."
            remedy = "Free some space on that disk, or shorten the clip."
            raise BlockrigError(codes.WRITE_FAILED(template, args={"cause": error.strerror}, remedy=remedy)) from error
        return partial(self._read, offset)

    def _read(self, offset: int) -> Any:
        self._file.seek(offset)
        return pickle.load(self._file)

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 - it is closed with the shelf
        weakref.finalize(self, file.close)
        return file


class _Pickler(pickle.Pickler):
    """Stores only the first sample of a channel that never changes, as most positions and scales do not."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim == 3 and len(value) > 1 and (value == value[:1]).all():
            return np.broadcast_to, (value[:1].copy(), value.shape)
        return NotImplemented
