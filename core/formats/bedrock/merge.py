"""Puts a geometry or clips into a file, keeping whatever else the file holds."""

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

GEOMETRIES = "minecraft:geometry"
MOLANG_FIELDS = ("anim_time_update", "blend_weight", "start_delay", "loop_delay")
BONE_FIELDS = frozenset(
    {"name", "parent", "pivot", "rotation", "binding", "mirror", "inflate", "cubes", "locators", "poly_mesh"}
)
CLIP_FIELDS = frozenset(
    {
        *("loop", "animation_length", "override_previous_animation", "bones"),
        *MOLANG_FIELDS,
        *EVENT_FIELDS.values(),
    }
)


def with_geometry(old: Json, geometry: Json, path: Path) -> Json:
    if any(key.startswith("geometry.") for key in old):
        raise unreadable(path, "The file holds geometry in the format of 1.8 or 1.10, which cannot be merged.")
    entries = list(_container(old, GEOMETRIES, [], path))
    if previous := find_geometry(old, geometry["description"]["identifier"]):
        entries[entries.index(previous)] = _replacing(previous, geometry)
    else:
        entries.append(geometry)
    versions = [version_needed(entry) for entry in entries]
    if len(entries) > 1 or entries[0].keys() != geometry.keys():
        # What we did not write may need the version that it came with.
        versions.append(version_of(old))
    ours = {"format_version": ".".join(map(str, max(versions))), GEOMETRIES: entries}
    return with_foreign_fields(ours, old, frozenset())


def with_clips(old: Json, clips: dict[str, Json], path: Path) -> Json:
    animations = dict(_container(old, "animations", {}, path))
    for identifier, clip in clips.items():
        previous = animations.get(identifier)
        animations[identifier] = with_foreign_fields(_with_foreign_tracks(clip, previous), previous, CLIP_FIELDS)
    ours = {"format_version": old.get("format_version", "1.8.0"), "animations": animations}
    return with_foreign_fields(ours, old, frozenset())


def find_geometry(document: Json, identifier: str) -> Json | None:
    for entry in _objects(document.get(GEOMETRIES)):
        description = entry.get("description")
        if isinstance(description, dict) and str(description.get("identifier")).lower() == identifier.lower():
            return entry
    return None


def disagreements(outline: list[Json], geometry: Json, animated: set[str], file: Path) -> Iterator[Finding]:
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


def bones_turned_anew(outline: list[Json], geometry: Json) -> set[str]:
    """In lower case, the bones whose axes are no longer those that `geometry` gave them."""
    theirs = _bones_by_name(geometry)
    turned: set[str] = set()
    for bone in outline:
        name = bone["name"].lower()
        if bone.get("parent", "").lower() in turned or _differs(bone, theirs.get(name, bone), "rotation"):
            turned.add(name)
    return turned


def clips_moving(document: Json, bones: set[str]) -> Iterator[str]:
    """`bones` are in lower case."""
    animations = document.get("animations")
    for identifier, clip in animations.items() if isinstance(animations, dict) else ():
        tracks = clip.get("bones") if isinstance(clip, dict) else None
        if isinstance(tracks, dict) and any(name.lower() in bones for name in tracks):
            yield identifier


def _container(old: Json, key: str, empty: Any, path: Path) -> Any:
    if key not in old and old.keys() & {GEOMETRIES, "animations", "animation", "header"}:
        raise unreadable(path, f'The file is of another kind: it has no "{key}" to add to.')
    if not isinstance(container := old.get(key, empty), type(empty)):
        raise unreadable(path, f"This should be {'a list' if empty == [] else 'an object'}.", f"$.{key}")
    return container


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _bones_by_name(geometry: Json) -> dict[str, Json]:
    return {str(bone.get("name")).lower(): bone for bone in _objects(geometry.get("bones"))}


def _differs(ours: Json, theirs: Json, key: str) -> bool:
    try:
        difference = np.array(theirs.get(key, (0, 0, 0)), dtype=np.float64) - ours.get(key, (0, 0, 0))
    except (TypeError, ValueError, OverflowError):
        return True
    return bool(np.abs(difference).max() > 0.01)


def _replacing(previous: Json, geometry: Json) -> Json:
    description = with_foreign_fields(geometry["description"], previous["description"], frozenset())
    description |= bounds.widest(description, previous["description"])
    old_bones = _bones_by_name(previous)
    bones = [with_foreign_fields(bone, old_bones.get(bone["name"].lower()), BONE_FIELDS) for bone in geometry["bones"]]
    return with_foreign_fields(geometry | {"description": description, "bones": bones}, previous, frozenset())


def _with_foreign_tracks(clip: Json, previous: Any) -> Json:
    old_bones = previous.get("bones") if isinstance(previous, dict) else None
    if not isinstance(old_bones, dict) or "bones" not in clip:
        return clip
    modelled = frozenset({*CHANNELS, "relative_to"})
    old_bones = {name.lower(): bone for name, bone in old_bones.items()}
    bones = {
        name: with_foreign_fields(bone, old_bones.get(name.lower()), modelled) for name, bone in clip["bones"].items()
    }
    return clip | {"bones": bones}


def version_needed(geometry: Any) -> tuple[int, ...]:
    bones = _objects(geometry.get("bones")) if isinstance(geometry, dict) else []
    layouts = [cube.get("uv") for bone in bones for cube in _objects(bone.get("cubes"))]
    faces = [face for layout in layouts if isinstance(layout, dict) for face in _objects(list(layout.values()))]
    if any("uv_rotation" in face for face in faces) or (bones and "item_display_transforms" in geometry):
        return (1, 21, 0)
    return (1, 16, 0) if any("binding" in bone for bone in bones) else (1, 12, 0)


def version_of(document: Json) -> tuple[int, ...]:
    parts = str(document.get("format_version")).split(".")
    return tuple(map(int, parts)) if all(part.isdecimal() and len(part) < 10 for part in parts) else ()
