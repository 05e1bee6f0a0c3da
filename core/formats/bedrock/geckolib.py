"""GeckoLib draws only a part of Bedrock's geometry. This module keeps exports, imports and checks to that part."""

from collections.abc import Iterator
from dataclasses import replace

from ...files.json_node import Node
from ...files.json_read import Json
from ...report import codes
from ...report.findings import Finding, Report
from ...report.templates import by_count, listed
from .geckolib_armor import ARMOR_BONES, undrawn_bones
from .geckolib_clips import check_animations as check_animations
from .geckolib_clips import ignored_field_finding
from .geometry.read import GeometryEntry, require_within_limits
from .merge import GEOMETRY_FIELD

_UNNAMED = "geometry.unknown"
"""The identifier that Blockbench gives to every GeckoLib model."""

_GEOMETRY_VERSIONS = ("1.12.0", "1.14.0", "1.21.0")
_IGNORED_BONE_FIELDS = ("poly_mesh", "texture_meshes", "binding")
_MIRRORED_SIDES = {"east": "west", "west": "east", "up": "down", "down": "up"}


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


def as_drawn(entry: GeometryEntry, report: Report) -> GeometryEntry:
    """Return the geometry that Bedrock would draw as GeckoLib draws this one, and report what that leaves out."""
    if entry.is_legacy:
        return entry
    require_within_limits([entry])
    bones = []
    for bone in entry.node["bones"].items():
        for field in _IGNORED_BONE_FIELDS:
            if bone[field]:
                template = 'GeckoLib ignores "{field}", so the bone "{bone}" is read without it.'
                args = {"field": field, "bone": bone["name"].text()}
                report.add(bone[field].finding(template, codes.NOT_APPLIED, args=args))
        fields = bone.without((*_IGNORED_BONE_FIELDS, "mirror"))
        if bone["cubes"]:
            fields["cubes"] = [_cube_as_drawn(cube) for cube in bone["cubes"].items()]
        bones.append(fields)
    return replace(entry, node=replace(entry.node, value=entry.node.without(()) | {"bones": bones}))


def name_from_file(entry: GeometryEntry) -> str:
    """Return the name of the model's file if its identifier is the one that all share, and otherwise nothing."""
    return entry.node.file.name.partition(".")[0] if entry.identifier == _UNNAMED else ""


def _cube_as_drawn(cube: Node) -> Json:
    fields = cube.without(())
    if cube["rotation"] and not cube["pivot"]:
        # Bedrock turns such a cube about its centre.
        fields["pivot"] = [0, 0, 0]
    if isinstance(cube["uv"].value, dict) and cube["mirror"].flag():
        # Unlike Bedrock, GeckoLib also mirrors a cube that has UVs for each face.
        fields["uv"] = {_MIRRORED_SIDES.get(side, side): _flipped(face) for side, face in cube["uv"].members() if face}
    return fields


def _flipped(face: Node) -> Json:
    if not face["uv_size"]:
        return face.without(())
    u, v = face["uv"].numbers(2, (0, 0))
    width, height = face["uv_size"].numbers(2)
    return face.without(()) | {"uv": [u + width, v], "uv_size": [-width, height]}


def unread_geometries(entries: list[Node]) -> Iterator[Finding]:
    """Yield a warning if a file has more than one geometry. `entries` are all of them."""
    if len(entries) > 1:
        template = by_count(
            len(entries) - 1,
            "GeckoLib reads only the first geometry of a file, so it never draws the second.",
            "GeckoLib reads only the first geometry of a file, so it never draws the other {count}.",
        )
        remedy = "Give each geometry a file of its own."
        yield entries[1].finding(template, codes.ODD_FILE, args={"count": len(entries) - 1}, remedy=remedy)


def check_geometries(document: Node) -> Iterator[Finding]:
    """Yield a finding for everything in a geometry file that GeckoLib refuses, ignores or draws differently."""
    version = document["format_version"]
    if version.value not in _GEOMETRY_VERSIONS:
        template = "GeckoLib knows only these versions of the geometry format: {versions}."
        yield version.finding(template, args={"versions": listed(_GEOMETRY_VERSIONS)})
    geometries = document[GEOMETRY_FIELD].items()
    yield from unread_geometries(geometries)
    for geometry in geometries[:1]:
        bones = geometry["bones"].items()
        for bone in bones:
            yield from _check_bone(bone)
        yield from _check_armor(bones)


def _check_armor(bones: list[Node]) -> Iterator[Finding]:
    """Yield a warning for each bone whose cubes are not worn, if the bones' names or their folder say it is armour."""
    by_name = {bone["name"].text(): bone for bone in bones}
    if by_name.keys().isdisjoint(ARMOR_BONES) and not any(bone.file.parent.name == "armor" for bone in bones):
        return
    parent_of = {name: bone["parent"].text("") or None for name, bone in by_name.items()}
    for name in undrawn_bones(parent_of, [name for name, bone in by_name.items() if bone["cubes"].count()]):
        yield by_name[name].finding(
            'If this is armour, the cubes of "{bone}" will not follow the wearer, because GeckoLib wears only the '
            "bones {bones}.",
            codes.NOT_WORN,
            args={"bone": name, "bones": listed(ARMOR_BONES)},
        )


def _check_bone(bone: Node) -> Iterator[Finding]:
    yield from (ignored_field_finding(bone[field]) for field in _IGNORED_BONE_FIELDS if bone[field])
    for cube in bone["cubes"].items():
        if bone["mirror"].flag() and not cube["mirror"]:
            yield cube.finding(
                'In GeckoLib a cube does not take the "mirror" of its bone, so this one will not be mirrored.',
                codes.PLAYS_DIFFERENTLY,
                remedy='Set "mirror" on the cube itself.',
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
