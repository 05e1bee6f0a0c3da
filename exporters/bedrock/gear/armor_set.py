"""Converts a model whose Slot is Set into a geometry for each piece."""

from collections.abc import Callable

from ....core.cubes.classify import Shapes
from ....core.files.json_read import Json
from ....core.formats.bedrock.entity.attachable import Attachment
from ....core.formats.bedrock.entity.humanoid import ARMOR_BONES
from ....core.formats.bedrock.gear.armor_set import pieces_of
from ....core.model.model import Model
from ....core.report import codes
from ....core.report.findings import Report
from ....core.report.templates import listed
from ....scene.bedrock import read_settings
from ....scene.rig import Rig
from ..converted import ArmorPiece

_REMEDY = "To move an object to another piece, select it, and set its Piece under Model > Advanced."


def shapes_by_slot(
    rig: Rig, model: Model, shapes: Shapes, outline: list[Json], attachment: Attachment, report: Report
) -> dict[str, Shapes]:
    """Return the shapes of each piece that has any, and tell the user what went where."""
    chosen = {part.name: read_settings.armor_piece(rig.object_of(part.name)) for part in model.parts}
    pieces = pieces_of(model, shapes, outline, attachment, chosen)
    for slot, own in pieces.items():
        objects = {placed.part.name for cuboids in own.cuboids.values() for placed in cuboids}
        objects |= {island.part.name for islands in own.poly_mesh_islands.values() for island in islands}
        args = {"slot": slot, "objects": listed(sorted(objects))}
        template = 'The piece "{slot}" of the set is made of {objects}.'
        report.add(codes.SLOT_GUESSED(template, args=args, remedy=_REMEDY, object=rig.name))
    if missing := [slot for slot in ARMOR_BONES if slot not in pieces]:
        template = 'The set "{armature}" has no cube for {slots}, so the game will not have those pieces.'
        args = {"armature": rig.name, "slots": listed(missing)}
        report.add(codes.PIECE_MISSING(template, args=args, object=rig.name))
    return pieces


def armor_piece(slot: str, as_modelled: Json, placed: Callable[[Json], Json] | None) -> ArmorPiece:
    """Return a piece, given its geometry under the set's identifier. Without `placed`, no geometry is exported."""
    identifier = f"{as_modelled['description']['identifier']}.{slot}"
    as_modelled = as_modelled | {"description": as_modelled["description"] | {"identifier": identifier}}
    return ArmorPiece(slot, identifier, placed(as_modelled) if placed else None, as_modelled)
