"""The `constructor` block, which registers a clip with the game."""

import re
from collections.abc import Collection, Iterator

from .... import names
from ....linalg.arrays import rounded
from ....model.clip import Loop
from ....report import codes
from ....report.findings import BlockrigError, Finding
from ..dialects import EPIC_FIGHT, Dialect
from ..settings import PHASE_MARKS, ClipClass, EpicFightClip, Phase
from . import parse_constructor
from .markers import times_of

_API = "yesman.epicfight.api"
_PHASE = f"{EPIC_FIGHT.class_package}.AttackAnimation$Phase"
INERT_IN_TIEDUP = re.compile(r"(Attack|MainFrame)Animation$")
_TOOLS = {"MAIN_HAND": "Tool_R", "OFF_HAND": "Tool_L"}


def invocation_command(
    clip: EpicFightClip, identifier: str, armature: str, joints: Collection[str], dialect: Dialect
) -> str:
    settings, kind = clip.format_settings, clip.format_settings.clip_class
    if kind is ClipClass.IMPORTED:
        return _imported(clip, identifier, dialect)
    arguments = [_float(settings.transition)]
    if _takes_loop_flag(kind, dialect):
        arguments.append(f"{str(clip.loop is Loop.LOOP).lower()}#Z")
    elif kind is ClipClass.ACTION:
        arguments.append(_float(clip.length if settings.input_lock is None else settings.input_lock))
    arguments += [f"{identifier}#java.lang.String", f"{armature}#{dialect.armature_class}"]
    if kind.is_attack and kind in dialect.classes:
        arguments.append(f"[{','.join(_phases(clip, armature, joints))}]#{_PHASE}")
    return f"({','.join(arguments)})#{dialect.class_package}.{kind.java_name}"


def constructor_findings(clip: EpicFightClip, dialect: Dialect) -> Iterator[Finding]:
    kind, command = clip.format_settings.clip_class, clip.format_settings.imported_command
    is_imported = kind is ClipClass.IMPORTED
    if kind not in dialect.classes or (is_imported and dialect is not EPIC_FIGHT and INERT_IN_TIEDUP.search(command)):
        name = command.rpartition(".")[2] if is_imported else kind.java_name
        message = f'"{clip.source}" is of the class {name}, which does nothing in {dialect.target.label}.'
        yield codes.FOREIGN_CONSTRUCTOR(message, clip=clip.source)
    elif is_imported and dialect.class_package not in command:
        message = f'"{clip.source}" has no imported constructor that {dialect.target.label} knows.'
        yield codes.FOREIGN_CONSTRUCTOR(message, clip=clip.source)
    if dialect is EPIC_FIGHT and kind is ClipClass.MOVEMENT:
        message = f'Epic Fight loads the Movement clip "{clip.source}" as Static: it will not follow walking speed.'
        yield codes.MOVEMENT_PLAYS_STATIC(message, clip=clip.source)
    if not (is_imported or _takes_loop_flag(kind, dialect)) and clip.loop is Loop.LOOP and clip.length:
        message = f'"{clip.source}" is set to loop, but {kind.java_name} plays once.'
        yield codes.ACTION_NEVER_LOOPS(message, clip=clip.source)
    if clip.format_settings.phases and not kind.is_attack:
        message = f'"{clip.source}" is no attack, so its phases are left out.'
        yield codes.UNSUPPORTED_SETTING(message, clip=clip.source)
    if clip.loop is Loop.HOLD:
        message = f'{dialect.target.label} cannot hold a last frame, so "{clip.source}" plays once.'
        yield codes.UNSUPPORTED_SETTING(message, clip=clip.source)
    if clip.format_settings.has_bedrock_events:
        message = f'The events of "{clip.source}" are Bedrock\'s, and are not written for {dialect.target.label}.'
        yield codes.UNSUPPORTED_SETTING(message, clip=clip.source)


def _imported(clip: EpicFightClip, identifier: str, dialect: Dialect) -> str:
    """It can be edited, so it is parsed as the game will. That of another mod has a finding of its own."""
    command = clip.format_settings.imported_command.strip()
    if dialect.class_package not in command:
        return command
    command, ids = re.subn(r"(?<=[,(])[^,(#]*+(?=#java\.lang\.String)", identifier, command, count=1)
    try:
        parse_constructor.parse(command)
    except ValueError as error:
        message = f'The game cannot read the constructor of "{clip.source}": {error}.'
        raise BlockrigError(codes.BAD_CONSTRUCTOR(message, clip=clip.source)) from error
    if not ids:
        raise BlockrigError(codes.BAD_CONSTRUCTOR(f'The constructor of "{clip.source}" has no id.', clip=clip.source))
    return command


def _takes_loop_flag(kind: ClipClass, dialect: Dialect) -> bool:
    return dialect is not EPIC_FIGHT or kind in (ClipClass.STATIC, ClipClass.MOVEMENT)


def _phases(clip: EpicFightClip, armature: str, joints: Collection[str]) -> Iterator[str]:
    """With none set up, markers that are named for a phase's marks make one."""
    by_spelling = {re.sub("[^a-z]", "", name.lower()): name for name in clip.format_settings.markers}
    phases = clip.format_settings.phases or [
        Phase(tuple(by_spelling.get(mark.replace("_", ""), "") for mark in PHASE_MARKS))
    ]
    stated = [_stated_times(clip, phase) for phase in phases]
    end = 0.0
    for number, (phase, times) in enumerate(zip(phases, stated, strict=True), 1):
        start, contact = times.get("start", end), times["contact"]
        if number < len(phases):
            end = times.get("end", stated[number].get("start", times.get("recovery", contact)))
        else:
            end = times.get("end", rounded(clip.length, 4))
        marks = [
            start,
            times.get("antic", times["pre_delay"]),
            times["pre_delay"],
            contact,
            times.get("recovery", end),
            end,
        ]
        if marks != sorted(marks):
            message = f'Phase {number} of "{clip.source}" has its {", ".join(PHASE_MARKS)} out of order: {marks} s.'
            raise BlockrigError(codes.BAD_MARKER(message, clip=clip.source))
        joint = phase.joint or _TOOLS[phase.hand]
        if joint not in joints or re.search(r"[\s.#,()\[\]]", joint):
            message = f'Phase {number} of "{clip.source}" needs a joint with a plain name, and "{joint}" is none.'
            raise BlockrigError(codes.UNKNOWN_JOINT(message, clip=clip.source))
        hand = f"{phase.hand}#net.minecraft.world.InteractionHand"
        carrier = f"{armature}.{joint}#{_API}.animation.Joint"
        yield f"({','.join([*map(_float, marks), hand, carrier, _collider(clip, phase)])})"


def _stated_times(clip: EpicFightClip, phase: Phase) -> dict[str, float]:
    marks = zip(PHASE_MARKS, phase.markers, strict=True)
    needed = ("pre_delay", "contact")
    return {mark: times_of(clip, name or mark, "an attack phase")[0] for mark, name in marks if name or mark in needed}


def _collider(clip: EpicFightClip, phase: Phase) -> str:
    if phase.box:
        count = [f"{phase.box_count}#I"] * (phase.box_count > 1)
        numbers = [*count, *(f"{float(rounded(each, 4))}#D" for each in phase.box)]
        return f"({','.join(numbers)})#{_API}.collider.{'Multi' * len(count)}OBBCollider"
    preset = phase.collider and names.qualified(phase.collider, "epicfight")
    if preset and not names.is_game_id(preset):
        raise BlockrigError(codes.BAD_IDENTIFIER(f'The collider "{preset}" is not an id.', clip=clip.source))
    return f"{preset or 'null'}#{_API}.collider.Collider"


def _float(seconds: float) -> str:
    return f"{float(rounded(seconds, 4))}#F"
