"""Reads the elements and the groups of a model. A malformed value raises `BlockrigError`."""

import math
from dataclasses import dataclass

import numpy as np

from ...cubes import uv
from ...files.json_node import Node
from ...linalg.arrays import Floats, floats
from .boxes import CORNER_SIGNS, MIDDLE, NO_FACE, SIDES, Boxes, to_matrix

_MOST_ELEMENTS = 100_000
_AXES = ("x", "y", "z")
_UV_RANGE = 16
_DEFAULT_UV_AXES = floats([CORNER_SIGNS[:, 1] - CORNER_SIGNS[:, 0], CORNER_SIGNS[:, 3] - CORNER_SIGNS[:, 0]]) / 2
"""The directions in which u and v grow on each side, with shape (2, 6, 3)."""
_BOTTOM_CENTRE = (MIDDLE, 0.0, MIDDLE)


@dataclass(frozen=True, eq=False)
class Elements:
    """The elements of one model."""

    nodes: list[Node]
    boxes: Boxes
    faces: list[Node]
    """What `boxes.faces` counts."""


@dataclass(frozen=True)
class Group:
    """One of Blockbench's groups, which the game ignores."""

    name: str
    """A name that no other group has."""
    parent: str | None
    origin: tuple[float, ...]


def read_elements(elements: Node) -> Elements:
    """Return the elements of this list."""
    if elements.count() > _MOST_ELEMENTS:
        template = "This model has over {most} elements, which is more than Blockrig reads."
        raise elements.invalid(template, args={"most": _MOST_ELEMENTS}, remedy="Split it into several models.")
    nodes, faces = elements.items(), list[Node]()
    rows = [(node["from"].numbers(3), node["to"].numbers(3), *_rotation(node["rotation"])) for node in nodes]
    start, end, origins, angles, stretches = floats(rows).reshape(-1, 5, 3).swapaxes(0, 1)
    # Without UVs, a face shows the part of the texture that it would cover on a whole block.
    points = ((start + end) / 2)[:, None, None] + CORNER_SIGNS * ((end - start) / 2)[:, None, None]
    uvs = np.einsum("nscx,dsx->nscd", points - MIDDLE, _DEFAULT_UV_AXES) + MIDDLE
    numbers = np.full((len(nodes), len(SIDES)), NO_FACE)
    for row, node in enumerate(nodes):
        for name, face in node["faces"].members():
            if name not in SIDES:
                template = 'An element has no side "{name}". Its sides are north, east, south, west, up and down.'
                raise face.invalid(template, args={"name": name})
            side = uv.SIDE_NUMBERS[name]
            numbers[row, side] = len(faces)
            faces.append(face)
            uvs[row, side] = _corners(face, uvs[row, side])
    axes, middles = to_matrix(angles), (start + end) / 2
    origins = np.where(angles.any(axis=1, keepdims=True), origins, middles)
    centres = origins + (axes @ ((middles - origins) * stretches)[..., None])[..., 0]
    return Elements(nodes, Boxes(centres, axes, (end - start) * stretches, origins, uvs / _UV_RANGE, numbers), faces)


def angles_of(rotation: Node) -> tuple[float, ...]:
    """Return the x, y and z of an element's rotation. An axis with an angle comes before those three."""
    if not (rotation["axis"] or rotation["angle"]):
        return tuple(rotation[axis].number(0) for axis in _AXES)
    named = rotation["axis"].text().lower()
    if named not in _AXES:
        raise rotation["axis"].invalid('The axis must be "x", "y" or "z", but it is {found}.')
    return tuple(rotation["angle"].number() if axis == named else 0.0 for axis in _AXES)


def _rotation(rotation: Node) -> list[tuple[float, ...]]:
    """Return the origin, the angles, and how far Rescale stretches each axis."""
    if not rotation:
        return [(0, 0, 0), (0, 0, 0), (1, 1, 1)]
    angles, stretch = angles_of(rotation), (1.0, 1.0, 1.0)
    if rotation["rescale"].flag():
        turned = int(np.abs(angles).argmax())
        radians = math.radians(angles[turned])
        factor = 1 / max(abs(math.cos(radians)), abs(math.sin(radians)))
        stretch = (1 if turned == 0 else factor, 1 if turned == 1 else factor, 1 if turned == 2 else factor)
    return [rotation["origin"].numbers(3), angles, stretch]


def _corners(face: Node, default: Floats) -> list[tuple[float, float]]:
    left, top, right, bottom = face["uv"].numbers(4, (*default[0], *default[2]))
    degrees = face["rotation"].number(0)
    if degrees not in (0, 90, 180, 270):
        raise face["rotation"].invalid("The rotation of a face must be 0, 90, 180 or 270, but it is {found}.")
    corners, quarters = [(left, top), (right, top), (right, bottom), (left, bottom)], int(degrees // 90)
    return corners[-quarters:] + corners[:-quarters]


def read_groups(groups: Node, count: int) -> tuple[list[Group], list[str]]:
    """Return the groups, each after its parent, and the group of each of `count` elements. Loose ones get "root"."""
    found: dict[str, Group] = {}
    owners = [""] * count

    def add(wanted: str, parent: str | None, origin: tuple[float, ...]) -> str:
        name = stem = wanted.replace("\0", "").encode()[:50].decode(errors="ignore") or "group"
        number = 1
        while name.lower() in found:
            number += 1
            name = f"{stem}{number}"
        found[name.lower()] = Group(name, parent, origin)
        return name

    pending: list[tuple[Node, str | None]] = [(node, None) for node in reversed(groups.items())]
    while pending:
        node, parent = pending.pop()
        if isinstance(node.value, dict):
            name = add(node["name"].text(""), parent, node["origin"].numbers(3, _BOTTOM_CENTRE))
            pending += [(child, name) for child in reversed(node["children"].items())]
        elif type(node.value) is int and 0 <= node.value < count:
            owners[node.value] = parent or ""
    if not found or not all(owners):
        root = add("root", None, _BOTTOM_CENTRE)
        owners = [owner or root for owner in owners]
    return list(found.values()), owners
