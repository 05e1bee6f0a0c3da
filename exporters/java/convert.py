"""The first step of an export for Java Edition: reads the model, its paint, its display and its single poses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core import names
from ...core.cubes.classify import find_shapes
from ...core.files.definitions import Author
from ...core.files.json_read import Json
from ...core.formats.java.assets import full_id
from ...core.formats.java.boxes import FROM_BLENDER, TO_BLENDER, Boxes
from ...core.formats.java.versions import DEFAULT, GameVersion
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...core.targets import Target
from ...scene.java.display import display_of
from ...scene.java.origin import Origin, origin_of
from ...scene.rig import MeshDetail, Rig
from ..sampling import select_clips
from ..settings import ExportSettings
from .converted import Converted, GameModel, JavaTexture
from .cubes import Cubes, gather
from .model_file import Shape, ShapeWriter
from .textures import Painted, paint, with_template

_MOST_LISTED = 5
_WRITTEN_ANEW = ("parent", "textures", "elements", "groups", "display", "overrides", "texture_size")


def convert(target: Target, rig: Rig, settings: ExportSettings, report: Report) -> Converted:
    """Return all that the export writes."""
    version, origin = GameVersion(settings.game_version or DEFAULT), origin_of(rig.armature)
    about_the_model = Report()
    model = rig.read_model(MeshDetail.TEXTURED, about_the_model, settings.fix)
    # A face's UVs do not depend on the size of its image, and the game's own images are seldom at hand.
    report.add(*(each for each in about_the_model.findings if each.code != codes.MISSING_TEXTURE.name))
    display = display_of(rig.armature, model, settings.pack)
    identifier = _identifier(model.name, settings, origin, is_held_as_a_block=display.preset == "BLOCK")
    is_block = (settings.pack or identifier.partition(":")[2].partition("/")[0]) == "block"

    painted = paint(model, rig, _texture_stem(identifier, origin, is_block), bool(settings.pack), report)
    cubes = gather(find_shapes(painted.model, target, settings.fix, report), painted, rig, version, report)
    if model.locators:
        template = "A model of Java Edition has no locators, so these are left out: {names}."
        report.add(
            codes.OBJECTS_IGNORED(
                template, args={"names": listed((each.object for each in model.locators), _MOST_LISTED)}
            )
        )
    textures = list(dict.fromkeys(filter(None, [*painted.textures, painted.particle])))
    if settings.pack and textures[0].image is None:
        textures[0] = with_template(textures[0], cubes.boxes, model.armature, report)

    writer = ShapeWriter(model, cubes, display.slots(), version, is_block, origin, settings.fix, report)
    shape = writer.shape(cubes.boxes)
    author = Author(model.armature, model.name, f"java {identifier}", imported="yes" if origin else "")
    tint_count = max(each.tint for each in cubes.paints) + 1
    variables = _variables(painted, origin, shape)
    is_lit_flat = not is_block and display.preset not in ("BLOCK", "PLAIN", None)
    at_home = _at_home(origin, shape, variables) if origin and origin.identifier == identifier else None
    models = [GameModel(identifier, _document(shape, variables, origin, is_lit_flat), author, tint_count, at_home)]
    for clip, name, boxes in _poses(rig, cubes, settings, report):
        document = _document(writer.shape(boxes, clip), variables, origin, is_lit_flat)
        models.append(GameModel(f"{identifier}_{name}", document, replace(author, action=clip), tint_count))
    for clash in names.clashes(models, lambda each: each.identifier):
        template = 'The poses {clips} would all be written as "{identifier}", and the game would keep only one.'
        args = {"clips": listed(each.author.action for each in clash), "identifier": clash[0].identifier}
        report.add(codes.CLIP_NAME_CLASH(template, args=args, clip=clash[1].author.action))
    return Converted(
        models,
        textures,
        version,
        settings.pack,
        _replaced_id(settings.replaces) if settings.pack else "",
        rig.stored.facing,
        shape.fills_the_block,
        settings.title or model.name,
        settings.archive,
    )


def _identifier(name: str, settings: ExportSettings, origin: Origin | None, is_held_as_a_block: bool) -> str:
    folder = settings.pack or ("block" if is_held_as_a_block else "item")
    if origin and origin.identifier:
        path = origin.identifier.partition(":")[2]
        own_folder = path.partition("/")[0]
        if own_folder not in ("block", "item") or settings.pack in (None, own_folder):
            own_path = path if name == origin.name else path[: path.rfind("/") + 1] + names.legal(name, "model")
            if names.is_game_id(identifier := f"{settings.namespace}:{own_path}"):
                return identifier
    return f"{settings.namespace}:{folder}/{names.legal(name, 'model')}"


def _texture_stem(identifier: str, origin: Origin | None, is_block: bool) -> str:
    """Return how the ids of new textures start. All textures of one model must be in one atlas."""
    namespace, _, path = identifier.partition(":")
    has_a_blocks = origin is not None and any(":block/" in each for each in origin.textures.values())
    return f"{namespace}:{'block' if is_block or has_a_blocks else 'item'}/{path.rpartition('/')[2]}"


def _replaced_id(text: str) -> str:
    identifier = full_id(text.lower().replace(" ", "_")) if text else ""
    if identifier and not names.is_game_id(identifier):
        template = 'Replaces is "{text}", which is not the id of a block or an item.'
        raise BlockrigError(codes.BAD_IDENTIFIER(template, args={"text": text}, remedy='Write it as in "oak_planks".'))
    return identifier


def _variables(painted: Painted, origin: Origin | None, shape: Shape) -> dict[str, str]:
    """Return the texture of each variable that the faces or the particles need."""
    textures: list[JavaTexture] = [each for each in painted.textures if not each.identifier.startswith("#")]
    variables = {each.variable: each.identifier for each in textures}
    if origin:
        used = {face["texture"].removeprefix("#") for each in shape.elements for face in each["faces"].values()}
        imported = {name: each for name, each in origin.textures.items() if name in used or name == "particle"}
        variables = {name: each for name, each in imported.items() if each != f"#{name}"} | variables
    if painted.particle:
        variables["particle"] = painted.particle.identifier
    elif textures and not (origin and "particle" in origin.textures):
        variables["particle"] = textures[0].identifier
    return variables


def _document(shape: Shape, variables: dict[str, str], origin: Origin | None, is_lit_flat: bool) -> Json:
    fields: Json = {"gui_light": "front"} if is_lit_flat else {}
    if origin:
        fields |= origin.fields | {key: value for key, value in origin.document.items() if key not in _WRITTEN_ANEW}
    own = {"textures": variables, "elements": shape.elements, "display": shape.display, "groups": shape.groups}
    return fields | {key: value for key, value in own.items() if value}


def _at_home(origin: Origin, shape: Shape, variables: dict[str, str]) -> Json:
    """Return the imported file with only what was edited, so that it goes on inheriting the rest."""
    if origin.is_flat and not shape.is_as_imported:
        # The game draws the layers of a flat item, whatever elements it has.
        overrides = {key: value for key, value in origin.document.items() if key == "overrides"}
        return _document(shape, variables, origin, is_lit_flat=False) | overrides
    document = dict(origin.document)
    if not shape.is_as_imported:
        document = {key: value for key, value in document.items() if key != "groups"} | {"elements": shape.elements}
        document |= {"groups": shape.groups} if shape.groups else {}
    new_variables = {name: each for name, each in variables.items() if origin.textures.get(name) != each}
    if (
        shape.is_as_imported
        and "particle" not in origin.textures
        and new_variables.get("particle") in origin.textures.values()
    ):
        del new_variables["particle"]
    new_slots = {slot: each for slot, each in shape.display.items() if origin.display.get(slot) != each}
    for key, members in (("textures", new_variables), ("display", new_slots)):
        if members:
            document[key] = (document.get(key) or {}) | members
    return document


def _poses(rig: Rig, cubes: Cubes, settings: ExportSettings, report: Report) -> Iterator[tuple[str, str, Boxes]]:
    """Yield the name in Blender, the legal name and the boxes of each clip that is one pose. Report the others."""
    selection = select_clips(rig, settings.clips, rig.clip_entries())
    moving = []
    report.add(*(selection.findings if settings.animation else ()))
    for entry in selection.chosen if settings.animation else ():
        clip = rig.read_clip(entry, None)
        if clip.length:
            moving.append(entry.name)
            continue
        matrices = FROM_BLENDER @ rig.poses_at(entry, clip, np.array([clip.first_frame]))[0] @ TO_BLENDER
        boxes, is_sheared = cubes.boxes.moved(matrices[cubes.bones])
        if sheared := np.flatnonzero(is_sheared & boxes.is_drawn().any(axis=1)).tolist():
            template = 'The pose "{clip}" shears these cubes, which the game will show square: {names}.'
            args = {"clip": entry.name, "names": listed((cubes.objects[row] for row in sheared), _MOST_LISTED)}
            report.add(codes.POSE_NOT_HELD(template, args=args, clip=entry.name))
        yield entry.name, names.legal(clip.name, "pose"), boxes
    if moving:
        template = "A model of Java Edition cannot move, so these clips are not exported: {clips}."
        report.add(codes.CLIPS_CANNOT_PLAY(template, args={"clips": listed(moving, _MOST_LISTED)}, clip=moving[0]))
