"""The base class of the dialogs that ask what a model is, and write the finished pack as one file."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import Steps
from ...core.targets import TARGETS
from ...scene import armatures, compat, settings
from ..base import OperatorResult, report_findings
from ..export_dialog import FILE_BROWSER_PROPERTY, show_export
from ..long_work import LongWork, report_of

_SIGNS_OF_A_PACK = ("manifest.json", "pack.mcmeta", ".blockrig")


class FinishedPackDialog(LongWork):
    """Stores its answers on the model, so that the Export button writes the same again. A subclass declares `kind`."""

    bl_options = {"UNDO"}
    target_id: ClassVar[str]
    suffix: ClassVar[str]
    shown: ClassVar[tuple[str, ...]] = ()
    """The names of the properties that the dialog shows below the kind and the name."""

    if TYPE_CHECKING:
        filepath: str
        name: str
        fix: bool
    else:
        filepath: StringProperty(
            name="File Path",
            subtype="FILE_PATH",
            options={*FILE_BROWSER_PROPERTY, "SKIP_SAVE", *compat.relative_path_options()},
        )
        name: StringProperty(name="Name", description="What it is called in the game", options={"SKIP_SAVE"})
        fix: BoolProperty(name="Apply Fixes", description="Export as if Fix All had run. The scene stays as it is")

    def fill_in_from(self, armature: Object) -> None:
        """Give each answer that has not been set the value that the model suggests."""
        raise NotImplementedError

    def store_on(self, armature: Object) -> Report:
        """Give the model the target and the settings that the answers stand for. Return any findings about that."""
        raise NotImplementedError

    def suggest(self, **answers: Any) -> None:
        """Set those of these properties that a script has not."""
        for name, value in answers.items():
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, value)

    def invoke(self, context: Context, _event: Event) -> OperatorResult:
        from ...exporters.editions import own_folder

        try:
            armature = armatures.model_of_selection(context)
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        stored = settings.of_model(armature)
        self.fill_in_from(armature)
        self.suggest(name=stored.name or armature.name)
        folder = _stored_folder(armature) if has_usable_folder(armature) else self._folder_in(default_folder())
        self._file_name = self._folder_in(folder.parent).name + self.suffix
        self.suggest(filepath=f"{own_folder(folder, TARGETS[self.target_id])}{self.suffix}")
        assert context.window_manager
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: Context) -> bool:
        """Let the file's name follow the model's, until the user types another."""
        folder, file_name = os.path.split(self.filepath)
        old_name, self._file_name = getattr(self, "_file_name", ""), self._folder_in(Path(folder)).name + self.suffix
        if file_name != old_name or file_name == self._file_name:
            return False
        self.filepath = str(Path(folder, self._file_name))
        return True

    def _folder_in(self, parent: Path) -> Path:
        """Return the pack's folder that the Name suggests."""
        from ...core import names
        from ...exporters.editions import own_folder

        return own_folder(parent / names.legal(self.name, "pack", dots=False), TARGETS[self.target_id])

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.label(text="What is it?")
        self.layout.column().prop(self, "kind", expand=True)
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        for name in ("name", *self.shown, "fix"):
            self.layout.prop(self, name)

    def execute(self, context: Context) -> OperatorResult:
        try:
            armature = armatures.main_of(armatures.model_of_selection(context))
        except BlockrigError as error:
            return report_findings(self, error.report.findings)
        self.fill_in_from(armature)
        return self.start(context, "Exporting", self._export(armature), partial(show_export, self, armature))

    def _export(self, armature: Object) -> Steps[Report]:
        from ... import api
        from ...importers.rollback import all_or_nothing

        folder, stored = self._pack_folder(), settings.of_model(armature)
        # Esc takes the answers back. After an error they stay, so that the user need only mend it and click Export.
        with all_or_nothing():
            if self.name.strip() not in ("", stored.name or armature.name):
                stored.name = self.name.strip()
            stored.folder, stored.archive = folder_setting(folder), True
            about_answers = self.store_on(armature)
            report = yield from report_of(api.export_steps(armature, stored.target, out=folder, fix=self.fix))
        report.merge(about_answers)
        return report

    def _pack_folder(self) -> Path:
        """Return the folder beside the file, in which the pack lies unpacked."""
        from ...exporters.editions import own_folder

        path = Path(bpy.path.abspath(self.filepath)).absolute()
        if not self.filepath or path.is_dir():
            template = "No file is chosen, so nothing was exported."
            raise BlockrigError(codes.WRITE_FAILED(template, remedy="Type a name for the file."))
        folder = path.with_suffix("") if path.suffix.lower() == self.suffix else path
        if folder.is_dir() and any(folder.iterdir()) and not any((folder / name).exists() for name in _SIGNS_OF_A_PACK):
            template = (
                "The pack is also written as a folder of the file's name, and this folder has other things in it."
            )
            raise BlockrigError(codes.OUTPUT_CLASH(template, remedy="Give the file another name.", file=str(folder)))
        if (free := own_folder(folder, TARGETS[self.target_id])) != folder:
            template = 'A pack for the other edition of the game has this name, while "{name}" is free.'
            remedy = "Give the file another name."
            args = {"name": free.name + self.suffix}
            raise BlockrigError(codes.OUTPUT_CLASH(template, args=args, remedy=remedy, file=str(folder)))
        return folder


def has_usable_folder(armature: Object) -> bool:
    """Return whether the model has a Folder. One that is relative to the .blend counts only once that is saved."""
    folder = settings.of_model(armature).folder
    return bool(folder and (bpy.data.filepath or not folder.startswith("//")))


def has_folder_for_target(armature: Object) -> bool:
    """Return whether the model has a usable Folder that is not the pack which it has for the game's other edition."""
    from ...exporters.editions import is_other_editions

    target = TARGETS.get(settings.of_model(armature).target)
    return has_usable_folder(armature) and not (target and is_other_editions(_stored_folder(armature), target))


def _stored_folder(armature: Object) -> Path:
    return Path(os.path.normpath(bpy.path.abspath(settings.of_model(armature).folder)))


def default_folder() -> Path:
    """Return where a dialog starts: beside the .blend, or else among the user's documents."""
    if bpy.data.filepath:
        return Path(bpy.data.filepath).parent
    documents = Path("~/Documents").expanduser()
    return documents if documents.is_dir() else Path.home()


def folder_setting(folder: Path) -> str:
    """Return a path as the Folder setting stores it: relative if it is beside the .blend, so that both can be moved."""
    if bpy.data.filepath and folder.is_relative_to(Path(bpy.data.filepath).parent):
        return "//" + folder.relative_to(Path(bpy.data.filepath).parent).as_posix()
    return str(folder)
