"""Parses an `invocation_command` as the game does, and tells whether it fits its class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ....files.json_node import as_number
from ..dialects import TIEDUP, Dialect
from ..settings import ClipClass

_WORD = re.compile(r"[^#,()\[\]\s]*")
_DEEPEST = 16
_NUMBER_TYPES = frozenset("FDIJSB")
_SIGNATURES = {
    ClipClass.STATIC: "F Z String Armature",
    ClipClass.MOVEMENT: "F Z String Armature",
    ClipClass.ACTION: "F F String Armature",
    **dict.fromkeys((ClipClass.HIT, ClipClass.LONG_HIT, ClipClass.KNOCKDOWN), "F String Armature"),
    **{kind: "F String Armature Phases" for kind in ClipClass if kind.is_attack},
}


@dataclass(frozen=True)
class Value:
    type: str
    text: str = ""
    members: tuple["Value", ...] = ()

    def texts_of(self, type_name: str) -> list[str]:
        own = [self.text] if self.type.rpartition(".")[2] == type_name else []
        return own + [text for member in self.members for text in member.texts_of(type_name)]


def parse(command: str) -> Value:
    """Raises ValueError with what is wrong."""
    value, end = _value(command, 0, 0)
    if end < len(command) or not (value.members and value.type):
        raise ValueError(f"it should end in )#class at character {end + 1}")
    return value


def faults(command: Value, dialect: Dialect) -> Iterator[tuple[bool, str]]:
    """Each with whether it is certain: a mod can add classes, and upstream's have further constructors."""
    package, _, name = command.type.rpartition(".")
    kind = next((each for each in _SIGNATURES if each.java_name == name.replace("Combo", "Basic")), None)
    if package != dialect.class_package or (kind is None and name not in ("EmoteAnimation", "MainFrameAnimation")):
        yield dialect is TIEDUP, f"{command.type} is no class that Blockrig knows."
    elif kind and not (dialect is TIEDUP and kind.is_action):
        spelled = {
            "String": "java.lang.String",
            "Armature": dialect.armature_class,
            "Phases": f"{package}.AttackAnimation$Phase",
        }
        usual = [spelled.get(each, each) for each in _SIGNATURES[kind].split()]
        if [member.type for member in command.members] != usual:
            yield not kind.is_action, f"{name} takes the types {', '.join(usual)}."
    for text in command.texts_of("Z"):
        if text.lower() not in ("true", "false"):
            yield False, f'The game takes "{text}" for false.'


def _value(command: str, start: int, depth: int) -> tuple[Value, int]:
    if depth > _DEEPEST:
        raise ValueError(f"it nests deeper than {_DEEPEST} levels")
    members, text, at = [], "", start
    if closing := {"(": ")", "[": "]"}.get(command[start : start + 1]):
        while at == start or command[at : at + 1] == ",":
            member, at = _value(command, at + 1, depth + 1)
            members.append(member)
        if command[at : at + 1] != closing:
            raise ValueError(f'a comma or "{closing}" should come at character {at + 1}')
        at += 1
    else:
        at += len(text := _word(command, at))
    if command[at : at + 1] != "#":
        if members and depth:
            return Value("", "", tuple(members)), at
        raise ValueError(f'"#" should come at character {at + 1}, and no space anywhere')
    kind = _word(command, at + 1)
    if not kind or (kind in _NUMBER_TYPES and not members and as_number(text) is None):
        raise ValueError(f'"{text}#{kind}" at character {start + 1} is no value of a type')
    return Value(kind, text, tuple(members)), at + 1 + len(kind)


def _word(command: str, start: int) -> str:
    match = _WORD.match(command, start)
    return match[0] if match else ""
