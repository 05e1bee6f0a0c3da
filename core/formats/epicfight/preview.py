"""Finds what to draw in an Epic Fight or TiedUp pack or file."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from ... import names
from ...cubes import painted_boxes
from ...files import file_tree
from ...files.json_node import Node
from ...linalg import transform_stack
from ...linalg.arrays import Floats, Ints, floats, transformed
from ...linalg.transform_stack import NO_PARENT
from ...motion.skeleton import Joint, Skeleton
from ...render.contact_sheet import PreviewModel, PreviewRequest
from ...render.rasterizer import TexturedTriangles
from ...report.findings import Report
from . import read
from .animation.player import key_planes
from .check import is_clip
from .model import body
from .model.biped import BIPED, COORD, BipedJoint
from .pack.read import JavaPack

_HEADING = 130
_PLAIN = floats([[[0.72, 0.74, 0.78, 1]]])


def suits(request: PreviewRequest) -> bool:
    if file_tree.is_tree(request.path):
        return any(
            "/animmodels/" in f"/{name}" for name in file_tree.files_of(request.path, ("assets", "data", "animmodels"))
        )
    document = request.document
    return bool(is_clip(document) or document["armature"] or document["vertices"])


def subject_of(request: PreviewRequest) -> PreviewModel:
    path, document = request.path, request.document
    pack = JavaPack.around(path) if document else JavaPack(file_tree.files_of(path))
    clips = (
        {path.stem: document}
        if is_clip(document)
        else {each: clip for each in pack.identifiers("clip") if (clip := pack.document("clip", each))}
    )
    armatures = {name: _armature_of(clip) for name, clip in clips.items()}
    model, name = _model(request, document, pack, armatures)
    clips = {
        each: clip
        for each, clip in clips.items()
        if is_clip(document) or (pack.joints_of(armatures[each]) or list(BIPED)) == _order(model)
    }

    request.report.add(*pack.passed_over)
    skeleton = _skeleton(model, request.report)
    surface, owners, joints, weights = _skin(request, pack, model, skeleton)
    from_rest, corners = np.linalg.inv(skeleton.frames), surface.triangles.reshape(-1, 3)

    @cache
    def tracks_of(clip: str) -> dict[str, tuple[Floats, Floats]]:
        found = {
            each: track
            for each, track in read.read_tracks(clips[clip], request.report).items()
            if each in (*skeleton.names, COORD)
        }
        return {
            each: (track.times, read.relative_to_rest(clips[clip], each, found, skeleton, request.report))
            for each, track in found.items()
            if each in skeleton.names
        }

    def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
        own = transform_stack.identities(len(skeleton.joints), 1)
        for each, (times, rows) in tracks_of(clip).items() if clip else ():
            own[:, :, [skeleton.names.index(each)]] = key_planes(times, rows, floats([time]))
        moves = (transform_stack.as_matrices(skeleton.posed(own))[0] @ from_rest)[joints]
        skinned = np.zeros_like(corners)
        np.add.at(
            skinned,
            owners,
            weights[:, None] * (np.einsum("nij,nj->ni", moves[:, :3, :3], corners[owners]) + moves[:, :3, 3]),
        )
        return [TexturedTriangles(skinned.reshape(-1, 3, 3), surface.uvs, surface.texture)]

    def length_of(clip: str) -> float:
        return max((float(times[-1]) for times, _ in tracks_of(clip).values()), default=0.0)

    return PreviewModel(name, _HEADING, clips, posed, length_of, is_clip(document) or not (document or model))


def _armature_of(clip: Node) -> str:
    command = clip["constructor"]["invocation_command"].text("")
    return next((part.partition("#")[0] for part in command.split(",") if ".Armature" in part), "")


def _model(request: PreviewRequest, document: Node, pack: JavaPack, armatures: dict[str, str]) -> tuple[Node, str]:
    """The file with the mesh or the armature, which is empty for the biped; and its name."""
    if document["vertices"] or document["armature"]:
        return document, request.path.stem
    meshes = [each for each in pack.identifiers("mesh") if pack.document("mesh", each)["armature"]]
    if request.geometry or request.entity:
        name = names.pick("mesh", request.geometry or request.entity, pack.identifiers("mesh"), request.path)
    elif document or request.clip not in (None, "all"):
        name = armatures[names.pick("clip", None if document else request.clip, armatures, request.path)]
        # A biped clip is shown on the pack's own biped mesh, if it has just one.
        bipeds = [each for each in meshes if pack.joints_of(each) == list(BIPED)]
        name = bipeds[0] if name not in meshes and len(bipeds) == 1 else name
    else:
        name = names.pick("mesh", None, meshes, request.path) if meshes else "biped"
    return pack.document("mesh", name), name


def _order(model: Node) -> list[str]:
    return read.joint_order(model["armature"]) or list(BIPED)


def _skeleton(model: Node, report: Report) -> Skeleton:
    listed: Sequence[read.FileJoint | BipedJoint] = list(BIPED.values())
    listed = read.read_joints(model["armature"], report) if model["armature"] else listed
    index_of: dict[str | None, int] = {joint.name: index for index, joint in enumerate(listed)}
    return Skeleton(
        tuple(
            Joint(each.name, index_of.get(each.parent, NO_PARENT), each.frame, (), np.eye(3), np.zeros((1, 3)))
            for each in listed
        )
    )


def _skin(
    request: PreviewRequest, pack: JavaPack, model: Node, skeleton: Skeleton
) -> tuple[TexturedTriangles, Ints, Ints, Floats]:
    """The surface at rest, then for each influence its corner, joint and weight."""
    if not model["vertices"]:
        is_biped = set(skeleton.names) >= set(BIPED)
        cubes = list(body.boxes()) if is_biped else [_stick(joint) for joint in skeleton.joints]
        triangles, uvs = painted_boxes.triangles_of(cubes, body.TEXTURE_SIZE)
        joints = np.repeat([skeleton.names.index(each.bone) for each in cubes], 36)
        picture = painted_boxes.painted(cubes, body.TEXTURE_SIZE) if is_biped else _PLAIN
        return TexturedTriangles(triangles, uvs, picture), np.arange(len(joints)), joints, np.ones(len(joints))
    order = _order(model)
    mesh = read.read_mesh(model["vertices"], len(order))
    influences = defaultdict(list)
    for vertex, joint, weight in mesh.weights:
        influences[vertex].append((skeleton.names.index(order[joint]) if order[joint] in skeleton.names else 0, weight))
    rows = [
        (corner, *each)
        for corner, vertex in enumerate(mesh.triangles.ravel().tolist())
        for each in influences[vertex] or [(0, 1.0)]
    ]
    owners, joints, weights = floats(rows).reshape(-1, 3).T
    file = (
        file_tree.on_disk(request.texture)
        if request.texture
        else pack.file("other", model["render_properties"]["texture_path"].text(""))
    )
    found = request.load_picture(file) if file else None
    surface = TexturedTriangles(
        mesh.positions[mesh.triangles],
        (mesh.uvs * (1, -1) + (0, 1)).reshape(-1, 3, 2),
        _PLAIN if found is None else found,
    )
    return surface, owners.astype(int), joints.astype(int), weights


def _stick(joint: Joint) -> painted_boxes.Box:
    x, y, z = (transformed(joint.frame, floats([0, 0.06, 0])) * 16).tolist()
    return painted_boxes.Box(joint.name, joint.name, (x, y, z), (2, 2, 2), (0, 0), 0)
