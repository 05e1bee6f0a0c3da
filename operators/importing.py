"""File > Import, and drag and drop."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Operator, OperatorFileListElement

from ..core.report.findings import BlockrigError
from ..core.report.templates import counted
from . import results
from .base import Outcome, tell

_TRANSIENT: set[Any] = {"HIDDEN", "SKIP_SAVE"}


def _import(operator: Operator, context: Context, paths: list[str], geometry: str, entity: str) -> Outcome:
    from .. import api

    try:
        report = api.import_files(paths, geometry or None, entity=entity or None)
    except BlockrigError as error:
        report = error.report
    if report.choices and not bpy.app.background:
        choices = results.rows(context).choices
        choices.clear()
        for name in report.choices:
            choices.add().name = name
        bpy.ops.blockrig.import_choice("INVOKE_DEFAULT", paths=json.dumps(paths))  # type: ignore[attr-defined]
        return {"CANCELLED"}
    return tell(operator, report.findings, f"Imported {counted(len(paths), 'file')}")


class BLOCKRIG_OT_import_files(Operator):
    """Import Bedrock, GeckoLib, Epic Fight or TiedUp files, or an entity from a resource pack's archive or folder"""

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
        filepath: StringProperty(subtype="FILE_PATH", options=_TRANSIENT)
        directory: StringProperty(subtype="DIR_PATH", options=_TRANSIENT)
        files: CollectionProperty(type=OperatorFileListElement, options=_TRANSIENT)
        filter_glob: StringProperty(default="*.json;*.mcpack;*.zip", options={"HIDDEN"})
        geometry: StringProperty(name="Geometry", description="Leave empty to pick from a list", options={"SKIP_SAVE"})
        entity: StringProperty(name="Entity", description="Leave empty to pick from a list", options={"SKIP_SAVE"})
        base_pack: StringProperty(name="Base Pack", description="The path of a pack to stack under the chosen ones")

    def invoke(self, context: Context, _event: Event) -> Outcome:
        if self.filepath or self.files:
            return self.execute(context)
        assert context.window_manager
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Outcome:
        # With no file chosen, the folder itself is the pack.
        paths = [str(Path(self.directory, file.name)) for file in self.files if file.name]
        paths = paths or [path for path in (self.filepath or self.directory,) if path]
        return _import(self, context, [self.base_pack] * bool(self.base_pack) + paths, self.geometry, self.entity)


class BLOCKRIG_OT_import_choice(Operator):
    """Pick what to import"""

    bl_idname = "blockrig.import_choice"
    bl_label = "Pick What to Import"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        paths: str
        choice: str
    else:
        paths: StringProperty(options=_TRANSIENT)
        choice: StringProperty(name="Choice", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Outcome:
        assert context.window_manager
        context.window_manager.invoke_props_dialog(self, width=400, confirm_text="Import")
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.label(text=f"Click to search {len(results.rows(context).choices)} choices:")
        self.layout.prop_search(self, "choice", results.rows(context), "choices", text="", icon="VIEWZOOM")

    def execute(self, context: Context) -> Outcome:
        from ..core.files.file_tree import is_tree

        paths = json.loads(self.paths)
        is_entity = not self.choice.startswith("geometry.") and any(is_tree(Path(path)) for path in paths)
        return _import(self, context, paths, self.choice * (not is_entity), self.choice * is_entity)


class BLOCKRIG_OT_convert_mcblend(Operator):
    """Give the Mcblend models of this file their Blockrig settings, clips and events. Mcblend's own data stays"""

    bl_idname = "blockrig.convert_mcblend"
    bl_label = "Convert Mcblend Project"
    bl_options = {"UNDO"}

    def execute(self, _context: Context) -> Outcome:
        from .. import api

        try:
            report = api.convert_mcblend()
        except BlockrigError as error:
            report = error.report
        return tell(self, report.findings, "Converted the Mcblend project")


class BLOCKRIG_FH_import(FileHandler):
    bl_idname = "BLOCKRIG_FH_import"
    bl_label = "Minecraft Model, Animation or Pack"
    bl_import_operator = BLOCKRIG_OT_import_files.bl_idname
    bl_file_extensions = ".json;.mcpack"

    @classmethod
    def poll_drop(cls, context: Context | None) -> bool:
        return bool(context and context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


CLASSES = (BLOCKRIG_OT_import_files, BLOCKRIG_OT_import_choice, BLOCKRIG_OT_convert_mcblend, BLOCKRIG_FH_import)
