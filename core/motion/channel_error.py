"""How far a played value is from the true one, in blocks, radians or scale. Components are along the first axis."""

import numpy as np

from ..linalg.arrays import Floats, floats


class Straight:
    @staticmethod
    def context(values: Floats) -> Floats:
        return values[:0]

    @staticmethod
    def distance(apart: Floats, _context: Floats) -> Floats:
        return np.asarray(np.sqrt(_dots(apart, apart)))


class EulerAngles(Straight):
    """Bedrock's, in degrees. Exact for small differences, which are those that decide on a key."""

    @staticmethod
    def context(values: Floats) -> Floats:
        return floats(2 * np.sin((values[1:2] * (np.pi / 180)).astype(np.float32)))

    @staticmethod
    def distance(apart: Floats, context: Floats) -> Floats:
        return np.asarray(np.sqrt(np.abs(_dots(apart, apart) - context[0] * apart[0] * apart[2])) * (np.pi / 180))


class Quaternions(Straight):
    """The played one is normalised by the game."""

    @staticmethod
    def context(values: Floats) -> Floats:
        return values

    @staticmethod
    def distance(apart: Floats, context: Floats) -> Floats:
        square, along = _dots(apart, apart), _dots(apart, context)
        length = np.sqrt(np.maximum(1 + 2 * along + square, 1e-24))
        aside = np.abs(square - along * along) / (length * np.maximum(length + 1 + along, 1e-12))
        return np.asarray(np.sqrt(8 * aside))


def of_rotations(values: Floats) -> type[Straight]:
    return Quaternions if values.shape[-1] == 4 else EulerAngles


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("i...,i...->...", first, second))
