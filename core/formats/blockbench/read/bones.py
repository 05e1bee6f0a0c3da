"""Reads what becomes a bone or a locator: groups, armatures and their bones, IK handles, and locators."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....files.json_node import Node
from ....linalg.arrays import Floats, floats
from ...bedrock.geometry.read import FileLocator
from ..identity import TOP
from .header import Header
from .outliner import GROUP, Entry

ARMATURE, ARMATURE_BONE, HANDLE, LOCATOR = "armature", "armature_bone", "null_object", "locator"
BONE_TYPES = (GROUP, ARMATURE, ARMATURE_BONE, HANDLE)
SHAPE_TYPES = ("cube", "mesh")
POINT_SIGNS = floats([-1, 1, 1])
ANGLE_SIGNS = floats([-1, -1, 1])
"""These two convert either way between a project's numbers and a Bedrock file's."""
ZERO = (0.0, 0.0, 0.0)
_TOP_NAME = "bb_main"
"""The name that Blockbench's own export gives to the bone for elements in no group."""
_LONGEST_NAME = 56
"""In bytes, which leaves room for a number in a bone's name."""


@dataclass(frozen=True, eq=False)
class ProjectBone:
    """One bone. Its pivot is in the model's space with all rotations undone."""

    uuid: str
    type: str
    name: str
    """A name that suits Blender, and that no other bone has in any letter case."""
    parent: str
    """The parent's UUID, or an empty text."""
    pivot: Floats
    rotation: Floats
    binding: str = ""
    is_exported: bool = True


def read_bones(entries: Mapping[str, Entry], header: Header) -> dict[str, ProjectBone]:
    """Return the bones by their UUIDs, each after its parent."""
    bones: dict[str, ProjectBone] = {}
    own_names = {entry.node["name"].text("").lower() for entry in entries.values() if entry.type in BONE_TYPES}
    taken: set[str] = set()

    def free_name(wanted: str) -> str:
        stem = wanted.replace("\0", "").encode()[:_LONGEST_NAME].decode(errors="ignore") or "bone"
        numbered = (f"{stem}{number}" for number in itertools.count(2) if f"{stem}{number}".lower() not in own_names)
        name = next(each for each in itertools.chain([stem], numbered) if each.lower() not in taken)
        taken.add(name.lower())
        return name

    for entry in entries.values():
        if entry.type in BONE_TYPES:
            parent = bones.get(bone_above(entry, entries))
            pivot, rotation = _placement(entry, parent, header)
            name, binding = free_name(entry.node["name"].text("")), entry.node["bedrock_binding"].text("")
            parent_uuid = parent.uuid if parent else ""
            bones[entry.uuid] = ProjectBone(
                entry.uuid, entry.type, name, parent_uuid, pivot, rotation, binding, entry.is_exported
            )
    carried = (entry for entry in entries.values() if entry.type in (*SHAPE_TYPES, LOCATOR))
    if any(bone_above(entry, entries) == TOP for entry in carried) and TOP not in bones:
        bones[TOP] = ProjectBone(TOP, GROUP, free_name(_TOP_NAME), "", np.zeros(3), np.zeros(3))
    return bones


def bone_above(entry: Entry, entries: Mapping[str, Entry]) -> str:
    """Return the UUID of the bone that carries an entry, which is `TOP` if it is in none."""
    parent = entry.parent
    while parent and entries[parent].type not in BONE_TYPES:
        parent = entries[parent].parent
    return parent or TOP


def point_at(node: Node, header: Header) -> Floats:
    """Return a point of the project in the axes of a Bedrock file."""
    return (floats(node.numbers(3, ZERO)) - header.format.centre) * POINT_SIGNS + 0.0


def read_locator(entry: Entry, header: Header) -> FileLocator:
    """Return a locator. Before version 4, its place was called "from"."""
    node = entry.node
    offset = point_at(node["position"] or node["from"], header)
    rotation = floats(node["rotation"].numbers(3, ZERO)) * ANGLE_SIGNS + 0.0
    return FileLocator(node["name"].text(LOCATOR), offset, rotation, node["ignore_inherited_scale"].flag(), {})


def _placement(entry: Entry, parent: ProjectBone | None, header: Header) -> tuple[Floats, Floats]:
    node, above = entry.node, parent.pivot if parent else np.zeros(3)
    if entry.type == HANDLE:
        return point_at(node["position"] or node["from"], header), np.zeros(3)
    if entry.type == ARMATURE:
        return above, np.zeros(3)
    rotation = floats(node["rotation"].numbers(3, ZERO)) * ANGLE_SIGNS * header.format.turns_groups
    if header.version < (3, 2):
        rotation[2] *= -1
    pivot = point_at(node["origin"], header)
    return pivot + above if entry.type == ARMATURE_BONE else pivot, rotation + 0.0
