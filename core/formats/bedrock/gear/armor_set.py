"""Shares the cubes of one model out among the four pieces of a set of armour."""

import re
from collections.abc import Mapping

from ....cubes import minecraft_space
from ....cubes.classify import Shapes
from ....files.json_read import Json
from ....model.model import Model, Part
from ..entity import humanoid
from ..entity.attachable import BOOT_HEIGHT, Attachment, slot_named_in, with_bindings

_HIGHEST_HIPS = 17
"""A cube on the body belongs to the leggings if it ends below this many pixels."""
_NAMES_A_SET = re.compile(r"(?<=[^:])[_ ](armou?r[_ ]set|armou?r|set)$", re.IGNORECASE)


def pieces_of(
    model: Model, shapes: Shapes, outline: list[Json], attachment: Attachment, chosen: Mapping[str, str]
) -> dict[str, Shapes]:
    """Return the shapes of each slot that has any. `chosen` has the Piece setting of some objects by their names."""
    bones = attachment.applied(with_bindings(model, outline))
    hooks = humanoid.hooks(bones, humanoid.PIVOTS)
    followed: dict[str, str] = {}
    for written in bones:
        hook = hooks.get(written["name"])
        followed[written["name"]] = (hook.holder_bone or "") if hook else followed[written["parent"]]

    def slot_of(bone: int, part: Part, corners: list[int]) -> str:
        name = model.bones[bone].name
        top = minecraft_space.to_file(part.mesh.positions[part.mesh.corners[corners]])[:, 1].max()
        return chosen.get(part.name) or slot_named_in(part.name) or _slot_by_place(name, followed[name], float(top))

    pieces = {slot: Shapes() for slot in humanoid.ARMOR_BONES}
    for bone, cuboids in shapes.cuboids.items():
        for placed in cuboids:
            pieces[slot_of(bone, placed.part, placed.cuboid.corners)].cuboids[bone].append(placed)
    for bone, islands in shapes.poly_mesh_islands.items():
        for island in islands:
            corners = [corner for face in island.faces for corner in face]
            pieces[slot_of(bone, island.part, corners)].poly_mesh_islands[bone].append(island)
    return {slot: piece for slot, piece in pieces.items() if piece.cuboids or piece.poly_mesh_islands}


def piece_id(set_id: str, slot: str) -> str:
    """Return "zoo:ruby_boots" for the boots of "zoo:ruby" or of "zoo:ruby_armor"."""
    return f"{_NAMES_A_SET.sub('', set_id)}_{slot}"


def piece_title(set_title: str, slot: str) -> str:
    """Return "Ruby Boots" for the boots of "Ruby" or of "Ruby Armour"."""
    return f"{_NAMES_A_SET.sub('', set_title)} {slot.title()}"


def _slot_by_place(bone: str, holder_bone: str, top: float) -> str:
    """Return the slot of a cube on a bone that follows `holder_bone`. The cube reaches up to `top` pixels."""
    if holder_bone == "head":
        return "helmet"
    if holder_bone.endswith("leg"):
        return slot_named_in(bone) or ("boots" if top <= BOOT_HEIGHT else "leggings")
    if holder_bone.endswith(("arm", "item")):
        return "chestplate"
    return slot_named_in(bone) or ("leggings" if holder_bone == "belt" or top <= _HIGHEST_HIPS else "chestplate")
