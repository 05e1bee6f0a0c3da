"""Takes a failed import back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Object

from ..core import gc_pause
from ..core.report.findings import BlockrigError, Report
from ..scene import settings, temporary
from ..scene.settings import snapshots, versions

_MADE_DATA = ("objects", "meshes", "armatures", "actions", "materials", "images")


@contextmanager
def all_or_nothing() -> Iterator[tuple[Report, ExitStack]]:
    """New data, settings, the selection and the mode are seen to. Any other change needs its undo on the stack."""
    report, layer = Report(), bpy.context.view_layer
    assert layer
    with gc_pause.paused(), ExitStack() as always, ExitStack() as undo:
        always.enter_context(settings.in_use())
        always.callback(temporary.refresh)
        active = layer.objects.active
        undo.callback(_select, list(layer.objects.selected), active, active.mode if active else "OBJECT")
        undo.callback(_remove_all_but, {block.session_uid for name in _MADE_DATA for block in getattr(bpy.data, name)})
        if bpy.context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
        snapshots.remember_all(undo)
        yield report, undo
        report.settle()
        if not report.ok:
            raise BlockrigError(report)
        undo.pop_all()
        versions.stamp()


def _remove_all_but(kept: set[int]) -> None:
    bpy.data.batch_remove(
        [each for name in _MADE_DATA for each in getattr(bpy.data, name) if each.session_uid not in kept]
    )
    temporary.refresh()


def _select(selected: list[Object], active: Object | None, mode: str) -> None:
    assert bpy.context.view_layer
    for obj in selected:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = active
    if active and active.mode != mode:
        bpy.ops.object.mode_set(mode=mode)  # type: ignore[arg-type]
