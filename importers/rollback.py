"""Takes a failed import back, so that it leaves the open file as it was."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import ID, Object

from ..core import gc_pause
from ..core.report.findings import BlockrigError, Report
from ..scene import settings, temporary
from ..scene.settings import snapshots, versions

_DATA_COLLECTIONS = (
    "cameras",
    "objects",
    "meshes",
    "armatures",
    "actions",
    "materials",
    "images",
    "collections",
    "node_groups",
)
"""The collections of `bpy.data` that an import adds to."""


@contextmanager
def all_or_nothing() -> Iterator[tuple[Report, ExitStack]]:
    """Yield a report and an undo stack. Take the block back if it raises or leaves an error in the report.

    New data-blocks, Blockrig's settings, the selection and the mode are restored without more ado. For any other
    change, the block must push a callback onto the stack. An error in the report is raised as `BlockrigError`.
    """
    report = Report()
    view_layer = bpy.context.view_layer
    assert view_layer
    with gc_pause.paused(), ExitStack() as always, ExitStack() as undo:
        always.enter_context(settings.registered_and_upgraded())
        always.callback(temporary.update_view_layer)
        active = view_layer.objects.active
        mode = active.mode if active else "OBJECT"
        undo.callback(_restore_selection, list(view_layer.objects.selected), active, mode)
        undo.callback(_remove_data_except, {block.session_uid for block in _data_blocks()})
        if bpy.context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
        snapshots.remember_all(undo)

        yield report, undo

        report.settle()
        if not report.ok:
            raise BlockrigError(report)
        undo.pop_all()
        versions.stamp()


def _data_blocks() -> Iterator[ID]:
    for name in _DATA_COLLECTIONS:
        yield from getattr(bpy.data, name)


def _remove_data_except(kept_uids: set[int]) -> None:
    bpy.data.batch_remove([block for block in _data_blocks() if block.session_uid not in kept_uids])
    temporary.update_view_layer()


def _restore_selection(selected: list[Object], active: Object | None, mode: str) -> None:
    assert bpy.context.view_layer
    for obj in selected:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = active
    if active and active.mode != mode:
        bpy.ops.object.mode_set(mode=mode)  # type: ignore[arg-type]
