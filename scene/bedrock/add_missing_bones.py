"""Add Missing Bones: what a model lacks for holding and wearing things."""

import numpy as np
from bpy.types import Object

from ...core.cubes import minecraft_space
from ...core.formats.bedrock.entity import humanoid
from ...core.linalg.arrays import Floats, floats, transformed
from ...core.report.findings import Report
from .. import settings, temporary
from ..armatures import data_of
from ..build.objects import BonePlan, add_edit_bone, moved, new_locator, upright
from ..read.actions import own_actions
from ..read.model import RestPose, read_rest
from ..tools.adding import name_locator
from . import read_settings

_HUMANOID_HEIGHT = 2.0
_LOCATORS = {"lead": ("head", (0, 22, 0)), "lead_hold": ("rightItem", (-6, 12, 0))}


def add_missing(armature: Object) -> list[str]:
    """Where a humanoid of the model's height has them. Returns their names."""
    wearer = read_settings.wearer(armature)
    with temporary.scene_preserved(armature):
        rest = read_rest(armature, own_actions(armature), Report())
    tops = [float(part.mesh.positions[:, 2].max()) for part in rest.model.parts]
    scale = max(max(tops, default=_HUMANOID_HEIGHT), 0.25) / _HUMANOID_HEIGHT
    present = {bone.name.lower(): bone.name for bone in rest.model.bones}
    root = next((name for name in wearer.bones if not data_of(armature).bones[name].parent), rest.model.bones[0].name)
    from_model, standard = np.linalg.inv(rest.to_model), humanoid.pivots()

    absent = [name for name in wearer.missing_bones() if name.lower() not in present]
    with temporary.editing_bones(armature):
        for name in absent:
            usual_parent, pivot = standard[name]
            parent = present.get(str(usual_parent).lower(), root)
            head = _hand_of(rest, parent) if name.endswith("Item") else None
            head = minecraft_space.to_blender(floats(pivot)) * scale if head is None else head
            frame = upright(transformed(from_model, head))
            length = 0.125 * scale * float(np.linalg.norm(from_model[:3, 2]))
            add_edit_bone(armature, BonePlan(name, parent, frame, length))
            present[name.lower()] = name
    # These were there, but with no parent, child or object to get them exported.
    for name in set(wearer.missing_bones()) - set(absent):
        settings.of_bone(data_of(armature).bones[present[name.lower()]]).always_export = True
    temporary.refresh()
    for name in wearer.missing_locators():
        bone, place = _LOCATORS[name]
        matrix = moved(*minecraft_space.to_blender(floats(place)) * scale)
        name_locator(new_locator(name, armature, present[bone.lower()], matrix, from_model), name)
    return [*wearer.missing_bones(), *wearer.missing_locators()]


def _hand_of(rest: RestPose, arm: str) -> Floats | None:
    """Near the far end of an arm that has cubes."""
    index = rest.model.bone_index.get(arm)
    clouds = [part.mesh.positions for part in rest.model.parts if part.bone == index and arm.lower().endswith("arm")]
    if index is None or not clouds:
        return None
    points, shoulder = np.concatenate(clouds), rest.model.bones[index].head
    return np.asarray(shoulder + 1.7 * ((points.min(axis=0) + points.max(axis=0)) / 2 - shoulder))
