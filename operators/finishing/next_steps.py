"""Send to Minecraft, and the buttons that the sidebar offers after an export."""

import os
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import Steps
from ...core.targets import TARGETS, Feature, Target
from ...scene import armatures, settings
from .. import results
from ..base import ModelOperator, OperatorResult, report_findings, require, shown_armature
from ..long_work import LongWork
from ..texts import translated, wrapped
from .dialog import has_folder_for_target
from .game_folders import choose_game_folder, game_folder

_DIALOG_WIDTH = 190


class BLOCKRIG_OT_send_to_minecraft(ModelOperator, LongWork):
    """Export, and put the pack where the game finds it. The add-on's preferences have the game's folders"""

    bl_idname = "blockrig.send_to_minecraft"
    bl_label = "Send to Minecraft"

    if TYPE_CHECKING:
        directory: str
    else:
        directory: StringProperty(name="Game Folder", subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"})
        filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if context is None or not super().poll(context):
            return False
        target = TARGETS.get(settings.of_model(shown_armature(context)).target)
        return require(cls, target and target.pack_kinds, "This target has no packs")

    def invoke(self, context: Any, _event: Event) -> OperatorResult:
        if game_folder(_preference_for(shown_armature(context))).is_dir():
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, _context: Context) -> None:
        assert self.layout
        text = "The game is not in its usual place. Choose its folder, which is called com.mojang or .minecraft."
        for line in wrapped(translated(text), _DIALOG_WIDTH):
            self.layout.label(text=line, translate=False)

    def execute(self, context: Context) -> OperatorResult:
        armature = shown_armature(context)
        if self.directory and self.options.is_invoke:
            choose_game_folder(_preference_for(armature), self.directory)
        return self.start(context, "Exporting", self._send(armatures.main_of(armature)), partial(self._show, armature))

    def _send(self, armature: Object) -> Steps[Report]:
        from ... import api
        from ...core import names
        from ...exporters.pack_copies import copy_packs

        stored = settings.of_model(armature)
        target = TARGETS[stored.target]
        game, kind = self._game_folder(armature), getattr(stored, target.pack_setting)
        with tempfile.TemporaryDirectory() as temporary:
            options: dict[str, Any] = {}
            if has_folder_for_target(armature) and kind != "none":
                pack = Path(bpy.path.abspath(stored.folder)).expanduser().absolute()
                pack = pack.with_suffix("") if pack.suffix.lower() in target.archives and not pack.is_dir() else pack
            else:
                # The model has no pack of its own, so it gets one that the game can use by itself.
                pack = Path(temporary, names.legal(stored.name or armature.name, "pack", dots=False))
                options = {"pack": target.pack_kinds[0] if kind == "none" else kind, "archive": False}
                if target.has(Feature.ENTITY_PACK):
                    options["behavior_pack"] = True
            report = yield from api.export_steps(armature, target.id, out=pack, **options)
            report.files, report.unchanged = [], []
            report.merge(copy_packs(_copies_of(pack, game, target)))
        return report

    def _game_folder(self, armature: Object) -> Path:
        folder = Path(bpy.path.abspath(self.directory)) if self.directory else game_folder(_preference_for(armature))
        if not folder.is_dir():
            template = "The game's folder is not here, so nothing was sent."
            remedy = "Start the game once, or choose its folder in Edit > Preferences > Add-ons > Blockrig."
            raise BlockrigError(codes.WRITE_FAILED(template, remedy=remedy, file=str(folder)))
        # It is easy to choose one of the folders that the packs go into, and not the one that has those.
        return folder.parent if folder.name.endswith(("_packs", "resourcepacks")) else folder

    def _show(self, armature: Object, context: Context, report: Report) -> OperatorResult:
        results.remember(context, armature, report, was_sent=report.ok)
        return report_findings(self, report.findings, "Sent to Minecraft")


def _preference_for(armature: Object) -> str:
    return "bedrock_folder" if TARGETS[settings.of_model(armature).target].has(Feature.ENTITY_PACK) else "java_folder"


def _copies_of(pack: Path, game: Path, target: Target) -> dict[Path, Path]:
    if not target.has(Feature.ENTITY_PACK):
        return {pack: game / "resourcepacks" / pack.name}
    copies = {pack: game / "development_resource_packs" / pack.name}
    behavior = pack.with_name(f"{pack.name}_behavior")
    if behavior.is_dir():
        copies[behavior] = game / "development_behavior_packs" / behavior.name
    return copies


class BLOCKRIG_OT_open_folder(Operator):
    """Show the exported files in the system's file manager"""

    bl_idname = "blockrig.open_folder"
    bl_label = "Open Folder"

    @classmethod
    def poll(cls, _context: Context | None) -> bool:
        result = results.latest()
        return require(cls, result and result.report.files, "Export first")

    def execute(self, _context: Context) -> OperatorResult:
        result = results.latest()
        assert result
        folder = Path(os.path.commonpath([path.parent for path in result.report.files]))
        if not folder.is_dir():
            self.report({"ERROR"}, translated('The folder "{folder}" is gone. Export again.', folder=folder))
            return {"CANCELLED"}
        bpy.ops.wm.path_open(filepath=str(folder))
        return {"FINISHED"}


class BLOCKRIG_OT_copy_command(Operator):
    """Copy this command, to paste it into the game's chat"""

    bl_idname = "blockrig.copy_command"
    bl_label = "Copy Command"
    bl_options = {"INTERNAL"}

    if TYPE_CHECKING:
        command: str
    else:
        command: StringProperty(name="Command", description="The text to copy", options={"SKIP_SAVE"})

    def execute(self, context: Context) -> OperatorResult:
        assert context.window_manager
        context.window_manager.clipboard = self.command
        self.report({"INFO"}, translated("Copied {command}", command=self.command))
        return {"FINISHED"}


class BLOCKRIG_OT_hide_next_steps(Operator):
    """Hide this until the next export"""

    bl_idname = "blockrig.hide_next_steps"
    bl_label = "Hide"
    bl_options = {"INTERNAL"}

    def execute(self, context: Context) -> OperatorResult:
        results.window_lists(context).shows_next_steps = False
        return {"FINISHED"}


CLASSES = (
    BLOCKRIG_OT_send_to_minecraft,
    BLOCKRIG_OT_hide_next_steps,
    BLOCKRIG_OT_open_folder,
    BLOCKRIG_OT_copy_command,
)
