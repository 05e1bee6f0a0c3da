"""The latest live view, and the functions through which the Simulate panel's properties read and change it.

Blender 4 never releases a property's callback, and as a Python module it crashes at exit if anything still refers to
`bpy`. A function refers to all that its module has imported. So this module must import nothing that leads to `bpy`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .live_view import LiveView

_LARGEST_WHOLE = 2**31 - 1

view: "LiveView | None" = None
"""The latest view, whether or not it is still shown."""


def number_of(row: Any) -> float:
    """Return the value of a row's input. A text counts as 0."""
    value = view.run.value_of(row.name) if view else 0.0
    return 0.0 if isinstance(value, str) else value


def switch_of(row: Any) -> bool:
    """Return whether a row's input is other than 0."""
    return bool(number_of(row))


def whole_number_of(row: Any) -> int:
    """Return the value of a row's input as a whole number that Blender can hold."""
    return int(max(-_LARGEST_WHOLE, min(number_of(row), _LARGEST_WHOLE)))


def text_of(row: Any) -> str:
    """Return the value of a row's input. A number counts as an empty text."""
    value = view.run.value_of(row.name) if view else ""
    return value if isinstance(value, str) else ""


def texts_for(row: Any, _context: Any, _typed: str) -> list[str]:
    """Return the texts to suggest for a row's input."""
    control = view.controls.get(row.name) if view else None
    return list(control.texts) if control else []


def set_input(row: Any, value: float | str) -> None:
    """Override the scenario's value of a row's input."""
    if view:
        # A string of Molang has no way to hold a quote.
        view.set_input(row.name, "'" + value.replace("'", "") + "'" if isinstance(value, str) else f"{value:g}")


def change_scenario(state: Any, _context: Any) -> None:
    """Let a run that is on show go on into the panel's scenario."""
    if view and view.is_shown:
        view.run.set_scenario(state.scenario)


def redraw(_state: Any, _context: Any) -> None:
    """Paint a run that is on show again."""
    if view and view.is_shown:
        view.redraw("WINDOW")


def trace(_state: Any) -> str:
    """Return the latest frame as the JSON of a trace."""
    return view.trace() if view else ""
