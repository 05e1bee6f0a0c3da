"""Reads a still or an animated PNG of unfiltered RGBA, by the format's specification."""

import struct
import zlib

import numpy as np


def frames_of(content):
    """The pictures with RGBA from 0 to 255, and the seconds of each. A still picture has no seconds."""
    width, height = struct.unpack(">II", content[16:24])
    canvas = np.zeros((height, width, 4), dtype=int)
    frames, seconds, numbers = [], [], []
    left = top = lays_over = 0
    count, start = 1, 8
    while start < len(content):
        length, name = struct.unpack(">I4s", content[start : start + 8])
        data = content[start + 8 : start + 8 + length]
        assert zlib.crc32(name + data) == int.from_bytes(content[start + 8 + length : start + 12 + length])
        start += 12 + length
        if name in (b"fcTL", b"fdAT"):
            numbers.append(int.from_bytes(data[:4]))
            data = data[4:]
        if name == b"acTL":
            count, plays = struct.unpack(">II", data)
            assert plays == 0 and not frames
        elif name == b"fcTL":
            width, height, left, top, ticks, rate, disposal, lays_over = struct.unpack(">4I2H2B", data)
            assert disposal == 0
            seconds.append(ticks / rate)
        elif name in (b"IDAT", b"fdAT"):
            rows = np.frombuffer(zlib.decompress(data), dtype=np.uint8).reshape(height, 1 + 4 * width)
            assert not rows[:, 0].any()
            patch = rows[:, 1:].reshape(height, width, 4)
            shown = patch[..., 3] > 0 if lays_over else np.ones((height, width), dtype=bool)
            canvas[top : top + height, left : left + width][shown] = patch[shown]
            frames.append(canvas.astype(np.int16))
    assert len(frames) == count and numbers == list(range(len(numbers)))
    return np.array(frames), seconds
