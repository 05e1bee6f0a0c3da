"""Shares the triangles of a suit of armour out among its four items."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....linalg.arrays import Ints
from ....model.model import Mesh, Part, SkinData
from ..model.mesh import Skin

SLOTS = ("helmet", "chestplate", "leggings", "boots")
_SLOT_WORDS = (r"helm|\bhat\b", "chest|cuirass", "legging|trouser", "boot|shoe")
_SLOT_OF_JOINT = {"Head": 0, "Root": 2, "Thigh": 2, "Knee": 2, "Leg": 3}
"""The index of the slot by a joint's name without its side. Every other joint is the chestplate's."""


def slots_of(part: Part, skin: Skin, joints: Sequence[str], chosen: str) -> Ints:
    """Return the index in `SLOTS` for each triangle. A `chosen` slot or the object's name beats its joints."""
    assert part.skin
    named = next((index for index, words in enumerate(_SLOT_WORDS) if re.search(words, part.name.lower())), None)
    whole = SLOTS.index(chosen) if chosen in SLOTS else named
    if whole is not None:
        return np.full(len(part.skin.triangles), whole)
    slot_of_joint = np.array([_SLOT_OF_JOINT.get(name.partition("_")[0], 1) for name in joints])
    by_vertex = np.stack(
        [(skin.weights * (slot_of_joint[skin.joints] == slot)).sum(axis=1) for slot in range(4)], axis=1
    )
    # The triangles of one face stay together.
    by_face = np.add.reduceat(by_vertex[part.mesh.corners], part.mesh.starts[:-1]).argmax(axis=1)
    return np.asarray(by_face[np.searchsorted(part.mesh.starts, part.skin.triangles[:, 0], side="right") - 1])


def only_triangles(part: Part, skin: Skin, chosen: Ints) -> tuple[Part, Skin]:
    """Return a part and its skin with only the triangles that have these indices."""
    assert part.skin
    old_corners = part.skin.triangles[chosen].ravel()
    vertices, corners = np.unique(part.mesh.corners[old_corners], return_inverse=True)
    uvs = None if part.mesh.uvs is None else part.mesh.uvs[old_corners]
    mesh = Mesh(part.mesh.positions[vertices], corners, np.arange(0, len(corners) + 1, 3), uvs)
    groups = {name: weights[vertices] for name, weights in part.skin.groups.items()}
    data = SkinData(part.skin.normals[old_corners], np.arange(len(corners)).reshape(-1, 3), groups)
    return replace(part, mesh=mesh, skin=data), Skin(skin.joints[vertices], skin.weights[vertices])
