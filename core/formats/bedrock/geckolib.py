"""The part of Bedrock's files that GeckoLib reads."""

from collections.abc import Iterator
from typing import Any

from ...files.json_node import Node, as_number
from ...files.json_read import Json
from ...report import codes
from ...report.findings import Finding, Report
from ...report.templates import listed
from .animation.write import CHANNELS
from .merge import GEOMETRIES, MOLANG_FIELDS

_VERSIONS = ("1.12.0", "1.14.0", "1.21.0")


def readable_geometry(geometry: Json, report: Report) -> Json:
    """Without what came with an imported Bedrock model."""
    if "item_display_transforms" in geometry:
        report.add(codes.UNSUPPORTED_SETTING("GeckoLib has no item_display_transforms, so they are left out."))
    if meshed := [bone["name"] for bone in geometry["bones"] if "texture_meshes" in bone]:
        message = f"GeckoLib draws no texture meshes, so those of {listed(meshed)} are left out."
        report.add(codes.UNSUPPORTED_SETTING(message, bone=meshed[0]))
    bones = [{key: each for key, each in bone.items() if key != "texture_meshes"} for bone in geometry["bones"]]
    return {key: each for key, each in geometry.items() if key != "item_display_transforms"} | {"bones": bones}


def readable_channel(channel: Any) -> Any:
    """Keys in the order of their times, each with three components."""
    if not isinstance(channel, dict) or any(as_number(stamp) is None for stamp in channel):
        return channel
    return {stamp: _three(channel[stamp]) for stamp in sorted(channel, key=float)}


def _three(value: Any) -> Any:
    if isinstance(value, dict):
        return value | {key: _three(value[key]) for key in ("pre", "post", "vector") if key in value}
    parts = value if isinstance(value, list) else [value]
    return parts * 3 if len(parts) == 1 else parts


def check_geometries(document: Node) -> Iterator[Finding]:
    if (version := document["format_version"]).value not in _VERSIONS:
        yield version.finding(f"GeckoLib knows only the versions {listed(_VERSIONS)}.")
    for bone in (bone for geometry in document[GEOMETRIES].items() for bone in geometry["bones"].items()):
        for key in ("poly_mesh", "texture_meshes", "binding"):
            if bone[key]:
                yield bone[key].finding("GeckoLib ignores this.", codes.UNSUPPORTED_SETTING)
        for cube in bone["cubes"].items():
            if bone["mirror"].flag() and not cube["mirror"]:
                yield cube.finding("In GeckoLib, a cube does not take its bone's mirror.", codes.PLAYS_DIFFERENTLY)
            for _, face in cube["uv"].members() if isinstance(cube["uv"].value, dict) else ():
                if face["uv_rotation"]:
                    message = "Older versions of GeckoLib crash on this."
                    yield face["uv_rotation"].finding(message, codes.UNSUPPORTED_SETTING)


def check_animations(document: Node) -> Iterator[Finding]:
    for _, clip in document["animations"].members():
        for key in (*MOLANG_FIELDS, "override_previous_animation"):
            if clip[key]:
                yield clip[key].finding("GeckoLib ignores this.", codes.UNSUPPORTED_SETTING)
        for _, bone in clip["bones"].members():
            for channel in (bone[key] for key in CHANNELS if isinstance(bone[key].value, dict)):
                yield from _check_keys(channel)


def _check_keys(channel: Node) -> Iterator[Finding]:
    keys = [(time, key) for stamp, key in channel.members() if (time := as_number(stamp)) is not None]
    if [time for time, _ in keys] != sorted(time for time, _ in keys):
        yield channel.finding("GeckoLib reads keys in the file's order, and these times do not rise.")
    for _, key in keys:
        if _three(key.value) != key.value:
            yield key.finding("In GeckoLib, a key needs three components.")
