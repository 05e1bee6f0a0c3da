"""A mesh on its joints, or a stand-in for one, as the previews draw it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....cubes import painted_boxes
from ....files import file_tree
from ....files.json_node import Node
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, floats, transformed
from ....linalg.transform_stack import NO_PARENT
from ....motion.skeleton import Joint, Skeleton
from ....render.rasterizer import TexturedTriangles
from ....report.findings import Report
from ...source import PreviewRequest
from .. import read
from ..pack.read import JavaPack
from . import body
from .biped import BIPED, BipedJoint

_PLAIN_TEXTURE = floats([[[0.72, 0.74, 0.78, 1]]])
_CORNERS_PER_BOX = 36
_JOINT_BOX_CENTRE = floats([0, 0.06, 0])
"""Where the box that marks a joint lies, in blocks along the joint's own axes."""


@dataclass(frozen=True, eq=False)
class _Skin:
    """Triangles at rest, and the joints that move their corners. The three arrays have shape (influences,)."""

    surface: TexturedTriangles
    corners: Ints
    """The corner that each influence moves, counting three to a triangle."""
    joints: Ints
    weights: Floats


class Figure:
    """The mesh in the file `model` on a skeleton. Without a mesh, it is a stand-in."""

    def __init__(self, model: Node, skeleton: Skeleton, request: PreviewRequest, pack: JavaPack) -> None:
        self._skin = _skin_of_mesh(model, skeleton, request, pack) if model["vertices"] else _skin_of_boxes(skeleton)
        self._inverse_rest = np.linalg.inv(skeleton.rest_matrices)

    def posed(self, poses: Floats) -> TexturedTriangles:
        """Return the triangles for the joints' matrices, of shape (joints, 4, 4)."""
        skin = self._skin
        rest_corners = skin.surface.triangles.reshape(-1, 3)
        matrices = (poses @ self._inverse_rest)[skin.joints]
        moved = np.einsum("nij,nj->ni", matrices[:, :3, :3], rest_corners[skin.corners]) + matrices[:, :3, 3]
        corners = np.zeros_like(rest_corners)
        np.add.at(corners, skin.corners, skin.weights[:, None] * moved)
        return replace(skin.surface, triangles=corners.reshape(-1, 3, 3))


def joint_order_of(model: Node) -> list[str]:
    """Return the joints in the order in which the model's mesh counts them."""
    return read.joint_order(model["armature"]) or list(BIPED)


def skeleton_in(model: Node, report: Report) -> Skeleton:
    """Return the model's own armature, or the biped if it has none."""
    file_joints: Sequence[read.FileJoint | BipedJoint]
    file_joints = read.read_joints(model["armature"], report) if model["armature"] else list(BIPED.values())
    indices: dict[str | None, int] = {joint.name: index for index, joint in enumerate(file_joints)}
    joints = [
        Joint(joint.name, indices.get(joint.parent, NO_PARENT), joint.rest_matrix, (), np.eye(3), np.zeros((1, 3)))
        for joint in file_joints
    ]
    return Skeleton(tuple(joints))


def _skin_of_boxes(skeleton: Skeleton) -> _Skin:
    """Return a stand-in for a missing mesh: the biped's body, or else a small box on each joint."""
    if set(skeleton.names) >= set(BIPED):
        boxes = list(body.boxes())
        texture = painted_boxes.paint_texture(boxes, body.TEXTURE_SIZE)
    else:
        boxes = [_box_on(joint) for joint in skeleton.joints]
        texture = _PLAIN_TEXTURE
    triangles, uvs = painted_boxes.triangles_of(boxes, body.TEXTURE_SIZE)
    joints = np.repeat([skeleton.names.index(box.bone) for box in boxes], _CORNERS_PER_BOX)
    return _Skin(TexturedTriangles(triangles, uvs, texture), np.arange(len(joints)), joints, np.ones(len(joints)))


def _box_on(joint: Joint) -> painted_boxes.Box:
    x, y, z = (transformed(joint.rest_matrix, _JOINT_BOX_CENTRE) * PIXELS_PER_BLOCK).tolist()
    return painted_boxes.Box(joint.name, joint.name, (x, y, z), (2, 2, 2), (0, 0), 0)


def _skin_of_mesh(model: Node, skeleton: Skeleton, request: PreviewRequest, pack: JavaPack) -> _Skin:
    """Return the model's mesh. A vertex without weights, or with an unknown joint, follows the first joint."""
    joint_order = joint_order_of(model)
    mesh = read.read_mesh(model["vertices"], len(joint_order))
    skeleton_joints = [skeleton.names.index(name) if name in skeleton.names else 0 for name in joint_order]
    influences_by_vertex = defaultdict(list)
    for vertex, joint, weight in mesh.weights:
        influences_by_vertex[vertex].append((skeleton_joints[joint], weight))
    influences = []
    for corner, vertex in enumerate(mesh.triangles.ravel().tolist()):
        for joint, weight in influences_by_vertex[vertex] or [(0, 1.0)]:
            influences.append((corner, joint, weight))
    corners, joints, weights = floats(influences).reshape(-1, 3).T

    # The mesh has v upwards, and the rasterizer has it downwards.
    uvs = (mesh.uvs * (1, -1) + (0, 1)).reshape(-1, 3, 2)
    blends = model["render_properties"]["transparent"].value is True
    surface = TexturedTriangles(mesh.positions[mesh.triangles], uvs, _texture_of(model, request, pack), blends)
    return _Skin(surface, corners.astype(int), joints.astype(int), weights)


def _texture_of(model: Node, request: PreviewRequest, pack: JavaPack) -> Floats:
    """Return the user's texture, or else the one that the mesh names, or else a plain colour."""
    file: file_tree.PackFile | None
    if request.texture:
        file = file_tree.on_disk(request.texture)
    else:
        file = pack.file("other", model["render_properties"]["texture_path"].text(""))
    picture = request.load_picture(file) if file else None
    return _PLAIN_TEXTURE if picture is None else picture
