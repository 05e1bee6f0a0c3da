"""Builds the armature of one model, with a bone for each group and an object for each element."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import Material, Object

from ...core.cubes import minecraft_space, uv
from ...core.files.json_node import Node
from ...core.formats.java import display
from ...core.formats.java.assets import Assets, Resolved
from ...core.formats.java.boxes import AXES, BEDROCKS_CORNERS, NO_FACE, SIDES, TO_BLENDER
from ...core.formats.java.choice import id_of, nothing_to_show
from ...core.formats.java.read_elements import Elements, Group, read_elements, read_groups
from ...core.formats.java.versions import version_with
from ...core.linalg.arrays import PIXELS_PER_BLOCK, affine, floats, transformed
from ...core.report import codes
from ...core.report.findings import Report
from ...core.targets import TARGETS
from ...scene import settings
from ...scene.build.meshes import CubeMaker
from ...scene.build.objects import BonePlan, new_armature, new_parts, upright_rest_matrix
from ...scene.java.origin import Origin, store_origin
from ..bedrock.geometry import store_cube_settings
from .textures import build_materials

_TARGET = next(target.id for target in TARGETS.values() if target.family == "java")
_BONE_LENGTH = 0.25


@dataclass(frozen=True, eq=False)
class FileModel:
    """A model that has something to draw."""

    document: Node
    resolved: Resolved
    elements: Elements
    groups: list[Group]
    owners: list[str]
    """The group of each element."""


def read_model(document: Node, assets: Assets, report: Report, is_one_of_many: bool) -> FileModel | None:
    """Return a model. One that draws nothing is an error, or among many, is reported and left out."""
    resolved = assets.resolve(document)
    elements = read_elements(resolved.elements)
    if not elements.boxes.is_drawn().any():
        error = nothing_to_show(document, resolved)
        if not is_one_of_many:
            raise error
        report.add(
            codes.NOT_IMPORTED(
                "This model has no elements at hand, so it is left out.",
                remedy=error.report.errors[0].remedy,
                file=str(document.file),
            )
        )
        return None
    if parent := resolved.unknown_parent:
        template = 'The parent "{parent}" is not at hand, so Blender lacks what the model inherits from it.'
        remedy = "Import it with the pack or the game's .jar that has the parent, as the Base Pack or the first path."
        report.add(parent.finding(template, codes.MAY_DANGLE, args={"parent": parent.value}, remedy=remedy))
    if resolved.is_flat:
        template = "This is a flat item. Blender shows its front and its back, and the game also gives it sides."
        report.add(document.finding(template, codes.KEPT_UNSEEN))
    groups = Node(None, document.file) if resolved.is_flat else resolved.owner["groups"]
    return FileModel(document, resolved, elements, *read_groups(groups, len(elements.nodes)))


def build_model(model: FileModel, assets: Assets, report: Report) -> Object:
    """Build a model, and return its armature."""
    document, resolved, identifier = model.document, model.resolved, id_of(model.document.file)
    plans = [
        BonePlan(
            group.name, group.parent, upright_rest_matrix(transformed(TO_BLENDER, floats(group.origin))), _BONE_LENGTH
        )
        for group in model.groups
    ]
    name = document.file.stem
    armature = new_armature(name, plans)
    used = [face["texture"].text().removeprefix("#") for face in model.elements.faces]
    textures = {variable: resolved.texture_of(variable)[0] for variable in dict.fromkeys([*used, *resolved.textures])}
    variables = {textures[variable]: variable for variable in reversed(used)}
    materials = build_materials(armature, dict(sorted(variables.items())), document, assets, report)
    _add_cubes(armature, model, [materials[textures[variable]] for variable in used], report)

    stored = settings.of_model(armature)
    stored.target, stored.held_as, stored.namespace = _TARGET, "NONE", identifier.partition(":")[0]
    stored.name = name if armature.name != name else ""
    if assets.formats:
        stored.game_version = version_with(assets.formats[0]).name
    if identifier:
        stored.resource_pack = "block" if ":block/" in identifier else "item"
    slots = {slot: display.read_slot(node) for slot, node in resolved.display.items() if slot in display.VIEW_OF_SLOT}
    elements = [node.value for node in model.elements.nodes]
    store_origin(
        armature,
        Origin(
            identifier, name, document.value, elements, model.owners, textures, slots, resolved.fields, resolved.is_flat
        ),
    )
    return armature


def _add_cubes(
    armature: Object, model: FileModel, of_faces: list[tuple[Material, tuple[int, int]]], report: Report
) -> None:
    elements, boxes = model.elements, model.elements.boxes
    offsets = ((boxes.centres - boxes.pivots)[:, None] @ boxes.axes)[:, 0] @ AXES / PIXELS_PER_BLOCK
    sizes = minecraft_space.to_blender(boxes.sizes)
    matrices = affine(AXES @ boxes.axes @ AXES, transformed(TO_BLENDER, boxes.pivots))
    frames = floats([frames for _, frames in of_faces])[boxes.faces][:, :, None]
    uvs = uv.to_blender(np.take_along_axis(boxes.uvs / frames, BEDROCKS_CORNERS[None, ..., None], axis=2), (1, 1))
    is_drawn = boxes.is_drawn()
    rows = sorted(np.flatnonzero(is_drawn.any(axis=1)).tolist(), key=lambda row: _name_of(elements.nodes[row]).lower())
    makers: dict[tuple[Material, ...], CubeMaker] = {}
    plans = []
    for row in rows:
        shown = [of_faces[number][0] for number in boxes.faces[row, is_drawn[row]]]
        slots, name = tuple(dict.fromkeys(shown)), _name_of(elements.nodes[row])
        sides = tuple(side for side, has_area in zip(SIDES, is_drawn[row], strict=True) if has_area)
        low, high = offsets[row] - sizes[row] / 2, offsets[row] + sizes[row] / 2
        mesh = makers.setdefault(slots, CubeMaker(slots[0])).mesh(name, low, high, sides, uvs[row, is_drawn[row]])
        if len(slots) > 1:
            for material in slots[len(mesh.materials) :]:
                mesh.materials.append(material)
            mesh.polygons.foreach_set("material_index", list(map(slots.index, shown)))
        plans.append((name, mesh, model.owners[row], matrices[row]))
    for row, obj in zip(rows, new_parts(armature, plans), strict=True):
        store_cube_settings(obj, (), 0, sizes[row].tolist())
        faces = {
            side: elements.faces[number]
            for side, number in zip(SIDES, boxes.faces[row], strict=True)
            if number != NO_FACE
        }
        _store_settings(obj, elements.nodes[row], faces, report)


def _name_of(element: Node) -> str:
    return element["name"].text("").replace("\0", "") or "cube"


def _store_settings(obj: Object, element: Node, faces: Mapping[str, Node], report: Report) -> None:
    stored = settings.of_object(obj)
    if not element["shade"].flag(True) or element["shade_direction_override"]:
        stored.shade = False
    if glow := element["light_emission"].number(0):
        stored.light_emission = round(glow)
    tints = {side: round(face["tintindex"].number(-1)) for side, face in faces.items()}
    if (tint := max(tints.values())) >= 0:
        stored.tint_index, stored.tinted_sides = tint, {side for side, own in tints.items() if own >= 0}
    if len({own for own in tints.values() if own >= 0}) > 1:
        template = "The faces of this element have several tints. A cube has only one, so it gets the last."
        report.add(element.finding(template, codes.ODD_FILE, remedy="Split it into one element for each tint."))
