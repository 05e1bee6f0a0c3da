"""Checks the armature and the mesh in anybody's file."""

from collections.abc import Iterator

import numpy as np

from ....files.json_node import Node
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from .. import read
from .armature import MOST_JOINTS

_CLOTH_CONSTRAINTS = ("stretching", "shaping", "bending", "volume")
_WEIGHT_TOLERANCE = 0.01


def check_armature(armature: Node) -> Iterator[Finding]:
    """Yield the findings of a file's `armature`."""
    read.read_joints(armature, Report())
    listed_joints = {joint.text() for joint in armature["joints"].items()}
    pending = armature["hierarchy"].items()
    if len(pending) > 1:
        template = "The armature has several roots, and the game reads only the first."
        yield armature["hierarchy"].finding(template, remedy="Put all joints under one root.")
    while pending:
        joint = pending.pop()
        name = joint["name"].text()
        if name not in listed_joints:
            template = 'The joint "{name}" is in the hierarchy, but it is missing from the list of "joints".'
            yield joint["name"].finding(template, args={"name": name})
        pending += joint["children"].items()


def check_mesh(document: Node) -> Iterator[Finding]:
    """Yield the findings of a file's `vertices`."""
    vertices = document["vertices"]
    # Without an armature in the file, any joint that the game allows may be meant.
    mesh = read.read_mesh(vertices, len(read.joint_order(document["armature"])) or MOST_JOINTS)
    if mesh.weights:
        weighted_vertices, _, weights = np.array(mesh.weights).T
        errors = np.abs(np.bincount(weighted_vertices.astype(int), weights, len(mesh.positions)) - 1)
        if errors.max() > _WEIGHT_TOLERANCE:
            template = "The weights of the vertex {index} do not add up to 1, and the game does not normalise them."
            yield vertices["weights"].finding(template, codes.PLAYS_DIFFERENTLY, args={"index": errors.argmax()})
    for _, piece in vertices["cloth_info"].members():
        yield from _check_cloth(piece, len(mesh.positions))


def _check_cloth(piece: Node, vertex_count: int) -> Iterator[Finding]:
    weights = piece["weights"]["array"].items()
    particles = read.read_indices(piece["particles"], 2, [vertex_count, len(weights)])
    if all(weights[index].number() != 0 for index in set(particles[:, 1].tolist())):
        template = "No particle of this cloth has the weight 0, so nothing pins it to the body."
        remedy = "Give at least one particle the weight 0, or export the cloth again."
        yield piece["weights"].finding(template, codes.CLOTH_NOT_PINNED, remedy=remedy)
    for constraint in piece["constraints"].items():
        read.read_indices(constraint, 1, [vertex_count])
        if constraint["type"].text().lower() not in _CLOTH_CONSTRAINTS:
            template = "This must be one of {types}, but it is {found}."
            raise constraint["type"].invalid(template, args={"types": listed(_CLOTH_CONSTRAINTS)})
