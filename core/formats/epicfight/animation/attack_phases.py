"""Writes the phases of an attack as an argument of the clip's constructor."""

import re
from collections.abc import Collection

from .... import names
from ....linalg.arrays import rounded
from ....report import codes
from ....report.findings import BlockrigError
from ..dialects import Dialect
from ..settings import PHASE_TIMES, EpicFightClip, Phase
from .markers import TIME_DECIMALS, Section, times_of

_HAND_CLASS = "net.minecraft.world.InteractionHand"
_JOINT_CLASS = "yesman.epicfight.api.animation.Joint"
_COLLIDER_PACKAGE = "yesman.epicfight.api.collider"
_TOOL_JOINTS = {"MAIN_HAND": "Tool_R", "OFF_HAND": "Tool_L"}
_REQUIRED_MARKS = {"pre_delay": "Hit Starts", "contact": "Hit Ends"}
"""The two times that every phase needs, with the labels of their settings."""
_RESERVED_CHARACTERS = re.compile(r"[\s.#,()\[\]]")
"""Matches what a joint's name cannot contain, because a command has no quoting."""
_BOX_DECIMALS = 4


def seconds_argument(seconds: float) -> str:
    """Return a time as a float argument of a constructor, such as "0.15#F"."""
    return f"{float(rounded(seconds, TIME_DECIMALS))}#F"


def phases_argument(clip: EpicFightClip, armature: str, joints: Collection[str], dialect: Dialect) -> str:
    """Return the array of the clip's phases. Raise `BlockrigError` if a marker, a joint or a collider is wrong.

    `armature` is the id of the armature that the clip plays on, and `joints` has that armature's joints.
    """
    phases = clip.format_settings.phases or (_phase_from_marker_names(clip),)
    marked = [_marked_times(clip, phase, number) for number, phase in enumerate(phases, 1)]
    written = []
    previous_end = 0.0
    for index, phase in enumerate(phases):
        following = marked[index + 1] if index + 1 < len(phases) else None
        times = _all_times(clip, marked[index], previous_end, following)
        _check_order(clip, times, index + 1)
        previous_end = times[-1]
        arguments = [
            *map(seconds_argument, times),
            f"{phase.hand}#{_HAND_CLASS}",
            f"{armature}.{_collider_joint(clip, phase, index + 1, joints)}#{_JOINT_CLASS}",
            _collider_argument(clip, phase, dialect),
        ]
        written.append(f"({','.join(arguments)})")
    return f"[{','.join(written)}]#{dialect.class_package}.AttackAnimation$Phase"


def _phase_from_marker_names(clip: EpicFightClip) -> Phase:
    """Return a phase made of the markers that are named after its times, such as "pre_delay" or "Pre Delay"."""
    marker_by_letters = {_letters_of(name): name for name in clip.format_settings.markers}
    return Phase(tuple(marker_by_letters.get(_letters_of(mark), "") for mark in PHASE_TIMES))


def _letters_of(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _marked_times(clip: EpicFightClip, phase: Phase, number: int) -> dict[str, float]:
    """Return those times of a phase that have a marker, in seconds, by the mod's name for each."""
    times = {}
    for mark, marker in zip(PHASE_TIMES, phase.markers, strict=True):
        if marker:
            times[mark] = times_of(clip, marker, Section.PHASES)[0]
        elif mark in _REQUIRED_MARKS and mark in clip.format_settings.markers:
            times[mark] = times_of(clip, mark, Section.PHASES)[0]
        elif mark in _REQUIRED_MARKS:
            raise BlockrigError(
                codes.BAD_MARKER(
                    'Phase {number} of the attack "{clip}" has no marker for {setting}, and none is named "{mark}".',
                    args={"number": number, "clip": clip.source, "setting": _REQUIRED_MARKS[mark], "mark": mark},
                    remedy="In the clip's Phases, click Suggest Phases or Add Phase, or choose a marker in the phase.",
                    clip=clip.source,
                )
            )
    return times


def _all_times(
    clip: EpicFightClip, marked: dict[str, float], previous_end: float, following: dict[str, float] | None
) -> list[float]:
    """Return the six times of a phase in seconds, with a default for each one that has no marker.

    `following` has the marked times of the next phase, or is None for the last phase.
    """
    if "end" in marked:
        end = marked["end"]
    elif following is None:
        end = rounded(clip.length, TIME_DECIMALS)
    elif "start" in following:
        end = following["start"]
    else:
        end = marked.get("recovery", marked["contact"])
    times = {"start": previous_end, "antic": marked["pre_delay"], "recovery": end, "end": end} | marked
    return [times[mark] for mark in PHASE_TIMES]


def _check_order(clip: EpicFightClip, times: list[float], number: int) -> None:
    if times != sorted(times):
        raise BlockrigError(
            codes.BAD_MARKER(
                'The times of phase {number} of the attack "{clip}" are out of order: {times} seconds.',
                args={"number": number, "clip": clip.source, "times": ", ".join(map(str, times))},
                remedy="Move its markers into the order Start, Anticipation, Hit Starts, Hit Ends, Recovery, End. "
                "Under Phases, a frame that is too early is red.",
                clip=clip.source,
            )
        )


def _collider_joint(clip: EpicFightClip, phase: Phase, number: int, joints: Collection[str]) -> str:
    """Return the name of the joint that carries the collider of a phase."""
    joint = phase.joint or _TOOL_JOINTS[phase.hand]
    if joint not in joints:
        template = 'Phase {number} of the attack "{clip}" hits with "{joint}", but the armature has no such joint.'
        remedy = "Choose the phase's Joint in the clip's Phases."
    elif _RESERVED_CHARACTERS.search(joint):
        template = 'Phase {number} of the attack "{clip}" hits with "{joint}", but a constructor cannot hold that name.'
        remedy = "Rename the bone so that it has no spaces, dots, commas, brackets or #."
    else:
        return joint
    args = {"number": number, "clip": clip.source, "joint": joint}
    raise BlockrigError(codes.UNKNOWN_JOINT(template, args=args, remedy=remedy, clip=clip.source))


def _collider_argument(clip: EpicFightClip, phase: Phase, dialect: Dialect) -> str:
    if phase.box:
        box = ",".join(f"{float(rounded(value, _BOX_DECIMALS))}#D" for value in phase.box)
        if phase.box_count > 1:
            return f"({phase.box_count}#I,{box})#{_COLLIDER_PACKAGE}.MultiOBBCollider"
        return f"({box})#{_COLLIDER_PACKAGE}.OBBCollider"
    if not phase.collider:
        return f"null#{_COLLIDER_PACKAGE}.Collider"

    preset = names.qualified(phase.collider, dialect.namespace)
    if not names.is_game_id(preset):
        raise BlockrigError(
            codes.BAD_IDENTIFIER(
                'The Collider "{collider}" in the Phases of "{clip}" is not an id that Minecraft accepts.',
                args={"collider": preset, "clip": clip.source},
                remedy="Name a preset in lower case, such as epicfight:sword, or clear the field.",
                clip=clip.source,
            )
        )
    return f"{preset}#{_COLLIDER_PACKAGE}.Collider"
