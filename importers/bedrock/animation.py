"""Builds actions from Bedrock and GeckoLib clips."""

from collections.abc import Iterable, Sequence

import bpy

from ...core.files.json_node import Node, dropped_field_findings
from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.import_findings import import_findings
from ...core.formats.bedrock.animation.read import FileClip
from ...core.formats.bedrock.animation.to_keyframes import ClipBaker, GameRig
from ...core.formats.bedrock.animation.write import CHANNELS
from ...core.formats.bedrock.geometry.skeleton import kept_bones
from ...core.formats.bedrock.identifiers import clip_identifier
from ...core.linalg.transform_stack import NO_PARENT
from ...core.model.clip import LONGEST_CLIP, Loop
from ...core.molang.language import Language
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...core.report.templates import by_count, listed
from ...scene import molang, settings, temporary
from ...scene.bedrock.game_skeleton import game_skeleton
from ...scene.build.keyframes import new_clip_action
from ...scene.read.actions import RigAction
from ...scene.read.clips import frame_rate_of
from ..target_rig import TargetRig

_TIME_ROUNDING = 5.1e-5
"""Files give times to four decimals, so a length within this many seconds of a frame is meant to be on it."""
_TIME_STEP = 1e-4
"""The smallest difference between two such times, in seconds."""
_LONGEST_MARKER_STEM = 40


class ClipBuilder:
    """Builds the actions of one armature."""

    def __init__(self, rig: TargetRig) -> None:
        self._rig = rig
        self._game_rig = game_rig_of(rig)

    def build(self, clip: FileClip) -> RigAction:
        """Return a new action with the clip's keys. Its other fields are stored in the action's settings."""
        armature = self._rig.armature
        fps = self._rig.fps
        is_endless = not clip.length and any(channel.expressions for channel in clip.channels)
        length = molang.PREVIEW_SECONDS if is_endless else clip.length
        require_short_clips([clip], fps)
        keys = ClipBaker(clip, self._game_rig, molang.preview_of(armature), fps, length).keys(self._rig.report)

        action = new_clip_action(clip.identifier, armature, 0, _last_frame(length, fps))
        self._rig.write_keys(action, keys)
        _store_playback(clip, is_endless, action)
        self._store_tracks(clip, action)
        self._report_unseen_keys(clip, action)
        self._rig.report.add(*import_findings(clip, self._game_rig.bones.names))
        _store_events(clip, fps, action)
        offer_molang_inputs(clip, self._rig)
        return action

    def _store_tracks(self, clip: FileClip, action: RigAction) -> None:
        """Store what keys cannot hold: Molang, `relative_to`, unknown fields, and the tracks of missing bones."""
        stored = settings.of_action(action.action)
        foreign_tracks: Json = {}
        lost_fields: list[Node] = []
        tied_joints = _joints_tied_to_molang(clip, self._game_rig)
        for name, track in clip.bones.items():
            joint = self._game_rig.joint_index(name, clip)
            if joint is None:
                foreign_tracks[name] = track.node.value
                continue
            bone = self._game_rig.skeleton.names[joint]
            if unknown_fields := track.node.without({*CHANNELS, "relative_to"}):
                foreign_tracks[bone] = unknown_fields
            if track.relative_to_entity:
                stored.relative_to_entity.add().name = bone

            kept_as_text = {key: channel.node.value for key, channel in track.channels.items() if channel.expressions}
            if joint in tied_joints:
                kept_as_text["rotation"] = track.node["rotation"].value or [0, 0, 0]
            for channel_name, value in kept_as_text.items():
                expression = stored.expressions.add()
                expression.bone = bone
                expression.channel = channel_name
                molang.store_imported(expression, value)
                molang.mark_previewed(action, expression)

            lost_fields += track.node["relative_to"].unknown_members(("rotation",))
            for channel_name, channel in track.channels.items():
                if channel_name not in kept_as_text:
                    lost_fields += channel.unknown_fields()

        clip_fields = dict(clip.foreign)
        if foreign_tracks:
            clip_fields["bones"] = foreign_tracks
        foreign = {"bedrock": clip_fields, "file": clip.file_fields}
        stored.foreign = settings.json_to_store({key: fields for key, fields in foreign.items() if fields})
        self._rig.report.add(*dropped_field_findings(lost_fields))

    def _report_unseen_keys(self, clip: FileClip, action: RigAction) -> None:
        report = self._rig.report
        if any(channel.times[-1] > clip.length + _TIME_STEP for channel in clip.channels):
            template = 'The clip "{clip}" has keys after its end. They never play, and an export leaves them out.'
            report.add(codes.KEPT_UNSEEN(template, args={"clip": clip.identifier}, clip=action.action.name))
        if missing := [name for name in clip.bones if self._game_rig.joint_index(name, clip) is None]:
            template = by_count(
                len(missing),
                'The clip "{clip}" moves the bone {bones}, which the model lacks. Its keys are kept for export.',
                'The clip "{clip}" moves the bones {bones}, which the model lacks. Their keys are kept for export.',
            )
            args = {"clip": clip.identifier, "bones": listed(missing)}
            report.add(codes.KEPT_UNSEEN(template, args=args, clip=action.action.name))

    def report_misfit(self, clips: Sequence[FileClip], document: Node) -> None:
        """Warn if the model lacks most of the bones that the clips of one file move."""
        moved = {name.lower() for clip in clips for name in clip.bones}
        found = sum(self._game_rig.joint_index(name) is not None for name in moved)
        if found < len(moved) / 2:
            template = (
                '"{armature}" has only {found} of the {count} bones that this file moves, so most of its motion will '
                "not show."
            )
            args = {"armature": self._rig.armature.name, "found": found, "count": len(moved)}
            self._rig.report.add(document.finding(template, codes.MOSTLY_LOST, args=args))


def require_short_clips(clips: Iterable[FileClip], fps: float | None = None) -> None:
    """Raise if a clip is too long to import at this frame rate, or else at that of the current scene."""
    assert bpy.context.scene
    fps = fps or frame_rate_of(bpy.context.scene)
    for clip in clips:
        if clip.length * fps > LONGEST_CLIP:
            template = "This clip is over {most} frames long, which is too long to import."
            remedy = 'Lower its "animation_length", or remove its last keys from the file.'
            args = {"most": LONGEST_CLIP}
            raise BlockrigError(clip.node.finding(template, codes.CLIP_TOO_LONG, args=args, remedy=remedy))


def game_rig_of(rig: TargetRig) -> GameRig:
    """Return the bones that an export of this armature would write, which are those that a clip can move."""
    armature = rig.armature
    model = rig.rest.model
    if not kept_bones(model):
        template = 'No bone of "{armature}" carries an object, so a clip would have nothing to move.'
        raise BlockrigError(codes.NO_BONES(template, args={"armature": armature.name}, object=armature.name))
    with temporary.scene_preserved(armature):
        skeleton = game_skeleton(armature, rig.rest, rig.actions)
    return GameRig(model, skeleton, rig.rotation_modes(skeleton))


def offer_molang_inputs(clip: FileClip, rig: TargetRig) -> None:
    """List the queries and variables that the clip uses among the model's preview inputs."""
    used_names: set[str] = set()
    for channel in clip.channels:
        for expression in channel.expressions:
            used_names |= expression.names()
    molang.add_preview_inputs(rig.armature, used_names)


def _last_frame(length: float, fps: float) -> float:
    """Return the frame on which a clip of `length` seconds ends."""
    nearest_frame = round(length * fps)
    if abs(length - nearest_frame / fps) < _TIME_ROUNDING:
        return nearest_frame
    return length * fps


def _store_playback(clip: FileClip, is_endless: bool, action: RigAction) -> None:
    action.action.use_cyclic = clip.loop is Loop.LOOP
    stored = settings.of_action(action.action)
    stored.loop = clip.loop
    if clip.language is not Language.BEDROCK:
        stored.written_for = clip.language
    stored.endless = is_endless
    stored.override_previous_animation = clip.override_previous_animation
    for field, text in clip.molang.items():
        setattr(stored, field, text)
    if clip_identifier("", action.action.name) != clip.identifier:
        stored.identifier = clip.identifier


def _joints_tied_to_molang(clip: FileClip, game_rig: GameRig) -> set[int]:
    """Return the joints whose rotation must be kept as text, even if it has no Molang of its own.

    The keys of a bone that rotates relative to the entity undo the rotations of its ancestors. If one of those
    rotations is Molang, then Preview Molang needs all of them to work out the keys again.
    """
    rotations = {}
    relative_joints = []
    for name, track in clip.bones.items():
        joint = game_rig.joint_index(name)
        if joint is None:
            continue
        if "rotation" in track.channels:
            rotations[joint] = track.channels["rotation"]
        if track.relative_to_entity:
            relative_joints.append(joint)

    tied: set[int] = set()
    for joint in relative_joints:
        chain = [joint]
        while (parent := game_rig.skeleton.parents[chain[-1]]) != NO_PARENT:
            chain.append(parent)
        rotated = [link for link in chain if link in rotations]
        if any(rotations[link].expressions for link in rotated):
            tied.update([joint, *rotated])
    return tied


def _store_events(clip: FileClip, fps: float, action: RigAction) -> None:
    """Store each event with a pose marker on the nearest frame. The events of one frame share their marker."""
    marker_names: dict[int, str] = {}
    for time, event in clip.events:
        frame = min(max(round(time * fps), -LONGEST_CLIP), LONGEST_CLIP)
        if frame not in marker_names:
            stem = (event.effect or "script")[:_LONGEST_MARKER_STEM]
            marker_names[frame] = f"{stem}_{frame}"
            action.action.pose_markers.new(marker_names[frame]).frame = frame
        stored = settings.of_action(action.action).events.add()
        stored.kind = event.kind
        stored.marker = marker_names[frame]
        stored.offset = time * fps - frame
        stored.effect = event.effect
        stored.locator = event.locator
        stored.script = event.script
        stored.bind_to_actor = event.bind_to_actor
        stored.foreign = settings.json_to_store(event.foreign)
