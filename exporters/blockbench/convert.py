"""The first step of a project's export: reads the model, its paint, its clips and its graphs."""

import hashlib
from dataclasses import replace
from pathlib import PureWindowsPath

from ...core.cubes.classify import find_shapes
from ...core.files.file_set import Destination
from ...core.formats.bedrock.dialects import Dialect
from ...core.formats.bedrock.geometry.skeleton import kept_bones
from ...core.formats.bedrock.geometry.write import bone_outline
from ...core.formats.bedrock.identifiers import geometry_identifier, model_name
from ...core.formats.blockbench.choices import SUFFIX, ProjectFormat, Reader
from ...core.formats.blockbench.read.bones import HANDLE
from ...core.formats.blockbench.write.document import new_header
from ...core.formats.blockbench.write.items import Item, Kind
from ...core.model.model import Model
from ...core.molang.language import Language
from ...core.report.findings import Report
from ...core.steps import Steps
from ...core.targets import Feature, Target
from ...scene import settings as stored_settings
from ...scene.armatures import data_of
from ...scene.bedrock.read_settings import display_transforms
from ...scene.blockbench.origin import Origin, origin_of
from ...scene.rig import MeshDetail, Rig
from ..bedrock.clips.jobs import skeleton_for
from ..bedrock.convert_model import check_bones
from ..bedrock.small_rig import with_spare_bones_marked
from ..sampling import report_odd_size, select_clips
from ..settings import ExportSettings
from .clips import ClipWriter
from .converted import Converted
from .graphs import add_controllers
from .nodes import NodeWriter
from .textures import paint


def convert(target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Steps[Converted | None]:
    """Return all that the export writes, or None if the model's bones cannot be written."""
    origin, project_format = origin_of(rig.armature), ProjectFormat(settings.project_format or ProjectFormat.GENERIC)
    reader, dialect = Reader(settings.reader or Reader.ANY), _dialect_for(target, project_format)
    result = Converted(
        rig.model_name, project_format, reader, new_header(project_format), origin.project if origin else None
    )
    bones = data_of(rig.armature).bones
    bone_uuids = result.uuids_for("group", ((bone.name, stored_settings.of_bone(bone).project_uuid) for bone in bones))

    painted = paint(rig.read_model(MeshDetail.TEXTURED, report, settings.fix), rig, result, report)
    # Whatever goes back into its project as it came needs no repair, so the findings wait until that is known.
    about_shapes = Report()
    shapes = find_shapes(painted.model, dialect.target, settings.fix, about_shapes)
    model = with_spare_bones_marked(shapes.with_one_part_per_shape(painted.model), rig, "", Destination())
    model = _with_handles(model, bone_uuids, origin)
    if not check_bones(model, report):
        report.merge(about_shapes)
        return None
    if origin is None:
        report_odd_size(rig, model, kept_bones(model), report)
    selection = select_clips(rig, settings.clips, rig.clip_entries())
    skeleton = skeleton_for(rig, model, selection.every_clip)
    outline = bone_outline(model, skeleton)

    nodes = NodeWriter(result, rig, painted, skeleton, bone_uuids, about_shapes)
    nodes.add_all(dialect, outline, shapes, settings, report)
    clips = ClipWriter(result, dialect, rig, model, skeleton, outline, bone_uuids, settings, report)
    yield from clips.add_all(selection)
    rig.changes.report(report)
    nodes.leave_the_top_as_it_is(is_animated=clips.moved_bones)
    add_controllers(result, rig, report)
    _add_displays(result, rig, origin)

    result.origin_digest = hashlib.sha256(rig.stored.project.encode()).hexdigest()[:12]
    result.identifier = geometry_identifier(model.name, model.identifier).removeprefix("geometry.")
    inputs = (each for each in rig.stored.molang_inputs if each.value.strip())
    result.placeholders = "\n".join(f"{each.name} = {each.value.strip()}" for each in inputs)
    result.file_name = model_name(model.name) + SUFFIX
    own_file = PureWindowsPath(rig.stored.project_path).name
    if origin and origin.model_name == model.name and own_file.lower().endswith(SUFFIX):
        result.file_name = own_file
    return result


def _dialect_for(target: Target, project_format: ProjectFormat) -> Dialect:
    """Return what a project of this format can hold, in the terms of Bedrock's writers."""
    label, lacking, language = "a Generic Model", Feature.BONE_BINDINGS, Language.BEDROCK
    if project_format is ProjectFormat.BEDROCK:
        label, lacking = "a Bedrock project", Feature.POLY_MESH
    elif project_format is ProjectFormat.GECKOLIB:
        label, language = "a GeckoLib project", Language.GECKOLIB
        lacking |= Feature.POLY_MESH | Feature.UV_ROTATION | Feature.PLAYBACK_FIELDS
    target = replace(target, label=label, features=target.features & ~lacking)
    return Dialect(target, "", "", needs_clip_prefix=False, language=language)


def _with_handles(model: Model, bone_uuids: dict[str, str], origin: Origin | None) -> Model:
    """Return the model with its imported IK handles kept, since their keys go back into the project."""
    handles = {uuid for uuid, bone in origin.project.bones.items() if bone.type == HANDLE} if origin else ()
    bones = (replace(bone, is_spare=False) if bone_uuids[bone.name] in handles else bone for bone in model.bones)
    return replace(model, bones=tuple(bones))


def _add_displays(result: Converted, rig: Rig, origin: Origin | None) -> None:
    """Write back the Display Transforms that were edited since the import. A new project has no place for any."""
    displays = display_transforms(rig.armature)
    if not (origin and origin.project.header.format.is_block):
        return
    slots = {name.removeprefix("on_"): name for name, _ in origin.project.document["display"].members()}
    edited = {
        slots.get(name, name): displays.get(name)
        for name in displays | origin.displays
        if displays.get(name) != origin.displays.get(name)
    }
    result.changes["display"] = Item(Kind.ROOT_FIELD, edited)
