"""Packs shapes made of rectangles onto a grid of texels."""

from collections.abc import Sequence

Rectangle = tuple[int, int, int, int]
"""Left, top, width and height."""
Shape = tuple[Rectangle, ...]
Size = tuple[int, int]
_STEP = 4
_BAND_BITS = 8192


def pack(
    shapes: Sequence[Shape], taken: Sequence[Rectangle], size: Size, largest: int, doubles: bool = False
) -> tuple[list[Size], Size] | None:
    """Where each shape goes, clear of the others and of `taken`, and the size that this needs.

    The height grows in small steps, or `doubles`. The width doubles to keep up. None if either would pass `largest`.
    """
    extents = [_extent(shape) for shape in shapes]
    ranks = [
        (tall, [(height, width) for *_, width, height in shape])
        for shape, (_, tall) in zip(shapes, extents, strict=True)
    ]
    order = sorted(range(len(shapes)), key=ranks.__getitem__, reverse=True)
    area = sum(width * height for shape in shapes for _, _, width, height in shape)
    widest = max((width for width, _ in extents), default=0)
    width, height = size
    while max(width, height) <= largest:
        tallest = largest if 2 * width > largest else max(height, width if doubles else 3 * width // 2)
        if width * tallest >= area and width >= widest:
            sheet, places = _Sheet(width, tallest, taken), [(0, 0)] * len(shapes)
            for index in order:
                if (place := sheet.add(shapes[index], extents[index][1])) is None:
                    break
                places[index] = place
            else:
                used = max((top + tall for (_, top), (_, tall) in zip(places, extents, strict=True)), default=0)
                while height < used:
                    height = min(2 * height if doubles else height + _STEP - height % _STEP, largest)
                return places, (width, height)
        width *= 2
    return None


def _extent(shape: Shape) -> Size:
    return max((x + w for x, _, w, _ in shape), default=0), max((y + h for _, y, _, h in shape), default=0)


class _Sheet:
    """A bit for each free texel, row after row. A band of rows, read as one integer, is searched all at once."""

    def __init__(self, width: int, height: int, taken: Sequence[Rectangle]) -> None:
        # Each row ends in at least one taken texel, so that no shape runs on into the next.
        self._height, self._row_bytes = height, width // 8 + 1
        self._stride = 8 * self._row_bytes
        rows = [(1 << width) - 1] * height
        for left, top, across, down in taken:
            mask = ~((1 << max(left + across, 0)) - (1 << max(left, 0)))
            for row in range(max(top, 0), min(top + down, height)):
                rows[row] &= mask
        self._free = bytearray(b"".join(row.to_bytes(self._row_bytes, "little") for row in rows))
        self._first_row: dict[Shape, int] = {}

    def add(self, shape: Shape, tall: int) -> Size | None:
        """The topmost, then leftmost, place."""
        tops = _BAND_BITS // self._stride + 4
        # The sheet only fills up, so a shape never fits above where its like went.
        for first in range(self._first_row.get(shape, 0), self._height - tall + 1, tops):
            band = slice(first * self._row_bytes, min(first + tops + tall - 1, self._height) * self._row_bytes)
            free, places = int.from_bytes(self._free[band], "little"), -1
            for x, y, width, height in shape:
                places &= _runs(_runs(free, height, self._stride), width, 1) >> (y * self._stride + x)
                if not places:
                    break
            else:
                place = (places & -places).bit_length() - 1
                for x, y, width, height in shape:
                    rectangle = ((1 << width) - 1).to_bytes(self._row_bytes, "little") * height
                    free ^= int.from_bytes(rectangle, "little") << (place + y * self._stride + x)
                self._free[band] = free.to_bytes(band.stop - band.start, "little")
                self._first_row[shape] = top = first + place // self._stride
                return place % self._stride, top
        return None


def _runs(bits: int, length: int, step: int) -> int:
    """The bits that start a run of `length` set bits, each `step` from the last."""
    run = 1
    while run < length and bits:
        further = min(run, length - run)
        bits &= bits >> (further * step)
        run += further
    return bits
