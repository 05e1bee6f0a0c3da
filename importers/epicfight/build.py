"""Epic Fight and TiedUp armatures, meshes and clips."""

from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...core import names
from ...core.files.json_node import Node, dropped
from ...core.formats.epicfight import read
from ...core.formats.epicfight.model.armature import kept_bones
from ...core.formats.epicfight.model.biped import BIPED, COORD
from ...core.formats.epicfight.read import FileJoint
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, affine, floats, interpolated, lengths
from ...core.model.clip import LONGEST_CLIP, Clip
from ...core.motion.blender_keys import STEP_FRAMES, BoneKeys, Keyframes, fit_keyframes
from ...core.motion.skeleton import Skeleton, skeleton_of
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...scene import settings, temporary
from ...scene.armatures import data_of
from ...scene.build.keyframes import new_clip_action
from ...scene.build.meshes import surface_mesh
from ...scene.build.objects import BonePlan, add_edit_bone, link_beside, new_armature
from ...scene.epicfight import biped
from ...scene.read.actions import RigAction
from ..target_rig import TargetRig

_MODELLED = frozenset(
    {"constructor", "properties", "format", "animation", "armature", "armature_format", "vertices", "fps"}
)


def build_armature(document: Node, report: Report) -> Object:
    joints = read.read_joints(document["armature"], report)
    report.add(*dropped(read.strays_of_armature(document["armature"])))
    if not (document["vertices"] or document["animation"]):
        report.add(*dropped(document.strays(_MODELLED)))
    plans = [
        BonePlan(
            joint.name,
            joint.parent,
            affine(rotations.nearest_rotation(joint.frame[:3, :3]), joint.frame[:3, 3]),
            _length(joint, joints),
            joint.is_read_by_the_game and joint.name != COORD,
        )
        for joint in joints
    ]
    if long := [plan.name for plan in plans if len(plan.name.encode(errors="replace")) > 63]:
        raise BlockrigError(document["armature"].finding(f"Blender cannot hold the bone name {listed(long[:1])}."))
    if scaled := [joint.name for joint in joints if np.abs(lengths(joint.frame[:3, :3].T) - 1).max() > 0.01]:
        message = f"{listed(scaled)} are scaled at rest, which a bone cannot be, so their clips will play differently."
        report.add(document["armature"].finding(message, codes.ODD_FILE))
    armature = new_armature(document.file.stem, plans)
    stored = settings.of_model(armature)
    stored.target, stored.namespace = "epicfight", _namespace_of(document.file)
    return armature


def _length(joint: FileJoint, joints: list[FileJoint]) -> float:
    """The file has no lengths, so a bone reaches as far as its children lie along it."""
    offsets = [
        (each.frame[:3, 3] - joint.frame[:3, 3]) @ joint.frame[:3, 1] for each in joints if each.parent == joint.name
    ]
    return float(floats([0.125, *offsets]).max())


def _namespace_of(file: Path) -> str:
    folder = next((each.parent.name for each in file.parents if each.name == "animmodels"), "")
    return folder if names.is_namespace(folder) else ""


def build_mesh(document: Node, armature: Object) -> None:
    order = read.joint_order(document["armature"]) or list(BIPED)
    source = read.read_mesh(document["vertices"], len(order))
    # A triangle with a repeated corner draws nothing, and would make Blender's mesh invalid.
    drawn = (np.diff(np.sort(source.triangles), axis=1) > 0).all(axis=1)
    corners = np.repeat(drawn, 3)
    pins = read.read_pins(document["vertices"], len(source.positions))
    name = document.file.stem + "_mesh" * (pins is None)
    mesh = surface_mesh(
        name, source.positions, source.triangles[drawn].tolist(), source.uvs[corners], source.normals[corners]
    )
    obj = bpy.data.objects.new(name, mesh)
    link_beside(obj, armature)
    obj.parent = armature
    obj.modifiers.new("Armature", "ARMATURE").object = armature  # type: ignore[union-attr]
    groups = [obj.vertex_groups.new(name=joint) for joint in order]
    alike = defaultdict(list)
    for vertex, joint, weight in source.weights:
        alike[joint, weight].append(vertex)
    for (joint, weight), vertices in alike.items():
        groups[joint].add(vertices, weight, "ADD")
    for part, own in source.parts.items():
        obj.vertex_groups.new(name=f"{part}_mesh").add(own.tolist(), 1.0, "REPLACE")
    if pins is not None:
        group = obj.vertex_groups.new(name="pin")
        for weight in np.unique(pins[pins > 0]).tolist():
            group.add(np.flatnonzero(pins == weight).tolist(), weight, "REPLACE")
    extra = document["vertices"].without({*read.MESH_FIELDS, *["cloth_info"] * (pins is not None)})
    foreign = document.without(_MODELLED) | ({"vertices": extra} if extra else {})
    settings.of_object(obj).foreign = settings.as_stored(foreign and {"epicfight": foreign})


def add_coord(armature: Object, undo: ExitStack) -> None:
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


def import_clip(document: Node, tracks: dict[str, read.FileTrack], receiver: TargetRig) -> RigAction:
    report, model = receiver.report, receiver.rest.model
    if not (kept := kept_bones(model)):
        raise BlockrigError(codes.NO_BONES(f'"{model.armature}" has only control bones.', object=model.armature))
    skeleton = skeleton_of(model, kept)
    report.add(*dropped(read.strays_of_keys(document)))
    if unknown := [name for name in tracks if name not in skeleton.names]:
        message = f"The tracks {listed(unknown)} are for no joint, and are skipped as in the game."
        report.add(
            document["animation"].finding(
                message, codes.KEPT_UNSEEN if len(unknown) < len(tracks) else codes.NOT_IMPORTED
            )
        )
    tracks = {name: track for name, track in tracks.items() if name not in unknown}
    length = max((float(track.times[-1]) for name, track in tracks.items() if name != COORD), default=0.0)
    if length * receiver.fps > LONGEST_CLIP:
        raise BlockrigError(document.finding(f"It is over {LONGEST_CLIP} frames long.", codes.CLIP_TOO_LONG))

    if COORD in tracks and tracks[COORD].times[-1] > length:
        message = "Coord has keys after the clip's end, which never play and are not exported again."
        report.add(document["animation"].finding(message, codes.KEPT_UNSEEN))

    own = {name: read.relative_to_rest(document, name, tracks, skeleton, report) for name in tracks}
    keys = {name: as_keys(tracks[name].times * receiver.fps, rows) for name, rows in own.items()}
    modes = receiver.modes(skeleton)
    if in_euler := [
        joint for joint, name in enumerate(skeleton.names) if name in keys and modes[joint] != "QUATERNION"
    ]:
        frames = tuple(frame for each in keys.values() for frame in each["location"].frames.tolist())
        clip = Clip(
            document.file.stem, "", 0, length * receiver.fps, receiver.fps, key_frames=frames, format_settings=None
        )
        fitted = fit_keyframes(clip, skeleton, modes, lambda at: _bases(skeleton, keys, at), report)
        keys |= {skeleton.names[joint]: fitted[joint] for joint in in_euler}

    action = new_clip_action(document.file.stem, receiver.armature, 0, length * receiver.fps)
    receiver.write(action, keys)
    _store_settings(document, receiver.armature, action)
    return action


def as_keys(frames: Floats, rows: Floats, keeps_length: bool = False) -> BoneKeys:
    """Blender's linear quaternion keys are the game's own interpolation, once their signs agree."""
    frames = frames.copy()
    for key in reversed(range(len(frames) - 1)):
        if frames[key] >= frames[key + 1]:
            frames[key] = frames[key + 1] - STEP_FRAMES
    channels = {
        "location": rows[:, :3],
        "rotation_quaternion": rotations.continuous(rows[:, 3:7]),
        "scale": rows[:, 7:],
    }
    keys = {}
    for name, values in channels.items():
        still = np.pad(lengths(np.diff(values, axis=0)) < 2e-6, 1, constant_values=(False, not keeps_length))
        needed = ~(still[:-1] & still[1:])
        keys[name] = Keyframes(frames[needed], values[needed], ["LINEAR"] * int(needed.sum()))
    return keys


def _bases(skeleton: Skeleton, keys: dict[str, BoneKeys], frames: Floats) -> tuple[Floats, Floats]:
    own = np.broadcast_to(np.eye(4), (len(frames), len(skeleton.names), 4, 4)).copy()
    signs = np.ones((*own.shape[:2], 3))
    for name, channels in keys.items():
        location, turn, scale = (interpolated(frames, each.frames, each.values) for each in channels.values())
        joint = skeleton.names.index(name)
        own[:, joint], signs[:, joint] = rotations.compose(location, turn, scale), np.sign(scale)
    return own, signs


def _store_settings(document: Node, armature: Object, action: RigAction) -> None:
    stored = settings.of_action(action.action)
    stored.properties_json = settings.as_stored(document["properties"].without(()))
    tracks = {
        each["name"].text(): each.without(("name", "time", "transform")) for each in document["animation"].items()
    }
    foreign = {
        "epicfight": {} if document["vertices"] else document.without(_MODELLED),
        "constructor": document["constructor"].without(("invocation_command",)),
        "tracks": {name: fields for name, fields in tracks.items() if fields},
    }
    stored.foreign = settings.as_stored({key: fields for key, fields in foreign.items() if fields})
    if not (command := document["constructor"]["invocation_command"]):
        return
    constructor = read.read_constructor(command)
    stored.identifier, stored.clip_class = constructor.identifier, constructor.clip_class
    stored.imported_command, stored.loop = constructor.command, "LOOP" if constructor.loops else "ONCE"
    action.action.use_cyclic = constructor.loops
    if constructor.transition is not None:
        stored.transition = constructor.transition
    if constructor.input_lock is not None:
        stored.input_lock = constructor.input_lock
    model = settings.of_model(armature)
    model.target = "tiedup" if constructor.is_tiedup else "epicfight"
    if not model.namespace and names.is_namespace(namespace := constructor.identifier.partition(":")[0]):
        model.namespace = namespace
