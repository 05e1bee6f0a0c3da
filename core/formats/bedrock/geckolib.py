"""GeckoLib reads only a part of Bedrock's formats. This module keeps exports to that part, and checks files for it."""

from collections.abc import Iterator
from typing import Any

from ...files.json_node import Node, as_number
from ...files.json_read import Json
from ...report import codes
from ...report.findings import Finding, Report
from ...report.templates import listed
from .animation.write import CHANNELS
from .merge import GEOMETRY_FIELD, MOLANG_FIELDS

_GEOMETRY_VERSIONS = ("1.12.0", "1.14.0", "1.21.0")
_IGNORED_BONE_FIELDS = ("poly_mesh", "texture_meshes", "binding")
_IGNORED_CLIP_FIELDS = (*MOLANG_FIELDS, "override_previous_animation")


def readable_geometry(geometry: Json, report: Report) -> Json:
    """Return the geometry without the fields from an imported Bedrock model that GeckoLib lacks, and report those."""
    if "item_display_transforms" in geometry:
        finding = codes.UNSUPPORTED_SETTING(
            'The "item_display_transforms" that were imported with the model are left out, because GeckoLib has none.',
            remedy="Do without them in GeckoLib. An export for Bedrock keeps them.",
        )
        report.add(finding)
    with_meshes = [bone["name"] for bone in geometry["bones"] if "texture_meshes" in bone]
    if with_meshes:
        finding = codes.UNSUPPORTED_SETTING(
            "GeckoLib draws no texture meshes, so those of {bones} are left out and will be missing in the game.",
            args={"bones": listed(with_meshes)},
            remedy="Build those shapes from cubes if you need them.",
            bone=with_meshes[0],
        )
        report.add(finding)
    bones = [_without(bone, "texture_meshes") for bone in geometry["bones"]]
    return _without(geometry, "item_display_transforms") | {"bones": bones}


def _without(fields: Json, unwanted: str) -> Json:
    return {key: value for key, value in fields.items() if key != unwanted}


def readable_channel(channel: Any) -> Any:
    """Return a channel with its keys sorted by time, each with three components. One without keys stays as it is."""
    if not isinstance(channel, dict) or any(as_number(stamp) is None for stamp in channel):
        return channel
    return {stamp: _with_three_components(channel[stamp]) for stamp in sorted(channel, key=float)}


def _with_three_components(key: Any) -> Any:
    """Return a key in which each single value, which Bedrock applies to all axes, is written three times."""
    if isinstance(key, dict):
        return key | {name: _with_three_components(key[name]) for name in ("pre", "post", "vector") if name in key}
    components = key if isinstance(key, list) else [key]
    if len(components) == 1:
        return components * 3
    return components


def check_geometries(document: Node) -> Iterator[Finding]:
    """Yield a finding for everything in a geometry file that GeckoLib refuses, ignores or draws differently."""
    version = document["format_version"]
    if version.value not in _GEOMETRY_VERSIONS:
        template = "GeckoLib knows only these versions of the geometry format: {versions}."
        yield version.finding(template, args={"versions": listed(_GEOMETRY_VERSIONS)})
    for geometry in document[GEOMETRY_FIELD].items():
        for bone in geometry["bones"].items():
            yield from _check_bone(bone)


def _check_bone(bone: Node) -> Iterator[Finding]:
    yield from _check_ignored_fields(bone, _IGNORED_BONE_FIELDS)
    for cube in bone["cubes"].items():
        if bone["mirror"].flag() and not cube["mirror"]:
            yield cube.finding(
                'In GeckoLib a cube does not take the "mirror" of its bone, so this one will not be mirrored.',
                codes.PLAYS_DIFFERENTLY,
                remedy='Set "mirror" on the cube itself, or import the file and export it again.',
            )
        if not isinstance(cube["uv"].value, dict):
            continue
        for _, face in cube["uv"].members():
            if face["uv_rotation"]:
                yield face["uv_rotation"].finding(
                    'Older versions of GeckoLib crash on a face with a "uv_rotation".',
                    codes.UNSUPPORTED_SETTING,
                    remedy="Remove the field, and rotate that part of the texture instead.",
                )


def check_animations(document: Node) -> Iterator[Finding]:
    """Yield a finding for everything in an animation file that GeckoLib refuses or ignores."""
    for _, clip in document["animations"].members():
        yield from _check_ignored_fields(clip, _IGNORED_CLIP_FIELDS)
        for _, track in clip["bones"].members():
            for name in CHANNELS:
                if isinstance(track[name].value, dict):
                    yield from _check_keys(track[name])


def _check_ignored_fields(owner: Node, fields: tuple[str, ...]) -> Iterator[Finding]:
    for field in fields:
        if owner[field]:
            template = 'GeckoLib ignores "{field}", so it has no effect in the game.'
            remedy = "Remove the field, unless the file is also used in Bedrock."
            yield owner[field].finding(template, codes.UNSUPPORTED_SETTING, args={"field": field}, remedy=remedy)


def _check_keys(channel: Node) -> Iterator[Finding]:
    times = []
    keys = []
    for stamp, key in channel.members():
        time = as_number(stamp)
        if time is not None:
            times.append(time)
            keys.append(key)
    if times != sorted(times):
        yield channel.finding(
            "These keys are not in the order of their times, but GeckoLib reads them in the order of the file.",
            remedy="Sort the keys by time, or import the file and export it again.",
        )
    for key in keys:
        if _with_three_components(key.value) != key.value:
            yield key.finding(
                "This key has one value for all axes, but GeckoLib needs a list of three.",
                remedy="Write the value three times, or import the file and export it again.",
            )
