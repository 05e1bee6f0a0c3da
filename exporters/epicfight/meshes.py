"""Epic Fight and TiedUp: the armature, the skinned mesh, and cloth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core import names
from ...core.files.json_node import Node
from ...core.files.json_read import Json, with_foreign_fields
from ...core.formats.epicfight.dialects import Dialect
from ...core.formats.epicfight.model import armature, cloth, mesh
from ...core.formats.epicfight.model.biped import BIPED
from ...core.formats.epicfight.read import MESH_FIELDS
from ...core.formats.epicfight.settings import Cloth
from ...core.model.model import Part
from ...core.motion.skeleton import Skeleton
from ...core.render import png
from ...core.report import codes
from ...core.report.findings import BlockrigError, listed
from ...scene.epicfight import read_settings
from ...scene.read import textures
from .pack import EpicPack

Strand = tuple[str, Json]
"""An item's name, and an entry of its `cloth`."""


def put_entity(pack: EpicPack, skeleton: Skeleton, dialect: Dialect, has_own_armature: bool) -> list[str]:
    """Returns the joints in the file's order, or none if there is no armature or mesh to write."""
    job = pack.job
    parts = [part for part in job.model.parts if part.surface and not part.surface.cloth]
    if parts and not dialect.loads_armatures:
        some = listed(each.name for each in parts[:8]) + " and more" * (len(parts) > 8)
        message = f"{dialect.label} takes an item's mesh as a .glb, so {some} are left out."
        job.report.add(codes.OBJECTS_IGNORED(message, object=parts[0].name))
    if not dialect.loads_armatures or not (parts or has_own_armature):
        return []
    name = f"{pack.namespace}/animmodels/entity/{pack.name}.json"
    old = pack.existing(name)
    old_order = old["armature"].get("joints") if isinstance(old.get("armature"), dict) else None
    content = {"armature": armature.armature_json(skeleton, old_order if has_own_armature else list(BIPED))}
    order: list[str] = content["armature"]["joints"]
    if parts:
        content = _mesh_json(pack, parts, skeleton, order, old) | content
    elif "vertices" in old and order != old_order:
        message = "The joints have changed, and the mesh in this file is weighted to the old ones."
        job.report.add(codes.MESH_JOINTS_CHANGED(message, file=str(pack.path_of(f"assets/{name}"))))
    pack.put_for_both_sides(name, with_foreign_fields(content, old, frozenset({"render_properties"} if parts else ())))
    return order


def _mesh_json(pack: EpicPack, parts: Sequence[Part], skeleton: Skeleton, order: list[str], old: Json) -> Json:
    job, report, name = pack.job, pack.job.report, f"assets/{pack.namespace}/animmodels/entity/{pack.name}.json"
    vertices = mesh.vertices_json(
        parts, [mesh.skin_of(part, job.model, skeleton, order, report) for part in parts], report
    )
    imported = [part.foreign["epicfight"] for part in parts if "epicfight" in part.foreign]
    content: Json = {"mesh_loader": "skinned_mesh"} | {key: each for fields in imported for key, each in fields.items()}
    if by_position := content.pop("vertices", None) or _unmodelled(old.get("vertices")):
        if len(parts) > 1 or (old.get("vertices") or vertices).get("positions") != vertices["positions"]:
            message = f"The mesh keeps its {listed(by_position)}, which may name vertices that have changed."
            report.add(codes.ODD_FILE(message, object=parts[0].name))
        vertices |= by_position
    if "parent" in content | old:
        message = 'The mesh file has a "parent", so the game ignores its own vertices.'
        report.add(codes.ODD_FILE(message, object=parts[0].name))
    look = _checked_look(pack, read_settings.look(job.settings.look), job.armature.name)
    for part in parts:
        _checked_look(pack, part.surface.look if part.surface else {}, part.name)
    imported_look, found = (Node(each, pack.path_of(name))["render_properties"].without(()) for each in (content, old))
    content.pop("render_properties", None)
    look = pack.folder.merged_field(name, "render_properties", found, imported_look | look, is_noted=bool(look))
    own = f"{pack.namespace}:textures/entity/{pack.name}.png"
    if pack.kind and look.get("texture_path", own) == own and _put_texture(pack, parts, own):
        look["texture_path"] = own
    return content | ({"render_properties": look} if look else {}) | {"vertices": vertices}


def _unmodelled(vertices: object) -> Json:
    return {key: each for key, each in vertices.items() if key not in MESH_FIELDS} if isinstance(vertices, dict) else {}


def _checked_look(pack: EpicPack, look: Json, owner: str) -> Json:
    if not names.is_game_id(path := look.get("texture_path", "a:a")):
        pack.job.report.add(codes.BAD_IDENTIFIER(f'The texture "{path}" of "{owner}" is not a whole id.', object=owner))
    return look


def _put_texture(pack: EpicPack, parts: Sequence[Part], identifier: str) -> bool:
    """Returns whether the meshes have an image."""
    plain = [part for part in parts if part.surface and "texture_path" not in part.surface.look]
    materials = dict.fromkeys(name for part in plain for name in part.materials)
    images = list(dict.fromkeys(filter(None, map(textures.image_of_material, materials))))
    if len(images) > 1:
        message = f"The meshes use the images {listed(each.name for each in images)}, and only the first is written."
        pack.job.report.add(replace(codes.SEVERAL_TEXTURES(message), remedy="Set Texture on the other meshes."))
    if images and not all(textures.size_of(images[0])):
        pack.job.report.add(
            codes.MISSING_TEXTURE(f'The image "{images[0].name}" cannot be loaded, and is not written.')
        )
    elif images and pack.takes(name := f"assets/{identifier.replace(':', '/')}") and pack.folder.root:
        pack.folder.put_picture(name, textures.saved_png(images[0]) or png.encode_png(textures.read_picture(images[0])))
    return bool(images)


def put_cloth(pack: EpicPack, skeleton: Skeleton, order: list[str], dialect: Dialect) -> list[Strand]:
    parts = [(part, part.surface.cloth) for part in pack.job.model.parts if part.surface and part.surface.cloth]
    for clash in names.clashes((part.name for part, _ in parts), lambda name: names.legal(name, "cloth", dots=False)):
        pack.job.report.add(codes.OUTPUT_CLASH(f"The cloth of {listed(clash)} would be one file.", object=clash[1]))
    strands = []
    for part, settings in parts:
        try:
            strands.append((settings.item, _put_strand(pack, cloth.welded(part), settings, skeleton, order, dialect)))
        except BlockrigError as error:
            pack.job.report.merge(error.report)
    return strands


def _put_strand(
    pack: EpicPack, part: Part, settings: Cloth, skeleton: Skeleton, order: list[str], dialect: Dialect
) -> Json:
    job, name = pack.job, names.legal(part.name, "cloth", dots=False)
    if not set(skeleton.names) & set(order):
        raise BlockrigError(codes.UNKNOWN_JOINT(f'The cloth "{part.name}" is on no biped.', object=part.name))
    info = cloth.cloth_info(part, settings)
    skin = mesh.skin_of(part, job.model, skeleton, order, job.report)
    vertices = mesh.vertices_json([part], [skin], job.report, only_part=name) | {"cloth_info": {name: info}}
    path = f"assets/{pack.namespace}/{dialect.mesh_folder}/layer/{name}.json"
    pack.put_fields(path, {"mesh_loader": "skinned_mesh", "vertices": vertices})

    held = cloth.pinned(part, settings)
    joint = settings.joint or order[np.bincount(skin.joints[held].ravel(), skin.weights[held].ravel()).argmax()]
    if joint not in order:
        job.report.add(
            codes.UNKNOWN_JOINT(f'The cloth "{part.name}" names "{joint}", which is no joint.', object=part.name)
        )
    assert part.surface
    own = f"{pack.namespace}:textures/cloth/{name}.png"
    texture = _checked_look(pack, part.surface.look, part.name).get("texture_path", own)
    if texture == own and not _put_texture(pack, [part], own) and not dialect.loads_armatures:
        message = f'The cloth "{part.name}" has no image and no Texture, and the game drops such a strand.'
        job.report.add(codes.CLOTH_HAS_NO_TEXTURE(message, object=part.name))
    if settings.gravity:
        job.report.add(codes.KEPT_UNSEEN(f'The gravity of "{part.name}" is written, and the game ignores it as yet.'))
    strand = {"mesh": f"{pack.namespace}:layer/{name}", "parent_joint": joint, "texture": texture}
    return strand | {"collider_preset": settings.collider} | ({"gravity": settings.gravity} if settings.gravity else {})
