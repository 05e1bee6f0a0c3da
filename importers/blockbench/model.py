"""Builds the armature of a project, with all that it carries."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.cubes.uv import FACE_CORNERS
from ...core.formats.bedrock.choices import DISPLAY_CONTEXTS
from ...core.formats.bedrock.geometry.read import FileBone, FileCube, FileGeometry
from ...core.formats.bedrock.identifiers import geometry_identifier
from ...core.formats.blockbench.choices import ProjectFormat
from ...core.formats.blockbench.inverse_kinematics import Chain
from ...core.formats.blockbench.read.bones import HANDLE, LOCATOR, ZERO, bone_above, read_locator
from ...core.formats.blockbench.read.clips import placeholders_of
from ...core.formats.blockbench.read.outliner import Entry
from ...core.formats.blockbench.read.project import Project
from ...core.linalg.arrays import Floats, affine, floats, lengths, normalized, transformed
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...core.retarget.turning import swing
from ...scene import settings, temporary
from ...scene.armatures import data_of
from ...scene.bedrock.read_settings import display_transforms
from ...scene.blockbench.origin import store_origin
from ...scene.build.objects import BonePlan, add_edit_bone
from ..bedrock.geometry import add_locator, build_armature, placements_of
from .shapes import build_shapes
from .textures import build_materials

_MOST_LISTED = 5


def build_model(project: Project, chains: Sequence[Chain], report: Report) -> Object:
    """Build the project's model, and return its armature."""
    uses = Counter(texture for shape in project.shapes for texture in shape.textures)
    geometry = _skeleton_of(project, next((index for index, _ in uses.most_common() if index is not None), None))
    placements = placements_of(geometry.bones)
    armature = build_armature(geometry, project.name, {bone.name: bone.name for bone in geometry.bones}, placements)
    _store_bone_settings(project, armature, report)
    _add_ik(project, chains, armature, placements, report)

    materials = build_materials(armature, project.textures, uses, report)
    objects = [(shape.entry, obj) for shape, obj in build_shapes(project, armature, placements, materials)]
    for entry in (each for each in project.entries.values() if each.type == LOCATOR):
        bone = project.bones[bone_above(entry, project.entries)].name
        objects.append((entry, add_locator(armature, bone, read_locator(entry, project.header), placements[bone])))
        settings.of_object(objects[-1][1]).project_uuid = entry.uuid
    _hide(objects, report)
    _store_java_settings(project, objects)
    _store_model_settings(project, armature, report)
    return armature


def _skeleton_of(project: Project, main_texture: int | None) -> FileGeometry:
    """Return the bones as a geometry. Each has one cube around its shapes, which only tells where it is to point."""
    centres = defaultdict(list)
    for shape in project.shapes:
        if len(shape.positions):
            centres[shape.bone].append(transformed(shape.matrix, shape.positions))
    bones = []
    for bone in project.bones.values():
        cubes = []
        if bone.uuid in centres:
            points = minecraft_space.to_file(np.concatenate(centres[bone.uuid]))
            cubes = [FileCube(points.min(axis=0), np.ptp(points, axis=0), bone.pivot, np.zeros(3), 0, {}, {})]
        parent = project.bones[bone.parent].name if bone.parent else None
        bones.append(
            FileBone(
                bone.name, parent, bone.pivot, bone.rotation, np.zeros(3), bone.binding, False, cubes, [], None, [], {}
            )
        )
    document = project.document
    stated = (document["model_identifier"] or document["geometry_name"]).text("").partition(":")[0]
    is_for_a_game = project.header.format.is_block or project.header.format.nearest is not ProjectFormat.GENERIC
    identifier = geometry_identifier(project.name, f"geometry.{stated}" if stated and is_for_a_game else "")
    width, height = project.header.resolution if main_texture is None else project.textures[main_texture].uv_size
    return FileGeometry(identifier, (round(width), round(height)), bones, {"description": {}}, [])


def _store_bone_settings(project: Project, armature: Object, report: Report) -> None:
    bones, renamed = data_of(armature).bones, []
    for bone in project.bones.values():
        stored = settings.of_bone(bones[bone.name])
        stored.project_uuid = bone.uuid
        if bone.is_exported and bone.type != HANDLE:
            stored.always_export = True
        else:
            bones[bone.name].use_deform = False
        if bone.uuid in project.entries and project.entries[bone.uuid].node["name"].value != bone.name:
            renamed.append(bone.name)
    if renamed:
        template = "Each bone needs a short name of its own, so these differ from those of their groups: {names}."
        report.add(codes.CONVERTED(template, args={"names": listed(renamed, _MOST_LISTED)}, bone=renamed[0]))


def _add_ik(
    project: Project, chains: Sequence[Chain], armature: Object, placements: Mapping[str, Floats], report: Report
) -> None:
    """Give each chain a stiff bone that ends at its tip, with an IK constraint on that."""
    if not chains:
        return
    live = [chain for chain in chains if not _carries_its_handle(chain, project)]
    with temporary.in_mode("EDIT"):
        tips = [add_edit_bone(armature, _tip_plan(chain, placements)).name for chain in live]
    assert armature.pose
    for chain, name in zip(live, tips, strict=True):
        tip = armature.pose.bones[name]
        tip.lock_ik_x = tip.lock_ik_y = tip.lock_ik_z = True
        constraint: Any = tip.constraints.new("IK")
        constraint.target, constraint.subtarget = armature, chain.handle.name
        constraint.chain_count, constraint.use_stretch = len(chain.bones) + 1, False
    template = (
        "The project does not store how its IK bends, so that was worked out anew for these handles, and may differ "
        "a little from Blockbench: {names}."
    )
    report.add(
        codes.IK_DIFFERS(
            template, args={"names": listed(chain.handle.name for chain in chains)}, bone=chains[0].handle.name
        )
    )


def _carries_its_handle(chain: Chain, project: Project) -> bool:
    """Return whether the handle hangs on its own chain. Blender cannot solve that, so the chain only gets keys."""
    uuid = chain.handle.parent
    while uuid and uuid != chain.bones[0].uuid:
        uuid = project.bones[uuid].parent
    return bool(uuid)


def _tip_plan(chain: Chain, placements: Mapping[str, Floats]) -> BonePlan:
    last = chain.bones[-1]
    head, tail = transformed(placements[last.name], minecraft_space.to_blender(floats([last.pivot, chain.tip])))
    axes = swing(floats([0, 1, 0]), normalized(tail - head))
    return BonePlan(
        f"{chain.handle.name}_tip", last.name, affine(axes, head), float(lengths(tail - head)), deform=False
    )


def _hide(objects: Sequence[tuple[Entry, Object]], report: Report) -> None:
    hidden = []
    for entry, obj in objects:
        if not entry.is_exported:
            obj.hide_render = True
        if not entry.node["visibility"].flag(True):
            obj.hide_set(True)
            settings.of_object(obj).was_hidden = entry.type != LOCATOR
            hidden += [obj.name] * (entry.is_exported and entry.type != LOCATOR)
    if hidden:
        template = (
            "These objects are hidden. As in Blockbench, a plain export still has them, but a pack does not: {objects}."
        )
        remedy = "To leave one out everywhere, disable it in renders."
        report.add(
            codes.KEPT_UNSEEN(template, args={"objects": listed(hidden, _MOST_LISTED)}, remedy=remedy, object=hidden[0])
        )


def _store_java_settings(project: Project, objects: Sequence[tuple[Entry, Object]]) -> None:
    for entry, obj in objects if not project.header.format.turns_groups else ():
        stored = settings.of_object(obj)
        stored.shade, stored.light_emission = (
            entry.node["shade"].flag(True),
            round(entry.node["light_emission"].number(0)),
        )
        tints = {
            side: round(face["tint"].number(-1)) for side, face in entry.node["faces"].members() if side in FACE_CORNERS
        }
        if (tint := max(tints.values(), default=-1)) >= 0:
            stored.tint_index, stored.tinted_sides = tint, {side for side, own in tints.items() if own >= 0}


def _store_model_settings(project: Project, armature: Object, report: Report) -> None:
    stored, model_format = settings.of_model(armature), project.header.format
    stored.target, stored.project_format = model_format.target, model_format.nearest.value
    if model_format.is_block:
        stored.pack = stored.resource_pack = "block"
    for name, value in placeholders_of(project).items():
        entry = stored.molang_inputs.add()
        entry.name, entry.value = name, value
    for context, node in project.document["display"].members():
        wanted = {
            name: node[name].numbers(3, ZERO) for name in ("translation", "rotation", "rotation_pivot", "scale_pivot")
        }
        wanted["scale"] = node["scale"].numbers(3, (1, 1, 1))
        is_known = (name := context.removeprefix("on_")) in DISPLAY_CONTEXTS
        if is_known:
            display = stored.displays.add()
            display.context, display.fit_to_frame = name, node["fit_to_frame"].flag(model_format.turns_groups)
            for field, vector in wanted.items():
                setattr(display, field, vector)
        if not (
            is_known and all(np.allclose(getattr(display, field), value, atol=1e-4) for field, value in wanted.items())
        ):
            template = 'A block cannot have the display setting "{name}" as it is, so Blender has it otherwise.'
            report.add(
                node.finding(
                    template,
                    codes.ODD_FILE,
                    args={"name": context},
                    remedy="Look at Display Transforms in the Pack panel.",
                )
            )
    store_origin(armature, project, display_transforms(armature))
