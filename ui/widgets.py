"""Small pieces of layout that several panels and menus draw."""

import math
from typing import Any

from bpy.types import Context, UILayout

from ..operators.clips import SelectedClip
from ..operators.texts import translated, wrapped

# These widths are in pixels, at an interface scale of 1.
_MARGINS_WIDTH = 62
_DEFAULT_SIDEBAR_WIDTH = 280
_NARROWEST_LINE = 72


def with_label_column(layout: UILayout) -> UILayout:
    """Return `layout`, set up to draw labels in a column to the left of their fields, with no keyframe buttons."""
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout


def fields(layout: UILayout, owner: Any, *names: str) -> None:
    """Draw these properties of `owner`, one below the other."""
    for name in names:
        layout.prop(owner, name)


def checkboxes(layout: UILayout, owner: Any, *names: str) -> None:
    """Draw these boolean properties across the whole width, because beside the label column they would be cut off."""
    column = layout.column(align=True)
    column.use_property_split = False
    fields(column, owner, *names)


def marker_fields(layout: UILayout, clip: SelectedClip, owner: Any, *names: str) -> None:
    """Draw these text properties of `owner` as fields that offer the clip's markers, each above its frame.

    The names are in the order of time, so a frame that is before an earlier field's is shown as wrong.
    """
    collection = "timeline_markers" if clip.of_scene else "pose_markers"
    latest = -math.inf
    for name in names:
        layout.prop_search(owner, name, clip.markers.id_data, collection)
        if marker := clip.markers.get(getattr(owner, name)):
            row, is_early = layout.row(), marker.frame < latest
            row.alert = is_early
            row.prop(marker, "frame", text="Too Early" if is_early else "On Frame")
            latest = max(latest, marker.frame)


def button(layout: UILayout, operator: str, properties: dict[str, Any], **appearance: Any) -> None:
    """Draw a button that runs `operator` with these properties. `appearance` goes to `UILayout.operator`."""
    operator_properties = layout.operator(operator, **appearance)
    for name, value in properties.items():
        setattr(operator_properties, name, value)


def paragraph(layout: UILayout, context: Context, text: str) -> None:
    """Draw text that is wrapped to the width of the sidebar, which Blender's labels do not do by themselves."""
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in wrapped(translated(text), max(_region_width(context) - _MARGINS_WIDTH, _NARROWEST_LINE)):
        column.label(text=line, translate=False)


def _region_width(context: Context) -> float:
    """Return the width of the region that is being drawn, in pixels at an interface scale of 1."""
    if context.region is None:
        return _DEFAULT_SIDEBAR_WIDTH
    # Without a window, the scale is 0.
    if context.preferences and context.preferences.system.ui_scale:
        return context.region.width / context.preferences.system.ui_scale
    return context.region.width


def section(layout: UILayout, label: str, name: str, count: object = None) -> UILayout | None:
    """Draw the header of a section that starts closed. Return the layout of its body, or None while it is closed.

    Blender remembers under `name` whether the section is open. `count` is shown after the label.
    """
    header, body = layout.panel(f"blockrig_{name}", default_closed=True)
    header.label(text=label if count is None else f"{translated(label)} ({count})")
    return body


def clip_section(layout: UILayout, clip: SelectedClip, label: str, name: str, count: object = None) -> UILayout | None:
    """Draw a `section` of a clip's settings. That of an action and that of a scene clip open separately."""
    return section(layout, label, f"{name}_{clip.of_scene}", count)
