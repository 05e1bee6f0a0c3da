"""Writes the Epic Fight file with the armature and the skinned mesh, and a file for each piece of cloth."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core import names
from ...core.files.definitions import Update
from ...core.files.json_node import Node
from ...core.files.json_read import NOWHERE, Json, with_foreign_fields
from ...core.formats.epicfight.animation.untouched import has_same_joints, tracks_digest
from ...core.formats.epicfight.model import armature, cloth, mesh
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.pack import definition_kinds
from ...core.formats.epicfight.read import MESH_FIELDS, joint_order
from ...core.model.texture_image import TextureImage
from ...core.render import png
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...core.targets import Feature
from .. import pictures
from .converted import ClothMesh, Converted, EntityMesh, GameModel
from .pack import PackFolder


class Strand(NamedTuple):
    """One piece of cloth, as an item file lists it."""

    item: str
    """The name of its item, as the user typed it."""
    entry: Json


def put_entity(converted: Converted, pack: PackFolder, report: Report) -> list[str]:
    """Write the armature and the mesh. Return the joints in the file's order, or none if no file is needed."""
    game_model, entity_mesh = converted.game_model, converted.entity_mesh
    if not (entity_mesh or game_model.has_own_armature):
        return []
    name = _entity_file(game_model)
    identifier = game_model.mesh_id
    old = pack.existing_on_either_side(name, definition_kinds.ENTITY, identifier)
    if _is_untouched(converted, old):
        for side in ("assets", "data"):
            pack.keep(f"{side}/{name}", identifier)
        return joint_order(Node(old, pack.path_of(name))["armature"]) or list(BIPED)
    # A mesh names its joints by their numbers, so the joints of an existing file keep their order.
    old_order = old["armature"].get("joints") if isinstance(old.get("armature"), dict) else None
    wanted_order = old_order if game_model.has_own_armature else list(BIPED)
    content = {"armature": armature.armature_json(game_model.skeleton, wanted_order)}
    order: list[str] = content["armature"]["joints"]

    untouched: frozenset[str] = frozenset(old.keys() - content.keys())
    look: Json = {}
    merged_apart: Json = {}
    if entity_mesh:
        fields, our_look = _mesh_fields(entity_mesh, game_model, order, old, pack, report)
        look = fields.get("render_properties", {})
        content = fields | content
        untouched, merged_apart = frozenset(), {"render_properties": our_look}
    elif "vertices" in old and order != old_order:
        template = (
            "The joints have changed, but the mesh in this file is weighted to the old ones, so it will bend wrongly."
        )
        report.add(codes.MESH_JOINTS_CHANGED(template, file=str(pack.path_of(f"assets/{name}"))))

    def finished(merged: Json) -> Json:
        fields = {key: value for key, value in merged.items() if key not in merged_apart}
        fields |= {"render_properties": look} if look else {}
        return {key: fields[key] for key in content | fields if key in fields}

    ours = {key: value for key, value in content.items() if key not in merged_apart}
    update = Update(
        definition_kinds.ENTITY,
        identifier,
        ours,
        pack.author_of(None),
        replacing=lambda found: with_foreign_fields(ours, found, frozenset()),
        mended=partial(definition_kinds.mended_entity, ours),
        untouched=untouched,
        merged_apart=merged_apart,
    )
    pack.put_for_both_sides(name, update, finished)
    return order


def put_cloth(converted: Converted, order: list[str], pack: PackFolder, report: Report) -> list[Strand]:
    """Put a mesh file for each piece of cloth into the pack, weighted to the joints `order`, and return the strands."""
    for clash in names.clashes((piece.part.name for piece in converted.cloth), _cloth_file_name):
        template = "The cloth meshes {objects} would all be written into one file."
        remedy = "Rename the objects so that they differ in a letter or a digit."
        report.add(codes.OUTPUT_CLASH(template, args={"objects": listed(clash)}, remedy=remedy, object=clash[1]))
    strands = []
    for piece in converted.cloth:
        try:
            entry = _put_strand(
                piece, converted.game_model, order, converted.untouched_meshes[piece.part.name], pack, report
            )
            strands.append(Strand(piece.settings.item, entry))
        except BlockrigError as error:
            report.merge(error.report)
    return strands


def _entity_file(game_model: GameModel) -> str:
    return f"{game_model.mesh_id.replace(':', '/animmodels/', 1)}.json"


def _is_untouched(converted: Converted, old: Json) -> bool:
    """Return whether the armature and the mesh were imported from the file `old`, and are as they came."""
    game_model, entity_mesh = converted.game_model, converted.entity_mesh
    if not (game_model.is_imported and old):
        return False
    if entity_mesh:
        digests = [converted.untouched_meshes[part.name] for part in entity_mesh.parts]
        if entity_mesh.render_properties or digests != [tracks_digest(old.get("vertices"))]:
            return False
    if "armature" not in old:
        return not game_model.has_own_armature
    return has_same_joints(Node(old, NOWHERE)["armature"], game_model.skeleton)


def picture_file(identifier: str) -> str:
    """Return the name in the pack of the texture with this id."""
    return f"assets/{identifier.replace(':', '/')}"


def _cloth_file_name(object_name: str) -> str:
    return names.legal(object_name, "cloth", dots=False)


def _mesh_fields(
    entity_mesh: EntityMesh, game_model: GameModel, order: list[str], old: Json, pack: PackFolder, report: Report
) -> tuple[Json, Json]:
    """Return the fields of the entity's file that hold its mesh, and its render properties without hand edits.

    `old` is what the file holds now.
    """
    content: Json = {"mesh_loader": "skinned_mesh"}
    for part in entity_mesh.parts:
        content |= part.foreign.get("epicfight", {})
    image = entity_mesh.image
    if image and image.layout and pictures.has_paint_for_own_uvs(pack.writer, picture_file(game_model.texture_id)):
        entity_mesh = replace(entity_mesh, parts=entity_mesh.parts_as_modelled, image=replace(image, layout=""))
    look, our_look = _merged_look(entity_mesh, game_model, content, old, pack, report)
    # A hand edit can name another texture, which UVs on a baked one would not fit.
    parts = entity_mesh.parts if look.get("texture_path") == game_model.texture_id else entity_mesh.parts_as_modelled
    skins = [mesh.skin_of(part, game_model.model, game_model.skeleton, order, report) for part in parts]
    vertices = mesh.vertices_json(parts, skins, entity_mesh.part_render_properties, report)

    unknown_fields = content.pop("vertices", None) or _unknown_vertex_fields(old)
    if unknown_fields:
        old_positions = (old.get("vertices") or vertices).get("positions")
        if len(parts) > 1 or old_positions != vertices["positions"]:
            template = (
                "The mesh keeps the fields {fields}, which may refer to vertices that have moved or changed order."
            )
            remedy = "Check those fields in the mesh's file, or delete them there."
            args = {"fields": listed(unknown_fields)}
            report.add(codes.ODD_FILE(template, args=args, remedy=remedy, object=parts[0].name))
        vertices |= unknown_fields
    if "parent" in content or "parent" in old:
        template = 'The mesh file has a "parent", so the game shows that mesh and ignores the exported vertices.'
        remedy = 'Delete "parent" from the mesh\'s file.'
        report.add(codes.ODD_FILE(template, remedy=remedy, object=parts[0].name))

    content.pop("render_properties", None)
    if look:
        content["render_properties"] = look
    return content | {"vertices": vertices}, our_look


def _unknown_vertex_fields(file_content: Json) -> Json:
    vertices = file_content.get("vertices")
    if not isinstance(vertices, dict):
        return {}
    return {key: value for key, value in vertices.items() if key not in MESH_FIELDS}


def _merged_look(
    entity_mesh: EntityMesh, game_model: GameModel, imported: Json, old: Json, pack: PackFolder, report: Report
) -> tuple[Json, Json]:
    """Return the render properties with and without hand edits, and write the texture unless they name another."""
    name = f"assets/{_entity_file(game_model)}"
    imported_look = Node(imported, pack.path_of(name))["render_properties"].without(())
    found = Node(old, pack.path_of(name))["render_properties"].without(())
    ours = imported_look | entity_mesh.render_properties
    look = pack.writer.merged_field(name, "render_properties", found, ours)

    own_texture = game_model.texture_id
    if entity_mesh.image and look.get("texture_path", own_texture) == own_texture:
        put_texture(entity_mesh.image, own_texture, pack, report)
        look["texture_path"] = own_texture
        ours = ours | {"texture_path": own_texture}
    return look, ours


def put_texture(image: TextureImage, identifier: str, pack: PackFolder, report: Report) -> None:
    """Write an image as the texture with this id."""
    if image.pixels is None:
        return
    name = picture_file(identifier)
    if pack.has_place_for(name):
        pictures.put_picture(pack.writer, name, image, image.saved_png or png.encode_png(image.pixels), report)


def _put_strand(
    piece: ClothMesh, game_model: GameModel, order: list[str], untouched: str | None, pack: PackFolder, report: Report
) -> Json:
    """Write the mesh and the texture of one piece of cloth, and return its entry for an item file."""
    part, settings = cloth.welded(piece.part), piece.settings
    name = _cloth_file_name(part.name)
    if set(game_model.skeleton.names).isdisjoint(order):
        template = 'The cloth "{object}" cannot be attached, because the armature has none of the biped\'s joints.'
        remedy = "Put the cloth on the rig from Add > Blockrig > Epic Fight Biped."
        raise BlockrigError(codes.UNKNOWN_JOINT(template, args={"object": part.name}, remedy=remedy, object=part.name))
    info = cloth.cloth_info(part, settings)
    skin = mesh.skin_of(part, game_model.model, game_model.skeleton, order, report)
    vertices = mesh.vertices_json([part], [skin], {part.name: piece.render_properties}, report, only_part=name)
    identifier = f"{game_model.namespace}:layer/{name}"
    if (imported_id := part.foreign.get("import", {}).get("id", "")).endswith(f"/{name}"):
        identifier = imported_id
    file = f"assets/{identifier.replace(':', f'/{game_model.dialect.mesh_folder}/', 1)}.json"
    if untouched and untouched == tracks_digest(pack.writer.existing(file).get("vertices")):
        pack.keep(file, identifier)
    else:
        content = {"mesh_loader": "skinned_mesh", "vertices": vertices | {"cloth_info": {name: info}}}
        pack.put_fields(file, definition_kinds.CLOTH, identifier, content)

    joint = settings.joint
    if not joint:
        is_pinned = cloth.pinned_vertices(part, settings)
        weight_by_joint = np.bincount(skin.joints[is_pinned].ravel(), skin.weights[is_pinned].ravel())
        joint = order[weight_by_joint.argmax()]
    if joint not in order:
        template = 'The cloth "{object}" is attached to "{joint}", but the armature has no such joint.'
        report.add(codes.UNKNOWN_JOINT(template, args={"object": part.name, "joint": joint}, object=part.name))

    entry: Json = {
        "mesh": identifier,
        "parent_joint": joint,
        "texture": _put_cloth_texture(piece, game_model, pack, report),
        "collider_preset": settings.collider,
    }
    if settings.gravity:
        entry["gravity"] = settings.gravity
        template = 'The Gravity of the cloth "{object}" is written, but the game does not apply it yet.'
        report.add(codes.KEPT_UNSEEN(template, args={"object": part.name}))
    return entry


def _put_cloth_texture(piece: ClothMesh, game_model: GameModel, pack: PackFolder, report: Report) -> str:
    """Write the texture of a piece of cloth, unless it names another one, and return the id of the one that it uses."""
    object_name = piece.part.name
    own_texture = f"{game_model.namespace}:textures/cloth/{_cloth_file_name(object_name)}.png"
    if "texture_path" in piece.render_properties:
        return str(piece.render_properties["texture_path"])
    if piece.image:
        put_texture(piece.image, own_texture, pack, report)
    elif game_model.dialect.target.has(Feature.ITEM_BINDINGS):
        template = 'The cloth "{object}" has no image and no Texture, so the game will not show it.'
        report.add(codes.CLOTH_HAS_NO_TEXTURE(template, args={"object": object_name}, object=object_name))
    return own_texture
