"""Packs shapes made of rectangles onto a grid of texels."""

from collections.abc import Sequence

Rectangle = tuple[int, int, int, int]
"""Left, top, width and height."""
Shape = tuple[Rectangle, ...]
Size = tuple[int, int]


def pack(
    shapes: Sequence[Shape], taken: Sequence[Rectangle], size: Size, largest: int
) -> tuple[list[Size], Size] | None:
    """Where each shape goes, clear of the others and of `taken`, and the size that this needs.

    The shorter side doubles until everything fits. None if that would pass `largest`.
    """
    order = sorted(range(len(shapes)), key=lambda index: _extent(shapes[index])[::-1], reverse=True)
    area = sum(width * height for shape in shapes for _, _, width, height in shape)
    widest, tallest = (max((_extent(shape)[axis] for shape in shapes), default=0) for axis in (0, 1))
    width, height = size
    while max(width, height) <= largest:
        if width * height >= area and width >= widest and height >= tallest:
            sheet = _Sheet(width, height, taken)
            places = {}
            for index in order:
                if (place := sheet.add(shapes[index])) is None:
                    break
                places[index] = place
            else:
                return [places[index] for index in range(len(shapes))], (width, height)
        widens = width < widest or (height >= tallest and width <= height)
        width, height = (2 * width, height) if widens else (width, 2 * height)
    return None


def _extent(shape: Shape) -> Size:
    return max((x + w for x, _, w, _ in shape), default=0), max((y + h for _, y, _, h in shape), default=0)


class _Sheet:
    """Each row is an integer with a bit for each free texel, so a whole row of positions is tried at once."""

    def __init__(self, width: int, height: int, taken: Sequence[Rectangle]) -> None:
        self._rows = [(1 << width) - 1] * height
        self._first_row: dict[Shape, int] = {}
        for rectangle in taken:
            self._fill(*rectangle)

    def add(self, shape: Shape) -> Size | None:
        """The topmost, then leftmost, place."""
        # The sheet only fills up, so a shape never fits above where its like went.
        for top in range(self._first_row.get(shape, 0), len(self._rows) - _extent(shape)[1] + 1):
            lefts = -1
            for x, y, width, height in shape:
                lefts &= self._lefts(top + y, width, height) >> x
                if not lefts:
                    break
            else:
                left = (lefts & -lefts).bit_length() - 1
                for x, y, width, height in shape:
                    self._fill(left + x, top + y, width, height)
                self._first_row[shape] = top
                return left, top
        return None

    def _lefts(self, top: int, width: int, height: int) -> int:
        free = -1
        for row in self._rows[top : top + height]:
            free &= row
        run = 1
        while run < width and free:
            step = min(run, width - run)
            free &= free >> step
            run += step
        return free

    def _fill(self, left: int, top: int, width: int, height: int) -> None:
        mask = ~((1 << max(left + width, 0)) - (1 << max(left, 0)))
        for row in range(max(top, 0), min(top + height, len(self._rows))):
            self._rows[row] &= mask
