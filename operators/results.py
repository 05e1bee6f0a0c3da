"""Keeps the report of the latest check or export, for the sidebar to draw. It is not saved with the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty
from bpy.types import Context, Object, PropertyGroup, WindowManager

from ..core.report.findings import Finding, Report
from ..core.report.groups import grouped
from ..scene import settings
from .texts import summary_of


@dataclass(frozen=True)
class Result:
    """A report, with what the Check panel would otherwise work out from all its findings at every redraw."""

    armature_uid: int
    """The `session_uid` of the armature that the report is about."""
    report: Report
    summary: str
    """The numbers of errors and warnings, in the user's language."""
    can_fix: bool
    group_sizes: dict[int, int]
    """The number of findings of each kind, by the index of the first one. The others follow it in the report."""
    open_groups: set[int] = field(default_factory=set)
    """The keys of `group_sizes` whose other findings are listed too."""
    was_sent: bool = False
    """Whether the export went on into the game's folder."""
    target: str = ""
    """The Target that the model had then."""


_latest: Result | None = None


class BlockrigRow(PropertyGroup):
    """One row of a list. Blender's list and search widgets can show only collections of property groups."""


class BlockrigRows(PropertyGroup):
    """The lists that the window manager holds for Blockrig's widgets."""

    if TYPE_CHECKING:
        rows: Any
        """One empty row for each finding of the latest report."""
        active: int
        """The index of the highlighted finding."""
        one_texel: bool
        picks_parts: bool
        shows_next_steps: bool
        choices: Any
        """One named row for each entity or geometry that an import can pick."""
    else:
        rows: CollectionProperty(type=BlockrigRow)
        active: IntProperty(name="Finding", description="Select a finding to read it")
        one_texel: BoolProperty(
            name="One Texel",
            description="Fit the brush to one texel, and paint whichever cube is clicked. Untick it to choose a size",
        )
        picks_parts: BoolProperty(options={"HIDDEN"})
        shows_next_steps: BoolProperty(options={"HIDDEN"})
        choices: CollectionProperty(type=BlockrigRow)


@contextmanager
def registered() -> Iterator[None]:
    """Give the window manager its lists while the context lasts."""
    bpy.utils.register_class(BlockrigRow)
    bpy.utils.register_class(BlockrigRows)
    WindowManager.blockrig = PointerProperty(type=BlockrigRows)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        del WindowManager.blockrig  # type: ignore[attr-defined]
        bpy.utils.unregister_class(BlockrigRows)
        bpy.utils.unregister_class(BlockrigRow)
        forget()


def window_lists(context: Context) -> BlockrigRows:
    """Return the lists that the window manager holds."""
    return context.window_manager.blockrig  # type: ignore[union-attr, no-any-return]


def remember(context: Context, armature: Object, report: Report, was_sent: bool = False) -> None:
    """Keep `report` in place of the previous one, and redraw the sidebar."""
    global _latest
    can_fix = any(finding.fixable for finding in report.findings)
    groups = grouped(report.findings)
    report = replace(report, findings=[finding for group in groups for finding in group.findings])
    sizes = [len(group.findings) for group in groups]
    group_sizes = dict(zip(accumulate(sizes, initial=0), sizes, strict=False))
    summary, target = summary_of(report), settings.of_model(armature).target
    _latest = Result(armature.session_uid, report, summary, can_fix, group_sizes, was_sent=was_sent, target=target)

    lists = window_lists(context)
    lists.rows.clear()
    for _ in report.findings:
        lists.rows.add()
    lists.active, lists.shows_next_steps = 0, True
    # After a file browser, the context has that window and not the one with the sidebar.
    for window in context.window_manager.windows if context.window_manager else ():
        for area in window.screen.areas:
            area.tag_redraw()


def latest(armature: Object | None = None) -> Result | None:
    """Return the latest result. Return None if there is none, or if it is about another armature than the given one."""
    if _latest and armature and _latest.armature_uid != armature.session_uid:
        return None
    return _latest


def finding_at(index: int) -> Finding | None:
    """Return one finding of the latest report, or None if there is none at this index."""
    if _latest and 0 <= index < len(_latest.report.findings):
        return _latest.report.findings[index]
    return None


@persistent  # type: ignore[untyped-decorator]
def hide_next_steps(*_arguments: object) -> None:
    """Blender calls this after Undo, which may have taken back the settings that the next steps are worked out from."""
    window_lists(bpy.context).shows_next_steps = False


@persistent  # type: ignore[untyped-decorator]
def forget(*_arguments: object) -> None:
    """Drop the latest result. Blender calls this after it has loaded a file."""
    global _latest
    _latest = None
