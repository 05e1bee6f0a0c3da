"""Reads the user's inputs for one entity. A slip with only one meaning is put right, and any other is reported."""

import re
from collections.abc import Iterator, Mapping

from .....molang.lint import first_fault
from .....molang.tree import Tree
from .....report import codes
from .....report.findings import BlockrigError, Finding, Report
from .....report.nearest import with_nearest
from .....report.templates import listed
from ...entity.controllers import Expression
from ...pack import game_names
from ..inputs import (
    TEXT_INPUTS,
    WORKED_OUT_FROM,
    UserInputs,
    is_set_by_the_game,
    is_unknown_query,
    name_of,
    parse_inputs,
)
from ..scope import input_name
from ..stage import Stage

_PROPERTY = "query.property"
_WORD = re.compile(r"[A-Za-z_][\w:]*")
"""Text whose quotes were forgotten, or were taken away by the shell. Every name in Molang has a dot, but `this`."""
_ARGUMENT = re.compile(rf"'[^']*'|(?<=[(,])\s*({_WORD.pattern})\s*(?=[,)])")
"""It matches a string too, so that nothing inside one is taken for an argument."""
_FLAGS = {"true": "1", "yes": "1", "on": "1", "false": "0", "no": "0", "off": "0"}
_FLAG_QUERIES = ("query.is_", "query.has_", "query.can_")
_READ_BY_THE_GAME = ("query.is_baby", "query.hurt_time", "query.death_ticks", "query.is_on_fire")
"""These change the scale or the colour of any entity, although its Molang may not read them."""


def read_user_inputs(texts: Mapping[str, object], stage: Stage, report: Report) -> UserInputs:
    """Return the user's Molang by the full name of each input, and warn `report` of those that nothing reads.

    Raise `BlockrigError` for a wrong name, and for a value that cannot be what was meant.
    """
    if not texts:
        return {}
    reader = _Reader(stage)
    inputs: dict[str, Expression] = {}
    for written_name, value in texts.items():
        name = _full_name_of(written_name)
        inputs |= parse_inputs({name: reader.as_molang(name, value)})
    for name, expression in inputs.items():
        if error := next(reader.errors_in(name, expression, inputs), None):
            raise BlockrigError(error)
    report.add(*reader.unused_findings(inputs))
    return inputs


def _full_name_of(written: str) -> str:
    """Return the full name of an input, with quotes around any argument that is a bare word."""

    def quoted(match: re.Match[str]) -> str:
        is_text = match[1] and match[1].lower() not in ("true", "false")
        return f"'{match[1]}'" if is_text else match[0]

    name = _ARGUMENT.sub(quoted, written.replace('"', "'"))
    if "(" in name and (reason := first_fault(name)):
        template = 'The name of the input "{name}" cannot be read. {reason}'
        remedy = "Put text in single quotes, and the whole of NAME=MOLANG in double quotes."
        raise BlockrigError(codes.BAD_SIMULATION(template, args={"name": written, "reason": reason}, remedy=remedy))
    (parsed,) = parse_inputs({name: 0})
    return parsed


class _Reader:
    """What an entity and its holder tell about the inputs that they take."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._trees: list[Tree] = []
        self._choices: dict[str, tuple[str, ...]] = {}
        self._properties: set[str] = set()
        for definition in filter(None, (stage.definition, stage.holder)):
            self._trees += [expression.tree for expression in definition.expressions()]
            behavior = definition.behavior
            self._choices |= {input_name(_PROPERTY, [name]): values for name, values in behavior.choices.items()}
            self._properties |= {input_name(_PROPERTY, [name]) for name in behavior.properties}
        self._compared_with_text = {name for tree in self._trees for name in _compared_with_text(tree)}

    def as_molang(self, name: str, value: object) -> object:
        """Return a value with the quotes that text needs, or with a number for a word such as "yes"."""
        if not isinstance(value, str):
            return value
        word = value.strip().strip('"')
        if word in self._choices.get(name, ()):
            return f"'{word}'"
        if not _WORD.fullmatch(word):
            return value
        if self._is_text(name):
            return f"'{word}'"
        if word.lower() in _FLAGS:
            return _FLAGS[word.lower()]
        # Without a behaviour pack, the word itself is the only sign of a property's type.
        if name.startswith(_PROPERTY) and not self._is_number(name):
            return f"'{word}'"
        return value

    def errors_in(self, name: str, expression: Expression, inputs: UserInputs) -> Iterator[Finding]:
        """Yield an error for each part of an input's value that cannot be what was meant."""
        text = str(expression.node.value).strip()
        remedy = "Correct the value after --set."
        if reason := first_fault(text):
            template = 'The input "{name}" cannot be set to "{value}". {reason}'
            yield codes.BAD_SIMULATION(template, args={"name": name, "value": text, "reason": reason}, remedy=remedy)
        for read in sorted(_names_read(expression.tree) - inputs.keys()):
            if known := self._names_meant_by(read, expression.tree):
                template = 'The input "{name}" is set to "{value}", but nothing gives "{read}" a value.'
                finding = codes.BAD_SIMULATION(
                    template, args={"name": name, "value": text, "read": read}, remedy=remedy
                )
                yield with_nearest(finding, read, known)
        for result in _constant_results(expression.tree):
            if name in self._choices and result not in self._choices[name]:
                template = 'The input "{name}" cannot be set to "{value}", because its only values are {choices}.'
                choices = listed(self._choices[name], len(self._choices[name]))
                finding = codes.BAD_SIMULATION(
                    template, args={"name": name, "value": text, "choices": choices}, remedy=remedy
                )
                yield with_nearest(finding, str(result), self._choices[name])
            elif isinstance(result, str) and self._is_number(name):
                template = 'The input "{name}" cannot be set to "{value}", because it is a number and not text.'
                args = {"name": name, "value": text}
                yield codes.BAD_SIMULATION(template, args=args, remedy="Give it a number, or true or false.")

    def unused_findings(self, inputs: UserInputs) -> Iterator[Finding]:
        """Yield a warning for each input that can have no effect on the run."""
        trees = [*self._trees, *(expression.tree for expression in inputs.values())]
        read = {name for tree in trees for name in _names_read(tree)}
        for name in inputs:
            if not self._is_read(name, read):
                template = 'Nothing in "{entity}" reads the input "{name}", so setting it changes nothing.'
                finding = codes.UNUSED_INPUT(template, args={"entity": self._stage.definition.identifier, "name": name})
                yield with_nearest(finding, name, {*read, *_READ_BY_THE_GAME})

    def _is_read(self, name: str, read: set[str]) -> bool:
        bare_name = name.partition("(")[0]
        if name in read or name in _READ_BY_THE_GAME or name.replace(_PROPERTY, "query.has_property") in read:
            return True
        # The slot also decides where an attachable is drawn.
        if name == "context.item_slot" and self._stage.definition.is_attachable:
            return True
        for other in read:
            bare_other = other.partition("(")[0]
            # A value without arguments is for all of them, and a query that computes its arguments may ask for any.
            is_same_query = name == bare_other or other == bare_name
            is_same_struct = other.startswith(f"{name}.") or name.startswith(f"{other}.")
            if is_same_query or is_same_struct or WORKED_OUT_FROM.get(bare_other) == bare_name:
                return True
        return False

    def _names_meant_by(self, read: str, value: Tree) -> set[str]:
        """Return the names that a value may have meant, if it reads one that has no value. Otherwise return none."""
        stage = self._stage
        if is_unknown_query(read):
            return set(game_names.queries(for_mod=False))
        if read.startswith(f"{_PROPERTY}(") and read not in self._properties:
            return self._properties
        # A value can keep variables of its own, or allow for one that is not set.
        if any(part.kind in ("=", "??", "->") for part in value.parts()):
            return set()
        is_own = any(read == name or read.startswith(f"{name}.") for name in stage.variables_set)
        if is_own or is_set_by_the_game(read, stage.definition):
            return set()
        return {"variable.attack_time", *stage.variables_set}

    def _is_text(self, name: str) -> bool:
        bare_name = name.partition("(")[0]
        if name in self._properties:
            return name in self._choices
        return bare_name in TEXT_INPUTS or name in self._compared_with_text

    def _is_number(self, name: str) -> bool:
        return name.startswith(_FLAG_QUERIES) or (name in self._properties and name not in self._choices)


def _names_read(tree: Tree) -> set[str]:
    return set(filter(None, map(name_of, tree.parts())))


def _compared_with_text(tree: Tree) -> Iterator[str]:
    """Yield the inputs that stand beside a string in a comparison."""
    for part in tree.parts():
        if part.kind == "chain" and any(each.kind == "value" and isinstance(each.value, str) for each in part.children):
            yield from filter(None, map(name_of, part.children))


def _constant_results(tree: Tree) -> Iterator[float | str]:
    """Yield the numbers and the strings that an expression gives as they stand, in any branch of a conditional."""
    if tree.kind == "value":
        yield tree.value
    elif tree.kind == "?":
        for branch in (*tree.children[1::2], tree.children[-1]):
            yield from _constant_results(branch)
