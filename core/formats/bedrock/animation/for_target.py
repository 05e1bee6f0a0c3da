"""Adapts what a clip holds as JSON, and not as keys in Blender, to the rules of the target."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....files.json_node import Node
from ....files.json_read import Json
from ....model.clip import Loop
from ....molang.channel_translation import read_channel_as, translated_channel
from ....molang.language import Language
from ....molang.translation import Untranslatable
from ....report import codes
from ....report.findings import BlockrigError, Finding, Report
from .settings import BedrockClip
from .write import CHANNELS

_SHOWN_DECIMALS = 2


def with_targets_rules(clip: BedrockClip, bone_names: list[str], target: Language, report: Report) -> BedrockClip:
    """Return the clip with a loop mode, and with tracks for missing bones, that mean the same to `target`."""
    settings = clip.format_settings
    if settings.language is not target:
        clip = _with_targets_loop(clip, target, report)
    fields = clip.foreign.get("bedrock", {})
    if "bones" not in fields:
        return clip
    tracks = {}
    for name, track in fields["bones"].items():
        try:
            tracks[name] = _translated_track(name, track, bone_names, settings.language, target)
        except Untranslatable as error:
            finding = codes.FIELDS_DROPPED(
                'The clip "{clip}" was imported with keys for "{bone}", which the model lacks. They are left out. '
                "{reason}",
                args={"clip": clip.source, "bone": name, "reason": error},
                remedy="If the model should have that bone, add it and import the clip again.",
                clip=clip.source,
            )
            report.add(finding)
    return replace(clip, foreign=clip.foreign | {"bedrock": fields | {"bones": tracks}})


def _with_targets_loop(clip: BedrockClip, target: Language, report: Report) -> BedrockClip:
    """Return a clip that was written for the other game. GeckoLib never ends one that has no length."""
    settings = clip.format_settings
    if clip.loop is not Loop.ONCE:
        return clip
    if target is Language.BEDROCK and (clip.length == 0 or settings.is_endless):
        return replace(clip, loop=Loop.LOOP)
    if clip.length == 0 and not settings.expressions:
        finding = codes.PLAYS_DIFFERENTLY(
            'The clip "{clip}" is set to play once, but it has no length, so GeckoLib will never end it.',
            args={"clip": clip.source},
            remedy="Give it a second key or a Manual Frame Range, or set its Loop to Hold.",
            clip=clip.source,
        )
        report.add(finding)
    return clip


def _translated_track(name: str, track: Json, bone_names: list[str], source: Language, target: Language) -> Json:
    # A file in a Bedrock pack can have keys in GeckoLib's form too.
    if source is target and "vector" not in str(track):
        return track
    if (
        source is Language.GECKOLIB
        and target is Language.BEDROCK
        and name not in bone_names
        and name.lower() in map(str.lower, bone_names)
    ):
        raise Untranslatable("Bedrock ignores capital letters, so there they would move another bone.")
    translated = {field: value for field, value in track.items() if field != "relative_to" or source is target}
    for channel in CHANNELS:
        if track.get(channel) not in (None, {}):
            try:
                keys = read_channel_as(Node(track[channel], Path(name)), source)
            except BlockrigError as error:
                raise Untranslatable(error.report.errors[0].message) from error
            translated[channel] = translated_channel(keys, target)
    return translated


def lost_endlessness(clip: BedrockClip, content: Json) -> Iterator[Finding]:
    """Yield a warning if keys that stand in for Molang give an endless clip an end, and that changes how it plays.

    `content` is the clip as it is written. If the keys themselves do not loop, the fitter reports their seam.
    """
    settings = clip.format_settings
    if not settings.is_endless or "animation_length" not in content:
        return
    if clip.loop is not Loop.LOOP or "anim_time" in str(list(settings.expressions.values())).lower():
        yield codes.PLAYS_DIFFERENTLY(
            'The clip "{clip}" is endless, but some of its Molang is exported as keys. So all of it will stop or start '
            "again after {seconds} s.",
            args={"clip": clip.source, "seconds": round(content["animation_length"], _SHOWN_DECIMALS)},
            remedy="Give the action a frame range after which it repeats, untick Endless, and click Preview Molang.",
            clip=clip.source,
        )
