"""File > Import, and dropping files on Blender's window."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Operator, OperatorFileListElement

from ..core.report.findings import BlockrigError, Report
from ..core.sources import SOURCES
from ..scene import armatures
from . import results
from .base import OperatorResult, report_findings
from .editing.modes import show_new_model
from .long_work import LongWork
from .texts import translated, with_count

_SUFFIXES = list(dict.fromkeys(suffix for source in SOURCES for suffix in source.suffixes))
DROP_SUFFIXES = [suffix for suffix in _SUFFIXES if suffix != ".zip"]
"""The endings of the files that can be dropped on the window. Blender installs a dropped .zip as an extension."""
_HIDDEN_AND_UNSAVED: set[Any] = {"HIDDEN", "SKIP_SAVE"}


class BLOCKRIG_OT_import_files(LongWork):
    """Import Minecraft models and animations, or an entity from a resource pack's archive or folder"""

    bl_idname = "blockrig.import_files"
    bl_label = "Import"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        filepath: str
        directory: str
        files: Any
        geometry: str
        entity: str
        base_pack: str
    else:
        filepath: StringProperty(subtype="FILE_PATH", options=_HIDDEN_AND_UNSAVED)
        directory: StringProperty(subtype="DIR_PATH", options=_HIDDEN_AND_UNSAVED)
        files: CollectionProperty(type=OperatorFileListElement, options=_HIDDEN_AND_UNSAVED)
        filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in _SUFFIXES), options={"HIDDEN"})
        geometry: StringProperty(name="Geometry", description="Leave empty to pick from a list", options={"SKIP_SAVE"})
        entity: StringProperty(name="Entity", description="Leave empty to pick from a list", options={"SKIP_SAVE"})
        base_pack: StringProperty(
            name="Base Pack", description="The path of a pack that supplies the files which the chosen packs lack"
        )

    def invoke(self, context: Context, _event: Event) -> OperatorResult:
        was_dropped = bool(self.filepath or self.files)
        if was_dropped:
            return self.execute(context)
        assert context.window_manager
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> OperatorResult:
        paths = self._chosen_paths()
        if self.base_pack:
            paths.insert(0, self.base_pack)
        return _import(self, context, paths, geometry=self.geometry, entity=self.entity)

    def _chosen_paths(self) -> list[str]:
        """Return the paths of the chosen files. If no file is chosen, the open folder is taken for a pack."""
        paths = [str(Path(self.directory, file.name)) for file in self.files if file.name]
        if not paths and (self.filepath or self.directory):
            paths.append(self.filepath or self.directory)
        return paths


class BLOCKRIG_OT_import_choice(LongWork):
    """Pick the entity or geometry to import"""

    bl_idname = "blockrig.import_choice"
    bl_label = "Pick What to Import"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        paths: str
        """The paths to import from, as a JSON list."""
        choice: str
    else:
        paths: StringProperty(options=_HIDDEN_AND_UNSAVED)
        choice: StringProperty(name="Choice", description="The entity or the geometry to import", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> OperatorResult:
        assert context.window_manager
        context.window_manager.invoke_props_dialog(self, width=400, confirm_text="Import")
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        assert self.layout
        lists = results.window_lists(context)
        self.layout.label(text=translated("Click to search {count} choices:", count=len(lists.choices)))
        self.layout.prop_search(self, "choice", lists, "choices", text="", icon="VIEWZOOM")

    def execute(self, context: Context) -> OperatorResult:
        from ..core.files.file_tree import is_tree

        paths = json.loads(self.paths)
        # Only a pack has entities, and it offers its geometries as well.
        if not self.choice.startswith("geometry.") and any(is_tree(Path(path)) for path in paths):
            return _import(self, context, paths, entity=self.choice)
        return _import(self, context, paths, geometry=self.choice)


def _import(
    operator: LongWork, context: Context, paths: list[str], *, geometry: str = "", entity: str = ""
) -> OperatorResult:
    """Import the paths. If they hold several models and none is named, open the dialog that asks for one."""
    from .. import api

    steps = api.import_steps(paths, geometry or None, entity or None)
    return operator.start(context, "Importing", steps, partial(_show_import, operator, paths))


def _show_import(operator: Operator, paths: list[str], context: Context, report: Report) -> OperatorResult:
    if report.choices and not bpy.app.background:
        choices = results.window_lists(context).choices
        choices.clear()
        for name in report.choices:
            choices.add().name = name
        bpy.ops.blockrig.import_choice("INVOKE_DEFAULT", paths=json.dumps(paths))  # type: ignore[attr-defined]
        return {"CANCELLED"}
    if report.ok:
        show_new_model(operator, context, armatures.armature_of(context.active_object))
    return report_findings(
        operator, report.findings, with_count(len(paths), "Imported {count} file", "Imported {count} files")
    )


class BLOCKRIG_OT_convert_mcblend(Operator):
    """Give the Mcblend models of this file their Blockrig settings, clips and events. Mcblend's own data stays"""

    bl_idname = "blockrig.convert_mcblend"
    bl_label = "Convert Mcblend Project"
    bl_options = {"UNDO"}

    def execute(self, _context: Context) -> OperatorResult:
        from .. import api

        try:
            report = api.convert_mcblend()
        except BlockrigError as error:
            report = error.report
        return report_findings(self, report.findings, "Converted the Mcblend project")


class BLOCKRIG_FH_import(FileHandler):
    """Imports the files that are dropped on the 3D Viewport or the Outliner."""

    bl_idname = "BLOCKRIG_FH_import"
    bl_label = "Minecraft Model, Animation or Pack"
    bl_import_operator = BLOCKRIG_OT_import_files.bl_idname
    bl_file_extensions = ";".join(DROP_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Context | None) -> bool:
        return bool(context and context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


CLASSES = (BLOCKRIG_OT_import_files, BLOCKRIG_OT_import_choice, BLOCKRIG_OT_convert_mcblend, BLOCKRIG_FH_import)
