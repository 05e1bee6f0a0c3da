"""The latest report, kept for the sidebar to draw."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import CollectionProperty, IntProperty, PointerProperty
from bpy.types import Context, Object, PropertyGroup, WindowManager

from ..core.report.findings import Finding, Report


@dataclass(frozen=True)
class Result:
    report: Report
    target: str
    summary: str
    can_fix: bool


_by_armature: dict[int, Result] = {}


class BlockrigRow(PropertyGroup):
    """Blender's lists draw only its own collections, so one of these stands for each finding."""


class BlockrigRows(PropertyGroup):
    if TYPE_CHECKING:
        rows: Any
        active: int
        choices: Any
    else:
        rows: CollectionProperty(type=BlockrigRow)
        active: IntProperty(name="Finding")
        choices: CollectionProperty(type=BlockrigRow)


@contextmanager
def registered() -> Iterator[None]:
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


def rows(context: Context) -> BlockrigRows:
    return context.window_manager.blockrig  # type: ignore[union-attr, no-any-return]


def keep(context: Context, armature: Object, target: str, report: Report) -> None:
    forget()
    can_fix = any(finding.fixable for finding in report.findings)
    _by_armature[armature.session_uid] = Result(report, target, report.summary(), can_fix)
    listing = rows(context)
    listing.rows.clear()
    for _ in report.findings:
        listing.rows.add()
    listing.active = 0
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def latest(armature: Object | None = None) -> Result | None:
    """Of that armature, or of whichever was last checked or exported."""
    return _by_armature.get(armature.session_uid) if armature else next(iter(_by_armature.values()), None)


def finding_at(index: int) -> Finding | None:
    findings = result.report.findings if (result := latest()) else []
    return findings[index] if 0 <= index < len(findings) else None


@persistent  # type: ignore[untyped-decorator]
def forget(*_arguments: object) -> None:
    _by_armature.clear()
