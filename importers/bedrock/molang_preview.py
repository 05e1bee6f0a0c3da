"""Preview Molang: keys the Molang channels of actions anew, from their stored text and the model's inputs."""

from pathlib import Path

from bpy.types import Object

from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.formats.bedrock.animation.read import FileClip, read_clip
from ...core.formats.bedrock.animation.to_keyframes import ClipBaker
from ...core.model.clip import LONGEST_CLIP
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...scene import armatures, molang, settings
from ...scene.build.keyframes import set_frame_range
from ...scene.read.actions import RigAction, own_actions
from ..rollback import all_or_nothing
from ..target_rig import TargetRig
from .animation import game_rig_of, offer_molang_inputs


def preview_molang(wanted: Object | str | None, action_name: str | None) -> Report:
    """Key the action of this name, or every action of the model, and return the report. Raise on errors."""
    with all_or_nothing() as (report, _):
        rig = TargetRig(armatures.choose(wanted), report)
        actions = [action for action in own_actions(rig.armature) if action_name in (None, action.action.name)]
        if action_name and not actions:
            args = {"action": action_name, "armature": rig.armature.name}
            report.add(codes.UNKNOWN_ACTION('No action named "{action}" moves "{armature}".', args=args))
        actions = [action for action in actions if settings.of_action(action.action).expressions]
        if actions:
            _key_actions(actions, rig)
    return report


def _key_actions(actions: list[RigAction], rig: TargetRig) -> None:
    # All keys are worked out before any is written, because the old keys cannot be put back after an error.
    game_rig = game_rig_of(rig)
    baked = []
    for action in actions:
        first_frame, last_frame = action.frame_range
        length = min(last_frame - first_frame, LONGEST_CLIP) / rig.fps
        clip = _clip_of_expressions(action, rig.armature, length)
        baker = ClipBaker(clip, game_rig, molang.preview_of(rig.armature), rig.fps, length, first_frame)
        baked.append((action, clip, baker.keys(rig.report)))
    if not rig.report.ok:
        return

    for action, clip, keys in baked:
        # A constant expression gets a single key, after which the keys would not tell the action's length.
        set_frame_range(action.action, *action.frame_range)
        rig.write_keys(action, keys)
        for expression in settings.of_action(action.action).expressions:
            molang.mark_previewed(action, expression)
        offer_molang_inputs(clip, rig)


def _clip_of_expressions(action: RigAction, armature: Object, length: float) -> FileClip:
    """Return the action's Molang channels as a clip of `length` seconds, as if they had been read from a file."""
    stored = settings.of_action(action.action)
    name = action.action.name
    tracks: Json = {}
    for expression in stored.expressions:
        bone = molang.bone_of(armature, action, expression)
        if not bone:
            template = 'The clip "{clip}" has Molang for "{bone}", but the model has no bone of that name.'
            remedy = "In the clip's Molang section, pick one of the model's bones or remove the channel."
            raise BlockrigError(codes.BAD_MOLANG(template, args={"clip": name, "bone": expression.bone}, remedy=remedy))
        # The bone may have been renamed since the expression was stored.
        expression.bone = bone
        track = tracks.setdefault(bone, {})
        track[expression.channel] = molang.value_of(expression)
        if bone in stored.relative_to_entity:
            track["relative_to"] = {"rotation": "entity"}
    fields = {
        "bones": tracks,
        "animation_length": 0.0 if stored.endless else length,
        "anim_time_update": stored.anim_time_update or None,
    }
    return read_clip(name, Node(fields, Path(name)), molang.language_of(action))
