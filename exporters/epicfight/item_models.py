"""Writes the meshes of each TiedUp item as a .glb, skinned to the biped."""

from ...core import names
from ...core.files.file_set import digest
from ...core.formats.epicfight.model import mesh
from ...core.formats.epicfight.model.biped import BIPED
from ...core.model.model import Part
from ...core.report import codes
from ...core.report.findings import Report
from ...core.report.templates import listed
from ...scene.bake.paint import Painter
from ...scene.epicfight import glb
from ...scene.rig import Rig
from ...scene.settings import of_object
from .converted import Converted, GameModel
from .item_catalogue import ItemCatalogue
from .pack import PackFolder

_MOST_LISTED = 8


def read(rig: Rig, game_model: GameModel, parts: list[Part], items: ItemCatalogue, report: Report) -> dict[str, bytes]:
    """Return the file of each item that has some of the `parts`, by its id. An item without a Model gets one."""
    by_item: dict[str, list[Part]] = {}
    unowned = []
    for part in parts:
        named = of_object(rig.object_of(part.name)).cloth.item.strip()
        if named or rig.stored.tiedup_items:
            by_item.setdefault(items.item_named(named).name, []).append(part)
        else:
            unowned.append(part.name)
    if unowned:
        template = "TiedUp takes meshes only as the model of an item, so these are not exported: {meshes}."
        remedy = "Add an item in the Pack panel, or tick Preview Only on those meshes."
        meshes = listed(unowned, _MOST_LISTED)
        report.add(codes.OBJECTS_IGNORED(template, args={"meshes": meshes}, remedy=remedy, object=unowned[0]))
    files = {}
    for item, own in by_item.items():
        identifier = items.model_of(item)
        is_own = identifier.partition(":")[0] == item.partition(":")[0] and identifier.endswith(".glb")
        if not (is_own and names.is_game_id(identifier) and set(game_model.skeleton.names) & BIPED.keys()):
            template = (
                'The item "{item}" has the Model "{model}", which is no .glb of its own on the biped, so these meshes '
                "are not exported: {meshes}."
            )
            args = {"item": item, "model": identifier, "meshes": listed(part.name for part in own)}
            remedy = "Clear the item's Model in the Pack panel, or tick Preview Only on those meshes."
            report.add(codes.OBJECTS_IGNORED(template, args=args, remedy=remedy, object=own[0].name))
            continue
        painted = Painter(rig, own, report, with_cubes=False).one_texture()
        skins = [
            mesh.skin_of(part, game_model.model, game_model.skeleton, list(BIPED), report) for part in painted.parts
        ]
        image = painted.textures[0].image
        files[identifier] = glb.written(item.partition(":")[2], painted.parts, skins, image.pixels if image else None)
    return files


def put(converted: Converted, pack: PackFolder, report: Report) -> None:
    """Put the files into the pack. One that Blockrig did not write stays."""
    for identifier, content in converted.item_models.items():
        name = f"assets/{identifier.replace(':', '/')}"
        if not pack.has_place_for(name):
            continue
        path = pack.path_of(name)
        if path.is_file() and digest(path.read_bytes()) not in (pack.writer.noted(name), digest(content)):
            template = "This model was made or changed outside Blockrig, so it is kept in place of Blender's meshes."
            remedy = "To use Blender's meshes, delete the file and export again."
            report.add(codes.HAND_EDIT_WINS(template, remedy=remedy, file=str(path)))
        else:
            pack.writer.put_picture(name, content)
