"""Builds armatures and skinned meshes from Epic Fight and TiedUp files."""

from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import cast

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ...core import names
from ...core.files.file_set import digest
from ...core.files.json_node import Node, dropped_field_findings
from ...core.formats.epicfight import read
from ...core.formats.epicfight.animation.untouched import tracks_digest
from ...core.formats.epicfight.dialects import EPIC_FIGHT
from ...core.formats.epicfight.model.biped import BIPED, COORD
from ...core.formats.epicfight.pack.read import JavaPack, armor_item_of
from ...core.formats.epicfight.read import FileJoint, FileMesh
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, floats, lengths
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import by_count, listed
from ...scene import settings, temporary
from ...scene.armatures import data_of
from ...scene.build import materials
from ...scene.build.meshes import polygon_mesh
from ...scene.build.objects import BonePlan, add_edit_bone, link_to_collections_of, new_armature
from ...scene.epicfight import biped, imported_keys

KNOWN_FIELDS = frozenset(
    {"constructor", "properties", "format", "animation", "armature", "armature_format", "vertices", "fps"}
)
"""The top-level fields that Blockrig understands. Others are stored with the mesh or the clip, and exported again."""
_LONGEST_BONE_NAME = 63
"""Blender's limit, in bytes of UTF-8."""
_SHORTEST_BONE = 0.125
"""The least length of a bone, in blocks."""
_SCALE_TOLERANCE = 0.01


def build_armature(document: Node, report: Report) -> Object:
    """Build the armature of a file, and return it. It is named after the file."""
    node = document["armature"]
    joints = read.read_joints(node, report)
    report.add(*dropped_field_findings(read.unknown_armature_fields(node)))
    if not (document["vertices"] or document["animation"]):
        report.add(*dropped_field_findings(document.unknown_members(KNOWN_FIELDS)))
    plans = [_plan_bone(joint, joints) for joint in joints]
    _check_joints(node, joints, report)

    armature = new_armature(document.file.stem, plans)
    stored = settings.of_model(armature)
    stored.target = EPIC_FIGHT.target.id
    stored.namespace = _namespace_of(document.file)
    return armature


def build_mesh(document: Node, armature: Object, identifier: str) -> Object:
    """Return the mesh of the file with this id, skinned to `armature`. Its parts and pins become vertex groups."""
    vertices = document["vertices"]
    joint_names = read.joint_order(document["armature"]) or list(BIPED)
    source = read.read_mesh(vertices, len(joint_names))
    pins = read.read_pins(vertices, len(source.positions))
    is_cloth = pins is not None
    name = document.file.stem if is_cloth else f"{document.file.stem}_mesh"

    # A triangle with a repeated corner draws nothing, and would make Blender's mesh invalid.
    is_drawn = (np.diff(np.sort(source.triangles), axis=1) > 0).all(axis=1)
    drawn_corners = np.repeat(is_drawn, 3)
    triangles = source.triangles[is_drawn].tolist()
    mesh = polygon_mesh(name, source.positions, triangles, source.uvs[drawn_corners], source.normals[drawn_corners])
    obj = bpy.data.objects.new(name, mesh)
    link_to_collections_of(obj, armature)
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature  # type: ignore[union-attr]
    _add_vertex_groups(obj, source, joint_names, pins)
    settings.of_object(obj).worn_as = armor_item_of(identifier)
    _store_unknown_fields(obj, document, is_cloth, identifier)
    return obj


def add_texture(obj: Object, identifier: str, pack: JavaPack, images: dict[str, Material]) -> None:
    """Remember the texture that a mesh's file names, and show it if the pack has it. `images` has those in use."""
    file, stored = pack.file("other", identifier), settings.of_object(obj)
    if file and identifier not in images:
        # Blender raises this for a file that is no image, which then stays in the pack as it is.
        with suppress(RuntimeError):
            images[identifier] = materials.pixel_material(file.path.stem, materials.load_packed_image(file))
    if identifier in images:
        cast(Mesh, obj.data).materials.append(images[identifier])
    foreign = settings.parse_stored_json(stored.foreign, obj.name)
    foreign["import"]["texture"] = {"id": identifier, "digest": digest(file.read()) if file else ""}
    stored.foreign = settings.json_to_store(foreign)


def add_coord(armature: Object, undo: ExitStack) -> None:
    """Add the root-motion bone Coord above the armature's deforming roots, and push its removal onto `undo`."""
    with temporary.editing_bones(armature):
        roots = [bone for bone in data_of(armature).edit_bones if not bone.parent and bone.use_deform]
        coord = add_edit_bone(armature, biped.COORD_BONE)
        for root in roots:
            root.parent = coord
    undo.callback(_remove_coord, armature)


def _remove_coord(armature: Object) -> None:
    with temporary.editing_bones(armature):
        bones = data_of(armature).edit_bones
        bones.remove(bones[COORD])


def _plan_bone(joint: FileJoint, joints: list[FileJoint]) -> BonePlan:
    head = joint.rest_matrix[:3, 3]
    direction = joint.rest_matrix[:3, 1]
    # The file has no lengths, so a bone reaches as far as its children lie along it.
    reaches = [(child.rest_matrix[:3, 3] - head) @ direction for child in joints if child.parent == joint.name]
    length = float(floats([_SHORTEST_BONE, *reaches]).max())
    rest_matrix = affine(rotations.nearest_rotation(joint.rest_matrix[:3, :3]), head)
    return BonePlan(joint.name, joint.parent, rest_matrix, length, joint.is_read_by_the_game and joint.name != COORD)


def _check_joints(node: Node, joints: list[FileJoint], report: Report) -> None:
    """Raise for a name that a bone cannot have, and warn of a rest scale, which a bone cannot have either."""
    for joint in joints:
        if len(joint.name.encode(errors="replace")) > _LONGEST_BONE_NAME:
            template = 'The joint name "{name}" is too long for a bone in Blender, which allows {most} bytes.'
            args = {"name": joint.name, "most": _LONGEST_BONE_NAME}
            raise BlockrigError(node.finding(template, args=args, remedy="Shorten the name in the file."))
    scaled = [
        joint.name for joint in joints if np.abs(lengths(joint.rest_matrix[:3, :3].T) - 1).max() > _SCALE_TOLERANCE
    ]
    if scaled:
        template = by_count(
            len(scaled),
            "The joint {names} is scaled at rest. A bone in Blender cannot be scaled at rest, so clips will "
            "play differently than in the game.",
            "The joints {names} are scaled at rest. A bone in Blender cannot be scaled at rest, so clips will "
            "play differently than in the game.",
        )
        remedy = "Remove the scale from the armature in the file, or check each clip in the game."
        report.add(node.finding(template, codes.ODD_FILE, args={"names": listed(scaled)}, remedy=remedy))


def _namespace_of(file: Path) -> str:
    """Return the namespace in a path such as assets/<namespace>/animmodels/..., or "" if there is none."""
    namespace = next((folder.parent.name for folder in file.parents if folder.name == "animmodels"), "")
    return namespace if names.is_namespace(namespace) else ""


def _add_vertex_groups(obj: Object, source: FileMesh, joint_names: list[str], pins: Floats | None) -> None:
    """Add a group for each joint, one for each part, and the pin group. `pins` has one weight for each vertex."""
    joint_groups = [obj.vertex_groups.new(name=name) for name in joint_names]
    # Blender takes many vertices in one call if they have the same weight.
    vertices_by_weight = defaultdict(list)
    for vertex, joint, weight in source.weights:
        vertices_by_weight[joint, weight].append(vertex)
    for (joint, weight), vertices in vertices_by_weight.items():
        joint_groups[joint].add(vertices, weight, "ADD")

    for part, part_vertices in source.parts.items():
        obj.vertex_groups.new(name=f"{part}_mesh").add(part_vertices.tolist(), 1.0, "REPLACE")
    if pins is not None:
        pin_group = obj.vertex_groups.new(name="pin")
        for weight in np.unique(pins[pins > 0]).tolist():
            pin_group.add(np.flatnonzero(pins == weight).tolist(), weight, "REPLACE")


def _store_unknown_fields(obj: Object, document: Node, is_cloth: bool, identifier: str) -> None:
    known_blocks = set(read.MESH_FIELDS)
    if is_cloth:
        known_blocks.add("cloth_info")
    unknown_fields = document.without(KNOWN_FIELDS)
    if unknown_blocks := document["vertices"].without(known_blocks):
        unknown_fields["vertices"] = unknown_blocks
    mesh_digest, fingerprint = tracks_digest(document["vertices"].value), imported_keys.object_fingerprint(obj)
    foreign = {"import": {"id": identifier, "digest": mesh_digest, "fingerprint": fingerprint}}
    settings.of_object(obj).foreign = settings.json_to_store(
        foreign | ({"epicfight": unknown_fields} if unknown_fields else {})
    )
