"""Tells whether an exported geometry or clip shows the same as the one that it was imported from."""

import zlib
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ....constants import DEFAULT_TOLERANCE
from ....cubes.uv import FACE_CORNERS
from ....files.json_read import Json
from ....linalg.arrays import PIXELS_PER_BLOCK, Floats, cross, lengths
from ....molang.preview import PreviewEntity
from ..animation.player import BoneTable, evaluate, local_poses
from ..animation.read import FileClip
from ..geometry.read import FileBone, FileGeometry
from ..geometry.triangles import TriangleModel

_ROUNDING = 2e-3
"""The pixels, texels or degrees that rounding in an import and an export can add up to."""
_TIME_DECIMALS = 3
_SAMPLES = 64
_GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Its multiples spread evenly over a clip and miss the round times of keys, where a value may jump."""
_LARGEST_TURN = np.radians(2 * DEFAULT_TOLERANCE)
_LARGEST_MOVE = DEFAULT_TOLERANCE / PIXELS_PER_BLOCK
"""An import and an export may each be off by the tolerance."""


def is_same_geometry(ours: FileGeometry, imported: FileGeometry, instances: Collection[str] = ()) -> bool:
    """Return whether two geometries have the same bones, locators and textured faces, however they are spelled.

    `instances` has the names of the material instances, if they are a block's.
    """
    theirs = {bone.name: bone for bone in imported.bones}
    if ours.texture_size != imported.texture_size or {bone.name for bone in ours.bones} != theirs.keys():
        return False
    if ours.foreign.get("item_display_transforms") != imported.foreign.get("item_display_transforms"):
        return False
    if not all(_is_same_bone(bone, theirs[bone.name]) for bone in ours.bones):
        return False
    return all(
        _are_same_rows(_corners_of(bone, ours, instances), _corners_of(theirs[bone.name], imported, instances))
        for bone in ours.bones
    )


def has_new_texels(ours: FileGeometry, imported: FileGeometry) -> bool:
    """Return whether a face of `ours` has a corner at a place of the texture where the imported geometry has none."""
    figure, their_uvs = TriangleModel(ours), TriangleModel(imported).uvs.reshape(-1, 2)
    triangles = figure.triangles() * PIXELS_PER_BLOCK
    # The edges of a flat cube show nothing, wherever their UVs are.
    areas = lengths(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    our_uvs = figure.uvs[areas > _ROUNDING**2].reshape(-1, 2)
    return not _are_among(our_uvs * imported.texture_size, their_uvs * imported.texture_size)


def is_same_clip(ours: FileClip, imported: FileClip, outline: list[Json]) -> bool:
    """Return whether two clips have the same settings and Molang, and pose the bones of `outline` alike."""
    if _settings_of(ours) != _settings_of(imported):
        return False
    bones = BoneTable.from_json(outline)
    times = (np.arange(1, _SAMPLES + 1) * _GOLDEN_RATIO % 1) * imported.length
    our_poses, their_poses = (_keyed_poses(clip, bones, times) for clip in (ours, imported))
    difference = np.abs(our_poses - their_poses)
    size = np.maximum(np.abs(their_poses[:, :3]).max(axis=(0, 1)), 1)
    return bool((difference[:, :3] <= _LARGEST_TURN * size).all() and (difference[:, 3] <= _LARGEST_MOVE).all())


def _is_same_bone(ours: FileBone, theirs: FileBone) -> bool:
    return _names_in(ours) == _names_in(theirs) and np.allclose(_numbers_in(ours), _numbers_in(theirs), 0, _ROUNDING)


def _names_in(bone: FileBone) -> tuple[Any, ...]:
    locators = sorted((locator.name, locator.ignore_inherited_scale) for locator in bone.locators)
    return bone.parent, bone.binding.strip(), locators, len(bone.texture_meshes)


def _numbers_in(bone: FileBone) -> Floats:
    locators = sorted(bone.locators, key=lambda locator: locator.name)
    vectors = [vector for locator in locators for vector in (locator.offset, locator.rotation)]
    return np.array([bone.pivot, bone.rotation, *vectors])


def _corners_of(bone: FileBone, geometry: FileGeometry, instances: Collection[str]) -> Floats:
    """Return the position, texel, normal and instance of each corner of a bone's faces, with shape (corners, 9)."""
    figure = TriangleModel(replace(geometry, bones=[replace(bone, parent=None)]))
    triangles = figure.triangles() * PIXELS_PER_BLOCK
    normals = cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = lengths(normals)
    normals = np.repeat((normals / np.maximum(areas, 1e-12)[:, None])[:, None], 3, axis=1)
    names = ["*" if name in FACE_CORNERS and name not in instances else name for name in figure.materials]
    numbers = np.repeat([zlib.crc32(ascii(str(name)).encode()) for name in names], 3).reshape(-1, 3, 1)
    corners = np.concatenate([triangles, figure.uvs * geometry.texture_size, normals, numbers], axis=2)
    return np.asarray(corners[areas > _ROUNDING**2].reshape(-1, 9))


def _are_same_rows(first: Floats, second: Floats) -> bool:
    """Return whether two arrays have as many rows, and each row of one is also in the other, apart from rounding."""
    return len(first) == len(second) and _are_among(first, second) and _are_among(second, first)


def _are_among(rows: Floats, others: Floats) -> bool:
    known = set(map(tuple, np.rint(others / _ROUNDING).tolist()))
    # Two rows that are almost equal can still be rounded apart.
    apart = [row for row, key in zip(rows, np.rint(rows / _ROUNDING).tolist(), strict=True) if tuple(key) not in known]
    return all(np.abs(others - row).max(axis=1).min(initial=np.inf) <= _ROUNDING for row in apart)


def _settings_of(clip: FileClip) -> tuple[Any, ...]:
    """Return all of a clip but the channels that have only numbers."""
    events = sorted(repr((round(time, _TIME_DECIMALS), event)) for time, event in clip.events)
    molang = {
        (bone.lower(), name): channel.node.value
        for bone, track in clip.bones.items()
        for name, channel in track.channels.items()
        if channel.expressions
    }
    playback = {key: text.strip() for key, text in clip.molang.items()}
    return clip.loop, round(clip.length, _TIME_DECIMALS), clip.override_previous_animation, playback, events, molang


def _keyed_poses(clip: FileClip, bones: BoneTable, times: Floats) -> Floats:
    """Return the poses from the channels without Molang, as a transform stack of shape (3, 4, bones, times)."""
    keyed = {
        bone: {name: curve for name, curve in curves.items() if not clip.bones[bone].channels[name].expressions}
        for bone, curves in clip.curves.bones.items()
    }
    return local_poses(bones, evaluate(replace(clip.curves, bones=keyed), bones, times, PreviewEntity().scope_at))
