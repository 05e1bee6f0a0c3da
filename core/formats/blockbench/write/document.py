"""Puts items together as a project, and writes its text."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ....files.json_read import Json
from ..choices import ProjectFormat
from ..model_formats import IDS, MODEL_FORMATS
from ..read.header import Header
from ..read.outliner import GROUP, elements_key
from ..read.project import Project
from .items import ROOT_FIELDS, Item, Kind, with_textures

_VERSION = (4, 10)
_LISTS = {Kind.TEXTURE: "textures", Kind.CLIP: "animations", Kind.CONTROLLER: "animation_controllers"}
_LEVELS_ON_OWN_LINES = {"animations": 3}


def new_header(project_format: ProjectFormat) -> Header:
    """Return the header of a new project. Its resolution is an item, and means nothing here."""
    return Header(_VERSION, MODEL_FORMATS[IDS[project_format]], box_uv=False, resolution=(1, 1))


def new_document(name: str, identifier: str, project_format: ProjectFormat, items: Mapping[str, Item]) -> Json:
    """Return a new project that has these items."""
    meta = {"format_version": ".".join(map(str, _VERSION)), "model_format": IDS[project_format], "box_uv": False}
    start = {"meta": meta, "name": name, "model_identifier": identifier}
    return start | _root_fields(items) | _nodes(items, {}, "elements", has_group_list=False) | _lists(items)


def updated_document(old: Json, project: Project, items: Mapping[str, Item], has_new_nodes: bool) -> Json:
    """Return the `old` JSON of a project with these items in place of its own."""
    result = {key: value for key, value in old.items() if key not in ROOT_FIELDS or key in _root_fields(items)}
    result |= _root_fields(items) | {key: value for key, value in _lists(items).items() if value or key in old}
    if has_new_nodes:
        branches = {uuid: entry.branch for uuid, entry in project.entries.items() if entry.branch}
        key = elements_key(project.document)
        result |= _nodes(items, branches, key, not project.header.has_bedrocks_signs)
        for name in (key, "groups"):
            places = {node["uuid"].value: place for place, node in enumerate(project.document[name].items())}
            if places:
                result[name] = sorted(result[name], key=lambda each: places.get(each["uuid"], len(places)))
        # Blockbench would build the skin's own model beside these elements.
        result.pop("skin_model", None)
    return result


def encode(document: Json) -> bytes:
    """Return a project's file, with a line for each element, each texture and each group's keys in a clip."""
    lines = [
        f"  {_line(key)}: {_text(value, _LEVELS_ON_OWN_LINES.get(key, 1), '  ')}" for key, value in document.items()
    ]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _text(value: Any, levels: int, indent: str) -> str:
    inner = f"{indent}  "
    if levels and isinstance(value, list) and value and isinstance(value[0], dict):
        lines = [_text(each, levels - 1, inner) for each in value]
        return f"[\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}]"
    if levels and isinstance(value, dict) and any(isinstance(each, dict) for each in value.values()):
        lines = [f"{_line(key)}: {_text(each, levels - 1, inner)}" for key, each in value.items()]
        return f"{{\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}}}"
    return _line(value)


def _root_fields(items: Mapping[str, Item]) -> Json:
    return {name: items[name].fields for name in ROOT_FIELDS if name in items and items[name].fields}


def _lists(items: Mapping[str, Item]) -> Json:
    lists: Json = {key: [] for key in _LISTS.values()}
    for uuid, item in items.items():
        if item.kind in _LISTS:
            lists[_LISTS[item.kind]].append(item.fields | {"uuid": uuid})
    return lists


def _nodes(items: Mapping[str, Item], branches: Mapping[str, Json], key: str, has_group_list: bool) -> Json:
    """Return the elements and the outliner. `branches` has the objects that the outliner had for some nodes."""
    textures = [uuid for uuid, item in items.items() if item.kind is Kind.TEXTURE]
    indices = {uuid: index for index, uuid in enumerate(textures)}
    nodes = {uuid: item for uuid, item in items.items() if item.kind is Kind.NODE}
    children: dict[str, list[Any]] = defaultdict(list)
    elements, groups = [], []
    for uuid, item in nodes.items():
        fields = with_textures(item.fields, lambda name: indices.get(name, False) if isinstance(name, str) else name)
        fields = fields | {"uuid": uuid}
        branch: Json | None = branches.get(uuid)
        if item.type != GROUP:
            elements.append(fields)
        elif has_group_list:
            groups.append(fields)
            branch = branch or {"uuid": uuid, "isOpen": True}
        else:
            branch = fields
        children[item.parent].append(branch | {"children": children[uuid]} if branch else uuid)
    return {key: elements} | ({"groups": groups} if has_group_list else {}) | {"outliner": children[""]}
