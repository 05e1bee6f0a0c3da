"""File > Export, the sidebar's Export button, collection exporters, and export on save."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Object, Operator

from ..core.constants import DEFAULT_TOLERANCE, TOLERANCE_RANGE
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..core.report.templates import counted
from ..scene import armatures, settings
from . import results
from .base import ModelOperator, Outcome, model_of, progress_cursor, require, tell

_CLIPS = (
    ("ALL", "All", "Every clip that is switched on in the Clips panel"),
    ("ACTIVE", "Active Action", "Only the action that the armature plays now"),
)
_CLIP_CLASSES = (("OWN", "Each Clip's Own", "As set in the Clips panel", 100), *settings.CLIP_CLASSES[:3])
_JAVA_PACKS = (("OWN", "The Model's Own", "As set in the Pack panel", 100), *settings.JAVA_PACKS)
_TRANSIENT: set[Any] = {"HIDDEN", "SKIP_PRESET"}


def _run(
    operator: Operator | None, context: Context, armature: Object, to: str, write: Callable[..., Report]
) -> Outcome:
    try:
        with progress_cursor(context) as progress:
            report = write(armature, to, progress=progress)
    except BlockrigError as error:
        report = error.report
    results.keep(context, armature, to, report)
    done = f"Exported {counted(len(report.files), 'file')}" if report.ok else "Nothing was exported"
    return tell(operator, report.findings, f'{done} for "{armature.name}"')


class _FileExport(Operator):
    bl_options = {"PRESET"}
    shown: ClassVar[tuple[str, ...]] = ()

    if TYPE_CHECKING:
        collection: str
        target: str
        fix: bool
        strict: bool
    else:
        collection: StringProperty(options={*_TRANSIENT, "SKIP_SAVE"})
        fix: BoolProperty(name="Apply Fixes", description="Export as if Fix All had run; the scene stays as it is")
        strict: BoolProperty(name="Stop on Warnings", description="Write nothing if there is a warning")

    def write(self, armature: Object, to: str, **options: Any) -> Report:
        raise NotImplementedError

    def suggest(self, armature: Object) -> None:
        """Fill in the dialog from the model's settings."""
        stored = settings.of_model(armature)
        own: Any = self.properties
        offered = own.bl_rna.properties
        if stored.target in offered["target"].enum_items and stored.is_property_set("target"):
            self.target = stored.target
        if "wide_rotations" in offered and stored.is_property_set("wide_rotations"):
            own.wide_rotations = stored.wide_rotations

    def invoke(self, context: Context, _event: Event) -> Outcome:
        try:
            self.suggest(armatures.selected(context))
        except BlockrigError as error:
            return tell(self, error.report.findings, "")
        assert context.window_manager
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Outcome:
        def write(armature: Object, to: str, **options: Any) -> Report:
            return self.write(armature, to, fix=self.fix, strict=self.strict, **options)

        try:
            collection = bpy.data.collections.get(self.collection)
            armature = armatures.in_collection(collection) if collection else armatures.selected(context)
        except BlockrigError as error:
            return tell(self, error.report.findings, "")
        return _run(self, context, armature, self.target, write)

    def draw(self, _context: Context) -> None:
        assert self.layout
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("target", *self.shown, "fix", "strict"):
            self.layout.prop(self, name)


class _ClipOptions:
    if TYPE_CHECKING:
        clips: str
        tolerance: float
        wide_rotations: str
    else:
        clips: EnumProperty(name="Clips", items=_CLIPS)
        tolerance: FloatProperty(
            name="Tolerance",
            description="Degrees, and half as many pixels, that the game may be off. A clip's own tolerance wins",
            default=DEFAULT_TOLERANCE,
            min=TOLERANCE_RANGE[0],
            max=TOLERANCE_RANGE[1],
            soft_max=5,
        )
        wide_rotations: EnumProperty(
            name="180° Turns", description="A turn of 180° or more between two keys", items=settings.WIDE_ROTATIONS
        )

    def clip_options(self, armature: Object) -> dict[str, Any]:
        active = armature.animation_data.action if armature.animation_data else None
        return {
            "actions": None if self.clips == "ALL" else [active] if active else [],
            "tolerance": round(self.tolerance, 6),
            "wide_rotations": self.wide_rotations,
        }


class _BedrockExport(_FileExport):
    suffix: ClassVar[str]

    if TYPE_CHECKING:
        filepath: str
    else:
        filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=_TRANSIENT)
        filter_glob: StringProperty(default="*.json", options=_TRANSIENT)
        target: EnumProperty(name="Target", items=settings.TARGETS[:2])

    def suggest(self, armature: Object) -> None:
        from ..core.formats.bedrock.identifiers import model_name

        super().suggest(armature)
        name = model_name(settings.of_model(armature).name.strip() or armature.name)
        self.filepath = str(
            Path(self.filepath or bpy.data.filepath or Path.home() / name).with_name(name + self.suffix)
        )

    def check(self, _context: Context) -> bool:
        # Blender's own helper knows only the last suffix, and would make "a.geo.geo.json".
        name = bpy.path.basename(self.filepath)
        if not name or name.lower().endswith(".json"):
            return False
        self.filepath = self.filepath.removesuffix(self.suffix.removesuffix(".json")) + self.suffix
        return True


class BLOCKRIG_OT_export_bedrock_geometry(_BedrockExport):
    """Write the model as Bedrock or GeckoLib geometry. Other geometries in the file are kept"""

    bl_idname = "blockrig.export_bedrock_geometry"
    bl_label = "Export Geometry"
    suffix = ".geo.json"

    def write(self, armature: Object, to: str, **options: Any) -> Report:
        from .. import api

        return api.export_geometry(armature, to, file=self.filepath, **options)


class BLOCKRIG_OT_export_bedrock_animation(_BedrockExport, _ClipOptions):
    """Write the model's clips as Bedrock or GeckoLib animations. Other animations in the file are kept"""

    bl_idname = "blockrig.export_bedrock_animation"
    bl_label = "Export Animation"
    suffix = ".animation.json"
    shown = ("clips", "tolerance", "wide_rotations")

    def write(self, armature: Object, to: str, **options: Any) -> Report:
        from .. import api

        return api.export_animation(armature, to, file=self.filepath, **self.clip_options(armature), **options)


class _PackExport(_FileExport, _ClipOptions):
    if TYPE_CHECKING:
        namespace: str
    else:
        namespace: StringProperty(name="Namespace", description="The pack's namespace. Empty uses the model's setting")

    def write_into(self, folder: str, armature: Object, to: str, **options: Any) -> Report:
        from .. import api

        if not folder:
            raise BlockrigError(codes.WRITE_FAILED("No folder is chosen."))
        options |= self.clip_options(armature)
        return api.export(armature, to, out=folder, namespace=self.namespace.strip() or None, **options)


class BLOCKRIG_OT_export_epicfight(_PackExport):
    """Write the model's clips, with their constructors, into the assets of an Epic Fight or TiedUp pack"""

    bl_idname = "blockrig.export_epicfight"
    bl_label = "Export to Pack Folder"
    shown = ("namespace", "pack", "clips", "clip_class", "tolerance", "wide_rotations")

    if TYPE_CHECKING:
        directory: str
        clip_class: str
        pack: str
    else:
        directory: StringProperty(name="Pack Folder", subtype="DIR_PATH", options=_TRANSIENT)
        filter_folder: BoolProperty(default=True, options=_TRANSIENT)
        target: EnumProperty(name="Target", items=settings.TARGETS[2:], default="epicfight")
        clip_class: EnumProperty(name="Class", items=_CLIP_CLASSES, default="OWN")
        pack: EnumProperty(name="Pack", items=_JAVA_PACKS, default="OWN")

    def write(self, armature: Object, to: str, **options: Any) -> Report:
        clip_class = None if self.clip_class == "OWN" else self.clip_class.lower()
        pack = None if self.pack == "OWN" else self.pack
        return self.write_into(self.directory, armature, to, clip_class=clip_class, pack=pack, **options)


class BLOCKRIG_OT_export_collection(_PackExport):
    """Write the collection's model and clips into the pack that the file path is in, such as by its manifest.json"""

    bl_idname = "blockrig.export_collection"
    bl_label = "Export Pack"
    bl_options = {"PRESET", "INTERNAL"}
    shown = ("namespace", "clips", "tolerance", "wide_rotations")

    if TYPE_CHECKING:
        filepath: str
    else:
        filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=_TRANSIENT)
        target: EnumProperty(name="Target", items=settings.TARGETS)

    def write(self, armature: Object, to: str, **options: Any) -> Report:
        folder = self.filepath and str(Path(bpy.path.abspath(self.filepath)).parent)
        return self.write_into(folder, armature, to, **options)


def _export_as_stored(operator: Operator | None, context: Context, armature: Object) -> Outcome:
    from .. import api

    stored = settings.of_model(armature)

    def write(armature: Object, to: str, **options: Any) -> Report:
        return api.export(armature, to, out=stored.folder, **options)

    return _run(operator, context, armature, stored.target, write)


class BLOCKRIG_OT_export(ModelOperator):
    """Write the model and its clips into the folder above"""

    bl_idname = "blockrig.export"
    bl_label = "Export"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if not (context and super().poll(context)):
            return False
        folder = settings.of_model(model_of(context)).folder
        return require(cls, folder, "Choose a folder first") and require(
            cls, bpy.data.filepath or not folder.startswith("//"), "Save this file first: the folder is relative to it"
        )

    def execute(self, context: Context) -> Outcome:
        return _export_as_stored(self, context, model_of(context))


@persistent  # type: ignore[untyped-decorator]
def export_on_save(saved_path: str = "", *_arguments: object) -> None:
    # A copy or the startup file is not where a relative folder starts from.
    if saved_path != bpy.data.filepath or not bpy.context.scene:
        return
    for armature in armatures.models_in(bpy.context.scene):
        stored = settings.of_model(armature)
        if stored.export_on_save and stored.folder:
            _export_as_stored(None, bpy.context, armature)
            for error in result.report.errors if (result := results.latest(armature)) else ():
                print(f"Blockrig: {error}")


class _Exporter(FileHandler):
    bl_file_extensions = ".json"

    @classmethod
    def poll_drop(cls, _context: Context | None) -> bool:
        return False


class BLOCKRIG_FH_pack(_Exporter):
    bl_idname = "BLOCKRIG_FH_pack"
    bl_label = "Minecraft Pack (Blockrig)"
    bl_export_operator = BLOCKRIG_OT_export_collection.bl_idname


class BLOCKRIG_FH_geometry(_Exporter):
    bl_idname = "BLOCKRIG_FH_geometry"
    bl_label = "Bedrock Geometry"
    bl_export_operator = BLOCKRIG_OT_export_bedrock_geometry.bl_idname


class BLOCKRIG_FH_animation(_Exporter):
    bl_idname = "BLOCKRIG_FH_animation"
    bl_label = "Bedrock Animation"
    bl_export_operator = BLOCKRIG_OT_export_bedrock_animation.bl_idname


CLASSES = (
    BLOCKRIG_OT_export_bedrock_geometry,
    BLOCKRIG_OT_export_bedrock_animation,
    BLOCKRIG_OT_export_epicfight,
    BLOCKRIG_OT_export_collection,
    BLOCKRIG_OT_export,
    BLOCKRIG_FH_pack,
    BLOCKRIG_FH_geometry,
    BLOCKRIG_FH_animation,
)
