"""Takes the bulk of the numbers out of a geometry or animation file, so that the rest is quick to check.

An export has just made those numbers and replayed them, and reading them again would take as long as the export.
"""

from dataclasses import replace
from typing import Any

from ...files.json_node import Node
from ...files.key_tables import TimedVectors
from .animation.write import CHANNELS
from .merge import GEOMETRY_FIELD

_SHAPES = ("cubes", "poly_mesh")
_NUMBER_TYPES = frozenset({int, float})


def outline_of(document: Node) -> Node:
    """Return the document without cubes, poly meshes, and channels of plain numbers. The rest keeps its paths."""
    content = dict(document.value)
    if isinstance(content.get(GEOMETRY_FIELD), list):
        content[GEOMETRY_FIELD] = [_geometry_outline(geometry) for geometry in content[GEOMETRY_FIELD]]
    if isinstance(content.get("animations"), dict):
        content["animations"] = {name: _clip_outline(clip) for name, clip in content["animations"].items()}
    return replace(document, value=content)


def _geometry_outline(geometry: Any) -> Any:
    if not (isinstance(geometry, dict) and isinstance(geometry.get("bones"), list)):
        return geometry
    bones = []
    for bone in geometry["bones"]:
        bones.append({key: bone[key] for key in bone if key not in _SHAPES} if isinstance(bone, dict) else bone)
    return geometry | {"bones": bones}


def _clip_outline(clip: Any) -> Any:
    if not (isinstance(clip, dict) and isinstance(clip.get("bones"), dict) and clip["bones"]):
        return clip
    tracks = {}
    for bone, track in clip["bones"].items():
        if not isinstance(track, dict):
            tracks[bone] = track
        elif rest := {key: value for key, value in track.items() if not (key in CHANNELS and _is_plain(value))}:
            tracks[bone] = rest
    # None stands for a missing field. An empty object would be a fault.
    return clip | {"bones": tracks or None}


def _is_plain(channel: Any) -> bool:
    """Return whether a channel is as Blockrig fits it: vectors of numbers and steps between them, in order of time."""
    if isinstance(channel, TimedVectors):
        return True
    if not isinstance(channel, dict):
        return _is_vector(channel)
    for key in channel.values():
        is_step = isinstance(key, dict) and key.keys() == {"pre", "post"} and all(map(_is_vector, key.values()))
        if not (is_step or _is_vector(key)):
            return False
    try:
        times = list(map(float, channel))
    except ValueError:
        return False
    return times == sorted(times)


def _is_vector(value: Any) -> bool:
    return type(value) is list and len(value) == 3 and _NUMBER_TYPES.issuperset(map(type, value))
