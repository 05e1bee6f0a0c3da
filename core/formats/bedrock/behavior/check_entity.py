"""Checks an entity of a behaviour pack on its own: its components, its groups and its events."""

from collections.abc import Collection, Iterator

from ....files.json_node import Node
from ....report import codes
from ....report.findings import Finding
from ....report.nearest import with_nearest
from ..pack import game_names

_NAVIGATION = "navigation."
_NEEDS = {
    "behavior.melee_attack": ["attack", _NAVIGATION],
    "behavior.melee_box_attack": ["attack", _NAVIGATION],
    "behavior.delayed_attack": ["attack", _NAVIGATION],
    "behavior.ranged_attack": ["shooter"],
    "behavior.random_stroll": [_NAVIGATION, "movement."],
    "behavior.random_swim": [_NAVIGATION],
    "behavior.random_fly": [_NAVIGATION, "movement."],
    "behavior.random_hover": [_NAVIGATION, "movement."],
}
"""For some goals, the components that they do nothing without. A name that ends in a dot stands for any of its kind."""
_GAME = "minecraft:"


def component_tables(entity: Node) -> list[Node]:
    """Return the entity's own components, and those of each of its groups."""
    return [entity["components"], *(group for _, group in entity["component_groups"].members())]


def check_entity(entity: Node) -> Iterator[Finding]:
    """Yield the findings of what a behaviour file has under "minecraft:entity"."""
    tables = component_tables(entity)
    present = {name.lower().removeprefix(_GAME) for table in tables for name, _ in table.members()}
    for table in tables:
        for name, component in table.members():
            yield from _check_component(name, component, present)
    groups = [name for name, _ in entity["component_groups"].members()]
    for text in entity["events"].texts():
        if ".component_groups" in text.path and text.value not in groups:
            template = 'The entity has no component group "{name}", so this event does not change it.'
            finding = text.finding(template, codes.MAY_DANGLE, args={"name": text.value}, remedy="Correct the name.")
            yield with_nearest(finding, text.value, groups)
    events = [name for name, _ in entity["events"].members()]
    for table in tables:
        yield from _check_triggers(table, events)


def _check_component(name: str, component: Node, present: Collection[str]) -> Iterator[Finding]:
    known = game_names.behavior_names("component")
    if name.lower() not in known and _GAME + name.lower() not in known:
        template = 'The game has no component "{name}", so it may refuse the whole entity.'
        yield with_nearest(component.finding(template, codes.UNKNOWN_NAME, args={"name": name}), name, known)
    for needed in _NEEDS.get(name.lower().removeprefix(_GAME), ()):
        if not any(each == needed or (needed.endswith(".") and each.startswith(needed)) for each in present):
            template = 'The goal "{goal}" does nothing, because the entity has no component "{needed}".'
            shown = f"{_GAME}{needed}*" if needed.endswith(".") else _GAME + needed
            yield component.finding(template, codes.CANNOT_ACT, args={"goal": name, "needed": shown})


def _check_triggers(table: Node, events: Collection[str]) -> Iterator[Finding]:
    """Yield a finding for each event that the components of a table send to the entity, and that it does not have."""
    for node in objects_in(table):
        event = node["event"].value
        if isinstance(event, str) and event and node["target"].value == "self" and event not in events:
            template = 'The entity has no event "{name}", so nothing happens here.'
            finding = node["event"].finding(
                template, codes.MAY_DANGLE, args={"name": event}, remedy="Correct the name."
            )
            yield with_nearest(finding, event, events)


def objects_in(node: Node) -> Iterator[Node]:
    """Yield every object at or below a node."""
    if isinstance(node.value, dict):
        yield node
    if isinstance(node.value, dict | list):
        for inner in node.items() if isinstance(node.value, list) else (member for _, member in node.members()):
            yield from objects_in(inner)
