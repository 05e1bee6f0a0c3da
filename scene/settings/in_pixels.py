"""The getters and setters of numbers in pixels, which are worked out from others and never stored.

Blender 4.2 never releases such a function, and as a Python module it crashes at exit if anything still refers to `bpy`.
So nothing that leads to `bpy` may be imported at the top of this module.
"""

from collections.abc import Callable, Sequence
from typing import Any


def accessors(name: str) -> dict[str, Callable[..., Any]]:
    """Return the arguments `get` and `set` of the property that stands for the attribute `name` of a `CubeInPixels`."""

    def get(group: Any) -> Sequence[float]:
        from ..modelling.cube_in_pixels import in_pixels

        cube = in_pixels(group.id_data)
        # Without the rounding, 32-bit floats would show a whole pixel as 3.99999.
        return [round(value, 4) + 0.0 for value in getattr(cube, name).tolist()] if cube else [0.0] * 3

    def set_to(group: Any, values: Sequence[float]) -> None:
        from ...core.linalg.arrays import floats
        from ..modelling.cube_in_pixels import in_pixels

        cube = in_pixels(group.id_data)
        if cube and not cube.why_locked:
            getattr(cube, f"set_{name}")(floats(values))

    return {"get": get, "set": set_to}


def get_hold_location(hold: Any) -> Sequence[float]:
    """Return the location of a `BlockrigHold`, which is stored in blocks so that a driver can read it."""
    from ...core.linalg.arrays import PIXELS_PER_BLOCK

    return [round(value * PIXELS_PER_BLOCK, 4) for value in hold.location]


def set_hold_location(hold: Any, pixels: Sequence[float]) -> None:
    """Set the location of a `BlockrigHold`."""
    from ...core.linalg.arrays import PIXELS_PER_BLOCK

    hold.location = [value / PIXELS_PER_BLOCK for value in pixels]
    # The drivers of the preview read the stored location, and Python does not wake them.
    hold.id_data.update_tag()
