"""Bedrock and GeckoLib clips as actions, and the preview of their Molang."""

from pathlib import Path

from ...core.files.json_node import Node, dropped
from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.read import FileClip, read_clip
from ...core.formats.bedrock.animation.to_keyframes import Baker, GameRig
from ...core.formats.bedrock.animation.write import CHANNELS
from ...core.formats.bedrock.identifiers import clip_identifier
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.clip import LONGEST_CLIP, Loop
from ...core.motion.blender_keys import BoneKeys
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import listed
from ...scene import molang, settings
from ...scene.build.keyframes import new_clip_action, set_range
from ...scene.read.actions import RigAction
from ..target_rig import TargetRig


def import_clip(source: FileClip, receiver: TargetRig) -> RigAction:
    armature, rig, fps = receiver.armature, receiver.bedrock, receiver.fps
    is_endless = not source.length and any(channel.expressions for channel in source.channels)
    length = molang.PREVIEW_SECONDS if is_endless else source.length
    if length * fps > LONGEST_CLIP:
        raise BlockrigError(source.node.finding(f"It is over {LONGEST_CLIP} frames long.", codes.CLIP_TOO_LONG))
    keys = Baker(source, rig, molang.preview_of(armature), fps, length).keys(receiver.report)

    last_frame = round(length * fps) if abs(length - round(length * fps) / fps) < 5.1e-5 else length * fps
    action = new_clip_action(source.identifier, armature, 0, last_frame)
    receiver.write(action, keys)
    action.action.use_cyclic = source.loop is Loop.LOOP
    stored = settings.of_action(action.action)
    stored.loop, stored.endless = source.loop, is_endless
    stored.override_previous_animation = source.override_previous_animation
    for field, text in source.molang.items():
        setattr(stored, field, text)
    if clip_identifier("", action.action.name) != source.identifier:
        stored.identifier = source.identifier
    _store_tracks(source, receiver, action)
    _store_events(source, fps, action)
    _offer_inputs(source, receiver)
    return action


def _store_tracks(source: FileClip, receiver: TargetRig, action: RigAction) -> None:
    stored, rig = settings.of_action(action.action), receiver.bedrock
    foreign: Json = {}
    strays: list[Node] = []
    entangled = _entangled_with_molang(source, rig)
    for name, track in source.bones.items():
        if (joint := rig.joint_named(name)) is None:
            foreign[name] = track.node.value
            continue
        bone = rig.skeleton.names[joint]
        if fields := track.node.without({*CHANNELS, "relative_to"}):
            foreign[bone] = fields
        if track.relative_to_entity:
            stored.relative_to_entity.add().name = bone
        texts = {key: channel.node.value for key, channel in track.channels.items() if channel.expressions}
        if joint in entangled:
            texts["rotation"] = track.node["rotation"].value or [0, 0, 0]
        strays += track.node["relative_to"].strays(("rotation",))
        strays += (field for key, channel in track.channels.items() if key not in texts for field in channel.strays())
        for channel_name, value in texts.items():
            expression = stored.expressions.add()
            expression.bone, expression.channel = bone, channel_name
            molang.store(expression, value)
            molang.mark_previewed(action, expression)
    kept = {"bedrock": source.foreign | ({"bones": foreign} if foreign else {}), "file": source.of_file}
    stored.foreign = settings.as_stored({key: fields for key, fields in kept.items() if fields})
    receiver.report.add(*dropped(strays))
    if any(channel.times[-1] > source.length + 1e-4 for channel in source.channels):
        message = f'"{source.identifier}" has keys after its end, which never play and are not exported again.'
        receiver.report.add(codes.KEPT_UNSEEN(message, clip=action.action.name))
    if missing := [name for name in source.bones if rig.joint_named(name) is None]:
        message = f'"{source.identifier}" also moves {listed(missing)}, which the model lacks; that is kept for export.'
        receiver.report.add(codes.KEPT_UNSEEN(message, clip=action.action.name))


def _entangled_with_molang(source: FileClip, rig: GameRig) -> set[int]:
    """A bone relative to the entity undoes its parents' turns, so one Molang turn ties them all into the preview."""
    tracks = {joint: track for name, track in source.bones.items() if (joint := rig.joint_named(name)) is not None}
    turns = {joint: track.channels["rotation"] for joint, track in tracks.items() if "rotation" in track.channels}
    entangled: set[int] = set()
    for joint in (joint for joint, track in tracks.items() if track.relative_to_entity):
        line = [joint]
        while (parent := rig.skeleton.parents[line[-1]]) != NO_PARENT:
            line.append(parent)
        if any(turns[each].expressions for each in line if each in turns):
            entangled |= {joint, *(turns.keys() & line)}
    return entangled


def _store_events(source: FileClip, fps: float, action: RigAction) -> None:
    markers: dict[int, str] = {}
    for time, event in source.events:
        if (frame := min(max(round(time * fps), -LONGEST_CLIP), LONGEST_CLIP)) not in markers:
            markers[frame] = f"{(event.effect or 'script')[:40]}_{frame}"
            action.action.pose_markers.new(markers[frame]).frame = frame
        stored = settings.of_action(action.action).events.add()
        stored.kind, stored.marker, stored.offset = event.kind, markers[frame], time * fps - frame
        stored.effect, stored.locator, stored.script = event.effect, event.locator, event.script
        stored.bind_to_actor, stored.foreign = event.bind_to_actor, settings.as_stored(event.foreign)


def _offer_inputs(source: FileClip, receiver: TargetRig) -> None:
    trees = [tree for channel in source.channels for tree in channel.expressions]
    molang.offer_inputs(receiver.armature, set().union(*(tree.names() for tree in trees)))


def preview(actions: list[RigAction], receiver: TargetRig) -> None:
    """All are worked out before one is keyed, since old keys cannot be put back after an error."""
    baked = [_baked(action, receiver) for action in actions]
    for action, (source, keys) in zip(actions, baked, strict=True) if receiver.report.ok else ():
        # A constant has one key, so the action's keys alone would no longer say how long it is.
        set_range(action.action, *action.frame_range)
        receiver.write(action, keys)
        for expression in settings.of_action(action.action).expressions:
            molang.mark_previewed(action, expression)
        _offer_inputs(source, receiver)


def _baked(action: RigAction, receiver: TargetRig) -> tuple[FileClip, dict[str, BoneKeys]]:
    armature, stored = receiver.armature, settings.of_action(action.action)
    (first, last), name = action.frame_range, action.action.name
    bones: Json = {}
    for expression in stored.expressions:
        if not (bone := molang.bone_of(armature, action, expression)):
            raise BlockrigError(codes.BAD_MOLANG(f'"{name}" has Molang for "{expression.bone}", which is no bone.'))
        expression.bone = bone
        bones.setdefault(bone, {})[expression.channel] = molang.value_of(expression)
        if bone in stored.relative_to_entity:
            bones[bone]["relative_to"] = {"rotation": "entity"}
    length = min(last - first, LONGEST_CLIP) / receiver.fps
    fields = {
        "bones": bones,
        "animation_length": length * (not stored.endless),
        "anim_time_update": stored.anim_time_update or None,
    }
    source = read_clip(name, Node(fields, Path(name)))
    baker = Baker(source, receiver.bedrock, molang.preview_of(armature), receiver.fps, length, first)
    return source, baker.keys(receiver.report)
