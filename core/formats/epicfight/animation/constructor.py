"""Writes the `invocation_command` of a clip's `constructor`, which registers the clip with the game.

`parse_constructor` describes the syntax.
"""

import re
from collections.abc import Collection, Iterator

from ....model.clip import Loop
from ....report import codes
from ....report.findings import BlockrigError, Finding
from ....targets import Feature
from ..dialects import Dialect
from ..settings import ClipClass, EpicFightClip
from . import parse_constructor
from .attack_phases import phases_argument, seconds_argument

COMBAT_CLASS = re.compile(r"(Attack|MainFrame)Animation$")
"""Matches the end of the name of a combat class, which does nothing in a mod without attacks."""
_NEWER_COMBO_CLASS = "ComboAttackAnimation"
_ID_TEXT = re.compile(r"(?<=[,(])[^,(#]*+(?=#java\.lang\.String)")
"""Matches the text of a String argument. The first of those is the clip's id."""


def invocation_command(
    clip: EpicFightClip, identifier: str, armature: str, joints: Collection[str], dialect: Dialect
) -> str:
    """Return the command that registers the clip as `identifier`.

    `armature` is the id of the armature that it plays on, and `joints` has that armature's joints. Raise
    `BlockrigError` if an attack phase or an imported command is wrong.
    """
    settings = clip.format_settings
    clip_class = settings.clip_class
    if clip_class is ClipClass.IMPORTED:
        return _imported_command(clip, identifier, dialect)

    arguments = [seconds_argument(settings.transition)]
    if _takes_loop_flag(clip_class, dialect):
        arguments.append("true#Z" if clip.loop is Loop.LOOP else "false#Z")
    elif clip_class is ClipClass.ACTION:
        arguments.append(seconds_argument(clip.length if settings.input_lock is None else settings.input_lock))
    arguments += [f"{identifier}#java.lang.String", f"{armature}#{dialect.armature_class}"]
    if clip_class.is_attack and dialect.target.has(Feature.ATTACKS):
        arguments.append(phases_argument(clip, armature, joints, dialect))
    java_name = clip_class.java_name
    if clip_class is ClipClass.BASIC_ATTACK and settings.imported_command.endswith(_NEWER_COMBO_CLASS):
        java_name = _NEWER_COMBO_CLASS
    return f"({','.join(arguments)})#{dialect.class_package}.{java_name}"


def constructor_findings(clip: EpicFightClip, dialect: Dialect) -> Iterator[Finding]:
    """Yield a finding for each setting of the clip that its class or the mod cannot carry out."""
    yield from _class_findings(clip, dialect)
    settings = clip.format_settings
    clip_class = settings.clip_class
    args = {"clip": clip.source, "target": dialect.target.label, "java_class": clip_class.java_name}

    can_loop = clip_class is ClipClass.IMPORTED or _takes_loop_flag(clip_class, dialect)
    if clip.loop is Loop.LOOP and clip.length and not can_loop:
        template = 'The clip "{clip}" is set to loop, but the game plays its class, {java_class}, only once.'
        yield codes.ACTION_NEVER_LOOPS(template, args=args, clip=clip.source)
    if settings.phases and not clip_class.is_attack:
        template = 'The Class of the clip "{clip}" is not an attack, so its Phases are not exported.'
        remedy = "Remove the clip's Phases, or export to Epic Fight with an attack as its Class."
        yield codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, clip=clip.source)
    if clip.loop is Loop.HOLD:
        template = '{target} cannot hold the last pose of a clip, so "{clip}" will play once and end.'
        remedy = "Set the clip's Loop to Once or Loop."
        yield codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, clip=clip.source)
    if settings.has_bedrock_events:
        template = 'The clip "{clip}" has events for Bedrock or GeckoLib, which are not exported to {target}.'
        remedy = "Set the Target to Bedrock to see or remove them in the clip's Events."
        yield codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, clip=clip.source)


def _class_findings(clip: EpicFightClip, dialect: Dialect) -> Iterator[Finding]:
    """Yield a finding if the mod does not have the clip's class, or plays it as another."""
    clip_class = clip.format_settings.clip_class
    command = clip.format_settings.imported_command
    target = dialect.target
    if clip_class is ClipClass.IMPORTED:
        java_class = command.rpartition(".")[2]
        does_nothing = not target.has(Feature.ATTACKS) and COMBAT_CLASS.search(command) is not None
    else:
        java_class = clip_class.java_name
        does_nothing = clip_class not in dialect.classes

    args = {"clip": clip.source, "target": target.label, "java_class": java_class}
    if does_nothing:
        template = 'The clip "{clip}" has the class {java_class}, which does nothing in {target}.'
        yield codes.FOREIGN_CONSTRUCTOR(template, args=args, clip=clip.source)
    elif clip_class is ClipClass.IMPORTED and dialect.class_package not in command:
        template = 'The Class of the clip "{clip}" is As Imported, but its Constructor names no class of {target}.'
        yield codes.FOREIGN_CONSTRUCTOR(template, args=args, clip=clip.source)
    elif clip_class is ClipClass.MOVEMENT and not target.has(Feature.MOVEMENT_CLIPS):
        template = '{target} loads the Movement clip "{clip}" as Static, so it will not follow the walking speed.'
        yield codes.MOVEMENT_PLAYS_STATIC(template, args=args, clip=clip.source)


def _imported_command(clip: EpicFightClip, identifier: str, dialect: Dialect) -> str:
    """Return the command that the clip was imported with, with `identifier` as its id."""
    command = clip.format_settings.imported_command.strip()
    if dialect.class_package not in command:
        # `constructor_findings` reports this as an error.
        return command
    command, id_count = _ID_TEXT.subn(identifier, command, count=1)

    # The user can edit the command, so it may be malformed.
    remedy = "Correct the clip's Constructor, or choose another Class."
    try:
        parse_constructor.parse(command)
    except ValueError as error:
        template = 'The game cannot read the Constructor of the clip "{clip}". {reason}'
        args = {"clip": clip.source, "reason": error}
        raise BlockrigError(codes.BAD_CONSTRUCTOR(template, args=args, remedy=remedy, clip=clip.source)) from error
    if not id_count:
        template = 'The Constructor of the clip "{clip}" has no java.lang.String argument to hold the clip\'s id.'
        finding = codes.BAD_CONSTRUCTOR(template, args={"clip": clip.source}, remedy=remedy, clip=clip.source)
        raise BlockrigError(finding)
    return command


def _takes_loop_flag(clip_class: ClipClass, dialect: Dialect) -> bool:
    return dialect.has_one_signature or clip_class in (ClipClass.STATIC, ClipClass.MOVEMENT)
