"""Reads and checks the clips of a file as GeckoLib loads them."""

from collections.abc import Collection, Iterator

from ...files.json_node import Node, as_number
from ...model.clip import Loop
from ...molang.channels import Channel, is_easing
from ...molang.language import Language
from ...molang.lint import geckolib_surprise
from ...report import codes
from ...report.findings import BlockrigError, Finding, Report
from .animation.read import FileClip, read_clip, with_file_fields
from .merge import MOLANG_FIELDS

_IGNORED_CLIP_FIELDS = (*MOLANG_FIELDS, "override_previous_animation")


def loaded_clips(document: Node, report: Report) -> list[FileClip]:
    """Return the clips that GeckoLib loads from a file. Each one that it skips gets a warning."""
    clips = []
    for identifier, node in document["animations"].members():
        if clip := loaded_clip(identifier, node, report):
            clips.append(clip)
    return with_file_fields(clips, document)


def loaded_clip(identifier: str, node: Node, report: Report) -> FileClip | None:
    """Return the clip, and warn of what plays otherwise than it is written. Return None if GeckoLib skips it."""
    try:
        clip = read_clip(identifier, node, Language.GECKOLIB)
    except BlockrigError as error:
        for fault in error.report.errors:
            template = 'GeckoLib cannot play the clip "{clip}", so it is left out. {reason}'
            args = {"clip": identifier, "reason": fault.message}
            report.add(codes.CLIP_SKIPPED(template, args=args, file=fault.file, path=fault.path))
        return None
    report.add(*_surprises(clip))
    loop = node["loop"].value
    if isinstance(loop, str) and clip.loop is Loop.ONCE and loop not in ("false", "play_once"):
        finding = node["loop"].finding(
            'Only a mod\'s code can give the loop type "{loop}" a meaning, so "{clip}" is read as playing once.',
            codes.PLAYS_DIFFERENTLY,
            args={"loop": loop, "clip": identifier},
            remedy="If you change this clip, set its loop type in the exported file again.",
        )
        report.add(finding)
    return clip


def check_animations(document: Node) -> Iterator[Finding]:
    """Yield a finding for everything in an animation file that GeckoLib refuses, ignores or misreads."""
    for identifier, node in document["animations"].members():
        try:
            clip = read_clip(identifier, node, Language.GECKOLIB)
        except BlockrigError as error:
            yield from error.report.findings
            continue
        yield from map(ignored_field_finding, ignored_fields(clip))
        yield from _surprises(clip)
        yield from check_event_lists(node)


def ignored_field_finding(field: Node) -> Finding:
    """Return the warning for a field of a clip or of a bone that GeckoLib does not apply."""
    template = 'GeckoLib ignores "{field}", so it has no effect in the game.'
    remedy = "Remove the field, unless the file is also used in Bedrock."
    args = {"field": field.path.rpartition(".")[2]}
    return field.finding(template, codes.UNSUPPORTED_SETTING, args=args, remedy=remedy)


def miscased_tracks(tracks: Node, bones: Collection[str]) -> Iterator[Finding]:
    """Yield a warning for each member of a clip's "bones" that has the name of one of `bones` in another case."""
    spellings = {bone.lower(): bone for bone in bones}
    for name, track in tracks.members():
        if name not in bones and name.lower() in spellings:
            yield track.finding(
                'GeckoLib tells capital letters from small ones, so the keys for "{track}" do not move "{bone}".',
                codes.UNUSED_TRACK,
                args={"track": name, "bone": spellings[name.lower()]},
                remedy="In the animation file, spell the name as the model does.",
            )


def ignored_fields(clip: FileClip) -> list[Node]:
    """Return the fields of a clip and of its tracks that do nothing in GeckoLib."""
    fields = [clip.node[name] for name in _IGNORED_CLIP_FIELDS]
    fields += [track["relative_to"] for _, track in clip.node["bones"].members()]
    return [field for field in fields if field and field.value is not False]


def _surprises(clip: FileClip) -> Iterator[Finding]:
    for channel in clip.channels:
        if not channel.is_in_order:
            yield channel.node.finding(
                "These keys are not in the order of their times, so the bone jumps in GeckoLib 4, which reads them in "
                "the order of the file.",
                codes.PLAYS_DIFFERENTLY,
                remedy="Sort the keys by time.",
            )
        yield from _unknown_easings(channel)
        if channel.expressions:
            yield from _misread_molang(channel)


def _unknown_easings(channel: Channel) -> Iterator[Finding]:
    if not isinstance(channel.node.value, dict):
        return
    for stamp, key in channel.node.value.items():
        for field in ("easing", "lerp_mode"):
            if isinstance(key, dict) and field in key and not is_easing(key[field]):
                yield channel.node[stamp][field].finding(
                    'GeckoLib has no easing "{name}", so the bone moves to this key at an even pace.',
                    codes.PLAYS_DIFFERENTLY,
                    args={"name": key[field]},
                    remedy='Use one such as "easeInSine", unless the mod\'s code registers this one.',
                )


def _misread_molang(channel: Channel) -> Iterator[Finding]:
    for value in channel.values:
        is_molang = isinstance(value.value, str) and as_number(value.value) is None
        if is_molang and (surprise := geckolib_surprise(value.value)):
            yield value.finding(
                "This Molang does not play as it is written. {reason}",
                codes.PLAYS_DIFFERENTLY,
                args={"reason": surprise},
                remedy='Write numbers as in "0.5", put inner conditions in parentheses, and leave out "return".',
            )


def check_event_lists(clip: Node) -> Iterator[Finding]:
    """Yield a finding for each time at which a clip has a list of events."""
    remedy = "Give each its own time, or import the file and export it again."
    for _, scripts in clip["timeline"].members():
        if isinstance(scripts.value, list) and len(scripts.value) > 1:
            template = "Several scripts share this time, which makes GeckoLib 5.5 fail to load the whole file."
            yield scripts.finding(template, codes.PLAYS_DIFFERENTLY, remedy=remedy)
    for field in ("sound_effects", "particle_effects"):
        for _, effects in clip[field].members():
            if isinstance(effects.value, list):
                template = "GeckoLib reads one effect at each time, so it cannot load a clip that has a list of them."
                yield effects.finding(template, remedy=remedy)
