"""Turns a mesh with pinned vertices into the particles and constraints of `cloth_info`."""

from dataclasses import replace

import numpy as np

from ....files.json_read import Json
from ....linalg.arrays import Flags, Floats, Ints
from ....model.model import Part
from ....report import codes
from ....report.findings import BlockrigError
from ....report.templates import counted
from ..settings import Cloth
from .mesh import block

MOST_STRANDS = 4
_PINNED = 0.999


def welded(part: Part) -> Part:
    """Vertices in one place become one particle, or the cloth would tear at its seams. Loose ones go."""
    mesh, surface = part.mesh, part.skin
    assert surface
    _, first, corners = np.unique(
        mesh.positions[mesh.corners].round(5) + 0.0, axis=0, return_index=True, return_inverse=True
    )
    kept = mesh.corners[first]
    groups: dict[str, Floats] = {}
    for name, weights in surface.groups.items():
        groups[name] = np.zeros(len(kept))
        np.maximum.at(groups[name], corners.ravel(), weights[mesh.corners])
    return replace(
        part,
        mesh=replace(mesh, positions=mesh.positions[kept], corners=corners.ravel()),
        weights=None if part.weights is None else part.weights[kept],
        skin=replace(surface, groups=groups),
    )


def pinned(part: Part, cloth: Cloth) -> Flags:
    assert part.skin
    return np.asarray(part.skin.groups.get(cloth.pin_group, np.zeros(len(part.mesh.positions))) >= _PINNED)


def cloth_info(part: Part, cloth: Cloth) -> Json:
    mesh, surface, is_pinned = part.mesh, part.skin, pinned(part, cloth)
    assert surface
    triangles = mesh.corners[surface.triangles]
    triangles = triangles[(np.diff(np.sort(triangles), axis=1) > 0).all(axis=1)]
    # Each side of each triangle: its two ends, then the corner across from it.
    sides = np.concatenate([np.roll(triangles, turn, axis=1) for turn in range(3)])
    sides[:, :2].sort(axis=1)
    sides = sides[np.lexsort(sides.T[::-1])]
    edges = np.unique(sides[:, :2], axis=0)

    depths = _steps_from(is_pinned, edges)
    if (loose := np.isinf(depths)).any():
        message = (
            f'{counted(int(loose.sum()), "vertex", "vertices")} of the cloth "{part.name}" hang from no vertex with '
            f'full weight in the group "{cloth.pin_group}", and would fall off.'
        )
        raise BlockrigError(codes.CLOTH_NOT_PINNED(message, object=part.name))
    edges = np.take_along_axis(edges, np.argsort(depths[edges], axis=1, kind="stable"), axis=1)
    edges = edges[~is_pinned[edges].all(axis=1)]
    lengths = np.linalg.norm(np.diff(mesh.positions[edges], axis=1)[:, 0], axis=1)
    edges = edges[np.lexsort([lengths, depths[edges[:, 1]]])]
    # Only shaping makes a particle collide, so each free one hangs by its shortest edge towards the pins.
    downwards = np.flatnonzero(np.diff(depths[edges], axis=1)[:, 0] > 0)
    is_shaping = np.isin(np.arange(len(edges)), downwards[np.unique(edges[downwards, 1], return_index=True)[1]])
    shared = np.flatnonzero((sides[1:, :2] == sides[:-1, :2]).all(axis=1))
    hinges = np.column_stack([sides[shared, 2], sides[shared, :2], sides[shared + 1, 2]])
    hinges = hinges[~is_pinned[hinges].all(axis=1) & (hinges[:, 0] != hinges[:, 3])]

    freedom = np.where(is_pinned, 0, 1 - surface.groups[cloth.pin_group]).round(4)
    pool, index = np.unique(freedom, return_inverse=True)
    constraints = (
        ("shaping", 0, edges[is_shaping]),
        ("stretching", 0, edges[~is_shaping]),
        ("bending", cloth.softness, hinges),
    )
    return {
        "particles": block(np.stack([np.arange(len(index)), index], axis=1)),
        "weights": block(pool[:, None], 4),
        "constraints": [
            {"type": kind, "compliance": compliance, **block(table)}
            for kind, compliance, table in constraints
            if len(table)
        ],
        **cloth.fields,
    }


def _steps_from(starts: Flags, edges: Ints) -> Floats:
    depths, front, step = np.where(starts, 0, np.inf), starts, 0
    while front.any():
        step += 1
        front = np.isin(np.arange(len(starts)), edges[front[edges].any(axis=1)]) & np.isinf(depths)
        depths[front] = step
    return depths
