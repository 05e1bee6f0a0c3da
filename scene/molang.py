"""Molang that is stored on an action: its text, and whether its preview keys are still untouched."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bpy.types import Action, FCurve, Object

from ..core.files.json_node import Node, as_number
from ..core.linalg.arrays import rounded
from ..core.molang.channels import PROPERTIES, read_channel
from ..core.molang.parser import full_name
from ..core.molang.preview import Preview, settable
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from . import compat, focus, settings
from .armatures import data_of
from .build.keyframes import new_clip_action
from .read import fcurves, meshes
from .read.actions import RigAction
from .read.clips import frame_rate
from .settings import BlockrigExpression

PREVIEW_SECONDS = 2


def new_clip(armature: Object) -> Action:
    clip = new_clip_action("molang", armature, 0, round(PREVIEW_SECONDS * frame_rate(armature)))
    stored = settings.of_action(clip.action)
    stored.loop, stored.endless = "LOOP", True
    focus.play(armature, clip)
    return clip.action


def curves_of(action: RigAction, bone: str, channel: str) -> list[FCurve]:
    wanted = [(bone, name) for name in (*PROPERTIES[channel], *["rotation_axis_angle"] * (channel == "rotation"))]
    return [curve for curve in compat.curves_of(action.action, action.slot) if fcurves.target_of(curve) in wanted]


def fingerprint(previews: list[FCurve]) -> str:
    digest = hashlib.sha256()
    for curve in sorted(previews, key=lambda curve: (fcurves.target_of(curve)[1], curve.array_index)):
        digest.update(repr((curve.array_index, curve.mute, len(curve.modifiers))).encode())
        digest.update(meshes.read_floats(curve.keyframe_points, "co", 2).tobytes())
        digest.update(meshes.read_ints(curve.keyframe_points, "interpolation").tobytes())
    return digest.hexdigest()[:16] if previews else ""


def _components(value: Any) -> list[str]:
    """Of a channel without keys; else three blanks."""
    value = value.get("vector") if isinstance(value, dict) else value
    parts = value if isinstance(value, list) else [value]
    return (
        [str(part) for part in (parts * 3)[:3]]
        if all(isinstance(part, str | int | float) for part in parts)
        else [""] * 3
    )


def store(expression: BlockrigExpression, value: Any) -> None:
    expression.imported = json.dumps(value)
    expression.x, expression.y, expression.z = _components(value)


def value_of(expression: BlockrigExpression) -> Any:
    """The channel as a file would have it."""
    typed = [expression.x, expression.y, expression.z]
    if expression.imported and typed == _components(imported := json.loads(expression.imported)):
        return imported
    texts = [text.strip() or str(int(expression.channel == "scale")) for text in typed]
    return [text if (number := as_number(text)) is None else rounded(number, 9) for text in texts]


def mark_previewed(action: RigAction, expression: BlockrigExpression) -> None:
    expression.previewed = json.dumps(value_of(expression))
    expression.fingerprint = fingerprint(curves_of(action, expression.bone, expression.channel))


def bone_of(armature: Object, action: RigAction, expression: BlockrigExpression) -> str | None:
    """Blender renames a bone in its curves but not in our settings, so a renamed one is known by its keys."""
    names = list(data_of(armature).bones.keys())
    if expression.bone in names:
        return str(expression.bone)
    stated = {each.bone for each in settings.of_action(action.action).expressions if each.channel == expression.channel}
    alike = (
        name for name in names if fingerprint(curves_of(action, name, expression.channel)) == expression.fingerprint
    )
    return next((name for name in alike if expression.fingerprint and name not in stated), None)


def untouched(
    armature: Object, action: RigAction, spell: Callable[[Any], Any] | None, report: Report
) -> dict[tuple[str, str], Any]:
    """By bone and channel, the Molang to write instead of keys."""
    kept, clip = {}, action.action.name
    for expression in settings.of_action(action.action).expressions:
        if (bone := bone_of(armature, action, expression)) is None:
            message = f'"{clip}" has Molang for "{expression.bone}", which is no bone of the model.'
            report.add(codes.UNKNOWN_BONE(message, clip=clip))
            continue
        value, what = value_of(expression), f'In "{clip}", the {expression.channel} of "{bone}"'
        try:
            read_channel(Node(value, Path(clip), f"{bone}.{expression.channel}"))
        except BlockrigError as error:
            report.merge(error.report)
            continue
        is_edited = fingerprint(curves_of(action, bone, expression.channel)) != expression.fingerprint
        if json.dumps(value) != expression.previewed:
            report.add(codes.MOLANG_NOT_PREVIEWED(f"{what} does not show its Molang yet.", bone=bone, clip=clip))
        if spell and not is_edited and (spelled := spell(value)) is not None:
            kept[bone, expression.channel] = spelled
        else:
            why = "its keys were edited" if is_edited else "this target cannot read it"
            report.add(codes.MOLANG_REPLACED(f"{what} is keys instead of Molang, as {why}.", bone=bone, clip=clip))
    return kept


def preview_of(armature: Object) -> Preview:
    stored = settings.of_model(armature)
    inputs = {full_name(each.name): each.value for each in stored.molang_inputs if each.value.strip()}
    return Preview(inputs, stored.molang_script)


def offer_inputs(armature: Object, names: set[str]) -> None:
    inputs = settings.of_model(armature).molang_inputs
    for name in settable(names):
        if name not in inputs:
            inputs.add().name = name
