"""Finds the rendered meshes that touch a model at rest but have no parent, and adds them to it for `--fix`."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Object

from ...core.linalg.arrays import floats, is_in_range, transformed
from ...core.model import contact
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import Report
from .. import settings
from ..armatures import ancestors, deforming_armatures, pose_bones, scene_of
from ..read import fcurves, lost_motion
from ..read.evaluation_scene import temporary_scene
from ..read.members import Member
from ..read.model import RestPose
from ..read.objects import ObjectReader
from .suspects import Inputs


def with_loose_meshes(armature: Object, rest: RestPose, fix: bool, with_skin: bool, report: Report) -> RestPose:
    """Report each loose mesh and return `rest` as it is. With `fix`, return it with those meshes on their bones."""
    bones = _bones_of_loose_meshes(armature, rest, with_skin)
    for obj, bone in bones.items():
        args = {"object": obj.name, "bone": bone}
        if fix:
            template = '"{object}" touches the model and has no parent, so it is exported on the bone "{bone}".'
            report.add(codes.FIXED(template, args=args, object=obj.name, bone=bone))
        else:
            template = (
                '"{object}" touches the model at the bone "{bone}", but has no parent, so the game will not show it.'
            )
            report.add(codes.LOOSE_MESH(template, args=args, object=obj.name, bone=bone))
    if not fix or not bones:
        return rest

    # An object's children come along with it, as they do when it is given a parent.
    added = []
    for obj in sorted(rest.outsiders, key=attrgetter("name")):
        *_, top = obj, *ancestors(obj)
        if top in bones:
            added.append(Member(obj, obj.name, bones[top]))
    reader = _read(armature, rest, added, with_skin, report)
    exported = {part.name for part in reader.parts} | {locator.object for locator in reader.locators}
    report.add(*lost_motion.object_findings(armature, [member.obj for member in added if member.name in exported]))
    model = replace(
        rest.model,
        parts=tuple(sorted([*rest.model.parts, *reader.parts], key=attrgetter("name"))),
        locators=tuple(sorted([*rest.model.locators, *reader.locators], key=attrgetter("object"))),
    )
    members = rest.members | {member.name: member for member in added if member.name in exported}
    return replace(rest, model=model, members=members)


def _bones_of_loose_meshes(armature: Object, rest: RestPose, with_skin: bool) -> dict[Object, str]:
    """Return each loose mesh with the name of the bone that should carry it."""
    candidates = [obj for obj in rest.outsiders if _stands_alone(obj)]
    if not candidates:
        return {}
    # With a skin, a part that has none is Preview Only, and what touches it is a prop for the animator.
    parts = [part for part in rest.model.parts if part.skin or not with_skin]
    candidates = _near_and_no_scenery(candidates, parts, rest)
    if not candidates:
        return {}

    # A mesh that serves the model, as a Boolean's cutter or the source of instances does, is no part of it.
    helpers = {*fcurves.dependencies(armature), *Inputs(armature).of(member.obj for member in rest.evaluated)}
    helpers.update(bone.custom_shape for obj in bpy.data.objects for bone in pose_bones(obj) if bone.custom_shape)
    by_name = {obj.name: obj for obj in sorted(candidates, key=attrgetter("name")) if obj not in helpers}
    if not by_name:
        return {}
    loose = _read(armature, rest, [Member(obj, name) for name, obj in by_name.items()], False, Report()).parts
    bones = contact.bones_of_touching(rest.model, parts, loose)
    return {by_name[name]: rest.model.bones[bone].name for name, bone in sorted(bones.items())}


def _stands_alone(obj: Object) -> bool:
    """Return whether the object is a mesh that belongs to no model, and that nothing moves."""
    if obj.parent or obj.type != "MESH" or obj.constraints or obj.rigid_body or obj.is_shadow_catcher:
        return False
    if deforming_armatures(obj) or settings.of_object(obj).previewed:
        return False
    curves = (*fcurves.keyed_curves(obj), *fcurves.drivers_of(obj))
    return not any(curve.data_path in fcurves.REST_VALUES for curve in curves)


def _near_and_no_scenery(objects: list[Object], parts: Sequence[Part], rest: RestPose) -> list[Object]:
    if not parts:
        return []
    model_box = contact.box_of(np.concatenate([part.mesh.positions for part in parts]))
    from_world, ground = rest.from_world, float(rest.to_model[2, 3])
    found = []
    for obj in objects:
        corners = transformed(from_world @ floats(obj.matrix_basis), floats(obj.bound_box))
        if is_in_range(corners) and contact.may_be_part(contact.box_of(corners), model_box, ground):
            found.append(obj)
    return found


def _read(armature: Object, rest: RestPose, members: list[Member], with_skin: bool, report: Report) -> ObjectReader:
    """Return a reader that has read these objects on the scene's start frame."""
    scene = scene_of(armature)
    reader = ObjectReader(rest.model, rest.from_world, report, with_skin)
    with temporary_scene(scene, [member.obj for member in members]) as private:
        reader.add_evaluated(members, private.go_to(scene.frame_start))
    return reader
