"""Gives a written clip the clock and the ending that its role needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....files.json_read import Json
from ....files.key_tables import TimedVectors
from ....model.clip import Loop
from ....model.clip_roles import GAITS, LOOPING, Role
from ....report import codes
from ....report.findings import Finding
from ..animation.settings import BedrockClip
from ..animation.write import AT_REST, LOOP_VALUES
from .conditions import DISTANCE_PER_BLOCK, EXTRA_DISTANCE
from .masks import channels_of
from .role_controllers import ACTS
from .stride import Footing, Stride

CLOCK = "anim_time_update"
_DISTANCE = f"(query.modified_distance_moved + ({EXTRA_DISTANCE} ?? 0))"
_DEATH_SECONDS = 1.0
"""The game removes a mob this long after its death."""
_NEAR_REST = 0.01
_HALF_TURN = 180


def may_go_by_distance(clip: BedrockClip) -> bool:
    """Return whether the clip is a gait whose clock the user has left to Blockrig."""
    settings = clip.format_settings
    if settings.role not in GAITS or CLOCK in settings.molang or clip.loop is not Loop.LOOP or not clip.length:
        return False
    # Under a Play When, the mob need not be moving. Molang has a pace of its own.
    return bool(settings.stride) or not (settings.condition or settings.expressions)


def with_role_fields(content: Json, clip: BedrockClip, measured: Stride | None) -> Json:
    """Return a written clip whose clock goes by the distance, or that holds its last pose, if its role needs that."""
    settings = clip.format_settings
    stride = settings.stride or (measured.blocks if measured else 0)
    if may_go_by_distance(clip) and stride and "animation_length" in content:
        factor = content["animation_length"] / (stride * DISTANCE_PER_BLOCK)
        clock = f"{_DISTANCE} * {np.format_float_positional(factor, 5, fractional=False, trim='-')}"
        head = {key: content[key] for key in ("loop", "animation_length")}
        return head | {CLOCK: clock} | content
    is_one_shot = settings.role is not None and settings.role not in LOOPING and not settings.condition
    if is_one_shot and clip.loop is Loop.ONCE and clip.loop_is_guessed and not _ends_at_rest(content):
        # Otherwise the clip would stop adding to the pose before it has faded out.
        return content | {"loop": LOOP_VALUES[Loop.HOLD]}
    return content


def has_role_fields(content: Any, clip: BedrockClip) -> bool:
    """Return whether a clip in a file has what `with_role_fields` gives it."""
    if not isinstance(content, dict):
        return False
    if clip.format_settings.role in GAITS:
        return str(content.get(CLOCK)).startswith(_DISTANCE)
    return content.get("loop") == LOOP_VALUES[Loop.HOLD]


def role_findings(clip: BedrockClip, content: Json, measured: Stride | None) -> Iterator[Finding]:
    """Yield what the user should know about the way in which a clip's role plays it. `content` is as it is written."""
    settings = clip.format_settings
    if may_go_by_distance(clip) and measured:
        yield _stride_finding(clip, measured)
    if settings.condition:
        return
    if settings.role is Role.DEATH:
        template = 'While "{clip}" plays, the game also tips the mob onto its side, which Blender does not show.'
        if clip.length > _DEATH_SECONDS + 0.05:
            template = (
                'While "{clip}" plays, the game also tips the mob onto its side. It removes the mob after one second, '
                "so the rest of the clip's {seconds} seconds will not be seen."
            )
        args = {"clip": clip.source, "seconds": f"{clip.length:.2f}"}
        yield codes.DEATH_IN_THE_GAME(template, args=args, clip=clip.source)
    if content.get("loop") is False and settings.role not in ACTS and not _ends_at_rest(content):
        template = 'The clip "{clip}" is set to play once, so at its end the mob will snap to its rest pose.'
        remedy = "Set the clip's Loop to Hold or to Loop."
        yield codes.PLAYS_ONCE(template, args={"clip": clip.source}, remedy=remedy, clip=clip.source)


def _stride_finding(clip: BedrockClip, measured: Stride) -> Finding:
    stated = clip.format_settings.stride
    args = {"clip": clip.source, "stride": f"{stated or measured.blocks:.2f}", "measured": f"{measured.blocks:.2f}"}
    if stated and measured.blocks:
        template = '"{clip}" plays once for every {stride} blocks, as its Stride says. Its feet cover {measured}.'
        return codes.STRIDE(template, args=args, remedy="To go by the feet, set its Stride to 0.", clip=clip.source)
    if stated:
        template = '"{clip}" plays once for every {stride} blocks, as its Stride says.'
        return codes.STRIDE(template, args=args, remedy="To play it by time, set its Stride to 0.", clip=clip.source)
    if measured.footing is Footing.PLANTED:
        template = 'The feet of "{clip}" cover {stride} blocks in one round, so it plays once for each such distance.'
        return codes.STRIDE(template, args=args, clip=clip.source)
    if measured.footing is Footing.BACKWARDS:
        template = (
            'The feet of "{clip}" seem to walk towards +Y, but the mob goes towards -Y, so they may slide. '
            "It plays once for every {stride} blocks."
        )
        remedy = "Turn the model to face -Y, or reverse the clip. If it looks right as it is, type its Stride."
        return codes.FEET_SLIDE(template, args=args, remedy=remedy, clip=clip.source)
    if measured.footing is Footing.TRAVELS:
        template = 'The clip "{clip}" carries the model away, so it has no stride, and plays at Blender\'s pace.'
        remedy = "The game moves the mob, so let the clip walk on the spot."
        return codes.FEET_SLIDE(template, args=args, remedy=remedy, clip=clip.source)
    template = 'No foot is planted in "{clip}", so it plays at Blender\'s pace, however fast the mob moves.'
    return codes.FEET_SLIDE(template, args=args, clip=clip.source)


def spins(content: Any) -> bool:
    """Return whether a clip in a file ends with a bone turned by half a turn or more."""
    angles = [value for channel, value in _last_values(content) if channel == "rotation" and value is not None]
    return any(max(map(abs, each)) >= _HALF_TURN for each in angles)


def _ends_at_rest(content: Json) -> bool:
    for channel, value in _last_values(content):
        if value is None or np.abs(np.subtract(value, AT_REST[channel])).max() > _NEAR_REST:
            return False
    return True


def _last_values(content: Any) -> Iterator[tuple[str, list[float] | None]]:
    """Yield the name of each channel of each bone with its last value, which is None unless it is three numbers."""
    for channel, _, value in channels_of(content):
        if isinstance(value, TimedVectors):
            value = value.numbers[-1, 1:].tolist()
        if isinstance(value, dict) and value and "post" not in value:
            value = next(reversed(value.values()))
        if isinstance(value, dict):
            value = value.get("post")
        is_numeric = isinstance(value, list) and all(isinstance(number, int | float) for number in value)
        yield channel, value if is_numeric and len(value) == 3 else None
