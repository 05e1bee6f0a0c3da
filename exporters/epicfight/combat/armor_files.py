"""Writes meshes on the biped as the armour of items."""

from collections.abc import Mapping

import numpy as np

from ....core import names
from ....core.files.json_read import Json
from ....core.formats.epicfight.animation.untouched import tracks_digest
from ....core.formats.epicfight.combat import armor
from ....core.formats.epicfight.model import mesh
from ....core.formats.epicfight.model.biped import BIPED
from ....core.formats.epicfight.pack import definition_kinds
from ....core.model.model import Part
from ....core.model.paint import Alpha, survey
from ....core.report import codes
from ....core.report.findings import Report
from ....core.report.templates import listed
from ....scene.bake.paint import Painter
from ....scene.epicfight import read_settings
from ....scene.epicfight.read_combat import game_id
from ....scene.rig import Rig
from ....scene.settings import of_object
from ... import paint
from ..converted import ArmorMesh, Converted, GameModel
from ..imported_textures import has_imported_texture
from ..mesh_files import put_texture
from ..pack import PackFolder


def is_armor(rig: Rig, part: Part) -> bool:
    """Return whether a mesh is worn as an item."""
    return bool(of_object(rig.object_of(part.name)).worn_as.strip() or rig.stored.worn_as.strip())


def read(
    rig: Rig,
    game_model: GameModel,
    parts: list[Part],
    untouched: Mapping[str, str | None],
    has_pack: bool,
    report: Report,
) -> list[ArmorMesh]:
    """Return the armour of each item that some of the `parts` are worn as."""
    if parts and game_model.has_own_armature:
        template = '"{object}" is worn as armour, but the armature does not have the joints of the biped.'
        remedy = "Put it on the rig from Add > Blockrig > Epic Fight Biped, or clear Worn As."
        report.add(codes.UNKNOWN_JOINT(template, args={"object": parts[0].name}, remedy=remedy, object=parts[0].name))
        return []
    by_item: dict[tuple[str, bool], list[Part]] = {}
    for part in parts:
        own = of_object(rig.object_of(part.name)).worn_as.strip()
        by_item.setdefault((game_id(own or rig.stored.worn_as), rig.stored.is_armor_set and not own), []).append(part)
    pieces = []
    for (item, is_set), worn in by_item.items():
        if names.is_game_id(item):
            digest = untouched[worn[0].name] if len(worn) == 1 and not is_set else None
            pieces += _pieces_of(item, is_set, worn, rig, game_model, digest, has_pack, report)
        else:
            template = '"{object}" is Worn As "{id}", which is not the id of an item.'
            remedy = "Type an id such as minecraft:iron_helmet."
            report.add(codes.BAD_IDENTIFIER(template, args={"object": worn[0].name, "id": item}, remedy=remedy))
    for clash in names.clashes(pieces, lambda piece: piece.item):
        template = 'Both the set and a mesh of its own are worn as "{id}", which can have only one file.'
        remedy = "Clear the Worn As of that mesh, and set its Piece."
        report.add(codes.OUTPUT_CLASH(template, args={"id": clash[0].item}, remedy=remedy))
    return pieces


def put(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put the mesh and the texture of each item into the pack."""
    for piece in converted.armor:
        namespace, _, path = piece.item.partition(":")
        name, identifier = f"assets/{namespace}/animmodels/armor/{path}.json", f"{namespace}:armor/{path}"
        old = pack.writer.existing(name)
        if piece.untouched and piece.untouched == tracks_digest(old.get("vertices")):
            pack.keep(name, identifier)
            continue
        look: Json = piece.foreign.get("render_properties", {}) | piece.render_properties
        if piece.image and "texture_path" not in look:
            look["texture_path"] = f"{namespace}:textures/epicfight_armor/{path}.png"
            put_texture(piece.image, look["texture_path"], pack, report)
        content = piece.foreign | {"vertices": piece.vertices} | ({"render_properties": look} if look else {})
        # A parent would take the place of the vertices.
        gone: Json | None = {} if piece.is_imported else None
        if "parent" in old:
            gone = {"parent": old["parent"]}
        pack.put_fields(name, definition_kinds.ARMOR, identifier, content, imported=gone)


def _pieces_of(
    item: str,
    is_set: bool,
    parts: list[Part],
    rig: Rig,
    game_model: GameModel,
    digest: str | None,
    has_pack: bool,
    report: Report,
) -> list[ArmorMesh]:
    look = read_settings.render_properties(rig.stored.look)
    for part in parts:
        look |= read_settings.render_properties(of_object(rig.object_of(part.name)).look)
    image = None
    if has_pack and "texture_path" not in look and not any(map(has_imported_texture, parts)):
        painted = Painter(rig, parts, report, with_cubes=False).one_texture()
        parts, image = list(painted.parts), painted.textures[0].image
    if image:
        paint.report_sources([image], report)
        look = ({"transparent": True} if paint.objects_showing(survey(parts, image), Alpha.BLENDED) else {}) | look

    order = list(BIPED)
    by_slot: dict[str, list[tuple[Part, mesh.Skin]]] = {}
    for part in parts:
        skin = mesh.skin_of(part, game_model.model, game_model.skeleton, order, report)
        if not is_set:
            by_slot.setdefault(item, []).append((part, skin))
            continue
        slots = armor.slots_of(part, skin, order, of_object(rig.object_of(part.name)).armor_piece)
        for slot in np.unique(slots):
            piece = armor.only_triangles(part, skin, np.flatnonzero(slots == slot))
            by_slot.setdefault(f"{item}_{armor.SLOTS[slot]}", []).append(piece)
    if missing := [slot for slot in armor.SLOTS if is_set and f"{item}_{slot}" not in by_slot]:
        template = 'The set "{armature}" has no mesh for {slots}, so those pieces keep their usual look.'
        remedy = "Weight a mesh to those joints of the biped, or set its Piece under Model > Mesh."
        args = {"armature": rig.name, "slots": listed(missing)}
        report.add(codes.PIECE_MISSING(template, args=args, remedy=remedy, object=rig.name))

    foreign = {key: value for key, value in parts[0].foreign.get("epicfight", {}).items() if key != "vertices"}
    pieces = []
    for name, own in by_slot.items():
        meshes, skins = [part for part, _ in own], [skin for _, skin in own]
        vertices = mesh.vertices_json(meshes, skins, {part.name: {} for part in meshes}, report)
        pieces.append(ArmorMesh(name, vertices, look, image, foreign, digest, "import" in parts[0].foreign))
    return pieces
