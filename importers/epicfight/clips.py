"""Builds actions from Epic Fight and TiedUp clips."""

from contextlib import suppress

import numpy as np

from ...core.files.file_set import digest
from ...core.files.journal import RECORD
from ...core.files.json_node import Node, dropped_field_findings
from ...core.formats.epicfight import read
from ...core.formats.epicfight.animation import untouched
from ...core.formats.epicfight.model.armature import is_for_another_rig, kept_bones
from ...core.formats.epicfight.model.biped import COORD
from ...core.formats.epicfight.pack.read import location_of
from ...core.formats.epicfight.read import FileTrack
from ...core.linalg import rotations
from ...core.linalg.arrays import Floats, interpolated, lengths
from ...core.model.clip import LONGEST_CLIP, Clip
from ...core.motion.blender_keys import STEP_FRAMES, BoneKeys, Keyframes, fit_keyframes
from ...core.motion.skeleton import Skeleton, skeleton_of
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import by_count, listed
from ...scene import settings
from ...scene.build.keyframes import new_clip_action
from ...scene.read import fcurves
from ...scene.read.actions import RigAction
from ..target_rig import TargetRig
from .model import KNOWN_FIELDS

_MARK_LENGTH = 8
_LEAST_CHANGE = 2e-6
"""Two keys whose values are closer than this count as equal."""


def build_clip(document: Node, tracks: dict[str, FileTrack], name: str, rig: TargetRig) -> RigAction:
    """Return a new action with the clip's tracks."""
    report = rig.report
    skeleton = _skeleton_of(rig)
    report.add(*dropped_field_findings(read.unknown_key_fields(document)))
    tracks = _tracks_with_joints(document, tracks, skeleton, report)
    last_frame = _length_of(document, tracks, rig.fps, report) * rig.fps

    keys = {}
    for joint, track in tracks.items():
        keys[joint] = as_keys(track.times * rig.fps, read.relative_to_rest(document, joint, tracks, skeleton, report))
    keys |= _fit_euler_bones(name, keys, last_frame, skeleton, rig)

    action = new_clip_action(name, rig.armature, 0, last_frame)
    rig.write_keys(action, keys)
    _store_other_fields(document, action, last_frame)
    return action


def as_keys(frames: Floats, transforms: Floats, keep_last: bool = False) -> BoneKeys:
    """Return linear keys for a bone in Quaternion mode, which Blender interpolates as the game does.

    `frames` has shape (keys,). `transforms` has shape (keys, 10): location, quaternion and scale, relative to the rest
    pose. Keys that change nothing are left out. With `keep_last` the last one stays, so that a cycle keeps its length.
    """
    # Two keys at one time are a step, but in Blender each key needs a frame of its own.
    frames = frames.copy()
    for key in reversed(range(len(frames) - 1)):
        if frames[key] >= frames[key + 1]:
            frames[key] = frames[key + 1] - STEP_FRAMES
    channels = {
        "location": transforms[:, :3],
        "rotation_quaternion": rotations.continuous(transforms[:, 3:7]),
        "scale": transforms[:, 7:],
    }
    keys = {}
    for name, values in channels.items():
        # One flag for each gap between keys, with one more before the first key and one after the last.
        is_still = lengths(np.diff(values, axis=0)) < _LEAST_CHANGE
        is_still = np.pad(is_still, 1, constant_values=(False, not keep_last))
        is_needed = ~(is_still[:-1] & is_still[1:])
        keys[name] = Keyframes(frames[is_needed], values[is_needed], ["LINEAR"] * int(is_needed.sum()))
    return keys


def _skeleton_of(rig: TargetRig) -> Skeleton:
    model = rig.rest.model
    bones = kept_bones(model)
    if not bones:
        template = '"{armature}" has only control bones, so the clip has no joint to move.'
        remedy = "Switch Deform on for the bones that the clip is to move."
        raise BlockrigError(
            codes.NO_BONES(template, args={"armature": model.armature}, remedy=remedy, object=model.armature)
        )
    return skeleton_of(model, bones)


def _tracks_with_joints(
    document: Node, tracks: dict[str, FileTrack], skeleton: Skeleton, report: Report
) -> dict[str, FileTrack]:
    """Return the tracks that name a joint of the skeleton, and report the others."""
    known = {name: track for name, track in tracks.items() if name in skeleton.names}
    if known and is_for_another_rig(tracks, skeleton):
        template = "The model has only {found} of the {count} joints that this clip moves, so most of it is skipped."
        args = {"found": len(known), "count": len(tracks)}
        report.add(document["animation"].finding(template, codes.MOSTLY_LOST, args=args))
    if unknown := [name for name in tracks if name not in known]:
        template = by_count(
            len(unknown),
            "The track {names} names no joint of the model, so it is skipped, as it is in the game.",
            "The tracks {names} name no joint of the model, so they are skipped, as they are in the game.",
        )
        code = codes.KEPT_UNSEEN if known else codes.NOT_IMPORTED
        report.add(document["animation"].finding(template, code, args={"names": listed(unknown)}))
    return known


def _length_of(document: Node, tracks: dict[str, FileTrack], fps: float, report: Report) -> float:
    """Return the clip's length in seconds. As in the game, the keys of Coord do not count."""
    length = max((float(track.times[-1]) for name, track in tracks.items() if name != COORD), default=0.0)
    if length * fps > LONGEST_CLIP:
        template = "This clip is over {most} frames long, which is too long to import."
        remedy = "Remove its last keys from the file."
        raise BlockrigError(document.finding(template, codes.CLIP_TOO_LONG, args={"most": LONGEST_CLIP}, remedy=remedy))
    if COORD in tracks and tracks[COORD].times[-1] > length:
        template = "The Coord track has keys after the clip's end. They never play, and an export leaves them out."
        report.add(document["animation"].finding(template, codes.KEPT_UNSEEN))
    return length


def _fit_euler_bones(
    clip_name: str, keys: dict[str, BoneKeys], last_frame: float, skeleton: Skeleton, rig: TargetRig
) -> dict[str, BoneKeys]:
    """Return new keys for the bones that are in an Euler mode, fitted to the motion of their quaternion keys."""
    modes = rig.rotation_modes(skeleton)
    euler_joints = [joint for joint, name in enumerate(skeleton.names) if name in keys and modes[joint] != "QUATERNION"]
    if not euler_joints:
        return {}
    key_frames = tuple(frame for bone_keys in keys.values() for frame in bone_keys["location"].frames.tolist())
    clip = Clip(clip_name, "", 0, last_frame, rig.fps, key_frames=key_frames, format_settings=None)
    fitted = fit_keyframes(clip, skeleton, modes, lambda frames: _poses_at(frames, skeleton, keys), rig.report)
    return {skeleton.names[joint]: fitted[joint] for joint in euler_joints}


def _poses_at(frames: Floats, skeleton: Skeleton, keys: dict[str, BoneKeys]) -> tuple[Floats, Floats]:
    """Return the bones' `matrix_basis`, shape (frames, joints, 4, 4), and signs of scale, shape (frames, joints, 3)."""
    matrices = np.broadcast_to(np.eye(4), (len(frames), len(skeleton.names), 4, 4)).copy()
    scale_signs = np.ones((*matrices.shape[:2], 3))
    for name, bone_keys in keys.items():
        location, rotation, scale = (
            interpolated(frames, channel.frames, channel.values) for channel in bone_keys.values()
        )
        joint = skeleton.names.index(name)
        matrices[:, joint] = rotations.compose(location, rotation, scale)
        scale_signs[:, joint] = np.sign(scale)
    return matrices, scale_signs


def _store_other_fields(document: Node, action: RigAction, last_frame: float) -> None:
    """Store the fields that Blockrig does not know, so that an export writes them again."""
    stored = settings.of_action(action.action)
    fields_by_track = {}
    for track in document["animation"].items():
        fields_by_track[track["name"].text()] = track.without(("name", "time", "transform"))
    foreign = {
        # If the file has a mesh, the top-level fields are stored with that.
        "epicfight": {} if document["vertices"] else document.without(KNOWN_FIELDS),
        "constructor": document["constructor"].without(("invocation_command",)),
        "tracks": {name: fields for name, fields in fields_by_track.items() if fields},
        "import": {
            "mark": mark_of(document),
            "tracks": untouched.tracks_digest(document["animation"].value),
            "keys": fcurves.fingerprint_of(RigAction(action.action, action.slot).curves),
            "last_frame": last_frame,
        },
    }
    stored.foreign = settings.json_to_store({key: fields for key, fields in foreign.items() if fields})


def mark_of(document: Node) -> str:
    """Return a text by which a pack's record tells this import of a clip from the original and from other imports.

    It is made from the record, which changes whenever one of those sets something in the pack.
    """
    place = location_of(document.file)
    record = b""
    with suppress(OSError):
        if place and (place.root / RECORD).is_file():
            record = (place.root / RECORD).read_bytes()
    return digest(record)[:_MARK_LENGTH]
