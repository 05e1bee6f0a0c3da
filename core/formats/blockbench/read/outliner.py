"""Reads the tree of groups and elements, without what the elements draw."""

from dataclasses import dataclass, replace

from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import BlockrigError, Report
from ..identity import uuid_for

GROUP = "group"
_MOST_ELEMENTS = 100_000
_MOST_GROUPS = 10_000
_SAVE_AGAIN = "Open the project in Blockbench and save it again, or use a backup."


@dataclass(frozen=True, eq=False)
class Entry:
    """One group or element."""

    uuid: str
    type: str
    """`GROUP`, or the element's type, such as "cube"."""
    node: Node
    """Its own fields."""
    parent: str = ""
    """The UUID of what it is in. It is empty at the top."""
    branch: Json | None = None
    """Its object in the outliner, if that is not `node` itself and not a bare UUID."""
    is_exported: bool = True
    """Whether it and all that it is in have Export on."""


def elements_key(document: Node) -> str:
    """Return the name of the list of elements."""
    return "cubes" if document["cubes"] and not document["elements"] else "elements"


def read_outliner(document: Node, report: Report) -> dict[str, Entry]:
    """Return all groups and elements by their UUIDs, each after its parent. Raise `BlockrigError` for a broken tree."""
    elements = document[elements_key(document)]
    if elements.count() > _MOST_ELEMENTS or document["groups"].count() > _MOST_GROUPS:
        raise _too_large(document)
    listed: dict[str, Entry] = {}
    for nodes, is_group in ((elements.items(), False), (document["groups"].items(), True)):
        for node in nodes:
            uuid = _uuid_of(node)
            if uuid in listed:
                raise _shared_uuid(node, uuid)
            listed[uuid] = Entry(uuid, GROUP if is_group else node["type"].text("cube"), node)

    entries: dict[str, Entry] = {}
    by_index = list(listed)[: elements.count()]
    pending = [(node, "") for node in reversed(document["outliner"].items())]
    while pending:
        node, parent = pending.pop()
        entry = _entry_at(node, listed, by_index)
        if entry.uuid in entries:
            _report_repeat(entries[entry.uuid], node, parent, entries, report)
            continue
        entries[entry.uuid] = _placed(entry, parent, entries)
        if isinstance(node.value, dict):
            pending += [(child, entry.uuid) for child in reversed(node["children"].items())]
    # Blockbench puts at the top whatever the outliner does not mention.
    entries |= {uuid: _placed(entry, "", entries) for uuid, entry in listed.items() if uuid not in entries}
    if sum(entry.type == GROUP for entry in entries.values()) > _MOST_GROUPS:
        raise _too_large(document)
    return entries


def _uuid_of(node: Node) -> str:
    return node["uuid"].text("") or uuid_for(node.path)


def _entry_at(node: Node, listed: dict[str, Entry], by_index: list[str]) -> Entry:
    """Return what a place in the outliner stands for. The oldest files name an element by its index."""
    if isinstance(node.value, dict):
        uuid = _uuid_of(node)
        if uuid in listed:
            return replace(listed[uuid], branch=node.value)
        if node["name"] or node["origin"]:
            return Entry(uuid, GROUP, node)
    else:
        uuid = by_index[node.index(len(by_index))] if type(node.value) is int else node.text()
    if uuid not in listed:
        # Before version 5, a group is only in the outliner, so this may still be a repeat of one.
        return Entry(uuid, "", node)
    return listed[uuid]


def _placed(entry: Entry, parent: str, entries: dict[str, Entry]) -> Entry:
    if not entry.type:
        template = 'The outliner names the UUID "{uuid}", which no group or element has.'
        raise BlockrigError(entry.node.finding(template, args={"uuid": entry.uuid}, remedy=_SAVE_AGAIN))
    is_exported = entry.node["export"].flag(True) and (not parent or entries[parent].is_exported)
    return Entry(entry.uuid, entry.type, entry.node, parent, entry.branch, is_exported)


def _report_repeat(first: Entry, node: Node, parent: str, entries: dict[str, Entry], report: Report) -> None:
    name = first.node["name"].text(first.uuid)
    while parent and parent != first.uuid:
        parent = entries[parent].parent
    if parent:
        template = 'The outliner has a cycle, because "{name}" is inside itself.'
        raise BlockrigError(node.finding(template, args={"name": name}, remedy=_SAVE_AGAIN))
    if isinstance(node.value, dict):
        raise _shared_uuid(node, first.uuid)
    template = 'The outliner has "{name}" more than once, and only its first place is read.'
    report.add(node.finding(template, codes.ODD_FILE, args={"name": name}))


def _shared_uuid(node: Node, uuid: str) -> BlockrigError:
    template = 'The UUID "{uuid}" belongs to more than one group or element.'
    return BlockrigError(node.finding(template, args={"uuid": uuid}, remedy=_SAVE_AGAIN))


def _too_large(document: Node) -> BlockrigError:
    template = "This project has over {groups} groups or {elements} elements, which is more than Blockrig reads."
    args = {"groups": _MOST_GROUPS, "elements": _MOST_ELEMENTS}
    return BlockrigError(document.finding(template, args=args, remedy="Split it into several projects."))
