"""Converts one armature into a Bedrock geometry with its clips and textures."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...core import names
from ...core.cubes import minecraft_space
from ...core.cubes.classify import Shapes, find_shapes
from ...core.files.json_read import Json
from ...core.formats.bedrock import geckolib, geckolib_armor
from ...core.formats.bedrock.dialects import Dialect
from ...core.formats.bedrock.entity import attachable
from ...core.formats.bedrock.entity.attachable import SET, Attachment
from ...core.formats.bedrock.geometry import bounds
from ...core.formats.bedrock.geometry.skeleton import kept_bones
from ...core.formats.bedrock.geometry.write import GeometryWriter, bone_outline, material_instances
from ...core.formats.bedrock.identifiers import exported_name, geometry_identifier, model_name
from ...core.linalg.arrays import Floats
from ...core.model import bone_names
from ...core.model.colours import main_colours
from ...core.model.model import Model
from ...core.motion.skeleton import Skeleton
from ...core.report import codes
from ...core.report.findings import Finding, Report
from ...core.report.templates import by_count, listed
from ...core.steps import Steps
from ...core.targets import Feature
from ...scene.bake import findings as bake_findings
from ...scene.bake.paint import Painter
from ...scene.bedrock import read_settings
from ...scene.bedrock.states.read import read_graphs
from ...scene.rig import MeshDetail, Rig
from ..sampling import report_no_clips, report_odd_size, select_clips
from ..settings import ExportSettings
from .clips.convert import ClipConverter
from .clips.jobs import skeleton_for
from .converted import ArmorPiece, ConvertedClips, ConvertedModel, PackTexture, vertices_of
from .entity.imported import keeps_uvs
from .gear.armor_set import armor_piece, shapes_by_slot
from .small_rig import with_spare_bones_marked

_MOST_LISTED = 8


def is_block(dialect: Dialect, settings: ExportSettings) -> bool:
    """Return whether the model becomes a block of a pack, which has no clips and may have several textures."""
    return settings.pack == "block" and dialect.target.has(Feature.ENTITY_PACK)


def convert_model(dialect: Dialect, rig: Rig, settings: ExportSettings, report: Report) -> Steps[ConvertedModel | None]:
    """Return the rig's geometry, fitted clips and textures, or None if its bones cannot be written."""
    as_block = is_block(dialect, settings)
    writes_pack = bool(settings.pack) and not settings.single_file
    unbaked = rig.read_model(MeshDetail.TEXTURED, report, settings.fix)
    model, textures = _painted(unbaked, dialect, rig, settings, report)
    shapes = find_shapes(model, dialect.target, settings.fix, report)
    egg_colours = _egg_colours(model, textures) if settings.pack == "entity" else None
    model = shapes.with_one_part_per_shape(model)
    model = with_spare_bones_marked(model, rig, _identifier(model, settings), settings.destination)
    if not check_bones(model, report):
        return None
    report.add(*_locator_clashes(model))
    # A block has limits of its own.
    if not as_block:
        report_odd_size(rig, model, kept_bones(model), report)

    selection = select_clips(rig, settings.clips, rig.clip_entries())
    skeleton = skeleton_for(rig, model, selection.every_clip)
    outline = bone_outline(model, skeleton)
    attachment = _attachment(dialect, rig, model, outline, settings, report)
    as_modelled = None
    if settings.geometry or writes_pack:
        as_modelled = _geometry(dialect, model, skeleton, outline, shapes, settings, report)
        if as_block and (displays := read_settings.display_transforms(rig.armature)):
            as_modelled["item_display_transforms"] = as_modelled.get("item_display_transforms", {}) | displays

    converter = ClipConverter(dialect, rig, model, skeleton, outline, settings, report)
    clips, reaches = ConvertedClips(), list[Floats]()
    if as_block:
        report.add(*_clips_of_a_block([entry.name for entry in selection.switched_on]))
    elif settings.animation:
        # Only in a pack is it known that no other clips play on the geometry, so only there do they widen its bounds.
        measured = as_modelled if settings.geometry and settings.pack else None
        clips, reaches = yield from converter.fit(selection, attachment, measured)
        # Most items and most armour have no clip of their own.
        if not clips.content and not (settings.geometry and settings.pack in ("item", "armor")):
            report_no_clips(rig.name, settings.geometry, report)
    if writes_pack and not as_block and (settings.clips.names is not None or not settings.animation):
        clips = replace(clips, switched_on=converter.read_settings_of(selection.switched_on))
    rig.changes.report(report)

    geometry = with_own_uvs = None
    if as_modelled and settings.geometry:
        geometry = _placed_geometry(as_modelled, model, attachment, reaches)
    pieces: tuple[ArmorPiece, ...] = ()
    if as_modelled and attachment.slot == SET:
        write = partial(_geometry, dialect, model, skeleton, outline, settings=settings, report=Report())
        place = partial(_placed_geometry, model=model, attachment=attachment, reaches=reaches)
        by_slot = shapes_by_slot(rig, model, shapes, outline, attachment, report)
        pieces = tuple(armor_piece(slot, write(own), place if geometry else None) for slot, own in by_slot.items())
    elif any(texture.image and texture.image.layout for texture in textures):
        with_own_uvs = partial(_with_own_uvs, unbaked, dialect, skeleton, attachment, settings)
    return ConvertedModel(
        dialect=dialect,
        model=model,
        name=exported_name(model.name, settings.creator),
        identifier=_identifier(model, settings),
        outline=attachment.applied(outline),
        geometry=geometry,
        geometry_as_modelled=as_modelled,
        clips=clips,
        textures=textures,
        armor_slot=attachment.slot,
        material=rig.stored.material.strip(),
        show_when=rig.stored.variant_condition.strip(),
        creator=settings.creator,
        look=read_settings.look(rig.armature),
        plays_roles=rig.stored.plays_roles,
        graphs=read_graphs(rig.armature, report) if writes_pack and not as_block else (),
        egg_colours=egg_colours,
        hold=read_settings.hold(rig.armature, model, vertices_of(model)) if settings.pack == "item" else None,
        pieces=pieces,
        with_own_uvs=with_own_uvs,
    )


def _identifier(model: Model, settings: ExportSettings) -> str:
    return geometry_identifier(exported_name(model.name, settings.creator), model.identifier)


def _egg_colours(model: Model, textures: list[PackTexture]) -> Floats | None:
    image = textures[0].image if textures else None
    return main_colours(model.parts, image.pixels) if image and image.pixels is not None else None


def check_bones(model: Model, report: Report) -> bool:
    """Report the bones that are left out, and return whether the others can be written."""
    kept = kept_bones(model)
    if not kept:
        if report.ok:
            template = 'No bone of "{armature}" has an object parented to it, so there is nothing to export.'
            report.add(codes.NO_BONES(template, args={"armature": model.armature}, object=model.armature))
        return False
    clashes = bone_names.name_clashes(model, kept)
    report.add(*clashes)
    if left_out := bone_names.names_left_out(model, kept):
        template = by_count(
            len(left_out),
            "The bone {bones} carries nothing visible, so it is not exported. Any effect of it is baked in.",
            "{count} bones carry nothing visible, so they are not exported, and any effect of them is baked in: "
            "{bones}.",
        )
        args = {"count": len(left_out), "bones": listed(left_out, _MOST_LISTED)}
        remedy = "To export such a bone, parent an object to it, or tick Always Export under Model > Advanced."
        report.add(codes.BONES_LEFT_OUT(template, args=args, remedy=remedy, bone=left_out[0]))
    return not clashes


def _locator_clashes(model: Model) -> Iterator[Finding]:
    for clash in names.clashes(model.locators, lambda locator: f"{locator.bone} {locator.name.lower()}"):
        yield codes.LOCATOR_NAME_CLASH(
            'The Empties {objects} would all be the locator "{name}" of one bone, and the game would keep only one.',
            args={"objects": listed(locator.object for locator in clash), "name": clash[0].name},
            object=clash[1].object,
        )


def _clips_of_a_block(clip_names: list[str]) -> Iterator[Finding]:
    if clip_names:
        yield codes.UNSUPPORTED_SETTING(
            "A block cannot be animated, so these clips are not exported: {clips}.",
            args={"clips": listed(clip_names)},
            remedy="Switch the clips off in the Clips panel, or set Pack to Entity in the Pack panel.",
            clip=clip_names[0],
        )


def _attachment(
    dialect: Dialect, rig: Rig, model: Model, outline: list[Json], settings: ExportSettings, report: Report
) -> Attachment:
    """Return how the bones of an item or of armour are bound to its holder. Any other model is bound to nothing."""
    if not dialect.target.has(Feature.ENTITY_PACK):
        if (settings.pack or rig.stored.pack) != "armor":
            return Attachment()
        # A mod draws each slot's bones of one model, so to it every model is a set.
        slot = "auto" if rig.stored.armor_slot == SET else rig.stored.armor_slot
        armor = geckolib_armor.attach(model, outline, slot)
        report.add(*geckolib_armor.undrawn_findings(model, armor.applied(outline)))
        return armor
    report.add(*attachable.binding_findings(model, settings.pack == "armor"))
    if settings.pack not in ("item", "armor"):
        return Attachment()
    attachment = read_settings.attachment(rig.armature, model, outline, settings.pack)
    report.add(*attachable.placement_findings(model, outline, attachment))
    if attachment.slot and rig.stored.armor_slot == "auto":
        template = (
            'The armour "{armature}" will be worn in the slot "{slot}", which was guessed from its name and shape.'
        )
        report.add(codes.SLOT_GUESSED(template, args={"armature": rig.name, "slot": attachment.slot}))
    return attachment


def _geometry(
    dialect: Dialect,
    model: Model,
    skeleton: Skeleton,
    outline: list[Json],
    shapes: Shapes,
    settings: ExportSettings,
    report: Report,
) -> Json:
    """Return the geometry as it is modelled, without bounds and without bindings to a holder."""
    writer = GeometryWriter(model, dialect, settings.fix, report, is_block(dialect, settings))
    geometry = writer.geometry(_identifier(model, settings), skeleton, outline, shapes)
    if dialect.target.has(Feature.ENTITY_PACK):
        return geometry
    return geckolib.readable_geometry(geometry, report)


def _placed_geometry(geometry: Json, model: Model, attachment: Attachment, reaches: list[Floats]) -> Json:
    """Return the geometry moved onto its holder, with visible bounds around its rest pose and the clips' `reaches`."""
    reach = np.max([bounds.reach_of(vertices_of(model)), *reaches], axis=0)
    reach += bounds.reach_of(minecraft_space.to_blender(np.array([np.zeros(3), *attachment.shifts.values()])))
    needed = bounds.fields_for(reach)
    # The description has bounds already if the model was imported. They stay, unless a clip leaves them.
    description = geometry["description"]
    kept = bounds.enclosing_fields(needed, description) if reaches else description
    return geometry | {"description": description | needed | kept, "bones": attachment.applied(geometry["bones"])}


def _with_own_uvs(
    unbaked: Model,
    dialect: Dialect,
    skeleton: Skeleton,
    attachment: Attachment,
    settings: ExportSettings,
    geometry: Json,
    report: Report,
) -> Json:
    """Return a placed geometry with the UVs and the texture size of the `unbaked` model."""
    shapes = find_shapes(unbaked, dialect.target, settings.fix, report)
    model = shapes.with_one_part_per_shape(unbaked)
    own = _geometry(dialect, model, skeleton, bone_outline(model, skeleton), shapes, settings, report)
    size = {key: own["description"][key] for key in ("texture_width", "texture_height")}
    return geometry | {"description": geometry["description"] | size, "bones": attachment.applied(own["bones"])}


def _painted(
    model: Model, dialect: Dialect, rig: Rig, settings: ExportSettings, report: Report
) -> tuple[Model, list[PackTexture]]:
    """Return the model with the UVs to write, and the textures of its pack. Without a pack, there are none."""
    is_imported = bool(rig.stored.imported_entity or rig.stored.imported_textures)
    if not settings.pack or settings.single_file:
        if settings.geometry:
            has_one_texture = not is_block(dialect, settings)
            report.add(*bake_findings.without_texture(rig.name, model.parts, has_one_texture, may_repeat=is_imported))
        return model, []

    painter = Painter(rig, model.parts, report, with_cubes=True)
    as_block = is_block(dialect, settings)
    if keeps_uvs(model, rig, dialect, as_block):
        imported = [entry.image for entry in rig.stored.imported_textures]
        painted = painter.textures_in_place(model.texture_size, imported, has_one_texture=not as_block)
    elif as_block:
        painted = painter.texture_for_each_material()
    else:
        painted = painter.one_texture(model.texture_size)
    model = replace(model, parts=tuple(painted.parts), texture_size=painted.atlas_size or model.texture_size)

    name = model_name(model.name)
    most_used, *others = painted.textures
    instances = material_instances(model) if others else {}
    textures = [PackTexture(name, *most_used)]
    for image, materials in others:
        # The faces of a block that have no material instance show its first texture.
        if materials and materials[0] in instances:
            # The name of an imported instance can be any text.
            ending = re.sub(r"[^\w-]", "_", instances[materials[0]], flags=re.ASCII)
            textures.append(PackTexture(f"{name}_{ending}", image, materials))
    return model, textures
