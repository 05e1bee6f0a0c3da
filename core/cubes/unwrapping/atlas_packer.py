"""Packs shapes that are made of rectangles onto a texture. All numbers are whole texels, from the top left."""

from collections.abc import Sequence

Rectangle = tuple[int, int, int, int]
"""The left, top, width and height of a rectangle."""
Shape = tuple[Rectangle, ...]
"""Rectangles that move together and do not overlap. They are given relative to the shape's position."""
Position = tuple[int, int]
Size = tuple[int, int]

_HEIGHT_STEP = 4
_BITS_PER_BAND = 8192
_FEWEST_ROWS_PER_BAND = 4


def pack(
    shapes: Sequence[Shape], taken: Sequence[Rectangle], size: Size, largest: int, power_of_two: bool = False
) -> tuple[list[Position], Size] | None:
    """Return a position for each shape, clear of the other shapes and of `taken`, and the size of the texture.

    The texture starts at `size`, and grows if it must. Its width doubles. Its height grows in small steps, or doubles
    if `power_of_two` is set. The result is None if a side would be longer than `largest`.
    """
    extents = [_extent(shape) for shape in shapes]
    heights = [height for _, height in extents]
    order = sorted(range(len(shapes)), key=lambda index: _packing_rank(shapes[index], heights[index]), reverse=True)
    area = sum(width * height for shape in shapes for _, _, width, height in shape)
    widest = max((width for width, _ in extents), default=0)
    width, height = size
    while max(width, height) <= largest:
        height_limit = _height_limit(width, height, largest, power_of_two)
        if width * height_limit >= area and width >= widest:
            positions = _place_all(_Atlas(width, height_limit, taken), shapes, heights, order)
            if positions is not None:
                bottoms = [top + shape_height for (_, top), shape_height in zip(positions, heights, strict=True)]
                return positions, (width, _grown_height(height, max(bottoms, default=0), largest, power_of_two))
        width *= 2
    return None


def _extent(shape: Shape) -> Size:
    right = max((left + width for left, _, width, _ in shape), default=0)
    bottom = max((top + height for _, top, _, height in shape), default=0)
    return right, bottom


def _packing_rank(shape: Shape, shape_height: int) -> tuple[int, list[tuple[int, int]]]:
    """Return a sort key that is highest for the shape to place first. Tall shapes leave gaps that short ones fill."""
    return shape_height, [(height, width) for _, _, width, height in shape]


def _height_limit(width: int, height: int, largest: int, power_of_two: bool) -> int:
    """Return how tall the texture may grow before it gets wider instead."""
    if 2 * width > largest:
        return largest
    if power_of_two:
        return max(height, width)
    return max(height, 3 * width // 2)


def _grown_height(height: int, needed: int, largest: int, power_of_two: bool) -> int:
    while height < needed:
        if power_of_two:
            height *= 2
        else:
            height += _HEIGHT_STEP - height % _HEIGHT_STEP
        height = min(height, largest)
    return height


def _place_all(atlas: "_Atlas", shapes: Sequence[Shape], heights: list[int], order: list[int]) -> list[Position] | None:
    """Place the shapes in the order of the indices in `order`. Return their positions, or None if one does not fit."""
    positions = [(0, 0)] * len(shapes)
    for index in order:
        position = atlas.place(shapes[index], heights[index])
        if position is None:
            return None
        positions[index] = position
    return positions


class _Atlas:
    """The free texels of a texture, as one bit for each texel, row after row.

    A band of rows is read as one large integer, so that a few shifts and ANDs test every position in it at once.
    """

    def __init__(self, width: int, height: int, taken: Sequence[Rectangle]) -> None:
        self._width, self._height = width, height
        # Each row ends in at least one bit that is not free, so that no shape wraps around into the next row.
        self._row_bytes = width // 8 + 1
        self._row_bits = 8 * self._row_bytes
        rows = [(1 << width) - 1] * height
        for left, top, taken_width, taken_height in taken:
            taken_bits = (1 << max(left + taken_width, 0)) - (1 << max(left, 0))
            still_free = ~taken_bits
            for row in range(max(top, 0), min(top + taken_height, height)):
                rows[row] &= still_free
        self._free = bytearray(b"".join(row.to_bytes(self._row_bytes, "little") for row in rows))
        self._last_top: dict[Shape, int] = {}

    def place(self, shape: Shape, shape_height: int) -> Position | None:
        """Put the shape at the topmost, then leftmost, free position. Return that, or None if there is none."""
        tops_per_band = _BITS_PER_BAND // self._row_bits + _FEWEST_ROWS_PER_BAND
        # The texture only fills up, so a shape never fits above the last position of an equal shape.
        for first_row in range(self._last_top.get(shape, 0), self._height - shape_height + 1, tops_per_band):
            end_row = min(first_row + tops_per_band + shape_height - 1, self._height)
            band = slice(first_row * self._row_bytes, end_row * self._row_bytes)
            free = int.from_bytes(self._free[band], "little")
            fitting = self._fitting_positions(shape, free)
            if fitting:
                lowest_bit = (fitting & -fitting).bit_length() - 1
                free ^= self._covered_bits(shape) << lowest_bit
                self._free[band] = free.to_bytes(band.stop - band.start, "little")
                row, left = divmod(lowest_bit, self._row_bits)
                self._last_top[shape] = first_row + row
                return left, first_row + row
        return None

    def _fitting_positions(self, shape: Shape, free: int) -> int:
        """Return a bit for each position in a band at which the shape would cover only `free` bits."""
        fitting = -1  # Every bit is set.
        if shape and all(left for left, *_ in shape):
            # Nothing starts at this shape's position, so the position itself could be too far to the right.
            columns = max(self._width - _extent(shape)[0] + 1, 0)
            fitting = self._covered_bits(((0, 0, columns, free.bit_length() // self._row_bits + 1),))
        for left, top, width, height in shape:
            free_columns = _run_starts(free, height, self._row_bits)
            fitting &= _run_starts(free_columns, width, 1) >> (top * self._row_bits + left)
            if not fitting:
                break
        return fitting

    def _covered_bits(self, shape: Shape) -> int:
        """Return the bits that the shape covers at the position (0, 0)."""
        covered = 0
        for left, top, width, height in shape:
            rows = ((1 << width) - 1).to_bytes(self._row_bytes, "little") * height
            covered |= int.from_bytes(rows, "little") << (top * self._row_bits + left)
        return covered


def _run_starts(bits: int, length: int, step: int) -> int:
    """Return the bits that start a run of `length` set bits, each `step` places above the one before."""
    checked = 1
    while checked < length and bits:
        # Each round can double the length that has been checked.
        further = min(checked, length - checked)
        bits &= bits >> (further * step)
        checked += further
    return bits
