"""A client entity or an attachable from a resource pack, with its textures and clips."""

from bpy.types import Material, Object

from ...core.files.json_node import Node
from ...core.formats.bedrock.animation.read import FileClip, read_clip
from ...core.formats.bedrock.entity.definition import ROOTS, default_first
from ...core.formats.bedrock.entity.materials import look_of
from ...core.formats.bedrock.geometry.read import read_geometry
from ...core.formats.bedrock.pack.read import PackStack, script_of
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...scene import settings
from ...scene.build import materials
from ...scene.read import textures
from . import geometry as bedrock_geometry


def build(description: Node, packs: PackStack, geometry: str | None, report: Report) -> tuple[Object, list[FileClip]]:
    """`geometry` is a short name or an identifier; the entity's default if None."""
    geometries = default_first(description["geometry"])
    wanted = geometries.get(geometry, geometry) if geometry else next(iter(geometries.values()), "")
    if (entry := packs.geometries.get(wanted.lower())) is None:
        message = f'The geometry "{wanted}" is in none of these packs.' if wanted else "The entity names no geometry."
        raise BlockrigError(description["geometry"].finding(message, codes.MISSING_GEOMETRY))
    if others := sorted(set(geometries.values()) - {wanted}):
        report.add(codes.KEPT_UNSEEN(f"The entity also has {listed(others)}, which --geometry would import instead."))
    model = read_geometry(entry, lambda name: packs.geometries.get(name.lower()), report)

    # Controllers only choose among clips, so there is nothing of them to show.
    names = dict.fromkeys(
        name for name in default_first(description["animations"]).values() if not name.startswith("controller.")
    )
    if missing := [name for name in names if name.lower() not in packs.clips]:
        report.add(
            description["animations"].finding(f"{listed(missing)} are in none of these packs.", codes.NOT_IMPORTED)
        )
    clips = [read_clip(name, packs.clips[name.lower()]) for name in names if name not in missing]
    report.add(*packs.oddities_of(description, entry.node, *(clip.node for clip in clips)))

    armature = bedrock_geometry.build(model, report, _material(description, packs, geometry, report))
    stored = settings.of_model(armature)
    stored.molang_script = script_of(description["scripts"], report)
    stored.game_id, stored.imported_entity = (
        description["identifier"].text(),
        settings.as_stored(packs.definition_of(description)),
    )
    for name in ("enable_attachables", "hide_armor", "held_item_ignores_lighting"):
        setattr(stored, name, description[name].flag(getattr(stored, name)))
    stored.as_modelled |= ROOTS["attachables"] in description.path
    return armature, clips


def _material(description: Node, packs: PackStack, variant: str | None, report: Report) -> Material | None:
    """Every texture is loaded, so that another can be picked in the material."""
    paths = default_first(description["textures"])
    images, missing = [], []
    for path in dict.fromkeys([*([paths[variant]] if variant in paths else ()), *paths.values()]):
        image = materials.packed_image(file) if (file := packs.texture(path)) else None
        if image and all(textures.size_of(image)):
            images.append(image)
        elif "enchanted" not in path:
            missing.append(path)
    if missing:
        message = f"The textures {listed(missing)} are missing or cannot be read."
        report.add(description["textures"].finding(message, codes.NOT_IMPORTED))
    name = next(iter(default_first(description["materials"]).values()), "entity_alphatest")
    return (
        materials.game_material(name, images[0], look_of(name, packs.documents("materials", ".material")))
        if images
        else None
    )
