"""Puts a geometry or clips into the JSON of an existing file, and compares a model with what such a file has.

Everything in the file that Blockrig does not model stays. The file may have been edited by hand, so no value in it is
trusted to have the right type.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...files.json_read import Json, unreadable, with_foreign_fields
from ...report import codes
from ...report.findings import Finding
from .animation.events import EVENT_FIELDS
from .animation.write import CHANNELS
from .geometry import bounds

GEOMETRY_FIELD = "minecraft:geometry"
"""The field of a geometry file that lists its geometries, from version 1.12 on."""
MOLANG_FIELDS = ("anim_time_update", "blend_weight", "start_delay", "loop_delay")
"""The playback fields of a clip that hold Molang."""
BONE_FIELDS = frozenset(
    {"name", "parent", "pivot", "rotation", "binding", "mirror", "inflate", "cubes", "locators", "poly_mesh"}
)
"""The fields of a geometry's bone that Blockrig models. An export replaces or removes these, and keeps all others."""
CLIP_FIELDS = frozenset(
    {"loop", "animation_length", "override_previous_animation", "bones", *MOLANG_FIELDS, *EVENT_FIELDS.values()}
)
"""The fields of a clip that Blockrig models."""

_GEOMETRY_FIELDS = frozenset({"description", "bones", "item_display_transforms"})
_TRACK_FIELDS = frozenset({*CHANNELS, "relative_to"})
_MAIN_FIELDS = frozenset({GEOMETRY_FIELD, "animations", "animation", "header"})
"""Each of these marks one kind of file: a geometry, Bedrock clips, an Epic Fight clip or a manifest."""
_LARGEST_DIFFERENCE = 0.01
"""The pixels or degrees by which two pivots or rest rotations may differ and still count as the same."""
_LONGEST_VERSION_PART = 9
_GECKOLIB_VERSIONS = ((1, 12, 0), (1, 14, 0), (1, 21, 0))
_EXPORT_ELSEWHERE = "Move that file away, or export to another place."


def with_geometry(old: Json, geometry: Json, path: Path, must_be_first: bool = False) -> Json:
    """Return the file `old` with `geometry` in place of the one with the same identifier, or after the others.

    It raises `BlockrigError` if the file at `path` cannot take a geometry.
    """
    if any(key.startswith("geometry.") for key in old):
        template = "This file has geometry in the format of version 1.8 or 1.10, which Blockrig cannot add to."
        raise unreadable(path, template, remedy=_EXPORT_ELSEWHERE)
    _require_kind(old, GEOMETRY_FIELD, path)
    old_geometries = old.get(GEOMETRY_FIELD, [])
    if not isinstance(old_geometries, list):
        raise unreadable(path, "This must be a list, or else no geometry can be added to it.", f"$.{GEOMETRY_FIELD}")

    geometries = list(old_geometries)
    previous = find_geometry(old, geometry["description"]["identifier"])
    position = geometries.index(previous) if previous else len(geometries)
    del geometries[position : position + 1]
    geometries.insert(0 if must_be_first else position, geometry)
    versions = [version_needed(item) for item in geometries]
    if len(geometries) > 1 or geometry.keys() - _GEOMETRY_FIELDS or geometry == previous:
        # What Blockrig did not write may need the version that it came with.
        versions.append(version_of(old))
    version = max(versions)
    if must_be_first and version not in _GECKOLIB_VERSIONS and version_of(old) == version:
        # GeckoLib would refuse the whole file.
        version = next((known for known in _GECKOLIB_VERSIONS if known > version), _GECKOLIB_VERSIONS[-1])
    ours = {"format_version": ".".join(map(str, version)), GEOMETRY_FIELD: geometries}
    return with_foreign_fields(ours, old, frozenset())


def with_clips(old: Json, clips: dict[str, Json], path: Path) -> Json:
    """Return the file `old` with `clips` in place of those with the same identifiers, or after the others.

    It raises `BlockrigError` if the file at `path` cannot take clips.
    """
    _require_kind(old, "animations", path)
    old_clips = old.get("animations", {})
    if not isinstance(old_clips, dict):
        raise unreadable(path, "This must be an object, or else no clip can be added to it.", "$.animations")
    ours = {"format_version": old.get("format_version", "1.8.0"), "animations": old_clips | clips}
    return with_foreign_fields(ours, old, frozenset())


def _require_kind(old: Json, key: str, path: Path) -> None:
    """Raise `BlockrigError` if the file lacks the field `key` and is clearly another kind of file."""
    if key not in old and old.keys() & _MAIN_FIELDS:
        template = 'This is another kind of file, with no "{field}" that the export could be added to.'
        raise unreadable(path, template, args={"field": key}, remedy=_EXPORT_ELSEWHERE)


def replaced_geometry(geometry: Json, previous: Json) -> Json:
    """Return `geometry` with the unknown fields of `previous`, and with visible bounds that enclose those of both."""
    description = with_foreign_fields(geometry["description"], previous["description"], frozenset())
    description |= bounds.enclosing_fields(description, previous["description"])
    old_bones = _bones_by_name(previous)
    bones = [with_foreign_fields(bone, old_bones.get(bone["name"].lower()), BONE_FIELDS) for bone in geometry["bones"]]
    return with_foreign_fields(geometry | {"description": description, "bones": bones}, previous, frozenset())


def replaced_clip(clip: Json, previous: Any) -> Json:
    """Return `clip` with the unknown fields of `previous`, and of its tracks for the bones that `clip` moves too."""
    old_tracks = _tracks_by_name(previous)
    if old_tracks and "bones" in clip:
        tracks = {}
        for name, track in clip["bones"].items():
            tracks[name] = with_foreign_fields(track, old_tracks.get(name.lower()), _TRACK_FIELDS)
        clip = clip | {"bones": tracks}
    return with_foreign_fields(clip, previous, CLIP_FIELDS)


def version_needed(geometry: Any) -> tuple[int, ...]:
    """Return the lowest `format_version` that has all the fields which this geometry uses."""
    bones = _objects(geometry.get("bones")) if isinstance(geometry, dict) else []
    if any(_has_uv_rotation(bone) for bone in bones) or (bones and "item_display_transforms" in geometry):
        return (1, 21, 0)
    if any("binding" in bone for bone in bones):
        return (1, 16, 0)
    return (1, 12, 0)


def _has_uv_rotation(bone: Json) -> bool:
    for cube in _objects(bone.get("cubes")):
        faces = cube.get("uv")
        for face in faces.values() if isinstance(faces, dict) else ():
            if isinstance(face, dict) and "uv_rotation" in face:
                return True
    return False


def version_of(document: Json) -> tuple[int, ...]:
    """Return a file's `format_version` as numbers. A missing or malformed one gives (), which sorts before all."""
    parts = str(document.get("format_version")).split(".")
    if all(part.isdecimal() and len(part) <= _LONGEST_VERSION_PART for part in parts):
        return tuple(map(int, parts))
    return ()


def find_geometry(document: Json, identifier: str) -> Json | None:
    """Return the file's first geometry with this identifier in any case, or None if it has none."""
    for geometry in _objects(document.get(GEOMETRY_FIELD)):
        description = geometry.get("description")
        if isinstance(description, dict) and str(description.get("identifier")).lower() == identifier.lower():
            return geometry
    return None


def mismatch_findings(outline: list[Json], geometry: Json, animated: set[str], file: Path) -> Iterator[Finding]:
    """Yield an error for each animated bone, and each bone above one, that the geometry in `file` has differently."""
    needed = {name.lower() for name in animated}
    for bone in reversed(outline):
        if bone["name"].lower() in needed and "parent" in bone:
            needed.add(bone["parent"].lower())
    theirs = _bones_by_name(geometry)
    for bone in outline:
        name = bone["name"]
        if name.lower() not in needed:
            continue
        other = theirs.get(name.lower())
        if other is None:
            template = 'The bone "{bone}" is missing from this geometry, so the clips would play wrongly.'
        elif str(other.get("parent", "")).lower() != bone.get("parent", "").lower():
            template = 'The bone "{bone}" has another parent in this geometry, so the clips would play wrongly.'
        elif _differs(bone, other, "rotation"):
            template = 'The bone "{bone}" has another rest rotation in this geometry, so the clips would play wrongly.'
        elif _differs(bone, other, "pivot"):
            template = 'The bone "{bone}" has another pivot in this geometry, so the clips would play wrongly.'
        else:
            continue
        yield codes.GEOMETRY_MISMATCH(template, args={"bone": name}, bone=name, file=str(file))


def bones_with_changed_axes(outline: list[Json], geometry: Json) -> set[str]:
    """Return the lower-case names of the bones that have another rest rotation in `geometry`, and of all below them."""
    theirs = _bones_by_name(geometry)
    changed: set[str] = set()
    for bone in outline:
        name = bone["name"].lower()
        is_rotated = name in theirs and _differs(bone, theirs[name], "rotation")
        if is_rotated or bone.get("parent", "").lower() in changed:
            changed.add(name)
    return changed


def clips_moving(document: Json, bones: set[str]) -> Iterator[str]:
    """Yield the identifier of each clip in the file that has a track for one of `bones`, which are in lower case."""
    animations = document.get("animations")
    if not isinstance(animations, dict):
        return
    for identifier, clip in animations.items():
        if _tracks_by_name(clip).keys() & bones:
            yield identifier


def _differs(ours: Json, theirs: Json, key: str) -> bool:
    """Return whether two bones differ in the vector `key`. A missing vector is zero, and a malformed one differs."""
    try:
        difference = np.array(theirs.get(key, (0, 0, 0)), dtype=np.float64) - ours.get(key, (0, 0, 0))
    except (TypeError, ValueError, OverflowError):
        return True
    return bool(np.abs(difference).max() > _LARGEST_DIFFERENCE)


def _objects(value: Any) -> list[Json]:
    """Return the objects in a JSON list, and nothing for any other value."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _bones_by_name(geometry: Json) -> dict[str, Json]:
    """Return a geometry's bones by their names in lower case."""
    return {str(bone.get("name")).lower(): bone for bone in _objects(geometry.get("bones"))}


def _tracks_by_name(clip: Any) -> Json:
    """Return a clip's tracks by the names of their bones in lower case."""
    if not isinstance(clip, dict) or not isinstance(clip.get("bones"), dict):
        return {}
    return {name.lower(): track for name, track in clip["bones"].items()}
