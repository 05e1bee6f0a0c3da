"""Turns a mesh with pinned vertices into the particles and constraints of a `cloth_info`.

Each vertex becomes a particle. Each edge of a triangle becomes a constraint that keeps its length, and each pair of
triangles with a common edge becomes one that resists bending.
"""

from dataclasses import replace

import numpy as np

from ....files.json_read import Json
from ....linalg.arrays import Flags, Floats, Ints
from ....model.model import Part
from ....report import codes
from ....report.findings import BlockrigError, Finding
from ....report.templates import by_count
from ..settings import Cloth
from .mesh import array_json

MOST_STRANDS = 4
"""How many pieces of cloth TiedUp simulates on one player."""
_PINNED_WEIGHT = 0.999
"""A vertex with at least this weight in the pin group counts as fully pinned."""
_WELD_DECIMALS = 5
_WEIGHT_DECIMALS = 4


def welded(part: Part) -> Part:
    """Return the part with vertices in the same place merged, and without the vertices that no face uses.

    Otherwise, the cloth would tear at its seams. A merged vertex gets the highest weight in each vertex group.
    """
    mesh = part.mesh
    assert part.skin
    # Adding zero turns -0.0 into 0.0.
    corner_positions = mesh.positions[mesh.corners].round(_WELD_DECIMALS) + 0.0
    _, first_corners, new_corners = np.unique(corner_positions, axis=0, return_index=True, return_inverse=True)
    new_corners = new_corners.ravel()
    kept = mesh.corners[first_corners]

    groups: dict[str, Floats] = {}
    for name, weights in part.skin.groups.items():
        groups[name] = np.zeros(len(kept))
        np.maximum.at(groups[name], new_corners, weights[mesh.corners])
    return replace(
        part,
        mesh=replace(mesh, positions=mesh.positions[kept], corners=new_corners),
        weights=None if part.weights is None else part.weights[kept],
        skin=replace(part.skin, groups=groups),
    )


def pinned_vertices(part: Part, cloth: Cloth) -> Flags:
    """Return whether each vertex is fully pinned, as an array of shape (vertices,)."""
    assert part.skin
    weights = part.skin.groups.get(cloth.pin_group, np.zeros(len(part.mesh.positions)))
    return np.asarray(weights >= _PINNED_WEIGHT)


def cloth_info(part: Part, cloth: Cloth) -> Json:
    """Return the entry in `cloth_info` for a welded part. Raise `BlockrigError` if a piece of it has no pin."""
    assert part.skin
    is_pinned = pinned_vertices(part, cloth)
    sides = _triangle_sides(part.mesh.corners[part.skin.triangles])
    edges = np.unique(sides[:, :2], axis=0)
    depths = _depths_below_pins(is_pinned, edges)
    loose_count = int(np.isinf(depths).sum())
    if loose_count:
        raise BlockrigError(_not_pinned(part, cloth, loose_count))

    shaping, stretching = _length_constraints(edges, part.mesh.positions, is_pinned, depths)
    tables = (
        ("shaping", 0, shaping),
        ("stretching", 0, stretching),
        ("bending", cloth.softness, _bending_constraints(sides, is_pinned)),
    )
    constraints = []
    for kind, compliance, table in tables:
        if len(table):
            constraints.append({"type": kind, "compliance": compliance, **array_json(table)})

    # The game's weights are the reverse of Blender's: 0 pins a particle, and 1 frees it.
    weights = np.where(is_pinned, 0, 1 - part.skin.groups[cloth.pin_group]).round(_WEIGHT_DECIMALS)
    weight_pool, weight_indices = np.unique(weights, return_inverse=True)
    return {
        "particles": array_json(np.stack([np.arange(len(weights)), weight_indices], axis=1)),
        "weights": array_json(weight_pool[:, None], _WEIGHT_DECIMALS),
        "constraints": constraints,
        **cloth.fields,
    }


def _triangle_sides(triangles: Ints) -> Ints:
    """Return a row for each side of each triangle: its lower vertex, its higher vertex and the opposite vertex.

    The rows are sorted, so the sides of two triangles that share an edge are next to each other.
    """
    # Welding can collapse a triangle, which then has a vertex twice.
    triangles = triangles[(np.diff(np.sort(triangles), axis=1) > 0).all(axis=1)]
    sides = np.concatenate([np.roll(triangles, shift, axis=1) for shift in range(3)])
    sides[:, :2].sort(axis=1)
    return np.asarray(sides[np.lexsort(sides.T[::-1])])


def _depths_below_pins(is_pinned: Flags, edges: Ints) -> Floats:
    """Return how many edges lie between each vertex and the nearest pin. It is infinity if no pin can be reached."""
    depths = np.where(is_pinned, 0, np.inf)
    is_just_reached = is_pinned
    depth = 0
    while is_just_reached.any():
        depth += 1
        touching_edges = edges[is_just_reached[edges].any(axis=1)]
        is_just_reached = np.isin(np.arange(len(is_pinned)), touching_edges) & np.isinf(depths)
        depths[is_just_reached] = depth
    return depths


def _length_constraints(edges: Ints, positions: Floats, is_pinned: Flags, depths: Floats) -> tuple[Ints, Ints]:
    """Return the edges that become shaping constraints and those that become stretching ones, each of shape (n, 2).

    The game solves constraints in order, so they run from the pins outwards. The vertex nearer a pin comes first.
    """
    edges = np.take_along_axis(edges, np.argsort(depths[edges], axis=1, kind="stable"), axis=1)
    edges = edges[~is_pinned[edges].all(axis=1)]
    lengths = np.linalg.norm(np.diff(positions[edges], axis=1)[:, 0], axis=1)
    edges = edges[np.lexsort([lengths, depths[edges[:, 1]]])]

    # Only the second particle of a shaping constraint collides with the body, so every free particle needs one.
    # It gets the shortest of the edges that lead to it from nearer a pin.
    outward = np.flatnonzero(depths[edges[:, 1]] > depths[edges[:, 0]])
    _, shortest = np.unique(edges[outward, 1], return_index=True)
    is_shaping = np.zeros(len(edges), dtype=bool)
    is_shaping[outward[shortest]] = True
    return edges[is_shaping], edges[~is_shaping]


def _bending_constraints(sides: Ints, is_pinned: Flags) -> Ints:
    """Return a row for each two triangles that share an edge: one's tip, the two ends of the edge, the other's tip."""
    shared = np.flatnonzero((sides[1:, :2] == sides[:-1, :2]).all(axis=1))
    hinges = np.column_stack([sides[shared, 2], sides[shared, :2], sides[shared + 1, 2]])
    can_bend = ~is_pinned[hinges].all(axis=1) & (hinges[:, 0] != hinges[:, 3])
    return np.asarray(hinges[can_bend])


def _not_pinned(part: Part, cloth: Cloth, count: int) -> Finding:
    template = by_count(
        count,
        'One vertex of the cloth "{object}" would fall off, because it is not connected to a vertex with full weight '
        'in the group "{group}".',
        '{count} vertices of the cloth "{object}" would fall off, because they are not connected to a vertex with full '
        'weight in the group "{group}".',
    )
    args = {"count": count, "object": part.name, "group": cloth.pin_group}
    return codes.CLOTH_NOT_PINNED(template, args=args, object=part.name)
