"""Parses an `invocation_command` as the game does, and checks its arguments against its class.

A command is a call of a Java constructor, written as text with no spaces and no quoting. Each value is followed by
`#` and its type, as in `(0.15#F,true#Z,mypack:wave#java.lang.String,...)#some.package.StaticAnimation`. Round
brackets hold the arguments of an object. Square brackets hold an array, whose objects may leave out their type.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ....files.json_node import Node, as_number
from ....report import codes
from ....report.findings import Finding
from ....report.templates import listed
from ..dialects import Dialect
from ..settings import ClipClass

_WORD = re.compile(r"[^#,()\[\]\s]*")
_HUGE = re.compile(r"\d(\.\d+)?[eE]\+?[1-3]\d")
_CLOSING_BRACKETS = {"(": ")", "[": "]"}
_DEEPEST_NESTING = 16
_NUMBER_TYPES = frozenset("FDIJSB")
"""Java's letters for float, double, int, long, short and byte. Its letter for a boolean is Z."""
_CLASSES = {kind.java_name: kind for kind in ClipClass if kind is not ClipClass.IMPORTED}
_UNCHECKED_CLASSES = ("EmoteAnimation", "MainFrameAnimation")
"""These classes exist too, but Blockrig does not write them or check their arguments."""


@dataclass(frozen=True)
class Value:
    """A whole command, or one value inside it."""

    type: str
    """A Java class with its package, or a letter for a primitive type. It is empty where a command leaves it out."""
    text: str = ""
    """The text before the `#`. It is empty for an object or an array."""
    members: tuple["Value", ...] = ()
    """The arguments of an object, or the items of an array."""

    @property
    def class_name(self) -> str:
        """Return the type without its package."""
        return self.type.rpartition(".")[2]

    def texts_of(self, type_name: str) -> list[str]:
        """Return the text of each value, at any depth, whose type without its package is `type_name`."""
        texts = [self.text] if self.class_name == type_name else []
        for member in self.members:
            texts += member.texts_of(type_name)
        return texts


def parse(command: str) -> Value:
    """Return the parsed command. Raise `ValueError`, with a whole sentence as its text, if it is malformed."""
    value, end = _parse_value(command, 0, depth=0)
    if end < len(command):
        raise ValueError(f"It must end after the name of the class, but it goes on at character {end + 1}.")
    if not value.members:
        raise ValueError("It must start with the arguments in brackets.")
    return value


def usual_class(command: Value, dialect: Dialect) -> ClipClass:
    """Return the class of a command that has the usual arguments for it. Any other command gives `IMPORTED`."""
    clip_class = _class_of(command)
    if clip_class is None or command.type.rpartition(".")[0] != dialect.class_package:
        return ClipClass.IMPORTED
    is_usual = [member.type for member in command.members] == _usual_types(clip_class, dialect)
    return clip_class if is_usual else ClipClass.IMPORTED


def _class_of(command: Value) -> ClipClass | None:
    # Newer versions of Epic Fight call BasicAttackAnimation ComboAttackAnimation.
    return _CLASSES.get(command.class_name.replace("Combo", "Basic"))


def command_findings(node: Node, command: Value, dialect: Dialect) -> Iterator[Finding]:
    """Yield a finding at `node` if the class is unknown or the arguments do not fit it.

    It is an error where the game is sure to refuse the command, and otherwise a warning.
    """
    package = command.type.rpartition(".")[0]
    clip_class = _class_of(command)
    is_known = clip_class is not None or command.class_name in _UNCHECKED_CLASSES
    if package != dialect.class_package or not is_known:
        yield _unknown_class(node, command, dialect)
    elif clip_class is not None:
        yield from _argument_findings(node, command, clip_class, dialect)

    for text in command.texts_of("Z"):
        if text.lower() not in ("true", "false"):
            template = 'The game reads the flag "{text}" as false.'
            yield node.finding(template, codes.ODD_FILE, args={"text": text}, remedy="Write it as true or false.")


def _unknown_class(node: Node, command: Value, dialect: Dialect) -> Finding:
    args = {"java_class": command.type, "target": dialect.target.label}
    if dialect.allows_other_classes:
        template = "Blockrig does not know the class {java_class}. The clip loads only if a mod has that class."
        remedy = "Check the spelling, unless the class comes from a mod that you use."
        return node.finding(template, codes.ODD_FILE, args=args, remedy=remedy)
    template = "{java_class} is not one of the clip classes of {target}."
    return node.finding(template, codes.BAD_CONSTRUCTOR, args=args)


def _argument_findings(node: Node, command: Value, clip_class: ClipClass, dialect: Dialect) -> Iterator[Finding]:
    if clip_class.is_action and dialect.has_one_signature:
        # That an action takes the arguments of a Static clip is only assumed, so other arguments may be right too.
        return
    usual = _usual_types(clip_class, dialect)
    if [member.type for member in command.members] == usual:
        return
    args = {"java_class": command.class_name, "types": listed(usual)}
    if clip_class.is_action:
        # The action classes have further constructors.
        template = "The arguments of {java_class} usually have the types {types}. With these, the clip may not load."
        remedy = "Check the arguments against the constructors of that class."
        yield node.finding(template, codes.ODD_FILE, args=args, remedy=remedy)
    else:
        template = "The arguments of {java_class} must have the types {types}, or the clip will not load."
        yield node.finding(template, codes.BAD_CONSTRUCTOR, args=args)


def _usual_types(clip_class: ClipClass, dialect: Dialect) -> list[str]:
    """Return the types of the arguments of a class's usual constructor."""
    id_and_armature = ["java.lang.String", dialect.armature_class]
    if clip_class in (ClipClass.STATIC, ClipClass.MOVEMENT):
        return ["F", "Z", *id_and_armature]
    if clip_class is ClipClass.ACTION:
        return ["F", "F", *id_and_armature]
    if clip_class.is_attack:
        return ["F", *id_and_armature, f"{dialect.class_package}.AttackAnimation$Phase"]
    return ["F", *id_and_armature]


def _parse_value(command: str, start: int, depth: int) -> tuple[Value, int]:
    """Return the value that begins at the index `start`, and the index after it."""
    if depth > _DEEPEST_NESTING:
        raise ValueError(f"It nests more than {_DEEPEST_NESTING} levels deep.")
    text = ""
    members: tuple[Value, ...] = ()
    if command[start : start + 1] in _CLOSING_BRACKETS:
        members, position = _parse_members(command, start, depth)
    else:
        text = _word_at(command, start)
        position = start + len(text)

    if not command.startswith("#", position):
        if members and depth > 0:
            return Value("", "", members), position
        raise ValueError(f'It must have a "#" at character {position + 1}, and no spaces anywhere.')
    type_name = _word_at(command, position + 1)
    if not type_name:
        raise ValueError(f'It must have a type after the "#" at character {position + 1}.')
    # A phase that never ends has Java's largest float as its end.
    if type_name in _NUMBER_TYPES and not members and as_number(text) is None and not _HUGE.fullmatch(text):
        raise ValueError(f'It must have a number at character {start + 1}, but it has "{text}".')
    return Value(type_name, text, members), position + 1 + len(type_name)


def _parse_members(command: str, start: int, depth: int) -> tuple[tuple[Value, ...], int]:
    """Return the values inside the bracket that opens at the index `start`, and the index after it closes."""
    member, position = _parse_value(command, start + 1, depth + 1)
    members = [member]
    while command.startswith(",", position):
        member, position = _parse_value(command, position + 1, depth + 1)
        members.append(member)
    closing = _CLOSING_BRACKETS[command[start]]
    if not command.startswith(closing, position):
        raise ValueError(f'It must have a comma or "{closing}" at character {position + 1}.')
    return tuple(members), position + 1


def _word_at(command: str, start: int) -> str:
    match = _WORD.match(command, start)
    return match[0] if match else ""
