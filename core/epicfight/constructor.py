"""The `constructor` block, which registers a clip with the game."""

import re
from collections.abc import Iterator

from .. import codes
from ..arrays import rounded
from ..clip import Clip, ClipClass, Loop
from ..findings import Finding
from .dialects import EPIC_FIGHT, Dialect

CLASS_NAMES = {
    ClipClass.STATIC: "StaticAnimation",
    ClipClass.MOVEMENT: "MovementAnimation",
    ClipClass.ACTION: "ActionAnimation",
}


def invocation_command(clip: Clip, identifier: str, armature: str, dialect: Dialect) -> str:
    settings = clip.epicfight
    if settings.clip_class is ClipClass.IMPORTED:
        return re.sub(r"[^,(]+(?=#java\.lang\.String)", identifier, settings.imported_command, count=1)
    if _locks_input(clip, dialect):
        second = _float(clip.length if settings.input_lock is None else settings.input_lock)
    else:
        second = f"{str(clip.loop is Loop.LOOP).lower()}#Z"
    arguments = (
        _float(settings.transition),
        second,
        f"{identifier}#java.lang.String",
        f"{armature}#{dialect.armature_class}",
    )
    return f"({','.join(arguments)})#{dialect.class_package}.{CLASS_NAMES[settings.clip_class]}"


def constructor_findings(clip: Clip, dialect: Dialect) -> Iterator[Finding]:
    if dialect is EPIC_FIGHT and clip.epicfight.clip_class is ClipClass.MOVEMENT:
        message = f'Epic Fight loads the Movement clip "{clip.source}" as Static: it will not follow walking speed.'
        yield codes.MOVEMENT_PLAYS_STATIC(message, clip=clip.source)
    if _locks_input(clip, dialect) and clip.loop is Loop.LOOP and clip.length:
        message = f'"{clip.source}" is set to loop, but an Action clip plays once.'
        yield codes.ACTION_NEVER_LOOPS(message, clip=clip.source)
    if clip.epicfight.clip_class is ClipClass.IMPORTED and dialect.class_package not in clip.epicfight.imported_command:
        message = f'"{clip.source}" has no imported constructor that {dialect.label} knows.'
        yield codes.FOREIGN_CONSTRUCTOR(message, clip=clip.source)
    if clip.loop is Loop.HOLD:
        message = f'{dialect.label} cannot hold a last frame, so "{clip.source}" plays once.'
        yield codes.UNSUPPORTED_SETTING(message, clip=clip.source)
    if clip.bedrock.events:
        message = f'The events of "{clip.source}" are Bedrock\'s, and are not written for {dialect.label}.'
        yield codes.UNSUPPORTED_SETTING(message, clip=clip.source)


def _locks_input(clip: Clip, dialect: Dialect) -> bool:
    """Upstream's Action class takes a duration where every other class takes the loop flag."""
    return dialect is EPIC_FIGHT and clip.epicfight.clip_class is ClipClass.ACTION


def _float(seconds: float) -> str:
    return f"{float(rounded(seconds, 4))}#F"
