"""Finds what to draw in an Epic Fight or TiedUp pack or file."""

from functools import cache

from ... import names
from ...files.json_node import Node
from ...linalg.arrays import floats
from ...render.contact_sheet import EVERY_CLIP, PreviewModel
from ...render.rasterizer import TexturedTriangles
from ...report.findings import Report
from ..source import Input, PreviewRequest
from .check import is_clip
from .fight.played_clip import PlayedClip, poses_of, rest_rows
from .model.biped import BIPED
from .model.figure import Figure, joint_order_of, skeleton_in
from .pack.read import JavaPack, armor_item_of, location_of

_HEADING = 130
"""The view in degrees, from the front right of a model that faces +Y."""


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
            if (pack.joints_of(armature_ids[clip_name]) or list(BIPED)) == joint_order_of(model)
        }
    report.add(*pack.read_warnings)

    skeleton = skeleton_in(model, report)
    figure = Figure(model, skeleton, request, pack)
    played = cache(lambda clip: PlayedClip(clip, clips[clip], skeleton, report))

    def posed(clip: str | None, time: float) -> list[TexturedTriangles]:
        rows = played(clip).rows_at(floats([time])) if clip else rest_rows(skeleton, 1)
        return [figure.posed(poses_of(rows, skeleton)[0])]

    has_only_clips = is_clip_file or (source.is_tree and not model)
    return PreviewModel(name, _HEADING, clips, posed, lambda clip: played(clip).length, shows_clips=has_only_clips)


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
    location = location_of(source.path)
    # The game ignores an armature and a mesh in a clip.
    if (source.document["vertices"] or source.document["armature"]) and not (location and location.kind == "clip"):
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
    elif armor := [mesh for mesh in pack.identifiers("mesh") if armor_item_of(mesh)]:
        name = names.pick("mesh", None, armor, source.path) if not armature_ids else "biped"
    else:
        name = "biped"
    return name, pack.document("mesh", name)
