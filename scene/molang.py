"""The Molang that is stored on an action, and the keys that preview it.

Blender cannot run Molang. An action therefore stores an expression for one channel (position, rotation or scale) of
one bone, and has ordinary keys that show what the expression does. The expression also stores a fingerprint of those
keys. While the keys match it, an export writes the Molang. Once the user edits them, it writes the keys.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bpy.types import Action, FCurve, Object

from ..core.files.json_node import Node, as_number
from ..core.linalg.arrays import rounded
from ..core.molang.channel_translation import read_channel_as
from ..core.molang.channels import POSE_BONE_PROPERTIES, Channel
from ..core.molang.language import Language
from ..core.molang.parser import full_name
from ..core.molang.preview import PreviewEntity, settable_names
from ..core.molang.translation import Untranslatable, inputs_of, outputs_of
from ..core.report import codes
from ..core.report.findings import BlockrigError, Finding, Report
from ..core.report.templates import listed
from . import compat, focus, settings
from .armatures import data_of
from .build.keyframes import new_clip_action
from .read import fcurves, meshes
from .read.actions import RigAction
from .read.clips import frame_rate
from .settings import BlockrigExpression

PREVIEW_SECONDS = 2
"""The length of the preview of a clip that has no length of its own."""
_FINGERPRINT_DIGITS = 16
_TYPED_NUMBER_DECIMALS = 9


def new_clip(armature: Object) -> Action:
    """Create an empty, endless clip for Molang, make it the armature's active action, and return it."""
    clip = new_clip_action("molang", armature, 0, round(PREVIEW_SECONDS * frame_rate(armature)))
    stored = settings.of_action(clip.action)
    stored.loop = "LOOP"
    stored.endless = True
    focus.play(armature, clip)
    return clip.action


def curves_of(action: RigAction, bone: str, channel: str) -> list[FCurve]:
    """Return the action's F-curves for a bone's "position", "rotation" or "scale", including muted ones."""
    properties = fcurves.ROTATION_PROPERTIES if channel == "rotation" else POSE_BONE_PROPERTIES[channel]
    wanted = [(bone, name) for name in properties]
    return [curve for curve in compat.curves_of(action.action, action.slot) if fcurves.target_of(curve) in wanted]


def _fingerprint(action: RigAction, bone: str, channel: str) -> str:
    """Return a hash of a channel's keys, or "" if it has no curves. It does not depend on the bone's name.

    .blend files store this hash, so the way that it is computed must never change.
    """
    curves = curves_of(action, bone, channel)
    if not curves:
        return ""
    digest = hashlib.sha256()
    for curve in sorted(curves, key=lambda curve: (fcurves.target_of(curve)[1], curve.array_index)):
        digest.update(repr((curve.array_index, curve.mute, len(curve.modifiers))).encode())
        digest.update(meshes.read_floats(curve.keyframe_points, "co", 2).tobytes())
        digest.update(meshes.read_ints(curve.keyframe_points, "interpolation").tobytes())
    return digest.hexdigest()[:_FINGERPRINT_DIGITS]


def store_imported(expression: BlockrigExpression, value: Any) -> None:
    """Store the JSON of an imported channel in `expression`, and fill in its X, Y and Z fields."""
    expression.imported = json.dumps(value)
    expression.x, expression.y, expression.z = _field_texts(value)


def _field_texts(value: Any) -> list[str]:
    """Return the texts of the X, Y and Z fields for a channel's JSON. They are empty if the channel has keyframes."""
    if isinstance(value, dict):
        value = value.get("vector")
    components = value if isinstance(value, list) else [value]
    if not all(isinstance(component, str | int | float) for component in components):
        return ["", "", ""]
    # A single value stands for all three axes.
    return [str(component) for component in (components * 3)[:3]]


def value_of(expression: BlockrigExpression) -> Any:
    """Return the channel as JSON for an animation file. It is the imported JSON until the user edits a field."""
    texts = [expression.x, expression.y, expression.z]
    if expression.imported:
        imported = json.loads(expression.imported)
        if texts == _field_texts(imported):
            return imported

    rest_value = "1" if expression.channel == "scale" else "0"
    components = []
    for typed in texts:
        text = typed.strip() or rest_value
        number = as_number(text)
        components.append(text if number is None else rounded(number, _TYPED_NUMBER_DECIMALS))
    return components


def mark_previewed(action: RigAction, expression: BlockrigExpression) -> None:
    """Record that the channel's current keys are the preview of the expression's current text."""
    expression.previewed = _preview_source(action, expression)
    expression.fingerprint = _fingerprint(action, expression.bone, expression.channel)


def is_previewed(action: RigAction, expression: BlockrigExpression) -> bool:
    """Return whether the expression's text has not changed since its keys were made."""
    return bool(_preview_source(action, expression) == expression.previewed)


def language_of(action: RigAction) -> Language:
    """Return whose rules the action's Molang follows."""
    return Language(settings.of_action(action.action).written_for)


def _preview_source(action: RigAction, expression: BlockrigExpression) -> str:
    """Return a text that changes whenever the expression needs a new preview."""
    text = json.dumps(value_of(expression))
    language = language_of(action)
    return text if language is Language.BEDROCK else f"{language} {text}"


def bone_of(armature: Object, action: RigAction, expression: BlockrigExpression) -> str | None:
    """Return the current name of the expression's bone, or None if the armature has no such bone.

    Renaming a bone updates its F-curves but not Blockrig's settings, so a renamed bone is found by its preview keys.
    """
    names = list(data_of(armature).bones.keys())
    if expression.bone in names:
        return str(expression.bone)
    if not expression.fingerprint:
        return None
    expressions = settings.of_action(action.action).expressions
    taken = {other.bone for other in expressions if other.channel == expression.channel}
    for name in names:
        if name not in taken and _fingerprint(action, name, expression.channel) == expression.fingerprint:
            return name
    return None


def channels_to_export(
    armature: Object, action: RigAction, spell: Callable[[Channel], Any] | None, report: Report
) -> dict[tuple[str, str], Any]:
    """Return the Molang to write in place of keys, by bone and channel, and report any that becomes keys.

    `spell` returns a channel's JSON as the target reads it. If it raises `Untranslatable`, a channel that depends on
    time alone becomes keys, and any other is an error. Without `spell`, all Molang becomes keys.
    """
    clip = action.action.name
    to_write = {}
    read_by_written: set[str] = set()
    unwritten = []
    for expression in settings.of_action(action.action).expressions:
        name = expression.channel
        bone = bone_of(armature, action, expression)
        if bone is None:
            report.add(_unknown_bone(clip, expression.bone))
            continue
        try:
            channel = read_channel_as(Node(value_of(expression), Path(clip), f"{bone}.{name}"), language_of(action))
        except BlockrigError as error:
            report.merge(error.report)
            continue
        has_preview = is_previewed(action, expression)
        if not has_preview:
            report.add(_not_previewed(clip, bone, name))
        if _fingerprint(action, bone, name) != expression.fingerprint:
            report.add(_keys_were_edited(clip, bone, name))
        elif spell is None:
            report.add(_target_cannot_read(clip, bone, name))
        else:
            try:
                to_write[bone, name] = spell(channel)
                read_by_written.update(*map(inputs_of, channel.expressions))
            except Untranslatable as error:
                unwritten.append((bone, name, channel, has_preview, str(error)))
    for bone, name, channel, has_preview, reason in unwritten:
        report.add(_keys_in_place(clip, bone, name, channel, has_preview, read_by_written, reason))
    return to_write


def _keys_in_place(
    clip: str, bone: str, name: str, channel: Channel, has_preview: bool, read_by_others: set[str], reason: str
) -> Finding:
    """Return the note that the preview's keys replace Molang which the target lacks, or the error that they cannot."""
    inputs = {used for tree in channel.expressions for used in inputs_of(tree)}
    outputs = {used for tree in channel.expressions for used in outputs_of(tree)} & read_by_others
    args = {"clip": clip, "bone": bone, "channel": name, "names": listed(sorted(inputs or outputs)), "reason": reason}
    remedy = None
    if inputs:
        template = (
            'In the clip "{clip}", the Molang for the {channel} of "{bone}" cannot be written for this Target. Keys '
            "cannot replace it, because it depends on {names}. {reason}"
        )
    elif outputs:
        template = (
            'In the clip "{clip}", the Molang for the {channel} of "{bone}" cannot be written for this Target. Keys '
            "cannot replace it, because it sets {names} for another channel. {reason}"
        )
    elif not has_preview:
        template = (
            'In the clip "{clip}", the Molang for the {channel} of "{bone}" cannot be written for this Target, and '
            "there are no keys yet to replace it. {reason}"
        )
        remedy = "Click Preview Molang in the clip's Molang section."
    else:
        template = (
            'In the clip "{clip}", the Molang for the {channel} of "{bone}" is exported as the keys of its preview. '
            "{reason}"
        )
        return codes.MOLANG_REPLACED(template, args=args, remedy="", bone=bone, clip=clip)
    return codes.MOLANG_UNSUPPORTED(template, args=args, remedy=remedy, bone=bone, clip=clip)


def _unknown_bone(clip: str, bone: str) -> Finding:
    template = 'The clip "{clip}" has Molang for "{bone}", which is not a bone of the model, so it is left out.'
    remedy = "In the clip's Molang section, pick one of the model's bones or remove the channel."
    return codes.UNKNOWN_BONE(template, args={"clip": clip, "bone": bone}, remedy=remedy, clip=clip)


def _not_previewed(clip: str, bone: str, channel: str) -> Finding:
    template = (
        'In the clip "{clip}", the Molang for the {channel} of "{bone}" has not been previewed since it was changed. '
        "The keys in Blender do not show what it does."
    )
    args = {"clip": clip, "bone": bone, "channel": channel}
    return codes.MOLANG_NOT_PREVIEWED(template, args=args, bone=bone, clip=clip)


def _keys_were_edited(clip: str, bone: str, channel: str) -> Finding:
    template = (
        'In the clip "{clip}", the keys for the {channel} of "{bone}" were edited, so they are exported in place of '
        "the Molang."
    )
    args = {"clip": clip, "bone": bone, "channel": channel}
    remedy = (
        "To export the Molang again, click Preview Molang in the clip's Molang section. That replaces the edited keys."
    )
    return codes.MOLANG_REPLACED(template, args=args, remedy=remedy, bone=bone, clip=clip)


def _target_cannot_read(clip: str, bone: str, channel: str) -> Finding:
    template = (
        'In the clip "{clip}", the chosen Target cannot read the Molang for the {channel} of "{bone}", so the '
        "keys of its preview are exported in its place."
    )
    args = {"clip": clip, "bone": bone, "channel": channel}
    return codes.MOLANG_REPLACED(template, args=args, remedy="", bone=bone, clip=clip)


def preview_of(armature: Object) -> PreviewEntity:
    """Return the model's Preview Inputs and Script, which give queries and variables their values in a preview."""
    stored = settings.of_model(armature)
    inputs = {full_name(item.name): item.value for item in stored.molang_inputs if item.value.strip()}
    return PreviewEntity(inputs, stored.molang_script)


def add_preview_inputs(armature: Object, names: set[str]) -> None:
    """Add an empty field to the model's Preview Inputs for each of these Molang names that the user can set."""
    inputs = settings.of_model(armature).molang_inputs
    for name in settable_names(names):
        if name not in inputs:
            inputs.add().name = name
