"""Finds what to draw in an Epic Fight or TiedUp pack or file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ... import names
from ...cubes import painted_boxes
from ...files import file_tree
from ...files.json_node import Node
from ...linalg import transform_stack
from ...linalg.arrays import PIXELS_PER_BLOCK, Floats, Ints, floats, transformed
from ...linalg.transform_stack import NO_PARENT
from ...motion.skeleton import Joint, Skeleton
from ...render.contact_sheet import EVERY_CLIP, PreviewModel
from ...render.rasterizer import TexturedTriangles
from ...report.findings import Report
from ..source import Input, PreviewRequest
from . import read
from .animation.player import track_transforms
from .check import is_clip
from .model import body
from .model.biped import BIPED, COORD, BipedJoint
from .pack.read import JavaPack

_HEADING = 130
"""The view in degrees, from the front right of a model that faces +Y."""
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


class _Player:
    """Poses a skin by the clips of a pack. Each clip is read when it is first needed."""

    def __init__(self, skeleton: Skeleton, skin: _Skin, clips: dict[str, Node], report: Report) -> None:
        self._skeleton = skeleton
        self._skin = skin
        self._clips = clips
        self._report = report
        self._inverse_rest = np.linalg.inv(skeleton.rest_matrices)
        self._tracks_by_clip: dict[str, dict[str, tuple[Floats, Floats]]] = {}

    def posed(self, clip: str | None, time: float) -> list[TexturedTriangles]:
        """Return the skinned triangles at `time` seconds into a clip, or at rest if `clip` is None."""
        skeleton = self._skeleton
        local_poses = transform_stack.identities(len(skeleton.joints), 1)
        if clip:
            for name, (times, transforms) in self._tracks_of(clip).items():
                local_poses[:, :, [skeleton.names.index(name)]] = track_transforms(times, transforms, floats([time]))
        joint_matrices = transform_stack.as_matrices(skeleton.poses_from_bases(local_poses))[0] @ self._inverse_rest

        skin = self._skin
        rest_corners = skin.surface.triangles.reshape(-1, 3)
        matrices = joint_matrices[skin.joints]
        moved = np.einsum("nij,nj->ni", matrices[:, :3, :3], rest_corners[skin.corners]) + matrices[:, :3, 3]
        corners = np.zeros_like(rest_corners)
        np.add.at(corners, skin.corners, skin.weights[:, None] * moved)
        return [
            TexturedTriangles(corners.reshape(-1, 3, 3), skin.surface.uvs, skin.surface.texture, skin.surface.blends)
        ]

    def length_of(self, clip: str) -> float:
        """Return the time of a clip's last key, in seconds."""
        return max((float(times[-1]) for times, _ in self._tracks_of(clip).values()), default=0.0)

    def _tracks_of(self, clip: str) -> dict[str, tuple[Floats, Floats]]:
        """Return each joint's times, of shape (keys,), and its transforms relative to rest, of shape (keys, 10)."""
        if clip in self._tracks_by_clip:
            return self._tracks_by_clip[clip]
        document = self._clips[clip]
        joint_names = self._skeleton.names
        # Coord is no joint, but it decides which axes the root's matrices are in.
        tracks = read.read_tracks(document, self._report)
        tracks = {name: track for name, track in tracks.items() if name in joint_names or name == COORD}
        keys = {}
        for name, track in tracks.items():
            if name in joint_names:
                keys[name] = track.times, read.relative_to_rest(document, name, tracks, self._skeleton, self._report)
        self._tracks_by_clip[clip] = keys
        return keys


def find_model(source: Input, request: PreviewRequest, report: Report) -> PreviewModel:
    """Return the model that the request picks from a pack or a file. What a file lacks is looked for in its pack."""
    is_clip_file = is_clip(source.document)
    pack = JavaPack(source.tree) if source.is_tree else JavaPack.around(source.path)
    clips = {source.path.stem: source.document} if is_clip_file else _readable_clips(pack)
    armature_ids = {name: _armature_id_of(clip) for name, clip in clips.items()}
    name, model = _choose_model(source, request, pack, armature_ids)
    if not is_clip_file:
        clips = {
            clip_name: clip
            for clip_name, clip in clips.items()
            if (pack.joints_of(armature_ids[clip_name]) or list(BIPED)) == _joint_order(model)
        }
    report.add(*pack.read_warnings)

    skeleton = _skeleton_of(model, report)
    skin = _skin_of_mesh(model, skeleton, request, pack) if model["vertices"] else _skin_of_boxes(skeleton)
    player = _Player(skeleton, skin, clips, report)
    has_only_clips = is_clip_file or (source.is_tree and not model)
    return PreviewModel(name, _HEADING, clips, player.posed, player.length_of, shows_clips=has_only_clips)


def _readable_clips(pack: JavaPack) -> dict[str, Node]:
    clips = {identifier: pack.document("clip", identifier) for identifier in pack.identifiers("clip")}
    return {identifier: clip for identifier, clip in clips.items() if clip}


def _armature_id_of(clip: Node) -> str:
    """Return the armature that the clip's constructor names, or "". This works on a broken constructor too."""
    command = clip["constructor"]["invocation_command"].text("")
    return next((argument.partition("#")[0] for argument in command.split(",") if ".Armature" in argument), "")


def _choose_model(
    source: Input, request: PreviewRequest, pack: JavaPack, armature_ids: dict[str, str]
) -> tuple[str, Node]:
    """Return the name of the model to draw, and its file. The file is an empty node for the game's own biped.

    `armature_ids` has the id of each clip's armature, by the clip's name.
    """
    if source.document["vertices"] or source.document["armature"]:
        return source.path.stem, source.document
    rigged_meshes = [mesh for mesh in pack.identifiers("mesh") if pack.document("mesh", mesh)["armature"]]
    if request.geometry or request.entity:
        name = names.pick("mesh", request.geometry or request.entity, pack.identifiers("mesh"), source.path)
    elif not source.is_tree or request.clip not in (None, EVERY_CLIP):
        wanted_clip = request.clip if source.is_tree else None
        name = armature_ids[names.pick("clip", wanted_clip, armature_ids, source.path)]
        # A clip for the biped is shown on the pack's own biped mesh, if it has just one.
        biped_meshes = [mesh for mesh in rigged_meshes if pack.joints_of(mesh) == list(BIPED)]
        if name not in rigged_meshes and len(biped_meshes) == 1:
            name = biped_meshes[0]
    elif rigged_meshes:
        name = names.pick("mesh", None, rigged_meshes, source.path)
    else:
        name = "biped"
    return name, pack.document("mesh", name)


def _joint_order(model: Node) -> list[str]:
    """Return the joints in the order in which the model's mesh counts them."""
    return read.joint_order(model["armature"]) or list(BIPED)


def _skeleton_of(model: Node, report: Report) -> Skeleton:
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
    joint_order = _joint_order(model)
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
