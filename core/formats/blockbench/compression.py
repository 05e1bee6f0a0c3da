"""Unpacks the backups of desktop Blockbench, which are LZ-UTF8 at 15 bits a character."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...files import json_read
from ...report.findings import BlockrigError

MARK = "<lz>"
_END, _END_WITHOUT_A_BYTE, _ZERO = "\u8000", "\u8001", "\u8002"
_BITS = 15
_BACK_REFERENCE = re.compile(rb"[\xc0-\xdf][\x00-\x7f]|[\xe0-\xff][\x00-\x7f].", re.DOTALL)
_LENGTH_BITS = 0x1F


def unpacked(text: str, path: Path) -> bytes:
    """Return the JSON in the text after `MARK`. Raise `BlockrigError` if it is damaged, or too large to be read."""
    packed = _bytes_in(text, path)
    if _least_size(np.frombuffer(packed, np.uint8)) > json_read.LARGEST_FILE:
        raise _too_large(path)
    result, done = bytearray(), 0
    for reference in _BACK_REFERENCE.finditer(packed):
        result += packed[done : reference.start()]
        done = reference.end()
        length, distance = reference[0][0] & _LENGTH_BITS, int.from_bytes(reference[0][1:])
        if not 0 < distance <= len(result):
            raise _damaged(path)
        # A copy may run into itself, which repeats its start.
        start = len(result) - distance
        result += (result[start : start + length] * (length // distance + 1))[:length]
        if len(result) > json_read.LARGEST_FILE:
            raise _too_large(path)
    return bytes(result + packed[done:])


def _bytes_in(text: str, path: Path) -> bytes:
    end = re.search(f"[{_END}{_END_WITHOUT_A_BYTE}]", text)
    if end is None:
        raise _damaged(path)
    words = np.frombuffer(text[: end.start()].replace(_ZERO, "\0").encode("utf-16-be", "replace"), np.uint8)
    bits = np.unpackbits(words).reshape(-1, _BITS + 1)
    if bits[:, 0].any():
        raise _damaged(path)
    size = len(bits) * _BITS // 16 * 2 - (end[0] == _END_WITHOUT_A_BYTE)
    return np.packbits(bits[:, 1:]).tobytes()[: max(size, 0)]


def _least_size(packed: NDArray[np.uint8]) -> int:
    """Return how many bytes the back-references copy at the least, which is far quicker than copying them."""
    is_lead = (packed[:-1] >= 0xC0) & (packed[1:] < 0x80)
    # What looks like a lead may be the last byte of a reference with three.
    is_lead[2:] &= ~(is_lead[:-2] & (packed[:-3] >= 0xE0))
    return int((packed[:-1][is_lead] & _LENGTH_BITS).sum(dtype=np.int64))


def _damaged(path: Path) -> BlockrigError:
    template = "This compressed project is cut short or damaged."
    return json_read.unreadable(path, template, remedy="Use another backup, or the project as it was saved.")


def _too_large(path: Path) -> BlockrigError:
    template = "This compressed project unpacks to over {limit} MB, which is the most that Blockrig reads."
    args = {"limit": json_read.LARGEST_FILE // 2**20}
    return json_read.unreadable(path, template, args=args, remedy="Check that it is the file which you meant.")
