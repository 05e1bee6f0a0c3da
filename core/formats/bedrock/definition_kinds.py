"""How a geometry and a clip are split into the parts that are merged with hand edits, and how each is taken out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...files.definitions import Kind
from ...files.json_node import Node
from ...files.json_read import Json
from ...files.part_merge import Shape
from ...molang.language import Language
from ...report.findings import BlockrigError, Report
from .animation.events import EVENT_FIELDS
from .animation.read import read_clip
from .geometry.read import geometry_entries, read_geometry
from .merge import GEOMETRY_FIELD, find_geometry

BOUNDS_FIELDS = ("visible_bounds_width", "visible_bounds_height", "visible_bounds_offset")

_BONE = Shape({"locators": Shape()}, is_whole=True, unmerged=frozenset({"name"}))
# Visible bounds only ever grow, whoever changes them, so they need no digest.
_GEOMETRY = Shape(
    {
        "description": Shape(unmerged=frozenset({"identifier", *BOUNDS_FIELDS})),
        "bones": Shape(each=_BONE, is_list=True, ignores_case=True),
    }
)
_CLIP = Shape({"bones": Shape(each=Shape(), ignores_case=True)} | dict.fromkeys(EVENT_FIELDS.values(), Shape()))


def find_clip(document: Json, identifier: str) -> Any:
    """Return the file's clip with this identifier, or None if it has none."""
    clips = document.get("animations")
    return clips.get(identifier) if isinstance(clips, dict) else None


def _without_clip(document: Json, identifier: str) -> Json:
    clips = {key: clip for key, clip in document.get("animations", {}).items() if key != identifier}
    return _with_rest(document, "animations", clips)


def _without_geometry(document: Json, identifier: str) -> Json:
    geometry = find_geometry(document, identifier)
    others = [other for other in document.get(GEOMETRY_FIELD, []) if other is not geometry]
    return _with_rest(document, GEOMETRY_FIELD, others)


def _with_rest(document: Json, key: str, rest: Json | list[Any]) -> Json:
    """Return the file with only the `rest` of its definitions, or nothing if it would have only its version."""
    if not rest and document.keys() <= {key, "format_version"}:
        return {}
    return document | {key: rest}


GEOMETRY = Kind("geometry", _GEOMETRY, "bones", find=find_geometry, without=_without_geometry)
CLIP = Kind("clip", _CLIP, "bones", is_clip=True, find=find_clip, without=_without_clip)


def mended_geometry(ours: Json, merged: Json) -> Json:
    """Return a merged geometry in which every bone hangs from a root, or else `ours` if the game could not read it.

    A bone that was added by hand goes if Blender has lost its parent. A bone that was deleted by hand comes back if one
    of Blender's bones hangs from it.
    """
    if not _is_readable(_read_geometry, merged):
        return ours
    our_bones = {bone["name"].lower(): bone for bone in ours["bones"]}
    bones = {bone["name"].lower(): bone for bone in merged.get("bones", [])}
    loose = [name for name in bones if not _reaches_a_root(name, bones)]
    if not loose:
        return merged
    for name in loose:
        while name in our_bones and not (name in bones and _reaches_a_root(name, bones)):
            bones[name] = our_bones[name]
            name = our_bones[name].get("parent", "").lower()
    in_order = dict.fromkeys([*our_bones, *bones])
    return merged | {"bones": [bones[name] for name in in_order if name in bones and _reaches_a_root(name, bones)]}


def mended_clip(ours: Json, merged: Json) -> Json:
    """Return a merged clip, or else `ours` if neither Bedrock nor GeckoLib could read it."""
    for language in Language:
        if _is_readable(partial(_read_clip, language=language), merged):
            return merged
    return ours


def _read_clip(clip: Json, language: Language) -> None:
    read_clip("clip", Node(clip, Path()), language)


def _is_readable(read: Callable[[Json], object], definition: Json) -> bool:
    try:
        read(definition)
    except BlockrigError:
        return False
    return True


def _read_geometry(geometry: Json) -> None:
    for entry in geometry_entries(Node({GEOMETRY_FIELD: [geometry]}, Path())):
        read_geometry(entry, lambda _ancestor: None, Report())


def _reaches_a_root(name: str, bones: dict[str, Json]) -> bool:
    for _ in bones:
        if name not in bones:
            return False
        name = str(bones[name].get("parent") or "").lower()
        if not name:
            return True
    return False
