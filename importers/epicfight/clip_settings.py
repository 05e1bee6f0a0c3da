"""Stores a clip's constructor, its layer file and its first-person file as settings."""

from typing import Any

import bpy
import numpy as np

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.epicfight import read
from ...core.formats.epicfight.animation import camera, layers, properties
from ...core.formats.epicfight.animation.constructor import invocation_command
from ...core.formats.epicfight.animation.untouched import tracks_digest
from ...core.formats.epicfight.check import dialect_of_class
from ...core.formats.epicfight.choices import LAYERS, PRIORITIES
from ...core.formats.epicfight.dialects import DIALECTS, EPIC_FIGHT
from ...core.formats.epicfight.pack.imported_files import remembered
from ...core.formats.epicfight.settings import ClipClass, EpicFightClip
from ...core.linalg import rotations
from ...core.linalg.arrays import floats
from ...core.model.clip import LONGEST_CLIP, Clip, Loop
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...scene import compat, settings
from ...scene.armatures import data_of
from ...scene.build.objects import link_to_collections_of
from ...scene.epicfight import imported_keys, read_settings
from ...scene.playback import ownership
from ...scene.read.actions import RigAction
from ...scene.read.clips import ClipEntry
from ..target_rig import TargetRig
from . import clip_properties, clips
from .markers import marker_at

_SAME_TIME = 5e-5
_KEY_FIELDS = ("format", "animation", "camera")
_CAMERA_SIZE = 0.2


def store(
    action: RigAction, document: Node, constructor: read.Constructor | None, identifier: str, rig: TargetRig
) -> None:
    """Store the id that the clip's path gives it, its constructor and its properties."""
    stored = settings.of_action(action.action)
    stored.identifier = identifier or (constructor.identifier if constructor else "")
    dialect = DIALECTS.get(settings.of_model(rig.armature).target, EPIC_FIGHT)
    if constructor:
        dialect = dialect_of_class(constructor.command.rpartition("#")[2])
        _store_constructor(constructor, action, rig)
        try:
            joints = data_of(rig.armature).bones.keys()
            base = invocation_command(_clip_of(action, rig), stored.identifier, constructor.armature, joints, dialect)
        except BlockrigError:
            template = "The phases of this attack do not fit Blockrig's settings, so its Class is As Imported."
            rig.report.add(document["constructor"].finding(template, codes.KEPT_UNSEEN))
            stored.clip_class = ClipClass.IMPORTED
            stored.phases.clear()
            base = ""
        _remember(action, command=remembered(constructor.command, base), armature=constructor.armature)

    clip_properties.store(action.action, document["properties"], dialect, rig.fps)
    clip = _clip_of(action, rig)
    base_properties = properties.with_other_properties(
        clip, properties.from_settings(clip, dialect, Report()), Report()
    )
    _remember(action, properties=remembered(document["properties"].without(()), base_properties))


def store_layer(action: RigAction, file: Node, rig: TargetRig) -> None:
    """Store a layer file. Raise `BlockrigError`, and leave the settings empty, if it is malformed."""
    stored = settings.of_action(action.action)
    try:
        stored.layer.is_multilayer = bool(file["multilayer"])
        _store_half(stored.layer, file["multilayer"]["base"] if file["multilayer"] else file)
        _store_half(stored.layer.composite, file["multilayer"]["composite"])
        for trail in file["trail_effects"].items():
            _store_trail(stored.layer.trails.add(), trail, action, rig.fps)
        _remember(action, layer=remembered(file.without(()), layers.layer_fields(_clip_of(action, rig), {})))
    except BlockrigError as error:
        stored.property_unset("layer")
        if error.report.errors[0].file:
            raise
        raise file["trail_effects"].invalid("A trail must end after it starts, but these are {found}.") from error


def store_first_person(action: RigAction, file: Node, rig: TargetRig) -> None:
    """Store a first-person file, with an action for its tracks and a camera for its camera."""
    tracks = read.read_tracks(file, rig.report)
    camera_track = read.read_track(file["camera"], "camera") if file["camera"] else None
    limits = file["limited_view_degrees"]
    ranges = [limits[key].numbers(2) for key in ("xRot", "yRot")] if limits else []
    shown = [part for part, is_shown in file["visibilities"].members() if is_shown.flag() and part != "others"]
    root, sync_frame = file["root"].text("").lower(), file["sync_frame"].flag()

    stored = settings.of_action(action.action).first_person
    stored.root, stored.sync_frame = root if root in ("camera", "world") else "default", sync_frame
    stored.visible_parts, stored.limit_view = ", ".join(shown), bool(ranges)
    if ranges:
        stored.pitch_range, stored.yaw_range = ranges
    if tracks:
        view = clips.build_clip(
            Node(file.without(set(file.value) - {"animation"}), file.file),
            tracks,
            f"{action.action.name} first person",
            rig,
        )
        ownership.mark_as_own(rig.armature, view.action)
        stored.action = view.action
    if camera_track and not camera_track.has_matrices and len(camera_track.times):
        stored.camera = _new_camera(
            f"{action.action.name} camera", camera_track, tracks_digest(file["camera"].value), rig
        )
    base = _clip_of(action, rig).format_settings.first_person.fields
    _remember(action, view=remembered(file.without(_KEY_FIELDS), base))


def _store_constructor(constructor: read.Constructor, action: RigAction, rig: TargetRig) -> None:
    stored = settings.of_action(action.action)
    stored.clip_class = constructor.clip_class
    stored.imported_command = constructor.command
    stored.loop = "LOOP" if constructor.loops else "ONCE"
    action.action.use_cyclic = constructor.loops
    if constructor.transition is not None:
        stored.transition = constructor.transition
    if constructor.input_lock is not None:
        stored.input_lock = constructor.input_lock
    if not constructor.clip_class.is_attack:
        return

    previous_end, length = 0.0, action.action.frame_end / rig.fps
    for index, phase in enumerate(constructor.phases):
        entry, own = stored.phases.add(), phase.settings
        entry.joint, entry.collider, entry.box_count = own.joint, own.collider, own.box_count
        entry.hand = "OFF_HAND" if own.hand == "OFF_HAND" else "MAIN_HAND"
        if own.box:
            entry.box_size, entry.box_center = own.box[:3], own.box[3:]
        start, antic, pre_delay, contact, recovery, end = phase.times
        is_last = index == len(constructor.phases) - 1
        # A time that an empty setting stands for gets no marker, so it follows when the clip is stretched.
        has_usual_end = is_last and (abs(end - length) < _SAME_TIME or end * rig.fps > LONGEST_CLIP)
        for name, prefix, seconds, is_usual in (
            ("pre_delay", "hit", pre_delay, False),
            ("contact", "hit_end", contact, False),
            ("recovery", "recovery", recovery, recovery == end),
            ("antic", "antic", antic, antic == pre_delay),
            ("start", "start", start, start == previous_end),
            ("end", "end", end, has_usual_end),
        ):
            if not is_usual:
                setattr(entry, name, marker_at(action.action, seconds * rig.fps, prefix))
        previous_end = end


def _store_half(stored: Any, half: Node) -> None:
    for name, choices in (("layer", LAYERS), ("priority", PRIORITIES)):
        if half[name].value in choices:
            setattr(stored, name, half[name].value)
    for mask in half["masks"].items():
        entry = stored.masks.add()
        entry.motion, entry.mask = mask["livingmotion"].text(), mask["type"].text()


def _store_trail(stored: Any, trail: Node, action: RigAction, fps: float) -> None:
    for name, key, prefix in (("marker", "start_time", "trail"), ("end_marker", "end_time", "trail_end")):
        if trail[key]:
            setattr(stored, name, marker_at(action.action, trail[key].number() * fps, prefix))
    stored.hand = "OFF_HAND" if trail["item_skin_hand"].text("").lower() == "off_hand" else "MAIN_HAND"
    stored.own_look = not trail["item_skin_hand"]
    stored.color = floats(trail["color"].numbers(3, (255, 255, 255))) / 255
    for name in ("joint", "texture_path", "particle_type"):
        setattr(stored, name, trail[name].text(getattr(stored, name)))
    for name in ("begin_pos", "end_pos"):
        setattr(stored, name, trail[name].numbers(3, tuple(getattr(stored, name))))
    for name in ("lifetime", "interpolations"):
        setattr(stored, name, round(trail[name].number(getattr(stored, name))))
    stored.fade_time = trail["fade_time"].number(0)


def _new_camera(name: str, track: read.FileTrack, digest: str, rig: TargetRig) -> Any:
    obj: Any = bpy.data.objects.new(name, bpy.data.cameras.new(name))
    link_to_collections_of(obj, rig.armature)
    obj.parent, obj.rotation_mode, obj.data.display_size = rig.armature, "QUATERNION", _CAMERA_SIZE
    keys = track.keys
    matrices = camera.CAMERA.rest_matrices[0] @ rotations.compose(keys[:, :3], keys[:, 3:7], np.ones((len(keys), 3)))
    rows = np.column_stack([matrices[:, :3, 3], rotations.from_matrix(matrices[:, :3, :3]), np.ones((len(keys), 3))])
    action, slot = compat.new_action(name, obj)
    for path, channel in clips.as_keys(track.times * rig.fps, rows).items():
        for index, values in enumerate(channel.values.T):
            points = compat.fcurve_container(action, slot).fcurves.new(path, index=index).keyframe_points
            for frame, value in zip(channel.frames.tolist(), values.tolist(), strict=True):
                points.insert(frame, value, options={"FAST"}).interpolation = "LINEAR"
    compat.assign_action(obj.animation_data_create(), action, slot)
    imported = {"digest": digest, "fingerprint": imported_keys.object_fingerprint(obj)}
    settings.of_object(obj).foreign = settings.json_to_store({"import": imported})
    return obj


def _clip_of(action: RigAction, rig: TargetRig) -> EpicFightClip:
    """Return the clip with its settings so far, as an export would read them."""
    name, stored = action.action.name, settings.of_action(action.action)
    own = read_settings.clip_settings(rig.armature, ClipEntry(name, stored, action))
    loop = Loop.LOOP if stored.loop == "LOOP" else Loop.ONCE
    return Clip(name, name, 0, action.action.frame_end, rig.fps, loop, format_settings=own)


def _remember(action: RigAction, **parts: Json | str) -> None:
    stored = settings.of_action(action.action)
    foreign = settings.parse_stored_json(stored.foreign, action.action.name)
    stored.foreign = settings.json_to_store(foreign | {"import": foreign["import"] | parts})
