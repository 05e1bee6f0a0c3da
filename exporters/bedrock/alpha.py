"""Chooses between cut-out and blending by the texels that a model shows, and reports paint that will not show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.files.json_node import Node
from ...core.formats.bedrock.entity.definition import default_first, default_material, materials_of
from ...core.formats.bedrock.entity.materials import material_for, shown_wrongly
from ...core.model.paint import Alpha, Survey
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import listed
from ...core.targets import Feature
from ...scene import settings
from ...scene.rig import Rig
from .. import paint
from .converted import ConvertedModel

_MOST_LISTED = 5
_UNUSED = Alpha.IGNORED | Alpha.IGNORED_HIGH


def report_paint(model: ConvertedModel, rig: Rig, kind: str | None, report: Report) -> None:
    """Report the faults of the paint that a pack of this kind gets. Those of an entity's materials come later."""
    if not model.textures:
        return
    paint.report_sources([texture.image for texture in model.textures], report)
    found = model.survey
    is_imported = bool(rig.stored.imported_entity or rig.stored.imported_textures)
    as_imported = set()
    if is_imported or model.model.foreign:
        blank = [
            part.name
            for part, count in zip(found.parts, found.clear_faces + found.collapsed_faces, strict=True)
            if count
        ]
        as_imported = {name for name in blank if not settings.of_object(rig.object_of(name)).awaits_unwrap}
    report.add(*paint.face_findings(found, as_imported))

    if not model.dialect.target.has(Feature.ENTITY_PACK):
        report.add(*paint.holes_finding(paint.objects_showing(found, Alpha.IGNORED)), *_render_type_findings(model))
        return
    if kind == "block":
        as_entity = material_for(found.alpha, "entity_alphatest")
        report.add(*paint.holes_finding(paint.objects_showing(found, shown_wrongly(as_entity, found.alpha))))
    if not is_imported and (objects := paint.objects_showing(found, _UNUSED)):
        template = "The image of {objects} has see-through texels, but their material does not use its alpha."
        args = {"objects": listed(objects, _MOST_LISTED)}
        report.add(codes.ALPHA_UNUSED(template, args=args, object=objects[0]))


def game_materials(
    model: ConvertedModel, stated: str, kind: str, description: Node, report: Report
) -> tuple[str, dict[str, str]]:
    """Return the game's material for the model and for each bone that has another, and warn of any that will not do.

    `stated` is the model's Material setting, and `description` is that of the definition that it was imported with.
    Either may be empty. The paint decides only where neither they nor the user have chosen a material.
    """
    model_material, bone_materials = materials_of(model.model, stated, kind)
    found = model.survey
    if not found.alpha & ~Alpha.SOLID:
        return model_material, bone_materials
    imported = next(iter(default_first(description["materials"]).values()), "")
    bones = model.model.bones
    bone_of_part = np.array([part.bone or 0 for part in found.parts])
    kinds = np.zeros(len(bones), dtype=np.int64)
    np.bitwise_or.at(kinds, bone_of_part, found.kinds)
    alpha_by_bone = {bone.name: Alpha(own) for bone, own in zip(bones, kinds.tolist(), strict=True) if own}
    is_all_chosen = stated or imported or model_material != default_material(kind)
    chosen = {bone.name for bone in bones if is_all_chosen or bone.material or bone.name in bone_materials}
    # A Blender material can be named after the usual cut-out, to ask for that.
    chosen.update(bones[part.bone or 0].name for part in found.parts if "entity_alphatest" in part.materials)

    if free := {bone: alpha for bone, alpha in alpha_by_bone.items() if bone not in chosen}:
        usual = model_material
        model_material = material_for(_union(list(free.values())), usual)
        for bone, alpha in alpha_by_bone.items():
            if bone in chosen:
                bone_materials.setdefault(bone, usual)
            elif Alpha.CLEAR in alpha or shown_wrongly(model_material, alpha):
                # A hole shows the backs of faces, which the blending material does not draw.
                bone_materials[bone] = material_for(alpha, usual)
        bone_materials = {bone: material for bone, material in bone_materials.items() if material != model_material}

    drawn_with = imported if imported and not stated else model_material
    materials = {bone: bone_materials.get(bone, drawn_with) for bone in alpha_by_bone}
    if any(shown_wrongly(materials[bone], alpha) for bone, alpha in alpha_by_bone.items()):
        of_parts = [materials.get(bones[bone].name, drawn_with) for bone in bone_of_part.tolist()]
        report.add(*_material_findings(found, of_parts))
    return model_material, bone_materials


def _union(alphas: Sequence[Alpha]) -> Alpha:
    return Alpha(sum(kind for kind in Alpha if any(kind in alpha for alpha in alphas)))


def _material_findings(found: Survey, materials: Sequence[str]) -> Iterator[Finding]:
    """Yield a warning for each material that cannot show the paint. `materials` has that of each part."""
    objects_by_fault: dict[tuple[str, Alpha], list[str]] = defaultdict(list)
    for part, material, kinds in zip(found.parts, materials, found.kinds.tolist(), strict=True):
        for kind in shown_wrongly(material, Alpha(kinds)):
            objects_by_fault[material, _UNUSED if kind in _UNUSED else kind].append(part.name)
    for (material, kind), objects in objects_by_fault.items():
        if kind in _UNUSED:
            yield from paint.holes_finding(objects)
            continue
        args = {"material": material, "objects": listed(dict.fromkeys(objects), _MOST_LISTED)}
        if kind is Alpha.BLENDED:
            template = (
                'Blender shows see-through paint on {objects}, but the game\'s material "{material}" does not blend. '
                "Each texel will be solid or absent."
            )
            remedy = "Set Material to entity_alphablend, in the Pack panel or for the bone."
        else:
            template = 'Blender shows holes in {objects}, but the game\'s material "{material}" will draw them solid.'
            remedy = "Set Material to entity_alphatest, in the Pack panel or for the bone."
        yield codes.ALPHA_DIFFERS(template, args=args, remedy=remedy, object=objects[0])


def _render_type_findings(model: ConvertedModel) -> Iterator[Finding]:
    """Yield a warning for blended paint, which only the code of a mod can switch on."""
    if objects := paint.objects_showing(model.survey, Alpha.BLENDED):
        yield codes.ALPHA_DIFFERS(
            "Blender shows see-through paint on {objects}, but {target} draws each texel solid or not at all unless "
            "the mod's code chooses otherwise.",
            args={"objects": listed(objects, _MOST_LISTED), "target": model.dialect.target.label},
            remedy="In the mod, give the model a translucent render type. Otherwise, make the paint solid or clear.",
            object=objects[0],
        )
