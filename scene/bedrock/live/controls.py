"""Chooses the widget for each input that an entity reads, from the input's name and from how the Molang uses it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ....core.formats.bedrock.simulation.inputs import name_of
from ....core.molang.evaluator import Value
from ....core.molang.tree import Tree
from .run import ATTACK_TIME, Run

_WORKED_OUT = {
    *("query.life_time", "query.delta_time", "query.time_stamp", "query.frame_alpha", "query.model_scale"),
    *("query.modified_distance_moved", "query.walk_distance", "query.get_default_bone_pivot"),
    *("query.item_slot_to_bone_name", "query.has_property", ATTACK_TIME),
    *("context.is_first_person", "query.is_first_person", "context.item_slot", "query.owner_identifier"),
}
"""The inputs that follow from the time, from other inputs, from the packs, from the holder or from Attack."""
_SWITCH_NAME = re.compile(r"[.:_](is|has|can|show)_")
_ANGLE_NAME = re.compile(r"rotation|_rot$|_[xy]rot|yaw|pitch")
_WHOLE_NAME = re.compile(r"variant|_id$|ticks?$|hurt_time|health$|_index$|_count$|state$")
_SHARE_NAME = re.compile(r"modified_move_speed|amount|progress|charge|_anim$")
_NEVER_NUMBERS = re.compile(r"^query\.get_(equipped_item_)?name")


class Widget(StrEnum):
    """A kind of widget. The values are the names of the properties that draw them, in the order of the panel."""

    SHARE = "share"
    ANGLE = "angle"
    SWITCH = "switch"
    TEXT = "text"
    WHOLE = "whole"
    NUMBER = "number"


@dataclass(frozen=True)
class Control:
    """One row of the Simulate panel."""

    name: str
    """The input's full name, such as "query.is_sitting"."""
    widget: Widget
    texts: tuple[str, ...]
    """The strings that the entity compares the input with."""

    @property
    def label(self) -> str:
        """A short name for the row, such as "Is Sitting"."""
        bare_name, _, arguments = self.name.partition("(")
        arguments = re.sub(r"[')]|\w+:|slot\.\w+\.", "", arguments)
        words = bare_name.partition(".")[2].removeprefix("get_").removeprefix("modified_")
        if arguments:
            words = arguments if words == "property" else f"{words}: {arguments}"
        return words.replace("_", " ").title()


def controls_of(run: Run) -> list[Control]:
    """Return a control for each input that the entity reads and that a user can set, with the queries first."""
    stage = run.model.stage
    compared: dict[str, list[Value]] = defaultdict(list)
    tested: set[str | None] = set()
    read_as_number: set[str | None] = set()
    for expression in stage.definition.expressions():
        for part in expression.tree.parts():
            for name, value in _comparisons(part):
                compared[name].append(value)
            for index, child in enumerate(part.children):
                (tested if _is_condition(part, index) else read_as_number).add(name_of(child))

    controls = []
    for name in stage.inputs_read:
        if name.partition("(")[0] not in _WORKED_OUT:
            widget = _widget_for(name, [run.value_of(name), *compared[name]], name in tested - read_as_number)
            texts = {value for value in compared[name] if isinstance(value, str) and value}
            controls.append(Control(name, widget, tuple(sorted(texts))))
    order = list(Widget)
    return sorted(controls, key=lambda each: (each.name.startswith("variable."), order.index(each.widget), each.name))


def _comparisons(tree: Tree) -> Iterator[tuple[str, Value]]:
    """Yield the input and the constant, if the tree tests whether those two are equal."""
    if tree.operators in (("==",), ("!=",)):
        for one, other in (tree.children, tree.children[::-1]):
            if (name := name_of(one)) and other.kind == "value":
                yield name, other.value


def _is_condition(tree: Tree, child: int) -> bool:
    """Return whether the tree only asks if this child of it is 0."""
    if tree.kind == "?":
        return child % 2 == 0 and child < len(tree.children) - 1
    return tree.kind == "!" or (tree.kind == "chain" and set(tree.operators) <= {"&&", "||"})


def _widget_for(name: str, values: list[Value], is_only_tested: bool) -> Widget:
    """Return the widget for an input. `values` has its value now, and then the constants that it is compared with."""
    if any(isinstance(value, str) for value in values) or _NEVER_NUMBERS.search(name):
        return Widget.TEXT
    plain_name = name.removesuffix("')")
    if _SWITCH_NAME.search(plain_name):
        return Widget.SWITCH
    if _WHOLE_NAME.search(plain_name):
        return Widget.WHOLE
    if _ANGLE_NAME.search(plain_name):
        return Widget.ANGLE
    if _SHARE_NAME.search(plain_name):
        return Widget.SHARE
    if is_only_tested:
        return Widget.SWITCH
    return Widget.WHOLE if any(float(value).is_integer() and value for value in values[1:]) else Widget.NUMBER
