"""Rewrites a geometry file of format 1.8 or 1.10, called legacy, in the form that it has from 1.12 on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ....files.json_read import Json, unreadable
from ....report.templates import listed
from ..merge import GEOMETRY_FIELD

_MOST_LISTED = 5
_DEFAULT_TEXTURE_SIDE = 64
_LEGACY_BONE_FIELDS = ("reset", "neverRender", "bind_pose_rotation")
_BOUNDS_FIELDS = ("visible_bounds_width", "visible_bounds_height", "visible_bounds_offset")
_KNOWN_FIELDS = frozenset({"texturewidth", "textureheight", "bones", "cape", *_BOUNDS_FIELDS})
_REMEDY = (
    "In the Model panel, give the model an Identifier and a Name of its own. Or move this geometry into a file by "
    "itself, where no other geometry inherits from it."
)


def legacy_keys(document: Json) -> list[str]:
    """Return the keys of a file's legacy geometries. In each, a colon and the ancestor may follow the identifier."""
    return [key for key in document if key.startswith("geometry.")]


def legacy_key_of(document: Json, identifier: str) -> str | None:
    """Return the key of the file's legacy geometry with this identifier in any case, or None if it has none."""
    return next((key for key in legacy_keys(document) if key.partition(":")[0].lower() == identifier.lower()), None)


def upgraded(document: Json, identifier: str, other_files: Iterable[Json], path: Path) -> Json:
    """Return the legacy file at `path` in the new form, so that its geometry `identifier` can be replaced.

    Raise `BlockrigError` if any other geometry would change, in this file or in the pack's `other_files`.
    """
    own_key, keys = legacy_key_of(document, identifier), legacy_keys(document)
    defined = {key.partition(":")[0].lower() for key in keys}
    all_keys = [*keys, *(key for other in other_files for key in legacy_keys(other))]
    heirs = [key.partition(":")[0] for key in all_keys if key != own_key and key.partition(":")[2].lower() in defined]
    if heirs:
        template = (
            'This file has "{geometry}" in the format of version 1.8 or 1.10. It cannot be upgraded, because {heirs} '
            "would no longer inherit from it."
        )
        args = {"geometry": identifier, "heirs": listed(heirs, _MOST_LISTED)}
        raise unreadable(path, template, args=args, remedy=_REMEDY)
    if harmed := [key.partition(":")[0] for key in keys if key != own_key and not _can_be_upgraded(key, document[key])]:
        template = (
            'This file has "{geometry}" in the format of version 1.8 or 1.10. It cannot be upgraded, because newer '
            "formats lack features that {others} use."
        )
        args = {"geometry": identifier, "others": listed(harmed, _MOST_LISTED)}
        raise unreadable(path, template, args=args, remedy=_REMEDY)

    others = {key: value for key, value in document.items() if key not in keys}
    newer = others.get(GEOMETRY_FIELD)
    geometries = [*(_in_new_form(key, document[key]) for key in keys), *(newer if isinstance(newer, list) else ())]
    return others | {"format_version": "1.12.0", GEOMETRY_FIELD: geometries}


def _can_be_upgraded(key: str, geometry: Any) -> bool:
    if ":" in key or not isinstance(geometry, dict) or geometry.keys() - _KNOWN_FIELDS:
        return False
    # Without an ancestor, "reset" does nothing.
    return not any(bone.get("neverRender") or bone.get("bind_pose_rotation") for bone in _bones_of(geometry))


def _in_new_form(key: str, geometry: Any) -> Json:
    fields = geometry if isinstance(geometry, dict) else {}
    description = {
        "identifier": key.partition(":")[0],
        "texture_width": fields.get("texturewidth") or _DEFAULT_TEXTURE_SIDE,
        "texture_height": fields.get("textureheight") or _DEFAULT_TEXTURE_SIDE,
    }
    description |= {name: fields[name] for name in _BOUNDS_FIELDS if name in fields}
    bones = [{name: bone[name] for name in bone if name not in _LEGACY_BONE_FIELDS} for bone in _bones_of(fields)]
    return {"description": description, "bones": bones} | ({"cape": fields["cape"]} if "cape" in fields else {})


def _bones_of(geometry: Json) -> Iterator[Json]:
    bones = geometry.get("bones")
    return (bone for bone in (bones if isinstance(bones, list) else ()) if isinstance(bone, dict))
